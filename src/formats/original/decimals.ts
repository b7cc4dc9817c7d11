/** Decimals between their exact text and two's complement integers of any number of words, the low one first. */
import { VALID_STRING } from "../../columns/text.ts";
import type { Column, OriginalType } from "../../columns/types.ts";
import { Fault } from "../fault.ts";
import { isNull, leafColumn, type Rows } from "./fixed.ts";

export type DecimalType = Extract<OriginalType, { kind: "decimal" }>;

/** The most digits that each width holds. */
export const DECIMAL_DIGITS: ReadonlyMap<number, number> = new Map([
  [32, 9],
  [64, 18],
  [128, 38],
  [256, 76],
]);

const [ZERO, MINUS, POINT] = [0x30, 0x2d, 0x2e];
/** A remainder of this, times 2^32, is still exact in a double. */
const GROUP = 1e6;
const GROUP_DIGITS = 6;
const MAX_DIGITS = 96;

export function isDecimalType({ precision, scale, bits }: DecimalType): boolean {
  return precision >= 1 && precision <= (DECIMAL_DIGITS.get(bits) ?? 0) && Math.abs(scale) <= 76;
}

export function decimalsToText(words: Int32Array, rows: Rows, { precision, scale, bits }: DecimalType): Column {
  const width = bits / 32;
  const offsets = new Int32Array(rows.length + 1);
  const text = new Uint8Array((rows.length - rows.nullCount) * (Math.max(precision, scale, precision - scale) + 3));
  const magnitude = new Uint32Array(width);
  const digits = new Uint8Array(MAX_DIGITS);
  let at = 0;
  for (let row = 0; row < rows.length; offsets[++row] = at) {
    if (isNull(rows, row)) continue;
    for (let word = 0; word < width; word++) magnitude[word] = words[row * width + word];
    if (words[(row + 1) * width - 1] < 0) {
      negate(magnitude);
      text[at++] = MINUS;
    }
    const count = takeDigits(magnitude, digits);
    if (count > precision) throw new Fault(`a decimal has ${count} digits, and its type allows ${precision}`);
    for (let place = Math.max(count - 1, scale, 0); place >= 0; place--) {
      if (place === scale - 1) text[at++] = POINT;
      text[at++] = ZERO + (place < count ? digits[place] : 0);
    }
    for (let place = scale; place < 0 && count > 0; place++) text[at++] = ZERO;
  }
  return leafColumn(VALID_STRING, rows, text.subarray(0, at), offsets);
}

/** Undoes `decimalsToText`, into `width` words a row. */
export function textToDecimals(column: Column, scale: number, width: number): Int32Array {
  const [text, offsets] = [column.values as Uint8Array, column.offsets as Int32Array];
  const words = new Int32Array(column.length * width);
  const magnitude = new Uint32Array(width);
  for (let row = 0; row < column.length; row++) {
    const end = offsets[row + 1] + Math.min(scale, 0);
    for (let word = 0; word < width; word++) magnitude[word] = 0;
    for (let at = offsets[row]; at < end; ) {
      let carry = 0;
      let factor = 1;
      for (; at < end && factor < GROUP; at++) {
        if (text[at] < ZERO) continue;
        carry = 10 * carry + text[at] - ZERO;
        factor *= 10;
      }
      for (let word = 0; word < width; word++) {
        const sum = magnitude[word] * factor + carry;
        magnitude[word] = sum;
        carry = Math.floor(sum / 2 ** 32);
      }
    }
    if (offsets[row] < end && text[offsets[row]] === MINUS) negate(magnitude);
    for (let word = 0; word < width; word++) words[row * width + word] = magnitude[word];
  }
  return words;
}

function negate(words: Uint32Array): void {
  for (let word = 0, carry = 1; word < words.length; word++) {
    words[word] = ~words[word] + carry;
    if (words[word] !== 0) carry = 0;
  }
}

/** Divides a number down to zero, and says how many digits it had. They are stored last first. */
function takeDigits(magnitude: Uint32Array, digits: Uint8Array): number {
  let count = 0;
  for (let top = magnitude.length - 1; ; ) {
    while (top >= 0 && magnitude[top] === 0) top--;
    if (top < 0) break;
    let rest = 0;
    for (let word = top; word >= 0; word--) {
      const part = rest * 2 ** 32 + magnitude[word];
      magnitude[word] = Math.floor(part / GROUP);
      rest = part - magnitude[word] * GROUP;
    }
    for (let left = GROUP_DIGITS, group = rest | 0; left > 0; left--, group = (group / 10) | 0) {
      digits[count++] = group % 10;
    }
  }
  while (count > 0 && digits[count - 1] === 0) count--;
  return count;
}
