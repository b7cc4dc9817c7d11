// Splits a batch whose columns would be too large to encode at once. A batch holds an enum as four bytes, so its own
// size says little about its size in a file.
import { isAbsent, isUniformlyAbsent, Zeros } from "../../columns/absent.ts";
import { countNulls, newBitmap } from "../../columns/bitmap.ts";
import { longestName, namesSize } from "../../columns/text.ts";
import type { Column, Values } from "../../columns/types.ts";
import { isNamed, type TypeOptions } from "./schema.ts";

/** The elements of a leaf column, or of an absent one, that belong to some rows of a batch. */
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
export type LoadMeasure = (leaves: readonly LeafRange[], absent: readonly LeafRange[]) => number;

interface SliceMemory {
  /** Whether the values are those of the batch, and not a copy. */
  readonly shared: boolean;
  readonly zeros: Zeros;
}

/**
 * Divides the rows evenly until each slice fits or has one row. A slice is made only when it is asked for, and its memory
 * may be transferred before the next is made. So only the last shares the batch's, and that is where a huge record is.
 */
export function splitRows({ numRows, columns }: RowStretch, load: LoadMeasure): Iterable<RowStretch> {
  function* split(start: number, end: number): Generator<RowStretch> {
    const [leaves, absent]: LeafRange[][] = [[], []];
    for (const column of columns) addLeaves({ column, start, end }, leaves, absent);
    const count = Math.min(Math.ceil(load(leaves, absent)), end - start);
    if (count > 1) {
      const step = Math.ceil((end - start) / count);
      for (let at = start; at < end; at += step) yield* split(at, Math.min(at + step, end));
    } else if (end - start === numRows) {
      yield { numRows, columns };
    } else {
      const memory = { shared: end === numRows, zeros: new Zeros() };
      yield { numRows: end - start, columns: columns.map((column) => sliceColumn(column, start, end, memory)) };
    }
  }
  return split(0, numRows);
}

function sliceColumn(column: Column, start: number, end: number, memory: SliceMemory): Column {
  const { type, validity, offsets, values } = column;
  const length = end - start;
  if (isUniformlyAbsent(column)) return memory.zeros.rows(length).column(type, validity !== null);
  const [from, to] = offsets ? [offsets[start], offsets[end]] : [start, end];
  const cut = (all: Values): Values => {
    if (type.kind === "bool") return sliceBits(all as Uint8Array, from, to);
    return memory.shared ? all.subarray(from, to) : all.slice(from, to);
  };
  const valid = validity && sliceBits(validity, start, end);
  return {
    type,
    length,
    nullCount: countNulls(valid, length),
    validity: valid,
    offsets: offsets && sliceOffsets(offsets, start, end),
    values: values && cut(values),
    children: column.children.map((child) => sliceColumn(child, from, to, memory)),
  };
}

function sliceOffsets(offsets: Int32Array, start: number, end: number): Int32Array {
  const sliced = offsets.slice(start, end + 1);
  for (let at = 0; at < sliced.length; at++) sliced[at] -= offsets[start];
  return sliced;
}

function sliceBits(bits: Uint8Array, start: number, end: number): Uint8Array {
  const sliced = newBitmap(end - start);
  const [first, shift, last] = [start >>> 3, start & 7, (end - 1) >>> 3];
  for (let at = 0; at < sliced.length; at++) {
    sliced[at] = (bits[first + at] | (bits[Math.min(first + at + 1, last)] << 8)) >>> shift;
  }
  if ((end - start) & 7) sliced[sliced.length - 1] &= (1 << ((end - start) & 7)) - 1;
  return sliced;
}

function addLeaves(range: LeafRange, leaves: LeafRange[], absent: LeafRange[]): void {
  if (range.start === range.end) return;
  if (isAbsent(range.column)) {
    absent.push(range);
    return;
  }
  const { offsets, children } = range.column;
  if (children.length === 0) leaves.push(range);
  const [start, end] = offsets ? [offsets[range.start], offsets[range.end]] : [range.start, range.end];
  for (const column of children) addLeaves({ column, start, end }, leaves, absent);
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
