/** Columns to the elements of dense tensors: widening, defaults and padding. */

import { wordsOf } from "../bytes.ts";
import type { Column } from "../columns/types.ts";
import { DTYPE_ARRAYS, type Dtype } from "./dtypes.ts";
import { bytesOf, type Elements } from "./tensor.ts";

/** A column of scalars as elements, with no copy where the dtype is the column's own. */
export function elementsOf({ length, values, offsets }: Column, dtype: Dtype): Elements {
  if (dtype === "string") return { dtype, data: values, offsets } as Elements;
  if (dtype === "bool") {
    const bitmap = values as Uint8Array;
    const data = new Uint8Array(length);
    for (let index = 0; index < length; index++) data[index] = (bitmap[index >>> 3] >> (index & 7)) & 1;
    return { dtype, data };
  }
  if (values instanceof DTYPE_ARRAYS[dtype]) return { dtype, data: values } as Elements;
  if (dtype === "float64") return { dtype, data: new Float64Array(values as Float32Array) };
  const data = new DTYPE_ARRAYS[dtype](length);
  const source = wordsOf(values as Int32Array);
  const target = wordsOf(data);
  const signed = dtype === "int64" ? -1 : 0;
  for (let index = 0; index < length; index++) {
    target[2 * index] = source[index];
    target[2 * index + 1] = (source[index] >> 31) & signed;
  }
  return { dtype, data } as Elements;
}

export function copyElements(elements: Elements): Elements {
  const data = elements.data.slice();
  return (
    elements.dtype === "string" ? { ...elements, data, offsets: elements.offsets.slice() } : { ...elements, data }
  ) as Elements;
}

/** Whether every element is zero, false or empty. Negative zero is not. */
export function isZero({ dtype, data }: Elements): boolean {
  if (dtype === "string") return data.length === 0;
  for (const value of data) if (value !== 0n && !Object.is(value, 0)) return false;
  return true;
}

/** Rows of elements: row `i` is `starts[i]` up to `ends[i]`. */
export interface Rows {
  readonly starts: Int32Array;
  readonly ends: Int32Array;
}

export function rowsOf(offsets: Int32Array): Rows {
  return { starts: offsets.subarray(0, -1), ends: offsets.subarray(1) };
}

export function longestRow({ starts, ends }: Rows): number {
  let longest = 0;
  for (let row = 0; row < starts.length; row++) longest = Math.max(longest, ends[row] - starts[row]);
  return longest;
}

/** What {@link padRows} would allocate, in bytes. */
export function paddedSize(source: Elements, rows: Rows, width: number, fill: Elements): number {
  const count = rows.starts.length * width;
  if (source.dtype !== "string") return count * source.data.BYTES_PER_ELEMENT;
  if (isDense(source, rows, width)) return 4 * count + source.data.length;
  return 4 * count + stringBytes(source, rows, width, fill as Elements<"string">);
}

/**
 * Cuts or pads each row to `width`. `fill` is one element for every empty slot, or one for each slot of a row.
 * Where the rows lie back to back at that width already, the result is `source` itself.
 */
export function padRows(source: Elements, rows: Rows, width: number, fill: Elements): Elements {
  if (isDense(source, rows, width)) return source;
  if (source.dtype === "string") return padStrings(source, rows, width, fill as Elements<"string">);
  const data = new DTYPE_ARRAYS[source.dtype](rows.starts.length * width);
  if (source.dtype === "bool") padUnits(data as Uint8Array, source.data, rows, width, bytesOf(fill.data), 1);
  else padUnits(wordsOf(data), wordsOf(source.data), rows, width, wordsOf(fill.data), data.BYTES_PER_ELEMENT / 4);
  return { dtype: source.dtype, data } as Elements;
}

function countElements(elements: Elements): number {
  return elements.dtype === "string" ? elements.offsets.length - 1 : elements.data.length;
}

function isDense(source: Elements, { starts, ends }: Rows, width: number): boolean {
  if (countElements(source) !== starts.length * width) return false;
  for (let row = 0; row < starts.length; row++) if (ends[row] - starts[row] !== width) return false;
  return true;
}

/** Above this many units, making a view for `set` costs less than a loop. */
const LOOP_UNITS = 40;

/** One element of the tensor is `units` elements of these arrays. */
function padUnits<T extends Int32Array | Uint8Array>(
  target: T,
  source: T,
  { starts, ends }: Rows,
  width: number,
  fill: T,
  units: number,
): void {
  const stride = width * units;
  const fills = fill.some((unit) => unit !== 0);
  for (let row = 0, to = 0; row < starts.length; row++, to += stride) {
    const from = starts[row] * units;
    const kept = Math.min(ends[row] * units - from, stride);
    if (kept > LOOP_UNITS) target.set(source.subarray(from, from + kept), to);
    else for (let index = 0; index < kept; index++) target[to + index] = source[from + index];
    if (fills) for (let index = kept; index < stride; index++) target[to + index] = fill[index % fill.length];
  }
}

function stringBytes(
  { offsets }: Elements<"string">,
  { starts, ends }: Rows,
  width: number,
  fill: Elements<"string">,
): number {
  const single = fill.offsets.length === 2;
  let size = 0;
  for (let row = 0; row < starts.length; row++) {
    const kept = Math.min(ends[row] - starts[row], width);
    size += offsets[starts[row] + kept] - offsets[starts[row]];
    size += single ? (width - kept) * fill.data.length : fill.data.length - fill.offsets[kept];
  }
  return size;
}

function padStrings(source: Elements<"string">, rows: Rows, width: number, fill: Elements<"string">): Elements {
  const { starts, ends } = rows;
  const size = stringBytes(source, rows, width, fill);
  // Empty padding leaves the bytes of uncut rows where they are.
  const shares = fill.data.length === 0 && size === source.data.length;
  const data = shares ? source.data : new Uint8Array(size);
  const offsets = new Int32Array(starts.length * width + 1);
  const fillCount = countElements(fill);
  let to = 0;
  for (let row = 0, slot = 1; row < starts.length; row++) {
    const first = starts[row];
    const kept = Math.min(ends[row] - first, width);
    const from = source.offsets[first];
    for (let index = 1; index <= kept; index++) offsets[slot++] = to + source.offsets[first + index] - from;
    const end = source.offsets[first + kept];
    to = shares ? end : copyBytes(data, to, source.data, from, end);
    for (let index = kept; index < width; index++) {
      const element = fillCount === 1 ? 0 : index;
      to = copyBytes(data, to, fill.data, fill.offsets[element], fill.offsets[element + 1]);
      offsets[slot++] = to;
    }
  }
  return { dtype: "string", data, offsets };
}

function copyBytes(target: Uint8Array, to: number, source: Uint8Array, start: number, end: number): number {
  if (end - start > LOOP_UNITS) target.set(source.subarray(start, end), to);
  else for (let from = start; from < end; from++) target[to + from - start] = source[from];
  return to + end - start;
}
