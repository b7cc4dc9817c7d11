import { type ErrorKind, WirecolError } from "../../errors.ts";
import { placeInText, quote } from "../schema-file.ts";

export type TokenKind = "identifier" | "integer" | "float" | "string" | "symbol" | "end";

const NUMBER = /0[xX][\da-fA-F]+|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?/y;
const INTEGER = /^(?:0[xX][\da-fA-F]+|0[0-7]*|[1-9]\d*)$/;
const LINE_END = /[\r\n]/g;
const SPACE = /[\s\u200b]/;

const [TAB, LINE_FEED, RETURN, BLANK, QUOTE, APOSTROPHE, STAR, DOT, SLASH, BACKSLASH] = Array.from(
  "\t\n\r \"'*./\\",
  (c) => c.charCodeAt(0),
);

function isDigit(code: number): boolean {
  return code >= 48 && code <= 57;
}

function isLetter(code: number): boolean {
  return (code >= 97 && code <= 122) || (code >= 65 && code <= 90) || code === 95;
}

/** Splits .proto text into tokens, one at a time. */
export class Lexer {
  kind: TokenKind = "end";
  /** The current token as written. A string keeps its quotes, so it never equals a keyword or a symbol. */
  token = "";
  start = 0;
  /** Where the token before this one ended. */
  previousEnd = 0;
  #end = 0;
  readonly path: string;
  readonly text: string;

  constructor(path: string, text: string) {
    this.path = path;
    this.text = text;
    this.next();
  }

  /** Returns the current token and advances to the next. */
  next(): string {
    const { text, token } = this;
    this.previousEnd = this.#end;
    const start = this.#skipSpace(this.#end);
    const code = text.charCodeAt(start);
    let end = start + 1;
    this.start = start;
    if (start >= text.length) {
      this.kind = "end";
      end = start;
    } else if (isLetter(code)) {
      this.kind = "identifier";
      while (isLetter(text.charCodeAt(end)) || isDigit(text.charCodeAt(end))) end++;
    } else if (isDigit(code) || (code === DOT && isDigit(text.charCodeAt(end)))) {
      end = this.#scanNumber();
    } else if (code === QUOTE || code === APOSTROPHE) {
      end = this.#scanString(code);
    } else if (code > BLANK && code < 127) {
      this.kind = "symbol";
    } else {
      this.#failOnCharacter();
    }
    this.#end = end;
    this.token = text.slice(start, end);
    return token;
  }

  fail(reason: string, offset: number = this.start, kind: ErrorKind = "schema"): never {
    throw new WirecolError(kind, reason, placeInText(this.path, this.text, offset));
  }

  #skipSpace(from: number): number {
    const { text } = this;
    let at = from;
    while (at < text.length) {
      const code = text.charCodeAt(at);
      // Byte-order marks and the no-break spaces of text copied from a web page count as blanks.
      if (code === BLANK || (code >= TAB && code <= RETURN) || (code > 127 && SPACE.test(text[at]))) {
        at++;
      } else if (code === SLASH && text.charCodeAt(at + 1) === SLASH) {
        LINE_END.lastIndex = at;
        at = LINE_END.test(text) ? LINE_END.lastIndex : text.length;
      } else if (code === SLASH && text.charCodeAt(at + 1) === STAR) {
        const close = text.indexOf("*/", at + 2);
        if (close < 0) this.fail("This comment is never closed.", at);
        at = close + 2;
      } else {
        break;
      }
    }
    return at;
  }

  #scanNumber(): number {
    NUMBER.lastIndex = this.start;
    NUMBER.test(this.text);
    const end = NUMBER.lastIndex;
    const digits = this.text.slice(this.start, end);
    this.kind = INTEGER.test(digits) ? "integer" : "float";
    if (this.kind === "float" && /^0\d/.test(digits))
      this.fail("A number that starts with 0 must be an octal integer.");
    const after = this.text.charCodeAt(end);
    if (isLetter(after) || after === DOT) this.fail(`Unexpected "${this.text[end]}" after a number.`, end);
    return end;
  }

  #scanString(delimiter: number): number {
    const { text } = this;
    this.kind = "string";
    for (let at = this.start + 1; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code === delimiter) return at + 1;
      if (code === LINE_FEED || code === RETURN) break;
      if (code === BACKSLASH) at++;
    }
    this.fail("This string is not closed on its line.");
  }

  #failOnCharacter(): never {
    const point = this.text.codePointAt(this.start) ?? 0;
    if (point === 0 || point === 0xfffd) {
      this.fail("This is not UTF-8 text. If the file is in UTF-16 or another encoding, save it as UTF-8.");
    }
    const code = point.toString(16).toUpperCase().padStart(4, "0");
    this.fail(
      `Unexpected character ${quote(String.fromCodePoint(point))} (U+${code}). Outside comments and strings, only ASCII is allowed.`,
    );
  }
}
