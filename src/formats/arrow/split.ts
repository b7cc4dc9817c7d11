// Splits a batch whose columns would be too large to encode at once. A batch holds an enum as four bytes, so its own
// size says little about its size in a file.
import { countNulls, getBit, newBitmap, setBit } from "../../columns/bitmap.ts";
import { longestName, namesSize } from "../../columns/text.ts";
import type { Column, Values } from "../../columns/types.ts";
import { isNamed, type TypeOptions } from "./schema.ts";

/** The elements of a leaf column that belong to some rows of a batch. */
export interface LeafRange {
  readonly column: Column;
  readonly start: number;
  readonly end: number;
}

export interface RowStretch {
  readonly numRows: number;
  readonly columns: readonly Column[];
}

/** How many times too large some leaves are to be encoded together: at most 1 if they fit. */
export type LoadMeasure = (leaves: readonly LeafRange[]) => number;

/** Whether the values of a slice are a copy or those of its batch. */
type SliceMemory = "copied" | "shared";

/**
 * Divides the rows evenly until each slice fits or has one row. A slice is made only when it is asked for, and its memory
 * may be transferred before the next is made. So only the last shares the batch's, and that is where a huge record is.
 */
export function splitRows({ numRows, columns }: RowStretch, load: LoadMeasure): Iterable<RowStretch> {
  function* split(start: number, end: number): Generator<RowStretch> {
    const leaves: LeafRange[] = [];
    for (const column of columns) addLeaves({ column, start, end }, leaves);
    const count = Math.min(Math.ceil(load(leaves)), end - start);
    if (count > 1) {
      const boundary = (index: number): number => start + Math.floor(((end - start) * index) / count);
      for (let index = 0; index < count; index++) yield* split(boundary(index), boundary(index + 1));
    } else if (end - start === numRows) {
      yield { numRows, columns };
    } else {
      const memory = end === numRows ? "shared" : "copied";
      yield { numRows: end - start, columns: columns.map((column) => sliceColumn(column, start, end, memory)) };
    }
  }
  return split(0, numRows);
}

function sliceColumn(column: Column, start: number, end: number, memory: SliceMemory): Column {
  const { type, validity, offsets, values, children } = column;
  const [from, to] = offsets ? [offsets[start], offsets[end]] : [start, end];
  const cut = (all: Values): Values => {
    if (type.kind === "bool") return sliceBits(all as Uint8Array, from, to);
    return memory === "shared" ? all.subarray(from, to) : all.slice(from, to);
  };
  const valid = validity && sliceBits(validity, start, end);
  return {
    type,
    length: end - start,
    nullCount: countNulls(valid, end - start),
    validity: valid,
    offsets: offsets?.subarray(start, end + 1).map((offset) => offset - from) ?? null,
    values: values && cut(values),
    children: children.map((child) => sliceColumn(child, from, to, memory)),
  };
}

function sliceBits(bits: Uint8Array, start: number, end: number): Uint8Array {
  const sliced = newBitmap(end - start);
  for (let at = start; at < end; at++) if (getBit(bits, at)) setBit(sliced, at - start);
  return sliced;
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
