import { type FieldDescriptorProto, FieldDescriptorProto_Type as Type } from "@bufbuild/protobuf/wkt";
import { escapeBytes } from "../escapes.ts";
import type { Parser } from "./parser.ts";

/** Reads a default and spells it as descriptors do. Whether it suits the field is checked after linking. */
export function parseDefault(parser: Parser, field: FieldDescriptorProto): string {
  if (field.typeName) return parser.identifier("the name of an enum value");
  switch (field.type) {
    case Type.STRING:
      return parser.string("a string");
    case Type.BYTES:
      return escapeBytes(parser.bytes("a string"));
    case Type.BOOL:
      return parser.identifier("true or false");
    case Type.FLOAT:
    case Type.DOUBLE:
      return parseFloatDefault(parser);
    default:
      return parseIntegerDefault(parser);
  }
}

function parseFloatDefault(parser: Parser): string {
  const sign = parser.accept("-") ? "-" : "";
  if (parser.accept("nan")) return "nan";
  if (parser.accept("inf")) return `${sign}inf`;
  const value = Number(parser.kind === "float" ? parser.next() : parser.digits("a number"));
  return sign + (Number.isFinite(value) ? value : "inf");
}

function parseIntegerDefault(parser: Parser): string {
  const { start } = parser;
  const sign = parser.accept("-") ? -1n : 1n;
  const digits = parser.digits("an integer");
  if (Number(digits) > 2 ** 64) parser.fail("This number does not fit in 64 bits.", start);
  return String(sign * BigInt(digits));
}
