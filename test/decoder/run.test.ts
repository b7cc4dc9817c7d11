import { describe, expect, test } from "vitest";
import { compile } from "../../src/decoder/compile.ts";
import { decodeRun, namedColumnsOf, type RunOptions } from "../../src/decoder/run.ts";
import type { Decoder } from "../../src/decoder/types.ts";
import { times } from "../support/lists.ts";
import { seeds } from "../support/random.ts";
import { group, int, join, len, pack, tag } from "../support/wire.ts";
import { rowsOf } from "./support/cells.ts";
import { bytesOf, decode, proto2, proto3 } from "./support/examples.ts";
import { PathMaker } from "./support/random-paths.ts";
import { type Message, parse } from "./support/reference.ts";
import { sample } from "./support/sample.ts";

function run(decoder: Decoder, records: readonly Uint8Array[], options: Partial<RunOptions> = {}) {
  const { data, offsets } = pack(records);
  const spans = { data, starts: offsets.subarray(0, -1), ends: offsets.subarray(1) };
  return decodeRun(decoder, spans, { maxBytes: 1e7, stopAtError: false, strictWireTypes: true, ...options });
}

const rowsIn = (decoded: ReturnType<typeof run>) => [...decoded.slices()].flatMap(({ batch }) => rowsOf(batch));
const namesIn = ({ unknownFields }: ReturnType<typeof run>) =>
  unknownFields.map(({ typeName, number }) => `${typeName} ${number}`);
const fixed64 = (number: number) => [...tag(number, 1), 0, 0, 0, 0, 0, 0, 0, 0];

describe("strict wire types", () => {
  const schema = proto3(`message M {
    int32 a = 1; int32 b = 2; repeated int32 list = 3; map<string, int32> map = 4; M self = 5;
    oneof choice { int32 x = 6; int32 y = 7; }
    google.protobuf.Timestamp time = 8; google.protobuf.Struct json = 9; bytes raw = 10;
  }`);
  const decoderOf = (...fields: string[]) => compile({ schema, message: "M", fields });

  test("name the field, both types and the way out", () => {
    const records = [join(int(1, 1)), join(int(2, 2), fixed64(1)), join(int(1, 3))];
    const decoded = run(decoderOf("a"), records);
    expect(decoded.errors).toEqual([
      {
        record: 1,
        offset: 2,
        path: "a",
        message:
          "The schema declares M.a (field 1) as int32, but the data has wire type I64 (a double, fixed64 or sfixed64).",
        advice: [{ purpose: "To read it as an unknown field", options: { allowUnknown: true } }],
      },
    ]);
    expect([decoded.next, rowsIn(decoded), decoded.unknownBytes]).toEqual([3, [{ a: 1 }, { a: 3 }], 0]);
    const stopped = run(decoderOf("a"), records, { stopAtError: true });
    expect([stopped.next, stopped.errors.length, rowsIn(stopped)]).toEqual([2, 1, [{ a: 1 }]]);
  });

  test.each([
    ["list", fixed64(3), "list"],
    ["map", len(4, int(1, 1)), "map.key"],
    ["map", len(4, len(2, "v")), "map.value"],
    ['map["k"]', len(4, int(1, 1)), "map.key"],
    ['map["k"]', len(4, len(1, "k"), len(2, "v")), "map.value"],
    ["self.a", int(5, 1), "self"],
    ["self.a", len(5, group(1)), "self.a"],
    ["self", len(5, len(5, len(5, fixed64(2)))), "self.self.self.b"],
    ["choice", fixed64(7), "y"],
    ["time", len(8, fixed64(1)), "time.seconds"],
    ["json", len(9, len(1, len(2, int(2, 1)))), "json.fields.value.number_value"],
    ["raw.(M).a", len(10, fixed64(1)), "raw"],
  ])("hold in %s for %j", (path, bytes, place) => {
    const decoder = decoderOf(path);
    expect(run(decoder, [join(bytes)], { strictWireTypes: false }).errors).toEqual([]);
    expect(run(decoder, [join(bytes)]).errors).toMatchObject([{ path: place }]);
    expect(decoder.decode([join(bytes)]).numRows).toBe(1);
  });

  test.each([
    ["a", fixed64(2)],
    ["x", fixed64(7)],
    ["list", [...int(3, 1), ...len(3, [1, 2])]],
    ['map["k"]', len(4, len(1, "other"), len(2, "v"))],
  ])("do not concern %s for %j", (path, bytes) => {
    expect(run(decoderOf(path), [join(bytes)]).errors).toEqual([]);
  });

  test("hold in a wide message, and once the list of unknown fields is full", () => {
    const wide = proto3(`message M { ${times(300, (index) => `int32 f${index} = ${index + 1};`).join(" ")} }`);
    const crowded = join(...times(500, (index) => int(1000 + index, 1)));
    const decoded = run(compile({ schema: wide, message: "M" }), [crowded, join(fixed64(200))]);
    expect(decoded.errors).toMatchObject([{ record: 1, path: "f199" }]);
    expect(namesIn(decoded)).toEqual(times(64, (index) => `M ${1000 + index}`));
  });
});

