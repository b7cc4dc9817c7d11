import { isDeepStrictEqual } from "node:util";
import { TimeUnit, Type, tableFromIPC } from "@uwdata/flechette";
import fc from "fast-check";
import { Compression, Encoding, ParquetFile, readParquet, Table } from "parquet-wasm";
import { describe, expect, test } from "vitest";
import { concatBytes } from "../../src/bytes.ts";
import { Zeros } from "../../src/columns/absent.ts";
import { Batch } from "../../src/columns/batch.ts";
import { type Field, NUMBER_ARRAYS, type NumberKind } from "../../src/columns/types.ts";
import { arrowFile, arrowStream } from "../../src/formats/arrow/format.ts";
import { type TableOptions, toArrow, toIPC } from "../../src/formats/arrow/index.ts";
import { type LoadMeasure, splitRows } from "../../src/formats/arrow/split.ts";
import { type Candidate, chooseCandidates } from "../../src/formats/parquet/encoding.ts";
import { parquet, parquetEncoder } from "../../src/formats/parquet/format.ts";
import { toParquet } from "../../src/formats/parquet/index.ts";
import { loadLibrary } from "../../src/formats/parquet/library.ts";
import { MAX_LIBRARY_BYTES } from "../../src/formats/parquet/row-group.ts";
import { readStruct } from "../../src/formats/parquet/thrift.ts";
import { pieceBuffers } from "../../src/pipeline/make-stage.ts";
import { anyTable, batchOf, columnOf, field, list, map, NAMES, struct } from "./tables.ts";

const read = (ipc: Uint8Array) => tableFromIPC(ipc, { useBigInt: true, useBigIntTimestamp: true, useMap: true });
const fromParquet = (file: Uint8Array) => read(readParquet(file).intoIPCStream());
const metadataOf = async (file: Uint8Array) => (await ParquetFile.fromFile(new Blob([file]))).metadata();

const OUTPUTS = {
  table: async (batches: Batch[], options?: TableOptions) => toArrow(batches, options),
  // By way of arrow-rs, which validates every buffer.
  stream: async (batches: Batch[], options?: TableOptions) =>
    read(Table.fromIPCStream(toIPC(batches, options)).intoIPCStream()),
  file: async (batches: Batch[], options?: TableOptions) => read(toIPC(batches, { ...options, format: "file" })),
  parquet: async (batches: Batch[], options?: TableOptions) => fromParquet(await toParquet(batches, options)),
};

