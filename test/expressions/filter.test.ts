/** What a filter reads and leaves unread, which rows there are, and what becomes of values that do not fit. */
import { describe, expect, test } from "vitest";
import { compile } from "../../src/decoder/compile.ts";
import { decodeRun, keysOf, splitOf } from "../../src/decoder/run.ts";
import { bytesOf, decode, proto3 } from "../decoder/support/examples.ts";
import { errorOf } from "../support/errors.ts";
import { times } from "../support/lists.ts";
import { hex, int, join, len, pack } from "../support/wire.ts";

const schema = proto3(`
  message Reading { int32 id = 1; repeated int32 more = 2; }
  message Item { int32 kind = 1; bytes payload = 2; string name = 3; Reading reading = 4; }
  message Group { sint32 kind = 1; repeated Item items = 2; string name = 3; }
  message M {
    int32 kind = 1; bytes payload = 2; string name = 3; repeated Group groups = 4; map<string, bytes> blobs = 5;
    oneof entry { Reading reading = 6; string note = 7; }
  }`);

const JUNK = hex("ff");
const reading = (id: number) => [int(1, 1), len(2, int(1, id))];
const junk = [int(1, 2), len(2, JUNK), len(3, JUNK)];
const group = (kind: number, name, ...items) =>
  len(
    4,
    int(1, (kind << 1) ^ (kind >> 31)),
    len(3, name),
    items.map((item) => len(2, item)),
  );
const rowsWith = (options, ...records) => decode(schema, options, ...records).toRows();
const valuesWith = (options, ...records) => rowsWith(options, ...records).map((row) => Object.values(row).join(" "));

function run(options, records, settings = {}) {
  const { data, offsets } = pack(records.map(bytesOf));
  const decoder = compile({ schema, message: "M", ...options });
  const spans = { data, starts: offsets.subarray(0, -1), ends: offsets.subarray(1) };
  const result = decodeRun(decoder, spans, {
    maxBytes: Infinity,
    stopAtError: false,
    strictWireTypes: true,
    ...settings,
  });
  const slices = [...result.slices()];
  const rows = slices.flatMap(({ batch }) => batch.toRows().map((row) => Object.values(row).join(" ")));
  const missing = keysOf(decoder).filter((_, index) => !result.foundKeys.includes(index));
  const owners = slices.flatMap((slice) => [...slice.recordOfRows()]);
  return { ...result, rows, owners, missing, bad: result.errors.map(({ record }) => record) };
}

describe("what is dropped is no error for a field that the filter does not read", () => {
  const fields = ["payload.(Reading).id", "name"];

  test("in a record", () => {
    expect(valuesWith({ fields, where: "kind = 1" }, reading(5), junk, reading(6))).toEqual(["5 ", "6 "]);
  });

  test("in a row beside those that pass, or in an ancestor with none", () => {
    const options = {
      rows: "groups.items",
      fields: [fields[0], "name", "_index", "/groups.name as group"],
      where: "kind = 1",
    };
    const record = [group(0, JUNK, junk), group(0, "g", junk, reading(5), junk, reading(6))];
    expect(valuesWith(options, record, [group(0, JUNK, junk)], record)).toEqual([
      "5  1 g",
      "6  3 g",
      "5  1 g",
      "6  3 g",
    ]);
  });

  test("in the entry of a map", () => {
    const entry = (key, value) => len(5, len(1, key), len(2, value));
    const options = { rows: "blobs", fields: ["value.(Reading).id", "_index"], where: "key = 'b'" };
    expect(valuesWith(options, [entry("b", JUNK), entry("", JUNK), entry("a", JUNK), entry("b", int(1, 5))])).toEqual([
      "5 2",
    ]);
  });

  test("but it is where another row shows it", () => {
    const options = { rows: "groups", fields: ["/groups[0].name"], where: "kind = 1" };
    expect(valuesWith(options, [group(0, "first"), group(1, "second")])).toEqual(["first"]);
  });
});

