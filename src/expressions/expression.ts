/** An expression whose type is known, as a tree of kernels over the columns of a plan. */
import { unchargedMemory } from "../columns/take.ts";
import type { Column, DataType, Field } from "../columns/types.ts";
import { errorAt } from "../plan/scanner.ts";
import type { Kernel } from "./kernels/kernel.ts";
import type { Literal, Written } from "./syntax.ts";

export interface ListLevel {
  /** Two levels with one id are the same list, and so have the same offsets. */
  readonly id: string;
  readonly nullable: boolean;
}

/** The type of a column, as that of its innermost values and the lists around them, the outermost first. */
export interface Shape {
  readonly type: DataType;
  readonly nullable: boolean;
  readonly lists: readonly ListLevel[];
}

export interface Expression extends Shape {
  /** The index in the plan's `levels` of the list that has one value of it for each element. */
  readonly level: number;
  readonly written: Written;
  readonly operation: Operation;
}

export type Operation =
  /** A column of the plan. Two with one `id` read the same field. */
  | { readonly kind: "input"; readonly index: number; readonly id: string }
  | { readonly kind: "carried"; readonly index: number }
  /** The bytes of each record. */
  | { readonly kind: "record" }
  /** One value that is not null. A literal can still take the type of what it meets. */
  | { readonly kind: "constant"; readonly column: Column; readonly literal?: Literal }
  | Application;

export interface Application extends KernelUse {
  readonly kind: "apply";
  readonly operands: readonly Expression[];
  /** How many levels of list are taken off the operands before the kernel sees them. */
  readonly depth: number;
}

export interface KernelUse {
  readonly kernel: Kernel;
  readonly takesConstants?: boolean;
  /** Whether an operand's value decides a row, so that the failures of later operands there do not count. */
  readonly decides?: (operand: Column, row: number) => boolean;
}

/** What a kernel gives for each of its rows. By default that is a single value, which is null if an operand is. */
export type Result = Pick<Shape, "type"> & Partial<Shape>;

/** Applies a kernel to each element, through any levels of list. */
export function onElements(written: Written, use: KernelUse, operands: Expression[], result: Result): Expression {
  const nullable = operands.some((operand) => operand.nullable);
  return apply(written, use, operands, commonLists(written, operands), { nullable, lists: [], ...result });
}

/** Applies a kernel to the innermost list of the first operand. */
export function onInnermostList(written: Written, kernel: Kernel, operands: Expression[], result: Result): Expression {
  const [{ lists }] = operands;
  const { nullable } = lists[lists.length - 1];
  return apply(written, { kernel }, operands, lists.slice(0, -1), { nullable, lists: [], ...result });
}

/** A kernel takes its operands as arguments, which lie on the stack. */
const MAX_OPERANDS = 10_000;

/** Works out at once what depends on no data, so that a value that does not fit is an argument error. */
function apply(
  written: Written,
  use: KernelUse,
  operands: readonly Expression[],
  outer: readonly ListLevel[],
  result: Shape,
): Expression {
  if (operands.length > MAX_OPERANDS) {
    throw errorAt(written, `This has more than ${MAX_OPERANDS} operands. To test for many values, write "in (…)".`);
  }
  const level = operands.reduce((deepest, operand) => Math.max(deepest, operand.level), 0);
  const shape = { ...result, lists: [...outer, ...result.lists], level, written };
  const constants = operands.flatMap(({ operation }) => (operation.kind === "constant" ? operation.column : []));
  if (constants.length < operands.length || shape.lists.length > 0) {
    return { ...shape, operation: { kind: "apply", ...use, operands, depth: outer.length } };
  }
  const fail = (row: number, explain: (row: number) => string): never => {
    throw errorAt(written, explain(row));
  };
  const column = use.kernel({ length: 1, memory: unchargedMemory(), fail }, ...constants);
  return { ...shape, operation: { kind: "constant", column: { ...column, type: shape.type } } };
}

/** The lists of the deepest operand, in which those of the others must lie. */
export function commonLists(written: Written, operands: readonly Expression[]): readonly ListLevel[] {
  const deepest = operands.reduce((a, b) => (b.lists.length > a.lists.length ? b : a));
  const stranger = operands.find(({ lists }) => lists.some(({ id }, depth) => id !== deepest.lists[depth].id));
  if (!stranger) return deepest.lists;
  const pair = `${deepest.written.text} and ${stranger.written.text}`;
  const remedy = "Give each its own any() or all(), or take one element, as with [0].";
  throw errorAt(written, `${pair} are different lists, whose elements do not pair up. ${remedy}`);
}

/** The type of a whole column of this shape, from some level of list inwards. */
export function columnType(shape: Shape, depth = 0): Pick<Field, "type" | "nullable"> {
  const list = shape.lists.at(depth);
  if (!list) return { type: shape.type, nullable: shape.nullable };
  return { type: { kind: "list", item: { name: "item", ...columnType(shape, depth + 1) } }, nullable: list.nullable };
}

/** The inverse of `columnType`, given the id of the list at each depth. */
export function shapeOf({ type, nullable }: Pick<Field, "type" | "nullable">, idAt: (depth: number) => string): Shape {
  if (type.kind !== "list") return { type, nullable, lists: [] };
  const inner = shapeOf(type.item, (depth) => idAt(depth + 1));
  return { ...inner, lists: [{ id: idAt(0), nullable }, ...inner.lists] };
}

export function literalOf({ operation }: Expression): Literal | undefined {
  return operation.kind === "constant" ? operation.literal : undefined;
}
