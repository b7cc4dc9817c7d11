import * as arrow from "#flechette";
import type { TimeUnit } from "../../columns/time.ts";
import { childFields, type DataType, type Field } from "../../columns/types.ts";
import type { FormatOptions } from "../types.ts";

export type TypeOptions = Pick<FormatOptions, "enums" | "timestamps" | "timeColumns" | "lenient">;

/** How a file holds one time column. */
export interface TimeForm {
  readonly unit: TimeUnit | "struct";
  /** Whether digits below the unit are dropped. If not, a value that has them is unfit. */
  readonly rounds: boolean;
}

export function timeForm({ timestamps = "auto", timeColumns = {} }: TypeOptions, path: string): TimeForm {
  if (Object.hasOwn(timeColumns, path)) return { unit: timeColumns[path], rounds: false };
  return { unit: timestamps === "auto" ? "ns" : timestamps, rounds: timestamps === "us" };
}

/** Whether a file holds the names of this type's numbers. */
export function isNamed({ kind }: DataType, { enums }: TypeOptions): boolean {
  return kind === "oneof" || (kind === "enum" && enums !== "number");
}

/** Parquet prescribes the names inside lists and maps. */
type TableFormat = "arrow" | "parquet";

const PLAIN_TYPES = {
  bool: arrow.bool(),
  int32: arrow.int32(),
  uint32: arrow.uint32(),
  int64: arrow.int64(),
  uint64: arrow.uint64(),
  float32: arrow.float32(),
  float64: arrow.float64(),
  date: arrow.dateDay(),
} as const;

const TIME_UNITS = {
  s: arrow.TimeUnit.SECOND,
  ms: arrow.TimeUnit.MILLISECOND,
  us: arrow.TimeUnit.MICROSECOND,
  ns: arrow.TimeUnit.NANOSECOND,
} as const;

/** The Arrow fields that these columns have in a file. */
export function arrowFields(fields: readonly Field[], options: TypeOptions, target: TableFormat): arrow.Field[] {
  return fields.map((field) => arrowField(field, field.name, options, target));
}

function arrowField(field: Field, path: string, options: TypeOptions, target: TableFormat): arrow.Field {
  const { name, type, nullable, metadata = {} } = field;
  return arrow.field(name, arrowType(type, path, options, target), nullable, new Map(Object.entries(metadata)));
}

export function arrowChildren(type: arrow.DataType): readonly arrow.Field[] {
  return "children" in type ? type.children : [];
}

/** The path of a child as users write it: the levels inside lists and maps have no names there. */
export function childPath(path: string, parent: DataType, child: { readonly name: string }): string {
  return parent.kind === "list" || parent.kind === "map" ? path : `${path}.${child.name}`;
}

function arrowType(type: DataType, path: string, options: TypeOptions, target: TableFormat): arrow.DataType {
  const children = childFields(type).map((child) => arrowField(child, childPath(path, type, child), options, target));
  switch (type.kind) {
    case "enum":
    case "oneof":
      return isNamed(type, options) ? arrow.utf8() : arrow.int32();
    case "string":
    case "json":
      return arrow.utf8();
    case "bytes":
    case "message":
      return arrow.binary();
    case "timestamp":
    case "duration": {
      const { unit } = timeForm(options, path);
      if (unit === "struct") return arrow.struct(children);
      if (type.kind === "timestamp") return arrow.timestamp(TIME_UNITS[unit], "UTC");
      return target === "parquet" && options.lenient ? arrow.int64() : arrow.duration(TIME_UNITS[unit]);
    }
    case "struct":
      return arrow.struct(children);
    case "list":
      return arrow.list(target === "parquet" ? { ...children[0], name: "element" } : children[0]);
    case "map": {
      const [key, value] = arrowChildren(children[0].type);
      const entries = target === "parquet" ? { ...children[0], name: "key_value" } : children[0];
      return { ...arrow.map(key, value), children: [entries] };
    }
    default:
      return PLAIN_TYPES[type.kind];
  }
}