describe("an operand that is not needed raises no error", () => {
  test.each([
    [["kind = 1 and payload.(Reading).id > 5"], ["1"]],
    [["kind = 1", "any(payload.(Reading).more + payload.(Reading).id > 0) or payload.(Reading).id = 6"], ["1"]],
    [["kind != 1 or payload.(Reading).id > 5"], ["2", "1"]],
    [["kind = 2 or length(text(payload)) = 9"], ["2"]],
  ])("in %s", (where, kinds) => {
    expect(valuesWith({ fields: ["kind"], where }, reading(5), junk.slice(0, 2), reading(6))).toEqual(kinds);
  });

  test("among the elements of a list", () => {
    const where = "any(groups.items.kind = 1 and groups.items.payload.(Reading).id = 6)";
    expect(
      decode(schema, { fields: ["kind"], where }, [group(0, "", junk, reading(6))], [group(0, "", junk)]).numRows,
    ).toBe(1);
  });

  test("in a cast inside another", () => {
    const where = "name = '' and payload.(Item).kind = 1 and payload.(Item).payload.(Reading).id = 6";
    const holding = (kind: number, item) => [int(1, kind), len(2, ...item)];
    const records = [holding(7, junk.slice(0, 2)), holding(8, reading(6)), holding(9, reading(5))];
    expect(valuesWith({ fields: ["kind"], where }, ...records)).toEqual(["8"]);
    expect(run({ fields: ["kind"], where }, [holding(7, [int(1, 1), len(2, JUNK)])]).bad).toEqual([0]);
  });

  test("and the lists of a cast pair up, whichever operand comes first", () => {
    const more = (kind: number, ...numbers: number[]) => [int(1, kind), len(2, ...numbers.map((each) => int(2, each)))];
    const records = [more(1, 1, 9), more(2, 1, 3, 9)];
    const list = "payload.(Reading).more";
    for (const where of [`any(${list} > 1 and ${list} < 5)`, `any(coalesce(reading.id, ${list}) * ${list} = 9)`])
      expect(valuesWith({ fields: ["kind"], where }, ...records)).toEqual(["2"]);
  });

  test("but one that is needed does, by the same rules as any cast", () => {
    const options = { fields: ["kind"], where: "kind = 1 and payload.(Reading).id > 0" };
    const { bad, errors } = run(options, [[int(1, 1), len(2, JUNK)], reading(1), [int(1, 1), len(2, len(1, "text"))]]);
    expect(bad).toEqual([0, 2]);
    expect(errors[0].message).toMatch(/^In payload.\(Reading\).id: The bytes are no Reading/);
  });
});

describe("a value that does not fit", () => {
  const named = (name: string) => [int(1, 1), len(3, name)];
  const options = { rows: "groups.items", fields: ["int32(name)"], where: "kind = 1" };
  const records = [[named("1"), junk], [named("2"), named("x"), junk], [JUNK], [junk, junk, named("3")]].map(
    (items) => [group(0, "", ...items)],
  );

  test("makes its whole record bad", () => {
    expect(run(options, records)).toMatchObject({
      rows: ["1", "3"],
      owners: [0, 3],
      bad: [1, 2],
      filtered: 3,
      next: 4,
    });
  });

  test("ends a run that stops at errors", () => {
    expect(run(options, records, { stopAtError: true })).toMatchObject({ rows: ["1"], bad: [1], filtered: 1, next: 2 });
    const error = errorOf(() => decode(schema, options, ...records));
    expect([error.kind, error.message]).toEqual([
      "data",
      'record 1, byte 0: In int32(name): The text "x" is not an int32.',
    ]);
  });

  test("is none in a record that has no row", () => {
    expect(rowsWith({ rows: "groups", fields: ["int32(/name)"] }, [len(3, "x")])).toEqual([]);
  });
});

