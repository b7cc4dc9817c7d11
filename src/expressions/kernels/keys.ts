/** Hash tables of rows, for `in` and for the keys of a map. Keys are equal where `=` says so. */
import { viewOf, wordsOf } from "../../bytes.ts";
import { setBit } from "../../columns/bitmap.ts";
import type { Column, Values } from "../../columns/types.ts";
import { type Floats, isFloat } from "./floats.ts";
import { boolsToInt32 } from "./integers.ts";
import { equalBytes } from "./spans.ts";

/** Random, so that keys which collide in one run do not in the next. No result depends on it. */
const MULTIPLIER = (Math.random() * 2 ** 30) | 0x20000001;
/** The least size of a table, so that a few keys seldom collide. */
const ROOMY_SLOTS = 1024;
/** Among so few keys collisions cost little, so only the ends of a text are hashed. */
const FEW_KEYS = 32;

/** The rows of a column as bytes: between `offsets`, or else `width` for each. */
interface Keys {
  readonly hashes: Int32Array;
  readonly bytes: DataView;
  readonly offsets: Int32Array | null;
  readonly width: number;
}

/** Makes a function that sets the bits of a column's rows that are in `set`, which has the same layout. */
export function setMarker(set: Column): (bits: Uint8Array, column: Column) => void {
  const members = keysOf(set, set.length);
  // Most rows are not in the set, and a sparse table tells so at the first slot.
  const slots = newSlots(4 * set.length);
  for (let row = 0; row < set.length; row++) slots[findSlot(slots, members, 0, members, row)] = row;
  return (bits, column) => {
    const keys = keysOf(column, set.length);
    for (let row = 0; row < column.length; row++) {
      bits[row >>> 3] |= +(slots[findSlot(slots, members, 0, keys, row)] >= 0) << (row & 7);
    }
  };
}

/** Sets the bits of the keys that occur again later in the same one of `lists`. */
export function markReplaced(bits: Uint8Array, lists: Column): void {
  const offsets = lists.offsets as Int32Array;
  let longest = 0;
  for (let list = 0; list < lists.length; list++) longest = Math.max(longest, offsets[list + 1] - offsets[list]);
  if (longest < 2) return;
  const [keys, slots] = [keysOf(lists.children[0], longest), newSlots(longest)];
  for (let list = 0; list < lists.length; list++) {
    for (let first = offsets[list], end = offsets[list + 1], row = first; row < end; row++) {
      const slot = findSlot(slots, keys, first, keys, row);
      if (slots[slot] >= first) setBit(bits, slots[slot]);
      slots[slot] = row;
    }
  }
}

/** A power of two of them, each -1 or a row. */
function newSlots(keyCount: number): Int32Array {
  return new Int32Array(Math.max(ROOMY_SLOTS, 2 ** (32 - Math.clz32(2 * keyCount)))).fill(-1);
}

/**
 * The slot of the `stored` key that equals a row of `keys`, or else a free one. A slot with a row before `first` counts
 * as free, so one table serves for many lists and is never cleared.
 */
function findSlot(slots: Int32Array, stored: Keys, first: number, keys: Keys, row: number): number {
  const hash = keys.hashes[row];
  const mask = slots.length - 1;
  for (let slot = (hash >>> Math.clz32(mask)) & mask; ; slot = (slot + 1) & mask) {
    const other = slots[slot];
    if (other < first || (stored.hashes[other] === hash && areEqual(stored, other, keys, row))) return slot;
  }
}

/** For keys with the same hash. No two single words have that. */
function areEqual(left: Keys, leftRow: number, right: Keys, rightRow: number): boolean {
  const { width, offsets } = left;
  if (!offsets) return width === 4 || equalBytes(left.bytes, leftRow * width, right.bytes, rightRow * width, width);
  const size = offsets[leftRow + 1] - offsets[leftRow];
  const start = (right.offsets as Int32Array)[rightRow];
  if (size !== (right.offsets as Int32Array)[rightRow + 1] - start) return false;
  return equalBytes(left.bytes, offsets[leftRow], right.bytes, start, size);
}

function keysOf(column: Column, tableKeys: number): Keys {
  const { type, length, offsets, values } = column;
  const hashes = new Int32Array(length);
  if (offsets) {
    const bytes = viewOf(values as Values);
    hashTexts(hashes, bytes, offsets, tableKeys <= FEW_KEYS);
    return { hashes, bytes, offsets, width: 0 };
  }
  let numbers = values ?? timeWords(column);
  if (type.kind === "bool") numbers = boolsToInt32(column);
  else if (isFloat(column)) numbers = canonicalFloats((values as Floats).slice(0, length));
  const width = values ? numbers.BYTES_PER_ELEMENT : 12;
  hashWords(hashes, wordsOf(numbers), width >> 2);
  return { hashes, bytes: viewOf(numbers), offsets, width };
}

/** Each step can be undone, and the high bits of the result are the well mixed ones. */
function mix(hash: number, word: number): number {
  const product = Math.imul(hash ^ word, MULTIPLIER);
  return Math.imul(product ^ (product >>> 15), 0x2c1b3c6d);
}

function hashWords(hashes: Int32Array, words: Int32Array, perRow: number): void {
  for (let part = 0; part < perRow; part++) {
    for (let row = 0; row < hashes.length; row++) hashes[row] = mix(hashes[row], words[row * perRow + part]);
  }
}

function hashTexts(hashes: Int32Array, text: DataView, offsets: Int32Array, onlyEnds: boolean): void {
  for (let row = 0; row < hashes.length; row++) {
    const start = offsets[row];
    const end = offsets[row + 1];
    let hash = mix(0, end - start);
    if (end - start < 4) for (let at = start; at < end; at++) hash = mix(hash, text.getUint8(at));
    else {
      hash = mix(mix(hash, text.getInt32(start, true)), text.getInt32(end - 4, true));
      if (!onlyEnds) for (let at = start + 4; at < end - 4; at += 4) hash = mix(hash, text.getInt32(at, true));
    }
    hashes[row] = hash;
  }
}

/** Gives all NaNs the same bits, and both zeros. */
function canonicalFloats(floats: Floats): Floats {
  const words = wordsOf(floats);
  const perRow = floats.BYTES_PER_ELEMENT >> 2;
  for (let row = 0; row < floats.length; row++) {
    if (floats[row] === 0) floats[row] = 0;
    else if (Number.isNaN(floats[row])) words.fill(-1, row * perRow, (row + 1) * perRow);
  }
  return floats;
}

function timeWords({ length, children }: Column): Int32Array {
  const [seconds, nanos] = children.map(({ values }) => wordsOf(values as Values));
  const words = new Int32Array(3 * length);
  for (let row = 0; row < length; row++) {
    words[3 * row] = seconds[2 * row];
    words[3 * row + 1] = seconds[2 * row + 1];
    words[3 * row + 2] = nanos[row];
  }
  return words;
}
