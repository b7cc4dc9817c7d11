/** Decompresses the records that were each compressed by themselves, on whichever thread reads their block. */
import { type Codec, describeCodecError } from "../compression/codec.ts";
import { type Compression, loadCodec, signatureAt } from "../compression/codecs.ts";
import { MAX_RECORD_BYTES } from "../limits.ts";
import type { RecordSpans } from "../records.ts";
import { checkStructure, Verdict } from "../schema/walk.ts";
import { ByteList, copyOf } from "./bytes.ts";
import { compressionOf, findCompressions, isFlagged, packedStart } from "./compressed.ts";
import { MAX_DAMAGE_BYTES, MAX_EXPANDED_BYTES } from "./limits.ts";
import type { Block, Damage, DamageCause } from "./types.ts";
import { lineFinder, unwrap } from "./unwrap.ts";
import { DEFAULT_BLOCK_BYTES } from "./window.ts";

type Stored = Pick<Block, "framing" | "records" | "skipBytes" | "compressions">;

const NO_SIGNATURE: DamageCause = {
  kind: "data",
  reason: "The gRPC message is compressed, but not in a format that has a signature.",
};

/** This thread's. A record is expanded in one step, so jobs can share them. */
const codecs: Partial<Record<Compression, Codec>> = {};

/** Readies this thread to expand records, which cannot wait for a codec. */
export async function loadCodecs(compressions: Iterable<Compression>): Promise<void> {
  for (const compression of compressions) codecs[compression] ??= await loadCodec(compression);
}

/** Notes in a block what its records are compressed with, and readies this thread for that. */
export function withCompressions(block: Block, options?: { flaggedOnly?: boolean }): Block | Promise<Block> {
  const compressions = findCompressions(block, options);
  return compressions ? loadCodecs(compressions).then(() => ({ ...block, compressions })) : block;
}

/** Yields the block itself if nothing in it is compressed, else its records unwrapped, in blocks of the usual size. */
export function* expand(stored: Block): Generator<Block> {
  if (!stored.compressions) return yield stored;
  const block = unwrap(stored);
  const { frames } = block;
  const sizes = stored.sizes ?? stored.records.ends.map((end, index) => end - stored.records.starts[index]);
  const lineOf = lineFinder(stored);
  const lines = lineOf(0) === undefined ? undefined : frames.map((_, index) => lineOf(index) as number);
  const known = new Map(block.damage.map((damage) => [damage.index, damage]));
  const blockBytes = Math.max(DEFAULT_BLOCK_BYTES, stored.records.data.length);
  const output = new ByteList();
  let { framingBytes } = block;
  for (let from = 0, to = 0; from < frames.length; from = to) {
    const offsets = [0];
    const damage: Damage[] = [];
    let payloadBytes = 0;
    for (; to < frames.length && output.length < blockBytes; to++) {
      const lost = known.get(to) ?? damageOf(block, to, appendRecord(output, block, to), sizes[to], lines?.[to]);
      if (lost) damage.push({ ...lost, index: to - from });
      payloadBytes += lost && !lost.inPayload ? lost.length : sizes[to];
      offsets.push(output.length);
    }
    const isLast = to === frames.length;
    const start = from === 0 ? block.start : frames[from];
    // What is counted for the whole block goes with its last part.
    const ownFraming = isLast ? framingBytes : frames[to] - start - payloadBytes;
    framingBytes -= ownFraming;
    yield {
      ...block,
      records: spansOf(output, offsets),
      sizes: sizes.subarray(from, to),
      frames: frames.subarray(from, to),
      lines: lines?.subarray(from, to),
      tombstones: block.tombstones?.filter((index) => index >= from && index < to).map((index) => index - from),
      firstRecord: block.firstRecord + from,
      offset: null,
      start,
      end: isLast ? block.end : { offset: frames[to], record: block.firstRecord + to },
      framingBytes: ownFraming,
      otherBytes: isLast ? block.otherBytes : 0,
      blankLines: isLast ? block.blankLines : 0,
      others: isLast ? block.others : undefined,
      carried: block.carried && { ...block.carried, firstRow: block.carried.firstRow + from },
      compressions: undefined,
      damage,
    };
  }
}

/** The first records that can be expanded, until they have about this size. */
export function expandSample(stored: Stored, bytes: number): RecordSpans {
  const output = new ByteList();
  const offsets = [0];
  for (let index = 0; index < stored.records.starts.length && output.length < bytes; index++) {
    const cause = appendRecord(output, stored, index);
    if (cause?.kind === "limit") break;
    if (!cause) offsets.push(output.length);
  }
  return spansOf(output, offsets);
}

function spansOf(output: ByteList, offsets: readonly number[]): RecordSpans {
  const positions = Int32Array.from(offsets);
  return { data: output.take(), starts: positions.subarray(0, -1), ends: positions.subarray(1) };
}

/** Appends a record with its header, expanded if it is compressed, or says why it cannot. */
function appendRecord(
  output: ByteList,
  { framing, records, skipBytes = 0, compressions }: Stored,
  index: number,
): DamageCause | null {
  const { data } = records;
  const [start, end] = [records.starts[index], records.ends[index]];
  const flagged = start < end && isFlagged(framing, data, start);
  const compression = flagged ? signatureAt(data, start, end) : compressionOf(data, start, end, skipBytes);
  if (flagged && !compression) return NO_SIGNATURE;
  if (compression && compressions?.includes(compression)) {
    const before = output.length;
    const packed = flagged ? start : packedStart(data, start, skipBytes);
    output.append(data.subarray(start, packed));
    const cause = decompress(output, data.subarray(packed, end), compression, flagged ? "gRPC message" : "record");
    if (!cause) return null;
    output.length = before;
    const isLookalike =
      cause.kind === "data" && checkStructure(data, start + skipBytes, end, end) !== Verdict.MALFORMED;
    if (flagged || !isLookalike) return cause;
  }
  output.append(data.subarray(start, end));
  return null;
}

/** Appends what a payload expands to, or says why it cannot. Its codec must have been loaded. */
export function decompress(
  output: ByteList,
  payload: Uint8Array,
  format: Compression,
  subject: "gRPC message" | "record" | "packet",
): DamageCause | null {
  const most = subject === "gRPC message" ? MAX_RECORD_BYTES : MAX_EXPANDED_BYTES;
  const codec = codecs[format] as Codec;
  codec.reset();
  const limit = output.length + most;
  try {
    for (const piece of codec.push(payload)) {
      if (output.length + piece.length > limit)
        return { kind: "limit", reason: `The ${subject} expands past the limit of ${most} bytes.` };
      output.append(piece);
    }
    codec.finish();
  } catch (error) {
    return describeCodecError(error, `The ${format} data of the ${subject}`);
  }
  return null;
}

function damageOf(block: Block, index: number, cause: DamageCause | null, size: number, line?: number): Damage | null {
  if (!cause) return null;
  const { data, starts, ends } = block.records;
  const offset = block.frames[index];
  // Where the record is the input's own bytes, its length is kept with it.
  const start = block.offset === null ? starts[index] : offset - block.offset;
  const bytes = copyOf(data, start, Math.min(ends[index], start + MAX_DAMAGE_BYTES));
  return { ...cause, index, inPayload: true, offset, length: size + starts[index] - start, line, bytes };
}
