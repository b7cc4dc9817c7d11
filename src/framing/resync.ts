/**
 * Finds the frames again after one that looks wrong. Every verdict depends only on the input, never on how much of it
 * has arrived: where more bytes could change it, the answer is MORE. Each position tried costs a bounded amount.
 */
import { WireType } from "../wire/cursor.ts";
import { FieldHeader, INCOMPLETE, MALFORMED } from "../wire/field-header.ts";
import { LF } from "./bytes.ts";
import type { FrameReader } from "./frame-reader.ts";
import { MAX_LOOKAHEAD_BYTES } from "./limits.ts";
import type { Window } from "./window.ts";
import { isPadding } from "./zeros.ts";

export const MORE = -1;
export const NOT_FOUND = -2;
/** What else `#probe` can say of a frame. */
const UNSOUND = -3;
const OUT_OF_SIGHT = -4;

/** This many records in a row show that a position is a boundary. */
const RUN = 3;
const MAX_HOPS = 64;
/** Below a half, since records after a damaged length may be bad too. */
const FAIR_SHARE = 0.25;
const FIELDS_PER_PROBE = 32;
const MAX_OWN_FIELDS = 1024;

export class Resync {
  /** Where `search` stopped when it returned MORE. */
  searched = 0;
  /** Whether `inStepUntil` stopped for want of bytes. */
  #starved = false;
  readonly #frames: FrameReader;
  readonly #window: Window;
  readonly #field = new FieldHeader();

  constructor(frames: FrameReader, window: Window) {
    this.#frames = frames;
    this.#window = window;
  }

  /**
   * A length is believed, with no look inside the record, when the next two frames start with the same tag as its own.
   * Returns the first frame from `from` on of which that cannot be said, or one at or past `limit`.
   */
  inStepUntil(from: number, limit: number): number {
    const { data, end, ended } = this.#window;
    const frames = this.#frames;
    const tagged = frames.kind === "elements";
    let tag = -1;
    let proven = from;
    let previous = from;
    let at = from;
    this.#starved = false;
    while (proven < limit && at - proven < MAX_LOOKAHEAD_BYTES) {
      const next = frames.read(data, at, end);
      if (next === MALFORMED || (next >= 0 && (frames.start === frames.end || frames.role !== "element"))) break;
      if (next === INCOMPLETE || frames.start >= end) {
        this.#starved = !ended;
        break;
      }
      const own = data[tagged ? at : frames.start];
      if (own !== tag && at > from) break;
      tag = own;
      proven = previous;
      previous = at;
      at = next;
    }
    return proven;
  }

