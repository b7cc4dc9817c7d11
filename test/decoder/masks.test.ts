/** A masked run gives what a plain run gives for the same records with their unwanted elements emptied. */
import { expect, test } from "vitest";
import { UnknownPolicy } from "../../src/codegen/memory-map.ts";
import { Batch } from "../../src/columns/batch.ts";
import { RecordLoader } from "../../src/decoder/record-loader.ts";
import { SelectionReader } from "../../src/decoder/selection-reader.ts";
import { TableReader } from "../../src/decoder/table-reader.ts";
import { Schema } from "../../src/schema/schema.ts";
import { times } from "../support/lists.ts";
import { Random, seeds } from "../support/random.ts";
import { group, hex, int, join, len, pack } from "../support/wire.ts";
import { rowsOf } from "./support/cells.ts";
import { proto2, proto3 } from "./support/examples.ts";

/** The field, anywhere below `holder`, that has this list among its readers. */
function fieldOf(holder, list) {
  if (holder.readers?.includes(list)) return holder;
  const { readers = [], targets = [], item, message } = holder;
  const below = [
    ...readers,
    ...targets,
    ...(item ? [item] : []),
    ...(message?.fields ?? []),
    ...(message?.casts ?? []),
  ];
  return below.map((each) => fieldOf(each, list)).find(Boolean);
}

/** Reads records of the type M, with masks on these levels. */
function readerOf(schema, selection, levels: number[]) {
  const message = schema.message("M");
  const { plan, outputs } = new TableReader(schema, message, selection).query;
  const masks = levels.map((level) => ({ level, field: fieldOf(plan.root, plan.levels[level]) }));
  const reader = new SelectionReader(schema, message, { plan: { ...plan, masks }, outputs });
  const fields = plan.columns.map(({ field }) => field);
  /** `wanted` has, for each mask, the bytes of each record. */
  return (records, wanted?: number[][][], { start = 0, maxBytes = Infinity } = {}) => {
    const masks = wanted?.map((each) => pack(each.map((bytes) => Uint8Array.from(bytes))));
    const loader = new RecordLoader(records);
    const { projection, budget, errors, next, unknownBytes } = reader.read(loader, start, loader.count, {
      maxBytes,
      stopAtError: false,
      unknownPolicy: UnknownPolicy.STRICT,
      masks: masks?.map(({ data, offsets }) => ({ wanted: data, starts: offsets })),
    });
    const batch = new Batch(projection.numRows, fields, projection.allRows(budget), [], 0);
    return { batch, rows: rowsOf(batch), bad: errors.map(({ record }) => record), next, unknownBytes };
  };
}

const NOT_UTF8 = hex("ff");
const MALFORMED = hex("0a7f");

const padding = (count) => times(count, (index) => `repeated Leaf p${index} = ${index + 20};`).join(" ");
const nested = (width) =>
  Schema.fromProto(`
    edition = "2023";
    import "google/protobuf/any.proto";
    message Leaf { string s = 1; repeated sint32 n = 2; bytes b = 3; }
    message Branch {
      int32 id = 1; repeated Leaf leaves = 2; repeated string names = 3; repeated bytes blobs = 4;
      map<string, Leaf> by_name = 5; map<int32, string> by_id = 6;
      repeated Leaf groups = 7 [features.message_encoding = DELIMITED];
      repeated Leaf twins = 8; ${padding(width)}
    }
    message Holder { repeated Branch branches = 1; }
    message M {
      repeated Branch branches = 1; bytes hidden = 2; google.protobuf.Any any = 3;
      repeated Branch twins = 5;
    }`);

/** The ways from the record to a list of branches. */
const OUTER = [
  { path: "branches", wrap: (branches) => branches },
  { path: "hidden.(Holder).branches", wrap: (branches) => len(2, branches) },
  { path: "any.(Holder).branches", wrap: (branches) => len(3, len(1, "x/Holder"), len(2, branches)) },
];