describe.each(Object.entries(OUTPUTS))("%s", (_, write) => {
  test("gives back random nested rows", async () => {
    const property = fc.asyncProperty(anyTable, async ({ fields, parts }) => {
      const batches = parts.map((rows) => batchOf(fields, rows));
      expect(plain((await write(batches, { fields })).toArray())).toEqual(plain(parts.flat()));
    });
    await fc.assert(property, { seed: 7, numRuns: 80 });
  });

  test("reads nothing below an absent column", async () => {
    const e = field("e", { kind: "enum", typeName: "E", names: NAMES }, true);
    const deep = struct(field("t", "timestamp", true), e, field("l", list(map("string"))), field("x", "int64"));
    const inner = [field("deep", deep, true), field("none", list(deep)), field("some", list(deep), true)];
    const fields = [field("m", list(struct(...inner))), field("top", deep, true)];
    const item = (some: unknown) => ({ deep: null, none: [], some });
    const rows = [[item(null), item([])], [], [item([])]].map((m) => ({ m, top: null }));
    const batch = batchOf(fields, rows);
    for (const column of [batch.columns[1], ...batch.columns[0].children[0].children]) {
      Object.defineProperty(column, "children", { get: () => expect.unreachable() });
    }
    expect(plain((await write([batch])).toArray())).toEqual(rows);
  });

  test("names enums and oneofs", async () => {
    const fields = [
      field("e", { kind: "enum", typeName: "E", names: NAMES }, true),
      field("o", { kind: "oneof", names: new Map([[4, "card"]]) }, true),
    ];
    const batch = batchOf(fields, [{ e: 0, o: 4 }, { e: -1 }, { e: 7 }, {}]);
    const o = ["card", null, null, null];
    expect((await write([batch])).toColumns()).toEqual({ e: ["ZERO", "MINUS", "7", null], o });
    expect((await write([batch], { enums: "number" })).toColumns()).toEqual({ e: [0, -1, 7, null], o });
  });

  test("holds times in the unit asked for, or says that they do not fit", async () => {
    const fields = [field("m", struct(field("t", list("timestamp")), field("d", "duration", true)))];
    const m = { t: [{ seconds: -1n, nanos: 999_999_999 }], d: { seconds: 2n, nanos: 1500 } };
    const batch = batchOf(fields, [{ m }]);
    const cell = async (options: TableOptions) => plain((await write([batch], options)).at(0)?.m);
    expect(await cell({})).toEqual({ t: [-1n], d: 2_000_001_500n });
    expect(await cell({ timestamps: "us" })).toEqual({ t: [-1n], d: 2_000_001n });
    expect(await cell({ timestamps: "struct" })).toEqual(m);
    const late = batchOf(fields, [{ m: { t: [{ seconds: 253_402_300_799n, nanos: 0 }] } }]);
    await expect(write([batch, late])).rejects.toThrow(
      /field m\.t: Row 1: 9999-12-31T23:59:59Z .*timestamps: "us" or timestamps: "struct"/,
    );
  });

  test("escapes invalid UTF-8", async () => {
    const batch = batchOf([field("s", "string")], [{ s: [0x61, 0xff] }]);
    expect((await write([batch])).toArray()).toEqual([{ s: "a\\xff" }]);
  });

  test("keeps types and metadata when there are no rows", async () => {
    const inner = { ...field("t", "timestamp", true), metadata: { "protobuf.field_number": "3" } };
    const table = await write([], { fields: [field("m", struct(inner))] });
    const metadata = new Map([["protobuf.field_number", "3"]]);
    expect(table.numRows).toBe(0);
    expect(table.schema.fields[0].type).toMatchObject({
      children: [{ name: "t", nullable: true, metadata, type: { typeId: Type.Timestamp, timezone: "UTC" } }],
    });
  });

  test("refuses unlike batches and unknown options", async () => {
    const [a, b] = [batchOf([field("x", "int32")], []), batchOf([field("x", "float32")], [])];
    await expect(write([a, b])).rejects.toMatchObject({ kind: "argument" });
    await expect(write([a], { timestamps: "ms" as never })).rejects.toMatchObject({ kind: "argument" });
    await expect(write([a], { timestamp: "us" } as never)).rejects.toThrow(/no option "timestamp".*timestamps/);
    await expect(write([a], { timeColumns: {} } as never)).rejects.toThrow('no option "timeColumns"');
  });
});

test("a table with no columns keeps its row count", async () => {
  const batch = batchOf([], [{}, {}, {}]);
  expect(Table.fromIPCStream(toIPC(batch)).recordBatch(0)?.numRows).toBe(3);
  expect((await metadataOf(await toParquet([batch, batch]))).fileMetadata().numRows()).toBe(6);
});

test("an Arrow piece shares the memory of large columns", async () => {
  const rows = Array.from({ length: 2000 }, (_, x) => ({ x }));
  const batch = batchOf([field("x", "int32"), field("y", "bool"), field("z", "bool")], rows);
  const [{ chunks }] = (await arrowFile.encoder(batch.fields, {}))(batch);
  expect(chunks.map((chunk) => chunk.buffer === batch.column("x").values?.buffer)).toEqual([false, true, false]);
});

