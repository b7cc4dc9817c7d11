import * as arrow from "#flechette";
import type { TimeUnit } from "../../columns/time.ts";
import { childFields, type DataType, type Field } from "../../columns/types.ts";
import { arrowUnit, originalArrowType } from "../original/narrow.ts";
import type { FormatOptions } from "../types.ts";

export type TypeOptions = Pick<FormatOptions, "enums" | "timestamps" | "timeColumns" | "lenient">;

/** How a file holds one time column. */
export interface TimeForm {
  readonly unit: TimeUnit | "struct";
  /** Whether digits below the unit are dropped. If not, a value that has them is unfit. */
  readonly rounds: boolean;
}

export function timeForm(
  options: TypeOptions,
  { original }: Pick<Field, "original">,
  path: string,
  target: TableFormat,
): TimeForm {
  const { timestamps = "auto", timeColumns = {} } = options;
  if (Object.hasOwn(timeColumns, path)) return { unit: timeColumns[path], rounds: false };
  if (timestamps !== "auto") return { unit: timestamps, rounds: timestamps === "us" };
  const unit = original && "unit" in original && !options.lenient ? original.unit : "ns";
  // Parquet has no timestamps in seconds.
  return { unit: unit === "s" && target === "parquet" && original?.kind === "timestamp" ? "ms" : unit, rounds: false };
}

/** Whether a file holds the names of this type's numbers. */
export function isNamed({ kind }: DataType, { enums }: TypeOptions): boolean {
  return kind === "oneof" || (kind === "enum" && enums !== "number");
}

/** Parquet prescribes the names inside lists and maps, and lacks some types. A table in memory has no dictionaries. */
export type TableFormat = "arrow" | "parquet" | "memory";

interface Target {
  readonly format: TableFormat;
  readonly options: TypeOptions;
  /** How many have an id so far. */
  dictionaries: number;
}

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

const BYTES_TYPES = {
  string: { plain: arrow.utf8, large: arrow.largeUtf8, view: arrow.utf8View },
  bytes: { plain: arrow.binary, large: arrow.largeBinary, view: arrow.binaryView },
} as const;

const UUID_EXTENSION = { "ARROW:extension:name": "arrow.uuid", "ARROW:extension:metadata": "" };

/** The Arrow fields that these columns have in a file. */
export function arrowFields(fields: readonly Field[], options: TypeOptions, format: TableFormat): arrow.Field[] {
  const target = { format, options, dictionaries: 0 };
  return fields.map((field) => arrowField(field, field.name, target));
}

function arrowField(field: Field, path: string, target: Target): arrow.Field {
  const { name, nullable, original } = field;
  const metadata = { ...field.metadata, ...(original?.kind === "uuid" && UUID_EXTENSION) };
  const type = (original && originalArrowType(original, target.format === "parquet")) ?? arrowType(field, path, target);
  return arrow.field(name, type, nullable, new Map(Object.entries(metadata)));
}

export function arrowChildren(type: arrow.DataType): readonly arrow.Field[] {
  return "children" in type ? type.children : [];
}

/** What a record batch holds of a type. Dictionaries are sent apart from it. */
export function indexType(type: arrow.DataType): arrow.DataType {
  return type.typeId === arrow.Type.Dictionary ? type.indices : type;
}

/** The path of a child as users write it: the levels inside lists and maps have no names there. */
export function childPath(path: string, parent: DataType, child: { readonly name: string }): string {
  return parent.kind === "list" || parent.kind === "map" ? path : `${path}.${child.name}`;
}

function arrowType(field: Field, path: string, target: Target): arrow.DataType {
  const { type, original, layout } = field;
  const { options } = target;
  const isParquet = target.format === "parquet";
  const children = childFields(type).map((child) => arrowField(child, childPath(path, type, child), target));
  switch (type.kind) {
    case "enum":
    case "oneof":
      return isNamed(type, options) ? arrow.utf8() : arrow.int32();
    case "string":
    case "bytes": {
      const types = BYTES_TYPES[type.kind];
      if (layout !== "dictionary") return types[layout ?? "plain"]();
      // Where all rows lie within nulls, one that cannot be null would have no entry to point to.
      if (target.format === "memory" || !field.nullable) return types.plain();
      return arrow.dictionary(types.plain(), arrow.int32(), false, target.dictionaries++);
    }
    case "json":
      return arrow.utf8();
    case "message":
      return arrow.binary();
    case "timestamp":
    case "duration": {
      const { unit } = timeForm(options, field, path, target.format);
      if (unit === "struct") return arrow.struct(children);
      if (type.kind === "duration")
        return isParquet && options.lenient ? arrow.int64() : arrow.duration(arrowUnit(unit));
      const zone = (original?.kind === "timestamp" && original.zone) || "UTC";
      return arrow.timestamp(arrowUnit(unit), type.zoneless ? null : zone);
    }
    case "struct":
      return arrow.struct(children);
    case "list": {
      if (original?.kind === "map") return mapType(children[0], isParquet);
      const item = isParquet ? { ...children[0], name: "element" } : children[0];
      if (original?.kind === "fixedList") return arrow.fixedSizeList(item, original.size);
      return layout === "large" ? arrow.largeList(item) : arrow.list(item);
    }
    case "map":
      return mapType(children[0], isParquet);
    default:
      return PLAIN_TYPES[type.kind];
  }
}

function mapType(entries: arrow.Field, isParquet: boolean): arrow.DataType {
  const [key, value] = arrowChildren(entries.type);
  return { ...arrow.map(key, value), children: [{ ...entries, name: isParquet ? "key_value" : "entries" }] };
}
