/** Literals as columns of one row, in the type of whatever they meet. */
import type { DescEnum } from "@bufbuild/protobuf";
import { VALID_STRING } from "../columns/text.ts";
import { type Column, type DataType, fits, NO_CHILDREN, NUMBER_ARRAYS, type NumberKind } from "../columns/types.ts";
import { errorAt } from "../plan/scanner.ts";
import type { Schema } from "../schema/schema.ts";
import { didYouMean } from "../suggest.ts";
import { type Expression, literalOf, onElements } from "./expression.ts";
import { toNumber } from "./kernels/convert.ts";
import { BOOL } from "./kernels/strict.ts";
import type { Literal, Written } from "./syntax.ts";
import { parseDate, parseDuration, parseTimestamp, type Time } from "./time-literals.ts";

export type Scalar = number | bigint | boolean | string | Uint8Array | Time;

export const MIN_INT64 = -(2n ** 63n);
export const MAX_UINT64 = 2n ** 64n - 1n;

export function constant(written: Written, type: DataType, value: Scalar, literal?: Literal): Expression {
  const operation = { kind: "constant", column: columnOf(type, value), literal } as const;
  return { type, nullable: false, lists: [], level: 0, written, operation };
}

export function integerConstant(written: Written, value: bigint, literal?: Literal): Expression {
  return constant(written, { kind: fits("int64", value) ? "int64" : "uint64" }, value, literal);
}

/** A literal in the type that it has when it meets nothing. */
export function bindLiteral(literal: Literal): Expression {
  if (literal.kind === "integer") return integerConstant(literal, literal.value, literal);
  if (literal.kind !== "decimal")
    return constant(literal, literal.kind === "bool" ? BOOL : VALID_STRING, literal.value, literal);
  const value = Number(literal.value);
  if (!Number.isFinite(value)) throw errorAt(literal, "This number is too large for a float64.");
  return constant(literal, { kind: "float64" }, value, literal);
}

/** Converts to a type of number. A decimal is read afresh, since rounding it twice could differ from rounding it once. */
export function asNumber(kind: NumberKind, operand: Expression, written: Written = operand.written): Expression {
  const literal = literalOf(operand);
  if (!literal && operand.type.kind === kind) return operand;
  const from = literal?.kind === "decimal" ? constant(literal, VALID_STRING, literal.value) : operand;
  return onElements(written, { kernel: toNumber(kind) }, [from], { type: { kind } });
}

/** What a literal stands for where it meets a value of this type. Anything else stays as it is. */
export function meet(operand: Expression, type: DataType, schema: Schema): Expression {
  const literal = literalOf(operand);
  const value = literal && valueFor(literal, type, schema);
  return value === undefined ? operand : constant(operand.written, type, value);
}

/** The greatest integer that is at most a number, and whether it is equal. Far outside 64 bits it is only as far. */
export function floorOf(literal: Literal & { kind: "integer" | "decimal" }): { floor: bigint; isWhole: boolean } {
  if (literal.kind === "integer") return { floor: literal.value, isWhole: true };
  const [mantissa, exponent = "0"] = literal.value.replace(/^-/, "").split(/e/i);
  const [whole, fraction = ""] = mantissa.split(".");
  const digits = (whole + fraction).replace(/^0+/, "");
  const point = Math.min(Math.max(digits.length - fraction.length + Number(exponent), 0), 21);
  const magnitude = BigInt(digits.slice(0, point).padEnd(point, "0"));
  const isWhole = !/[1-9]/.test(digits.slice(point));
  return { floor: literal.value.startsWith("-") ? -magnitude - (isWhole ? 0n : 1n) : magnitude, isWhole };
}

function valueFor(literal: Literal, type: DataType, schema: Schema): Scalar | undefined {
  if (literal.kind === "integer") {
    const kind = type.kind === "enum" ? "int32" : type.kind;
    return /^u?int/.test(kind) && fits(kind as NumberKind, literal.value) ? literal.value : undefined;
  }
  if (literal.kind !== "text") return undefined;
  switch (type.kind) {
    case "string":
    case "bytes":
      return literal.value;
    case "enum":
      return numberNamed(literal, type.typeName, (schema.registry.getEnum(type.typeName) as DescEnum).values);
    case "oneof":
      return numberNamed(
        literal,
        "The oneof",
        Array.from(type.names, ([number, name]) => ({ number, name })),
      );
    case "timestamp":
      return parseTimestamp(literal);
    case "date":
      return parseDate(literal);
    case "duration":
      return parseDuration(literal);
    default:
      return undefined;
  }
}

function numberNamed(literal: Literal, owner: string, values: readonly { name: string; number: number }[]): number {
  const found = values.find(({ name }) => name === literal.value);
  if (found) return found.number;
  const names = values.map(({ name }) => name);
  throw errorAt(literal, `${owner} has nothing called ${literal.text}.${didYouMean(String(literal.value), names)}`);
}

function columnOf(type: DataType, value: Scalar): Column {
  const column = { type, length: 1, nullCount: 0, validity: null, offsets: null, values: null, children: NO_CHILDREN };
  const held = typeof value === "string" ? new TextEncoder().encode(value) : value;
  if (held instanceof Uint8Array) return { ...column, offsets: Int32Array.of(0, held.length), values: held };
  if (typeof held === "boolean") return { ...column, values: Uint8Array.of(Number(held)) };
  if (typeof held === "object") {
    return {
      ...column,
      children: [columnOf({ kind: "int64" }, held.seconds), columnOf({ kind: "int32" }, held.nanos)],
    };
  }
  const { kind } = type;
  if (kind === "int64" || kind === "uint64") return { ...column, values: new NUMBER_ARRAYS[kind]([BigInt(held)]) };
  const array = kind === "uint32" || kind === "float32" || kind === "float64" ? NUMBER_ARRAYS[kind] : Int32Array;
  return { ...column, values: new array([Number(held)]) };
}
