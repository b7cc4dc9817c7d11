export { FieldCursor, Status, WireType } from "./cursor.ts";
export type { PackedArrays, PackedType } from "./packed.ts";
