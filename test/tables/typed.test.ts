import * as arrow from "@uwdata/flechette";
import fc from "fast-check";
import { readParquet } from "parquet-wasm";
import { afterEach, describe, expect, test, vi } from "vitest";
import type { Field } from "../../src/columns/types.ts";
import { WirecolError } from "../../src/errors.ts";
import { toArrow, toIPC } from "../../src/formats/arrow/index.ts";
import { nearest } from "../../src/formats/original/widen.ts";
import { toParquet } from "../../src/formats/parquet/index.ts";
import { readStruct, Thrift, ThriftWriter } from "../../src/formats/parquet/thrift.ts";
import { csv } from "../../src/formats/text/csv.ts";
import { jsonl } from "../../src/formats/text/jsonl.ts";
import { readSchema } from "../../src/tables/parquet/schema.ts";
import { anyTable, batchOf, field, list, struct } from "../formats/tables.ts";
import { write } from "../formats/text.ts";
import { range, times } from "../support/lists.ts";
import { Random, seeds } from "../support/random.ts";
import { join } from "../support/wire.ts";
import { FILES, fileBytes, readTable } from "./typed-support.ts";

const NAMES = Object.keys(FILES);
const ipc = (columns: Record<string, arrow.Column<unknown>>, format: "stream" | "file" = "stream") =>
  arrow.tableToIPC(arrow.tableFromColumns(columns), { format }) as Uint8Array;
const numbered = (count: number, from = 0) =>
  batchOf(
    [field("n", "int32"), field("text", "string")],
    range(from, from + count).map((n) => ({ n, text: `row ${n} `.repeat(9) })),
  );

/** Fails the test if it allocates a typed array of over 32 MiB. */
function refuseLargeArrays(): void {
  for (const Type of [Uint8Array, Int32Array]) {
    const construct = (_: unknown, args: [number]) => {
      if (typeof args[0] === "number" && args[0] * Type.BYTES_PER_ELEMENT > 2 ** 25) expect.soft(args[0]).toBe("less");
      return new Type(...args);
    };
    vi.stubGlobal(Type.name, new Proxy(Type, { construct }));
  }
}
afterEach(() => vi.unstubAllGlobals());

describe.each(NAMES)("%s", (name) => {
  test.each([{}, { batchBytes: 1 }, { batchBytes: 3000, chunkBytes: 777 }])(
    "reads as in pyarrow with %j",
    async (how) => {
      const table = await readTable(fileBytes(name), how);
      expect(table.reasons).toEqual([]);
      expect(table.columns()).toEqual(FILES[name].columns);
      expect(structuredClone(table.fields)).toEqual(table.fields);
    },
  );

  test("gives each column alone", async () => {
    for (const [column, cells] of Object.entries(FILES[name].columns).filter((_, index) => index % 4 === 1)) {
      expect((await readTable(fileBytes(name), { names: [column] })).columns()).toEqual({ [column]: cells });
    }
  });

  test("keeps its values through each output", async () => {
    const { batches, fields } = await readTable(fileBytes(name), { batchBytes: 3000 });
    for (const format of ["stream", "file"] as const) {
      const back = await readTable(toIPC(batches, { format }));
      expect(back.columns()).toEqual(FILES[name].columns);
      if (!name.includes("int96")) expect(back.fields).toEqual(fields);
    }
    const names = fields.map((each) => each.name).filter((each) => each !== "time_s");
    const back = await readTable(await toParquet(batches), { names });
    expect(FILES[name].columns).toMatchObject(back.columns());
  });

  test("gives an error, bad rows or sound columns when damaged", async () => {
    const original = fileBytes(name);
    refuseLargeArrays();
    for (const seed of seeds(60)) {
      const random = new Random(seed);
      const bytes = original.slice(0, random.chance(0.05) ? random.below(original.length) + 1 : undefined);
      for (let edits = 1 + random.below(6); edits > 0; edits--) {
        const at = 1 + random.below(bytes.length - 1);
        bytes[at] = random.pick([
          0,
          0x7f,
          0x80,
          0xff,
          bytes[at] + 1,
          bytes[at] - 1,
          bytes[at] ^ (1 << random.below(8)),
        ]);
      }
      const outcome = await readTable(bytes, { batchBytes: 20_000 }).catch((error) => error);
      if (outcome instanceof Error) expect(outcome, `seed ${seed}: ${outcome.stack}`).toMatchObject({ kind: "data" });
      else expect(outcome.batches.reduce((sum, batch) => sum + batch.numRows, 0)).toBeLessThanOrEqual(18);
    }
  });
});

