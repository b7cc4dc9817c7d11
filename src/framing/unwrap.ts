import { copyOf } from "./bytes.ts";
import { MAX_DAMAGE_BYTES } from "./limits.ts";
import { isLines, LineDecoder, type LineFraming } from "./line-codecs.ts";
import { countLines } from "./line-framer.ts";
import { corruptPayloads, TFRECORD_HEADER_BYTES, TFRECORD_TRAILER_BYTES } from "./tfrecord.ts";
import type { Block, Damage } from "./types.ts";

/**
 * The costly half of framing: checks TFRecord payloads and decodes lines of base64 and hex. In the block that comes
 * back, each record is a message unless `damage` names it. `untilDamage` leaves the lines after the first bad one empty.
 */
export function unwrap(block: Block, { untilDamage = false }: { untilDamage?: boolean } = {}): Block {
  const { framing, offset } = block;
  if (offset === null) return block;
  if (framing === "tfrecord") return checkPayloads(block);
  return isLines(framing) ? decodeLines(block, framing, untilDamage) : block;
}

/** Gives the line of each record of a block that is not unwrapped. It is quickest in rising order. */
export function lineFinder({ line, lines, records }: Block): (index: number) => number | undefined {
  if (lines) return (index) => lines[index];
  let current = line;
  let at = 0;
  return (index) => {
    if (current === undefined) return undefined;
    const to = records.starts[index];
    current += countLines(records.data, at, to) - countLines(records.data, to, at);
    at = to;
    return current;
  };
}

function checkPayloads(block: Block): Block {
  const { data, starts, ends } = block.records;
  const known = new Set(block.damage.map(({ index }) => index));
  const reason = "The TFRecord payload does not match its checksum.";
  const found = corruptPayloads(block.records)
    .filter((index) => !known.has(index))
    .map((index) => {
      const frame = data.subarray(starts[index] - TFRECORD_HEADER_BYTES, ends[index] + TFRECORD_TRAILER_BYTES);
      return damageOf(index, reason, block.frames[index], frame);
    });
  return withDamage(block, found);
}

function decodeLines(block: Block, framing: LineFraming, untilDamage: boolean): Block {
  const { data, starts, ends } = block.records;
  // A line that was too long is in the block's data too, but is no record.
  const decoder = new LineDecoder(framing, block.damage.length > 0 ? totalSize(starts, ends) : data.length);
  const offsets = new Int32Array(starts.length + 1);
  const lineOf = lineFinder(block);
  const found: Damage[] = [];
  for (let index = 0; index < starts.length; index++) {
    const isRead = starts[index] < ends[index] && !(untilDamage && found.length > 0);
    if (isRead && !decoder.decode(data, starts[index], ends[index])) {
      const offset = block.frames[index];
      const text = data.subarray(offset - Number(block.offset), ends[index]);
      found.push({ ...damageOf(index, decoder.complaint, offset, text), line: lineOf(index) });
    }
    offsets[index + 1] = decoder.length;
  }
  const records = { data: decoder.output, starts: offsets.subarray(0, -1), ends: offsets.subarray(1) };
  return withDamage({ ...block, records, offset: null }, found);
}

function totalSize(starts: Int32Array, ends: Int32Array): number {
  return starts.reduce((sum, start, index) => sum + ends[index] - start, 0);
}

function damageOf(index: number, reason: string, offset: number, frame: Uint8Array): Damage {
  const bytes = copyOf(frame, 0, MAX_DAMAGE_BYTES);
  return { index, kind: "data", reason, inPayload: true, offset, length: frame.length, bytes };
}

function withDamage(block: Block, found: Damage[]): Block {
  if (found.length === 0) return block;
  return { ...block, damage: [...block.damage, ...found].sort((a, b) => a.index - b.index) };
}
