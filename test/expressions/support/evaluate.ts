/** A plain evaluator, which works out one value of one row at a time. */
import type { Message } from "../../decoder/support/reference.ts";
import { times } from "../../support/lists.ts";
import * as scalars from "./scalars.ts";
import { BAD, compare, convert, demand, spell, type Time, toFloat, UNSPECIFIED } from "./scalars.ts";
import { type At, COMPARISONS, type Expression, isFloat, isInteger, type Row, type Type } from "./tree.ts";

/** The value of a column in one row, in the form that `rowsOf` gives. */
export function cellOf(node: Expression, row: Row, at: At = []): unknown {
  if (at.length === node.levels.length) return asCell(evaluate(node, row, at), node.type);
  return elements(node, row, at, (next) => cellOf(node, row, next));
}

function asCell(value: unknown, { kind, names, entry }: Type): unknown {
  if (value === null) return null;
  if (entry)
    return (value as Entry[]).map((each) => ({
      key: asCell(each.key, entry.key),
      value: asCell(each.value, entry.value),
    }));
  return kind === "oneof" ? names?.get(value as number) : kind.endsWith("int32") ? Number(value) : value;
}

interface Entry {
  readonly key: unknown;
  readonly value: unknown;
}

/** Visits every element of the list at `at`, so that a failure in any of them counts. */
function elements<T>(node: Expression, row: Row, at: At, visit: (at: At) => T): T[] | null {
  const size = node.levels[at.length].size(row, at);
  if (!size) checkUnused(node, row, at);
  return size === null ? null : times(size, (index) => visit([...at, index]));
}

/** The docs leave open whether a single value fails when the list that it would go with has no element. */
function checkUnused(node: Expression, row: Row, at: At): void {
  try {
    if (node.levels.length <= at.length) evaluate(node, row, at);
    else for (const arg of node.args) if (sharesPlace(arg, node, at)) checkUnused(arg, row, at);
  } catch (error) {
    throw error === BAD ? UNSPECIFIED : error;
  }
}

const sharesPlace = (arg: Expression, node: Expression, at: At) =>
  arg.levels.slice(0, at.length).every((level, depth) => level === node.levels[depth]);

/** `any` where `decisive` is true and `all` where it is false, through the levels below `at`. */
function quantify(node: Expression, row: Row, at: At, decisive: boolean): unknown {
  if (at.length === node.levels.length) return evaluate(node, row, at);
  const values = elements(node, row, at, (next) => quantify(node, row, next, decisive)) ?? [null];
  return values.includes(decisive) ? decisive : values.includes(null) ? null : !decisive;
}

export function evaluate(node: Expression, row: Row, place: At): unknown {
  const { op, args, type } = node;
  const at = place.slice(0, node.levels.length);
  const operand = (index: number) => evaluate(args[index], row, at);
  const list = (index: number) => elements(args[index], row, at, (next) => evaluate(args[index], row, next));
  switch (op) {
    case "literal":
      return node.value;
    case "path":
      return node.read?.(row, at);
    case "alias":
      return operand(0);
    case "default":
      return operand(0) ?? args[0].fallback;
    case "member":
      return evaluate(args[0].member as Expression, row, at);
    case "and":
    case "or": {
      const decisive = op === "or";
      const left = operand(0);
      if (left === decisive) return decisive;
      const right = operand(1);
      return right === decisive ? decisive : left === null ? null : right;
    }
    case "coalesce":
      for (const [index, arg] of args.entries()) {
        const value = operand(index);
        if (value === null) continue;
        if (arg.type.kind === type.kind) return value;
        return isFloat(type) ? toFloat(value, type.kind) : type.kind === "int64" ? convert(value, "int64") : value;
      }
      return null;
    case "is null":
    case "is not null":
      return ((args[0].levels.length > at.length ? list(0) : operand(0)) === null) === (op === "is null");
    case "any":
    case "all":
      return quantify(args[0], row, at, op === "any");
    case "index":
      return list(0)?.[Number(args[1].value)] ?? null;
    case "only": {
      const items = list(0) ?? [];
      demand(items.length < 2);
      return items[0] ?? null;
    }
    case "length": {
      const whole = (args[0].levels.length > at.length ? list(0) : operand(0)) as { length: number } | null;
      return whole === null ? null : BigInt(whole.length);
    }
    case "map": {
      const [keys, values] = [list(0), list(1)];
      demand(!keys?.includes(null));
      return keys?.flatMap((key, i) => (keys.lastIndexOf(key) === i ? [{ key, value: values?.[i] }] : [])) ?? null;
    }
    case "unpack":
      return scalars.packedValue(operand(0) as string, args[1].value as string, at[at.length - 1]);
  }
  const values = args.map((_, index) => operand(index));
  if (!values.includes(null)) return apply(node, values);
  // The docs leave open whether a time that is out of range fails beside a null.
  for (const [index, { type }] of args.entries()) {
    if (values[index] === null || !/timestamp|duration/.test(type.kind)) continue;
    try {
      scalars.validNanos(values[index] as Time, type.kind);
    } catch {
      throw UNSPECIFIED;
    }
  }
  return null;
}

/** An operator or a function of values that are not null. */
function apply(node: Expression, values: unknown[]): unknown {
  const { op, args } = node;
  const [value, second] = values;
  const { type } = args[0];
  const orderWith = (index: number) => compare(value, values[index], type, args[index].type);
  if (COMPARISONS.includes(op)) return op === "!=" ? orderWith(1) !== 0 : op.includes("<=>"[orderWith(1) + 1]);
  const bytes = () => (type.kind === "message" ? (value as Message).bytes : (value as string));
  switch (op) {
    case "not":
      return !value;
    case "in":
    case "not in":
      return values.some((_, index) => index > 0 && orderWith(index) === 0) === (op === "in");
    case "like":
    case "not like":
      return (
        scalars.like(type.names ? spell(value, type) : bytes(), second as string, values[2] as string) ===
        (op === "like")
      );
    case "text":
      return spell(value, type);
    case "bytes":
      return bytes();
    case "hex": {
      if (!isInteger(type)) return Buffer.from(bytes(), "latin1").toString("hex");
      const bits = Number(type.kind.slice(-2));
      return BigInt.asUintN(bits, value as bigint)
        .toString(16)
        .padStart(bits / 4, "0");
    }
    case "json":
      return { json: scalars.protoJson(value, type) };
    case "int32":
    case "int64":
    case "float32":
    case "float64":
      return convert(value, op);
    case "floor":
      return typeof value === "number" ? Math.floor(value) : value;
    case "round":
      return typeof value === "number" ? Math.sign(value) * Math.round(Math.abs(value)) : value;
    case "timestamp":
      return scalars.timestamp(value, second as string);
    case "date":
      return scalars.date(value as Time);
    default:
      return calculate(node, values);
  }
}

const ARITHMETIC: Record<string, (a: number, b: number) => number> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  negate: (a) => -a,
};

function calculate({ op, args, type }: Expression, values: unknown[]): unknown {
  // The operators take bigints as well.
  const result = (operands: unknown[]): unknown => ARITHMETIC[op](...(operands as [number, number]));
  if (isInteger(type)) return convert(result(values), "int64");
  if (isFloat(type)) return toFloat(result(values.map((value) => toFloat(value, type.kind))), type.kind);
  const nanos = values.map((value, index) => scalars.validNanos(value as Time, args[index].type.kind));
  return scalars.timeOf(result(nanos) as bigint, type.kind);
}