  /**
   * Weighs a frame from `at` to `next` that holds no message. If only payloads are bad, its length and those after it
   * lead back to a record, and are to be trusted that far. If the length is wrong, records start elsewhere on the way.
   */
  weigh(at: number, next: number): { readonly trusted: boolean; readonly until: number } | typeof MORE {
    const { data, end, ended } = this.#window;
    const horizon = Math.min(next, at + MAX_LOOKAHEAD_BYTES) + MAX_LOOKAHEAD_BYTES;
    let landing = next;
    let confirmed = false;
    let broken = false;
    for (let hop = 0; hop < MAX_HOPS && landing < horizon; hop++) {
      const after = ended && landing === end ? landing : this.#probe(landing, horizon);
      if (after === MORE) return MORE;
      confirmed = after === landing || (after >= 0 && this.#frames.end > this.#frames.start);
      if (confirmed) break;
      const following = this.#frames.read(data, landing, Math.min(end, horizon));
      if (following > end && following < horizon && !ended) return MORE;
      broken = following < 0 || following > Math.min(end, horizon);
      if (broken) break;
      landing = following;
    }
    if (confirmed && landing === next) return { trusted: true, until: next };
    if (this.inStepUntil(at, at + 1) > at) return { trusted: true, until: next };
    if (this.#starved) return MORE;
    const limit = Math.min(landing, horizon);
    let found = this.afterOwnFields(at, broken ? Infinity : limit);
    if (found >= 0 && confirmed) found = this.#outweighs(found, landing);
    if (found === NOT_FOUND) found = this.search(at + 1, limit, confirmed);
    if (found === MORE) return MORE;
    return found === NOT_FOUND ? { trusted: true, until: landing } : { trusted: false, until: found };
  }

  /** If only its length is damaged, the frame at `at` ends where one of its record's fields does. */
  afterOwnFields(at: number, limit: number): number {
    const { data, end, ended } = this.#window;
    const horizon = Math.min(limit, at + MAX_LOOKAHEAD_BYTES);
    const hasLineFeeds = this.#frames.kind === "delimited-newline";
    // There it may also be the line feed that was hit.
    const claimed = hasLineFeeds ? this.#frames.read(data, at, end) : MALFORMED;
    for (const headerBytes of HEADER_BYTES[this.#frames.kind]) {
      let position = at + headerBytes;
      for (let count = 0; count < MAX_OWN_FIELDS && position < horizon; count++) {
        position = this.#field.read(data, position, Math.min(end, horizon));
        if (position === INCOMPLETE && end < horizon && !ended) return MORE;
        if (position < 0 || position >= horizon) break;
        if (hasLineFeeds && data[position] !== LF && position + 1 !== claimed) continue;
        const verdict = this.#startsRun(position + Number(hasLineFeeds), 1);
        if (verdict !== NOT_FOUND) return verdict;
      }
    }
    return NOT_FOUND;
  }

  /** The frame from `from` to `last` at which records go on after a run of zeros that ends at `last`. */
  afterZeros(from: number, last: number): number {
    const { end, ended } = this.#window;
    if (last === end) return ended ? end : MORE;
    for (let at = from; at <= last; at++) {
      const verdict = this.#startsRun(at, 1);
      if (verdict !== NOT_FOUND) return verdict;
    }
    return NOT_FOUND;
  }

  /** Returns `at` if the input ends there or a sound frame starts there; if `leniently`, also one frame further on. */
  goesOn(at: number, leniently: boolean): number {
    const { data, end, ended } = this.#window;
    const horizon = at + MAX_LOOKAHEAD_BYTES;
    if (at === end && ended) return at;
    const next = this.#frames.read(data, at, end);
    if (next === MALFORMED) return NOT_FOUND;
    if (next === INCOMPLETE || Math.min(next, horizon) > end) return ended ? NOT_FOUND : MORE;
    if (this.#frames.isSound(data, Math.min(end, horizon))) return at;
    return leniently && next <= horizon ? Math.min(this.goesOn(next, false), at) : NOT_FOUND;
  }

  /** The first boundary from `from` up to `limit`. If `limit` seems to be one, an earlier one must outweigh it. */
  search(from: number, limit: number, limitIsBoundary: boolean = false): number {
    const { data, end, ended } = this.#window;
    const { kind } = this.#frames;
    for (let at = from; at < limit; at++) {
      this.searched = at;
      if (at >= end) return ended ? NOT_FOUND : MORE;
      if (kind === "tfrecord") {
        // The top bytes of a length are zero, which spares nearly every checksum.
        if (at + 8 <= end && (data[at + 7] | data[at + 6] | data[at + 5] | data[at + 4]) !== 0) continue;
        const next = this.#frames.read(data, at, end);
        if (next >= 0) return at;
        if (next === INCOMPLETE && !ended) return MORE;
        continue;
      }
      // After its tag, a nested message looks just like a delimited record.
      if (kind === "delimited" && data[at - 1] > 7 && (data[at - 1] & 7) === WireType.DELIMITED) continue;
      if (kind === "delimited-newline" && data[at - 1] !== LF) continue;
      let verdict = this.#startsRun(at, 2);
      // A single record up to the limit may be the last sub-message of the bad one.
      if (verdict >= 0 && limitIsBoundary) {
        verdict = this.#frames.read(data, at, end) < limit ? this.#outweighs(at, limit) : NOT_FOUND;
      }
      if (verdict !== NOT_FOUND) return verdict;
    }
    return NOT_FOUND;
  }

  /**
   * Returns `start` if records make up a fair share of the frames from there to `boundary`. A large bad payload often
   * holds a few lookalikes in a row, and they must not overrule lengths that do lead to a record.
   */
  #outweighs(start: number, boundary: number): number {
    const { data, end } = this.#window;
    let recordBytes = 0;
    let at = start;
    for (let hop = 0; at < boundary && hop < MAX_HOPS; hop++) {
      const verdict = this.#probe(at, start + MAX_LOOKAHEAD_BYTES);
      if (verdict === MORE) return MORE;
      const next = this.#frames.read(data, at, Math.min(end, boundary));
      const reached = next < 0 ? boundary : Math.min(next, boundary);
      if (verdict !== UNSOUND && this.#frames.end > this.#frames.start) recordBytes += reached - at;
      at = reached;
    }
    return recordBytes >= FAIR_SHARE * (at - start) ? start : NOT_FOUND;
  }

  /** Returns `start` if a run of records starts there. One that ends at padding or the end needs only `fewest`. */
  #startsRun(start: number, fewest: number): number {
    const { end, ended } = this.#window;
    let records = 0;
    for (let at = start, hop = 0; hop < MAX_HOPS; hop++) {
      const isLast = (ended && at === end) || (records > 0 && isPadding(this.#window, at));
      if (isLast === undefined) return MORE;
      if (isLast) return records >= fewest ? start : NOT_FOUND;
      at = this.#probe(at, start + MAX_LOOKAHEAD_BYTES);
      if (at === MORE) return MORE;
      if (at < 0) return at === OUT_OF_SIGHT && records > 0 ? start : NOT_FOUND;
      // Empty records prove nothing: any zeros read as such.
      if (this.#frames.end > this.#frames.start && this.#frames.role === "element") records++;
      if (records === 0) break;
      if (records === RUN) return start;
    }
    return NOT_FOUND;
  }

  /** Returns where the frame at `at` ends, if it holds a record. */
  #probe(at: number, horizon: number): number {
    const { data, end, ended } = this.#window;
    const available = Math.min(end, horizon);
    const next = this.#frames.read(data, at, available);
    if (next === MALFORMED || (next >= 0 && !this.#frames.isSound(data, available, FIELDS_PER_PROBE))) return UNSOUND;
    if (next >= 0 && next <= available) return this.#frames.isRecord(data) ? next : UNSOUND;
    if (available === horizon) return OUT_OF_SIGHT;
    return ended ? UNSOUND : MORE;
  }
}

/** The sizes that a frame's header may have had before it was damaged. */
const HEADER_BYTES: Record<FrameReader["kind"], readonly number[]> = {
  delimited: [1, 2, 3, 4],
  "delimited-newline": [1, 2, 3, 4],
  fstrm: [4],
  elements: [2, 3, 4, 5],
  u32be: [4],
  u32le: [4],
  grpc: [5],
  tfrecord: [],
};
