// Batches made from plain values, without the decoder.
import fc from "fast-check";
import { Batch } from "../../src/columns/batch.ts";
import { newBitmap, setBit } from "../../src/columns/bitmap.ts";
import { arrayTypeOf, type Column, childFields, type DataType, type Field } from "../../src/columns/types.ts";

type Row = Record<string, unknown>;

export const NAMES = new Map([
  [0, "ZERO"],
  [-1, "MINUS"],
]);

export function field(name: string, type: DataType | DataType["kind"], nullable = false): Field {
  return { name, nullable, type: typeof type === "string" ? ({ kind: type } as DataType) : type };
}
export const struct = (...fields: Field[]): DataType => ({ kind: "struct", fields });
export const list = (type: DataType | DataType["kind"]): DataType => ({ kind: "list", item: field("item", type) });
export const map = (type: DataType | DataType["kind"]): DataType => ({
  kind: "map",
  key: field("key", "string"),
  value: field("value", type),
});

/** Times are `{ seconds, nanos }`, maps are `Map`s, and strings may be bytes. */
export function batchOf(fields: readonly Field[], rows: readonly Row[]): Batch {
  return Batch.from({ numRows: rows.length, fields, columns: columnsOf(fields, rows) });
}

function columnsOf(fields: readonly Field[], rows: readonly unknown[]): Column[] {
  return fields.map((each) =>
    columnOf(
      each,
      rows.map((row) => (row as Row | null)?.[each.name] ?? null),
    ),
  );
}

export function columnOf({ type, nullable }: Field, cells: readonly unknown[]): Column {
  const validity = nullable ? bits(cells.map((cell) => cell !== null)) : null;
  const nullCount = nullable ? cells.filter((cell) => cell === null).length : 0;
  const base = { type, length: cells.length, nullCount, validity, offsets: null, values: null, children: [] };
  switch (type.kind) {
    case "bool":
      return { ...base, values: bits(cells) };
    case "string":
    case "json":
    case "bytes":
    case "message": {
      const parts = cells.map((cell) => Buffer.from((cell ?? "") as string));
      return { ...base, offsets: offsetsOf(parts), values: new Uint8Array(Buffer.concat(parts)) };
    }
    case "list":
    case "map": {
      const parts = cells.map((cell) => [...((cell ?? []) as [unknown, unknown][])]);
      const items = parts.flat().map((item) => (type.kind === "map" ? { key: item[0], value: item[1] } : item));
      return { ...base, offsets: offsetsOf(parts), children: [columnOf(childFields(type)[0], items)] };
    }
    case "struct":
    case "timestamp":
    case "duration":
      return { ...base, children: columnsOf(childFields(type), cells) };
    default: {
      const Values = arrayTypeOf(type) as unknown as Int32ArrayConstructor;
      return { ...base, values: new Values(cells.map((cell) => cell ?? "0") as never) };
    }
  }
}

function bits(flags: readonly unknown[]): Uint8Array {
  const bitmap = newBitmap(flags.length);
  for (const [index, flag] of flags.entries()) if (flag) setBit(bitmap, index);
  return bitmap;
}

function offsetsOf(parts: readonly { length: number }[]): Int32Array {
  let end = 0;
  return Int32Array.from([0, ...parts.map((part) => (end += part.length))]);
}

const bytes = fc.uint8Array({ maxLength: 5 });
const SCALARS = {
  bool: fc.boolean(),
  int32: fc.integer(),
  uint32: fc.integer({ min: 0, max: 2 ** 32 - 1 }),
  int64: fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
  uint64: fc.bigInt(0n, 2n ** 64n - 1n),
  float32: fc.float(),
  float64: fc.double(),
  string: fc.string({ unit: "grapheme", maxLength: 4 }),
  json: fc.constantFrom("{}", "[1]"),
  bytes,
  message: bytes,
};

function anyType(depth: number): fc.Arbitrary<DataType> {
  const scalar = fc.constantFrom(...Object.keys(SCALARS)).map((kind) => ({ kind }) as DataType);
  if (depth === 0) return scalar;
  const inner = anyType(depth - 1);
  return fc.oneof(
    scalar,
    inner.map(list),
    inner.map(map),
    anyFields(inner).map((fields) => struct(...fields)),
  );
}

function anyFields(type: fc.Arbitrary<DataType>): fc.Arbitrary<Field[]> {
  const pairs = fc.array(fc.tuple(type, fc.boolean()), { minLength: 1, maxLength: 4 });
  return pairs.map((each) => each.map(([kind, nullable], index) => field(`f${index}`, kind, nullable)));
}

function anyRow(fields: readonly Field[]): fc.Arbitrary<Row> {
  return fc.record(Object.fromEntries(fields.map((each) => [each.name, anyCell(each)])), { noNullPrototype: true });
}

function anyCell({ type, nullable }: Field): fc.Arbitrary<unknown> {
  if (nullable) return fc.option(anyCell({ name: "", type, nullable: false }), { freq: 2 });
  if (type.kind === "struct") return anyRow(type.fields);
  if (type.kind === "list") return fc.array(anyCell(type.item), { maxLength: 2 });
  if (type.kind !== "map") return SCALARS[type.kind as keyof typeof SCALARS];
  return fc.array(fc.tuple(SCALARS.string, anyCell(type.value)), { maxLength: 2 }).map((pairs) => new Map(pairs));
}

/** Random fields, and a few batches' worth of rows, so short that many columns are all null. */
export const anyTable = anyFields(anyType(4)).chain((fields) =>
  fc.record({
    fields: fc.constant(fields),
    parts: fc.array(fc.array(anyRow(fields), { maxLength: 10 }), { maxLength: 3 }),
  }),
);
