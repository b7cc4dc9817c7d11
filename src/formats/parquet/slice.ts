import { getBit, newBitmap, setBit } from "../../columns/bitmap.ts";
import type { Column } from "../../columns/types.ts";

/** Rows `start` to `end` of a column. Values are not copied. */
export function sliceColumn(column: Column, start: number, end: number): Column {
  const { type, validity, offsets, values, children } = column;
  const [from, to] = offsets ? [offsets[start], offsets[end]] : [start, end];
  return {
    type,
    length: end - start,
    validity: validity && sliceBits(validity, start, end),
    offsets: offsets?.slice(start, end + 1).map((offset) => offset - from) ?? null,
    values: type.kind === "bool" ? sliceBits(values as Uint8Array, from, to) : (values?.subarray(from, to) ?? null),
    children: children.map((child) => sliceColumn(child, from, to)),
  };
}

function sliceBits(bitmap: Uint8Array, start: number, end: number): Uint8Array {
  const slice = newBitmap(end - start);
  for (let at = start; at < end; at++) if (getBit(bitmap, at)) setBit(slice, at - start);
  return slice;
}
