// Chooses how each leaf of a row group is written: as quickly as keeps the row group near its least size.
import type { CodecChoice } from "../choices.ts";
import { compressedShare } from "./compression.ts";
import type { Library, ValueEncoding } from "./library.ts";
import { holdsFloats, type NumberScan, type Repeats, type Scan } from "./scan/scanner.ts";

/** One way to write a leaf's values, with estimates of their size and of the library's time. */
export interface Candidate {
  readonly encoding: ValueEncoding;
  readonly codec: CodecChoice;
  readonly bytes: number;
  readonly nanoseconds: number;
}

/** How much larger than its least size a row group may be, to be written sooner. */
const MAX_EXCESS = 0.08;
/** The most bytes that a nanosecond is worth. Past this, writing them would take longer than what they save. */
const MAX_PRICE = 0.5;

// The library's nanoseconds for a value, as measured. Only their ratios matter.
const PLAIN_NS = 1.5;
const DELTA_NS = 6;
const PLAIN_BYTES_NS = 15;
const INDEX_NS = 21;
const BYTES_INDEX_NS = 32;
const DICTIONARY_ENTRY_NS = 25;
/** These two are for a byte. */
const HASH_NS = 0.3;
const COMPRESS_NS: Readonly<Record<CodecChoice, number>> = { snappy: 1.3, zstd: 6, none: 0 };

/** What compression is taken to leave of values that are not sampled for it. */
const USUAL_SHARE = 0.6;
/** The same for strings that have occurred before. */
const REPEAT_SHARE = 0.4;
/** What a block of deltas says of itself, in bits a value. */
const DELTA_HEADER_BITS = 0.4;
const PAGE_HEADER_BYTES = 16;
/** fastparquet misreads deltas that are packed in over 28 bits, so each must be a signed number of that width. */
const MAX_DELTA_BITS = 28;

/** One of the candidates of each leaf. It starts from the smallest, and spends bytes where they save the most time. */
export function chooseCandidates(leaves: readonly (readonly Candidate[])[]): Candidate[] {
  const chosen = leaves.map((candidates) => candidates.reduce((best, each) => (each.bytes < best.bytes ? each : best)));
  const swaps = leaves.flatMap((candidates, leaf) => {
    const { bytes, nanoseconds } = chosen[leaf];
    const quicker = candidates.filter((each) => each.nanoseconds < nanoseconds);
    return quicker.map((each) => ({ leaf, each, price: (each.bytes - bytes) / (nanoseconds - each.nanoseconds) }));
  });
  let spare = MAX_EXCESS * chosen.reduce((sum, { bytes }) => sum + bytes, 0);
  for (const { leaf, each, price } of swaps.sort((a, b) => a.price - b.price)) {
    const added = each.bytes - chosen[leaf].bytes;
    if (price > MAX_PRICE || added > spare || each.nanoseconds >= chosen[leaf].nanoseconds) continue;
    spare -= added;
    chosen[leaf] = each;
  }
  return chosen;
}

export function numberCandidates(library: Library, scan: NumberScan, codec: CodecChoice): Candidate[] {
  const { numbers, count, plainBytes } = scan;
  const repeats = scan.repeats();
  if (!repeats) return [plain(count * PLAIN_NS, plainBytes, codec)];
  const indexed = (share: number): Candidate => dictionary(repeats, count, INDEX_NS, codec, share);
  const deltaBits = holdsFloats(numbers) ? undefined : scan.deltaBits(MAX_DELTA_BITS);
  if (deltaBits !== undefined) {
    const bytes = (count * (deltaBits + DELTA_HEADER_BITS)) / 8;
    return [indexed(USUAL_SHARE), { encoding: "delta", codec, bytes, nanoseconds: count * DELTA_NS }];
  }
  const share = codec === "none" ? undefined : compressedShare(library, numbers, codec);
  // What the sample saves on repeats, a dictionary page cannot.
  const candidates = [indexed(Math.max(USUAL_SHARE, share ?? 0)), plain(count * PLAIN_NS, plainBytes, codec, share)];
  // Whoever asks for zstd wants size before speed.
  return share === undefined || codec === "zstd"
    ? candidates
    : [...candidates, plain(count * PLAIN_NS, plainBytes, "none")];
}

export function stringCandidates(scan: Scan, codec: CodecChoice): Candidate[] {
  const { count, plainBytes: bytes } = scan;
  const repeats = scan.repeats();
  if (!repeats) return [plain(count * PLAIN_BYTES_NS, bytes, codec)];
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
