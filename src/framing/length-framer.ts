import { INCOMPLETE, MALFORMED } from "../wire/field-header.ts";
import { type BlockBuilder, DONE, type Framer } from "./block-builder.ts";
import { type Fault, type FrameKind, FrameReader } from "./frame-reader.ts";
import { MAX_LOOKAHEAD_BYTES } from "./limits.ts";
import { LostRange } from "./lost-range.ts";
import { MORE, NOT_FOUND, Resync } from "./resync.ts";
import type { BlockOptions } from "./types.ts";
import type { Window } from "./window.ts";

/** A top-level field that is not needed is dropped as it arrives if it is longer than this. */
const MAX_HELD_FIELD_BYTES = 2 ** 20;
/** Lengths are vouched for this far at a time, so that the frames are still in cache when they are added. */
const STRIDE_BYTES = 2 ** 14;
/** From a step of `scan`: the window has moved or the state has changed, so look again. */
const AGAIN = -1;

const WRONG_LENGTH: Fault = {
  kind: "data",
  reason: "The frame is damaged: its length does not lead to the next record.",
};

/** A field that is being dropped, by its offsets. */
interface Dropped {
  readonly start: number;
  readonly end: number;
  readonly unknown: boolean;
}

/** Frames records that follow their length, and the top-level fields of one message. */
export class LengthFramer implements Framer {
  readonly #frames: FrameReader;
  readonly #options: BlockOptions;
  /** The lengths of frames before this offset are taken as they are. */
  #trustedUntil: number;
  #lost: LostRange | null = null;
  #dropping: Dropped | null = null;

  constructor(kind: FrameKind, options: BlockOptions) {
    this.#frames = new FrameReader(kind, options);
    this.#options = options;
    this.#trustedUntil = options.onError === "skip" && kind !== "tfrecord" && !options.trustLengths ? 0 : Infinity;
  }

  get openFrame(): number | undefined {
    return this.#lost?.offset ?? this.#dropping?.start;
  }

