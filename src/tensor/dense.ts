/** Columns to the elements of dense tensors: widening, defaults and padding. */

import { wordsOf } from "../bytes.ts";
import { getBit } from "../columns/bitmap.ts";
import type { Column } from "../columns/types.ts";
import { DTYPE_ARRAYS, type Dtype } from "./dtypes.ts";
import { padNumbers, type Rows } from "./padding.ts";
import type { Elements } from "./tensor.ts";

/** A column of scalars as elements, with no copy where the dtype is the column's own. */
export function elementsOf({ length, values, offsets }: Column, dtype: Dtype): Elements {
  if (dtype === "string") return { dtype, data: values, offsets } as Elements;
  if (dtype === "bool") return { dtype, data: bytesOfBits(values as Uint8Array, length) };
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

/** A byte for each bit. The multiplication moves each of four bits to a byte of its own. */
function bytesOfBits(bitmap: Uint8Array, length: number): Uint8Array<ArrayBuffer> {
  const data = new Uint8Array(length);
  const whole = length >>> 3;
  const words = new Int32Array(data.buffer, 0, 2 * whole);
  for (let at = 0; at < whole; at++) {
    words[2 * at] = ((bitmap[at] & 15) * 0x204081) & 0x01010101;
    words[2 * at + 1] = ((bitmap[at] >> 4) * 0x204081) & 0x01010101;
  }
  for (let index = 8 * whole; index < length; index++) data[index] = Number(getBit(bitmap, index));
  return data;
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
  if (data.length > 0) padNumbers(data, source.data, rows, fill.data);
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

/** Above this many bytes, making a view for `set` costs less than a loop. */
const LOOP_BYTES = 40;

function copyBytes(target: Uint8Array, to: number, source: Uint8Array, start: number, end: number): number {
  if (end - start > LOOP_BYTES) target.set(source.subarray(start, end), to);
  else for (let from = start; from < end; from++) target[to + from - start] = source[from];
  return to + end - start;
}