test("Arrow divides the zeros of absent columns among record batches, and holds them once", async () => {
  const wide = struct(...Array.from({ length: 500 }, (_, index) => field(`f${index}`, "int64", true)));
  const fields = [field("id", "int32"), field("wide", wide, true)];
  const numRows = 40_001;
  const ids = Array.from({ length: numRows }, (_, id) => id);
  const columns = [columnOf(fields[0], ids), new Zeros().rows(numRows).column(wide, true)];
  const tables = [];
  for (const piece of (await arrowStream.encoder(fields, {}))(Batch.from({ numRows, fields, columns }))) {
    const transfer = pieceBuffers(piece);
    expect(transfer.reduce((sum, { byteLength }) => sum + byteLength, 0)).toBeLessThan(2 ** 20);
    const file = await arrowStream.assembler(fields, {});
    const table = read(concatBytes([...file.begin(), ...structuredClone(piece, { transfer }).chunks, ...file.end()]));
    tables.push({ ids: [...table.getChild("id")], nulls: table.getChild("wide").nullCount });
  }
  expect(tables.flatMap((table) => table.ids)).toEqual(ids);
  expect(tables.map(({ nulls }) => nulls)).toEqual([13_334, 13_334, 13_333]);
});

test.each([
  ["Arrow", arrowFile, read],
  ["Parquet", parquet, fromParquet],
])("%s pieces can be made in any order and transferred", async (_, format, open) => {
  const fields = [field("s", "string")];
  const encode = await format.encoder(fields, {});
  const [second, first] = [[0xff], "a"].map((s) => {
    const [piece] = encode(batchOf(fields, [{ s }]));
    return structuredClone(piece, { transfer: [...new Set(piece.chunks.map((chunk) => chunk.buffer))] });
  });
  const file = await format.assembler(fields, {});
  const bytes = new Uint8Array(Buffer.concat([file.begin(), file.add(first), file.add(second), file.end()].flat()));
  expect(open(bytes).toColumns()).toEqual({ s: ["a", "\\xff"] });
  expect([first.escapedStrings, second.escapedStrings]).toEqual([0, 1]);
});

test("Parquet picks an encoding for each nested leaf, in each of many row groups", async () => {
  const leaves = [field("few", "string"), field("many", "string"), field("rising", "int64"), field("noise", "int32")];
  const fields = [field("m", struct(...leaves), true)];
  const noise = fc.sample(fc.noBias(fc.integer()), { seed: 1, numRuns: 300 });
  const rows = noise.map((value, i) => ({
    m: i % 3 ? null : { few: `v${i % 2}`, many: `v${i}`, rising: 10n ** 15n + BigInt(i), noise: value },
  }));
  const file = await toParquet(Array(16).fill(batchOf(fields, rows)));
  const columns = (await metadataOf(file)).rowGroup(15).columns();
  expect(columns.map((column) => [column.columnPath().join("."), Math.max(...column.encodings())])).toEqual([
    ["m.few", Encoding.RLE_DICTIONARY],
    ["m.many", Encoding.RLE],
    ["m.rising", Encoding.DELTA_BINARY_PACKED],
    ["m.noise", Encoding.RLE],
  ]);
  expect(fromParquet(file).toArray()).toEqual(Array(16).fill(rows).flat());
});

/** The bounds of each chunk of a file's first row group, from the footer's own bytes. */
function boundsOf(file: Uint8Array) {
  const length = Buffer.from(file).readUint32LE(file.length - 8);
  const [group] = readStruct(file.subarray(-8 - length)).parts[4].parts;
  return group.parts[1].parts.map((chunk) => {
    const statistics = chunk.parts[3].parts[12]?.parts;
    const text = (id: number) => Buffer.from(statistics[id].bytes.subarray(1)).toString("latin1");
    return statistics && { min: text(6), max: text(5), nulls: statistics[3].integer };
  });
}

test("Parquet gives no bounds to a chunk with a NaN", async () => {
  const fields = [field("a", "float64"), field("b", "float32", true), field("c", "float32")];
  const file = await toParquet(
    batchOf(fields, [
      { a: 1, b: Number.NaN, c: 0 },
      { a: Number.NaN, b: 1, c: -0 },
    ]),
  );
  expect(boundsOf(file)).toEqual([undefined, undefined, { min: "\0\0\0\x80", max: "\0\0\0\0", nulls: 0 }]);
});

