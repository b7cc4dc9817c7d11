/**
 * LevelDB's log: blocks of 32 KiB, filled with fragments that each have a checksum, a length and a type. A record is one
 * FULL fragment, or a FIRST, any MIDDLEs and a LAST. Weights & Biases adds a header, and uses CRC-32.
 */
import { crc32, maskedCrc32c } from "../compression/checksum-module.ts";
import { has } from "../compression/signatures.ts";
import { MAX_RECORD_BYTES } from "../limits.ts";
import { INCOMPLETE, MALFORMED } from "../wire/field-header.ts";
import { type BlockBuilder, DONE, type Framer } from "./block-builder.ts";
import { NO_BYTES, uint16LE, uint32LE } from "./bytes.ts";
import { LostRange } from "./lost-range.ts";
import type { BlockOptions, DamageCause, PartialRecord } from "./types.ts";
import type { Window } from "./window.ts";
import { endOfZeros, ZEROS } from "./zeros.ts";

const BLOCK_BYTES = 2 ** 15;
const HEADER_BYTES = 7;
const TYPE_AT = 6;
const [FULL, FIRST, MIDDLE, LAST] = [1, 2, 3, 4];
/** A byte for the version follows. */
const WANDB_MAGIC = ":W&B\xe1\xbe";
/** In place of the position where a fragment ends: only zeros follow in its block. */
const PADDING = -3;
/** From a step of `scan`: it can go on. */
const AGAIN = -1;

const CORRUPT: DamageCause = { kind: "data", reason: "A fragment of the LevelDB log does not match its checksum." };
const BROKEN: DamageCause = { kind: "data", reason: "A record of the LevelDB log lacks some of its fragments." };
const CUT_OFF: DamageCause = { kind: "data", isCut: true, reason: "The record is cut off: the input ends inside it." };
const TOO_LONG: DamageCause = { kind: "limit", reason: `The record is longer than ${MAX_RECORD_BYTES} bytes.` };

/** `undefined` until all of the first fragment is there. */
export function startsAsLevelDb(data: Uint8Array): boolean | undefined {
  if (has(data, 0, WANDB_MAGIC)) return true;
  const end = fragmentEnd(data, 0);
  // A record is split only where its block ends.
  const isPlausible = data[TYPE_AT] === FULL ? end <= BLOCK_BYTES : data[TYPE_AT] === FIRST && end === BLOCK_BYTES;
  if (!isPlausible) return false;
  return end > data.length ? undefined : hasChecksum(data, 0, end, false);
}

function fragmentEnd(data: Uint8Array, at: number): number {
  return at + HEADER_BYTES + uint16LE(data, at + 4);
}

export class LevelDbFramer implements Framer {
  /** How many bytes of the record at `window.at` have been verified. The window keeps them until its last fragment. */
  #verified = 0;
  #lost: LostRange | null = null;
  /** Whether `#lost` is only zeros so far, which are no damage if they end the input. */
  #isZeros = false;
  /** Reading may begin past the header, so the fragments show which checksum they have. */
  #isWandb = false;
  readonly #skipping: boolean;

  constructor({ onError }: BlockOptions) {
    this.#skipping = onError === "skip";
  }

  get openFrame(): number | undefined {
    return this.#lost?.offset;
  }

  scan(window: Window, block: BlockBuilder): number {
    for (;;) {
      const isOver = window.offset + window.at >= block.rangeEnd || (window.ended && window.at === window.end);
      if (isOver && !this.#lost) return DONE;
      const wanted = this.#lost ? this.#findEndOfDamage(window, block, this.#lost) : this.#step(window, block);
      if (wanted !== AGAIN) return wanted;
    }
  }

  partial({ data, at, end }: Window): PartialRecord | null {
    const start = at + HEADER_BYTES;
    if (start >= end) return null;
    return { data: data.subarray(start, Math.min(end, fragmentEnd(data, at))), length: Infinity };
  }

  /** Reads one fragment, or what fills up a block. */
  #step(window: Window, block: BlockBuilder): number {
    const { data, at: first, end, offset, ended } = window;
    const at = first + this.#verified;
    if (offset + at === 0 && end >= HEADER_BYTES && has(data, 0, WANDB_MAGIC))
      return passOver(window, block, HEADER_BYTES);
    const next = this.#read(window, at);
    if (next === INCOMPLETE) return ended ? this.#lose(window, block, CUT_OFF, end) : end - first + 1;
    if (next === MALFORMED) return this.#lose(window, block, CORRUPT, at);
    if (next === PADDING) {
      const stop = Math.min(end, blockEnd(window, at));
      const isEmptyBlock = (offset + at) % BLOCK_BYTES === 0;
      if (at > first) return this.#lose(window, block, ZEROS, at);
      if (!isEmptyBlock) return passOver(window, block, stop);
      this.#isZeros = true;
      this.#lost = new LostRange(window, ZEROS);
      return AGAIN;
    }
    const type = data[at + TYPE_AT];
    if ((type === FULL || type === FIRST) !== (at === first)) return this.#lose(window, block, BROKEN, at);
    if (next - first > MAX_RECORD_BYTES) return this.#lose(window, block, TOO_LONG, next);
    const isOpen = type === FIRST || type === MIDDLE;
    this.#verified = isOpen ? next - first : 0;
    if (!isOpen) addRecord(window, block, next);
    return AGAIN;
  }