  scan(window: Window, block: BlockBuilder): number {
    for (;;) {
      let wanted: number;
      if (this.#lost) wanted = this.#findEndOfDamage(window, block, this.#lost);
      else if (this.#dropping) wanted = this.#drop(window, block, this.#dropping);
      else {
        this.#addPlainFrames(window, block);
        if (window.offset + window.at >= block.rangeEnd) return DONE;
        if (window.at === window.end) return window.ended ? DONE : 1;
        wanted = this.#oddFrame(window, block);
      }
      if (wanted !== AGAIN) return wanted;
    }
  }

  partial({ data, at, end }: Window): Uint8Array | null {
    const frames = this.#frames;
    return frames.read(data, at, end) > end ? data.subarray(frames.start, Math.min(frames.end, end)) : null;
  }

  /** The hot loop. It stops at a frame that is not whole, or not beyond doubt. */
  #addPlainFrames(window: Window, block: BlockBuilder): void {
    const { data, end, offset } = window;
    const frames = this.#frames;
    const tagged = frames.kind === "elements";
    const stop = Math.max(0, Math.min(end, block.rangeEnd - offset)) | 0;
    const resync = new Resync(frames, window);
    let trusted = Math.max(0, Math.min(end, this.#trustedUntil - offset)) | 0;
    let { at } = window;
    while (at < stop) {
      if (at >= trusted) trusted = resync.inStepUntil(at, Math.min(stop, at + STRIDE_BYTES));
      const next = frames.read(data, at, end);
      if (next < 0 || next > end) break;
      if (at >= trusted && !frames.isSound(data, Math.min(end, at + MAX_LOOKAHEAD_BYTES))) break;
      if (frames.role === "element") block.add(offset + at, tagged ? at : frames.start, frames.end);
      else {
        this.#options.elements?.onField?.(frames.field.id, frames.field.wireType, offset + at);
        if (frames.role === "context") block.context.append(data.subarray(at, next));
        countField(block, offset + at, next - at, frames.role === "unknown");
      }
      at = next;
    }
    window.at = at;
  }

  #oddFrame(window: Window, block: BlockBuilder): number {
    const { data, at, end, offset, ended } = window;
    const frames = this.#frames;
    const next = frames.read(data, at, end);
    const held = end - at;
    if (next === MALFORMED) return this.#damaged(window, block, frames.fault);
    if (next === INCOMPLETE) return ended ? this.#damaged(window, block, cutOff(held)) : held + 1;
    const doubted = offset + at >= this.#trustedUntil;
    if (doubted && !frames.isSound(data, Math.min(end, at + MAX_LOOKAHEAD_BYTES)))
      return this.#weigh(window, block, next);
    if (ended) return this.#damaged(window, block, cutOff(held, next - at));
    if (next - at > MAX_HELD_FIELD_BYTES && (frames.role === "other" || frames.role === "unknown")) {
      this.#options.elements?.onField?.(frames.field.id, frames.field.wireType, offset + at);
      this.#dropping = { start: offset + at, end: offset + next, unknown: frames.role === "unknown" };
      return AGAIN;
    }
    // A wrong length shows within the lookahead, so there is no need to wait for all that it claims.
    return doubted && held < MAX_LOOKAHEAD_BYTES ? Math.min(next - at, MAX_LOOKAHEAD_BYTES) : next - at;
  }

  #weigh(window: Window, block: BlockBuilder, next: number): number {
    const { at, end } = window;
    if (window.ended && next > end && end - at < MAX_LOOKAHEAD_BYTES) {
      return this.#damaged(window, block, cutOff(end - at, next - at));
    }
    // Whether the frame is cut off must not depend on how much has arrived.
    const seen = Math.min(next - at, MAX_LOOKAHEAD_BYTES);
    if (end - at < seen) return seen;
    const verdict = new Resync(this.#frames, window).weigh(at, next);
    if (verdict === MORE) return end - at + 1;
    if (verdict.trusted) this.#trustedUntil = window.offset + verdict.until;
    else block.addDamage(new LostRange(window, WRONG_LENGTH).extend(window, verdict.until).toDamage(), window.at);
    return AGAIN;
  }

  #damaged(window: Window, block: BlockBuilder, fault: Fault): number {
    const lost = new LostRange(window, fault);
    if (this.#options.onError !== "skip") {
      block.addDamage(lost.extend(window, window.end).toDamage(), window.at);
      return DONE;
    }
    const found = new Resync(this.#frames, window).afterOwnFields(window.at, Infinity);
    if (found === MORE) return window.end - window.at + 1;
    if (found === NOT_FOUND) this.#lost = lost;
    else block.addDamage(lost.extend(window, found).toDamage(), found);
    return AGAIN;
  }

  /** The byte at `window.at` is lost already. It stays in the window because the search looks one byte back. */
  #findEndOfDamage(window: Window, block: BlockBuilder, lost: LostRange): number {
    const resync = new Resync(this.#frames, window);
    const found = resync.search(window.at + 1, Infinity);
    if (found === MORE) {
      lost.extend(window, resync.searched - 1);
      return window.end - window.at + 1;
    }
    block.addDamage(lost.extend(window, found === NOT_FOUND ? window.end : found).toDamage(), window.at);
    this.#lost = null;
    return AGAIN;
  }

  #drop(window: Window, block: BlockBuilder, { start, end, unknown }: Dropped): number {
    window.at = Math.min(window.end, end - window.offset);
    const length = window.offset + window.at - start;
    if (length < end - start && !window.ended) return 1;
    this.#dropping = null;
    if (length === end - start) countField(block, start, length, unknown);
    else
      block.addDamage({ ...cutOff(length, end - start), offset: start, length, bytes: new Uint8Array(0) }, window.at);
    return AGAIN;
  }
}

function countField(block: BlockBuilder, offset: number, length: number, unknown: boolean): void {
  if (offset < block.rangeStart) return;
  block.otherBytes += length;
  if (unknown) block.unknownBytes += length;
}

function cutOff(held: number, length?: number): Fault {
  const detail = length === undefined ? "before its length is known" : `after ${held} of its frame's ${length} bytes`;
  return { kind: "data", reason: `The record is cut off: the input ends ${detail}.` };
}
