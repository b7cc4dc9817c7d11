import type { DescField } from "@bufbuild/protobuf";
import { fits } from "../columns/types.ts";
import { fieldTypeOf, isNumberType, NUMBER_FORMATS } from "../schema/field-types.ts";
import { didYouMean } from "../suggest.ts";
import type { Key } from "./path.ts";
import { errorAt, type Token } from "./scanner.ts";

/** A key as the bytes that the generated code compares with the value of `field`. */
export function encodeKey(field: DescField, key: Key, token: Token): Uint8Array {
  const type = fieldTypeOf(field);
  const wrong = (wanted: string): Error => errorAt(token, `"${field.name}" has type ${type}, so ${wanted}`);
  if (field.fieldKind !== "scalar" && field.fieldKind !== "enum") {
    throw errorAt(token, `Elements cannot be matched on "${field.name}": it is not a single scalar.`);
  }
  if (!isNumberType(type)) {
    if (key.kind !== "text") throw wrong(`write "${key.value}" in quotes, and keep the shell from taking them.`);
    // It would be encoded as U+FFFD, and match that.
    if (/\p{Surrogate}/u.test(key.value)) throw errorAt(token, "This string holds half of a surrogate pair.");
    return new TextEncoder().encode(key.value);
  }
  const { column, width } = NUMBER_FORMATS[type];
  if (column === "float32" || column === "float64") throw wrong("it cannot be matched exactly.");
  if (column === "bool") {
    if (key.kind !== "word" || !["true", "false"].includes(key.value)) throw wrong("write true or false.");
    return Uint8Array.of(key.value === "true" ? 1 : 0);
  }
  if (key.kind === "integer") {
    if (!fits(column, key.value)) throw wrong(`${key.value} is out of range.`);
    return littleEndian(key.value, width);
  }
  if (!field.enum) throw wrong("write an integer.");
  const named = field.enum.values.find(({ name }) => name === key.value);
  if (named) return littleEndian(BigInt(named.number), width);
  const names = field.enum.values.map(({ name }) => name);
  throw errorAt(token, `${field.enum.typeName} has no value "${key.value}".${didYouMean(key.value, names)}`);
}

function littleEndian(value: bigint, width: number): Uint8Array {
  return new Uint8Array(BigInt64Array.of(value).buffer, 0, width);
}
