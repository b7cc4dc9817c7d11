/** Hashing of rows, for `in` and for the keys of a map. */
import { viewOf, wordsOf } from "../../bytes.ts";
import type { Column, Values } from "../../columns/types.ts";
import { type Floats, isFloat } from "./integers.ts";

/** Random, so that no input can be made to collide. No result depends on it. */
const MULTIPLIER = (Math.random() * 2 ** 32) | 0x40000001;

/** The rows of a column as keys, which are equal where `=` says so. */
export interface Keys {
  /** Its high bits are the well mixed ones. */
  hash(row: number): number;
  /** `other` must be of a column with the same layout. */
  equals(row: number, other: this, otherRow: number): boolean;
}

function mix(hash: number, word: number): number {
  const product = Math.imul(hash ^ word, MULTIPLIER);
  return Math.imul(product ^ (product >>> 15), 0x9e3779b1);
}

class WordKeys implements Keys {
  readonly #words: Int32Array;
  readonly #width: number;

  constructor(words: Int32Array, width: number) {
    this.#words = words;
    this.#width = width;
  }

  hash(row: number): number {
    let hash = 0;
    for (let at = row * this.#width, end = at + this.#width; at < end; at++) hash = mix(hash, this.#words[at]);
    return hash;
  }

  equals(row: number, other: this, otherRow: number): boolean {
    const width = this.#width;
    for (let at = 0; at < width; at++) {
      if (this.#words[row * width + at] !== other.#words[otherRow * width + at]) return false;
    }
    return true;
  }
}

class TextKeys implements Keys {
  readonly #text: DataView;
  readonly #offsets: Int32Array;

  constructor(text: Values, offsets: Int32Array) {
    this.#text = viewOf(text);
    this.#offsets = offsets;
  }

  hash(row: number): number {
    const text = this.#text;
    const end = this.#offsets[row + 1];
    let at = this.#offsets[row];
    let hash = end - at;
    for (; at + 4 <= end; at += 4) hash = mix(hash, text.getInt32(at, true));
    let rest = 0;
    for (; at < end; at++) rest = (rest << 8) | text.getUint8(at);
    return mix(hash, rest << 8);
  }

  equals(row: number, other: this, otherRow: number): boolean {
    const start = this.#offsets[row];
    const otherStart = other.#offsets[otherRow];
    const size = this.#offsets[row + 1] - start;
    if (size !== other.#offsets[otherRow + 1] - otherStart) return false;
    return compareBytes(this.#text, start, other.#text, otherStart, size) === 0;
  }
}

/** -1, 0 or 1, as the `size` bytes on the left sort before, with or after those on the right. */
export function compareBytes(left: DataView, from: number, right: DataView, rightFrom: number, size: number): number {
  let at = 0;
  for (; at + 4 <= size; at += 4) {
    const a = left.getUint32(from + at);
    const b = right.getUint32(rightFrom + at);
    if (a !== b) return +(a > b) - +(a < b);
  }
  for (; at < size; at++) {
    const a = left.getUint8(from + at);
    const b = right.getUint8(rightFrom + at);
    if (a !== b) return +(a > b) - +(a < b);
  }
  return 0;
}

export function keysOf(column: Column): Keys {
  const { type, length, offsets, values } = column;
  if (!values) return new WordKeys(timeWords(column), 3);
  if (offsets) return new TextKeys(values, offsets);
  if (type.kind === "bool") return new WordKeys(boolsToInt32(column), 1);
  const numbers = isFloat(column) ? canonicalFloats((values as Floats).slice(0, length)) : values;
  return new WordKeys(wordsOf(numbers), numbers.BYTES_PER_ELEMENT / 4);
}

export function boolsToInt32({ length, values }: Column): Int32Array {
  const numbers = new Int32Array(length);
  for (let row = 0; row < length; row++) numbers[row] = ((values as Uint8Array)[row >>> 3] >>> (row & 7)) & 1;
  return numbers;
}

/** Gives all NaNs the same bits, and both zeros. */
function canonicalFloats(floats: Floats): Floats {
  for (let row = 0; row < floats.length; row++) floats[row] = Number.isNaN(floats[row]) ? Number.NaN : floats[row] + 0;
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

/** The least size of a table, so that a few keys seldom collide. */
const ROOMY_SLOTS = 1024;

/** A hash table of the rows of one column, with linear probing. */
export class KeyTable {
  readonly #keys: Keys;
  readonly #slots: Int32Array;
  readonly #shift: number;

  /** It has room for `capacity` rows. */
  constructor(keys: Keys, capacity: number) {
    this.#keys = keys;
    this.#shift = Math.clz32(Math.max(2 * capacity, ROOMY_SLOTS - 1));
    this.#slots = new Int32Array(2 ** (32 - this.#shift)).fill(-1);
  }

  /**
   * Adds a row, and gives the earlier one with the same key that it replaces, or -1. Rows before `first` count as
   * gone, so one table serves for many maps and is never cleared.
   */
  add(row: number, first: number): number {
    const slot = this.#find(this.#keys, row, first);
    const earlier = this.#slots[slot];
    this.#slots[slot] = row;
    return earlier >= first ? earlier : -1;
  }

  /** Whether it has the key in a row of another column. */
  has(keys: Keys, row: number): boolean {
    return this.#slots[this.#find(keys, row, 0)] >= 0;
  }

  #find(keys: Keys, row: number, first: number): number {
    const slots = this.#slots;
    let slot = keys.hash(row) >>> this.#shift;
    while (slots[slot] >= first && !keys.equals(row, this.#keys, slots[slot])) slot = (slot + 1) & (slots.length - 1);
    return slot;
  }
}
