import { FieldDescriptorProto_Type as Type } from "@bufbuild/protobuf/wkt";

const INT32 = [-(2n ** 31n), 2n ** 31n - 1n] as const;
const INT64 = [-(2n ** 63n), 2n ** 63n - 1n] as const;
const UINT32 = [0n, 2n ** 32n - 1n] as const;
const UINT64 = [0n, 2n ** 64n - 1n] as const;

/** The least and greatest value of each integer type. */
export const INTEGER_RANGES: Partial<Record<Type, readonly [bigint, bigint]>> = {
  [Type.INT32]: INT32,
  [Type.SINT32]: INT32,
  [Type.SFIXED32]: INT32,
  [Type.INT64]: INT64,
  [Type.SINT64]: INT64,
  [Type.SFIXED64]: INT64,
  [Type.UINT32]: UINT32,
  [Type.FIXED32]: UINT32,
  [Type.UINT64]: UINT64,
  [Type.FIXED64]: UINT64,
};

/** Whether fields of this type name a message or an enum. */
export function isNamedType(type: Type): boolean {
  return type === Type.MESSAGE || type === Type.GROUP || type === Type.ENUM;
}

/** The scalar types by their keywords. */
export const SCALAR_TYPES: ReadonlyMap<string, Type> = new Map(
  Object.values(Type)
    .filter((type): type is Type => typeof type === "number" && !isNamedType(type))
    .map((type) => [Type[type].toLowerCase(), type]),
);

export const MAX_FIELD_NUMBER = 2 ** 29 - 1;
export const MAX_INT32 = 2 ** 31 - 1;
