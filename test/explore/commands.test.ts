import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import stringWidth from "string-width";
import { afterAll, describe, expect, test } from "vitest";
import { type ColumnNode, columnTree } from "../../src/explore/column-tree.ts";
import { compile, Schema } from "../../src/index.ts";
import { runCommand } from "../support/command.ts";
import { folderOf } from "../support/folders.ts";
import { times } from "../support/lists.ts";
import { delimited, hex, int, join, len } from "../support/wire.ts";

const folder = folderOf({}, afterAll);

const ORDERS = resolve("examples/shop/orders.bin");
const SHOP = ["-s", resolve("examples/shop/shop.proto"), "-m", "Order"];

const wirecol = (args: string[], input?: Uint8Array) => runCommand(args, { cwd: folder, input });

function file(name: string, content: Uint8Array | string) {
  writeFileSync(resolve(folder, name), content);
  return name;
}

describe("head", () => {
  test("aligns wide and combining characters, escapes controls, and stops before a bad record", () => {
    const cards = ["日本語".repeat(30), "e\u0301e\u0301", "👩‍👩‍👧", "\u001b[2J\u202e\n"];
    const data = join(...cards.map((card, id) => delimited(join(int(1, id), len(7, card)))), delimited(hex("0f")));
    const { stdout, status } = wirecol(["head", file("wide.bin", data), ...SHOP, "-n", "4", "-f", "id", "-f", "card"]);
    const box = stdout.split("\n").filter((line) => /^[┌│├└]/.test(line));
    expect(box.map((line) => stringWidth(line))).toEqual(times(9, () => 80));
    expect(stdout).toContain("\\u001b[2J\\u202e\\n");
    expect(stdout).not.toContain("\u001b");
    expect(status).toBe(0);
  });

  test("finds the columns in use of a wide type, and the rows of a single message", () => {
    const fields = times(400, (i) => `optional int32 n${i + 1} = ${i + 1};`).join(" ");
    const proto = `syntax = "proto2"; message Log { repeated Event events = 1; } message Event { ${fields} }`;
    const data = join(...times(300, (i) => len(1, int(7, i), int(399, 1000 + i))));
    const { stdout, stderr } = wirecol(["head", file("log.pb", data), "-s", file("log.proto", proto), "-m", "Log"]);
    expect(stderr).toContain("--rows events");
    expect(stdout).toMatch(/n7 │ +n399 │[\s\S]* 9 │ +1009 │\n└.*\n10 rows · 2 columns/);
  });
});

test("every path that schema shows selects a column", () => {
  const schema = Schema.fromProto(`syntax = "proto2"; package p;
    message Tree {
      repeated Tree kids = 1; map<int32, Leaf> leaves = 2; oneof kind { Leaf leaf = 3; bool bare = 4; }
      extensions 10 to 20;
    }
    message Leaf { oneof size { int32 small = 1 [default = 4]; } }
    extend Tree { optional Leaf extra = 10; }`);
  const flat = (nodes: readonly ColumnNode[]): ColumnNode[] => nodes.flatMap((node) => [node, ...flat(node.children)]);
  const nodes = flat(columnTree(schema, schema.message("Tree"), {}));
  const paths = nodes.map(({ path }) => path);
  expect(paths).toEqual(
    "kids leaves leaves[0] leaves[0].size leaves[0].small kind leaf leaf.size leaf.small bare"
      .concat(" (p.extra) (p.extra).size (p.extra).small")
      .split(" "),
  );
  expect(nodes[0]).toMatchObject({ type: "bytes[]", unexpanded: "p.Tree", recursive: true });
  expect(compile({ schema, message: "Tree", fields: paths }).fields).toHaveLength(paths.length);
});

test("schema lists types and shows a tree", () => {
  expect(wirecol(["schema", SHOP[1]]).stdout).toMatch(/shop\.Order +9 fields/);
  expect(wirecol(["schema", ...SHOP]).stdout).toMatch(
    /├ items\.price +float64\n[\s\S]*payment +oneof\? +card \| voucher/,
  );
});

test("schema writes a descriptor set that stands in for the .proto files", () => {
  const { stdout } = runCommand(["schema", SHOP[1], "--descriptor-set"], { encoding: "buffer" });
  const rows = wirecol(["convert", ORDERS, "-s", file("shop.binpb", stdout), "-m", "Order"]).stdout;
  expect(rows).toContain('"placed_at"');
  expect(rows).toBe(wirecol(["convert", ORDERS, ...SHOP]).stdout);
});

