import type { FieldCursor, PackedArrays, PackedType } from "../wire/cursor.ts";
import type { Distribution } from "./distribution.ts";

/** The longest array that is kept for the next run. */
const MAX_SCRATCH = 1 << 16;
const scratch: Partial<Record<PackedType, PackedArrays[PackedType]>> = {};

/** Hands over the number under the cursor, making no bigint. */
export function readNumber(cursor: FieldCursor, type: PackedType, sink: Distribution): void {
  switch (type) {
    case "int64":
    case "sfixed64":
      sink.addHalves(cursor.high32 | 0, cursor.integer32);
      break;
    case "uint64":
    case "fixed64":
      sink.addHalves(cursor.high32, cursor.integer32);
      break;
    case "sint64": {
      const sign = -(cursor.int32 & 1);
      sink.addHalves((cursor.high32 >>> 1) ^ sign, (((cursor.int32 >>> 1) | (cursor.high32 << 31)) ^ sign) >>> 0);
      break;
    }
    case "uint32":
    case "fixed32":
      sink.add(cursor.integer32);
      break;
    case "sint32":
      sink.add(cursor.sint32);
      break;
    case "bool":
      sink.add(cursor.bool ? 1 : 0);
      break;
    case "float":
    case "double":
      sink.add(cursor.double);
      break;
    default:
      sink.add(cursor.int32);
  }
}

/** Hands over the packed run under the cursor. Returns how many numbers it held, or -1 if it is cut short. */
export function readPacked(cursor: FieldCursor, type: PackedType, sink: Distribution): number {
  const values = cursor.packed(type, scratch[type]);
  if (!values) return -1;
  if (values.length > (scratch[type]?.length ?? 0) && values.length <= MAX_SCRATCH) scratch[type] = values;
  if (values instanceof BigInt64Array || values instanceof BigUint64Array) {
    const words = new Uint32Array(values.buffer, values.byteOffset, 2 * values.length);
    const signed = values instanceof BigInt64Array;
    for (let at = 0; at < words.length; at += 2) sink.addHalves(signed ? words[at + 1] | 0 : words[at + 1], words[at]);
  } else for (let at = 0; at < values.length; at++) sink.add(values[at]);
  return values.length;
}