  /** Returns where the fragment at `at` ends if its checksum is right, or PADDING, INCOMPLETE or MALFORMED. */
  #read(window: Window, at: number): number {
    const { data, end, ended } = window;
    const limit = blockEnd(window, at);
    if (at === end) return INCOMPLETE;
    const zeros = endOfZeros(data, at, Math.min(end, limit));
    if (zeros === limit || (zeros === end && ended && (end - at >= HEADER_BYTES || limit - at < HEADER_BYTES)))
      return PADDING;
    if (zeros === end) return INCOMPLETE;
    if (at + HEADER_BYTES > limit) return MALFORMED;
    if (at + HEADER_BYTES > end) return INCOMPLETE;
    const next = fragmentEnd(data, at);
    if (next > limit || data[at + TYPE_AT] < FULL || data[at + TYPE_AT] > LAST) return MALFORMED;
    if (next > end) return INCOMPLETE;
    if (hasChecksum(data, at, next, this.#isWandb)) return next;
    if (!hasChecksum(data, at, next, !this.#isWandb)) return MALFORMED;
    this.#isWandb = !this.#isWandb;
    return next;
  }

  /** Loses the record at `window.at`, which is broken at `position`. */
  #lose(window: Window, block: BlockBuilder, cause: DamageCause, position: number): number {
    this.#verified = 0;
    this.#lost = new LostRange(window, cause).extend(window, this.#skipping ? position : window.end);
    if (this.#skipping) return AGAIN;
    block.addDamage(this.#lost.toDamage(), 0);
    this.#lost = null;
    return DONE;
  }

  /** Passes fragments up to a sound one that starts a record. Where none follows a bad one, its whole block is lost. */
  #findEndOfDamage(window: Window, block: BlockBuilder, lost: LostRange): number {
    const { data, at, end, offset, ended } = window;
    const limit = blockEnd(window, at);
    // With the whole block in view, nothing depends on how much has arrived.
    if (limit > end && !ended) return limit - at;
    const stop = Math.min(end, limit);
    const next = this.#read(window, at);
    if (at === end && this.#isZeros) block.passOver(lost.offset, offset + at - lost.offset, "framing");
    else if (at === end || (next >= 0 && data[at + TYPE_AT] <= FIRST) || !(this.#skipping || next === PADDING)) {
      if (!block.addDamage(lost.toDamage(), 0)) {
        this.#lost = null;
        return DONE;
      }
    } else {
      this.#isZeros &&= next === PADDING;
      const claimed = at + HEADER_BYTES <= stop ? fragmentEnd(data, at) : stop;
      lost.extend(window, next >= 0 || (claimed < stop && this.#read(window, claimed) >= 0) ? claimed : stop);
      return AGAIN;
    }
    [this.#lost, this.#isZeros] = [null, false];
    return AGAIN;
  }
}

function blockEnd({ offset }: Window, at: number): number {
  return at + BLOCK_BYTES - ((offset + at) % BLOCK_BYTES);
}

/** It covers the type and the payload. */
function hasChecksum(data: Uint8Array, at: number, end: number, isWandb: boolean): boolean {
  return (isWandb ? crc32 : maskedCrc32c)(data.subarray(at + TYPE_AT, end)) === uint32LE(data, at);
}

function passOver(window: Window, block: BlockBuilder, position: number): number {
  block.passOver(window.offset + window.at, position - window.at, "framing");
  window.at = position;
  return AGAIN;
}

/** Joins the fragments from `window.at` to `end`. */
function addRecord(window: Window, block: BlockBuilder, end: number): void {
  const { data } = window;
  const frame = window.offset + window.at;
  const start = block.copy(frame, NO_BYTES);
  let size = 0;
  for (let at = window.at; at < end; at = fragmentEnd(data, at)) {
    const payload = data.subarray(at + HEADER_BYTES, fragmentEnd(data, at));
    block.copy(frame, payload);
    size += payload.length;
  }
  block.addCopied(frame, start, start + size, size);
  block.passOver(frame, end - window.at - size, "framing");
  window.at = end;
}