describe("the rows", () => {
  const entries = [
    [len(6, int(1, 1)), len(3, "a")],
    [len(7, "note")],
    [len(6), len(7, "later")],
    [len(6, int(1, 2)), len(6, int(2, 3))],
  ];

  test("of a singular message are those that have it, and its fields are not nullable", () => {
    const batch = decode(schema, { rows: "reading", fields: ["*", "/name", "json(*)"] }, ...entries);
    expect(batch.fields.map(({ nullable }) => nullable)).toEqual([false, false, false, false]);
    expect(batch.toRows()).toEqual([
      { id: 1, more: [], "/name": "a", "json(*)": '{"id":1}' },
      { id: 2, more: [3], "/name": "", "json(*)": '{"id":2,"more":[3]}' },
    ]);
  });

  test("of a scalar member go by the name value", () => {
    expect(rowsWith({ rows: "note", where: "value like 'l%'" }, ...entries)).toEqual([{ value: "later" }]);
  });

  test("of a message below a list keep the element's place", () => {
    const record = [group(0, "", junk, len(4, int(1, 8)), len(4, int(1, 9)))];
    expect(valuesWith({ rows: "groups.items.reading", fields: ["id", "_index"], where: "id > 8" }, record)).toEqual([
      "9 2",
    ]);
  });

  test("of a match are all that match, and paths from the record stay with them", () => {
    const record = [group(-1, "a", reading(1), junk), group(2, JUNK, junk), group(-1, "b", reading(2), reading(3))];
    const fields = ["payload.(Reading).id", "/groups[kind=-1].name as own", "/groups.name as same", "/groups._index"];
    const result = run({ rows: "groups[kind=-1].items[kind=1]", fields, where: "payload.(Reading).id != 2" }, [record]);
    expect(result).toMatchObject({ rows: ["1 a a 0", "3 b b 2"], bad: [], filtered: 1, missing: [] });
  });
});

test("the keys and matches that nothing had are known", () => {
  const fields = ["blobs['a']", "blobs['b']", "groups[kind=1].name", "length(groups[kind=2].items)"];
  const record = [len(5, len(1, "a")), group(2, "")];
  expect(run({ fields, where: "blobs['c'] is null" }, [record]).missing).toEqual([
    { text: "blobs['c']", isInFilter: true },
    { text: "blobs['b']", isInFilter: false },
    { text: "groups[kind=1]", isInFilter: false },
  ]);
  expect(run({ rows: "groups[kind=3]" }, [record]).missing).toEqual([{ text: "groups[kind=3]", isInFilter: true }]);
});

test("one message is read by elements with the context that either phase needs", () => {
  const options = {
    rows: "groups",
    fields: ["_index", "name", "hex(/name)", "kind + /kind"],
    where: "kind != length(/payload)",
  };
  expect(splitOf(compile({ schema, message: "M", ...options }))?.contextFields.toSorted()).toEqual([1, 2, 3]);
  const elements = { firstIndex: 10, context: join(int(1, 100), len(2, "p"), len(3, "n")) };
  const { rows } = run(options, [[group(0, "a")], [group(1, "b")], [group(2, "c")]], { elements });
  expect(rows).toEqual(["10 a 6e 100", "12 c 6e 102"]);
});

test("parts of any size give each passing record once", () => {
  const records = times(300, (index) => join(int(1, index), len(3, "x".repeat(index))));
  const decoder = compile({ schema, message: "M", fields: ["kind", "name"], where: "kind < 20 or kind > 250" });
  const kinds = [];
  for (let start = 0; start < records.length; ) {
    const { batch, next, recordOfRows } = decoder.decodePart(records, { start, maxBytes: 1000 });
    expect([...recordOfRows()]).toEqual([...batch.column("kind").values]);
    kinds.push(...recordOfRows());
    start = next;
  }
  expect(kinds).toEqual(times(300, (index) => index).filter((index) => index < 20 || index > 250));
});

test("a batch can be transferred without harm to the decoder's constants", () => {
  const decoder = compile({ schema, message: "M", fields: ["coalesce(note, 'none') as note", "'x' as tag"] });
  for (let round = 0; round < 2; round++) {
    const batch = decoder.decode([hex("")]);
    expect(batch.toRows()).toEqual([{ note: "none", tag: "x" }]);
    structuredClone(batch.toData(), { transfer: batch.buffers() });
  }
});