const leaf = (random) => join(len(1, "é".repeat(random.below(30))), int(2, random.below(9)), int(9, 1));
const asLeaf = { fields: ["s", "n"], good: leaf, poison: [MALFORMED, len(1, NOT_UTF8), int(1, 1)] };
/** The lists of a branch. `frame` makes an element of its contents and a random key. */
const INNER = [
  { ...asLeaf, path: "leaves", frame: (contents) => len(2, contents) },
  {
    ...asLeaf,
    path: "leaves",
    fields: ["b.(Leaf).s"],
    good: (random) => len(3, leaf(random)),
    poison: [len(3, MALFORMED)],
    frame: (contents) => len(2, contents),
  },
  { ...asLeaf, path: "blobs.(Leaf)", frame: (contents) => len(4, contents) },
  { ...asLeaf, path: "groups", poison: [len(1, NOT_UTF8)], frame: (contents) => group(7, contents) },
  {
    path: "names",
    fields: ["value"],
    good: (random) => "é".repeat(random.below(400)),
    poison: [NOT_UTF8],
    frame: (contents) => len(3, contents),
  },
  { path: "blobs", fields: ["value"], good: leaf, poison: [MALFORMED], frame: (contents) => len(4, contents) },
  {
    path: "by_name",
    fields: ["key", "value"],
    good: (random) => len(2, leaf(random)),
    poison: [len(2, MALFORMED), int(2, 1)],
    frame: (contents, key) => len(5, contents, len(1, `k${key}`)),
  },
  {
    path: "by_id",
    fields: ["key", "value"],
    good: (random) => len(2, "v".repeat(random.below(5))),
    poison: [len(2, NOT_UTF8)],
    frame: (contents, key) => len(6, key ? int(1, key) : [], contents),
  },
];

/** A record, the same with its unwanted elements emptied, and its bytes of the masks of both levels. */
function randomRecord(random: Random, outer, inner, levels: number[], size: number) {
  const wanted: number[][] = [[], []];
  const decide = (level) => {
    const isWanted = !levels.includes(level) || random.chance(0.6);
    wanted[level - 1].push(+isWanted);
    return isWanted;
  };
  const element = () => {
    const key = random.below(4);
    const good = inner.good(random);
    const poison = random.pick(inner.poison);
    if (!decide(2)) return [inner.frame(random.pick([good, poison]), key), inner.frame([], key)];
    return times(2, () => inner.frame(good, key));
  };
  const branch = () => {
    if (!decide(1)) return [len(1, inner.frame(inner.good(random), 1), random.pick([[], MALFORMED])), len(1)];
    const elements = times(random.below(size), element);
    const twin = len(8, leaf(random));
    return [0, 1].map((form) =>
      len(
        1,
        int(1, elements.length),
        twin,
        elements.map((each) => each[form]),
      ),
    );
  };
  const branches = times(random.below(4), branch);
  const rest = join(len(5, len(2, leaf(random))), random.chance(0.1) ? hex("08") : []);
  const [real, emptied] = [0, 1].map((form) => join(outer.wrap(branches.map((each) => each[form])), rest));
  return { real, emptied, wanted };
}

test("random records and masks", { timeout: 1000 * seeds(48).length }, () => {
  const schemas = [0, 10, 140].map(nested);
  for (const seed of seeds(48)) {
    const random = new Random(seed);
    const [outer, inner] = [OUTER[seed % OUTER.length], INNER[seed % INNER.length]];
    const levels = random.pick([[1], [2], [1, 2], [1, 2]]);
    // The twins are read as the masked lists are, so without masks they would share their code.
    const fields = [
      ...inner.fields,
      "_index",
      `/${outer.path}.id`,
      `/${outer.path}.twins.s`,
      `/twins.${inner.path}.${inner.fields[0]}`,
    ];
    const selection = {
      rows: `${outer.path}.${inner.path}`,
      fields: fields.filter((path) => !/twins.*value$/.test(path)),
    };
    const schema = random.pick(schemas);
    const [masked, plain] = [levels, []].map((each) => readerOf(schema, selection, each));
    const records = times(40, () => randomRecord(random, outer, inner, levels, 6));
    const [real, emptied] = [records.map(({ real }) => real), records.map(({ emptied }) => emptied)];
    const masks = levels.map((level) => records.map(({ wanted }) => wanted[level - 1]));
    for (const range of [{}, { start: random.below(40) }]) {
      const { batch: _, ...expected } = plain(emptied, undefined, range);
      expect(masked(random.pick([real, pack(real)]), masks, range), `seed ${seed}`).toMatchObject(expected);
      expect(masked(emptied, undefined, range).rows, `seed ${seed}`).toEqual(expected.rows);
    }
  }
});

