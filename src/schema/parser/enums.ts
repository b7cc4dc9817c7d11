import { create } from "@bufbuild/protobuf";
import {
  type EnumDescriptorProto,
  type EnumDescriptorProto_EnumReservedRange,
  EnumDescriptorProto_EnumReservedRangeSchema,
  EnumDescriptorProtoSchema,
  EnumOptionsSchema,
  type EnumValueDescriptorProto,
  EnumValueDescriptorProtoSchema,
  EnumValueOptionsSchema,
} from "@bufbuild/protobuf/wkt";
import { MAX_INT32 } from "../scalars.ts";
import { parseOptionList, parseOptionStatement } from "./options.ts";
import type { Parser } from "./parser.ts";
import { parseReserved } from "./ranges.ts";

/** Reads what follows the keyword `enum`. */
export function parseEnum(parser: Parser): EnumDescriptorProto {
  const proto = parser.declare(create(EnumDescriptorProtoSchema), { name: parser.start });
  proto.name = parser.identifier("an enum name");
  parser.block(() => {
    if (parser.accept("option")) parseOptionStatement(parser, proto, EnumOptionsSchema);
    else if (parser.accept("reserved")) parseReserved(parser, proto, true, reservedRange);
    else proto.value.push(parseValue(parser));
  });
  return proto;
}

function reservedRange(start: number, last: number): EnumDescriptorProto_EnumReservedRange {
  return create(EnumDescriptorProto_EnumReservedRangeSchema, { start, end: Math.min(last, MAX_INT32) });
}

function parseValue(parser: Parser): EnumValueDescriptorProto {
  const value = create(EnumValueDescriptorProtoSchema);
  const name = parser.start;
  value.name = parser.identifier("the name of an enum value");
  parser.expect("=");
  parser.declare(value, { name, number: parser.start });
  value.number = parser.int32("a number", true);
  parseOptionList(parser, value, EnumValueOptionsSchema);
  parser.expect(";");
  return value;
}
