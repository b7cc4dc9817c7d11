import { scalarCellText, showText } from "../../columns/text.ts";
import { isNormalTime, type TimeKind, timeAt } from "../../columns/time.ts";
import type { Column } from "../../columns/types.ts";
import { rowMask } from "./strict.ts";

/** A row of a column or a constant, for an explanation. Text is quoted, and cut if it is long. */
export function show(column: Column, row: number): string {
  const at = row & rowMask(column);
  if (!column.offsets) return scalarCellText(column, at);
  return showText((column.values as Uint8Array).subarray(column.offsets[at], column.offsets[at + 1]));
}

/** What a time of each kind is when its seconds are out of range. */
export const OUT_OF_RANGE: Readonly<Record<TimeKind, string>> = {
  timestamp: "outside the years 1 to 9999",
  duration: "longer than 10,000 years",
};

export function explainInvalidTime(column: Column, row: number): string {
  const kind = column.type.kind as TimeKind;
  const isNormal = isNormalTime(kind, ...timeAt(column, row & rowMask(column)));
  return `The ${kind} ${show(column, row)} ${isNormal ? `is ${OUT_OF_RANGE[kind]}` : "has nanos out of range"}.`;
}
