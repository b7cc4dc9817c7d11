/** Numbers, bools and enums of the text format, written as the wire format has them. */
import type { DescEnum } from "@bufbuild/protobuf";
import type { FieldType } from "../schema/field-types.ts";
import type { DeclaredField } from "../schema/model.ts";
import { didYouMean } from "../suggest.ts";
import { WireType } from "../wire/cursor.ts";
import type { WireWriter } from "../wire/writer.ts";
import type { TextScanner } from "./text-scanner.ts";

const INTEGER = /^(?:[1-9]\d*|0[0-7]*|0x[\da-f]+)$/i;
const FLOAT = /^(?:(?:0|[1-9]\d*)(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?f?$/i;
const BOOLS = new Map(Object.entries({ true: 1, True: 1, t: 1, false: 0, False: 0, f: 0 }));
const UNSIGNED = new Set(["uint32", "uint64", "fixed32", "fixed64", "bool"]);
const WIDE = new Set(["int64", "uint64", "sint64", "fixed64", "sfixed64"]);
const enumNumbers = new WeakMap<DescEnum, Map<string, number>>();

export function readNumber(scanner: TextScanner, field: DeclaredField, out: WireWriter): void {
  const { type } = field;
  const at = scanner.position;
  const negative = scanner.accept("-");
  const word = scanner.word("a value");
  if (type === "double" || type === "float") {
    const size = floatOf(word);
    if (size === undefined) throw scanner.unexpected("a decimal number", at);
    out[type === "float" ? "float" : "double"](negative ? -size : size);
  } else if (INTEGER.test(word)) {
    const size = BigInt(word[0] === "0" ? word.replace(/^0(?=\d)/, "0o") : word);
    const value = negative ? -size : size;
    if (!fits(type, value) || (negative && UNSIGNED.has(type))) {
      throw scanner.error(`${negative ? "-" : ""}${word} is out of range for ${field.name} (${type}).`, at);
    }
    if (field.enum?.closed && !field.enum.names.has(Number(value))) {
      throw scanner.error(`The closed enum ${field.enum.typeName} has no number ${value}.`, at);
    }
    writeInteger(out, field, value);
  } else if (field.enum && !negative) {
    const numbers = numbersOf(field.desc.enum as DescEnum);
    const value = numbers.get(word);
    if (value === undefined) {
      throw scanner.error(`${field.enum.typeName} has no value "${word}".${didYouMean(word, numbers.keys())}`, at);
    }
    out.varint(value, value >> 31);
  } else {
    const value = type === "bool" && !negative ? BOOLS.get(word) : undefined;
    if (value === undefined) throw scanner.unexpected(type === "bool" ? "true or false" : "an integer", at);
    out.varint(value);
  }
}

function floatOf(word: string): number | undefined {
  if (FLOAT.test(word)) return Number.parseFloat(word);
  if (/^inf(?:inity)?$/i.test(word)) return Number.POSITIVE_INFINITY;
  return /^nan$/i.test(word) ? Number.NaN : undefined;
}

function fits(type: FieldType, value: bigint): boolean {
  if (type === "bool") return value <= 1n;
  const bits = WIDE.has(type) ? 64 : 32;
  return value === (UNSIGNED.has(type) ? BigInt.asUintN(bits, value) : BigInt.asIntN(bits, value));
}

function writeInteger(out: WireWriter, { type, wireType }: DeclaredField, value: bigint): void {
  if (wireType === WireType.FIXED32) out.fixed32(Number(value));
  else if (wireType === WireType.FIXED64) out.fixed64(value);
  else out.varint64(type === "sint32" || type === "sint64" ? (value << 1n) ^ (value >> 63n) : value);
}

function numbersOf(desc: DescEnum): Map<string, number> {
  let numbers = enumNumbers.get(desc);
  if (!numbers) {
    numbers = new Map(desc.values.map(({ name, number }) => [name, number]));
    enumNumbers.set(desc, numbers);
  }
  return numbers;
}
