import type { Advice } from "../advice.ts";
import { WirecolError } from "../errors.ts";
import { MAX_ARROW_DEPTH } from "../limits.ts";

export type Literal =
  | { readonly kind: "text"; readonly value: string }
  | { readonly kind: "integer"; readonly value: bigint }
  /** `true`, `false` or the name of an enum value. */
  | { readonly kind: "word"; readonly value: string };

/** A place in the text of a path, for carets. */
export interface Token {
  readonly path: string;
  readonly at: number;
}

export type Step = Token &
  (
    | { readonly kind: "name"; readonly name: string }
    /** `(full.name)`: an extension, or a type to cast to. */
    | { readonly kind: "fullName"; readonly name: string }
    /** `[literal]`: a map key or a list index. */
    | { readonly kind: "subscript"; readonly literal: Literal }
    | { readonly kind: "match"; readonly field: string; readonly literal: Literal }
    | { readonly kind: "star" }
  );

export interface Path {
  /** As written, without the alias. */
  readonly text: string;
  /** Whether it starts at the record rather than the row. */
  readonly absolute: boolean;
  readonly steps: readonly Step[];
  readonly alias: string | null;
}

/** An error that shows the path with a caret under the fault. */
export function pathError({ path, at }: Token, reason: string, advice: readonly Advice[] = []): WirecolError {
  const indent = " ".repeat([...path.slice(0, at)].length);
  return new WirecolError("argument", `${reason}\n  ${path.replace(/\s/g, " ")}\n  ${indent}^`, {}, { advice });
}

/** A step through a map is two messages deep, and the limits on nesting must hold for the whole path. */
export const MAX_STEPS = MAX_ARROW_DEPTH - 10;

const NAME = /[A-Za-z_]\w*/y;
const FULL_NAME = /\.?[A-Za-z_]\w*(\.[A-Za-z_]\w*)*/y;
const INTEGER = /-?\d+\b/y;
const DOUBLE_QUOTED = /"([^"\\]|\\.)*"/sy;
const SINGLE_QUOTED = /'[^']*'/y;
const AS = /as(\s|$)/y;
const BARE_ALIAS = /[^\s"']\S*/y;

export function parsePath(text: string): Path {
  return new PathParser(text).parse();
}

class PathParser {
  readonly #path: string;
  #at = 0;

  constructor(path: string) {
    this.#path = path;
  }

  parse(): Path {
    const absolute = this.#accept("/");
    const steps: Step[] = [];
    do {
      steps.push(this.#member());
      if (steps.at(-1)?.kind === "star") break;
      while (this.#accept("[")) steps.push(this.#bracket());
    } while (this.#accept("."));
    const text = this.#path.slice(0, this.#at).trim();
    const alias = this.#match(AS) === null ? null : (this.#quoted() ?? this.#expect(BARE_ALIAS, "a column name"));
    if (this.#token().at < this.#path.length) {
      const hint = this.#path[this.#at] === "," ? " Give each path on its own." : "";
      throw pathError(this.#token(), `Expected the end of the path${alias === null ? ' or "as"' : ""}.${hint}`);
    }
    return { text, absolute, steps, alias };
  }

  #member(): Step {
    const token = this.#token();
    if (this.#accept("*")) return { ...token, kind: "star" };
    if (!this.#accept("(")) return { ...token, kind: "name", name: this.#expect(NAME, "a field name") };
    const name = this.#expect(FULL_NAME, "the full name of an extension or a type").replace(/^\./, "");
    this.#close(")");
    return { ...token, kind: "fullName", name };
  }

  #bracket(): Step {
    const token = this.#token();
    const literal = this.#literal();
    const step: Step =
      literal.kind === "word" && this.#accept("=")
        ? { ...token, kind: "match", field: literal.value, literal: this.#literal() }
        : { ...token, kind: "subscript", literal };
    this.#close("]");
    return step;
  }

  #literal(): Literal {
    const text = this.#quoted();
    if (text !== null) return { kind: "text", value: text };
    const digits = this.#match(INTEGER);
    if (digits !== null) return { kind: "integer", value: BigInt(digits) };
    return { kind: "word", value: this.#expect(NAME, "a quoted string, an integer or a name") };
  }

  /** Double quotes take JSON's escapes; single quotes take none. */
  #quoted(): string | null {
    const token = this.#token();
    const raw = this.#match(SINGLE_QUOTED);
    if (raw !== null) return raw.slice(1, -1);
    if (!/["']/.test(this.#path.charAt(token.at))) return null;
    const escaped = this.#match(DOUBLE_QUOTED);
    if (escaped === null) throw pathError(token, "This quote is never closed.");
    try {
      return JSON.parse(escaped) as string;
    } catch {
      throw pathError(token, "This string has an escape or a control character that JSON does not allow.");
    }
  }

  /** Skips white space and gives the place of what follows. */
  #token(): Token {
    while (/\s/.test(this.#path.charAt(this.#at))) this.#at++;
    return { path: this.#path, at: this.#at };
  }

  #accept(symbol: string): boolean {
    const found = this.#path[this.#token().at] === symbol;
    if (found) this.#at++;
    return found;
  }

  #close(symbol: string): void {
    if (!this.#accept(symbol)) throw pathError(this.#token(), `Expected "${symbol}".`);
  }

  #match(pattern: RegExp): string | null {
    pattern.lastIndex = this.#token().at;
    const found = pattern.exec(this.#path)?.[0] ?? null;
    this.#at += found?.length ?? 0;
    return found;
  }

  #expect(pattern: RegExp, what: string): string {
    const found = this.#match(pattern);
    if (found === null) throw pathError(this.#token(), `Expected ${what}.`);
    return found;
  }
}
