import { MAX_ARROW_DEPTH } from "../limits.ts";
import { errorAt, NAME, Scanner, type Token } from "./scanner.ts";

export type Key =
  | { readonly kind: "text"; readonly value: string }
  | { readonly kind: "integer"; readonly value: bigint }
  /** `true`, `false` or the name of an enum value. */
  | { readonly kind: "word"; readonly value: string };

export type Step = Token &
  (
    | { readonly kind: "name"; readonly name: string }
    /** `(full.name)`: an extension, or a type to cast to. */
    | { readonly kind: "fullName"; readonly name: string }
    /** `[key]`: a map key or a list index. `text` is the path up to its end. */
    | { readonly kind: "subscript"; readonly key: Key; readonly text: string }
    | { readonly kind: "match"; readonly field: string; readonly key: Key; readonly text: string }
    | { readonly kind: "star" }
  );

export interface Path {
  /** As written. */
  readonly text: string;
  /** Whether it starts at the record rather than the row. */
  readonly absolute: boolean;
  readonly steps: readonly Step[];
}

/** A step through a map is two messages deep, and the limits on nesting must hold for the whole path. */
export const MAX_STEPS = MAX_ARROW_DEPTH - 10;

const FULL_NAME = /\.?[A-Za-z_]\w*(\.[A-Za-z_]\w*)*/y;
const INTEGER = /-?\d+\b/y;

/** Parses a text that is one path and nothing more, as that of the rows is. */
export function parsePath(text: string): Path {
  const scanner = new Scanner(text);
  const path = readPath(scanner);
  if (scanner.peek(/as\b/y)) throw errorAt(scanner.token(), 'The path of the rows takes no "as".');
  if (scanner.next() !== "") throw errorAt(scanner.token(), "Expected the end of the path.");
  return path;
}

export function readPath(scanner: Scanner): Path {
  const start = scanner.token();
  const absolute = scanner.accept("/");
  const steps: Step[] = [];
  do {
    steps.push(readMember(scanner));
    if (steps.at(-1)?.kind === "star") break;
    while (scanner.accept("[")) steps.push(readBracket(scanner, start));
  } while (scanner.accept("."));
  return { text: scanner.textFrom(start), absolute, steps };
}

/** The list index that a step gives, if it can be one. */
export function indexOf(step: Step): number | undefined {
  if (step.kind !== "subscript" || step.key.kind !== "integer" || step.key.value < 0n) return undefined;
  return Number(step.key.value);
}

function readMember(scanner: Scanner): Step {
  const token = scanner.token();
  if (scanner.accept("*")) return { ...token, kind: "star" };
  if (!scanner.accept("(")) {
    return { ...token, kind: "name", name: scanner.quoted("`") ?? scanner.expect(NAME, "a field name") };
  }
  const name = scanner.expect(FULL_NAME, "the full name of an extension or a type").replace(/^\./, "");
  scanner.require(")");
  return { ...token, kind: "fullName", name };
}

function readBracket(scanner: Scanner, start: Token): Step {
  const token = scanner.token();
  if (scanner.peek(/[\]*]/y)) throw errorAt(token, "For every element, leave the brackets out.");
  const first = readKey(scanner);
  if (first.kind === "word" && scanner.peek(/[<>!]|==/y)) throw onlyOneMatch(scanner);
  const step =
    first.kind === "word" && scanner.accept("=")
      ? ({ kind: "match", field: first.value, key: readKey(scanner) } as const)
      : ({ kind: "subscript", key: first } as const);
  if (step.kind === "match" && scanner.peek(/(and|or)\b/iy)) throw onlyOneMatch(scanner);
  scanner.require("]");
  return { ...token, ...step, text: scanner.textFrom(start) };
}

function onlyOneMatch(scanner: Scanner): Error {
  return errorAt(scanner.token(), "Brackets take one field=value. Any other condition belongs in a filter.");
}

function readKey(scanner: Scanner): Key {
  const text = scanner.string();
  if (text !== null) return { kind: "text", value: text };
  const digits = scanner.match(INTEGER);
  if (digits !== null) return { kind: "integer", value: BigInt(digits) };
  return { kind: "word", value: scanner.expect(NAME, "a quoted string, an integer or a name") };
}
