import { has } from "../compression/signatures.ts";
import { MAX_RECORD_BYTES } from "../limits.ts";
import { type BlockBuilder, DONE, type Framer } from "./block-builder.ts";
import { LF } from "./bytes.ts";
import { LostRange } from "./lost-range.ts";
import type { BlockOptions, PartialRecord } from "./types.ts";
import type { Window } from "./window.ts";

const CR = 0x0d;
const SPACE = 0x20;
export const HASH = 0x23;
const SLASH = 0x2f;
/** How PostgreSQL, and MySQL and SQLite, write a null. Neither is a message in hex or base64. */
const NULLS = ["\\N", "NULL"];

/** Frames the lines that hold a record: those that are not blank, a null or a comment. */
export class LineFramer implements Framer {
  line: number;
  /** How many bytes of the unfinished line are known to hold no line end. */
  #searched = 0;
  #lost: LostRange | null = null;

  readonly #skipping: boolean;

  constructor({ from, onError }: BlockOptions) {
    this.#skipping = onError === "skip";
    this.line = from?.line ?? 1;
  }

  get openFrame(): number | undefined {
    return this.#lost?.offset;
  }

  scan(window: Window, block: BlockBuilder): number {
    const { data, end, offset, ended } = window;
    const words = new DataView(data.buffer, data.byteOffset, end);
    while (this.#lost || offset + window.at < block.rangeEnd) {
      const stop = lineEnd(data, words, window.at + this.#searched, end);
      if (stop - window.at > MAX_RECORD_BYTES) {
        this.#lost ??= new LostRange(window, {
          kind: "limit",
          reason: `A line is longer than ${MAX_RECORD_BYTES} bytes.`,
        });
      }
      this.#lost?.extend(window, stop);
      // A CR waits for the next byte, which may be the LF that belongs to it.
      const unfinished = !ended && (stop === end || (stop + 1 === end && data[stop] === CR));
      this.#searched = unfinished ? stop - window.at : 0;
      if (unfinished && (!this.#lost || this.#skipping)) return end - window.at + 1;
      const isLost = this.#lost !== null;
      if (this.#lost) {
        if (!block.addDamage({ ...this.#lost.toDamage(), line: this.line }, block.isCopied ? 0 : stop)) return DONE;
        this.#lost = null;
      }
      const start = contentStart(data, window.at, stop);
      const next = Math.min(stop + (data[stop] === CR && data[stop + 1] === LF ? 2 : 1), end);
      const isNull = stop - start <= 4 && isBlankOrNull(data, window.at, stop) && !isLost;
      let goesOn = true;
      if (start < stop && !isNull) goesOn = this.addLine(window, block, start, stop, next);
      else block.passOver(offset + window.at, next - window.at, isNull ? "blank" : "framing");
      window.at = next;
      if (!goesOn) return DONE;
      if (stop === end) break;
      this.line++;
    }
    return DONE;
  }

  partial({ data, at, end }: Window): PartialRecord | null {
    const start = contentStart(data, at, end);
    return start < end ? { data: data.subarray(start, end), length: Infinity } : null;
  }

  /** Adds the line from `window.at` to `next`, whose content is from `start` to `stop`. Returns whether to read on. */
  protected addLine({ at, offset }: Window, block: BlockBuilder, start: number, stop: number, next: number): boolean {
    block.add(offset + at, start, stop, next - at - (stop - start));
    return true;
  }
}

function lineEnd(data: Uint8Array, words: DataView, from: number, end: number): number {
  for (let at = from; at < end; at++) {
    // Four bytes at a time while none of them is below 14.
    for (; at + 4 < end; at += 4) {
      const word = words.getInt32(at, true);
      if (((word - 0x0e0e0e0e) & ~word & 0x80808080) !== 0) break;
    }
    if (data[at] === LF || data[at] === CR) return at;
  }
  return end;
}

/** The length of the white space at `at`. A byte-order mark counts, as joined files have one in the middle. */
export function spaceAt(data: Uint8Array, at: number): number {
  const byte = data[at];
  if (byte === SPACE || byte === 0x09) return 1;
  if (byte === 0xc2 && data[at + 1] === 0xa0) return 2;
  return byte === 0xef && data[at + 1] === 0xbb && data[at + 2] === 0xbf ? 3 : 0;
}

function afterSpace(data: Uint8Array, start: number, end: number): number {
  let at = start;
  while (at < end && spaceAt(data, at) > 0) at += spaceAt(data, at);
  return at;
}

function isBlankOrNull(data: Uint8Array, start: number, end: number): boolean {
  const at = afterSpace(data, start, end);
  return at >= end || NULLS.some((word) => at + word.length === end && has(data, at, word));
}

/** Returns `end` for a line with no record. `//` is base64 too, but of a byte that starts no message. */
function contentStart(data: Uint8Array, start: number, end: number): number {
  const at = afterSpace(data, start, end);
  const comment = data[at] === HASH || (data[at] === SLASH && at + 1 < end && data[at + 1] === SLASH);
  return comment || at > end ? end : at;
}

/** The number of line ends from `start` to `end`. */
export function countLines(data: Uint8Array, start: number, end: number): number {
  let count = 0;
  for (let at = start; at < end; at++) if (data[at] === LF || (data[at] === CR && data[at + 1] !== LF)) count++;
  return count;
}
