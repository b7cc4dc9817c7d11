import {
  type DescriptorProto,
  type EnumDescriptorProto,
  type FeatureSet,
  type FieldDescriptorProto,
  FieldDescriptorProto_Type as Type,
} from "@bufbuild/protobuf/wkt";
import { setStandardOptions } from "./options.ts";
import { errorAt, quote, type SchemaFile } from "./schema-file.ts";

/**
 * A file may arrive twice, from any two sources, as long as both copies describe the same records. Comments, JSON
 * names, services and most options do not count: compilers differ in which of those they keep.
 */
export function checkCopy(copy: SchemaFile, first: SchemaFile): void {
  setStandardOptions(copy);
  const [written, linked] = [copy, first].map(({ proto }) => typeNames(proto.messageType, proto.extension));
  // The copy is not linked, so its names may be relative. So may those of the first that depend on a missing import.
  const agree = (name: string, i: number): boolean =>
    name === linked[i] || linked[i].endsWith(`.${name}`) || name.endsWith(`.${linked[i]}`);
  if (outline(copy) === outline(first) && written.every(agree)) return;
  const where = first.path ? ` in ${first.path}` : "";
  throw errorAt(
    copy,
    0,
    `This differs from the other file named ${quote(first.proto.name)}${where}. Give only one of them.`,
  );
}

/** The types and extendees that these messages and fields name. Where a field names none, the name is empty. */
export function typeNames(messages: DescriptorProto[], fields: FieldDescriptorProto[]): string[] {
  return [
    ...fields.flatMap(({ typeName, extendee }) => [typeName, extendee]),
    ...messages.flatMap(({ nestedType, field, extension }) => typeNames(nestedType, [...field, ...extension])),
  ];
}

function outline({ proto }: SchemaFile): string {
  const { syntax, edition, messageType, enumType, extension } = proto;
  return JSON.stringify([
    proto.package,
    syntax || "proto2",
    edition,
    features(proto),
    messageType.map(message),
    enumType.map(enumeration),
    extension.map(field),
  ]);
}

function message(proto: DescriptorProto): unknown[] {
  const oneofs = proto.oneofDecl.map(({ name }) => name);
  return [
    proto.name,
    oneofs,
    proto.field.map(field),
    proto.extension.map(field),
    proto.nestedType.map(message),
    proto.enumType.map(enumeration),
  ];
}

function enumeration(proto: EnumDescriptorProto): unknown[] {
  return [proto.name, features(proto), proto.value.map(({ name, number }) => [name, number])];
}

function field(proto: FieldDescriptorProto): unknown[] {
  const type = proto.typeName ? proto.type === Type.GROUP : proto.type;
  const oneof = Object.hasOwn(proto, "oneofIndex") && proto.oneofIndex;
  const { name, number, label } = proto;
  return [name, number, label, type, oneof, defaultOf(proto), features(proto)];
}

/** Compilers spell the same float with different digits. */
function defaultOf({ type, typeName, defaultValue }: FieldDescriptorProto): string {
  if (typeName || (type !== Type.FLOAT && type !== Type.DOUBLE)) return defaultValue;
  const value = Number(defaultValue.replace("inf", "Infinity"));
  return String(type === Type.FLOAT ? Math.fround(value) : value);
}

function features({ options }: { options?: { features?: FeatureSet } }): number[] {
  const set = options?.features;
  return [set?.fieldPresence, set?.enumType, set?.utf8Validation, set?.messageEncoding].map((value) => value ?? 0);
}
