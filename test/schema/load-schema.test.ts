import { symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { MAX_SCHEMA_BYTES } from "../../src/limits.ts";
import { loadSchema } from "../../src/node/load-schema.ts";
import { Schema } from "../../src/schema/schema.ts";
import { errorOf } from "../support/errors.ts";
import { folderOf } from "../support/folders.ts";
import { HARD_FILES, namesOf, onlyFiles, protoc } from "./protoc.ts";

const MONEY = "package common; message Money { optional int32 cents = 1; }";
const order = (name) => `package shop.v1; import "${name}"; message Order { optional common.Money total = 1; }`;
const BOTH = ["common.Money", "shop.v1.Order"];

function load(files, paths, importPaths = []) {
  const folder = folderOf(files);
  const inFolder = (path) => join(folder, path);
  return loadSchema(paths.map(inFolder), { importPaths: importPaths.map(inFolder) });
}

test.each([
  ["beside the file", { "order.proto": order("money.proto"), "money.proto": MONEY }, ["order.proto"]],
  [
    "under the root that the package implies",
    { "shop/v1/order.proto": order("money.proto"), "money.proto": MONEY, "shop/v1/money.proto": "" },
    ["shop/v1/order.proto"],
  ],
  [
    "under a folder above",
    { "orders/order.proto": order("common/money.proto"), "common/money.proto": MONEY },
    ["orders/order.proto"],
  ],
  ["by a relative path", { "a/order.proto": order("../b/money.proto"), "b/money.proto": MONEY }, ["a/order.proto"]],
  [
    "under an import path first",
    { "order.proto": order("money.proto"), "money.proto": "", "lib/money.proto": MONEY },
    ["order.proto"],
    ["lib"],
  ],
  [
    "among the given files",
    { "a/order.proto": order("common/money.proto"), "b/common/money.proto": MONEY },
    ["a", "b/common/money.proto"],
  ],
  ["saved flat", { "order.proto": order("com/acme/money.proto"), "money.proto": MONEY }, ["order.proto"]],
  [
    "with the same name as the importer",
    { "a/types.proto": order("types.proto"), "types.proto": MONEY },
    ["a/types.proto"],
  ],
  [
    "in a folder, past hidden files",
    { "x/order.proto": order("y/money.proto"), "y/money.proto": MONEY, "y/._money.proto": "\0" },
    ["."],
  ],
  [
    "given again and again",
    { "order.proto": order("money.proto"), "money.proto": MONEY },
    ["money.proto", ".", "order.proto"],
  ],
  ["vendored twice", { "order.proto": order("b/money.proto"), "a/money.proto": MONEY, "b/money.proto": MONEY }, ["."]],
])("an import is found %s", (_, files, paths, importPaths?) => {
  expect(namesOf(load(files, paths, importPaths))).toEqual(BOTH);
});

test("a file imported under two names and through a link is loaded once", () => {
  const folder = folderOf({
    "order.proto": order("common/money.proto"),
    "common/money.proto": MONEY,
    "common/all.proto": 'import "money.proto";',
  });
  symlinkSync(folder, join(folder, "common/loop"), "junction");
  const schema = loadSchema(folder);
  expect(namesOf(Schema.fromDescriptorSet(schema.toDescriptorSet()))).toEqual(BOTH);
});

test("two files imported under one name stay apart", () => {
  const user = (name) => `import "types.proto"; message Uses${name} { optional ${name} x = 1; }`;
  const files = {
    "a/types.proto": "message A {}",
    "a/use.proto": user("A"),
    "b/types.proto": "message B {}",
    "b/use.proto": user("B"),
  };
  expect(namesOf(load(files, ["."]))).toEqual(["A", "B", "UsesA", "UsesB"]);
});

test("a vendored well-known file replaces ours", () => {
  const files = {
    "a.proto": 'import "google/protobuf/empty.proto";',
    "vendor/google/protobuf/empty.proto": "package google.protobuf; message Empty {}",
  };
  expect(namesOf(load(files, ["."]))).toEqual(["google.protobuf.Empty"]);
});

test("a path may be relative to an import path", () => {
  expect(namesOf(loadSchema("money.proto", { importPaths: [folderOf({ "money.proto": MONEY })] }))).toEqual([
    "common.Money",
  ]);
});

test("descriptor sets are known by content and mix with text", () => {
  const sources = { "common/money.proto": MONEY, "order.proto": order("common/money.proto") };
  const money = protoc({ "common/money.proto": MONEY });
  const full = Schema.fromProto(sources).toDescriptorSet();
  expect(namesOf(load({ "set.proto": full }, ["set.proto"]))).toEqual(BOTH);
  expect(
    namesOf(load({ set: gzipSync(money), "text.txt": `\n${sources["order.proto"]}` }, ["text.txt", "set"])),
  ).toEqual(BOTH);
  expect(
    namesOf(load({ set: full.subarray(full.indexOf(10, money.length)), "x/common/money.proto": MONEY }, ["set", "x"])),
  ).toEqual(BOTH);
});

test("a set may be given along with the files that it was made from", () => {
  const expected = namesOf(Schema.fromProto(HARD_FILES));
  expect(namesOf(load({ ...HARD_FILES, set: protoc(HARD_FILES) }, [".", "set"]))).toEqual(expected);
});

test("a missing import that is needed names both files and the folders searched", () => {
  const folder = folderOf({ "a/a.proto": '\nimport "absent/b.proto";\nmessage A { optional B b = 1; }' });
  const path = join(folder, "a/a.proto");
  const error = errorOf(() => loadSchema(path, { importPaths: [join(folder, "lib")] }).message("A"));
  expect(error).toMatchObject({ kind: "schema", file: path, line: 3, column: 22 });
  expect(error.reason).toContain(
    `"absent/b.proto" (${path}:2:8). Searched ${join(folder, "lib")}, ${join(folder, "a")}, ${folder},`,
  );
  expect(error.advice).toMatchObject([{ options: { importPaths: null } }]);
});

test("a descriptor set's imports are found under the import paths", () => {
  const set = protoc({ "common/money.proto": MONEY, "order.proto": order("common/money.proto") });
  const files = { set: onlyFiles(set, "order.proto"), "lib/common/money.proto": MONEY };
  expect(load(files, ["set"]).unusableMessages()).toEqual(["shop.v1.Order"]);
  expect(namesOf(load(files, ["set"], ["lib"]))).toEqual(BOTH);
});

test.each([
  ["is not referred to", "message Status {}", ""],
  ["has a type of the same name in another package", "package x; message A {}", "message B { optional A a = 1; }"],
  ["imports the importer", 'import "a.proto"; message Status {}', ""],
  [
    "is imported by its own name too",
    "message Status {}",
    'import "status.proto"; message B { optional Status s = 1; }',
  ],
])("a file of the same bare name that %s does not hide a missing import", (_, status, more) => {
  const a = `import "udpa/status.proto"; option (udpa.file_status).work = true; message A {} ${more}`;
  const schema = load({ "a.proto": a, "status.proto": status }, ["a.proto"]);
  expect(schema.notices).toEqual([expect.stringContaining('"udpa/status.proto"')]);
  expect(schema.message("A").typeName).toBe("A");
});

test("an unused import that is matched by its bare name stays in a sound schema", () => {
  const schema = load({ "a.proto": 'import "x/status.proto";', "status.proto": "message Status {}" }, ["a.proto"]);
  expect([namesOf(schema), schema.notices]).toEqual([["Status"], []]);
});

describe("a folder with a file that", () => {
  const BROKEN = [
    ["does not parse", "message Bad {\n  optional int32 = 1; }", /Expected a field name/],
    ["has a typo", "message Bad { optional Strng a = 1; }", /Unknown type "Strng"/],
    ["has a bad feature", "message Bad { optional int32 a = 19000; }", /19000 to 19999/],
    ["has a bad option", "option (nope) = 1; message Bad {}", /Unknown extension "nope"/],
    ["imports itself", 'import "bad.proto"; message Bad {}', /cycle/],
  ];
  const user = 'import "bad.proto"; message Needs { optional Bad bad = 1; } message Free { optional int32 a = 1; }';

  test.each(BROKEN)("%s serves the messages that do not need it", (_, bad, cause) => {
    const schema = load({ "bad.proto": bad, "user.proto": user }, ["."]);
    expect(namesOf(schema)).toEqual(["Free"]);
    expect(schema.notices).toEqual([expect.stringMatching(cause)]);
    for (const name of ["Bad", "Needs"]) expect(errorOf(() => schema.message(name)).message).toMatch(cause);
    expect(errorOf(() => schema.message("Needs")).message).toMatch(/user.proto:1:46: .*bad.proto:\d/);
    expect(namesOf(Schema.fromDescriptorSet(schema.toDescriptorSet()))).toEqual(["Free"]);
  });

  test.each(BROKEN)("%s is refused if the file is named, or is the only one", (_, bad, cause) => {
    const files = { "bad.proto": bad, "user.proto": user };
    for (const paths of [["bad.proto"], ["user.proto"], [".", "bad.proto"]]) {
      expect(errorOf(() => load(files, paths)).message).toMatch(cause);
    }
    expect(errorOf(() => load({ "bad.proto": bad }, ["."])).message).toMatch(cause);
  });

  test.each(BROKEN)("%s does not let another file's message of the same name pass for its own", (_, bad) => {
    const schema = load({ "bad.proto": bad, "good.proto": "message Bad {}" }, ["."]);
    expect(errorOf(() => schema.message("Bad")).message).toMatch(/bad.proto:\d.*good.proto:1:9/);
  });

  test("fails late sets the options of the others once", () => {
    const good = `import "google/protobuf/descriptor.proto";
      extend google.protobuf.FileOptions { repeated int32 n = 5000; } option (n) = 7;`;
    const withBad = load({ "good.proto": good, "bad.proto": "option (nope) = 1;" }, ["."]);
    expect(withBad.toDescriptorSet()).toEqual(load({ "good.proto": good }, ["."]).toDescriptorSet());
  });
});

test.each([
  ["Latin-1", "e9e0fc"],
  ["Shift JIS", "955c8ea6835c"],
  ["GBK", "b6a9b5a5"],
])("comments in %s change nothing", (_, hex) => {
  const comment = Buffer.from(hex, "hex").toString("latin1");
  const saved = Buffer.from(`// ${comment}\r\n/*${comment}*/${MONEY}`, "latin1");
  expect(load({ "a.proto": saved }, ["a.proto"]).toDescriptorSet()).toEqual(
    Schema.fromProto({ "a.proto": MONEY }).toDescriptorSet(),
  );
});

test.each([
  [
    "a default in Latin-1",
    { "a.proto": Buffer.from('message M { optional string a = 1 [default = "é"]; }', "latin1") },
    "a.proto",
    /not UTF-8/,
  ],
  ["UTF-16", { "a.proto": Buffer.from(`\ufeff${MONEY}`, "utf16le") }, "a.proto", /UTF-16/],
  ["no such file", {}, "a.proto", /a.proto: There is no such/],
  ["a folder without schemas", { "a.txt": "" }, ".", /holds no .proto/],
  [
    "records in place of a schema",
    { "a.bin": Buffer.from("020805", "hex") },
    "a.bin",
    /a.bin: This is not a descriptor set/,
  ],
  ["a cycle", { "a.proto": 'import "b.proto";', "b.proto": 'import "a.proto";' }, "a.proto", /cycle/],
])("%s is refused with its cause", (_, files, path, message) => {
  expect(errorOf(() => load(files, [path]))).toMatchObject({ kind: "schema", message: expect.stringMatching(message) });
});

test("a huge file is refused", () => {
  const path = join(folderOf({ big: "" }), "big");
  truncateSync(path, MAX_SCHEMA_BYTES + 1);
  expect(errorOf(() => loadSchema(path)).kind).toBe("limit");
});
