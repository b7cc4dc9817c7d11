import {
  type EnumDescriptorProto,
  type FieldDescriptorProto,
  FieldDescriptorProto_Label as Label,
  FieldDescriptorProto_Type as Type,
} from "@bufbuild/protobuf/wkt";
import { unescapeBytes } from "./escapes.ts";
import { entryNameOf, jsonNameOf } from "./names.ts";
import type { Resolver } from "./resolver.ts";
import { INTEGER_RANGES, isNamedType } from "./scalars.ts";
import { errorIn, type Offsets, quote, type SchemaFile } from "./schema-file.ts";
import type { Definition, DefinitionOf } from "./symbols.ts";

const FLOAT = /^(?:-?(?:inf|(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?)|nan)$/;

/**
 * Gives a field or an extension its type's full name and its JSON name, and runs the checks that depend on its type.
 * Returns false, and leaves the field as it is, if its type depends on a missing import.
 */
export function linkField(
  file: SchemaFile,
  resolver: Resolver,
  scope: Definition,
  field: FieldDescriptorProto,
): boolean {
  const hasType = Object.hasOwn(field, "type");
  let type: DefinitionOf<"message" | "enum"> | undefined;
  if (!Label[field.label] || !Type[field.type] || !(hasType || field.typeName))
    fail(file, scope, field, "type", "has no valid type and label");
  if (!hasType || isNamedType(field.type)) {
    type = resolver.type(field.typeName, scope, field, "type");
    if (!type) return false;
    field.typeName = type.name;
    if (!hasType) field.type = type.kind === "enum" ? Type.ENUM : Type.MESSAGE;
    if ((field.type === Type.ENUM) !== (type.kind === "enum"))
      fail(file, scope, field, "type", `cannot be of the ${type.kind} ${type.name.slice(1)}`);
    if (type.kind === "message" && type.proto.options?.mapEntry) {
      const isMap =
        field.label === Label.REPEATED &&
        field.type === Type.MESSAGE &&
        !field.extendee &&
        type.parent === scope &&
        type.proto.name === entryNameOf(field.name);
      if (!isMap) fail(file, scope, field, "type", "cannot be of a map's entry type. Write map<key, value>");
    }
  }
  if (!Object.hasOwn(field, "jsonName")) field.jsonName = jsonNameOf(field.name);
  if (Object.hasOwn(field, "oneofIndex")) {
    const inOneof = scope.kind === "message" && !field.extendee && scope.proto.oneofDecl[field.oneofIndex];
    if (!inOneof || field.label !== Label.OPTIONAL) fail(file, scope, field, "name", "cannot be in that oneof");
  }
  if (Object.hasOwn(field, "defaultValue")) {
    if (field.label === Label.REPEATED || type?.kind === "message")
      fail(file, scope, field, "default", "cannot have a default");
    const valid = type ? valueNames(type.proto).has(field.defaultValue) : isScalarValue(field.type, field.defaultValue);
    if (!valid)
      fail(
        file,
        scope,
        field,
        "default",
        `has the default ${quote(field.defaultValue)}, which is not a value of its type`,
      );
  }
  return true;
}

/** The wire format of a MessageSet has room only for extensions that are single messages. */
export function checkSetMember(
  file: SchemaFile,
  scope: Definition,
  field: FieldDescriptorProto,
  owner: DefinitionOf<"message">,
): void {
  const fits = field.extendee && field.type === Type.MESSAGE && field.label === Label.OPTIONAL;
  if (owner.proto.options?.messageSetWireFormat && !fits)
    fail(file, scope, field, "name", "is in a MessageSet, so it must be an extension and an optional message");
}

function fail(
  file: SchemaFile,
  scope: Definition,
  field: FieldDescriptorProto,
  part: keyof Offsets,
  reason: string,
): never {
  throw errorIn(file, field, part, `The field ${quote(`${scope.name}.${field.name}`.slice(1))} ${reason}.`);
}

const namesByEnum = new WeakMap<EnumDescriptorProto, Set<string>>();

function valueNames(proto: EnumDescriptorProto): Set<string> {
  const names = namesByEnum.get(proto) ?? new Set(proto.value.map(({ name }) => name));
  namesByEnum.set(proto, names);
  return names;
}

function isScalarValue(type: Type, text: string): boolean {
  const range = INTEGER_RANGES[type];
  if (range) return /^-?\d{1,20}$/.test(text) && BigInt(text) >= range[0] && BigInt(text) <= range[1];
  if (type === Type.BOOL) return text === "true" || text === "false";
  if (type === Type.BYTES) return unescapeBytes(text) !== undefined;
  return type === Type.STRING || FLOAT.test(text);
}

/** Checks the fields of a map's entry type, once its fields are linked. */
export function checkMapEntry(file: SchemaFile, { name, proto }: DefinitionOf<"message">): void {
  const [key, value] = [1, 2].map((number) =>
    proto.field.find((field) => field.number === number && field.label === Label.OPTIONAL),
  );
  const extras = proto.field.length - 2 + proto.nestedType.length + proto.extension.length + proto.oneofDecl.length;
  if (!key || !value || value.type === Type.GROUP || extras > 0) {
    throw errorIn(file, proto, "name", `The map entry ${name.slice(1)} must hold a key, a value and nothing else.`);
  }
  if (!INTEGER_RANGES[key.type] && key.type !== Type.BOOL && key.type !== Type.STRING) {
    throw errorIn(
      file,
      key,
      "name",
      `The key of a map must be an integer, a bool or a string, and that of ${name.slice(1)} is not.`,
    );
  }
}