test("Parquet bounds dates as signed days", async () => {
  const file = await toParquet(batchOf([field("day", "date", true)], [{ day: 2 }, {}, { day: -1 }]));
  expect(boundsOf(file)).toEqual([{ min: "\xff\xff\xff\xff", max: "\x02\0\0\0", nulls: 1 }]);
});

test.each(Object.entries(NUMBER_ARRAYS))("Parquet bounds the %s values that are present", async (kind, Values) => {
  const fields = [field("m", struct(field("x", kind as NumberKind, true)), true)];
  const anyWord = fc.oneof(fc.noBias(fc.integer()), fc.constantFrom(0, 1, -1, 2 ** 31 - 1, -(2 ** 31)));
  const anyValue = fc.tuple(anyWord, anyWord).map((words) => new Values(Int32Array.from(words).buffer)[0]);
  const anyM = fc.option(fc.record({ x: fc.option(anyValue.filter((x) => !Number.isNaN(x))) }));
  const property = fc.asyncProperty(anyValue, fc.array(anyM), async (first, others) => {
    fc.pre(!Number.isNaN(first));
    const rows = [...others, { x: first }].map((m) => ({ m }));
    const sorted = Values.from(rows.flatMap(({ m }) => m?.x ?? []) as never).sort();
    const bound = (at: number, zero: number) => {
      const value = Values.of((sorted.at(at) === 0 ? zero : sorted.at(at)) as never);
      return Buffer.from(value.buffer).toString("latin1");
    };
    const expected = { min: bound(0, -0), max: bound(-1, 0), nulls: rows.length - sorted.length };
    expect(boundsOf(await toParquet(batchOf(fields, rows)))).toEqual([expected]);
  });
  await fc.assert(property, { seed: 9, numRuns: 60 });
});

test("Parquet bounds the strings that are present", async () => {
  const fields = [field("m", struct(field("s", "string")), true)];
  const anyText = fc.tuple(fc.nat(40), fc.string({ unit: fc.constantFrom("\0", "a", "b", "é"), maxLength: 4 }));
  const anyM = anyText.map(([length, end]) => ({ s: "a".repeat(length) + end }));
  const property = fc.asyncProperty(anyM, fc.array(fc.option(anyM)), async (last, others) => {
    const rows = [...others, last].map((m) => ({ m }));
    const sorted = rows.flatMap(({ m }) => (m ? [Buffer.from(m.s)] : [])).sort(Buffer.compare);
    const [min, max] = [sorted[0], sorted[sorted.length - 1]].map((bytes) => bytes.toString("latin1"));
    expect(boundsOf(await toParquet(batchOf(fields, rows)))).toEqual([
      { min, max, nulls: rows.length - sorted.length },
    ]);
  });
  await fc.assert(property, { seed: 11, numRuns: 100 });
});

test.each([
  ["a".repeat(64), "a".repeat(64), "a".repeat(64)],
  ["a".repeat(65), "a".repeat(64), `${"a".repeat(63)}b`],
  [`a${"é".repeat(40)}`, `a${"é".repeat(31)}`, `a${"é".repeat(30)}ê`],
  [`a${"\ud7ff\x7f".repeat(20)}`, `a${"\ud7ff\x7f".repeat(15)}\ud7ff`, "b"],
  ["\u{10ffff}".repeat(17), "\u{10ffff}".repeat(16), "\u{10ffff}".repeat(17)],
])("Parquet cuts the bounds of long text %# outwards", async (s, ...bounds) => {
  const [min, max] = bounds.map((text) => Buffer.from(text).toString("latin1"));
  expect(boundsOf(await toParquet(batchOf([field("s", "string")], [{ s }])))).toEqual([{ min, max, nulls: 0 }]);
});

