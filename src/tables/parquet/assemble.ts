/** Builds the lists and structs above leaves from their levels. */
import { countNulls, newBitmap, setBit } from "../../columns/bitmap.ts";
import type { Column } from "../../columns/types.ts";
import { Fault } from "../../formats/fault.ts";
import { isNull, parentColumn } from "../../formats/original/fixed.ts";
import type { LeafRows } from "./leaf-rows.ts";
import type { Levels } from "./pages.ts";
import { leavesOf, type Node } from "./schema.ts";

type Shape = Pick<Column, "length" | "nullCount" | "validity" | "offsets">;

/** Every leaf describes all that is above it. They must agree, or the values of one row would land in another. */
export function assemble(node: Node, rows: ReadonlyMap<Node, LeafRows>): Column {
  if (node.leaf) return (rows.get(node) as LeafRows).column;
  const { type, original } = node.field;
  const [first, ...others] = leavesOf(node).map((leaf) => rows.get(leaf) as LeafRows);
  const shape = shapeOf(node, first);
  if (others.some((other) => !isSame(shapeOf(node, other), shape))) throw new Fault("its fields disagree on its rows");
  if (original?.kind === "fixedList") checkSizes(shape, original.size);
  return parentColumn(
    type,
    shape,
    node.children.map((child) => assemble(child, rows)),
    shape.offsets,
  );
}

function shapeOf({ field, repetition, slot, definition }: Node, { count, repetitions, definitions }: Levels): Shape {
  const bitmap = field.nullable ? newBitmap(count) : null;
  const ends = field.type.kind === "struct" ? null : new Int32Array(count + 1);
  let [length, elements, hasElement] = [0, 0, false];
  for (let at = 0; at < count; at++) {
    const repeats = repetitions === null ? 0 : repetitions[at];
    const defined = definitions === null ? 0 : definitions[at];
    if (repeats <= repetition) {
      hasElement = defined > definition;
      if (defined < slot) continue;
      if (bitmap !== null && defined >= definition) setBit(bitmap, length);
      length++;
    } else if (ends !== null && (!hasElement || defined <= definition)) throw new Fault("an empty list has an element");
    if (ends === null) continue;
    if (hasElement && repeats <= repetition + 1) elements++;
    ends[length] = elements;
  }
  const validity = bitmap?.slice(0, (length + 7) >>> 3) ?? null;
  return { length, nullCount: countNulls(validity, length), validity, offsets: ends?.slice(0, length + 1) ?? null };
}

function isSame(a: Shape, b: Shape): boolean {
  return a.length === b.length && areEqual(a.validity, b.validity) && areEqual(a.offsets, b.offsets);
}

function areEqual(a: ArrayLike<number> | null, b: ArrayLike<number> | null): boolean {
  for (let at = 0; a !== null && b !== null && at < a.length; at++) if (a[at] !== b[at]) return false;
  return true;
}

function checkSizes(shape: Shape, size: number): void {
  const offsets = shape.offsets as Int32Array;
  for (let row = 0; row < shape.length; row++) {
    if (offsets[row + 1] - offsets[row] !== size && !isNull(shape, row))
      throw new Fault("a list does not have its fixed size");
  }
}
