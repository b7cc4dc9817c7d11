import { scalarCellText, showText } from "../../columns/text.ts";
import type { Column } from "../../columns/types.ts";
import { rowMask } from "./strict.ts";

/** A row of a column or a constant, for an explanation. Text is quoted, and cut if it is long. */
export function show(column: Column, row: number): string {
  const at = row & rowMask(column);
  if (!column.offsets) return scalarCellText(column, at);
  return showText((column.values as Uint8Array).subarray(column.offsets[at], column.offsets[at + 1]));
}
