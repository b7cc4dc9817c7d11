/** Reads numbers from text, with no string for the usual ones. */
import { utf8Text } from "../../columns/text.ts";
import type { Column } from "../../columns/types.ts";
import { productError } from "./floats.ts";

const PLUS = 0x2b;
const MINUS = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;
const LOWER_E = 0x65;
const LOWER_CASE = 0x20;
/** The powers of ten that a float64 holds exactly. */
const POWERS = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));
/** So many zeros take any integer but 0 beyond 64 bits. */
const MAX_ZEROS = 20;
/** Where float32 would go on after its greatest value. */
const FLOAT32_END = 2 ** 128;

/**
 * A cursor over a column of text. After `read`, its other members describe that row.
 * Those that hold floats start at 0.5, so that V8 need not change the object's layout later.
 */
export class Numeral {
  /** After `toInteger`: the low word of the value, and an estimate of it for `highWord`. */
  low = 0;
  estimate = 0.5;

  readonly #text: Uint8Array;
  readonly #offsets: Int32Array;
  #sign = 1;
  /** The text without sign and white space, and the end of its digits and point. */
  #start = 0;
  #end = 0;
  #digitsEnd = 0;
  /** The digits as one integer, exact below 2^53, and the power of ten that it is multiplied by. */
  #digits = 0.5;
  #scale = 0.5;
  #digitCount = 0;

  constructor({ offsets, values }: Column) {
    this.#text = values as Uint8Array;
    this.#offsets = offsets as Int32Array;
  }

  /** Whether the row is a decimal number: at least one digit, with an optional sign, point and exponent. */
  read(row: number): boolean {
    const text = this.#text;
    let at = this.#offsets[row];
    let end = this.#offsets[row + 1];
    while (at < end && isSpace(text[at])) at++;
    while (at < end && isSpace(text[end - 1])) end--;
    this.#sign = at < end && text[at] === MINUS ? -1 : 1;
    if (at < end && isSign(text[at])) at++;
    this.#start = at;
    this.#end = end;
    let digits = 0;
    let low = 0;
    let point = -1;
    for (; at < end; at++) {
      const digit = text[at] - ZERO;
      if (digit >>> 0 <= 9) {
        digits = digits * 10 + digit;
        low = (Math.imul(low, 10) + digit) | 0;
      } else if (text[at] === POINT && point < 0) point = at;
      else break;
    }
    this.#digits = digits;
    this.low = low;
    this.#digitsEnd = at;
    this.#digitCount = at - this.#start - +(point >= 0);
    this.#scale = point < 0 ? 0 : point + 1 - at;
    return this.#digitCount > 0 && (at === end || this.#readExponent(at));
  }

  #readExponent(start: number): boolean {
    const [text, end] = [this.#text, this.#end];
    let at = start + 1;
    if ((text[start] | LOWER_CASE) !== LOWER_E || at === end) return false;
    const sign = text[at] === MINUS ? -1 : 1;
    if (isSign(text[at]) && ++at === end) return false;
    let exponent = 0;
    for (; at < end; at++) {
      if ((text[at] - ZERO) >>> 0 > 9) return false;
      exponent = exponent * 10 + (text[at] - ZERO);
    }
    this.#scale += sign * exponent;
    return true;
  }

  /** Where `read` found no number: NaN or an infinity if the text names one, and else 0. */
  named(): number {
    if (this.#is("nan")) return Number.NaN;
    return this.#is("inf") || this.#is("infinity") ? this.#sign * Infinity : 0;
  }

  #is(word: string): boolean {
    if (this.#end - this.#start !== word.length) return false;
    for (let at = 0; at < word.length; at++) {
      if ((this.#text[this.#start + at] | LOWER_CASE) !== word.charCodeAt(at)) return false;
    }
    return true;
  }

  /** Whether the number is whole. */
  toInteger(): boolean {
    if (this.#scale !== 0 && !this.#applyScale()) return false;
    this.estimate = this.#sign * this.#digits;
    this.low = Math.imul(this.#sign, this.low);
    return true;
  }

  #applyScale(): boolean {
    let digits = 0;
    let low = 0;
    let wholeDigits = this.#digitCount + Math.min(this.#scale, MAX_ZEROS);
    for (let at = this.#start; at < this.#digitsEnd || wholeDigits > 0; at++) {
      const digit = at < this.#digitsEnd ? this.#text[at] - ZERO : 0;
      if (digit === POINT - ZERO) continue;
      if (wholeDigits-- > 0) {
        digits = digits * 10 + digit;
        low = (Math.imul(low, 10) + digit) | 0;
      } else if (digit !== 0) return false;
    }
    this.#digits = digits;
    this.low = low;
    return true;
  }

  toFloat64(): number {
    const digits = this.#digits;
    const scale = this.#scale;
    if (digits >= 1e21 || Math.abs(scale) >= POWERS.length) return this.#sign * Number(this.#slice(this.#end));
    const power = POWERS[Math.abs(scale) | 0];
    const near = scale < 0 ? digits / power : digits * power;
    // Where both numbers are exact, the result is rounded only once.
    return this.#sign * (digits < 2 ** 53 ? near : this.#corrected(near, power));
  }

  /** Adds what rounding took from the digits and from `near`. That settles all but a number almost halfway. */
  #corrected(near: number, power: number): number {
    const digits = this.#digits;
    const lost = (this.low - (digits | 0)) | 0;
    const rest =
      this.#scale < 0
        ? (digits - near * power - productError(near, power) + lost) / power
        : productError(digits, power) + lost * power;
    const sum = near + rest * (1 + 2 ** -30);
    return sum === near + rest * (1 - 2 ** -30) ? sum : Number(this.#slice(this.#end));
  }

  /** Rounding twice goes wrong only where the float64 is halfway between two float32s. Then the digits decide. */
  toFloat32(): number {
    const size = Math.abs(this.toFloat64());
    const near = Math.min(Math.fround(size), FLOAT32_END);
    const far = 2 * size - near;
    const isHalfway = near !== size && size < FLOAT32_END && Math.fround(far) === far && near + far === 2 * size;
    const order = isHalfway ? this.#compareDigits(size) : 0;
    return this.#sign * Math.fround(order === 0 ? size : order < 0 ? Math.min(near, far) : Math.max(near, far));
  }

  /** `halfway` is a multiple of 2^-150 and no power of ten, so its digits start at the same place as the text's. */
  #compareDigits(halfway: number): number {
    const exact = String(BigInt(halfway * 2 ** 150) * 5n ** 150n);
    const written = this.#slice(this.#digitsEnd).replace(".", "").replace(/^0+/, "");
    const [left, right] = [written.padEnd(exact.length, "0"), exact.padEnd(written.length, "0")];
    return +(left > right) - +(left < right);
  }

  #slice(end: number): string {
    return utf8Text(this.#text.subarray(this.#start, end));
  }
}

function isSpace(byte: number): boolean {
  return byte <= 0x20 && (byte === 0x20 || (byte >= 0x09 && byte <= 0x0d));
}

function isSign(byte: number): boolean {
  return byte === PLUS || byte === MINUS;
}
