/** From a table's own types to the nearest of ours. */
import { VALID_STRING } from "../../columns/text.ts";
import { arrayTypeOf, type Column, type DataType, type Field, type OriginalType } from "../../columns/types.ts";
import { decimalsToText } from "./decimals.ts";
import { evenOffsets, isNull, leafColumn, numbersOf, type Rows } from "./fixed.ts";
import { halvesToFloats } from "./halves.ts";
import { clocksToText, clockWidth, countsToTimes, millisToDays } from "./times.ts";
import { UUID_BYTES, uuidsToText } from "./uuids.ts";

/** What a field says of its values. */
export type Typed = Pick<Field, "type" | "original">;

/** For any original type but lists and maps. */
export function nearest(original: OriginalType): Typed {
  return { type: nearestType(original), original };
}

function nearestType(original: OriginalType): DataType {
  switch (original.kind) {
    case "int8":
    case "int16":
      return { kind: "int32" };
    case "uint8":
    case "uint16":
      return { kind: "uint32" };
    case "float16":
      return { kind: "float32" };
    case "date64":
      return { kind: "date" };
    case "timestamp":
      return original.zone ? { kind: "timestamp" } : { kind: "timestamp", zoneless: true };
    case "duration":
      return { kind: "duration" };
    case "fixedBytes":
      return { kind: "bytes" };
    default:
      return VALID_STRING;
  }
}

/** The bytes that Arrow gives each value of a type whose values have one size. */
export function widthOf({ type, original }: Typed): number {
  switch (original?.kind) {
    case undefined:
      return arrayTypeOf(type).BYTES_PER_ELEMENT;
    case "int8":
    case "uint8":
      return 1;
    case "int16":
    case "uint16":
    case "float16":
      return 2;
    case "decimal":
      return original.bits / 8;
    case "time":
      return clockWidth(original.unit);
    case "uuid":
      return UUID_BYTES;
    case "fixedBytes":
      return original.size;
    default:
      return 8;
  }
}

/** A column of values that lie as in Arrow, with zeros in the null rows. It may keep or change `bytes`. */
export function widen({ type, original }: Typed, bytes: Uint8Array, rows: Rows): Column {
  switch (original?.kind) {
    case "int8":
      return leafColumn(type, rows, new Int32Array(numbersOf(Int8Array, bytes)));
    case "int16":
      return leafColumn(type, rows, new Int32Array(numbersOf(Int16Array, bytes)));
    case "uint8":
      return leafColumn(type, rows, new Uint32Array(bytes));
    case "uint16":
      return leafColumn(type, rows, new Uint32Array(numbersOf(Uint16Array, bytes)));
    case "float16":
      return leafColumn(type, rows, halvesToFloats(numbersOf(Uint16Array, bytes)));
    case "decimal":
      return decimalsToText(numbersOf(Int32Array, bytes), rows, original);
    case "date64":
      return leafColumn(type, rows, millisToDays(numbersOf(Int32Array, bytes)));
    case "time":
      return clocksToText(numbersOf(Int32Array, bytes), rows, original.unit);
    case "timestamp":
    case "duration":
      return countsToTimes(type, numbersOf(Int32Array, bytes), rows, original.unit);
    case "uuid":
      return uuidsToText(bytes, rows);
    case "fixedBytes":
      return leafColumn(type, rows, withoutNulls(bytes, rows, original.size), evenOffsets(rows, original.size));
    default:
      return leafColumn(type, rows, numbersOf(arrayTypeOf(type) as Int32ArrayConstructor, bytes));
  }
}

function withoutNulls(bytes: Uint8Array, rows: Rows, size: number): Uint8Array {
  if (rows.nullCount === 0) return bytes;
  let at = 0;
  for (let row = 0; row < rows.length; row++) {
    if (isNull(rows, row)) continue;
    bytes.copyWithin(at, row * size, (row + 1) * size);
    at += size;
  }
  return bytes.subarray(0, at);
}
