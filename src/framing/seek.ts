/** Entering an input midway, for the framings whose bytes show where a frame starts. */
import { WirecolError } from "../errors.ts";
import { readBlocks } from "./blocks.ts";
import { isSelfSynchronizing } from "./framers.ts";
import type { Framing } from "./names.ts";
import { isTfRecordHeader, TFRECORD_HEADER_BYTES } from "./tfrecord.ts";
import type { Block, BlockOptions, Boundary, ByteStream } from "./types.ts";

/** How far before the wanted offset reading starts, so that it is in step by the time it gets there. */
const RUN_UP_BYTES = 2 ** 22;

/**
 * The offset of the first frame at or after `offset`, as reading from the start would find it. It is `undefined` unless
 * sound frames lead there: a damaged frame right at the offset must not pass for the tail of the one before.
 */
export async function findBoundary(
  openAt: (offset: number) => ByteStream,
  framing: Framing,
  offset: number,
): Promise<number | undefined> {
  if (!isSelfSynchronizing(framing) || offset <= RUN_UP_BYTES) return undefined;
  const from = { offset: offset - RUN_UP_BYTES, record: 0 };
  const range = { start: from.offset + 1, end: offset };
  let boundary: number | undefined;
  for await (const block of readBlocks(openAt(from.offset), framing, { onError: "skip", from, range })) {
    if (block.damage.length > 0) return undefined;
    boundary = block.end.offset;
  }
  return boundary;
}

/** The numbers of the record and the line at a boundary. */
export async function countUpTo(bytes: ByteStream, framing: Framing, offset: number): Promise<Boundary> {
  const options: BlockOptions = { onError: "skip", range: { start: 0, end: offset } };
  let boundary: Boundary = { offset, record: 0 };
  for await (const block of readBlocks(bytes, framing, options)) boundary = block.end;
  return boundary;
}

/**
 * A TFRecord longer than the run-up that holds TFRecords itself would lead `findBoundary` astray. The shard that reads
 * such a record at the end of its range is the one that can tell, so it stops the job.
 */
export function checkNoNestedFrames({ file, framing, records, frames, end }: Block, rangeEnd: number): void {
  const last = frames.length - 1;
  const [start, stop] = [records.starts[last], records.ends[last]];
  if (framing !== "tfrecord" || end.offset <= rangeEnd || !(stop - start >= RUN_UP_BYTES - TFRECORD_HEADER_BYTES))
    return;
  for (let at = start; at + TFRECORD_HEADER_BYTES <= stop; at++) {
    if (records.data[at + 7] !== 0 || !isTfRecordHeader(records.data, at)) continue;
    const reason = "This record holds TFRecords itself, which the next shard could take for the file's own.";
    const advice = [{ purpose: "To have every shard read from the start", options: { withSource: true } }];
    throw new WirecolError("limit", reason, { file, offset: frames[last] }, { advice });
  }
}
