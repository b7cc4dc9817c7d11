import { bytesToText } from "../columns/text.ts";
import { WirecolError } from "../errors.ts";
import { unescapeBytes } from "../schema/escapes.ts";
import type { WireWriter } from "../wire/writer.ts";

const [LF, CR, HASH, BACKSLASH, MINUS, PLUS] = Array.from("\n\r#\\-+", (symbol) => symbol.charCodeAt(0));
const SPACE = byteClass(/[ \t-\r]/);
const WORD = byteClass(/[\w.]/);
const TYPE_URL = byteClass(/[\w./~!$&()*+,;=%:-]/);
const NUMBER_BEFORE_EXPONENT = /^[\d.]+e$/i;

function byteClass(pattern: RegExp): Uint8Array {
  return Uint8Array.from({ length: 256 }, (_, byte) => Number(pattern.test(String.fromCharCode(byte))));
}

/** The tokens of the text format. It works on bytes, since a string literal need not be UTF-8. */
export class TextScanner {
  /** Always at the start of a token, or at the end. */
  position: number;
  readonly #text: Uint8Array;
  readonly #start: number;

  constructor(text: Uint8Array) {
    this.#text = text;
    this.#start = text[0] === 0xef && text[1] === 0xbb && text[2] === 0xbf ? 3 : 0;
    this.position = this.#start;
    if (text[0] >= 0xfe && text[0] + text[1] === 0xfe + 0xff) throw this.error("The text is UTF-16. Save it as UTF-8.");
    this.#moveTo(this.#start);
  }

  get atEnd(): boolean {
    return this.position >= this.#text.length;
  }

  get atString(): boolean {
    return this.at('"') || this.at("'");
  }

  at(symbol: string): boolean {
    return !this.atEnd && this.#text[this.position] === symbol.charCodeAt(0);
  }

  accept(symbol: string): boolean {
    if (!this.at(symbol)) return false;
    this.#moveTo(this.position + 1);
    return true;
  }

  expect(symbol: string): void {
    if (!this.accept(symbol)) throw this.unexpected(`"${symbol}"`);
  }

  /** A name or an unsigned number. */
  word(expected: string): string {
    const text = this.#text;
    let at = this.position;
    let word = "";
    for (; at < text.length; at++) {
      const byte = text[at];
      if (!WORD[byte] && !((byte === MINUS || byte === PLUS) && NUMBER_BEFORE_EXPONENT.test(word))) break;
      word += String.fromCharCode(byte);
    }
    if (word === "") throw this.unexpected(expected);
    this.#moveTo(at);
    return word;
  }

  /** What stands between `[` and `]`: an extension's name or a type URL. */
  bracketedName(): string {
    let name = "";
    while (!this.atEnd && TYPE_URL[this.#text[this.position]]) {
      name += String.fromCharCode(this.#text[this.position]);
      this.#moveTo(this.position + 1);
    }
    this.expect("]");
    return name;
  }

  /** Appends the bytes of one or more adjacent string literals. */
  string(out: WireWriter): void {
    if (!this.atString) throw this.unexpected("a quoted string");
    const text = this.#text;
    while (this.atString) {
      const quote = text[this.position];
      let at = this.position + 1;
      while (text[at] !== quote) {
        if (at >= text.length || text[at] === LF) throw this.error("The string is not closed on its line.");
        at = text[at] === BACKSLASH ? this.#escapedRun(out, at, quote) : this.#plainRun(out, at, quote);
      }
      this.#moveTo(at + 1);
    }
  }

  unexpected(expected: string, at: number = this.position): WirecolError {
    const rest = bytesToText(this.#text.subarray(at, at + 40));
    const token = /^(?:-?[\w.]+|\\x..|.)/su.exec(rest)?.[0];
    if (token === undefined) return this.error(`Expected ${expected}, found the end of the text.`, at);
    const code = (token.codePointAt(0) as number).toString(16).toUpperCase().padStart(4, "0");
    return this.error(`Expected ${expected}, found ${/^[!-~]/.test(token) ? JSON.stringify(token) : `U+${code}`}.`, at);
  }

  /** Columns count code points. */
  error(reason: string, at: number = this.position): WirecolError {
    const text = this.#text;
    let line = 1;
    let column = 1;
    for (let index = this.#start; index < at; index++) {
      if (text[index] === LF || (text[index] === CR && text[index + 1] !== LF)) {
        line++;
        column = 1;
      } else if ((text[index] & 0xc0) !== 0x80) column++;
    }
    return new WirecolError("data", reason, { line, column });
  }

  #plainRun(out: WireWriter, start: number, quote: number): number {
    const text = this.#text;
    let at = start;
    while (at < text.length && text[at] !== quote && text[at] !== BACKSLASH && text[at] !== LF) at++;
    out.raw(text, start, at);
    return at;
  }

  /** Stops before a byte that is not ASCII, which decoding might not preserve. */
  #escapedRun(out: WireWriter, start: number, quote: number): number {
    const text = this.#text;
    let at = start;
    while (at < text.length && text[at] !== quote && text[at] !== LF && text[at] < 0x80) {
      at += text[at] === BACKSLASH ? 2 : 1;
    }
    const bytes = unescapeBytes(bytesToText(text.subarray(start, at)), "refuse");
    if (!bytes || text[at - 1] >= 0x80) throw this.error("The string has an invalid escape.");
    out.raw(bytes);
    return at;
  }

  /** Goes on past spaces and comments. */
  #moveTo(position: number): void {
    const text = this.#text;
    let at = position;
    while (at < text.length) {
      if (SPACE[text[at]]) at++;
      else if (text[at] !== HASH) break;
      else while (at < text.length && text[at] !== LF && text[at] !== CR) at++;
    }
    this.position = at;
  }
}
