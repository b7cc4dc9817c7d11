import type { Compression } from "../compression/codecs.ts";
import { WirecolError } from "../errors.ts";
import { readBlocks } from "../framing/blocks.ts";
import { ConfluentHeader } from "../framing/confluent.ts";
import type { Block, ByteStream, Damage, Framing, Sample } from "../framing/types.ts";
import { unwrap } from "../framing/unwrap.ts";
import type { DeclaredMessage } from "../schema/model.ts";
import { chooseFraming } from "../stream/choose-framing.ts";
import { recordTest } from "../stream/fit.ts";
import type { Faults, InputFault, WireRecord } from "./fault.ts";
import { guessFraming, type Wrapping } from "./guess-framing.ts";
import { hexText } from "./value-text.ts";

export const SAMPLE_BYTES = 2 ** 19;
const MAX_SAMPLE_BYTES = 2 ** 25;

/** How an input is put together. */
export interface Layout extends Wrapping {
  readonly file?: string;
  readonly compression: Compression | null;
  /** Damaged ones included. */
  records: number;
  /** Uncompressed, frames included. */
  bytes: number;
}

export interface ReadRecordsOptions {
  readonly framing?: Framing | "auto";
  readonly confluent?: boolean;
  /** The type of the records, if it is known. */
  readonly type?: DeclaredMessage;
  /** Makes a message in the text format binary. */
  readonly fromText?: (text: Uint8Array) => Uint8Array;
  /** Told of bytes that give no record. */
  readonly damage: Faults;
}

/** Takes a record, which it may keep. Returning false ends the reading. */
export type Visitor = (record: WireRecord) => unknown;

type Hints = Pick<ReadRecordsOptions, "framing" | "confluent" | "type">;

/** Finds how an input is framed, if that is not given, without reading past its start. */
export async function findLayout(bytes: ByteStream, hints: Hints): Promise<Layout> {
  const { file, compression } = bytes;
  for (let length = hints.type ? SAMPLE_BYTES / 64 : SAMPLE_BYTES; ; length *= 8) {
    const sample = await bytes.peek(length, length);
    const wrapping = wrappingOf(sample, hints);
    if (wrapping?.unproven && !sample.complete && length < MAX_SAMPLE_BYTES) continue;
    if (wrapping) {
      return { file, compression, framing: wrapping.framing, confluent: wrapping.confluent, records: 0, bytes: 0 };
    }
    const reason = `No framing makes Protocol Buffers of it. It starts with ${hexText(sample.data.subarray(0, 12), " ")}.`;
    throw new WirecolError("data", `${reason} Name a --framing to see where that one fails.`, { file, offset: 0 });
  }
}

function wrappingOf(sample: Sample, { framing: named = "auto", confluent = false, type }: Hints): Wrapping | null {
  if (named === "text") return { framing: named, confluent: false };
  if (named !== "auto")
    return { framing: named, confluent: !!guessFraming(sample, { framing: named, confluent })?.confluent };
  if (!type) return guessFraming(sample, { confluent });
  // With a type to go by, take what `convert` would. If that fits badly, the type may be the wrong one.
  const { framings, clean, settled } = chooseFraming(sample, { layout: type, confluent });
  const chosen = framings.length > 0 ? { framing: framings[0], confluent, unproven: !settled } : null;
  if (clean) return chosen;
  if (!sample.complete && sample.data.length < SAMPLE_BYTES) return { framing: "message", confluent, unproven: true };
  return guessFraming(sample, { confluent }) ?? chosen;
}

/**
 * Hands on each record of an input, going on after damage. A single message is handed on a top-level field at a time,
 * so memory does not grow with its size. `pause` is awaited after each block. Returns whether it read to the end.
 */
export async function readRecords(
  bytes: ByteStream,
  layout: Layout,
  { type, fromText, damage }: ReadRecordsOptions,
  visit: Visitor,
  pause?: () => unknown,
): Promise<boolean> {
  const { file, framing, confluent } = layout;
  if (framing === "text" && !fromText) {
    const reason = "It is text, not the binary wire format. If it is the Protocol Buffers text format, add -s and -m.";
    throw new WirecolError("data", reason, { file });
  }
  const inPieces = framing === "message" && !confluent;
  const elements = inPieces ? { roleOf: (): "element" => "element" } : undefined;
  const isRecord = type && recordTest(type);
  const header = new ConfluentHeader();
  let continues = false;
  layout.records = inPieces ? 1 : 0;

  function visitBlock(block: Block): boolean {
    const { data, starts, ends } = block.records;
    const shift = block.offset;
    const lost = new Map(block.damage.map((range) => [range.index, range]));
    layout.bytes = block.end.offset;
    for (let at = 0; at < starts.length; at++) {
      const index = inPieces ? 0 : layout.records++;
      const range = lost.size > 0 ? lost.get(at) : undefined;
      const end = ends[at];
      const start = confluent && starts[at] < end ? header.read(data, starts[at], end) : starts[at];
      if (range) damage.add(lostRange(range, layout, index));
      else if (start < 0) {
        damage.add({ file, record: index, offset: block.frames[at], path: "", reason: "no Confluent header" });
      } else if (visit({ file, data, start, end, index, shift: shift ?? -starts[at], continues }) === false)
        return false;
      else continues = inPieces;
    }
    return true;
  }

  try {
    for await (const block of readBlocks(bytes, framing, { onError: "skip", confluent, elements, isRecord })) {
      if (!visitBlock(framing === "text" && fromText ? asBinary(block, fromText) : unwrap(block))) return false;
      await pause?.();
    }
  } catch (error) {
    // A broken archive ends the input, and what came before it still counts.
    if (!(error instanceof WirecolError) || error.kind !== "data" || framing === "text") throw error;
    const record = inPieces ? 0 : layout.records;
    damage.add({ file, record, offset: error.offset ?? layout.bytes, path: "", reason: error.reason });
  }
  return true;
}

function lostRange({ offset, length, reason, bytes }: Damage, { file, framing }: Layout, record: number): InputFault {
  const piece = { file, data: bytes, start: 0, end: bytes.length, index: 0, shift: offset, continues: true };
  return { file, record, offset, path: "", reason, lost: length, within: framing === "message" ? piece : undefined };
}

function asBinary(block: Block, fromText: (text: Uint8Array) => Uint8Array): Block {
  if (block.damage.length > 0) return block;
  const { starts, ends } = block.records;
  try {
    const data = fromText(block.records.data.subarray(starts[0], ends[0]));
    return { ...block, offset: null, records: { data, starts: Int32Array.of(0), ends: Int32Array.of(data.length) } };
  } catch (error) {
    if (!(error instanceof WirecolError)) throw error;
    throw new WirecolError(error.kind, error.reason, { ...error.place, file: block.file });
  }
}
