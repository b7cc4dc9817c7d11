/** One line of base64 or hex to bytes. The library routines take strings, and pass over bad characters in silence. */
import { HASH, spaceAt } from "./line-framer.ts";
import type { Framing } from "./names.ts";

export type LineFraming = "base64" | "hex";

export function isLines(framing: Framing): framing is LineFraming {
  return framing === "base64" || framing === "hex";
}

/** Whether the input is lines, each of which holds one record or several. */
export function hasLines(framing: Framing): boolean {
  return isLines(framing) || framing === "base64-delimited" || framing === "grpc-web-text";
}

const INVALID = -1;
const BACKSLASH = 0x5c;
const isX = (byte: number): boolean => (byte | 0x20) === 0x78;
const PAD = 0x3d;

function digitValues(...alphabets: string[]): Int8Array {
  const values = new Int8Array(256).fill(INVALID);
  for (const alphabet of alphabets)
    for (let value = 0; value < alphabet.length; value++) values[alphabet.charCodeAt(value)] = value;
  return values;
}

const LETTERS_AND_DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
const BASE64 = digitValues(`${LETTERS_AND_DIGITS}+/`, `${LETTERS_AND_DIGITS}-_`);
const HEX = digitValues("0123456789abcdef", "0123456789ABCDEF");
const HEX_SEPARATORS = digitValues(":-,");
const QUOTES = digitValues(`"'`);

/** The byte that a sound line starts with, without decoding it. Negative where its spelling takes more than a glance. */
export function firstByteOf(framing: LineFraming, data: Uint8Array, start: number): number {
  if (framing === "base64") {
    const at = QUOTES[data[start]] === INVALID ? start : start + 1;
    return (BASE64[data[at]] << 2) | (BASE64[data[at + 1]] >> 4);
  }
  // Any of the prefixes `0x`, `\x` and `X'` has two characters.
  const at = isX(data[start]) || isX(data[start + 1]) ? start + 2 : start;
  return (HEX[data[at]] << 4) | HEX[data[at + 1]];
}

/** Decodes lines one after another into `output`. */
export class LineDecoder {
  readonly output: Uint8Array;
  length = 0;
  /** Why the last line was refused. */
  complaint = "";
  readonly #framing: LineFraming;
  readonly #inChunks: boolean;

  /** With `inChunks`, base64 may go on after its padding. */
  constructor(framing: LineFraming, inputBytes: number, { inChunks = false } = {}) {
    this.#inChunks = inChunks;
    this.#framing = framing;
    this.output = new Uint8Array(Math.ceil(inputBytes * (framing === "hex" ? 0.5 : 0.75)));
  }

  /** Returns whether the line was sound. One that is `cut` may stop anywhere. */
  decode(data: Uint8Array, start: number, end: number, cut: boolean = false): boolean {
    const before = this.length;
    // SQL writes a blob as X'0a1b'.
    const quote = this.#framing === "hex" && isX(data[start]) && start + 1 < end ? start + 1 : start;
    const quoted = QUOTES[data[quote]] !== INVALID;
    const first = quoted ? quote + 1 : start;
    let at = this.#framing === "hex" ? this.#hex(data, first, end) : this.#base64(data, first, end);
    for (let from = first; this.#inChunks && at > from && at < end && data[at - 1] === PAD; ) {
      from = at;
      at = this.#base64(data, from, end);
    }
    const closed = quoted && at < end && data[at] === data[quote];
    if (closed) at++;
    while (at < end && spaceAt(data, at) > 0) at += spaceAt(data, at);
    if ((cut && at >= end - 2) || ((at >= end || data[at] === HASH) && closed === quoted)) return true;
    this.length = before;
    this.complaint = `The line is not ${this.#framing}: ${this.#describe(data, at, end)}.`;
    return false;
  }

  #describe(data: Uint8Array, at: number, end: number): string {
    if (at >= end) return "its quote is not closed";
    const digits = this.#framing === "hex" ? HEX : BASE64;
    const stray = digits[data[at]] !== INVALID && at + 1 < end && digits[data[at + 1]] === INVALID ? at + 1 : at;
    const byte = data[stray];
    if (digits[byte] !== INVALID) return at + 1 === end ? "it ends in the middle of a byte" : "more follows its end";
    const printable = byte >= 0x20 && byte < 0x7f;
    return `unexpected ${printable ? JSON.stringify(String.fromCharCode(byte)) : `byte 0x${byte.toString(16).padStart(2, "0")}`}`;
  }

  /** Either alphabet, padded or not. Returns where the digits stop. */
  #base64(data: Uint8Array, start: number, end: number): number {
    const { output } = this;
    let { length } = this;
    let at = start;
    for (; at + 4 <= end; at += 4) {
      const bits =
        (BASE64[data[at]] << 18) | (BASE64[data[at + 1]] << 12) | (BASE64[data[at + 2]] << 6) | BASE64[data[at + 3]];
      if (bits < 0) break;
      output[length++] = bits >> 16;
      output[length++] = bits >> 8;
      output[length++] = bits;
    }
    let digits = 0;
    let bits = 0;
    for (; at + digits < end && BASE64[data[at + digits]] !== INVALID; digits++) {
      bits |= BASE64[data[at + digits]] << (18 - 6 * digits);
    }
    if (digits >= 2) {
      output[length++] = bits >> 16;
      if (digits === 3) output[length++] = bits >> 8;
      for (at += digits; digits < 4 && at < end && data[at] === PAD; digits++) at++;
    }
    this.length = length;
    return at;
  }

  /** Pairs of digits, perhaps with separators and `0x`, `\x` or `\\x` between them. Returns where they stop. */
  #hex(data: Uint8Array, start: number, end: number): number {
    const { output } = this;
    let { length } = this;
    let at = start;
    while (at < end) {
      const byte = at + 1 < end ? (HEX[data[at]] << 4) | HEX[data[at + 1]] : INVALID;
      if (byte >= 0) {
        output[length++] = byte;
        at += 2;
      } else if (at + 1 < end && (data[at] === 0x30 || data[at] === BACKSLASH) && isX(data[at + 1])) at += 2;
      else if (at + 2 < end && data[at] === BACKSLASH && data[at + 1] === BACKSLASH && isX(data[at + 2])) at += 3;
      else if (at > start && HEX_SEPARATORS[data[at]] !== INVALID) at++;
      else if (spaceAt(data, at) > 0) at += spaceAt(data, at);
      else break;
    }
    this.length = length;
    return at;
  }
}
