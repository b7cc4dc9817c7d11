// The data pages of a dictionary-encoded chunk hold only indexes. So the library is given a number for each name or
// string, which it hashes sooner, and their dictionary page is then swapped for one of the texts.
import * as arrow from "#flechette";
import { type NamedType, nameOf, namesColumn } from "../../columns/text.ts";
import type { Column } from "../../columns/types.ts";
import { type ColumnBuffers, wrapColumn } from "../arrow/wrap.ts";
import type { CodecChoice } from "../choices.ts";
import type { ColumnChunk } from "./footer.ts";
import { encodeChunk, type Library } from "./library.ts";
import { int32Column } from "./numbers.ts";
import { pageHeader, readPageHeader } from "./page-header.ts";

/** These keep a dictionary of names small. */
const MAX_ENTRIES = 4096;
const MAX_ENTRY_BYTES = 2 ** 19;

/**
 * The names of the distinct numbers, in the order of a dictionary: that of their first use. Gives `undefined` where a
 * dictionary of the names would not match that of the numbers entry for entry.
 */
export function distinctNames(type: NamedType, numbers: Int32Array): Column | undefined {
  const seen = new Set<number>();
  const seenSmall = new Uint8Array(256);
  for (let at = 0; at < numbers.length; at = skipSeen(numbers, at + 1, seenSmall)) {
    if (numbers[at] >>> 8 === 0) seenSmall[numbers[at]] = 1;
    if (seen.add(numbers[at]).size > MAX_ENTRIES) return undefined;
  }
  const names = Array.from(seen, (value) => nameOf(type.names, value));
  if (new Set(names).size < seen.size || names.join("").length > MAX_ENTRY_BYTES) return undefined;
  return namesColumn(int32Column(Int32Array.from(seen), type));
}

/** This is the hot loop. It is a function of its own because V8 optimizes a small one much sooner. */
function skipSeen(numbers: Int32Array, from: number, seenSmall: Uint8Array): number {
  let at = from;
  while (at < numbers.length && numbers[at] >>> 8 === 0 && seenSmall[numbers[at]] === 1) at++;
  return at;
}

/** Turns a dictionary-encoded chunk of numbers into one of texts. `entries` has one for each number, by first use. */
export function withEntries(
  library: Library,
  numbers: ColumnChunk,
  entries: ColumnBuffers,
  codec: CodecChoice,
): ColumnChunk {
  // A plain page with no levels differs from a dictionary page only in its header.
  const array = wrapColumn(arrow.binary(), entries, []);
  const [page] = encodeChunk(library, array, false, { encoding: "plain", codec, onePage: true }).pages;
  const sizes = readPageHeader(page);
  const header = pageHeader("dictionary", sizes, entries.length);
  const { info, pages } = numbers;
  const old = readPageHeader(pages[0]);
  const dictionarySize = header.length + sizes.compressed;
  return {
    pages: [header, page.subarray(sizes.header), pages[0].subarray(info.dictionarySize)],
    info: {
      ...info,
      dictionarySize,
      compressedSize: info.compressedSize - info.dictionarySize + dictionarySize,
      uncompressedSize: info.uncompressedSize - old.header - old.uncompressed + header.length + sizes.uncompressed,
    },
  };
}
