/** The families of types that operators and functions take, and the errors for an operand of another. */
import { childFields, type DataType, type NumberKind } from "../columns/types.ts";
import { errorAt } from "../plan/scanner.ts";
import { type Expression, literalOf } from "./expression.ts";

export type Kind = DataType["kind"];

export const INTEGERS: readonly Kind[] = ["int32", "uint32", "int64", "uint64"];
export const FLOATS: readonly Kind[] = ["float32", "float64"];
export const NUMBERS: readonly Kind[] = [...INTEGERS, ...FLOATS];
export const TIMES: readonly Kind[] = ["timestamp", "duration"];
export const STRINGS: readonly Kind[] = ["string", "bytes", "json"];
export const NAMED: readonly Kind[] = ["enum", "oneof"];
export const SCALARS: readonly Kind[] = [...NUMBERS, ...TIMES, ...STRINGS, ...NAMED, "bool", "date"];

export function isA(kinds: readonly Kind[], { type }: Pick<Expression, "type">): boolean {
  return kinds.includes(type.kind);
}

/** `wanted` starts the error's sentence: "hex() takes bytes". */
export function requireKind(kinds: readonly Kind[], operand: Expression, wanted: string, remedy = ""): Expression {
  if (isA(kinds, operand)) return operand;
  throw errorAt(operand.written, `${wanted}, but ${describe(operand)}.${remedy && ` ${remedy}`}`);
}

/** A clause such as "user.id is a uint32". */
export function describe(operand: Expression): string {
  const { type, lists, written } = operand;
  if (literalOf(operand)?.kind === "text") return `${written.text} is text`;
  const name = type.kind === "struct" ? "message" : type.kind === "enum" ? `enum, ${type.typeName}` : type.kind;
  const article = /^(bytes|json)/.test(name) ? "" : /^[ie]/.test(name) ? "an " : "a ";
  return `${lists.length > 0 ? "each of " : ""}${written.text} is ${article}${name}`;
}

/** Whether two types have the same values, though one may know its strings to be valid and the other not. */
export function isSameType(a: DataType, b: DataType): boolean {
  if (a.kind !== b.kind) return false;
  if ("typeName" in a) return a.typeName === (b as typeof a).typeName;
  if (a.kind === "oneof") return [...a.names].join() === [...(b as typeof a).names].join();
  const [these, those] = [childFields(a), childFields(b)];
  return (
    these.length === those.length &&
    these.every(({ name, type, nullable, original }, index) => {
      const other = those[index];
      // A member is written in its original type, which must hold the values of both.
      if (JSON.stringify(original) !== JSON.stringify(other.original)) return false;
      return name === other.name && nullable === other.nullable && isSameType(type, other.type);
    })
  );
}

/** The float type in which these numbers meet; `undefined` if all are integers. */
export function commonFloat(operands: readonly Expression[]): NumberKind | undefined {
  const typed = operands.filter((operand) => !literalOf(operand)).map(({ type }) => type.kind);
  if (typed.includes("float32") && !typed.includes("float64")) return "float32";
  return operands.some((operand) => isA(FLOATS, operand)) ? "float64" : undefined;
}
