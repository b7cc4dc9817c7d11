import { INCOMPLETE, MALFORMED } from "../wire/field-header.ts";
import { type BlockBuilder, DONE, type Framer } from "./block-builder.ts";
import { type FrameKind, FrameReader } from "./frame-reader.ts";
import { CONTROL, controlType, NO_STOP } from "./fstrm.ts";
import { MAX_LOOKAHEAD_BYTES } from "./limits.ts";
import { LostRange } from "./lost-range.ts";
import { MORE, NOT_FOUND, Resync } from "./resync.ts";
import type { BlockOptions, DamageCause, PartialRecord } from "./types.ts";
import type { Window } from "./window.ts";
import {
  AMBIGUOUS_ZEROS,
  EMPTY_FRAME_BYTES,
  endOfZeros,
  isPadding,
  MIN_PADDING_BYTES,
  TORN_BYTES,
  ZEROS,
} from "./zeros.ts";

/** A top-level field that is not needed is dropped as it arrives if it is longer than this. */
const MAX_HELD_FIELD_BYTES = 2 ** 20;
/** Lengths are vouched for this far at a time, so that the frames are still in cache when they are added. */
const STRIDE_BYTES = 2 ** 14;
/** From a step of `scan`: the window has moved or the state has changed, so look again. */
const AGAIN = -1;
/** In place of the position where empty records end: they are damage. */
const NOT_RECORDS = -2;

const WRONG_LENGTH: DamageCause = {
  kind: "data",
  reason: "The frame is damaged: its length does not lead to the next record.",
};

/** A field that is being dropped, by its offsets. */
interface Dropped {
  readonly start: number;
  readonly end: number;
  readonly role: "other" | "unknown";
}

/** Frames records that follow their length, and the top-level fields of one message. */
export class LengthFramer implements Framer {
  readonly #frames: FrameReader;
  readonly #options: BlockOptions;
  /** The lengths of frames before this offset are taken as they are. */
  #trustedUntil: number;
  /** Whether a malformed record puts its length in doubt. */
  readonly #doubts: boolean;
  /** Empty frames before this offset are records. */
  #zerosUntil: number;
  /** The offset after the last malformed record that ended in a zero, where more zeros are the rest of a hole. */
  #holeAt = -1;
  #lost: LostRange | null = null;
  /** Whether `#lost` is still within its run of zeros. */
  #inZeros = false;
  #dropping: Dropped | null = null;
  /** For Frame Streams: the offset after the last control frame or damage, and whether a stream was open there. */
  #stream: { readonly offset: number; readonly isOpen: boolean };

  constructor(kind: FrameKind, options: BlockOptions) {
    this.#frames = new FrameReader(kind, options);
    this.#options = options;
    this.#stream = { offset: options.from?.offset ?? 0, isOpen: false };
    this.#doubts = options.onError === "skip" && kind !== "tfrecord" && !options.trustLengths;
    this.#trustedUntil = this.#doubts ? 0 : Infinity;
    this.#zerosUntil = EMPTY_FRAME_BYTES[kind] && !options.zerosAreRecords ? 0 : Infinity;
  }

  get openFrame(): number | undefined {
    return this.#lost?.offset ?? this.#dropping?.start;
  }

