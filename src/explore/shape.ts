import { type DescMessage, ScalarType } from "@bufbuild/protobuf";
import { memberName } from "../plan/tree.ts";
import { type AnyField, mapEntryOf, validatesUtf8 } from "../schema/fields.ts";
import type { Schema } from "../schema/schema.ts";
import { type PackedType, WireType } from "../wire/index.ts";

export type ValueType = PackedType | "string" | "bytes" | "message" | "group";

/** What a walk needs to know of a message type, whether a schema declares it or it was guessed. */
export interface Shape {
  readonly name: string;
  readonly fields: ReadonlyMap<number, FieldShape>;
}

export interface FieldShape {
  readonly number: number;
  /** As a path spells it: an extension is `(full.name)`. */
  readonly name: string;
  readonly type: ValueType;
  readonly repeated: boolean;
  /** For a message or a group. For a map, the type of its entries. */
  readonly message?: Shape;
  readonly isMap?: boolean;
  /** For an enum. */
  readonly names?: ReadonlyMap<number, string>;
  /** Whether invalid UTF-8 makes the record bad. */
  readonly validated?: boolean;
}

const { VARINT, FIXED64, DELIMITED, START_GROUP, FIXED32 } = WireType;

/** The wire type of one value, when it is not packed. */
export const WIRE_TYPES: Readonly<Record<ValueType, WireType>> = {
  int32: VARINT,
  int64: VARINT,
  uint32: VARINT,
  uint64: VARINT,
  sint32: VARINT,
  sint64: VARINT,
  bool: VARINT,
  enum: VARINT,
  double: FIXED64,
  fixed64: FIXED64,
  sfixed64: FIXED64,
  float: FIXED32,
  fixed32: FIXED32,
  sfixed32: FIXED32,
  string: DELIMITED,
  bytes: DELIMITED,
  message: DELIMITED,
  group: START_GROUP,
};

export const WIRE_TYPE_NAMES = ["varint", "fixed64", "length-delimited", "group", "end of group", "fixed32"] as const;

export function isNumeric(type: ValueType): type is PackedType {
  return WIRE_TYPES[type] !== DELIMITED && type !== "group";
}

/** The field that this tag stands for. A declared number with another wire type is unknown. */
export function fieldFor(shape: Shape | undefined, number: number, wireType: WireType): FieldShape | undefined {
  const field = shape?.fields.get(number);
  if (!field) return undefined;
  const packed = wireType === DELIMITED && field.repeated && isNumeric(field.type);
  return packed || WIRE_TYPES[field.type] === wireType ? field : undefined;
}

/** A declared type with its extensions. Types below it are described only once a walk gets there. */
export function declaredShape(schema: Schema, root: DescMessage): Shape {
  const shapes = new Map<DescMessage, Shape>();

  function shapeOf(message: DescMessage): Shape {
    let fields: Map<number, FieldShape> | undefined;
    const shape = shapes.get(message) ?? {
      name: message.typeName,
      get fields(): Map<number, FieldShape> {
        fields ??= new Map([...message.fields, ...schema.extensionsOf(message)].map((f) => [f.number, describe(f)]));
        return fields;
      },
    };
    shapes.set(message, shape);
    return shape;
  }

  function describe(field: AnyField): FieldShape {
    const common = { number: field.number, name: memberName(field), repeated: field.fieldKind === "list" };
    if (field.fieldKind === "map") {
      return { ...common, type: "message", repeated: true, isMap: true, message: shapeOf(mapEntryOf(field)) };
    }
    if (field.message) {
      return { ...common, type: field.delimitedEncoding ? "group" : "message", message: shapeOf(field.message) };
    }
    if (field.enum) {
      // Reversed, so that the first name of a number wins over its aliases.
      const names = new Map(field.enum.values.toReversed().map(({ number, name }) => [number, name]));
      return { ...common, type: "enum", names };
    }
    return { ...common, type: ScalarType[field.scalar].toLowerCase() as ValueType, validated: validatesUtf8(field) };
  }

  return shapeOf(root);
}