describe("unknown fields", () => {
  const schema = proto2(`enum E { A = 0; } message Other { optional int32 n = 1; }
    message M { optional E one = 1; repeated E many = 2; map<int32, E> map = 3; optional M self = 4; optional bytes raw = 5; }`);
  const decoder = compile({ schema, message: "M" });

  test("are those of the good records of this run", () => {
    const records = [join(int(20, 1)), join(int(20, 1), int(21, 1), int(22, 1), [0x08]), join(int(22, 1))];
    const decoded = run(decoder, records);
    expect([namesIn(decoded), decoded.unknownBytes]).toEqual([["M 20", "M 22"], 6]);
    expect(namesIn(run(decoder, [join(int(22, 1))]))).toEqual(["M 22"]);
  });

  test("include undeclared numbers of closed enums, in messages that are only checked too", () => {
    const undeclared = [...int(1, 5), ...len(2, [0, 5]), ...len(3, int(1, 1), int(2, 5))];
    for (const bytes of [undeclared, len(4, undeclared)]) {
      const decoded = run(decoder, [join(bytes)]);
      expect([namesIn(decoded), decoded.unknownBytes, decoded.errors]).toEqual([["M 1", "M 2", "M 3"], 2 + 1 + 6, []]);
    }
  });

  test("count once in bytes that are cast to two types", () => {
    const fields = ["raw.(M).one", "raw.(Other).n"];
    expect(decode(schema, { fields }, [len(5, int(9, 1))]).unknownBytes).toBe(2);
    const nested = ["raw.(M).raw.(M).one", "raw.(M).raw.(Other).n"];
    expect(decode(schema, { fields: nested }, [len(5, len(5, int(9, 1)))]).unknownBytes).toBe(2);
  });
});

test.each(seeds(20))("the verdicts and unknown fields of random schema %i equal the reference decoder's", (seed) => {
  const { schema, type, record } = sample(seed);
  const decoder = compile({ schema, message: "t.M0" });
  const records = times(40, record);
  const parsed = records.map((bytes) => parse(type, bytes));
  const bad = parsed.flatMap((each, index) => (!each || each.hasWrongWireType ? [index] : []));
  expect(run(decoder, records).errors.map((error) => error.record)).toEqual(bad);
  for (const [index, bytes] of records.entries()) {
    const found = namesIn(run(decoder, [bytes], { strictWireTypes: false }));
    const expected = [...(parsed[index]?.unknownFields ?? [])];
    if (expected.length <= 64) expect(found.sort()).toEqual(expected.sort());
    else expect(expected).toEqual(expect.arrayContaining(found));
  }
});

test("columns are named unless * gave them", () => {
  const schema = proto3("message M { int32 a = 1; M self = 2; repeated int32 list = 3; }");
  const named = (options) => namedColumnsOf(compile({ schema, message: "M", ...options }));
  expect(named({ fields: ["a as *", "self.*"] })).toEqual([true, false, false, false]);
  expect([named({ rows: "list" }), named({ rows: "list", fields: ["_index", "*"] })]).toEqual([[false], [true, false]]);
});

describe("slices", () => {
  const schema = proto3("message M { string big = 1; repeated Item items = 2; } message Item { int32 n = 1; }");
  const decoder = compile({ schema, message: "M", rows: "items", fields: ["n", "_index", "/big"] });
  const big = len(1, "x".repeat(10_000));
  const items = times(3000, (index) => len(2, int(1, index)));

  test.each([
    ["an ancestor", [join(big, ...items)], undefined],
    ["the context", items.map((item) => join(item)), { firstIndex: 0, context: join(big) }],
  ])("bound the memory for a large value of %s", (_, records, elements) => {
    const decoded = run(decoder, records, { maxBytes: 1e6, elements });
    const numbers: number[] = [];
    for (const { batch, expandedBytes, recordOfRows } of decoded.slices()) {
      const buffers = batch.buffers();
      expect(buffers.reduce((sum, { byteLength }) => sum + byteLength, 0)).toBeLessThanOrEqual(expandedBytes);
      expect(expandedBytes).toBeLessThanOrEqual(4e6);
      expect(batch.column("/big").values).toHaveLength(10_000 * batch.numRows);
      expect(batch.column("_index").values).toEqual(batch.column("n").values);
      expect(recordOfRows()[0]).toBe(elements ? numbers.length : 0);
      numbers.push(...(batch.column("n").values as Int32Array));
      structuredClone(buffers, { transfer: buffers });
    }
    expect(numbers).toEqual(times(3000, (index) => index));
  });

  test("are one where the rows fit, even with no row", () => {
    expect([...run(decoder, [join(big, items[1])]).slices()]).toHaveLength(1);
    expect([...run(decoder, []).slices()].map(({ batch }) => batch.numRows)).toEqual([0]);
  });

  test("come again after their buffers were transferred", () => {
    const decoded = run(decoder, [bytesOf([len(1, "a"), items[7]])]);
    const buffers = [...decoded.slices()][0].batch.buffers();
    structuredClone(buffers, { transfer: buffers });
    expect(rowsIn(decoded)).toEqual([{ n: 7, _index: 0, "/big": "a" }]);
  });

  test.each(seeds(12))("of random selections in schema %i equal a plain evaluation", (seed) => {
    const { random, schema, type, payload, record } = sample(seed);
    const maker = new PathMaker(random, payload);
    const bytes = Buffer.concat(times(8, record));
    for (const { fields, rows, evaluate } of times(4, () => maker.selection(type))) {
      const options = { maxBytes: random.pick([1, 100]), strictWireTypes: false };
      const decoded = run(compile({ schema, message: "t.M0", fields, rows }), [bytes], options);
      expect(rowsIn(decoded)).toStrictEqual(evaluate(parse(type, bytes)?.message as Message));
    }
  });
});