test("stats accounts for every byte, from a pipe too", () => {
  const stats = JSON.parse(wirecol(["stats", "-", ...SHOP, "--json"], readFileSync(ORDERS)).stdout);
  expect(stats).toMatchObject({ message: "shop.Order", records: 5, unknownBytes: 0 });
  // The lengths of the five records take six bytes.
  const total = stats.fields.reduce((sum: number, { bytes }: { bytes: number }) => sum + bytes, 0);
  expect(total).toBe(readFileSync(ORDERS).length - 6);
  expect(wirecol(["stats", ORDERS, ...SHOP]).stdout).toMatch(/\nid +int64 +5 .*█.* 1001 … 1005\n/);
});

describe("inspect", () => {
  test("shows offsets, names and where a file stops making sense", () => {
    const good = join(int(1, 7), len(2, len(2, "DE")), int(77, 1));
    const data = join(
      delimited(good),
      delimited(good),
      delimited(join(int(1, 8), len(2, hex("12 09 44")))),
      delimited(good),
    );
    const { stdout, status } = wirecol(["inspect", file("bad.bin", data), ...SHOP]);
    expect(stdout).toContain('     5  │ │ 2 country "DE"\n     9  │ 77 (unknown) int64 1\n');
    expect(stdout).toContain("record 2, byte 29, field user.country: The field is truncated");
    expect(stdout).toContain("✗ The field is truncated: it claims 9 bytes, with 1 left.");
    expect(status).toBe(1);
  });

  test("--proto replaces only a schema that it wrote", () => {
    const own = file("own.proto", 'syntax = "proto3";');
    expect(wirecol(["inspect", "--proto", own, ORDERS]).status).toBe(2);
    expect(readFileSync(resolve(folder, own), "utf8")).toBe('syntax = "proto3";');
    expect(wirecol(["inspect", "--proto", ORDERS]).stdout).toContain("message Record {");
  });

  const corpus = ["otlp/logs.pb", "gtfs-realtime-nyct/b-division.gtfsrt", "vector-tile/14-8801-5371.pbf"]
    .map((name) => resolve("../shared/corpus", name))
    .filter((path) => existsSync(path));

  test.each([ORDERS, ...corpus])("the command that --proto suggests reads all of %s", (path) => {
    const { stderr } = wirecol(["inspect", path, "--proto", "guess.proto"]);
    const protoc = spawnSync(resolve("node_modules/.bin/protoc"), ["guess.proto", "-o", "guess.binpb"], {
      cwd: folder,
    });
    expect(protoc.status).toBe(0);
    const suggested = /wirecol convert .* (-s .*)/.exec(stderr)?.[1].split(" ") ?? [];
    const converted = wirecol(["convert", path, ...suggested]);
    expect(converted.stderr).not.toMatch(/unknown/);
    expect(converted.status).toBe(0);
    const stats = wirecol(["stats", path, "-s", "guess.binpb", "-m", "Record", "--json"]);
    expect(JSON.parse(stats.stdout)).toMatchObject({ unknownBytes: 0, faultCount: 0 });
  });
});

test("stats keeps its indentation when names are short", () => {
  expect(wirecol(["stats", ORDERS]).stdout).toMatch(/\nf9 .*\n├ f1 .*\n└ f2 .*\n {2}└ f1 /);
});

test("one message that is cut off is damaged once, and the fields inside the cut one do not count as its own", () => {
  const entry = len(2, int(1, 7), len(5, "first"), len(5, "second"), len(5, "third"), len(6, "x".repeat(50)));
  const name = file("cut-message.bin", join(...times(20, () => entry)).subarray(0, -20));
  const { stdout, stderr, status } = wirecol(["stats", name, "--framing", "message", "--depth", "1"]);
  expect(status).toBe(1);
  expect(stderr).toContain(`record 0, byte ${19 * entry.length}: The record is cut off`);
  expect(stdout.match(/^f\d+/gm)).toEqual(["f2"]);
});

test.each([5, 300])(
  "the command that inspect --proto suggests reads a message that is cut after %i elements",
  (count) => {
    const elements = times(count + 1, (i) => len(1, int(1, i + 1), len(2, "some text")));
    const input = file("cut.pb", join(...elements).subarray(0, -3));
    const { stderr } = wirecol(["inspect", input, "--framing", "message", "--proto", "cut.proto"]);
    const [, words] = /wirecol (convert [\s\S]*?)-o out\.parquet/.exec(stderr);
    const { stdout } = wirecol(words.split(/[\s\\]+/).filter(Boolean));
    expect(stdout.trim().split("\n")).toHaveLength(count);
  },
);
