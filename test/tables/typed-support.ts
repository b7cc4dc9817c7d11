// Reading Arrow and Parquet from memory, with every column checked against what `Column` promises.
import { readFileSync } from "node:fs";
import { brotliDecompressSync } from "node:zlib";
import { Batch } from "../../src/columns/batch.ts";
import { getBit } from "../../src/columns/bitmap.ts";
import { arrayTypeOf, type Column, childFields, type Field } from "../../src/columns/types.ts";
import { SourceStream } from "../../src/framing/source-stream.ts";
import { openArrow } from "../../src/tables/arrow.ts";
import { openParquet } from "../../src/tables/parquet.ts";
import { chunked } from "../support/frames.ts";
import { collect, times } from "../support/lists.ts";
import { hex, toHex } from "../support/wire.ts";

/** By pyarrow, DuckDB and polars, with their values as pyarrow reads them. See checks/parquet-readers/fixtures.py. */
export const FILES: Record<string, { hex: string; columns: Record<string, unknown[]> }> = JSON.parse(
  brotliDecompressSync(readFileSync("test/tables/typed-files.json.br")).toString(),
);
export const fileBytes = (name: string) => hex(FILES[name].hex);

export interface Reading {
  batchBytes?: number;
  names?: string[];
  /** The input is then a pipe that gives this much at a time. */
  chunkBytes?: number;
}

export async function readTable(bytes: Uint8Array, { batchBytes = 2 ** 20, names, chunkBytes }: Reading = {}) {
  const opened: number[] = [];
  const open = (offset: number) => bytes.subarray(opened[opened.push(offset) - 1]);
  const input = {
    bytes: new SourceStream(chunkBytes ? chunked(bytes, chunkBytes) : bytes, {}),
    seekable: async () => ({ size: bytes.length, open }),
  };
  const table = await (bytes[0] === 0x50 ? openParquet : openArrow)(input, { batchBytes });
  const indexes = names?.map((name) => table.fields.findIndex((field) => field.name === name)) ?? [
    ...table.fields.keys(),
  ];
  const fields = indexes.map((index) => table.fields[index]);
  const read = await collect(table.batches(indexes));
  for (const { columns, numRows } of read) fields.forEach((field, at) => void checkColumn(field, columns[at], numRows));
  const batches = read.filter(({ bad }) => bad.length === 0).map((batch) => Batch.from({ ...batch, fields }));
  return {
    fields,
    batches,
    opened,
    reasons: read.flatMap(({ bad }) => bad.map(({ reason }) => reason)),
    /** Numbers are given as text, bytes as hex and maps as lists of entries. */
    columns() {
      const rows = batches.flatMap((batch) => batch.toRows());
      return Object.fromEntries(fields.map(({ name }) => [name, rows.map((row) => plain(row[name]))]));
    },
  };
}

function plain(value: unknown): unknown {
  if (value === null || typeof value === "boolean") return value;
  if (value instanceof Uint8Array) return toHex(value);
  if (value instanceof Map) return [...value].map(([key, value]) => plain({ key, value }));
  if (Array.isArray(value)) return value.map(plain);
  if (typeof value === "object")
    return Object.fromEntries(Object.entries(value).map(([key, cell]) => [key, plain(cell)]));
  return Object.is(value, -0) ? "-0" : String(value);
}

/** `within` lists the rows that lie in a null struct. */
function checkColumn({ name, type, nullable }: Field, column: Column, length: number, within: number[] = []): void {
  const must = (holds: boolean, what: string) => {
    if (!holds) throw new Error(`The column ${name} breaks the rule on ${what}.`);
  };
  const isTidy = (bits: Uint8Array) =>
    bits.length >= length / 8 && (length % 8 === 0 || bits[length >> 3] >> (length % 8) === 0);
  const { validity, offsets, values, children } = column;
  must(column.length === length && column.type.kind === type.kind, "its length and type");
  must(nullable ? validity !== null && isTidy(validity) : validity === null, "validity");
  const nulls = validity ? times(length, (row) => row).filter((row) => !getBit(validity, row)) : [];
  must(column.nullCount === nulls.length, "the count of nulls");
  must(!validity || within.every((row) => !getBit(validity, row)), "nulls within nulls");
  const blank = nullable ? nulls : within;
  if (offsets) {
    must(offsets[0] === 0 && times(length, (row) => offsets[row] <= offsets[row + 1]).every(Boolean), "offsets");
    must(
      blank.every((row) => offsets[row] === offsets[row + 1]),
      "empty nulls",
    );
    must(!values || values.length >= offsets[length], "the size of its bytes");
  } else if (type.kind === "bool") {
    must(isTidy(values as Uint8Array) && blank.every((row) => !getBit(values as Uint8Array, row)), "zero bits");
  } else if (values) {
    must(values instanceof arrayTypeOf(type) && values.length >= length, "its array");
    must(
      blank.every((row) => Number(values[row]) === 0),
      "zeros",
    );
  }
  for (const [at, child] of childFields(type).entries()) {
    checkColumn(child, children[at], offsets ? offsets[length] : length, offsets ? [] : blank);
  }
}
