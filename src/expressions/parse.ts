/** A recursive descent parser, with one method for each level of precedence. */
import { readPath } from "../plan/path.ts";
import { errorAt, NAME, quoteName, Scanner, type Token } from "../plan/scanner.ts";
import { remedyForOperator } from "./habits.ts";
import type { Operator } from "./kernels/arithmetic.ts";
import type { Comparison } from "./kernels/compare.ts";
import type { PathSyntax, Syntax, Written } from "./syntax.ts";

/** What the parser must know of the row, since a path wins over a keyword or a pair of parentheses. */
export interface Names {
  /** Whether a path can start with this name, or with this extension, given in its parentheses. */
  has(name: string): boolean;
  /** What a path stands for: itself, unless it starts with an alias or a definition. */
  expand(path: PathSyntax): Syntax;
}

/** One entry of `fields`. */
export interface FieldSyntax {
  readonly syntax: Syntax;
  readonly name: string;
  readonly hasAlias: boolean;
}

/** Together these bound the height of the tree, and so the stack of all that walks it. */
const MAX_NESTING = 100;
const MAX_CHAINED = 500;

const keyword = (words: string): RegExp => new RegExp(`(?:${words})\\b`, "iy");
const [AND, OR, NOT, IS, NULL, IN, LIKE, ESCAPE] = "and or not is null in like escape".split(" ").map(keyword);
const NOT_IN_OR_LIKE = /not\s+(?=(in|like)\b)/iy;
/** The keywords that stand where a path could. */
const OPERAND_KEYWORD = /(not|null|true|false)(?![\w.[])/iy;
/** The rest of a field whose first word is all of its path. */
const LONE_WORD = /\w+\s*($|as\s|\.\s*[^\s\d]|\[)/y;
const CALL = /[A-Za-z_]\w*(?=\s*\()/y;
const IN_PARENTHESES = /\(\s*(\.?([A-Za-z_]\w*)(?:\.[A-Za-z_]\w*)*)\s*\)/y;
const NUMBER = /(-\s*)?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?/iy;
const COMPARISON = /[=!]==|=[<>]|<=|>=|<>|!=|==|[=<>]/y;
const MISSPELLED: Readonly<Record<string, Comparison>> = { "===": "=", "!==": "!=", "=>": ">=", "=<": "<=" };
const SYNONYMS: Readonly<Record<string, Comparison>> = { "<>": "!=", "==": "=" };
const AS = /as(\s|$)/iy;
const BARE_ALIAS = /[^\s"']\S*/y;

export function parseField(source: string, names: Names): FieldSyntax {
  return new Parser(source, names).field();
}

export function parseCondition(source: string, names: Names): Syntax {
  return new Parser(source, names).condition();
}

class Parser {
  readonly #scanner: Scanner;
  readonly #names: Names;
  #nesting = 0;
  #chained = 0;

  constructor(source: string, names: Names) {
    this.#scanner = new Scanner(source);
    this.#names = names;
  }

  field(): FieldSyntax {
    const scanner = this.#scanner;
    const start = scanner.token();
    const word = scanner.peek(LONE_WORD) && scanner.peek(OPERAND_KEYWORD)?.[0];
    const syntax = word && this.#names.has(word) ? this.#path() : this.#or();
    const text = scanner.textFrom(start);
    const alias = scanner.match(AS) && (this.#quotedName() ?? scanner.expect(BARE_ALIAS, "a column name"));
    this.#end(alias === null ? 'an operator, "as" or the end' : "the end. Quote a name that has spaces");
    if (alias === null) this.#refuseQuotedPath(syntax);
    return { syntax, name: alias ?? unquoted(text), hasAlias: alias !== null };
  }

  condition(): Syntax {
    const syntax = this.#or();
    this.#end("an operator or the end of the condition");
    return syntax;
  }

  #quotedName(): string | null {
    return this.#scanner.string() ?? this.#scanner.quoted("`");
  }

  /** SQL puts names in double quotes. Where text makes no sense, taking one as text would quietly give a constant. */
  #refuseQuotedPath(syntax: Syntax): void {
    if (syntax.kind !== "text" || !syntax.text.startsWith('"')) return;
    const { value } = syntax;
    const isName = this.#names.has(value);
    if (!isName && !(/^\w+(\.\w+)+$/.test(value) && this.#names.has(value.split(".")[0]))) return;
    const remedy = `For the field, write ${isName ? quoteName(value) : value}; for the text, use single quotes.`;
    throw errorAt(syntax, `Text in quotes is never a field. ${remedy}`);
  }

  #end(expected: string): void {
    if (this.#scanner.next() !== "") throw this.#unexpected(expected);
  }

  #close(): void {
    if (!this.#scanner.accept(")")) throw this.#unexpected('")"');
  }

  #unexpected(expected: string): Error {
    const remedy = remedyForOperator(this.#scanner);
    return errorAt(this.#scanner.token(), `Expected ${expected}.${remedy ? ` ${remedy}` : ""}`);
  }

  #written(start: Token, caret: Token = start): Written {
    return { ...caret, text: this.#scanner.textFrom(start) };
  }

  #nested(parse: () => Syntax): Syntax {
    if (++this.#nesting > MAX_NESTING) {
      throw errorAt(this.#scanner.token(), `An expression can nest at most ${MAX_NESTING} deep.`);
    }
    const syntax = parse();
    this.#nesting--;
    return syntax;
  }

  /** Applies `link` to its own result for as long as it finds its operator. */
  #chain(first: () => Syntax, link: (left: Syntax, written: () => Written) => Syntax | null): Syntax {
    const start = this.#scanner.token();
    for (let left = first(); ; ) {
      const caret = this.#scanner.token();
      const longer = link(left, () => this.#written(start, caret));
      if (!longer) return left;
      if (++this.#chained > MAX_CHAINED) {
        throw errorAt(caret, `An expression can have at most ${MAX_CHAINED} operators of this kind.`);
      }
      left = longer;
    }
  }

  #or(): Syntax {
    return this.#junction("or", OR, () => this.#junction("and", AND, () => this.#not()));
  }

  #junction(kind: "and" | "or", word: RegExp, operand: () => Syntax): Syntax {
    const start = this.#scanner.token();
    const operands = [operand()];
    const caret = this.#scanner.token();
    while (this.#scanner.match(word)) operands.push(operand());
    return operands.length === 1 ? operands[0] : { kind, operands, ...this.#written(start, caret) };
  }

  #not(): Syntax {
    const start = this.#scanner.token();
    if (!this.#scanner.peek(OPERAND_KEYWORD) || !this.#scanner.match(NOT)) return this.#isNull();
    return { kind: "not", operands: [this.#nested(() => this.#not())], ...this.#written(start) };
  }

  #isNull(): Syntax {
    return this.#chain(
      () => this.#comparison(),
      (operand, written) => {
        if (!this.#scanner.match(IS)) return null;
        const isNegated = this.#scanner.match(NOT) !== null;
        this.#scanner.expect(NULL, `"null". To compare with a value, write "${isNegated ? "!=" : "="}"`);
        this.#refuseQuotedPath(operand);
        return negatedIf(isNegated, { kind: "isNull", operands: [operand], ...written() });
      },
    );
  }

  #comparison(): Syntax {
    const scanner = this.#scanner;
    const start = scanner.token();
    const left = this.#sum();
    const caret = scanner.token();
    const symbol = scanner.match(COMPARISON);
    if (symbol) {
      if (symbol in MISSPELLED) throw errorAt(caret, `There is no "${symbol}". Write "${MISSPELLED[symbol]}".`);
      const operator = SYNONYMS[symbol] ?? (symbol as Comparison);
      return { kind: "compare", operator, operands: [left, this.#sum()], ...this.#written(start, caret) };
    }
    const isNegated = scanner.match(NOT_IN_OR_LIKE) !== null;
    if (scanner.match(IN)) {
      if (!scanner.accept("(")) {
        throw this.#unexpected('"(", as in x in (1, 2). To look in a list, write any(list = value)');
      }
      return negatedIf(isNegated, { kind: "in", operands: [left, ...this.#list()], ...this.#written(start, caret) });
    }
    if (!scanner.match(LIKE)) return left;
    this.#refuseQuotedPath(left);
    return negatedIf(isNegated, { kind: "like", operands: [left], ...this.#pattern(), ...this.#written(start, caret) });
  }

  #pattern(): { pattern: string; escape: string | null } {
    const scanner = this.#scanner;
    const start = scanner.token();
    const pattern = this.#text();
    if (pattern === null) throw this.#unexpected("a pattern in quotes");
    if (!scanner.match(ESCAPE)) return { pattern, escape: null };
    const token = scanner.token();
    const [mark, ...more] = this.#text() ?? "";
    if (mark === undefined || more.length > 0) throw errorAt(token, "Expected one character in quotes.");
    const endsOpen = [...pattern].reduce((isOpen, character) => !isOpen && character === mark, false);
    if (endsOpen) throw errorAt(start, "The pattern ends in its escape character. Double that to match it.");
    return { pattern, escape: mark };
  }

  #sum(): Syntax {
    return this.#arithmetic(/[+-]/y, () => this.#arithmetic(/[*/]/y, () => this.#negation()));
  }

  #arithmetic(symbols: RegExp, operand: () => Syntax): Syntax {
    return this.#chain(operand, (left, written) => {
      const operator = this.#scanner.match(symbols) as Operator | null;
      return operator && { kind: "arithmetic", operator, operands: [left, operand()], ...written() };
    });
  }

  #negation(): Syntax {
    const start = this.#scanner.token();
    if (this.#scanner.peek(NUMBER) || !this.#scanner.accept("-")) return this.#indexed();
    return { kind: "negate", operands: [this.#nested(() => this.#negation())], ...this.#written(start) };
  }

  #indexed(): Syntax {
    return this.#chain(
      () => this.#operand(),
      (operand, written) => {
        // A path has taken all the steps that it can.
        if (operand.kind !== "path" && this.#scanner.accept(".")) {
          const name = this.#scanner.quoted("`") ?? this.#scanner.expect(NAME, "a field name");
          return { kind: "child", name, operands: [operand], ...written() };
        }
        if (!this.#scanner.accept("[")) return null;
        const index = Number(this.#scanner.expect(/\d+/y, "an index from 0"));
        this.#scanner.require("]");
        return { kind: "index", index, operands: [operand], ...written() };
      },
    );
  }

  #operand(): Syntax {
    const scanner = this.#scanner;
    const start = scanner.token();
    const text = this.#text();
    if (text !== null) return { kind: "text", value: text, ...this.#written(start) };
    if (scanner.peek(NUMBER)) return this.#number();
    if (scanner.peek(OPERAND_KEYWORD)) return this.#keyword();
    if (scanner.accept("@")) return this.#carried(start);
    const name = scanner.match(CALL)?.toLowerCase();
    if (name && scanner.accept("(")) {
      const operands = this.#list();
      this.#refuseQuotedPath(operands[0]);
      return { kind: "call", name, operands, ...this.#written(start) };
    }
    if (scanner.next() === "(" && !this.#isFullName()) {
      scanner.accept("(");
      const inner = this.#nested(() => this.#or());
      this.#close();
      return inner;
    }
    if (!scanner.peek(/[A-Za-z_`/*(]/y)) throw this.#unexpected("a field name, a value or a function");
    return this.#path();
  }

  #carried(start: Token): Syntax {
    const scanner = this.#scanner;
    const name = scanner.accept("*") ? null : (scanner.quoted("`") ?? scanner.expect(NAME, "the name of a column"));
    return { kind: "carried", name, ...this.#written(start) };
  }

  #text(): string | null {
    const token = this.#scanner.token();
    const text = this.#scanner.string();
    // It would be encoded as U+FFFD, and match that.
    if (text && /\p{Surrogate}/u.test(text)) throw errorAt(token, "This string holds half of a surrogate pair.");
    return text;
  }

  #number(): Syntax {
    const start = this.#scanner.token();
    const digits = (this.#scanner.match(NUMBER) as string).replace(/\s/g, "");
    if (/[\w.]/.test(start.source.charAt(start.at + this.#scanner.textFrom(start).length))) {
      throw errorAt(start, "This is no number. Write text in quotes, and a name like this in backticks.");
    }
    if (/[.e]/i.test(digits)) return { kind: "decimal", value: digits, ...this.#written(start) };
    const value = Math.abs(Number(digits)) > 2 ** 64 ? null : BigInt(digits);
    if (value === null || value < -(2n ** 63n) || value >= 2n ** 64n) {
      throw errorAt(start, 'This integer does not fit 64 bits. For a float, add ".0".');
    }
    return { kind: "integer", value, ...this.#written(start) };
  }

  #keyword(): Syntax {
    const start = this.#scanner.token();
    const word = this.#scanner.expect(NAME, "a keyword");
    const lower = word.toLowerCase();
    if (lower === "true" || lower === "false")
      return { kind: "bool", value: lower === "true", ...this.#written(start) };
    const field = this.#names.has(word) ? ` For the field, write \`${word}\`.` : "";
    const remedy = lower === "null" ? 'To test for it, write "is null".' : "Put it and its operand in parentheses.";
    throw errorAt(start, `"${word}" cannot stand here. ${remedy}${field}`);
  }

  /** Whether the parentheses that come next hold the name of an extension or a type, rather than an expression. */
  #isFullName(): boolean {
    const [, name, first] = this.#scanner.peek(IN_PARENTHESES) ?? [];
    if (name === undefined) return false;
    if (name.startsWith(".") || this.#names.has(`(${name})`)) return true;
    return !this.#names.has(first) && !/^(true|false|null)$/i.test(name);
  }

  #path(): Syntax {
    const start = this.#scanner.token();
    return this.#names.expand({ kind: "path", ...start, ...readPath(this.#scanner) });
  }

  /** Expressions between commas, and the parenthesis after them. */
  #list(): Syntax[] {
    const items: Syntax[] = [];
    do items.push(this.#nested(() => this.#or()));
    while (this.#scanner.accept(","));
    this.#close();
    return items;
  }
}

function negatedIf(isNegated: boolean, syntax: Syntax): Syntax {
  const { source, at, text } = syntax;
  return isNegated ? { kind: "not", operands: [syntax], source, at, text } : syntax;
}

/** A column that is one name in backticks goes by that name. */
function unquoted(text: string): string {
  const scanner = new Scanner(text);
  const name = scanner.quoted("`");
  return name !== null && scanner.next() === "" ? name : text;
}
