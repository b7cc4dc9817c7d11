import type { DescField } from "@bufbuild/protobuf";
import { fieldTypeOf, isNumberType, NUMBER_FORMATS } from "../schema/field-types.ts";
import { didYouMean } from "../suggest.ts";
import { type Literal, pathError, type Token } from "./path.ts";

/** A literal as the bytes that the generated code compares with the value of `field`. */
export function encodeKey(field: DescField, literal: Literal, token: Token): Uint8Array {
  const type = fieldTypeOf(field);
  const wrong = (wanted: string): Error => pathError(token, `"${field.name}" has type ${type}, so ${wanted}`);
  if (field.fieldKind !== "scalar" && field.fieldKind !== "enum") {
    throw pathError(token, `Elements cannot be matched on "${field.name}": it is not a single scalar.`);
  }
  if (!isNumberType(type)) {
    if (literal.kind !== "text")
      throw wrong(`write "${literal.value}" in quotes, and keep the shell from taking them.`);
    // It would be encoded as U+FFFD, and match that.
    if (/\p{Surrogate}/u.test(literal.value)) throw pathError(token, "This string holds half of a surrogate pair.");
    return new TextEncoder().encode(literal.value);
  }
  const { column, width } = NUMBER_FORMATS[type];
  if (column === "float32" || column === "float64") throw wrong("it cannot be matched exactly.");
  if (column === "bool") {
    if (literal.kind !== "word" || !["true", "false"].includes(literal.value)) throw wrong("write true or false.");
    return Uint8Array.of(literal.value === "true" ? 1 : 0);
  }
  if (literal.kind === "integer") {
    const fit = column.startsWith("u") ? BigInt.asUintN : BigInt.asIntN;
    if (fit(width * 8, literal.value) !== literal.value) throw wrong(`${literal.value} is out of range.`);
    return littleEndian(literal.value, width);
  }
  if (!field.enum) throw wrong("write an integer.");
  const named = field.enum.values.find(({ name }) => name === literal.value);
  if (named) return littleEndian(BigInt(named.number), width);
  const names = field.enum.values.map(({ name }) => name);
  throw pathError(token, `${field.enum.typeName} has no value "${literal.value}".${didYouMean(literal.value, names)}`);
}

function littleEndian(value: bigint, width: number): Uint8Array {
  return new Uint8Array(BigInt64Array.of(value).buffer, 0, width);
}