test.each([
  ["int32", 2 ** 31 - 500, 2 ** 27 - 1, true],
  ["uint32", 2 ** 31 - 500, -(2 ** 27), true],
  ["int32", 0, 2 ** 27, false],
  ["int64", 2 ** 32 - 500, -(2 ** 27), true],
  ["int64", 0, -(2 ** 27) - 1, false],
  ["uint64", 0, 2 ** 32, false],
] as const)("Parquet, for %s rising from %i with a step of %i, takes deltas: %s", async (kind, first, step, takes) => {
  const numbers = Array.from({ length: 2000 }, (_, i) => first + i + (i > 1234 ? step - 1 : 0));
  const values = NUMBER_ARRAYS[kind].from((kind.endsWith("64") ? numbers.map(BigInt) : numbers) as never);
  const rows = [...values].flatMap((x) => [{ x }, { x: null }]);
  const file = await toParquet(batchOf([field("x", kind, true)], rows));
  const encodings = (await metadataOf(file)).rowGroup(0).column(0).encodings();
  expect(encodings.includes(Encoding.DELTA_BINARY_PACKED)).toBe(takes);
  expect(fromParquet(file).toArray()).toEqual(rows);
});

test.each([
  ["few", 300, 40],
  ["over a page of", 2000, 1000],
  ["more than a dictionary of", 500, 10_000],
])("Parquet gives back a long column with %s distinct strings", async (_, distinct, length) => {
  const fields = [field("m", struct(field("s", "string")), true), field("l", list(struct(field("s", "string", true))))];
  // They differ in one place, or only in their length.
  const texts = Array.from({ length: distinct }, (_, i) =>
    i < 40 ? "\0".repeat(i) : `${"x".repeat(i % length)}${i}`.padEnd(length, "x"),
  );
  const rows = Array.from({ length: 4 * distinct + 2500 }, (_, i) => {
    const s = texts[(i * 7) % distinct];
    return { m: i % 9 ? { s } : null, l: i % 2 ? [{ s: null }, { s }, { s: texts[0] }] : [] };
  });
  const file = await toParquet(batchOf(fields, rows));
  expect((await metadataOf(file)).rowGroup(0).column(0).encodings()).toContain(Encoding.RLE_DICTIONARY);
  expect(boundsOf(file)[0]).toMatchObject({ min: "", nulls: Math.ceil(rows.length / 9) });
  expect(isDeepStrictEqual(plain(fromParquet(file).toArray()), rows)).toBe(true);
});

test("Parquet gives up bytes for speed only where the row group hardly grows", () => {
  const leaf = (bytes: number): Candidate[] => [
    { encoding: "dictionary", codec: "snappy", bytes, nanoseconds: 20 * bytes },
    { encoding: "delta", codec: "snappy", bytes: 1.5 * bytes, nanoseconds: 6 * bytes },
  ];
  const encodings = (...sizes: number[]) => chooseCandidates(sizes.map(leaf)).map(({ encoding }) => encoding);
  expect([encodings(10), encodings(100, 10, 10)]).toEqual([["dictionary"], ["dictionary", "delta", "dictionary"]]);
});

test("Parquet compresses a large chunk of numbers only if it shrinks", async () => {
  const fields = [field("noise", list("int64")), field("rising", list("int64"))];
  const rising = BigInt64Array.from({ length: 2 ** 18 }, (_, i) => BigInt(i));
  // Both are too far apart for deltas, which are always compressed.
  const rows = [{ noise: rising.map((i) => i ** 3n * 0x9e3779b97f4a7c15n), rising: rising.map((i) => i << 32n) }];
  const file = await toParquet(batchOf(fields, rows));
  const columns = (await metadataOf(file)).rowGroup(0).columns();
  expect(columns.map((column) => column.compression())).toEqual([Compression.UNCOMPRESSED, Compression.SNAPPY]);
  expect(isDeepStrictEqual(plain(fromParquet(file).toArray()), plain(rows))).toBe(true);
});

