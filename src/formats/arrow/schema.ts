import * as arrow from "#flechette";
import { childFields, type DataType, type Field } from "../../columns/types.ts";
import type { FormatOptions } from "../format.ts";

export type TypeOptions = Pick<FormatOptions, "enums" | "timestamps">;

/** Parquet has no durations, and prescribes the names inside lists and maps. */
type Target = "arrow" | "parquet";

const PLAIN_TYPES = {
  bool: arrow.bool(),
  int32: arrow.int32(),
  uint32: arrow.uint32(),
  int64: arrow.int64(),
  uint64: arrow.uint64(),
  float32: arrow.float32(),
  float64: arrow.float64(),
} as const;

/** The Arrow fields that these columns have in a file. */
export function arrowFields(fields: readonly Field[], options: TypeOptions, target: Target): arrow.Field[] {
  return fields.map(({ name, type, nullable, metadata }) =>
    arrow.field(name, arrowType(type, options, target), nullable, new Map(Object.entries(metadata ?? {}))),
  );
}

export function arrowChildren(type: arrow.DataType): readonly arrow.Field[] {
  return "children" in type ? type.children : [];
}

/** The path of a child as users write it: the levels inside lists and maps have no names there. */
export function childPath(path: string, parent: arrow.DataType, child: arrow.Field): string {
  return parent.typeId === arrow.Type.Struct ? `${path}.${child.name}` : path;
}

function arrowType(type: DataType, options: TypeOptions, target: Target): arrow.DataType {
  const children = arrowFields(childFields(type), options, target);
  const unit = options.timestamps === "us" ? arrow.TimeUnit.MICROSECOND : arrow.TimeUnit.NANOSECOND;
  switch (type.kind) {
    case "enum":
      return options.enums === "number" ? arrow.int32() : arrow.utf8();
    case "oneof":
    case "string":
    case "json":
      return arrow.utf8();
    case "bytes":
    case "message":
      return arrow.binary();
    case "timestamp":
      return options.timestamps === "struct" ? arrow.struct(children) : arrow.timestamp(unit, "UTC");
    case "duration":
      if (options.timestamps === "struct") return arrow.struct(children);
      return target === "parquet" ? arrow.int64() : arrow.duration(unit);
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
