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
 * The names of the distinct numbers, in the order of a dictionary: that of their first use. Gives `undefined` where a
 * dictionary of the names would not match that of the numbers entry for entry.
 */
export function distinctNames(type: NamedType, numbers: Int32Array): Column | undefined {
  const seen = new Set<number>();
  const seenSmall = new Uint8Array(256);
  for (let at = 0; at < numbers.length; at = skipSeen(numbers, at + 1, seenSmall)) {
    if (numbers[at] >>> 8 === 0) seenSmall[numbers[at]] = 1;
    if (seen.add(numbers[at]).size > MAX_NAMES) return undefined;
  }
  const names = Array.from(seen, (value) => nameOf(type.names, value));
  if (new Set(names).size < seen.size || names.join("").length > MAX_NAME_BYTES) return undefined;
  return namesColumn(int32Column(Int32Array.from(seen), type));
}

/** This is the hot loop. It is a function of its own because V8 optimizes a small one much sooner. */
function skipSeen(numbers: Int32Array, from: number, seenSmall: Uint8Array): number {
  let at = from;
  while (at < numbers.length && numbers[at] >>> 8 === 0 && seenSmall[numbers[at]] === 1) at++;
  return at;
}

/** Turns a dictionary-encoded chunk of numbers into a chunk of their `names`, which are distinct. */
export function withNames(library: Library, numbers: ColumnChunk, names: Column, codec: CodecChoice): ColumnChunk {
  const array = wrapColumn(arrow.binary(), names, []);
  const spelt = encodeChunk(library, array, false, { encoding: "dictionary", codec });
  const { info } = numbers;
  const { dictionarySize } = spelt.info;
  return {
    pages: [spelt.pages[0].subarray(0, dictionarySize), numbers.pages[0].subarray(info.dictionarySize)],
    info: {
      ...info,
      dictionarySize,
      compressedSize: info.compressedSize - info.dictionarySize + dictionarySize,
      uncompressedSize: info.uncompressedSize - firstPageSize(numbers) + firstPageSize(spelt),
    },
  };
}

/** The uncompressed size, header included. */
function firstPageSize({ pages }: ColumnChunk): number {
  const header = readStruct(pages[0]);
  return header.bytes.length + header.parts[PAGE_UNCOMPRESSED_SIZE].integer;
}
