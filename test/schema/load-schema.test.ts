import { symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { MAX_SCHEMA_BYTES } from "../../src/limits.ts";
import { loadSchema } from "../../src/node/load-schema.ts";
import { Schema } from "../../src/schema/schema.ts";
import { errorOf } from "../support/errors.ts";
import { folderOf } from "../support/folders.ts";
import { HARD_FILES, namesOf, protoc } from "./protoc.ts";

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

test("a missing import names both files and the folders searched", () => {
  const folder = folderOf({ "a/a.proto": '\nimport "absent/b.proto";' });
  const error = errorOf(() => loadSchema(join(folder, "a/a.proto"), { importPaths: [join(folder, "lib")] }));
  expect(error).toMatchObject({ kind: "schema", file: join(folder, "a/a.proto"), line: 2, column: 8 });
  expect(error.reason).toContain(`"absent/b.proto". Searched ${join(folder, "lib")}, ${join(folder, "a")}, ${folder},`);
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
