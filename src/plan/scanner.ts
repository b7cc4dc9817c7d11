/** The words, quotes and symbols that paths and expressions are made of. */
import type { Advice } from "../advice.ts";
import { WirecolError } from "../errors.ts";

/** A place in the text of a path or an expression, for carets. */
export interface Token {
  readonly source: string;
  readonly at: number;
}

/** An error shows so many characters on either side of its caret. */
const SHOWN_CHARACTERS = 200;

/** An error that shows the text with a caret under the fault. */
export function errorAt({ source, at }: Token, reason: string, advice: readonly Advice[] = []): WirecolError {
  const [from, to] = [Math.max(at - SHOWN_CHARACTERS, 0), at + SHOWN_CHARACTERS];
  const before = (from > 0 ? "…" : "") + source.slice(from, at);
  const line = before + source.slice(at, to) + (to < source.length ? "…" : "");
  const indent = " ".repeat([...before].length);
  return new WirecolError("argument", `${reason}\n  ${line.replace(/\s/g, " ")}\n  ${indent}^`, {}, { advice });
}

export const NAME = /[A-Za-z_]\w*/y;
const SPACE = /\s*/y;

/** A name as a path or an expression must spell it. */
export function quoteName(name: string): string {
  const isPlain = /^[A-Za-z_]\w*$/.test(name) && !/^(not|null|true|false)$/i.test(name);
  return isPlain ? name : `\`${name.replaceAll("`", "``")}\``;
}

export class Scanner {
  readonly #source: string;
  #at = 0;

  constructor(source: string) {
    this.#source = source;
  }

  /** The place of what comes next, after any white space. */
  token(): Token {
    SPACE.lastIndex = this.#at;
    SPACE.test(this.#source);
    this.#at = SPACE.lastIndex;
    return { source: this.#source, at: this.#at };
  }

  /** What has been read from a token on. */
  textFrom({ at }: Token): string {
    return this.#source.slice(at, this.#at).trimEnd();
  }

  /** The next character; empty at the end. */
  next(): string {
    return this.#source.charAt(this.token().at);
  }

  accept(symbol: string): boolean {
    const found = this.next() === symbol;
    if (found) this.#at++;
    return found;
  }

  require(symbol: string): void {
    if (!this.accept(symbol)) throw errorAt(this.token(), `Expected "${symbol}".`);
  }

  /** Tries a sticky pattern on what comes next, and reads nothing. */
  peek(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.token().at;
    return pattern.exec(this.#source);
  }

  match(pattern: RegExp): string | null {
    const found = this.peek(pattern)?.[0] ?? null;
    this.#at += found?.length ?? 0;
    return found;
  }

  expect(pattern: RegExp, what: string): string {
    const found = this.match(pattern);
    if (found === null) throw errorAt(this.token(), `Expected ${what}.`);
    return found;
  }

  /** A string, if one comes next. Double quotes take JSON's escapes; single quotes only a doubled quote. */
  string(): string | null {
    if (this.next() !== '"') return this.quoted("'");
    const token = this.token();
    let end = token.at + 1;
    while (end < this.#source.length && this.#source[end] !== '"') end += this.#source[end] === "\\" ? 2 : 1;
    if (end >= this.#source.length) throw neverClosed(token);
    this.#at = end + 1;
    try {
      return JSON.parse(this.textFrom(token)) as string;
    } catch {
      throw errorAt(token, "This string has an escape or a control character that JSON does not allow.");
    }
  }

  /** The text between two quotes of this kind, if that comes next. A doubled quote stands for one. */
  quoted(quote: "'" | "`"): string | null {
    const token = this.token();
    if (this.#source[token.at] !== quote) return null;
    while (this.#source[this.#at] === quote) {
      this.#at = this.#source.indexOf(quote, this.#at + 1) + 1;
      if (this.#at === 0) throw neverClosed(token);
    }
    return this.#source.slice(token.at + 1, this.#at - 1).replaceAll(quote + quote, quote);
  }
}

function neverClosed(token: Token): WirecolError {
  return errorAt(token, "This quote is never closed.");
}
