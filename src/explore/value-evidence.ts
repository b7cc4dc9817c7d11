import { sequenceLength } from "../utf8.ts";
import { isShortestRun } from "../wire/runs.ts";

/** Magnitudes that measurements have, as powers of two. Integers and random bits mostly fall outside. */
const FLOAT_EXPONENTS = { bias: 127, below: 40, above: 44 };
const DOUBLE_EXPONENTS = { bias: 1023, below: 70, above: 70 };
const QUIET_NAN_32 = 0x7fc00000;
const QUIET_NAN_64 = 0x7ff80000;
/** The share of values that must fit a reading for it to be believed. */
const MOST = 0.9;

/** Whether words of 32 or 64 bits read better as floating-point numbers or as integers. */
export class WordEvidence {
  nonzero = 0;
  #floatLike = 0;
  #small = 0;
  #negative = 0;
  /** A NaN with a sign or a payload, which text formats would not keep. */
  #oddNaN = false;

  add32(word: number): void {
    if (word === 0) return;
    const { bias, below, above } = FLOAT_EXPONENTS;
    const exponent = ((word >>> 23) & 0xff) - bias;
    const special = exponent > bias;
    if (special && (word & 0x7fffff) !== 0 && word !== QUIET_NAN_32) this.#oddNaN = true;
    this.#count(special || (exponent >= -below && exponent <= above), word >> 24);
  }

  add64(low: number, high: number): void {
    if ((low | high) === 0) return;
    const { bias, below, above } = DOUBLE_EXPONENTS;
    const exponent = ((high >>> 20) & 0x7ff) - bias;
    const special = exponent > bias;
    if (special && ((high & 0xfffff) | low) !== 0 && (high !== QUIET_NAN_64 || low !== 0)) this.#oddNaN = true;
    this.#count(special || (exponent >= -below && exponent <= above), high >> 8);
  }

  get areFloats(): boolean {
    return !this.#oddNaN && this.nonzero > 0 && this.#floatLike >= MOST * this.nonzero;
  }

  get areSmallIntegers(): boolean {
    return this.nonzero > 0 && this.#small + this.#negative >= MOST * this.nonzero;
  }

  get areSigned(): boolean {
    return this.#negative > 0 && this.areSmallIntegers;
  }

  #count(floatLike: boolean, topBits: number): void {
    this.nonzero++;
    if (floatLike) this.#floatLike++;
    if (topBits === 0) this.#small++;
    if (topBits === -1) this.#negative++;
  }
}

/**
 * Which readings, other than a message, every payload of a field has allowed so far. A reading that one payload rules
 * out is never tried again, so a field soon costs one scan at most.
 */
export class PayloadEvidence {
  /** The payloads that were not empty, and their size. */
  count = 0;
  bytes = 0;
  shortest = 2 ** 31 - 1;
  longest = 0;
  utf8 = true;
  /** Bytes that text seldom holds. A leading tab or line break is one, as they are also the commonest tags. */
  controls = 0;
  /** Whole varints in their shortest form, so that the numbers say all that the bytes do. */
  varints = true;
  /** Null unless every length is a multiple of the width. */
  words32: WordEvidence | null = new WordEvidence();
  words64: WordEvidence | null = new WordEvidence();
  /** The low halves of `words64`: floats in a run of floats, and noise in a run of doubles. */
  readonly lowHalves = new WordEvidence();

  /**
   * Takes a payload that is not empty. `words` is a view of `bytes`. With `isMessage`, readings that could no longer win
   * are given up unread.
   */
  add(bytes: Uint8Array, words: DataView, start: number, end: number, isMessage: boolean): void {
    const length = end - start;
    this.count++;
    this.bytes += length;
    if (length < this.shortest) this.shortest = length;
    if (length > this.longest) this.longest = length;
    if (!this.utf8 && !this.varints && this.words32 === null) return;
    if (isMessage && this.controls > 0) this.utf8 = this.varints = false;
    if (this.words32 !== null) {
      if (isMessage || length & 3) this.words32 = null;
      if (isMessage || length & 7) this.words64 = null;
    }
    const ascii = this.utf8 && this.#scanText(bytes, words, start, end);
    if (this.varints && !ascii) this.varints = isShortestRun(bytes, start, end);
    if (this.words32) this.#scanWords(this.words32, words, start, end);
  }

  get areText(): boolean {
    return this.utf8 && this.controls <= (1 - MOST) * this.bytes;
  }

  /** Returns whether the payload is ASCII. */
  #scanText(bytes: Uint8Array, words: DataView, start: number, end: number): boolean {
    let ascii = true;
    let at = start;
    while (at + 4 <= end && isPrintable(words.getInt32(at, true))) at += 4;
    for (; at < end; at++) {
      const byte = bytes[at];
      if (byte >= 0x20 && byte < 0x7f) continue;
      if (byte < 0x80) {
        if (at === start || (byte !== 0x09 && byte !== 0x0a && byte !== 0x0d)) this.controls++;
        continue;
      }
      const length = sequenceLength(bytes, at, end);
      if (length === 0) {
        this.utf8 = false;
        this.controls++;
        return false;
      }
      ascii = false;
      at += length - 1;
    }
    return ascii;
  }

  #scanWords(words32: WordEvidence, words: DataView, start: number, end: number): void {
    const { words64, lowHalves } = this;
    for (let at = start, low = 0; at < end; at += 4) {
      const word = words.getInt32(at, true);
      words32.add32(word);
      if (words64 && (at - start) & 4) {
        words64.add64(low, word);
        lowHalves.add32(low);
      }
      low = word;
    }
  }
}

/** Whether all four bytes lie from 0x20 to 0x7e. Any other sets its top bit in one of the two sums. */
function isPrintable(word: number): boolean {
  return (((word - 0x20202020) | (word + 0x01010101)) & 0x80808080) === 0;
}
