/** Copies the picked rows of one buffer: a run at a time where they form runs, and else a row at a time. */
import { viewOf, wordsOf } from "../bytes.ts";
import { copyBits, newBitmap } from "./bitmap.ts";
import { type RowPicks, RUN, RUN_WORDS } from "./row-picks.ts";
import type { Values } from "./types.ts";

/** Wide enough that short strings take one step, and so no branch that depends on their length. */
const STEP_BYTES = 16;
/** From this length, making a view to copy from costs less than a loop. */
const BULK_BYTES = 96;

export function gatherBits(bits: Uint8Array, picks: RowPicks): Uint8Array {
  const taken = newBitmap(picks.length);
  if (picks.runs) bitsOfRuns(taken, bits, picks.runs);
  else bitsOfRows(taken, bits, picks.rows);
  return taken;
}

function bitsOfRows(taken: Uint8Array, bits: Uint8Array, rows: Int32Array): void {
  for (let first = 0; first < rows.length; first += 8) {
    const count = Math.min(rows.length - first, 8);
    let byte = 0;
    for (let bit = 0; bit < count; bit++) {
      const row = rows[first + bit];
      if (row >= 0) byte |= ((bits[row >>> 3] >>> (row & 7)) & 1) << bit;
    }
    taken[first >>> 3] = byte;
  }
}

function bitsOfRuns(taken: Uint8Array, bits: Uint8Array, runs: Int32Array): void {
  for (let run = 0, at = 0; run < runs.length; run += RUN_WORDS) {
    const count = runs[run + RUN.count];
    const total = count * runs[run + RUN.times];
    copyBits(taken, at, bits, runs[run + RUN.start], count);
    for (let done = count; done < total; done *= 2) copyBits(taken, at + done, taken, at, Math.min(done, total - done));
    at += total;
  }
}

/** Moves bytes or 32-bit words, which makes no bigints and keeps the bits of a NaN. */
export function gatherNumbers(values: Values, picks: RowPicks): Values {
  const taken = new (values.constructor as new (length: number) => Values)(picks.length);
  const width = values.BYTES_PER_ELEMENT;
  if (picks.runs) copyRuns(taken, values, picks.runs, width);
  else if (width === 8) pairsOfRows(wordsOf(taken), wordsOf(values), picks.rows);
  else wordsOfRows(wordsOf(taken), wordsOf(values), picks.rows);
  return taken;
}

function wordsOfRows(taken: Int32Array, words: Int32Array, rows: Int32Array): void {
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    if (row >= 0) taken[i] = words[row];
  }
}

function pairsOfRows(taken: Int32Array, words: Int32Array, rows: Int32Array): void {
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    if (row < 0) continue;
    taken[2 * i] = words[2 * row];
    taken[2 * i + 1] = words[2 * row + 1];
  }
}

/** Fills `taken` with the offsets of the picked rows, and gives their total, which unlike those cannot wrap around. */
export function gatherOffsets(taken: Int32Array, offsets: Int32Array, picks: RowPicks): number {
  return picks.runs ? offsetsOfRuns(taken, offsets, picks.runs) : offsetsOfRows(taken, offsets, picks.rows);
}

function offsetsOfRows(taken: Int32Array, offsets: Int32Array, rows: Int32Array): number {
  let total = 0;
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    if (row >= 0) total += offsets[row + 1] - offsets[row];
    taken[i + 1] = total;
  }
  return total;
}

function offsetsOfRuns(taken: Int32Array, offsets: Int32Array, runs: Int32Array): number {
  let total = 0;
  for (let run = 0, at = 1; run < runs.length; run += RUN_WORDS) {
    const start = runs[run + RUN.start];
    const end = start + runs[run + RUN.count];
    const size = offsets[end] - offsets[start];
    for (let times = runs[run + RUN.times]; times > 0; times--, total += size) {
      const shift = (total - offsets[start]) | 0;
      if (shift === 0 && end - start >= BULK_BYTES / 4) taken.set(offsets.subarray(start + 1, end + 1), at);
      else for (let row = start + 1, to = at; row <= end; row++) taken[to++] = offsets[row] + shift;
      at += end - start;
    }
  }
  return total;
}

/** The picked rows must have `total` bytes. */
export function gatherBytes(bytes: Uint8Array, offsets: Int32Array, picks: RowPicks, total: number): Uint8Array {
  const taken = new Uint8Array(total);
  // Joining short values costs more than it saves, unless the rows left out are empty and one copy takes all.
  const byRow = !picks.runs && total <= STEP_BYTES * picks.length && total !== offsets[offsets.length - 1];
  if (byRow) bytesOfRows(new ByteCopier(taken, bytes), offsets, picks.rows);
  else copyRuns(taken, bytes, picks.elementRuns(offsets), 1);
  return taken;
}

function bytesOfRows(copier: ByteCopier, offsets: Int32Array, rows: Int32Array): void {
  for (let i = 0, to = 0; i < rows.length; i++) {
    const row = rows[i];
    if (row < 0) continue;
    const length = offsets[row + 1] - offsets[row];
    copier.copy(to, offsets[row], length);
    to += length;
  }
}

/** A run that repeats is copied from its own first copies, twice as much each time. */
function copyRuns(taken: Values, values: Values, runs: Int32Array, width: number): void {
  const copier = new ByteCopier(taken, values);
  const repeater = new ByteCopier(taken, taken);
  for (let run = 0, to = 0; run < runs.length; run += RUN_WORDS) {
    const length = runs[run + RUN.count] * width;
    const total = length * runs[run + RUN.times];
    copier.copy(to, runs[run + RUN.start] * width, length);
    for (let done = length; done < total; done *= 2) repeater.copy(to + done, to, Math.min(done, total - done));
    to += total;
  }
}

/** Fills a buffer from its start to its end. A copy may overrun, since the next one writes over what it left. */
class ByteCopier {
  readonly #target: Uint8Array;
  readonly #targetView: DataView;
  readonly #source: Uint8Array;
  readonly #sourceView: DataView;

  constructor(target: Values, source: Values) {
    this.#target = new Uint8Array(target.buffer, target.byteOffset, target.byteLength);
    this.#targetView = viewOf(target);
    this.#source = new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
    this.#sourceView = viewOf(source);
  }

  copy(to: number, from: number, length: number): void {
    const reach = length + STEP_BYTES;
    if (length >= BULK_BYTES || to + reach > this.#target.length || from + reach > this.#source.length) {
      if (length > 0) this.#target.set(this.#source.subarray(from, from + length), to);
      return;
    }
    const target = this.#targetView;
    const source = this.#sourceView;
    for (let done = 0; done < length; done += STEP_BYTES) {
      const write = (to + done) | 0;
      const read = (from + done) | 0;
      target.setInt32(write, source.getInt32(read, true), true);
      target.setInt32(write + 4, source.getInt32(read + 4, true), true);
      target.setInt32(write + 8, source.getInt32(read + 8, true), true);
      target.setInt32(write + 12, source.getInt32(read + 12, true), true);
    }
  }
}
