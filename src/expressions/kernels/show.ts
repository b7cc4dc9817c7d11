import { bytesToText, scalarCellText } from "../../columns/text.ts";
import { isNormalTime, type TimeKind, timeAt } from "../../columns/time.ts";
import type { Column } from "../../columns/types.ts";
import { rowMask } from "./strict.ts";

const SHOWN_BYTES = 40;

/** A row of a column or a constant, for an explanation. Text is quoted, and cut if it is long. */
export function show(column: Column, row: number): string {
  const at = row & rowMask(column);
  if (!column.offsets) return scalarCellText(column, at);
  const text = (column.values as Uint8Array).subarray(column.offsets[at], column.offsets[at + 1]);
  if (text.length <= SHOWN_BYTES) return JSON.stringify(bytesToText(text));
  let end = SHOWN_BYTES;
  // Steps back to the start of a character.
  while (end > SHOWN_BYTES - 3 && (text[end] & 0xc0) === 0x80) end--;
  return JSON.stringify(`${bytesToText(text.subarray(0, end))}…`);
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