const schema = proto3(`
  message Item { string s = 1; int32 key = 2; }
  message Items { repeated Item items = 1; }
  message M {
    repeated Item items = 1; oneof kind { Items first = 2; Items second = 3; } map<int32, Items> lists = 4;
    repeated int32 numbers = 5;
  }`);
const item = (text) => len(1, len(1, text));
const texts = ({ batch }) => batch.toRows().map(({ s }) => s);

test("masks follow the records over many chunks, and past one that is larger than a chunk", () => {
  const read = readerOf(schema, { rows: "items", fields: ["s"] }, [1]);
  const wanted = times(9000, (record) =>
    times(record === 5000 ? 40_000 : record % 3, (index) => +((record + index) % 4 > 0)),
  );
  const [good, poison] = [item("a"), item(NOT_UTF8)];
  const records = wanted.map((bytes) => Buffer.concat(bytes.map((isWanted) => (isWanted ? good : poison))));
  const found: string[] = [];
  for (let start = 0; start < records.length; ) {
    const part = read(records, [wanted], { start, maxBytes: 200_000 });
    found.push(
      texts(part)
        .map((text) => text || "-")
        .join(""),
    );
    start = part.next;
  }
  expect(found.length).toBeGreaterThan(1);
  expect(found.join("")).toBe(
    wanted
      .flat()
      .map((isWanted) => (isWanted ? "a" : "-"))
      .join(""),
  );
});

test("a fault in a wanted element spoils only its own record", () => {
  const read = readerOf(schema, { rows: "items", fields: ["s"] }, [1]);
  const records = [join(item("a"), item(NOT_UTF8), item("b")), join(item("c"), item("d"))];
  const result = read(records, [
    [
      [1, 1, 0],
      [0, 1],
    ],
  ]);
  expect([result.bad, texts(result)]).toEqual([[0], ["", "d"]]);
});

test("a lookup sees the elements that are not wanted", () => {
  const read = readerOf(schema, { rows: "items", fields: ["s", "/items[key=7].s as found"] }, [1]);
  const { batch } = read([join(len(1, len(1, "a"), int(2, 7)), item("b"))], [[[0, 1]]]);
  expect(batch.toRows()).toEqual([
    { s: "", found: "a" },
    { s: "b", found: "a" },
  ]);
});

test.each([
  ["a rival in a oneof", "first.items", (early, late) => join(len(2, early), len(3), len(2, late))],
  ["a later match", "lists[0].items", (early, late) => join(len(4, len(2, early)), len(4, len(2, late)))],
])("elements that %s clears never take another record's bytes of the mask", (_, rows, record) => {
  const read = readerOf(schema, { rows, fields: ["s"] }, [1]);
  const early = [item("x"), item("y"), ...times(500, () => item(NOT_UTF8))];
  const records = [record(early, [item("a"), item("b")]), record([], [item("c"), item("d")]), record(early, [])];
  const result = read(records, [[[0, 1], [1, 1], []]]);
  expect([result.bad, texts(result)]).toEqual([[], ["", "b", "c", "d"]]);
});

test("a message that is kept as bytes is not checked unless it is wanted", () => {
  const read = readerOf(proto3("message M { repeated google.protobuf.Struct all = 1; }"), { rows: "all" }, [1]);
  const record = join(len(1, MALFORMED), len(1, len(1, len(1, "k"), len(2, int(4, 1)))));
  expect(read([record], [[[0, 1]]]).batch.toRows()).toEqual([{ value: "{}" }, { value: '{"k":true}' }]);
  expect(read([record], [[[1, 1]]]).bad).toEqual([0]);
});

test("an entry that a closed enum makes unknown has no byte in the mask", () => {
  const closed = proto2("enum E { A = 0; B = 1; } message M { map<int32, E> all = 1; }");
  const entry = (key, value) => len(1, int(1, key), int(2, value));
  const { batch } = readerOf(closed, { rows: "all" }, [1])([join(entry(1, 9), entry(2, 1), entry(3, 1))], [[[0, 1]]]);
  expect(batch.toRows()).toEqual([
    { key: 2, value: 0 },
    { key: 3, value: 1 },
  ]);
});

test("numbers are read whatever their mask says", () => {
  const read = readerOf(schema, { rows: "numbers" }, [1]);
  expect(read([join(int(5, 1), len(5, [2, 3]))], [[[0, 1, 0]]]).batch.toRows()).toEqual(
    [1, 2, 3].map((value) => ({ value })),
  );
});
