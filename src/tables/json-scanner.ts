/** The tokens of JSON (RFC 8259), from bytes. `JSON.parse` rounds large integers and hides a key that is given twice. */
import { bytesToText, showText, startOf } from "../columns/text.ts";
import { NO_BYTES } from "../framing/bytes.ts";
import { sequenceLength } from "../utf8.ts";
import { WireWriter } from "../wire/writer.ts";
import { isDigit, JsonNumber } from "./json-number.ts";
import { CR, LF, QUOTE, SPACE, TAB } from "./text-input.ts";

/** Enough for messages at their limit of depth, each in a list. */
export const MAX_JSON_DEPTH = 256;

export const END = -1;
export const COMMA = 0x2c;
export const OPEN_LIST = 0x5b;
export const CLOSE_LIST = 0x5d;
export const OPEN_OBJECT = 0x7b;
export const CLOSE_OBJECT = 0x7d;
const COLON = 0x3a;
const BACKSLASH = 0x5c;

export const Token = { NULL: 0, BOOL: 1, NUMBER: 2, STRING: 3, LIST: 4, OBJECT: 5, OTHER: 6 } as const;
export type Token = (typeof Token)[keyof typeof Token];

const TOKENS = Uint8Array.from({ length: 256 }, (_, byte) => {
  const index = ["n", "tf", "-", '"', "[", "{"].findIndex((starts) => starts.includes(String.fromCharCode(byte)));
  return isDigit(byte) ? Token.NUMBER : index < 0 ? Token.OTHER : index;
});
/** The bytes of a string that need a closer look. */
const SPECIAL = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number(byte < SPACE || byte > 0x7f || byte === QUOTE || byte === BACKSLASH),
);
const ESCAPES = Uint8Array.from({ length: 256 }, (_, byte) =>
  '"\\/\b\f\n\r\t'.charCodeAt('"\\/bfnrt'.indexOf(String.fromCharCode(byte))),
);
const encoder = new TextEncoder();
const [NULL, TRUE, FALSE] = ["null", "true", "false"].map((word) => encoder.encode(word));

/** Why a value is bad. It is thrown, but is no `Error`, whose stack would cost more than reading a row. */
export class JsonFault {
  readonly reason: string;

  constructor(reason: string) {
    this.reason = reason;
  }
}

/** Each method that reads a value expects `token` to have found its start. */
export class JsonScanner {
  bytes: Uint8Array = NO_BYTES;
  at = 0;
  end = 0;
  /** How many line ends it has passed. */
  lineEnds = 0;
  /** The last string or key, without its escapes. The next one may overwrite it. */
  text: Uint8Array = NO_BYTES;
  textStart = 0;
  textEnd = 0;
  /** The last number. */
  readonly number = new JsonNumber();
  private readonly unescaped = new WireWriter();

  reset(bytes: Uint8Array, at: number, end: number): void {
    this.bytes = bytes;
    this.at = at;
    this.end = end;
    this.lineEnds = 0;
  }

  /** Passes over white space, and gives the next byte. */
  peek(): number {
    const { bytes, end } = this;
    for (let { at } = this; at < end; at++) {
      const byte = bytes[at];
      if (byte > SPACE || (byte !== SPACE && byte !== LF && byte !== CR && byte !== TAB)) {
        this.at = at;
        return byte;
      }
      if (byte === LF || (byte === CR && (at + 1 === end || bytes[at + 1] !== LF))) this.lineEnds++;
    }
    this.at = end;
    return END;
  }

  /** What the next value is, going by its first byte. */
  token(): Token {
    const byte = this.peek();
    return byte === END ? Token.OTHER : (TOKENS[byte] as Token);
  }

  /** Enters a list or an object, and says whether it holds anything. */
  open(close: number): boolean {
    this.at++;
    if (this.peek() !== close) return true;
    this.at++;
    return false;
  }

  /** Says whether another element or member follows. */
  next(close: number): boolean {
    const byte = this.peek();
    if (byte !== COMMA && byte !== close) throw this.unexpected(`"," or "${String.fromCharCode(close)}"`);
    this.at++;
    return byte === COMMA;
  }

  /** Reads a key into `text`, and its colon. */
  key(unescapes: boolean = true): void {
    if (this.peek() !== QUOTE) throw this.unexpected("a key in double quotes");
    this.string(unescapes);
    if (this.peek() !== COLON) throw this.unexpected('":"');
    this.at++;
  }

  /** Reads a string into `text`. */
  string(unescapes: boolean = true): void {
    const { bytes, end } = this;
    const start = this.at + 1;
    let at = start;
    let isEscaped = false;
    for (;;) {
      while (
        at + 4 <= end &&
        (SPECIAL[bytes[at]] | SPECIAL[bytes[at + 1]] | SPECIAL[bytes[at + 2]] | SPECIAL[bytes[at + 3]]) === 0
      )
        at += 4;
      while (at < end && SPECIAL[bytes[at]] === 0) at++;
      if (at < end && bytes[at] === QUOTE) break;
      isEscaped ||= bytes[at] === BACKSLASH;
      at += this.specialLength(at);
    }
    this.at = at + 1;
    this.text = bytes;
    this.textStart = start;
    this.textEnd = at;
    if (isEscaped && unescapes) this.unescape(start, at);
  }

  /** The last string or key. */
  textBytes(): Uint8Array {
    return this.text.subarray(this.textStart, this.textEnd);
  }

