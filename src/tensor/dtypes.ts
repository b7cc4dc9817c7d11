import { FieldDescriptorProto_Type as Type } from "@bufbuild/protobuf/wkt";
import { NUMBER_ARRAYS } from "../columns/types.ts";
import { WirecolError } from "../errors.ts";
import type { DeclaredField } from "../schema/model.ts";

/** The typed array that holds each dtype. That of a string tensor holds all its bytes. */
export const DTYPE_ARRAYS = { ...NUMBER_ARRAYS, bool: Uint8Array, string: Uint8Array } as const;

export type Dtype = keyof typeof DTYPE_ARRAYS;

export interface DtypeArrays {
  float32: Float32Array<ArrayBuffer>;
  float64: Float64Array<ArrayBuffer>;
  int32: Int32Array<ArrayBuffer>;
  int64: BigInt64Array<ArrayBuffer>;
  uint32: Uint32Array<ArrayBuffer>;
  uint64: BigUint64Array<ArrayBuffer>;
  bool: Uint8Array<ArrayBuffer>;
  string: Uint8Array<ArrayBuffer>;
}

/** The one table of allowed pairs. The first dtype is the field's own; a second is twice as wide. */
const DTYPES_OF: Readonly<Record<Type, readonly Dtype[]>> = {
  [Type.DOUBLE]: ["float64"],
  [Type.FLOAT]: ["float32", "float64"],
  [Type.INT64]: ["int64"],
  [Type.UINT64]: ["uint64"],
  [Type.INT32]: ["int32", "int64"],
  [Type.FIXED64]: ["uint64"],
  [Type.FIXED32]: ["uint32", "uint64"],
  [Type.BOOL]: ["bool"],
  [Type.STRING]: ["string"],
  [Type.GROUP]: ["string"],
  [Type.MESSAGE]: ["string"],
  [Type.BYTES]: ["string"],
  [Type.UINT32]: ["uint32", "uint64"],
  [Type.ENUM]: ["int32"],
  [Type.SFIXED32]: ["int32", "int64"],
  [Type.SFIXED64]: ["int64"],
  [Type.SINT32]: ["int32", "int64"],
  [Type.SINT64]: ["int64"],
};

/** Whether a field of this type, numbered 1 to 18 as in descriptor.proto, decodes to and encodes from this dtype. */
export function isCompatibleType(fieldType: number, dtype: Dtype): boolean {
  return Number.isInteger(fieldType) && DTYPES_OF[fieldType as Type]?.includes(dtype) === true;
}

export function checkDtype({ desc, name, type }: DeclaredField, dtype: Dtype): void {
  if (isCompatibleType(desc.proto.type, dtype)) return;
  const allowed = DTYPES_OF[desc.proto.type].join(" or ");
  throw new WirecolError("argument", `A field of type ${type} takes the dtype ${allowed}, not ${dtype}.`, {
    path: name,
  });
}