test.each([
  [undefined, Compression.SNAPPY],
  ["zstd", Compression.ZSTD],
  ["none", Compression.UNCOMPRESSED],
] as const)("Parquet with the codec %s compresses numbers, names, text and nulls alike", async (codec, expected) => {
  const e = field("e", { kind: "enum", typeName: "E", names: NAMES });
  const fields = [field("n", "float64"), e, field("s", "string"), field("absent", "int32", true)];
  const rows = Array.from({ length: 3000 }, (_, n) => ({ n, e: 0, s: `s${n}`, absent: null }));
  const file = await toParquet(batchOf(fields, rows), { codec });
  const columns = (await metadataOf(file)).rowGroup(0).columns();
  expect(columns.map((column) => column.compression())).toEqual(fields.map(() => expected));
  expect(fromParquet(file).toArray()).toEqual(rows.map((row) => ({ ...row, e: "ZERO" })));
});

test("slices hold the rows of their batch", () => {
  const property = fc.property(anyTable, ({ fields, parts }) => {
    const rows = parts.flat();
    let start = 0;
    const load: LoadMeasure = (leaves) => Math.max(0, ...leaves.map((leaf) => leaf.end - leaf.start)) / 4;
    for (const { numRows, columns } of splitRows(batchOf(fields, rows), load)) {
      expect(columns).toEqual(batchOf(fields, rows.slice(start, start + numRows)).columns);
      start += numRows;
    }
    expect(start).toBe(rows.length);
  });
  fc.assert(property, { seed: 10, numRuns: 50 });
});

test("Parquet records the unit of a duration", async () => {
  const file = await toParquet(batchOf([field("d", list("duration"))], []), { timestamps: "us" });
  const item = { type: { typeId: Type.Duration, unit: TimeUnit.MICROSECOND } };
  expect(fromParquet(file).schema.fields[0].type).toMatchObject({ children: [item] });
  expect((await metadataOf(file)).fileMetadata().keyValueMetadata().get("wirecol.duration_units")).toBe('{"d":"us"}');
});

test.each([3, 5000])("Parquet names a long enum column that has %i undeclared numbers", async (undeclared) => {
  const type = { kind: "enum", typeName: "E", names: NAMES } as const;
  const fields = [field("m", struct(field("e", type)), true), field("l", list(struct(field("e", type, true))))];
  // The first `m` is null, so the zero below it must not come first in the dictionary.
  const rowsOf = (spell: (value: number) => unknown) =>
    Array.from({ length: 9000 }, (_, i) => {
      const e = spell(undeclared - ((i * 7) % (undeclared + 2)));
      return { m: i % 9 ? { e } : null, l: i % 2 ? [{ e: null }, { e }] : [] };
    });
  const file = await toParquet(batchOf(fields, rowsOf(Number)));
  expect(fromParquet(file).toArray()).toEqual(rowsOf((value) => NAMES.get(value) ?? String(value)));
  expect(boundsOf(file)).toEqual([{ min: "1", max: "ZERO", nulls: 1000 }, undefined]);
});

test.each([
  ["Arrow", arrowFile, read, 16],
  ["Parquet", parquet, fromParquet, 32],
])("%s splits a batch by the size of its names", async (_, format, open, mebibytes) => {
  const name = "N".repeat(2 ** 16);
  const fields = [field("id", "int32"), field("e", list({ kind: "enum", typeName: "E", names: new Map([[1, name]]) }))];
  // All the long names are in the last third of the rows.
  const rows = Array.from({ length: 900 }, (_, id) => ({ id, e: id < 600 ? [0] : [1, 1] }));
  const pieces = [...(await format.encoder(fields, {}))(batchOf(fields, rows))];
  const tables = await Promise.all(
    pieces.map(async (piece) => {
      const file = await format.assembler(fields, {});
      return open(new Uint8Array(Buffer.concat([...file.begin(), ...file.add(piece), ...file.end()]))).toArray();
    }),
  );
  const sizes = tables.map((table) => table.map(({ id, e }) => ({ id, size: e.join("").length })));
  expect(sizes.flat()).toEqual(rows.map(({ id }) => ({ id, size: id < 600 ? 1 : 2 * name.length })));
  for (const piece of sizes)
    expect(piece.reduce((sum, { size }) => sum + size, 0)).toBeLessThanOrEqual(mebibytes << 20);
});

