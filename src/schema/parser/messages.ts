import { create } from "@bufbuild/protobuf";
import {
  type DescriptorProto,
  DescriptorProto_ExtensionRangeSchema,
  type DescriptorProto_ReservedRange,
  DescriptorProto_ReservedRangeSchema,
  DescriptorProtoSchema,
  Edition,
  type EnumDescriptorProto,
  ExtensionRangeOptionsSchema,
  type FieldDescriptorProto,
  MessageOptionsSchema,
  OneofDescriptorProtoSchema,
  OneofOptionsSchema,
  SymbolVisibility,
} from "@bufbuild/protobuf/wkt";
import { MAX_SCHEMA_DEPTH } from "../../limits.ts";
import { MAX_FIELD_NUMBER, MAX_INT32 } from "../scalars.ts";
import { parseEnum } from "./enums.ts";
import { parseField } from "./fields.ts";
import { parseOptionList, parseOptionStatement } from "./options.ts";
import type { Parser } from "./parser.ts";
import { OPEN_END, parseRanges, parseReserved } from "./ranges.ts";

/** What files and messages can both hold. */
interface Container {
  readonly enumType: EnumDescriptorProto[];
  readonly extension: FieldDescriptorProto[];
}

/** Reads a message, an enum or an `extend` block, if one starts here. */
export function parseDefinition(parser: Parser, container: Container, messages: DescriptorProto[]): boolean {
  const visibility = parseVisibility(parser);
  let type: DescriptorProto | EnumDescriptorProto;
  if (parser.accept("message")) {
    type = parser.declare(create(DescriptorProtoSchema), { name: parser.start });
    type.name = parser.identifier("a message name");
    messages.push(type);
    parseBody(parser, type);
  } else if (parser.accept("enum")) {
    type = parseEnum(parser);
    container.enumType.push(type);
  } else {
    if (visibility) parser.expected('"message" or "enum"');
    if (!parser.accept("extend")) return false;
    const extendee = { offset: parser.start, name: parser.dottedName("a message name") };
    parser.block(() => container.extension.push(parseField(parser, { messages, parseBody, extendee })));
    return true;
  }
  if (visibility) type.visibility = visibility;
  return true;
}

function parseVisibility(parser: Parser): SymbolVisibility | undefined {
  if (parser.edition < Edition.EDITION_2024) return undefined;
  if (parser.accept("export")) return SymbolVisibility.VISIBILITY_EXPORT;
  return parser.accept("local") ? SymbolVisibility.VISIBILITY_LOCAL : undefined;
}

function parseBody(parser: Parser, message: DescriptorProto): void {
  if (parser.scopes.push(message) > MAX_SCHEMA_DEPTH) {
    parser.fail(`Messages nest deeper than the limit of ${MAX_SCHEMA_DEPTH} levels.`, parser.start, "limit");
  }
  const context = { messages: message.nestedType, parseBody };
  let isMessageSet = false;
  parser.block(() => {
    if (parser.accept("option")) isMessageSet = parseMessageOption(parser, message) || isMessageSet;
    else if (parser.accept("oneof")) parseOneof(parser, message);
    else if (parser.accept("reserved")) parseReserved(parser, message, false, reservedRange);
    else if (parser.at("extensions")) parseExtensionRanges(parser, message);
    else if (!parseDefinition(parser, message, message.nestedType)) message.field.push(parseField(parser, context));
  });
  parser.scopes.pop();
  for (const range of [...message.extensionRange, ...message.reservedRange]) {
    if (range.end === OPEN_END) range.end = isMessageSet ? MAX_INT32 : MAX_FIELD_NUMBER + 1;
  }
  addSyntheticOneofs(message);
}

/** Returns whether the option makes the message a MessageSet, whose numbers go higher. */
function parseMessageOption(parser: Parser, message: DescriptorProto): boolean {
  // The names in a message's own options are looked up from outside it.
  parser.scopes.pop();
  const { name, value, offset } = parseOptionStatement(parser, message, MessageOptionsSchema);
  parser.scopes.push(message);
  if (name[0] === "map_entry" && value !== "false")
    parser.fail("Write map<key, value> instead of setting map_entry.", offset);
  return name[0] === "message_set_wire_format" && value === "true";
}

function reservedRange(start: number, last: number): DescriptorProto_ReservedRange {
  return create(DescriptorProto_ReservedRangeSchema, { start, end: last + 1 });
}

function parseExtensionRanges(parser: Parser, message: DescriptorProto): void {
  if (parser.edition === Edition.EDITION_PROTO3) parser.fail("proto3 has no extension ranges.");
  parser.next();
  const ranges = parseRanges(parser, false, (start, last) =>
    create(DescriptorProto_ExtensionRangeSchema, { start, end: last + 1 }),
  );
  parser.scopes.pop();
  parseOptionList(parser, ranges[0], ExtensionRangeOptionsSchema);
  parser.scopes.push(message);
  parser.expect(";");
  for (const range of ranges) {
    if (ranges[0].options) range.options = ranges[0].options;
    message.extensionRange.push(range);
  }
}

function parseOneof(parser: Parser, message: DescriptorProto): void {
  const { start } = parser;
  const oneof = parser.declare(create(OneofDescriptorProtoSchema), { name: start });
  oneof.name = parser.identifier("a oneof name");
  const context = { messages: message.nestedType, parseBody, oneofIndex: message.oneofDecl.push(oneof) - 1 };
  const fieldsBefore = message.field.length;
  parser.block(() => {
    if (parser.accept("option")) parseOptionStatement(parser, oneof, OneofOptionsSchema);
    else message.field.push(parseField(parser, context));
  });
  if (message.field.length === fieldsBefore) parser.fail("A oneof needs at least one field.", start);
}

/** Descriptors put each proto3 `optional` field in a oneof of its own, after the real ones. */
function addSyntheticOneofs(message: DescriptorProto): void {
  let taken: Set<string> | undefined;
  for (const field of message.field) {
    if (!field.proto3Optional) continue;
    taken ??= new Set([...message.field, ...message.oneofDecl].map(({ name }) => name));
    let name = field.name.startsWith("_") ? field.name : `_${field.name}`;
    // The cap on the length keeps duplicate field names, which are reported later, from taking quadratic time.
    while (taken.has(name) && name.length < field.name.length + 100) name = `X${name}`;
    taken.add(name);
    field.oneofIndex = message.oneofDecl.push(create(OneofDescriptorProtoSchema, { name })) - 1;
  }
}
