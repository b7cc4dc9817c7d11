import { Batch } from "./batch.ts";
import { fullBitmap } from "./bitmap.ts";
import { type Column, childFields, type DataType, type Field } from "./types.ts";

/**
 * For each of a list of fields: `null` if no row has it, else the same for its own child fields. Plain data, so it
 * can cross threads. `[]` says that nothing occurs.
 */
export type Occurrence = readonly (Occurrence | null)[];

const BOOL: DataType = { kind: "bool" };

/**
 * Which columns and nested fields some row of the batch has. A field without presence occurs when it is not zero.
 * A column that is `alwaysKept` counts as occurring even in a batch of no rows, but what is inside it does not.
 */
export function findOccurrence(batch: Batch, alwaysKept: (columnIndex: number) => boolean): Occurrence {
  return batch.columns.map((column, index) => (alwaysKept(index) || occurs(column) ? occurrenceIn(column) : null));
}

/** What occurs in either. */
export function mergeOccurrence(a: Occurrence, b: Occurrence): Occurrence {
  return Array.from({ length: Math.max(a.length, b.length) }, (_, index) => {
    const [left, right] = [a[index], b[index]];
    return left && right ? mergeOccurrence(left, right) : (left ?? right ?? null);
  });
}

/** The fields that occur. A message with nothing left becomes true or null; a map keeps its keys and values. */
export function pruneFields(fields: readonly Field[], occurrence: Occurrence): Field[] {
  return fields.flatMap((field, index) => (occurrence[index] ? [pruneField(field, occurrence[index])] : []));
}

/** The batch with only the columns that occur, sharing their memory. `fields` is what `pruneFields` gives. */
export function pruneBatch(
  batch: Batch,
  occurrence: Occurrence,
  fields: readonly Field[] = pruneFields(batch.fields, occurrence),
): Batch {
  return Batch.from({ ...batch.toData(), fields, columns: pruneColumns(batch.columns, occurrence, fields) });
}

function occurs(column: Column): boolean {
  const { length, validity, offsets, values } = column;
  if (column.nullCount === length) return false;
  if (validity) return true;
  if (offsets) return offsets[length] > 0;
  return values ? hasSetBit(values) : true;
}

function hasSetBit({ buffer, byteOffset, byteLength }: ArrayBufferView): boolean {
  const bytes = new Uint8Array(buffer, byteOffset, byteLength);
  for (let at = 0; at < byteLength; at++) if (bytes[at] !== 0) return true;
  return false;
}

/** Looks only below what occurs, which is little of a wide schema. */
function occurrenceIn({ type, children }: Column): Occurrence {
  switch (type.kind) {
    case "struct":
      return children.map((child) => (occurs(child) ? occurrenceIn(child) : null));
    case "list":
      return [occurrenceIn(children[0])];
    case "map":
      return [children[0].children.map(occurrenceIn)];
    default:
      return [];
  }
}

function pruneField(field: Field, occurrence: Occurrence): Field {
  const { type } = field;
  switch (type.kind) {
    case "struct": {
      const fields = pruneFields(type.fields, occurrence);
      return { ...field, type: fields.length > 0 ? { ...type, fields } : BOOL };
    }
    case "list":
      return { ...field, type: { ...type, item: pruneField(type.item, occurrence[0] ?? []) } };
    case "map":
      return { ...field, type: { ...type, value: pruneField(type.value, occurrence[0]?.[1] ?? []) } };
    default:
      return field;
  }
}

function pruneColumns(columns: readonly Column[], occurrence: Occurrence, fields: readonly Field[]): Column[] {
  const kept: Column[] = [];
  occurrence.forEach((inner, index) => {
    if (inner) kept.push(pruneColumn(columns[index], inner, fields[kept.length].type));
  });
  return kept;
}

function pruneColumn(column: Column, occurrence: Occurrence, type: DataType): Column {
  if (type.kind === "bool" && column.type.kind === "struct") {
    return { ...column, type, values: column.validity ?? fullBitmap(column.length), children: [] };
  }
  if (type.kind !== "struct" && type.kind !== "list" && type.kind !== "map") return column;
  return { ...column, type, children: pruneColumns(column.children, occurrence, childFields(type)) };
}
