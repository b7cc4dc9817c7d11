import { utf8Text } from "../columns/text.ts";

const ZERO = 0x30;
const POINT = 0x2e;
const MINUS = 0x2d;
const PLUS = 0x2b;
/** A double holds so many digits exactly, and these powers of ten. */
const EXACT_DIGITS = 15;
const POWERS = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));

/** A number of JSON as it is written, so that an integer of 64 bits stays exact. */
export class JsonNumber {
  isNegative = false;
  /** Whether it has neither a point nor an exponent. */
  isPlain = true;
  /** How many digits it has from the first that is not 0. It is those digits times ten to the `exponent`. */
  digits = 0;
  /** The halves that `toInteger` found, in two's complement. */
  low = 0;
  high = 0;
  private exponent = 0;
  private mantissa = 0;
  private bytes: Uint8Array = new Uint8Array(0);
  private start = 0;
  private end = 0;

  /** Gives where the number ends, or -1 if there is none. */
  read(bytes: Uint8Array, start: number, end: number): number {
    this.isNegative = start < end && bytes[start] === MINUS;
    this.mantissa = this.digits = this.exponent = 0;
    const first = this.isNegative ? start + 1 : start;
    const whole = this.readDigits(bytes, first, end);
    if (whole === first || (bytes[first] === ZERO && whole > first + 1)) return -1;
    let at = whole;
    if (at < end && bytes[at] === POINT) {
      at = this.readDigits(bytes, at + 1, end);
      this.exponent = whole + 1 - at;
      if (at === whole + 1) return -1;
    }
    if (at < end && (bytes[at] | 0x20) === 0x65) at = this.readExponent(bytes, at + 1, end);
    this.isPlain = at === whole;
    this.bytes = bytes;
    this.start = start;
    this.end = at;
    return at;
  }

  /** The nearest double. */
  toDouble(): number {
    const { mantissa, exponent } = this;
    if (this.digits > EXACT_DIGITS || Math.abs(exponent) >= POWERS.length) return Number(this.text());
    const size = exponent < 0 ? mantissa / POWERS[-exponent] : mantissa * POWERS[exponent];
    return this.isNegative ? -size : size;
  }

  /** Sets `low` and `high`, if it is an integer that fits in so many bits. */
  toInteger(bits: 32 | 64, isSigned: boolean): boolean {
    const isShort = this.digits === 0 || (this.isPlain && this.digits <= EXACT_DIGITS);
    if (!isShort && !this.splitDigits()) return false;
    const low = isShort ? this.mantissa >>> 0 : this.low >>> 0;
    const high = isShort ? Math.floor(this.mantissa / 2 ** 32) : this.high >>> 0;
    const isNegative = this.isNegative && this.digits > 0;
    this.low = isNegative ? -low | 0 : low | 0;
    this.high = isNegative ? (low === 0 ? -high : ~high) | 0 : high | 0;
    if (!isSigned) return !isNegative && (bits === 64 || high === 0);
    return this.high < 0 === isNegative && (bits === 64 || this.high === this.low >> 31);
  }

  /** Whether the nearest double loses none of it: it has no more digits than one is written with, and is in range. */
  fitsDouble(): boolean {
    if (this.digits === 0 || (this.digits <= EXACT_DIGITS && Math.abs(this.exponent) < 290)) return true;
    const value = this.toDouble();
    if (!Number.isFinite(value) || value === 0) return false;
    if (this.isPlain) return String(value) === this.text() || BigInt(value) === BigInt(this.text());
    if (this.digits <= 17) return true;
    // `%.20f` writes more digits than are needed, but they are the double's own.
    const written = this.text()
      .replace(/e.*|\D/gi, "")
      .replace(/^0+/, "");
    if (/^0*$/.test(written.slice(17))) return true;
    return written.length <= 100 && value.toExponential(written.length - 1).replace(/e.*|\D/g, "") === written;
  }

  private text(): string {
    return utf8Text(this.bytes.subarray(this.start, this.end));
  }

  private readDigits(bytes: Uint8Array, start: number, end: number): number {
    let at = start;
    if (this.digits === 0) while (at < end && bytes[at] === ZERO) at++;
    const first = at;
    let { mantissa } = this;
    for (; at < end && isDigit(bytes[at]); at++) mantissa = 10 * mantissa + (bytes[at] - ZERO);
    this.mantissa = mantissa;
    this.digits += at - first;
    return at;
  }

  private readExponent(bytes: Uint8Array, start: number, end: number): number {
    const first = start < end && (bytes[start] === MINUS || bytes[start] === PLUS) ? start + 1 : start;
    let power = 0;
    let at = first;
    for (; at < end && isDigit(bytes[at]); at++) power = 10 * power + (bytes[at] - ZERO);
    this.exponent += bytes[start] === MINUS ? -power : power;
    return at === first ? -1 : at;
  }

  /** Sets the halves of its size, if that is whole and below 2^64. */
  private splitDigits(): boolean {
    const { bytes, digits } = this;
    const places = digits + this.exponent;
    if (places > 20 || places < 1) return false;
    let at = this.start;
    while (bytes[at] <= ZERO) at++;
    let billions = 0;
    let rest = 0;
    for (let place = 0; place < places || place < digits; place++) {
      if (place < digits && bytes[at] === POINT) at++;
      const digit = place < digits ? bytes[at++] - ZERO : 0;
      if (place < places - 9) billions = 10 * billions + digit;
      else if (place < places) rest = 10 * rest + digit;
      else if (digit !== 0) return false;
    }
    // The low half is exact in wrapping arithmetic, and a double is near enough to fix the high half.
    const low = (Math.imul(billions, 1e9) + rest) >>> 0;
    const high = Math.round((billions * 1e9 + rest - low) / 2 ** 32);
    this.low = low | 0;
    this.high = high | 0;
    return high < 2 ** 32;
  }
}

export function isDigit(byte: number): boolean {
  return (byte - ZERO) >>> 0 < 10;
}
