export const Status = { OK: 0, DONE: 1, ERROR: 2 } as const;
export type Status = (typeof Status)[keyof typeof Status];

export const WireType = { VARINT: 0, FIXED64: 1, DELIMITED: 2, START_GROUP: 3, END_GROUP: 4, FIXED32: 5 } as const;
export type WireType = (typeof WireType)[keyof typeof WireType];

/** By wire type. */
export const WIRE_TYPE_NAMES = ["varint", "fixed64", "length-delimited", "group", "end of group", "fixed32"] as const;
