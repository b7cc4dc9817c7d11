// Splits a batch whose columns would be too large to encode at once. A batch holds an enum as four bytes, so its own
// size says little about its size in a file.
import { take } from "../../columns/take.ts";
import { longestName, namesSize } from "../../columns/text.ts";
import type { Column } from "../../columns/types.ts";
import { isNamed, type TypeOptions } from "./schema.ts";

/** The elements of a leaf column that belong to some rows of a batch. */
export interface LeafRange {
  readonly column: Column;
  readonly start: number;
  readonly end: number;
}

export interface RowSlice {
  readonly numRows: number;
  readonly columns: readonly Column[];
}

/** How many times too large some leaves are to be encoded together: at most 1 if they fit. */
export type LoadMeasure = (leaves: readonly LeafRange[]) => number;

/** Divides the rows evenly until each slice fits or has one row. A slice is copied only when it is asked for. */
export function splitRows({ numRows, columns }: RowSlice, load: LoadMeasure): Iterable<RowSlice> {
  function* split(start: number, end: number): Generator<RowSlice> {
    const leaves: LeafRange[] = [];
    for (const column of columns) addLeaves({ column, start, end }, leaves);
    const count = Math.min(Math.ceil(load(leaves)), end - start);
    if (count > 1) {
      const boundary = (index: number): number => start + Math.floor(((end - start) * index) / count);
      for (let index = 0; index < count; index++) yield* split(boundary(index), boundary(index + 1));
    } else if (end - start === numRows) {
      yield { numRows, columns };
    } else {
      const rows = new Int32Array(end - start).map((_, index) => start + index);
      yield { numRows: rows.length, columns: columns.map((column) => take(column, rows, () => {})) };
    }
  }
  return split(0, numRows);
}

function addLeaves(range: LeafRange, leaves: LeafRange[]): void {
  const { offsets, children } = range.column;
  if (range.start === range.end) return;
  if (children.length === 0) leaves.push(range);
  const [start, end] = offsets ? [offsets[range.start], offsets[range.end]] : [range.start, range.end];
  for (const column of children) addLeaves({ column, start, end }, leaves);
}

/** The load of the names of all enums and oneofs among the leaves, which may take `maxBytes` together. */
export function namesLoad(leaves: readonly LeafRange[], options: TypeOptions, maxBytes: number): number {
  const named = leaves.filter(({ column }) => isNamed(column.type, options));
  const load = (size: (leaf: LeafRange) => number): number =>
    named.reduce((sum, leaf) => sum + size(leaf), 0) / maxBytes;
  // The upper bound settles most batches without reading their values.
  const bound = load(({ column, start, end }) => (end - start) * longestName(column));
  return bound <= 1 ? bound : load(({ column, start, end }) => namesSize(column, start, end));
}