test("random nested tables read back from both formats", async () => {
  const property = fc.asyncProperty(
    anyTable,
    fc.constantFrom(1, 100, 2 ** 20),
    async ({ fields, parts }, batchBytes) => {
      const batch = batchOf(fields, parts.flat());
      const options = { enums: "number", timestamps: "struct" } as const;
      const expected = (await readTable(toIPC(batch, options))).columns();
      expect((await readTable(await toParquet(batch, options), { batchBytes })).columns()).toEqual(expected);
      const { batches } = await readTable(toIPC(batch, options), { batchBytes });
      expect(toArrow(batches).toArray()).toEqual(toArrow(batch, options).toArray());
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

describe("Arrow", () => {
  test("cuts a large record batch into batches that own their memory", async () => {
    const { batches } = await readTable(toIPC(numbered(10_000)), { batchBytes: 50_000 });
    expect(batches.flatMap((batch) => batch.toRows())).toEqual(numbered(10_000).toRows());
    for (const { columns } of batches) expect(columns[1].values?.buffer.byteLength).toBeLessThan(75_000);
  });

  test("reads a file from a pipe without seeking", async () => {
    const table = await readTable(fileBytes("pyarrow-zstd.arrow"), { chunkBytes: 100 });
    expect([table.opened, table.reasons]).toEqual([[], []]);
  });

  test("reads a stream that ends with no marker, and names bytes that follow one", async () => {
    const stream = toIPC(numbered(3));
    expect((await readTable(stream.subarray(0, -8))).reasons).toEqual([]);
    expect((await readTable(join(stream, stream))).reasons).toEqual([expect.stringContaining("other bytes follow")]);
  });

  test("reports a file that is cut off anywhere after its schema", async () => {
    const file = toIPC([numbered(2), numbered(2)], { format: "file" });
    for (let length = toIPC([], { fields: numbered(0).fields }).length; length < file.length; length += 3) {
      expect((await readTable(file.subarray(0, length))).reasons).toHaveLength(1);
    }
  });

  test("loses only the record batch that has bad offsets", async () => {
    const stream = Buffer.from(toIPC([numbered(2), numbered(2, 100), numbered(2, 4)]));
    stream.writeInt32LE(9999, stream.indexOf(Buffer.from(Int32Array.of(0, 72, 144).buffer)) + 4);
    const table = await readTable(new Uint8Array(stream));
    expect(table.reasons).toEqual([expect.stringMatching(/^Record batch 1, .*"text", offsets are out of order/)]);
    expect(table.columns().n).toEqual(["0", "1", "4", "5"]);
  });

  test("allocates what a record batch claims only as its bytes arrive", async () => {
    const stream = Buffer.from(toIPC(batchOf([field("b", "bytes")], [{ b: "x".repeat(4000) }])));
    // The length of the body, and that of its last buffer.
    for (const size of [4008n, 4000n])
      stream.writeBigInt64LE(size + 2n ** 30n, stream.indexOf(Buffer.from(BigInt64Array.of(size).buffer)));
    refuseLargeArrays();
    expect((await readTable(new Uint8Array(stream), { chunkBytes: 999 })).reasons).toEqual([
      expect.stringContaining("ends inside it"),
    ]);
  });

  test("refuses a union or an interval only if it is wanted", async () => {
    const bytes = ipc({
      either: arrow.columnFromArray(
        [1, "a"],
        arrow.union(1, [arrow.int32(), arrow.utf8()], [0, 1], (cell) => Number(cell === "a")),
      ),
      months: arrow.columnFromArray([1, 2], arrow.interval(0)),
      n: arrow.columnFromArray([7, 8], arrow.int8()),
    });
    expect((await readTable(bytes, { names: ["n"] })).columns()).toEqual({ n: ["7", "8"] });
    await expect(readTable(bytes)).rejects.toThrow(/"either" holds a type .*: union/);
    await expect(readTable(bytes, { names: ["months"] })).rejects.toThrow(/"months" holds a type .*: interval/);
  });

  test("empties what a null row holds, and fills a null list of a fixed size again", async () => {
    const pairs = arrow.columnFromArray(
      [
        [1, 2],
        [3, 4],
        [5, 6],
      ],
      arrow.fixedSizeList(arrow.int32(), 2),
    );
    const text = arrow.columnFromArray(["a", "b", "c"], arrow.utf8());
    const inner = arrow.columnFromArray([{ n: 1 }, { n: 2 }, { n: 3 }], arrow.struct({ n: arrow.int64() }));
    for (const { data } of [pairs, text, inner])
      Object.assign(data[0], { nullCount: 1, validity: Uint8Array.of(0xfd) });
    const table = await readTable(ipc({ pairs, text, inner }));
    const expected = {
      pairs: [["1", "2"], null, ["5", "6"]],
      text: ["a", null, "c"],
      inner: [{ n: "1" }, null, { n: "3" }],
    };
    expect(table.columns()).toEqual(expected);
    expect((await readTable(toIPC(table.batches))).columns()).toEqual(expected);
  });

  test.each([
    [arrow.dateMillisecond(), BigInt64Array.of(1n), "not a whole number of days"],
    [arrow.timeSecond(), Int32Array.of(86_401), "not within a day"],
    [arrow.decimal32(2, 0), Int32Array.of(100), "has 3 digits"],
  ])("rounds and wraps no value that breaks its type", async (type, values, reason) => {
    const column = new arrow.Column([
      new (arrow.batchType(type))({ type, length: 1, nullCount: 0, validity: new Uint8Array(0), values }),
    ]);
    expect((await readTable(ipc({ column }))).reasons).toEqual([expect.stringContaining(reason)]);
  });

  test("writes a dictionary for a table with no rows, and for a batch with only nulls", async () => {
    const fields: Field[] = [{ ...field("d", "string", true), layout: "dictionary" }];
    const batches = [[null], ["a", "b", "a"], [null, "c", "b"]].map((cells) =>
      batchOf(
        fields,
        cells.map((d) => ({ d })),
      ),
    );
    for (const format of ["stream", "file"] as const) {
      expect(arrow.tableFromIPC(toIPC([], { fields, format })).numRows).toBe(0);
      expect((await readTable(toIPC(batches, { format }))).columns().d).toEqual([null, "a", "b", "a", null, "c", "b"]);
    }
  });
});

describe("Parquet", () => {
  test("loses only the row group that has a bad page", async () => {
    const file = Buffer.from(await toParquet([numbered(2), numbered(2, 100), numbered(2, 4)], { codec: "none" }));
    file.writeInt32LE(9999, file.indexOf("row 100") - 4);
    const table = await readTable(new Uint8Array(file));
    expect(table.reasons).toEqual([
      expect.stringMatching(/^Row group 1 loses all its 2 rows: in the column "text", the page at byte \d+/),
    ]);
    expect(table.columns().n).toEqual(["0", "1", "4", "5"]);
    expect((await readTable(new Uint8Array(file), { names: ["n"] })).reasons).toEqual([]);
  });

  const [REQUIRED, OPTIONAL, REPEATED, LIST] = [0, 1, 2, 3];
  const element = (name: string, repetition: number, children = 0, converted?: number) => {
    const out = new ThriftWriter().struct();
    if (children === 0) out.integer(1, Thrift.I32, 1);
    out.integer(3, Thrift.I32, repetition).binary(4, new TextEncoder().encode(name)).integer(5, Thrift.I32, children);
    return readStruct((converted ? out.integer(6, Thrift.I32, converted) : out).end().take());
  };
  const [a, x] = [element("a", OPTIONAL, 1, LIST), field("x", "int32")];

  // The examples under "Backward-compatibility rules" in LogicalTypes.md.
  test.each([
    [[element("a", REPEATED)], list("int32")],
    [[a, element("element", REPEATED)], list("int32")],
    [[a, element("element", REPEATED, 2), element("x", REQUIRED), element("x", REQUIRED)], list(struct(x, x))],
    [[a, element("array", REPEATED, 1, LIST), element("array", REPEATED)], list(list("int32"))],
    [[a, element("array", REPEATED, 1), element("x", REQUIRED)], list(struct(x))],
    [[a, element("a_tuple", REPEATED, 1), element("x", REQUIRED)], list(struct(x))],
    [[a, element("bag", REPEATED, 1), element("x", REQUIRED)], list("int32")],
  ])("knows the lists of older writers, form %#", (elements, type) => {
    expect(readSchema([element("root", REQUIRED, 1), ...elements], [])[0].field.type).toEqual(type);
  });

  test("verifies checksums", async () => {
    const file = Buffer.from(fileBytes("pyarrow-none.parquet"));
    file[file.indexOf("long long")] ^= 1;
    expect((await readTable(new Uint8Array(file))).reasons).toEqual([expect.stringContaining("its checksum is wrong")]);
  });

  test("refuses a file that is cut off", async () => {
    const failure = await readTable(fileBytes("polars.parquet").subarray(0, -1)).catch((error) => error);
    expect(failure).toBeInstanceOf(WirecolError);
    expect(failure.message).toContain("may be cut off");
  });

  test("cuts a row group by the size of its values, not of its dictionary indexes", async () => {
    const rows = times(5000, () => ({ text: "x".repeat(1000) }));
    const { batches } = await readTable(await toParquet(batchOf([field("text", "string")], rows)), {
      batchBytes: 100_000,
    });
    expect(Math.max(...batches.map(({ numRows }) => numRows))).toBe(100);
  });

  test("gets decimals of every precision, as the library reads them", async () => {
    for (const precision of range(1, 77)) {
      const original = { kind: "decimal", precision, scale: 0, bits: precision > 38 ? 256 : 128 } as const;
      const cells = ["9".repeat(precision), `-${"9".repeat(precision)}`, null, "0"];
      const file = await toParquet(
        batchOf(
          [{ name: "d", nullable: true, ...nearest(original) }],
          cells.map((d) => ({ d })),
        ),
      );
      const theirs = arrow.tableFromIPC(readParquet(file).intoIPCStream(), { useDecimalInt: true });
      expect([...theirs.getChild("d")].map((cell) => cell?.toString() ?? null)).toEqual(cells);
      expect((await readTable(file)).columns().d).toEqual(cells);
    }
  });
});

test("text gives a timestamp a zone only if it has one, and spells any date", async () => {
  const at = { seconds: 86_400n, nanos: 5e8 };
  const fields = [
    field("clock", { kind: "timestamp", zoneless: true }, true),
    field("instant", "timestamp"),
    field("day", "date"),
  ];
  const batch = batchOf(fields, [
    { clock: at, instant: at, day: 2 ** 31 - 1 },
    { instant: at, day: -719_529 },
  ]);
  expect((await write(jsonl, batch)).lines).toEqual([
    '{"clock":"1970-01-02T00:00:00.500","instant":"1970-01-02T00:00:00.500Z","day":"+5881580-07-11"}',
    '{"instant":"1970-01-02T00:00:00.500Z","day":"-000001-12-31"}',
  ]);
  expect((await write(csv, batch, { rawCsv: true })).lines[1]).toBe(
    "1970-01-02T00:00:00.500,1970-01-02T00:00:00.500Z,+5881580-07-11",
  );
});