  scan(window: Window, block: BlockBuilder): number {
    for (;;) {
      let wanted: number;
      if (this.#lost && this.#inZeros) wanted = this.#findEndOfZeros(window, block, this.#lost);
      else if (this.#lost) wanted = this.#findEndOfDamage(window, block, this.#lost);
      else if (this.#dropping) wanted = this.#drop(window, block, this.#dropping);
      else {
        this.#addPlainFrames(window, block);
        if (window.offset + window.at >= block.rangeEnd) return DONE;
        if (window.at === window.end) return window.ended ? this.#end(window, block) : 1;
        wanted = this.#oddFrame(window, block);
      }
      if (wanted !== AGAIN) return wanted;
    }
  }

  partial({ data, at, end }: Window): PartialRecord | null {
    const frames = this.#frames;
    if (frames.read(data, at, end) <= end || frames.role !== "element") return null;
    return { data: data.subarray(frames.start, Math.min(frames.end, end)), length: frames.end - frames.start };
  }

  /** The hot loop. It stops at a frame that is not whole, or not beyond doubt. */
  #addPlainFrames(window: Window, block: BlockBuilder): void {
    const { data, end, offset } = window;
    const frames = this.#frames;
    const tagged = frames.kind === "elements" && !this.#options.elements?.fieldFraming;
    const endsInLineFeed = frames.kind === "delimited-newline";
    const stop = Math.max(0, Math.min(end, block.rangeEnd - offset)) | 0;
    const resync = new Resync(frames, window);
    let trusted = Math.max(0, Math.min(end, this.#trustedUntil - offset)) | 0;
    const isPlainDelimited = frames.kind === "delimited" && !this.#doubts;
    let { at } = window;
    while (at < stop) {
      if (isPlainDelimited && offset + at >= block.rangeStart) {
        at = block.addShortDelimited(window, at, stop);
        if (at >= stop) break;
      }
      if (at >= trusted) trusted = resync.inStepUntil(at, Math.min(stop, at + STRIDE_BYTES));
      const next = frames.read(data, at, end);
      if (next < 0 || next > end || frames.role === "control" || (endsInLineFeed && frames.faultOfWhole(data))) break;
      if (at >= trusted && !this.#isPlausible(window, at, next)) break;
      // An empty frame ends in a zero, and so does a record that a hole has cut short.
      if (data[next - 1] === 0 && (frames.start === next || this.#doubts) && this.#judgeZeros(window, at, next) < 0)
        break;
      const start = tagged ? at : frames.start;
      if (offset + at < block.rangeStart && frames.role === "element")
        this.#options.onEarlier?.(data, start, frames.end);
      if (frames.role === "element") block.add(offset + at, start, frames.end, next - at - (frames.end - start));
      else if (frames.role === "tombstone") block.addTombstone(offset + at, next, next - at);
      else {
        this.#options.elements?.onField?.(frames.field.id, frames.field.wireType, offset + at);
        if (frames.role === "context") block.context.append(data.subarray(at, next));
        block.passOver(offset + at, next - at, frames.role);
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
    if (next === MALFORMED) {
      const zeros = endOfZeros(data, at, Math.min(end, at + MIN_PADDING_BYTES)) - at;
      if (zeros === MIN_PADDING_BYTES) return this.#damaged(window, block, ZEROS);
      // The cause must not depend on how much has arrived.
      return zeros === held && !ended ? held + 1 : this.#damaged(window, block, frames.cause);
    }
    if (next === INCOMPLETE) return ended ? this.#damaged(window, block, cutOff(held)) : held + 1;
    if (frames.role === "control" && next <= end) return this.#control(window, block, next);
    const doubted = offset + at >= this.#trustedUntil;
    if (doubted && !this.#isPlausible(window, at, next)) return this.#weigh(window, block, next);
    const fault = next <= end && frames.faultOfWhole(data);
    if (fault) return this.#damaged(window, block, fault);
    if (next <= end)
      return this.#judgeZeros(window, at, next) === MORE ? held + 1 : this.#loseZeros(window, block, next);
    if (ended) return this.#damaged(window, block, cutOff(held, next - at));
    if (next - at > MAX_HELD_FIELD_BYTES && (frames.role === "other" || frames.role === "unknown")) {
      this.#options.elements?.onField?.(frames.field.id, frames.field.wireType, offset + at);
      this.#dropping = { start: offset + at, end: offset + next, role: frames.role };
      return AGAIN;
    }
    // A wrong length shows within the lookahead, so there is no need to wait for all that it claims.
    return doubted && held < MAX_LOOKAHEAD_BYTES ? Math.min(next - at, MAX_LOOKAHEAD_BYTES) : next - at;
  }

  /** Passes over a trailer or a control frame, unless it shows that records are missing. A sample need not know that. */
  #control(window: Window, block: BlockBuilder, next: number): number {
    const { data, at, offset, isFixed } = window;
    let fault = this.#frames.faultOfWhole(data);
    if (fault && !fault.isFailedCall) return this.#damaged(window, block, fault);
    if (this.#frames.kind === "fstrm") {
      const [type, wasOpen] = [controlType(data, at), this.#isInStream(window)];
      if (type === CONTROL.start && wasOpen) fault = NO_STOP;
      this.#stream = { offset: offset + next, isOpen: type === CONTROL.start || (wasOpen && type !== CONTROL.stop) };
    }
    if (fault && !isFixed)
      return block.addDamage(new LostRange(window, fault).extend(window, next).toDamage(), next) ? AGAIN : DONE;
    block.passOver(offset + at, next - at, "control");
    window.at = next;
    return AGAIN;
  }

  /** After damage it takes a record to show that, since the damage may have been the STOP frame. */
  #isInStream({ offset, at }: Window): boolean {
    return this.#frames.kind === "fstrm" && (this.#stream.isOpen || offset + at > this.#stream.offset);
  }

  #end(window: Window, block: BlockBuilder): number {
    if (this.#isInStream(window) && !window.isFixed)
      block.addDamage(new LostRange(window, NO_STOP).toDamage(), window.at);
    return DONE;
  }

  /** Whether the frame that was just read looks like a record, as far as it has arrived. */
  #isPlausible({ data, end }: Window, at: number, next: number): boolean {
    const available = Math.min(end, at + MAX_LOOKAHEAD_BYTES);
    return this.#frames.isSound(data, available) && (next > available || this.#frames.hasKnownField(data));
  }

  /** Of the whole frame that was just read: MORE, NOT_RECORDS if zeros in or after it are damage, or else `next`. */
  #judgeZeros(window: Window, at: number, next: number): number {
    const { data, end, offset } = window;
    if (offset + at < this.#zerosUntil) return next;
    const isEmpty = this.#frames.start === next;
    if (!isEmpty && (next - this.#frames.start < TORN_BYTES || endOfZeros(data, next - TORN_BYTES, next) < next))
      return next;
    const from = isEmpty ? at : next;
    const padding = isPadding(window, from);
    if (padding !== false) return padding ? NOT_RECORDS : MORE;
    if (!isEmpty) return next;

    const run = endOfZeros(data, at, end) - at;
    const after = at + run - (run % (next - at));
    if (this.#doubts) {
      // A short hole shows by the broken records on either side of it.
      const verdict =
        offset + at === this.#holeAt
          ? NOT_FOUND
          : new Resync(this.#frames, window).goesOn(after, run < MIN_PADDING_BYTES);
      this.#frames.read(data, at, end);
      if (verdict < 0) return verdict === MORE ? MORE : NOT_RECORDS;
    }
    this.#zerosUntil = offset + after;
    return next;
  }

  #loseZeros(window: Window, block: BlockBuilder, next: number): number {
    const lost = new LostRange(window, AMBIGUOUS_ZEROS);
    if (this.#options.onError !== "skip") return this.#fail(window, block, lost);
    this.#lost = lost.extend(window, next - (EMPTY_FRAME_BYTES[this.#frames.kind] as number));
    this.#inZeros = true;
    return AGAIN;
  }

  /** The next frame's header may begin with zeros, so the last few stay in the window. */
  #findEndOfZeros(window: Window, block: BlockBuilder, lost: LostRange): number {
    const stop = endOfZeros(window.data, window.at, window.end);
    lost.extend(window, Math.max(window.at, stop - (EMPTY_FRAME_BYTES[this.#frames.kind] as number)));
    const found = new Resync(this.#frames, window).afterZeros(window.at + 1, stop);
    if (found === MORE) return window.end - window.at + 1;
    this.#inZeros = false;
    if (found === NOT_FOUND) return AGAIN;
    this.#endDamage(window, block, lost, found);
    return AGAIN;
  }

  #fail(window: Window, block: BlockBuilder, lost: LostRange): number {
    block.addDamage(lost.extend(window, window.end).toDamage(), window.at);
    return DONE;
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
    if (verdict.trusted && window.data[next - 1] === 0) this.#holeAt = window.offset + next;
    if (verdict.trusted) this.#trustedUntil = window.offset + verdict.until;
    else block.addDamage(new LostRange(window, WRONG_LENGTH).extend(window, verdict.until).toDamage(), window.at);
    return AGAIN;
  }

  #damaged(window: Window, block: BlockBuilder, cause: DamageCause): number {
    const lost = new LostRange(window, cause);
    const { onError, elements } = this.#options;
    if (onError !== "skip" || (cause.isCut && elements?.isAnyField)) return this.#fail(window, block, lost);
    const found = new Resync(this.#frames, window).afterOwnFields(window.at, Infinity);
    if (found === MORE) return window.end - window.at + 1;
    if (found === NOT_FOUND) this.#lost = lost;
    else this.#endDamage(window, block, lost, found);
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
    this.#endDamage(window, block, lost, found === NOT_FOUND ? window.end : found);
    return AGAIN;
  }

  /** A frame that seemed cut off, and that records follow after all, only had a wrong length. */
  #endDamage(window: Window, block: BlockBuilder, lost: LostRange, position: number): void {
    const damage = lost.extend(window, position).toDamage();
    block.addDamage(
      damage.isCut && position < window.end ? { ...damage, ...WRONG_LENGTH, isCut: false } : damage,
      position,
    );
    this.#lost = null;
    this.#stream = { offset: window.offset + position, isOpen: false };
  }

  #drop(window: Window, block: BlockBuilder, { start, end, role }: Dropped): number {
    window.at = Math.min(window.end, end - window.offset);
    const length = window.offset + window.at - start;
    if (length < end - start && !window.ended) return 1;
    this.#dropping = null;
    if (length === end - start) block.passOver(start, length, role);
    else
      block.addDamage({ ...cutOff(length, end - start), offset: start, length, bytes: new Uint8Array(0) }, window.at);
    return AGAIN;
  }
}

function cutOff(held: number, length?: number): DamageCause {
  const detail = length === undefined ? "before its length is known" : `after ${held} of its frame's ${length} bytes`;
  return { kind: "data", isCut: true, reason: `The record is cut off: the input ends ${detail}.` };
}
