import { isAbsent } from "./absent.ts";
import type { Batch } from "./batch.ts";
import { type Column, childFields, type DataType, type Field } from "./types.ts";

/**
 * For each of a list of fields: `null` if no row has it, else the same for its own child fields. Plain data, so it
 * can cross threads. `[]` says that nothing occurs.
 */
export type Occurrence = readonly (Occurrence | null)[];

const NOTHING: Occurrence = [];
const always = (): boolean => true;
const never = (): boolean => false;

/**
 * Which columns and nested fields some row of the batch has. A field without presence occurs when it is not zero.
 * A column that is `alwaysKept` counts as occurring even in a batch of no rows, but what is inside it does not.
 * The result includes what is `known`, which is not looked for again, and is that very object if there is no more.
 */
export function findOccurrence(
  batch: Pick<Batch, "columns">,
  alwaysKept: (columnIndex: number) => boolean,
  known: Occurrence = NOTHING,
): Occurrence {
  return withColumns(known, batch.columns, alwaysKept);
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
  const { type, length, validity, offsets, values } = column;
  if (column.nullCount === length) return false;
  if (validity || type.kind === "struct") return true;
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
function withColumns(known: Occurrence, columns: readonly Column[], isKept: (index: number) => boolean): Occurrence {
  let found: (Occurrence | null)[] | undefined;
  for (let index = 0; index < columns.length; index++) {
    const column = columns[index];
    if (!known[index] && !isKept(index) && !occurs(column)) continue;
    const inner = withChildren(known[index] ?? NOTHING, column);
    if (inner === known[index]) continue;
    found ??= columns.map((_, each) => known[each] ?? null);
    found[index] = inner;
  }
  return found ?? known;
}

function withChildren(known: Occurrence, column: Column): Occurrence {
  const { kind } = column.type;
  if ((kind !== "struct" && kind !== "list" && kind !== "map") || isAbsent(column)) return known;
  if (kind !== "map") return withColumns(known, column.children, kind === "list" ? always : never);
  const entries = withColumns(known[0] ?? NOTHING, column.children[0].children, always);
  return entries === known[0] ? known : [entries];
}
