/** Arrow's schema as our fields. Field numbers are those of Schema.fbs. */
import { Type } from "#flechette";
import type { Field, NumberKind, OriginalType, TimeUnit } from "../../columns/types.ts";
import { Fault } from "../../formats/fault.ts";
import { isDecimalType } from "../../formats/original/decimals.ts";
import { ARROW_UNITS } from "../../formats/original/narrow.ts";
import { clockWidth } from "../../formats/original/times.ts";
import { UUID_BYTES } from "../../formats/original/uuids.ts";
import { nearest, type Typed } from "../../formats/original/widen.ts";
import { MAX_ARROW_DEPTH } from "../../limits.ts";
import { listOf, mapOf, structOf, UNCHECKED_STRING, unsupported } from "../typed.ts";
import type { FlatTable } from "./flatbuffer.ts";

/** A field, and how a record batch lays it out. */
export interface ArrowField {
  readonly field: Field;
  readonly typeId: number;
  /** How many buffers it has, apart from those that views point into. */
  readonly buffers: number;
  readonly children: readonly ArrowField[];
  readonly dictionary?: { readonly id: number; readonly indexes: Typed; readonly values: ArrowField };
}

const Slot = { NAME: 0, NULLABLE: 1, TYPE_ID: 2, TYPE: 3, DICTIONARY: 4, CHILDREN: 5, METADATA: 6 } as const;
const EXTENSION = "ARROW:extension:name";
/** Other keys describe the file that the column came from, and could be wrong of ours. */
const KEPT_METADATA = /^(ARROW:extension:|protobuf\.)/;

const LAYOUTS: Readonly<Record<number, Field["layout"]>> = {
  [Type.LargeBinary]: "large",
  [Type.LargeUtf8]: "large",
  [Type.LargeList]: "large",
  [Type.BinaryView]: "view",
  [Type.Utf8View]: "view",
};

export function readSchema(schema: FlatTable): ArrowField[] {
  if (schema.integer(0, 2) !== 0) throw new Fault("it is big-endian");
  return schema.tables(1).map((field) => readField(field, 0));
}

/** The fields that use a dictionary, at any depth. */
export function dictionariesOf(fields: readonly ArrowField[]): NonNullable<ArrowField["dictionary"]>[] {
  return fields.flatMap(({ dictionary, children }) =>
    dictionary ? [dictionary, ...dictionariesOf([dictionary.values])] : dictionariesOf(children),
  );
}

function readField(table: FlatTable, depth: number): ArrowField {
  if (depth > MAX_ARROW_DEPTH) throw new Fault(`its types nest over ${MAX_ARROW_DEPTH} deep`);
  const children = table.tables(Slot.CHILDREN).map((child) => readField(child, depth + 1));
  const [typeId, details] = [table.integer(Slot.TYPE_ID, 1), table.table(Slot.TYPE)];
  if (!details) throw new Fault("a field has no type");
  const pairs = table.tables(Slot.METADATA).map((pair) => [pair.string(0), pair.string(1)]);
  const metadata = Object.fromEntries(pairs.filter(([key]) => KEPT_METADATA.test(key)));
  const typed = readType(typeId, details, children);
  const { original } = typed;
  const isUuid =
    metadata[EXTENSION] === "arrow.uuid" && original?.kind === "fixedBytes" && original.size === UUID_BYTES;
  const field: Field = {
    name: table.string(Slot.NAME),
    ...(isUuid ? nearest({ kind: "uuid" }) : typed),
    nullable: table.flag(Slot.NULLABLE) || original?.kind === "null",
    ...(!isUuid && Object.keys(metadata).length > 0 && { metadata }),
    ...(LAYOUTS[typeId] && { layout: LAYOUTS[typeId] }),
  };
  const plain = { field, typeId, buffers: countBuffers(typeId, details), children };
  const encoding = table.table(Slot.DICTIONARY);
  if (!encoding) return plain;
  const indexType = encoding.table(1);
  const indexes: Typed = indexType ? readInteger(indexType) : { type: { kind: "int32" } };
  const dictionary = { id: encoding.integer(0, 8), indexes, values: { ...plain, field: { ...field, nullable: true } } };
  return { field: { ...field, layout: "dictionary" }, typeId: Type.Dictionary, buffers: 2, children: [], dictionary };
}

