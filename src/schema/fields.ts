import { type DescExtension, type DescField, type DescMessage, ScalarType } from "@bufbuild/protobuf";
import type { DescriptorProto } from "@bufbuild/protobuf/wkt";
import { WirecolError } from "../errors.ts";
import { unescapeBytes } from "./escapes.ts";

export type AnyField = DescField | DescExtension;

/** A default: enums are numbers, 64-bit integers bigints, and a `float` is rounded to 32 bits. */
export type DeclaredDefault = number | bigint | boolean | string | Uint8Array;

const EDITION_PROTO3 = 999;
const EXPLICIT_PRESENCE = 1;
const IMPLICIT_PRESENCE = 2;

/** A field's name in paths and columns. */
export function memberName(field: AnyField): string {
  return field.kind === "extension" ? `(${field.typeName})` : field.name;
}

/** The value of `[default = ...]`, if the field has one. */
export function declaredDefault(field: AnyField): DeclaredDefault | undefined {
  if (field.fieldKind !== "scalar" && field.fieldKind !== "enum") return undefined;
  if (!Object.hasOwn(field.proto, "defaultValue")) return undefined;
  // protobuf-es loses some escapes of a bytes default, and leaves a float with the digits of a double.
  if (field.scalar === ScalarType.BYTES) return unescapeBytes(field.proto.defaultValue);
  const value = field.getDefaultValue();
  return field.scalar === ScalarType.FLOAT ? Math.fround(value as number) : value;
}

/** Whether invalid UTF-8 in this string field, or in the strings of this map, makes a record bad. */
export function validatesUtf8(field: AnyField): boolean {
  const holdsText =
    field.scalar === ScalarType.STRING || (field.fieldKind === "map" && field.mapKey === ScalarType.STRING);
  return holdsText && field.utf8Validation;
}

const mapEntries = new WeakMap<AnyField, DescMessage>();

/** The entry type of a map field, which protobuf-es hides. Its `fields` are the key and then the value. */
export function mapEntryOf(field: AnyField): DescMessage {
  let entry = mapEntries.get(field);
  if (!entry) {
    entry = describeEntry(field);
    mapEntries.set(field, entry);
  }
  return entry;
}

const nestedTypes = new WeakMap<DescMessage, Map<string, DescriptorProto>>();

function nestedTypesOf(message: DescMessage): Map<string, DescriptorProto> {
  const byName = nestedTypes.get(message) ?? new Map(message.proto.nestedType.map((proto) => [proto.name, proto]));
  nestedTypes.set(message, byName);
  return byName;
}

function describeEntry(map: AnyField): DescMessage {
  const typeName = map.proto.typeName.replace(/^\./, "");
  const name = typeName.slice(typeName.lastIndexOf(".") + 1);
  const proto = map.parent && nestedTypesOf(map.parent).get(name);
  if (map.fieldKind !== "map" || !proto) throw new WirecolError("argument", `${map} is not a map.`);
  const { file } = map.parent;
  const fields: DescField[] = [];
  const entry: DescMessage = {
    ...map.parent,
    proto,
    name,
    typeName,
    parent: map.parent,
    fields,
    members: fields,
    field: {},
    oneofs: [],
    nestedEnums: [],
    nestedMessages: [],
    nestedExtensions: [],
    toString: (): string => `message ${typeName}`,
  };
  const addField = (name: string, number: number, type: Partial<Record<keyof DescField, unknown>>): void => {
    const implicit = file.edition === EDITION_PROTO3 && type.fieldKind !== "message";
    entry.field[name] = {
      ...map,
      proto: proto.field.find((field) => field.number === number),
      parent: entry,
      name,
      localName: name,
      jsonName: name,
      number,
      presence: implicit ? IMPLICIT_PRESENCE : EXPLICIT_PRESENCE,
      mapKey: undefined,
      mapKind: undefined,
      getDefaultValue: (): undefined => undefined,
      toString: (): string => `field ${typeName}.${name}`,
      ...type,
    } as DescField;
    fields.push(entry.field[name]);
  };
  addField("key", 1, { fieldKind: "scalar", scalar: map.mapKey, message: undefined, enum: undefined });
  addField("value", 2, { fieldKind: map.mapKind });
  return entry;
}
