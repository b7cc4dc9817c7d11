/** From our columns back to a table's own types. The values came from those types, so each fits. */
import * as arrow from "#flechette";
import { bytesOf } from "../../bytes.ts";
import type { Column, OriginalType, TimeUnit } from "../../columns/types.ts";
import { textToDecimals } from "./decimals.ts";
import { floatsToHalves } from "./halves.ts";
import { daysToMillis, textToClocks } from "./times.ts";
import { textToUuids, UUID_BYTES } from "./uuids.ts";

/** In the order of Arrow's numbers for them. */
export const ARROW_UNITS: readonly TimeUnit[] = ["s", "ms", "us", "ns"];

export function arrowUnit(unit: TimeUnit): arrow.TimeUnit_ {
  return ARROW_UNITS.indexOf(unit) as arrow.TimeUnit_;
}

/** For a leaf that is no timestamp or duration. Where Parquet has no such type, it is the nearest that is exact. */
export function originalArrowType(original: OriginalType, isParquet: boolean): arrow.DataType | undefined {
  switch (original.kind) {
    case "int8":
    case "int16":
    case "uint8":
    case "uint16":
      return arrow.int(original.kind.endsWith("8") ? 8 : 16, original.kind.startsWith("int"));
    case "float16":
      return arrow.float16();
    case "decimal": {
      const { precision, scale, bits } = original;
      return isParquet && (scale < 0 || scale > precision) ? undefined : arrow.decimal(precision, scale, bits as 128);
    }
    case "date64":
      return isParquet ? undefined : arrow.dateMillisecond();
    case "time":
      return arrow.time(arrowUnit(isParquet && original.unit === "s" ? "ms" : original.unit));
    case "uuid":
      return arrow.fixedSizeBinary(UUID_BYTES);
    case "fixedBytes":
      return isParquet && original.size === 0 ? undefined : arrow.fixedSizeBinary(original.size);
    case "null":
      return arrow.nullType();
    default:
      return undefined;
  }
}

/** The values of a leaf as Arrow holds them in this type, or `undefined` if the column holds them so already. */
export function narrow(type: arrow.DataType, column: Column): Uint8Array | undefined {
  const { length, values } = column;
  switch (type.typeId) {
    case arrow.Type.Int: {
      if (type.bitWidth >= 32) return undefined;
      return bytesOf(new (type.bitWidth === 8 ? Uint8Array : Uint16Array)((values as Int32Array).subarray(0, length)));
    }
    case arrow.Type.Float:
      return type.precision === arrow.Precision.HALF
        ? bytesOf(floatsToHalves(values as Float32Array, length))
        : undefined;
    case arrow.Type.Decimal:
      return bytesOf(textToDecimals(column, type.scale, type.bitWidth / 32));
    case arrow.Type.Date:
      return type.unit === arrow.DateUnit.DAY ? undefined : bytesOf(daysToMillis(values as Int32Array, length));
    case arrow.Type.Time:
      return bytesOf(textToClocks(column, ARROW_UNITS[type.unit]));
    case arrow.Type.FixedSizeBinary:
      return column.type.kind === "string" ? textToUuids(column) : withNulls(column, type.stride);
    default:
      return undefined;
  }
}

/** A null row, which is empty in our columns, takes its full size. */
function withNulls(column: Column, size: number): Uint8Array {
  const [bytes, offsets] = [column.values as Uint8Array, column.offsets as Int32Array];
  if (offsets[column.length] === column.length * size) return bytes.subarray(0, column.length * size);
  const padded = new Uint8Array(column.length * size);
  for (let row = 0; row < column.length; row++) {
    for (let from = offsets[row], to = row * size; from < offsets[row + 1]; ) padded[to++] = bytes[from++];
  }
  return padded;
}
