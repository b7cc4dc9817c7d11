/** Gives the columns of a table the layouts that they had in it. */
import type * as arrow from "#flechette";
import { bytesOf } from "../../bytes.ts";
import { take, unchargedMemory } from "../../columns/take.ts";
import type { Column } from "../../columns/types.ts";
import { type ArrowArray, VIEW_BYTES, wrapColumn } from "./wrap.ts";

/** A view holds a value of up to this length. Of a longer one it holds four bytes, a buffer's index and an offset. */
export const MAX_INLINE_BYTES = 12;

export function viewArray(type: arrow.DataType, column: Column): ArrowArray {
  const { length } = column;
  const [bytes, offsets] = [column.values as Uint8Array, column.offsets as Int32Array];
  const words = new Int32Array(4 * length);
  const views = bytesOf(words);
  for (let row = 0; row < length; row++) {
    const size = offsets[row + 1] - offsets[row];
    const held = size > MAX_INLINE_BYTES ? 4 : size;
    words[4 * row] = size;
    for (let at = 0; at < held; at++) views[VIEW_BYTES * row + 4 + at] = bytes[offsets[row] + at];
    if (held < size) words[4 * row + 3] = offsets[row];
  }
  return wrapColumn(type, { ...column, offsets: null, values: views }, [], [bytes.subarray(0, offsets[length])]);
}

/** The elements of a list of a fixed size, where a null row has some too. */
export function fixedElements(list: Column, size: number): Column {
  const offsets = list.offsets as Int32Array;
  if (offsets[list.length] === list.length * size) return list.children[0];
  const picks = new Int32Array(list.length * size).fill(-1);
  for (let row = 0; row < list.length; row++) {
    for (let from = offsets[row], to = row * size; from < offsets[row + 1]; ) picks[to++] = from++;
  }
  return take(list.children[0], picks, unchargedMemory());
}
