import { type DescField, type DescMessage, type Registry, ScalarType, toBinary } from "@bufbuild/protobuf";
import { fromText } from "@bufbuild/protobuf/txtpb";
import { FeatureSet_FieldPresence as Presence } from "@bufbuild/protobuf/wkt";
import { WireType } from "../wire/cursor.ts";
import { WireWriter } from "../wire/writer.ts";
import type { AnyField } from "./fields.ts";

/** An options message in which only the field at the end of this path is set. The text-format parser checks the value. */
export function encodeOption(path: readonly AnyField[], value: string, registry: Registry | undefined): Uint8Array {
  const leaf = path[path.length - 1];
  const type = holderOf(leaf);
  const name = leaf.kind === "extension" ? `[${leaf.typeName}]` : leaf.name;
  const isFloat = leaf.scalar === ScalarType.FLOAT || leaf.scalar === ScalarType.DOUBLE;
  const bytes = toBinary(type, fromText(type, `${name}:${isFloat ? asDecimal(value) : value}`, { registry }));
  return path.slice(0, -1).reduceRight(wrap, bytes);
}

/** The message that holds a field, without its other required fields, which other options may set. */
function holderOf(leaf: AnyField): DescMessage {
  const type = leaf.kind === "extension" ? leaf.extendee : leaf.parent;
  const isMissing = (field: DescField): boolean => field !== leaf && field.presence === Presence.LEGACY_REQUIRED;
  if (!type.fields.some(isMissing)) return type;
  const fields = leaf.kind === "field" ? [leaf] : [];
  return { ...type, fields, members: fields.map((field) => field.oneof ?? field) };
}

/** An option may give a float as a hex or octal integer, which text format does not allow. */
function asDecimal(value: string): string {
  return value.replace(/(?<=^-?)0(?:[xX]\w+|\d+)$/, (digits) => String(Number(digits.replace(/^0(?=\d)/, "0o"))));
}

function wrap(contents: Uint8Array, field: AnyField): Uint8Array {
  const writer = new WireWriter();
  if (field.fieldKind !== "message" || !field.delimitedEncoding)
    return writer.delimited(field.number, contents).finish();
  return writer.tag(field.number, WireType.START_GROUP).raw(contents).tag(field.number, WireType.END_GROUP).finish();
}
