import type { DescMessage } from "@bufbuild/protobuf";
import { fieldTypeOf } from "./field-types.ts";

export type WellKnown = "timestamp" | "duration" | "wrapper" | "json" | "any";

/** By name: what each type becomes, and the types of its fields 1, 2, ... */
const TYPES = new Map<string, readonly [WellKnown, string]>([
  ["Timestamp", ["timestamp", "int64 int32"]],
  ["Duration", ["duration", "int64 int32"]],
  ["Any", ["any", "string bytes"]],
  ["Struct", ["json", "message"]],
  ["ListValue", ["json", "message"]],
  ["Value", ["json", "enum double string bool message message"]],
  ...["Double", "Float", "Int64", "UInt64", "Int32", "UInt32", "Bool", "String", "Bytes"].map(
    (name) => [`${name}Value`, ["wrapper", name.toLowerCase()]] as const,
  ),
]);

const PACKAGE = "google.protobuf.";

/** What a well-known type becomes. A type that has the name but other fields is an ordinary message. */
export function wellKnown({ typeName, fields }: DescMessage): WellKnown | null {
  const known = typeName.startsWith(PACKAGE) && TYPES.get(typeName.slice(PACKAGE.length));
  if (!known) return null;
  const [kind, types] = known;
  const matches =
    fields.map(fieldTypeOf).join(" ") === types &&
    fields.every((field, index) => field.number === index + 1 && (kind === "json" || field.fieldKind === "scalar"));
  return matches ? kind : null;
}
