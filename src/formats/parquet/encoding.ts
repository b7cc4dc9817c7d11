// Chooses how each leaf of a row group is written: as quickly as keeps the row group near its least size.
import { wordsOf } from "../../bytes.ts";
import type { Column, Values } from "../../columns/types.ts";
import type { CodecChoice } from "../choices.ts";
import { compressedShare } from "./compression.ts";
import type { Library, ValueEncoding } from "./library.ts";
import { holdsFloats } from "./numbers.ts";
import { byteRepeats, deltaBits, numberRepeats, type Repeats, RUN } from "./sample.ts";

/** One way to write a leaf's values, with estimates of their size and of the library's time. */
export interface Candidate {
  readonly encoding: ValueEncoding;
  readonly codec: CodecChoice;
  readonly bytes: number;
  readonly nanoseconds: number;
}

/** How much larger than its least size a row group may be, to be written sooner. */
const MAX_EXCESS = 0.08;
/** The bytes that a nanosecond may be worth, in the order in which they are tried. */
const PRICES = Array.from({ length: 16 }, (_, step) => 0.5 * 0.7 ** step);

// The library's nanoseconds for a value, as measured. Only their ratios matter.
const PLAIN_NS = 1.5;
const DELTA_NS = 6;
const PLAIN_BYTES_NS = 15;
const INDEX_NS = 21;
const BYTES_INDEX_NS = 30;
const DICTIONARY_ENTRY_NS = 25;
/** These two are for a byte. */
const HASH_NS = 0.8;
const COMPRESS_NS: Readonly<Record<CodecChoice, number>> = { snappy: 1.3, zstd: 6, none: 0 };

/** What compression is taken to leave of values that are not sampled for it. */
const USUAL_SHARE = 0.6;
/** The same for strings that have occurred before. */
const REPEAT_SHARE = 0.4;
/** What a block of deltas says of itself, in bits a value. */
const DELTA_HEADER_BITS = 0.4;
const PAGE_HEADER_BYTES = 16;
/** fastparquet misreads deltas that are packed in over 28 bits, so each must be a signed number of that width. */
const DELTA_WIDTH = 28;

/** One of the candidates of each leaf. */
export function chooseCandidates(leaves: readonly (readonly Candidate[])[]): Candidate[] {
  const atPrice = (price: number): Candidate[] => {
    const cost = ({ bytes, nanoseconds }: Candidate): number => bytes + price * nanoseconds;
    return leaves.map((candidates) => candidates.reduce((best, each) => (cost(each) < cost(best) ? each : best)));
  };
  const size = (chosen: readonly Candidate[]): number => chosen.reduce((sum, { bytes }) => sum + bytes, 0);
  const budget = (1 + MAX_EXCESS) * size(atPrice(0));
  return atPrice(PRICES.find((price) => size(atPrice(price)) <= budget) ?? 0);
}

export function numberCandidates(library: Library, numbers: Values, codec: CodecChoice): Candidate[] {
  const { length: count, byteLength } = numbers;
  if (count < RUN) return [plain(count * PLAIN_NS, byteLength, codec)];
  const repeats = numberRepeats(numbers);
  const indexed = (share: number): Candidate => dictionary(repeats, count, INDEX_NS, codec, share);
  if (!holdsFloats(numbers) && hasNarrowDeltas(numbers)) {
    const bytes = (count * (deltaBits(numbers) + DELTA_HEADER_BITS)) / 8;
    return [indexed(USUAL_SHARE), { encoding: "delta", codec, bytes, nanoseconds: count * DELTA_NS }];
  }
  const share = codec === "none" ? undefined : compressedShare(library, numbers, codec);
  // What the sample saves on repeats, a dictionary page cannot.
  const candidates = [indexed(Math.max(USUAL_SHARE, share ?? 0)), plain(count * PLAIN_NS, byteLength, codec, share)];
  // Whoever asks for zstd wants size before speed.
  return share === undefined || codec === "zstd"
    ? candidates
    : [...candidates, plain(count * PLAIN_NS, byteLength, "none")];
}

/** For the strings or bytes in `rows`, where `null` stands for all. */
export function byteCandidates(column: Column, rows: Int32Array | null, codec: CodecChoice): Candidate[] {
  const count = rows?.length ?? column.length;
  const bytes = (column.offsets as Int32Array)[column.length] + 4 * count;
  if (count < RUN) return [plain(count * PLAIN_BYTES_NS, bytes, codec)];
  const repeats = byteRepeats(column, rows);
  const firstUses = Math.min(1, (repeats.distinct * repeats.entryBytes) / bytes);
  return [
    plain(count * PLAIN_BYTES_NS, bytes, codec, firstUses * USUAL_SHARE + (1 - firstUses) * REPEAT_SHARE),
    dictionary(repeats, count, BYTES_INDEX_NS + (bytes / count) * HASH_NS, codec),
  ];
}

/** `share` is what compression leaves of the `bytes`. */
function plain(nanoseconds: number, bytes: number, codec: CodecChoice, share: number = USUAL_SHARE): Candidate {
  const stored = codec === "none" ? bytes : bytes * share;
  return { encoding: "plain", codec, bytes: stored, nanoseconds: nanoseconds + bytes * COMPRESS_NS[codec] };
}

function dictionary(
  { distinct, entryBytes, packedShare }: Repeats,
  count: number,
  indexNanoseconds: number,
  codec: CodecChoice,
  share: number = USUAL_SHARE,
): Candidate {
  const page = plain(distinct * DICTIONARY_ENTRY_NS, distinct * entryBytes, codec, share);
  const indexBytes = (count * packedShare * Math.ceil(Math.log2(distinct))) / 8;
  const bytes = PAGE_HEADER_BYTES + page.bytes + indexBytes;
  return { encoding: "dictionary", codec, bytes, nanoseconds: page.nanoseconds + count * indexNanoseconds };
}

/** Whether each integer is within `DELTA_WIDTH` bits of the one before. Deltas wrap around, as in the format. */
function hasNarrowDeltas(integers: Values): boolean {
  const words = wordsOf(integers);
  const step = integers.BYTES_PER_ELEMENT / 4;
  for (let at = step; at < words.length; at += step) {
    const delta = (words[at] - words[at - step]) | 0;
    if ((delta + 2 ** (DELTA_WIDTH - 1)) >>> DELTA_WIDTH !== 0) return false;
    if (step === 1) continue;
    // The high words may differ only by the delta's sign and by the carry from adding it.
    const carry = Number(words[at] >>> 0 < words[at - 2] >>> 0);
    if (words[at + 1] !== ((words[at - 1] + (delta >> 31) + carry) | 0)) return false;
  }
  return true;
}
