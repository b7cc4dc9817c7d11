/** The type of a leaf of a Parquet schema, from its physical type and its annotation. */
import type { Field, OriginalType, TimeUnit } from "../../columns/types.ts";
import { isDecimalType } from "../../formats/original/decimals.ts";
import { clockWidth } from "../../formats/original/times.ts";
import { UUID_BYTES } from "../../formats/original/uuids.ts";
import { nearest, type Typed, widthOf } from "../../formats/original/widen.ts";
import { Element, Logical, Physical } from "../../formats/parquet/ids.ts";
import type { ThriftValue } from "../../formats/parquet/thrift.ts";
import { UNCHECKED_STRING, unsupported } from "../typed.ts";

/** A logical type, or the one that stands for an older converted type. */
export interface Annotation {
  readonly id: number;
  readonly unit?: TimeUnit;
  readonly isUtc?: boolean;
  readonly bits?: number;
  readonly isSigned?: boolean;
  readonly precision?: number;
  readonly scale?: number;
}

/** How a leaf's values are stored. `width` is 0 for bools and for bytes of any length. */
export interface Storage {
  readonly physical: number;
  readonly width: number;
}

/** It has only a converted type. */
const INTERVAL = -1;
const UNITS: readonly (TimeUnit | undefined)[] = [undefined, "ms", "us", "ns"];
const WIDTHS = [0, 4, 8, 12, 4, 8, 0];

/** By their numbers. */
const CONVERTED: readonly Annotation[] = [
  ...[Logical.STRING, Logical.MAP, Logical.MAP, Logical.LIST, Logical.ENUM, Logical.DECIMAL, Logical.DATE].map(
    (id) => ({ id }),
  ),
  ...[Logical.TIME, Logical.TIMESTAMP].flatMap((id) =>
    (["ms", "us"] as const).map((unit) => ({ id, unit, isUtc: true })),
  ),
  ...[false, true].flatMap((isSigned) => [8, 16, 32, 64].map((bits) => ({ id: Logical.INTEGER, bits, isSigned }))),
  ...[Logical.JSON, 0, INTERVAL].map((id) => ({ id })),
];

/** The `id` is 0 where there is none. */
export function annotationOf({ parts }: ThriftValue): Annotation {
  const members = parts[Element.LOGICAL_TYPE]?.parts ?? [];
  const id = members.findIndex(Boolean);
  if (id < 0) {
    const converted = CONVERTED[parts[Element.CONVERTED_TYPE]?.integer] ?? { id: 0 };
    return { ...converted, precision: parts[Element.PRECISION]?.integer, scale: parts[Element.SCALE]?.integer };
  }
  const [, first, second] = members[id].parts;
  if (id === Logical.DECIMAL) return { id, scale: first?.integer, precision: second?.integer };
  if (id === Logical.INTEGER) return { id, bits: first?.integer, isSigned: second?.integer === 1 };
  return { id, isUtc: first?.integer === 1, unit: UNITS[second?.parts.findIndex(Boolean)] };
}

/** Gives `undefined` for a type that does not exist. */
export function storageOf({ parts }: ThriftValue): Storage | undefined {
  const physical = parts[Element.TYPE]?.integer;
  if (physical !== Physical.FIXED_BYTES) return physical in WIDTHS ? { physical, width: WIDTHS[physical] } : undefined;
  const width = parts[Element.TYPE_LENGTH]?.integer;
  return width > 0 && width < 2 ** 31 ? { physical, width } : undefined;
}

/** `hint` is the field in the Arrow schema that some writers embed. It tells what Parquet has no words for. */
export function leafType(storage: Storage, annotation: Annotation, hint: Field | undefined): Typed {
  return annotated(storage, annotation, hint?.original) ?? unsupported("an annotation that does not suit its values");
}

function annotated(storage: Storage, annotation: Annotation, hint: OriginalType | undefined): Typed | undefined {
  const { physical, width } = storage;
  const { id, unit, isUtc, bits = 0, isSigned, precision = 0, scale = 0 } = annotation;
  const isInteger = physical === Physical.INT32 || physical === Physical.INT64;
  const isBytes = physical === Physical.BYTES || physical === Physical.FIXED_BYTES;
  const only = (suits: boolean, typed: Typed): Typed | undefined => (suits ? typed : undefined);
  switch (id) {
    case Logical.STRING:
    case Logical.ENUM:
    case Logical.JSON:
      return only(isBytes, { type: UNCHECKED_STRING });
    case Logical.DECIMAL: {
      const decimal = { kind: "decimal", precision, scale, bits: precision > 38 ? 256 : 128 } as const;
      const hinted = { ...decimal, bits: hint?.kind === "decimal" ? hint.bits : 0 };
      return only((isInteger || isBytes) && isDecimalType(decimal), nearest(isDecimalType(hinted) ? hinted : decimal));
    }
    case Logical.DATE:
      return only(physical === Physical.INT32, { type: { kind: "date" } });
    case Logical.TIME:
      return unit && only(isInteger && width === clockWidth(unit), nearest({ kind: "time", unit }));
    case Logical.TIMESTAMP: {
      const zone = isUtc && ((hint?.kind === "timestamp" && hint.zone) || "UTC");
      return unit && only(physical === Physical.INT64, nearest({ kind: "timestamp", unit, ...(zone && { zone }) }));
    }
    case Logical.INTEGER: {
      const kind = `${isSigned ? "int" : "uint"}${bits}`;
      const typed = bits < 32 ? nearest({ kind } as OriginalType) : ({ type: { kind } } as Typed);
      return only(isInteger && (width === 8 ? [64] : [8, 16, 32]).includes(bits), typed);
    }
    case Logical.NULL:
      return nearest({ kind: "null" });
    case Logical.UUID:
      return only(isBytes && width === UUID_BYTES, nearest({ kind: "uuid" }));
    case Logical.FLOAT16:
      return only(isBytes && width === 2, nearest({ kind: "float16" }));
    case INTERVAL:
      return unsupported("interval");
    default: {
      const isCount = hint && ["timestamp", "duration", "time", "date64"].includes(hint.kind);
      const fits = (isCount ? isInteger : hint?.kind === "uuid" && isBytes) && hint && widthOf(nearest(hint)) === width;
      return fits ? nearest(hint) : bare(storage);
    }
  }
}

function bare({ physical, width }: Storage): Typed {
  // INT96 spans more than any count of nanoseconds, so it has no original type, and is written as our own times are.
  if (physical === Physical.INT96) return { type: { kind: "timestamp", zoneless: true } };
  if (physical === Physical.FIXED_BYTES) return nearest({ kind: "fixedBytes", size: width });
  const kinds = ["bool", "int32", "int64", undefined, "float32", "float64", "bytes"] as const;
  return { type: { kind: kinds[physical] } } as Typed;
}
