import { type DescMessage, fromBinary, toBinary } from "@bufbuild/protobuf";
import { type DescriptorProto, type FieldDescriptorProto, FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";
import { Schema } from "wirecol";
import { FieldCursor, WireType } from "wirecol/wire";
import type { Workload } from "./workload.ts";

/** For each type that occurs in the records, by its name, the numbers of its fields that do. */
function occurringFields({ schema, message, records }: Workload): Map<string, Set<number>> {
  const found = new Map<string, Set<number>>();
  const visit = (type: DescMessage, bytes: Uint8Array): void => {
    const numbers = found.get(type.typeName) ?? new Set();
    found.set(type.typeName, numbers);
    for (const field of new FieldCursor(bytes)) {
      numbers.add(field.id);
      if (field.wireType !== WireType.DELIMITED) continue;
      const matches = ({ number }: { number: number }): boolean => number === field.id;
      const inner = (type.fields.find(matches) ?? schema.extensionsOf(type).find(matches))?.message;
      if (inner) visit(inner, field.payload);
    }
  };
  for (const record of records()) visit(schema.message(message), record);
  return found;
}

/** The workload's schema with no other fields than those of its records, and those of the type `container`. */
export function trimmedSchema(workload: Workload, container: string): Schema {
  const found = occurringFields(workload);
  const occurs = (typeName: string, { number }: FieldDescriptorProto): boolean =>
    typeName === container || found.get(typeName)?.has(number) === true;
  const trimExtensions = (scope: { extension: FieldDescriptorProto[] }): void => {
    scope.extension = scope.extension.filter((field) => occurs(field.extendee.slice(1), field));
  };
  const trim = (type: DescriptorProto, scope: string): void => {
    const typeName = `${scope}.${type.name}`;
    if (!type.options?.mapEntry) type.field = type.field.filter((field) => occurs(typeName, field));
    dropEmptyOneofs(type);
    trimExtensions(type);
    for (const inner of type.nestedType) trim(inner, typeName);
  };
  const set = fromBinary(FileDescriptorSetSchema, workload.schema.toDescriptorSet());
  for (const file of set.file) {
    trimExtensions(file);
    for (const type of file.messageType) trim(type, file.package);
  }
  return Schema.fromDescriptorSet(toBinary(FileDescriptorSetSchema, set));
}

function dropEmptyOneofs(type: DescriptorProto): void {
  const members = type.field.filter((field) => Object.hasOwn(field, "oneofIndex"));
  const kept = [...new Set(members.map(({ oneofIndex }) => oneofIndex))].sort((a, b) => a - b);
  type.oneofDecl = kept.map((index) => type.oneofDecl[index]);
  for (const member of members) member.oneofIndex = kept.indexOf(member.oneofIndex);
}
