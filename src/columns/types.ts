/** Types whose `values` hold one number a row. */
export type NumberKind = "int32" | "uint32" | "int64" | "uint64" | "float32" | "float64";

/** The type of a column. Plain data, so it can cross threads. */
export type DataType =
  | { readonly kind: NumberKind }
  /** `values` is a bitmap. */
  | { readonly kind: "bool" }
  /** `values` holds int32 numbers, which may be undeclared. An alias gives way to the first name of its number. */
  | { readonly kind: "enum"; readonly typeName: string; readonly names: ReadonlyMap<number, string> }
  /** The member of a oneof that is set. `values` holds its field number, but it is always shown by name. */
  | { readonly kind: "oneof"; readonly names: ReadonlyMap<number, string> }
  /** `offsets` into the bytes in `values`, which are valid UTF-8 only if `validated`. */
  | { readonly kind: "string"; readonly validated: boolean }
  /** Laid out as a string. */
  | { readonly kind: "bytes" }
  /** Laid out as a string: JSON text, of a `Struct`, `Value` or `ListValue`, or from `json()`. */
  | { readonly kind: "json" }
  /** Laid out as a string: a message that was not expanded, in the wire format. */
  | { readonly kind: "message"; readonly typeName: string }
  /** `values` holds int32 days since 1970. Only those of a table can lie outside the years 1 to 9999. */
  | { readonly kind: "date" }
  /**
   * `children` are `seconds` (int64) and `nanos` (int32), as on the wire: they may be out of range. A `zoneless`
   * timestamp is the reading of a clock in an unknown zone, counted as if that were UTC.
   */
  | { readonly kind: "timestamp" | "duration"; readonly zoneless?: true }
  /** `children` match `fields`, of which there is at least one. */
  | { readonly kind: "struct"; readonly fields: readonly Field[] }
  /** `offsets` into the one child. */
  | { readonly kind: "list"; readonly item: Field }
  /** `offsets` into the one child, a struct of `key` and `value`. */
  | { readonly kind: "map"; readonly key: Field; readonly value: Field };

/** A named column, or a named part of one. */
export interface Field {
  readonly name: string;
  readonly type: DataType;
  /** Whether it can be null where its parent is not. */
  readonly nullable: boolean;
  /** For Arrow: `protobuf.field_number`, and `protobuf.default` where a default is declared. */
  readonly metadata?: Readonly<Record<string, string>>;
  /** For a column of a table, where `type` is only the nearest to its own. Arrow and Parquet output get this back. */
  readonly original?: OriginalType;
  /** How Arrow laid out such a column, if not in the plain way. It has no bearing on the values. */
  readonly layout?: "large" | "view" | "dictionary";
}

export type TimeUnit = "s" | "ms" | "us" | "ns";

/** A type of Arrow or Parquet. Each comment says how a column holds it. */
export type OriginalType =
  /** As int32, uint32 or float32. */
  | { readonly kind: "int8" | "int16" | "uint8" | "uint16" | "float16" }
  /** As a string with `scale` digits after the point. */
  | { readonly kind: "decimal"; readonly precision: number; readonly scale: number; readonly bits: number }
  /** As a date. */
  | { readonly kind: "date64" }
  /** As a string such as `13:05:00.250`, with all the digits of its unit. */
  | { readonly kind: "time"; readonly unit: TimeUnit }
  /** As a timestamp or a duration. */
  | { readonly kind: "timestamp" | "duration"; readonly unit: TimeUnit; readonly zone?: string }
  /** As a string in lower case, with hyphens. */
  | { readonly kind: "uuid" }
  /** As bytes, or as a list. */
  | { readonly kind: "fixedBytes" | "fixedList"; readonly size: number }
  /** As a list of entries, because its keys could not be those of a JSON object. */
  | { readonly kind: "map" }
  /** As a string that is always null. */
  | { readonly kind: "null" }
  /** Not at all: asking for the column is an error. */
  | { readonly kind: "unsupported"; readonly name: string };

export type Values =
  Int32Array | Uint32Array | BigInt64Array | BigUint64Array | Float32Array | Float64Array | Uint8Array;

/**
 * One column in Arrow's layout. Offsets start at 0, a null row holds zero or is empty, and unused bits of a bitmap
 * are 0. Columns of one batch may share buffers, so treat them as read-only.
 */
export interface Column {
  readonly type: DataType;
  readonly length: number;
  /** The number of null rows. Where it equals `length`, nothing in the column or below it needs looking at. */
  readonly nullCount: number;
  /** Bit `i` (least significant first) is 1 where row `i` is not null. `null` where the field is not nullable. */
  readonly validity: Uint8Array | null;
  /** `length + 1` positions, for strings, bytes, lists and maps. */
  readonly offsets: Int32Array | null;
  readonly values: Values | null;
  readonly children: readonly Column[];
}

/** The typed array that holds each kind of number. */
export const NUMBER_ARRAYS = {
  int32: Int32Array,
  uint32: Uint32Array,
  int64: BigInt64Array,
  uint64: BigUint64Array,
  float32: Float32Array,
  float64: Float64Array,
} as const satisfies Record<NumberKind, unknown>;

/** Whether a kind of integer can hold this value. */
export function fits(kind: NumberKind, value: bigint): boolean {
  return (kind.startsWith("u") ? BigInt.asUintN : BigInt.asIntN)(kind.endsWith("32") ? 32 : 64, value) === value;
}

export interface ArrayType<T extends Values = Values> {
  new (buffer: ArrayBuffer, byteOffset: number, length: number): T;
  readonly BYTES_PER_ELEMENT: number;
}

/** The typed array of a column of numbers, enums, oneof members or dates. */
export function arrayTypeOf({ kind }: DataType): ArrayType {
  return kind === "enum" || kind === "oneof" || kind === "date" ? Int32Array : NUMBER_ARRAYS[kind as NumberKind];
}

export const NO_CHILDREN: readonly Column[] = Object.freeze([]);

const TIME_FIELDS: readonly Field[] = [
  { name: "seconds", type: { kind: "int64" }, nullable: false },
  { name: "nanos", type: { kind: "int32" }, nullable: false },
];

/** The fields that describe the `children` of a column of this type. */
export function childFields(type: DataType): readonly Field[] {
  switch (type.kind) {
    case "struct":
      return type.fields;
    case "list":
      return [type.item];
    case "map":
      return [{ name: "entries", type: { kind: "struct", fields: [type.key, type.value] }, nullable: false }];
    case "timestamp":
    case "duration":
      return TIME_FIELDS;
    default:
      return [];
  }
}