  readNumber(): JsonNumber {
    const end = this.number.read(this.bytes, this.at, this.end);
    if (end < 0) throw this.unexpected("a number");
    this.at = end;
    return this.number;
  }

  bool(): boolean {
    const isTrue = this.bytes[this.at] === TRUE[0];
    this.word(isTrue ? TRUE : FALSE);
    return isTrue;
  }

  null(): void {
    this.word(NULL);
  }

  /** Checks the syntax of the next value. */
  skip(depth: number = 0): void {
    const token = this.token();
    if (token === Token.STRING) this.string(false);
    else if (token === Token.NUMBER) this.readNumber();
    else if (token === Token.BOOL) this.bool();
    else if (token === Token.NULL) this.null();
    else if (token === Token.OTHER) throw this.unexpected("a value");
    else if (depth >= MAX_JSON_DEPTH) throw new JsonFault(`Values nest more than ${MAX_JSON_DEPTH} deep.`);
    else {
      const close = token === Token.LIST ? CLOSE_LIST : CLOSE_OBJECT;
      for (let more = this.open(close); more; more = this.next(close)) {
        if (token === Token.OBJECT) this.key(false);
        this.skip(depth + 1);
      }
    }
  }

  /** The value that starts at `start`, for a message. */
  show(start: number): string {
    const { lineEnds } = this;
    this.at = start;
    const token = this.token();
    this.lineEnds = lineEnds;
    if (token === Token.LIST || token === Token.OBJECT) return token === Token.LIST ? "an array" : "an object";
    const from = this.at;
    this.skip();
    const written = this.bytes.subarray(from, this.at);
    return written.length > 40 ? `${bytesToText(startOf(written, 40))}…` : bytesToText(written);
  }

  unexpected(expected: string): JsonFault {
    if (this.at === this.end) return new JsonFault(`Expected ${expected}, found the end of the input.`);
    const rest = this.bytes.subarray(this.at, Math.min(this.end, this.at + 12));
    const word = /^[\w.+-]+/.exec(bytesToText(rest))?.[0].length ?? (sequenceLength(rest, 0, rest.length) || 1);
    return new JsonFault(`Expected ${expected}, found ${showText(rest.subarray(0, word))}.`);
  }

  private word(word: Uint8Array): void {
    const { bytes, at } = this;
    for (let index = 0; index < word.length; index++) {
      if (at + index >= this.end || bytes[at + index] !== word[index]) throw this.unexpected("a value");
    }
    this.at += word.length;
  }

  /** Of an escape or a character that is not ASCII. */
  private specialLength(at: number): number {
    const { bytes, end } = this;
    const byte = at < end ? bytes[at] : LF;
    if (byte === BACKSLASH && at + 1 < end && ESCAPES[bytes[at + 1]] !== 0) return 2;
    if (byte === BACKSLASH && this.codeUnit(at) >= 0) return 6;
    const length = byte > 0x7f ? sequenceLength(bytes, at, end) : 0;
    if (length > 0) return length;
    this.at = at;
    if (byte === LF || byte === CR) throw new JsonFault("A string is not closed on its line.");
    if (byte > 0x7f) throw new JsonFault("A string is not valid UTF-8.");
    throw new JsonFault(
      `A string has ${byte === BACKSLASH ? "an invalid escape" : "a control character with no escape"}.`,
    );
  }

  /** That of a `\u` escape at `at`, or -1. */
  private codeUnit(at: number): number {
    const { bytes } = this;
    if (at + 6 > this.end || bytes[at] !== BACKSLASH || bytes[at + 1] !== 0x75) return -1;
    let unit = 0;
    for (let index = at + 2; index < at + 6; index++) {
      const letter = (bytes[index] | 0x20) - 0x61;
      if (!isDigit(bytes[index]) && letter >>> 0 > 5) return -1;
      unit = 16 * unit + (isDigit(bytes[index]) ? bytes[index] & 15 : letter + 10);
    }
    return unit;
  }

  private unescape(start: number, end: number): void {
    const { bytes, unescaped } = this;
    unescaped.length = 0;
    // The copy only makes room: no escape is shorter than what it stands for.
    const out = unescaped.raw(bytes, start, end).bytes;
    let to = 0;
    for (let at = start; at < end; ) {
      if (bytes[at] !== BACKSLASH) out[to++] = bytes[at++];
      else if (ESCAPES[bytes[at + 1]] !== 0) {
        out[to++] = ESCAPES[bytes[at + 1]];
        at += 2;
      } else {
        let point = this.codeUnit(at);
        at += 6;
        if (point >> 11 === 0x1b) {
          const second = this.codeUnit(at);
          if (point >= 0xdc00 || second >> 10 !== 0x37) throw new JsonFault("A string has half a surrogate pair.");
          point = 0x10000 + ((point & 0x3ff) << 10) + (second & 0x3ff);
          at += 6;
        }
        to = putCodePoint(out, to, point);
      }
    }
    this.text = out;
    this.textStart = 0;
    this.textEnd = to;
  }
}

function putCodePoint(out: Uint8Array, start: number, point: number): number {
  const more = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  out[start] = more === 0 ? point : (0xff80 >> more) | (point >> (6 * more));
  for (let index = 1; index <= more; index++) out[start + index] = 0x80 | ((point >> (6 * (more - index))) & 0x3f);
  return start + more + 1;
}
