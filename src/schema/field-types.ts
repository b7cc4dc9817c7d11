import { ScalarType } from "@bufbuild/protobuf";
import { WireType } from "../wire/constants.ts";
import type { AnyField } from "./fields.ts";

export interface NumberFormat {
  readonly wireType: WireType;
  /** Bytes for one value while decoding; a bool takes a whole one. */
  readonly width: 1 | 4 | 8;
  readonly zigzag: boolean;
  /** The kind of column that holds it. */
  readonly column: `${"int" | "uint" | "float"}${32 | 64}` | "bool";
}

const { VARINT, FIXED32, FIXED64 } = WireType;

/** The 14 field types that can be packed. */
export const NUMBER_FORMATS = {
  double: { wireType: FIXED64, width: 8, zigzag: false, column: "float64" },
  float: { wireType: FIXED32, width: 4, zigzag: false, column: "float32" },
  int64: { wireType: VARINT, width: 8, zigzag: false, column: "int64" },
  uint64: { wireType: VARINT, width: 8, zigzag: false, column: "uint64" },
  int32: { wireType: VARINT, width: 4, zigzag: false, column: "int32" },
  uint32: { wireType: VARINT, width: 4, zigzag: false, column: "uint32" },
  sint64: { wireType: VARINT, width: 8, zigzag: true, column: "int64" },
  sint32: { wireType: VARINT, width: 4, zigzag: true, column: "int32" },
  fixed64: { wireType: FIXED64, width: 8, zigzag: false, column: "uint64" },
  fixed32: { wireType: FIXED32, width: 4, zigzag: false, column: "uint32" },
  sfixed64: { wireType: FIXED64, width: 8, zigzag: false, column: "int64" },
  sfixed32: { wireType: FIXED32, width: 4, zigzag: false, column: "int32" },
  bool: { wireType: VARINT, width: 1, zigzag: false, column: "bool" },
  enum: { wireType: VARINT, width: 4, zigzag: false, column: "int32" },
} as const satisfies Record<string, NumberFormat>;

export type NumberType = keyof typeof NUMBER_FORMATS;
export type FieldType = NumberType | "string" | "bytes" | "message" | "group";

export function isNumberType(type: FieldType): type is NumberType {
  return type in NUMBER_FORMATS;
}

/** The type of one of the field's values. A map's values are its entries. */
export function fieldTypeOf(field: AnyField): FieldType {
  if (field.fieldKind === "map") return "message";
  if (field.message) return field.delimitedEncoding ? "group" : "message";
  return field.enum ? "enum" : (ScalarType[field.scalar].toLowerCase() as FieldType);
}

/** The wire type of a single, unpacked value. */
export function wireTypeOf(type: FieldType): WireType {
  if (isNumberType(type)) return NUMBER_FORMATS[type].wireType;
  return type === "group" ? WireType.START_GROUP : WireType.DELIMITED;
}
