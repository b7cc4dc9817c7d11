// Writes an enum or oneof without spelling out a name for each row. The data pages of a dictionary-encoded chunk hold
// only indexes, so the library encodes the numbers, and their dictionary page is then swapped for one of the names.
import * as arrow from "#flechette";
import { type NamedType, nameOf, namesColumn } from "../../columns/text.ts";
import type { Column } from "../../columns/types.ts";
import { wrapColumn } from "../arrow/wrap.ts";
import type { CodecChoice } from "../choices.ts";
import type { ColumnChunk } from "./footer.ts";
import { encodeChunk, type Library } from "./library.ts";
import { int32Column } from "./numbers.ts";
import { readStruct } from "./thrift.ts";

/** A field id of parquet.thrift. */
const PAGE_UNCOMPRESSED_SIZE = 2;

/** These keep both dictionaries well under the size at which the library changes to plain values. */
const MAX_NAMES = 4096;
const MAX_NAME_BYTES = 2 ** 19;

/**
 * The distinct numbers in the order of a dictionary: that of their first use. Gives `undefined` where a dictionary of
 * their names would not match it entry for entry.
 */
export function distinctValues(type: NamedType, numbers: Int32Array): Column | undefined {
  const seen = new Set<number>();
  const seenSmall = new Uint8Array(256);
  for (let at = 0; at < numbers.length; at++) {
    const value = numbers[at];
    const isSmall = value >>> 8 === 0;
    if (isSmall && seenSmall[value]) continue;
    if (isSmall) seenSmall[value] = 1;
    if (seen.add(value).size > MAX_NAMES) return undefined;
  }
  const names = Array.from(seen, (value) => nameOf(type.names, value));
  if (new Set(names).size < seen.size || names.join("").length > MAX_NAME_BYTES) return undefined;
  return int32Column(Int32Array.from(seen), type);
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
