/** Expressions as typed trees, and their text. Written from docs/expressions.md, with nothing from src/expressions. */
import type { Item } from "../../decoder/support/reference.ts";
import type { Random } from "../../support/random.ts";

export interface Type {
  /** A kind of column, or `integer` or `decimal` for a literal that takes the type that it meets. */
  readonly kind: string;
  /** Of an enum, a oneof or a message. */
  readonly name?: string;
  readonly names?: ReadonlyMap<number, string>;
  /** Of a map. */
  readonly entry?: { readonly key: Type; readonly value: Type; readonly nullable: boolean };
}

/** The record, then the element at each step of the path of the rows. */
export type Row = readonly { readonly item: Item; readonly index: number }[];

/** An index for each level of list, from the outermost. */
export type At = readonly number[];

/** A level of list. Two lists have one parent if they have the same object here. */
export interface Level {
  readonly nullable: boolean;
  size(row: Row, at: At): number | null;
  /** The call of `unpack` that makes this level. */
  source?: Expression;
}

export interface Expression {
  /** An operator, the name of a function, or `path`, `literal`, `alias`, `negate` or `index`. */
  readonly op: string;
  readonly args: readonly Expression[];
  /** The type of the innermost elements, and whether they can be null. */
  readonly type: Type;
  readonly nullable: boolean;
  readonly levels: readonly Level[];
  /** A path, a literal or an alias as written. */
  readonly text?: string;
  /** A literal's value. */
  readonly value?: unknown;
  /** A path's value. */
  read?(row: Row, at: At): unknown;
  /** What `default` gives in place of a path's null. */
  readonly fallback?: unknown;
  /** For the path of a oneof, what `member` gives. */
  readonly member?: Expression;
}

export const INTEGER_KINDS = ["int32", "uint32", "int64", "uint64"];
export const FLOAT_KINDS = ["float32", "float64"];
export const COMPARISONS = ["=", "!=", "<", "<=", ">", ">="];

export const isInteger = ({ kind }: Type) => kind === "integer" || INTEGER_KINDS.includes(kind);
export const isFloat = ({ kind }: Type) => FLOAT_KINDS.includes(kind);

export function* nodesOf(node: Expression): Generator<Expression> {
  yield node;
  for (const arg of node.args) yield* nodesOf(arg);
}

/** From the loosest to the tightest. */
const OPERATORS = [
  ["or"],
  ["and"],
  ["not"],
  ["is null", "is not null"],
  [...COMPARISONS, "in", "not in", "like", "not like"],
  ["+", "-"],
  ["*", "/"],
  ["negate"],
  ["index"],
];

function tightness({ op }: Expression): number {
  const place = OPERATORS.findIndex((group) => group.includes(op));
  return place < 0 ? OPERATORS.length : place;
}

/** With `random`, parentheses, spaces, case and spellings vary. Without it, only the parentheses that are needed. */
export function print(node: Expression, random?: Random): string {
  const { op, args } = node;
  const own = tightness(node);
  const word = (text: string) => (random?.chance(0.2) ? text.toUpperCase() : text);
  const gap = random?.pick([" ", " ", "", "\n\t"]) ?? " ";
  const operand = (index: number, least: number) => {
    const text = print(args[index], random);
    return tightness(args[index]) < least || random?.chance(0.15) ? `(${text})` : text;
  };
  const listOf = (items: readonly Expression[]) => `(${items.map((item) => print(item, random)).join(`,${gap}`)})`;

  if (node.text !== undefined) return node.text;
  if (op === "and" || op === "or") return `${operand(0, own)} ${word(op)} ${operand(1, own + 1)}`;
  if (op === "not") return `${word(op)} ${operand(0, own)}`;
  if (op.startsWith("is ")) return `${operand(0, own)} ${word(op)}`;
  if (op === "in" || op === "not in") return `${operand(0, own + 1)} ${word(op)}${gap}${listOf(args.slice(1))}`;
  if (op.endsWith("like"))
    return `${operand(0, own + 1)} ${word(op)} ${args[1].text}${args[2] ? ` ${word("escape")} ${args[2].text}` : ""}`;
  if (op === "negate") return `-${operand(0, own)}`;
  if (op === "index") return `${operand(0, own)}[${args[1].text}]`;
  if (own === OPERATORS.length) return word(op) + listOf(args);
  const symbol = (random?.chance(0.3) && { "=": "==", "!=": "<>" }[op]) || op;
  return [operand(0, COMPARISONS.includes(op) ? own + 1 : own), symbol, operand(1, own + 1)].join(gap);
}
