import { isAbsent } from "./absent.ts";
import type { Batch } from "./batch.ts";
import { type Column, childFields, type DataType, type Field } from "./types.ts";

/**
 * For each of a list of fields: `null` if no row has it, else the same for its own child fields. Plain data, so it
 * can cross threads. `[]` says that nothing occurs.
 */
export type Occurrence = readonly (Occurrence | null)[];

/**
 * Which columns and nested fields some row of the batch has. A field without presence occurs when it is not zero.
 * A column that is `alwaysKept` counts as occurring even in a batch of no rows, but what is inside it does not.
 */
export function findOccurrence(batch: Batch, alwaysKept: (columnIndex: number) => boolean): Occurrence {
  return batch.columns.map((column, index) => (alwaysKept(index) || occurs(column) ? occurrenceIn(column) : null));
}

/** What occurs in either. */
export function mergeOccurrence(a: Occurrence, b: Occurrence): Occurrence {
  if (a.length < b.length) return mergeOccurrence(b, a);
  if (b.length === 0) return a;
  return a.map((left, index) => {
    const right = b[index];
    return left && right ? mergeOccurrence(left, right) : (left ?? right ?? null);
  });
}

/** The number of leaf columns. With an `occurrence`, that of those which pruning keeps. */
export function countColumns(fields: readonly Field[], occurrence?: Occurrence): number {
  return fields.reduce((count, { type }, index) => {
    const inner = occurrence && (occurrence[index] ?? null);
    return inner === null ? count : count + countLeaves(type, inner);
  }, 0);
}

function countLeaves(type: DataType, occurrence: Occurrence | undefined): number {
  const isNested = type.kind === "struct" || type.kind === "list" || type.kind === "map";
  return isNested ? Math.max(countColumns(childFields(type), occurrence), 1) : 1;
}

function occurs(column: Column): boolean {
  const { length, validity, offsets, values } = column;
  if (column.nullCount === length) return false;
  if (validity) return true;
  if (offsets) return offsets[length] > 0;
  return values ? hasSetBit(values) : true;
}

function hasSetBit({ buffer, byteOffset, byteLength }: ArrayBufferView): boolean {
  const view = new DataView(buffer, byteOffset, byteLength);
  let at = 0;
  for (; at + 8 <= byteLength; at += 8) if ((view.getInt32(at, true) | view.getInt32(at + 4, true)) !== 0) return true;
  for (; at < byteLength; at++) if (view.getUint8(at) !== 0) return true;
  return false;
}

/** Looks only below what occurs, which is little of a wide schema. */
function occurrenceIn(column: Column): Occurrence {
  if (isAbsent(column)) return [];
  const { type, children } = column;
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
