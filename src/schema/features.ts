import type { DescEnum, DescFile, DescMessage } from "@bufbuild/protobuf";
import {
  Edition,
  FieldDescriptorProto_Label as Label,
  FeatureSet_FieldPresence as Presence,
  FeatureSet_RepeatedFieldEncoding as RepeatedEncoding,
  FieldDescriptorProto_Type as Type,
} from "@bufbuild/protobuf/wkt";
import type { AnyField } from "./fields.ts";
import { errorIn, quote, type SchemaFile } from "./schema-file.ts";

/** Checks the rules of a parsed file that depend on its syntax or its features, which are known once it is built. */
export function checkFeatures(file: SchemaFile, scope: DescFile | DescMessage): void {
  const isFile = scope.kind === "file";
  const { edition } = isFile ? scope : scope.file;
  for (const type of isFile ? scope.enums : scope.nestedEnums) checkEnum(file, type);
  for (const field of isFile ? scope.extensions : [...scope.fields, ...scope.nestedExtensions]) {
    const fault = faultOf(field, edition);
    if (fault) throw errorIn(file, field.proto, "name", `The field ${quote(field.name)} ${fault}.`);
  }
  for (const message of isFile ? scope.messages : scope.nestedMessages) checkFeatures(file, message);
}

function checkEnum(file: SchemaFile, { open, values: [first] }: DescEnum): void {
  if (open && first.number !== 0)
    throw errorIn(file, first.proto, "number", "The first value of an open enum, as in proto3, must be 0.");
}

function faultOf(field: AnyField, edition: Edition): string | undefined {
  const { proto } = field;
  const repeated = proto.label === Label.REPEATED;
  const implicit = !repeated && field.presence === Presence.IMPLICIT;
  if (field.number >= 19_000 && field.number <= 19_999)
    return "has a number from 19000 to 19999, which protobuf keeps for itself";
  if (field.enum && !field.enum.open && (implicit || (edition === Edition.EDITION_PROTO3 && field.kind === "field"))) {
    return `cannot use the closed enum ${field.enum.typeName} in proto3 or with implicit presence`;
  }
  if (field.fieldKind === "map" && field.enum && field.enum.values[0].number !== 0)
    return "is a map, so the first value of its enum must be 0";
  if (implicit && Object.hasOwn(proto, "defaultValue")) return "has implicit presence, so it cannot have a default";
  if (
    field.kind === "extension" &&
    edition === Edition.EDITION_PROTO3 &&
    !/^(google\.protobuf|proto2)\.\w+Options$/.test(field.extendee.typeName)
  ) {
    return "is an extension, and proto3 has those only for options";
  }
  if (!proto.options) return undefined;

  const { packed, features } = proto.options;
  const isMessage = proto.type === Type.MESSAGE || proto.type === Type.GROUP;
  const packable = repeated && !isMessage && proto.type !== Type.STRING && proto.type !== Type.BYTES;
  if (edition >= Edition.EDITION_2023 && Object.hasOwn(proto.options, "packed"))
    return 'cannot have "packed" in an edition. Use features.repeated_field_encoding';
  if (!packable && (packed || features?.repeatedFieldEncoding === RepeatedEncoding.PACKED)) return "cannot be packed";
  if (features?.repeatedFieldEncoding && !repeated) return "is not repeated, so it cannot set repeated_field_encoding";
  if (features?.fieldPresence && (repeated || field.oneof || field.kind === "extension"))
    return "cannot set field_presence";
  if (features?.fieldPresence === Presence.IMPLICIT && isMessage)
    return "is a message, so it cannot have implicit presence";
  if (features?.messageEncoding && (!isMessage || field.fieldKind === "map")) return "cannot set message_encoding";
  if (features?.utf8Validation && proto.type !== Type.STRING && field.fieldKind !== "map")
    return "holds no string, so it cannot set utf8_validation";
  return undefined;
}
