import { childFields, type DataType } from "../columns/types.ts";
import type { ColumnPlan, FieldPlan, MessagePlan, Plan, Reader } from "./plan.ts";

/** Prints the columns, then what is done with each field that is read. */
export function printPlan(
  { root, checks, levels }: Plan,
  columns: readonly Pick<ColumnPlan, "field" | "level">[],
  heading = "columns",
): string {
  const lines = [
    heading,
    ...columns.map(({ field, level }) => {
      const ancestor = level < levels.length - 1 ? ` (from the ancestor at level ${level})` : "";
      return `  ${JSON.stringify(field.name)}: ${typeText(field.type)}${field.nullable ? "?" : ""}${ancestor}`;
    }),
    ...readerLines("records", root.item),
    ...(checks.size > 0 ? ["checked types", ...indent([...checks.keys()])] : []),
  ];
  return `${lines.join("\n")}\n`;
}

function typeText(type: DataType): string {
  if (type.kind === "struct") return `struct of ${type.fields.length}`;
  if (type.kind === "map") return `map<${typeText(type.key.type)}, ${typeText(type.value.type)}>`;
  return type.kind === "list" ? `list<${typeText(childFields(type)[0].type)}>` : type.kind;
}

function indent(lines: readonly string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

function readerLines(label: string, reader: Reader): string[] {
  const nullable = "nullable" in reader && reader.nullable ? "?" : "";
  switch (reader.kind) {
    case "number":
      return [`${label}: ${reader.type}${nullable}`];
    case "bytes":
      return [`${label}: bytes${nullable}${reader.merges ? ", concatenated" : ""}`];
    case "struct":
      return [`${label}: ${reader.message.typeName}${nullable}`, ...indent(messageLines(reader.message))];
    case "list":
      if (reader.sparse) return readerLines(`${label}, in only the rows that have it`, reader.item);
      return readerLines(`${label}[]${reader.key ? " with unique keys" : ""}`, reader.item);
    case "span":
      return [`${label}: position kept for a cast`];
    case "check":
      return [`${label}: checked as ${reader.typeName}`];
    case "lookup":
      return reader.targets.flatMap(({ key, readers }) => {
        const isText = reader.key.type === "string" || reader.key.type === "bytes";
        const shown = isText ? JSON.stringify(new TextDecoder().decode(key)) : `bytes ${key.join(" ")}`;
        return readers.flatMap((target) => readerLines(`${label}[${reader.key.name}=${shown}]`, target));
      });
  }
}

function messageLines({ fields, casts }: MessagePlan): string[] {
  const skipped = fields.filter(({ readers, oneof }) => readers.length === 0 && !oneof).length;
  return [
    ...fields.flatMap(fieldLines),
    ...casts.flatMap(({ readers }) => readers.flatMap((reader) => readerLines("cast", reader))),
    ...(skipped > 0 ? [`(${skipped} skipped)`] : []),
  ];
}

function fieldLines({ number, name, readers, oneof }: FieldPlan): string[] {
  const label = `${number} ${name}${oneof ? ` in oneof ${oneof.name}` : ""}`;
  if (readers.length === 0) return oneof ? [`${label}: only clears the others`] : [];
  return readers.flatMap((reader) => readerLines(label, reader));
}