test.each([new WebAssembly.RuntimeError("unreachable"), new RangeError("Array buffer allocation failed")])(
  "Parquet reports %s as a limit",
  async (cause) => {
    const writeParquet = () => {
      throw cause;
    };
    const batch = blobs(1);
    const encode = parquetEncoder({ ...(await loadLibrary()), writeParquet }, batch.fields, {});
    expect(() => [...encode(batch)]).toThrow(expect.objectContaining({ kind: "limit", cause }));
  },
);

function blobs(...ends: number[]): Batch {
  const blob = field("blob", "bytes");
  const [offsets, values] = [Int32Array.of(0, ...ends), new Uint8Array(Math.max(...ends))];
  const columns = [
    { type: blob.type, length: ends.length, nullCount: 0, validity: null, offsets, values, children: [] },
  ];
  return Batch.from({ numRows: ends.length, fields: [blob], columns });
}

async function withoutLibrary(fields: Field[], parts: Record<string, unknown>[][]) {
  const encode = parquetEncoder(await loadLibrary(), fields, {}, 0);
  const file = await parquet.assembler(fields, {});
  const pages = parts.flatMap((rows) => [...encode(batchOf(fields, rows))]).flatMap((piece) => file.add(piece));
  return fromParquet(new Uint8Array(Buffer.concat([...file.begin(), ...pages, ...file.end()])));
}

test("Parquet pages that are written without the library give back random nested rows", async () => {
  const property = fc.asyncProperty(anyTable, async ({ fields, parts }) => {
    expect(plain((await withoutLibrary(fields, parts)).toArray())).toEqual(plain(parts.flat()));
  });
  await fc.assert(property, { seed: 8, numRuns: 150 });
});

test("Parquet takes a row that is too large for the library, and leaves it uncompressed", async () => {
  const metadata = await metadataOf(await toParquet(blobs(1, MAX_LIBRARY_BYTES + 2)));
  const chunks = metadata.rowGroups().map((group) => [group.numRows(), group.column(0).compression()]);
  expect(chunks).toEqual([
    [1, Compression.SNAPPY],
    [1, Compression.UNCOMPRESSED],
  ]);
}, 60_000);

test("Parquet does not copy a batch's last huge value, and each piece can be transferred as it comes", async () => {
  const size = MAX_LIBRARY_BYTES + 1;
  const batch = blobs(size, size + 1, 2 * size + 1);
  const { buffer } = batch.column("blob").values as Uint8Array;
  const shares = [];
  for (const { chunks } of (await parquet.encoder(batch.fields, {}))(batch)) {
    const transfer = [...new Set(chunks.map((chunk) => chunk.buffer))];
    shares.push(transfer.includes(buffer));
    structuredClone(chunks, { transfer });
  }
  expect(shares).toEqual([false, false, true]);
});

test("Parquet pages that are written without the library hold long and short values in order", async () => {
  const rows = [{ s: ["a", "b".repeat(2 ** 16), "c".repeat(2 ** 17), "", "d"] }, { s: ["e".repeat(2 ** 16)] }];
  expect((await withoutLibrary([field("s", list("string"))], [rows])).toArray()).toEqual(rows);
});

/** Typed arrays become lists. Flechette drops a leading U+FEFF as it reads, so it is dropped on both sides. */
function plain(value: unknown): unknown {
  if (typeof value === "string") return value.replace(/^\ufeff+/, "");
  if (value === null || typeof value !== "object") return value;
  if (Symbol.iterator in value) return Array.from(value as Iterable<unknown>, plain);
  return Object.fromEntries(Object.entries(value).map(([key, cell]) => [key, plain(cell)]));
}
