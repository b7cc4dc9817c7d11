import { create } from "@bufbuild/protobuf";
import {
  type DescriptorProto,
  DescriptorProtoSchema,
  Edition,
  type FieldDescriptorProto,
  FieldDescriptorProtoSchema,
  FieldOptionsSchema,
  FieldDescriptorProto_Label as Label,
  FieldDescriptorProto_Type as Type,
} from "@bufbuild/protobuf/wkt";
import { entryNameOf, jsonNameOf } from "../names.ts";
import { SCALAR_TYPES } from "../scalars.ts";
import type { Offsets } from "../schema-file.ts";
import { parseDefault } from "./defaults.ts";
import { parseOptionList } from "./options.ts";
import type { Parser } from "./parser.ts";

/** The context in which a field is declared. */
export interface FieldContext {
  /** Receives the message that a group or a map declares. */
  readonly messages: DescriptorProto[];
  /** Reads the body of a group. */
  readonly parseBody: (parser: Parser, message: DescriptorProto) => void;
  readonly oneofIndex?: number;
  readonly extendee?: { readonly name: string; readonly offset: number };
}

const LABELS = new Map([
  ["optional", Label.OPTIONAL],
  ["required", Label.REQUIRED],
  ["repeated", Label.REPEATED],
]);

/** Reads a plain field, a map or a group. */
export function parseField(parser: Parser, context: FieldContext): FieldDescriptorProto {
  const { extendee, oneofIndex } = context;
  const field = create(FieldDescriptorProtoSchema);
  const label = parseLabel(parser, context);
  const type = parser.start;
  const typeName = parser.dottedName("a field type");
  const entry = typeName === "map" && parser.at("<") ? parseMapTypes(parser) : undefined;
  if (entry && (label || extendee || oneofIndex !== undefined)) {
    parser.fail("A map cannot have a label, be in a oneof or be an extension.", type);
  }
  if (!label && !entry && oneofIndex === undefined && parser.edition === Edition.EDITION_PROTO2) {
    const hint = parser.file.syntax ? "" : ' A file that does not start with syntax = "proto3"; is proto2.';
    parser.fail(`Expected "optional", "repeated" or "required".${hint}`, type);
  }
  const name = parser.start;
  field.name = parser.identifier("a field name");
  parser.expect("=");
  const offsets: Offsets = { name, type, number: parser.start, extendee: extendee?.offset };
  parser.declare(field, offsets);
  field.number = parser.int32("a field number", false);
  field.label = entry ? Label.REPEATED : (label ?? Label.OPTIONAL);
  setType(field, entry ? entryNameOf(field.name) : typeName);
  if (extendee) field.extendee = extendee.name;
  if (oneofIndex !== undefined) field.oneofIndex = oneofIndex;
  if (label === Label.OPTIONAL && parser.edition === Edition.EDITION_PROTO3) field.proto3Optional = true;

  const firstOption = parser.source.options.length;
  if (parser.at("["))
    parseOptionList(parser, field, FieldOptionsSchema, () => parsePseudoOption(parser, field, offsets));
  if (entry) {
    entry.name = field.typeName;
    context.messages.push(parser.declare(entry, offsets));
    passFeaturesOn(parser, firstOption, entry);
  }
  if (typeName === "group") parseGroup(parser, field, offsets, context);
  else parser.expect(";");
  return field;
}

function parseLabel(parser: Parser, context: FieldContext): Label | undefined {
  const label = LABELS.get(parser.token);
  if (!label) return undefined;
  if (context.oneofIndex !== undefined) parser.fail("A field in a oneof cannot have a label.");
  if (label !== Label.REPEATED && parser.usesEditions) {
    parser.fail(`Editions have no "${parser.token}". Use features.field_presence.`);
  }
  if (label === Label.REQUIRED && parser.edition === Edition.EDITION_PROTO3)
    parser.fail("proto3 has no required fields.");
  if (label === Label.REQUIRED && context.extendee) parser.fail("An extension cannot be required.");
  parser.next();
  return label;
}

function setType(field: FieldDescriptorProto, name: string): void {
  const scalar = SCALAR_TYPES.get(name);
  if (scalar) field.type = scalar;
  else field.typeName = name;
}

/** Reads `<key, value>` into an entry message that has no name yet. */
function parseMapTypes(parser: Parser): DescriptorProto {
  const parsePart = (before: string, name: string, number: number): FieldDescriptorProto => {
    parser.expect(before);
    const part = parser.declare(create(FieldDescriptorProtoSchema, { name, number, label: Label.OPTIONAL }), {
      name: parser.start,
    });
    setType(part, parser.dottedName(`the type of the map's ${name}`));
    return part;
  };
  const field = [parsePart("<", "key", 1), parsePart(",", "value", 2)];
  parser.expect(">");
  return create(DescriptorProtoSchema, { field, options: { mapEntry: true } });
}

/** The features of a map field hold for its key and value, and descriptors repeat them there. */
function passFeaturesOn(parser: Parser, firstOption: number, entry: DescriptorProto): void {
  const { options } = parser.source;
  for (const option of options.slice(firstOption).filter(({ name }) => name[0] === "features")) {
    for (const part of entry.field) {
      part.options ??= create(FieldOptionsSchema);
      options.push({ ...option, target: part.options });
    }
  }
}

/** `default` and `json_name` are written like options, but belong to the field itself. */
function parsePseudoOption(parser: Parser, field: FieldDescriptorProto, offsets: Offsets): boolean {
  const isDefault = parser.at("default");
  if (!isDefault && !parser.at("json_name")) return false;
  if (Object.hasOwn(field, isDefault ? "defaultValue" : "jsonName")) parser.fail(`"${parser.token}" is already set.`);
  if (isDefault && parser.edition === Edition.EDITION_PROTO3) parser.fail("proto3 has no declared defaults.");
  parser.next();
  parser.expect("=");
  if (isDefault) {
    offsets.default = parser.start;
    field.defaultValue = parseDefault(parser, field);
  } else {
    field.jsonName = parser.string("a name in quotes");
    if (field.extendee && field.jsonName !== jsonNameOf(field.name))
      parser.fail("An extension cannot have a json_name.", offsets.name);
  }
  return true;
}

function parseGroup(parser: Parser, field: FieldDescriptorProto, offsets: Offsets, context: FieldContext): void {
  if (parser.edition !== Edition.EDITION_PROTO2) parser.fail("Only proto2 has groups.", offsets.type);
  if (!/^[A-Z]/.test(field.name)) parser.fail("The name of a group must start with a capital letter.", offsets.name);
  const message = parser.declare(create(DescriptorProtoSchema, { name: field.name }), offsets);
  field.type = Type.GROUP;
  field.typeName = message.name;
  field.name = message.name.toLowerCase();
  context.messages.push(message);
  context.parseBody(parser, message);
}
