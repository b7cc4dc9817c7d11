// Writes an enum or oneof without spelling out a name for each row. The data pages of a dictionary-encoded chunk hold
// only indexes, so the library encodes the numbers, and their dictionary page is then swapped for one of the names.
import * as arrow from "#flechette";
import { getBit } from "../../columns/bitmap.ts";
import { type NamedType, nameOf, namesColumn } from "../../columns/text.ts";
import type { Column } from "../../columns/types.ts";
import { wrapColumn } from "../arrow/arrays.ts";
import type { CodecChoice } from "../choices.ts";
import type { ColumnChunk } from "./footer.ts";
import { encodeChunk, type Library } from "./library.ts";
import { readStruct } from "./thrift.ts";

/** A field id of parquet.thrift. */
const PAGE_UNCOMPRESSED_SIZE = 2;

/** These keep both dictionaries well under the 1 MiB at which the library changes to plain values. */
const MAX_NAMES = 4096;
const MAX_NAME_BYTES = 2 ** 19;

/**
 * The distinct values of the present rows, in the order of a dictionary: that of their first use. Gives `undefined`
 * where a dictionary of their names would not match it entry for entry.
 */
export function distinctValues(column: Column, present: Uint8Array | null): Column | undefined {
  const numbers = column.values as Int32Array;
  const seen = new Set<number>();
  const seenSmall = new Uint8Array(256);
  for (let row = 0; row < column.length; row++) {
    const value = numbers[row];
    const isSmall = value >>> 8 === 0;
    if ((isSmall && seenSmall[value]) || (present !== null && !getBit(present, row))) continue;
    if (isSmall) seenSmall[value] = 1;
    if (seen.add(value).size > MAX_NAMES) return undefined;
  }
  const names = Array.from(seen, (value) => nameOf((column.type as NamedType).names, value));
  if (seen.size === 0 || new Set(names).size < seen.size || names.join("").length > MAX_NAME_BYTES) return undefined;
  return { ...column, length: seen.size, nullCount: 0, validity: null, values: Int32Array.from(seen) };
}

/** Turns a dictionary-encoded chunk of numbers into a chunk of their names. Its statistics count no nulls. */
export function withNames(library: Library, numbers: ColumnChunk, distinct: Column, codec: CodecChoice): ColumnChunk {
  const array = wrapColumn(arrow.utf8(), namesColumn(distinct), []);
  const names = encodeChunk(library, array, false, { encoding: "dictionary", statistics: true, codec });
  const { info } = numbers;
  const { dictionarySize } = names.info;
  return {
    pages: [names.pages[0].subarray(0, dictionarySize), numbers.pages[0].subarray(info.dictionarySize)],
    info: {
      ...info,
      dictionarySize,
      compressedSize: info.compressedSize - info.dictionarySize + dictionarySize,
      uncompressedSize: info.uncompressedSize - firstPageSize(numbers) + firstPageSize(names),
      statistics: names.info.statistics,
    },
  };
}

/** The uncompressed size, header included. */
function firstPageSize({ pages }: ColumnChunk): number {
  const header = readStruct(pages[0]);
  return header.bytes.length + header.parts[PAGE_UNCOMPRESSED_SIZE].integer;
}
