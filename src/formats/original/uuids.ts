import type { Column } from "../../columns/types.ts";
import { evenText, type Rows } from "./fixed.ts";

export const UUID_BYTES = 16;
const TEXT_BYTES = 36;
/** Where the two digits of each byte are in the text. */
const PLACES = Uint8Array.of(0, 2, 4, 6, 9, 11, 14, 16, 19, 21, 24, 26, 28, 30, 32, 34);
const DIGITS = new TextEncoder().encode("0123456789abcdef");
const HYPHEN = 0x2d;

export function uuidsToText(bytes: Uint8Array, rows: Rows): Column {
  return evenText(rows, TEXT_BYTES, (row, text, at) => {
    text[at + 8] = text[at + 13] = text[at + 18] = text[at + 23] = HYPHEN;
    for (let index = 0; index < UUID_BYTES; index++) {
      const byte = bytes[row * UUID_BYTES + index];
      text[at + PLACES[index]] = DIGITS[byte >> 4];
      text[at + PLACES[index] + 1] = DIGITS[byte & 15];
    }
  });
}

/** Undoes `uuidsToText`. */
export function textToUuids(column: Column): Uint8Array {
  const [text, offsets] = [column.values as Uint8Array, column.offsets as Int32Array];
  const bytes = new Uint8Array(column.length * UUID_BYTES);
  for (let row = 0; row < column.length; row++) {
    if (offsets[row] === offsets[row + 1]) continue;
    for (let index = 0; index < UUID_BYTES; index++) {
      const at = offsets[row] + PLACES[index];
      bytes[row * UUID_BYTES + index] = (digitValue(text[at]) << 4) | digitValue(text[at + 1]);
    }
  }
  return bytes;
}

function digitValue(digit: number): number {
  return (digit & 15) + 9 * (digit >> 6);
}
