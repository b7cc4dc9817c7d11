export { FieldCursor, type PackedArrays, type PackedType, Status, WireType } from "./cursor.ts";
