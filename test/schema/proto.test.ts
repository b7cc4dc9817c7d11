import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { MAX_SCHEMA_BYTES, MAX_SCHEMA_DEPTH } from "../../src/limits.ts";
import { Schema } from "../../src/schema/schema.ts";
import { errorOf } from "../support/errors.ts";
import { filesOf, HARD_FILES, namesOf, PROTOC_PACKAGE, protoc, protosIn } from "./protoc.ts";

function expectSameAsProtoc(files) {
  const schema = Schema.fromProto(files);
  const theirs = filesOf(protoc(files, "--retain_options"), schema);
  const ours = filesOf(schema.toDescriptorSet(), schema);
  for (const name of Object.keys(files)) expect(ours[name]).toEqual(theirs[name]);
}

describe("descriptors equal protoc's", () => {
  test("for awkward files", () => expectSameAsProtoc(HARD_FILES));

  test("for the files that come with protoc", () => expectSameAsProtoc(protosIn(join(PROTOC_PACKAGE, "include"))));

  test("for halves of surrogate pairs in bytes", () =>
    expectSameAsProtoc({
      "a.proto": String.raw`message M { optional bytes b = 1 [default = "\ud800 \u0041\udc00 \U0000dbff"]; }`,
    }));

  test("for an empty file", () => expectSameAsProtoc({ "a.proto": "" }));

  test("for edition 2026", () => {
    expectSameAsProtoc({
      "a.proto": 'edition = "2026"; package a; export message A { int32 x = 1; }',
      "b.proto": 'edition = "2026"; package b; import "a.proto"; message B { a.A a = 1; }',
    });
  });

  test("when a file that is not imported has a nearer name", () => {
    expectSameAsProtoc({
      "near.proto": "package a.b; message T {} ",
      "package.proto": "package a.b.c; message U {}",
      "far.proto": "package a; message T {}",
      "c.proto": "package c; message U {}",
      "user.proto":
        'package a.b; import "far.proto"; import "c.proto"; message M { optional T t = 1; optional c.U u = 2; }',
    });
  });
});

describe("files as people save them", () => {
  const load = (change) =>
    Schema.fromProto(
      Object.fromEntries(Object.entries(HARD_FILES).map(([name, text]) => [name, change(text)])),
    ).toDescriptorSet();

  test.each([
    ["a byte-order mark", (text) => `\ufeff${text}`],
    ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
    ["CR", (text) => text.replaceAll("\n", "\r")],
    ["no last line end", (text) => `${text}// end`],
    ["tabs, form feeds and no-break spaces", (text) => text.replaceAll("\n  ", "\n\t\f\u00a0\u3000")],
    ["comments in other scripts", (text) => text.replaceAll("\n", " // 注文 заказ 🙂 \u2028 x \ufffd\n/** طلب **/")],
  ])("%s", (_, change) => expect(load(change)).toEqual(load((text) => text)));

  test("a byte-order mark and CRLF do not move an error", () => {
    expect(errorOf(() => Schema.fromProto("\ufeffoops")).place).toEqual({ file: "schema.proto", line: 1, column: 1 });
    expect(errorOf(() => Schema.fromProto("\r\n\r\n  oops")).message).toMatch(/^schema.proto:3:3: /);
  });
});

describe("limits", () => {
  const nested = (depth) => `${"message M {".repeat(depth)}map<int32, M> m = 1;${"}".repeat(depth)}`;

  test("the deepest nesting loads, and so does its descriptor set", () => {
    const set = Schema.fromProto(nested(MAX_SCHEMA_DEPTH)).toDescriptorSet();
    expect(namesOf(Schema.fromDescriptorSet(set))).toHaveLength(MAX_SCHEMA_DEPTH);
  });

  test.each([
    ["messages", nested(100_000), /nest deeper/],
    ["groups", `message M {${"optional group G = 1 {".repeat(100_000)}`, /nest deeper/],
    ["a package", `package ${"a.".repeat(100_000)}a;`, /full name/],
    ["size", " ".repeat(MAX_SCHEMA_BYTES + 1), /64 MiB/],
    ["declarations", `option (a) = {${"a ".repeat(1_000_001)}}`, /declarations/],
  ])("%s", (_, text, message) => {
    expect(errorOf(() => Schema.fromProto(text))).toMatchObject({
      kind: "limit",
      message: expect.stringMatching(message),
    });
  });

  test("a deep option value does not overflow the stack", () => {
    const text = `import "options.proto"; option (hard.options.file_rule) = {${"child {".repeat(20_000)}${"}".repeat(20_001)};`;
    expect(errorOf(() => Schema.fromProto({ ...HARD_FILES, "a.proto": text })).message).toMatch(/recursion limit/);
  });

  test("an option value that names extensions without end is refused", () => {
    const text = `import "options.proto"; option (hard.options.file_rule) = {${"rules { [weight]: 1 }".repeat(300)}};`;
    expect(errorOf(() => Schema.fromProto({ ...HARD_FILES, "a.proto": text })).message).toMatch(/256 extensions/);
  });

  test("a long chain of imports loads", () => {
    const files = Array.from({ length: 12_000 }, (_, i) => [
      `${i}`,
      i < 11_999 ? `import "${i + 1}";` : "message M {}",
    ]);
    expect(namesOf(Schema.fromProto(Object.fromEntries(files)))).toEqual(["M"]);
  });
});