function readType(typeId: number, details: FlatTable, children: readonly ArrowField[]): Typed {
  const fields = children.map(({ field }) => field);
  const unit = (fallback: number): TimeUnit => checked(ARROW_UNITS[details.integer(0, 2, fallback)]);
  const size = (): number => checked(details.integer(0, 4), details.integer(0, 4) >= 0);
  const child = (index: number, count: number): Field => checked(fields[index], fields.length === count);
  switch (typeId) {
    case Type.Null:
      return nearest({ kind: "null" });
    case Type.Bool:
      return { type: { kind: "bool" } };
    case Type.Int:
      return readInteger(details);
    case Type.Float: {
      const kind = checked((["float16", "float32", "float64"] as const)[details.integer(0, 2)]);
      return kind === "float16" ? nearest({ kind }) : { type: { kind } };
    }
    case Type.Binary:
    case Type.LargeBinary:
    case Type.BinaryView:
      return { type: { kind: "bytes" } };
    case Type.Utf8:
    case Type.LargeUtf8:
    case Type.Utf8View:
      return { type: UNCHECKED_STRING };
    case Type.FixedSizeBinary:
      return nearest({ kind: "fixedBytes", size: size() });
    case Type.Decimal: {
      const [precision, scale, bits] = [details.integer(0, 4), details.integer(1, 4), details.integer(2, 4, 128)];
      const decimal = { kind: "decimal", precision, scale, bits } as const;
      return nearest(checked(decimal, isDecimalType(decimal)));
    }
    case Type.Date:
      return details.integer(0, 2, 1) === 0 ? { type: { kind: "date" } } : nearest({ kind: "date64" });
    case Type.Time:
      return nearest({ kind: "time", unit: checked(unit(1), details.integer(1, 4, 32) === 8 * clockWidth(unit(1))) });
    case Type.Timestamp: {
      const zone = details.string(1);
      return nearest({ kind: "timestamp", unit: unit(0), ...(zone && { zone }) });
    }
    case Type.Duration:
      return nearest({ kind: "duration", unit: unit(1) });
    case Type.List:
    case Type.LargeList:
    case Type.ListView:
    case Type.LargeListView:
      return { type: listOf(child(0, 1)) };
    case Type.FixedSizeList:
      return { type: listOf(child(0, 1)), original: { kind: "fixedList", size: size() } };
    case Type.Struct:
      return structOf(fields);
    case Type.Map: {
      child(0, 1);
      const [key, value] = checked(children[0].children, children[0].typeId === Type.Struct);
      return mapOf({ ...checked(key).field, nullable: false }, checked(value, children[0].children.length === 2).field);
    }
    case Type.RunEndEncoded: {
      const { type, original } = checked(child(1, 2), children[0].typeId === Type.Int);
      return original ? { type, original } : { type };
    }
    case Type.Union:
      return unsupported("union");
    case Type.Interval:
      return unsupported("interval");
    default:
      throw new Fault(`a field has the unknown type ${typeId}`);
  }
}

function readInteger(details: FlatTable): Typed {
  const bits = details.integer(0, 4);
  const kind = `${details.flag(1) ? "int" : "uint"}${checked(bits, [8, 16, 32, 64].includes(bits))}`;
  return bits < 32 ? nearest({ kind } as OriginalType) : { type: { kind: kind as NumberKind } };
}

function countBuffers(typeId: number, details: FlatTable): number {
  switch (typeId) {
    case Type.Null:
    case Type.RunEndEncoded:
      return 0;
    case Type.Struct:
    case Type.FixedSizeList:
      return 1;
    case Type.Union:
      return details.integer(0, 2) === 0 ? 1 : 2;
    case Type.Binary:
    case Type.LargeBinary:
    case Type.Utf8:
    case Type.LargeUtf8:
    case Type.ListView:
    case Type.LargeListView:
      return 3;
    default:
      return 2;
  }
}

function checked<Value>(value: Value | undefined, isSound = true): Value {
  if (value === undefined || !isSound) throw new Fault("a field has an invalid type");
  return value;
}
