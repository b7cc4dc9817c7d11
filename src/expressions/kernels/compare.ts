/** Comparisons and `in`. */
import { viewOf } from "../../bytes.ts";
import { invertBits } from "../../columns/bitmap.ts";
import type { Column, Values } from "../../columns/types.ts";
import type { Floats } from "./floats.ts";
import { highAt, isUnsigned, isWide, pairsOf } from "./integers.ts";
import type { Explain, Kernel } from "./kernel.ts";
import { setMarker } from "./keys.ts";
import { lookupMarker, markRange } from "./ranges.ts";
import { compareBytes, equalBytes } from "./spans.ts";
import { allocateBits, BOOL, rowMask, type StrictCall, strict } from "./strict.ts";
import { invalidTimes, partsOf } from "./times.ts";

export type Comparison = "=" | "!=" | "<" | "<=" | ">" | ">=";

/** A comparison is the set of the orders that it accepts. Order -1, 0 or 1 has bit `order + 1`. */
const [LESS, EQUAL, GREATER] = [1, 2, 4];
const ACCEPTED: Readonly<Record<Comparison, number>> = {
  "=": EQUAL,
  "!=": LESS | GREATER,
  "<": LESS,
  "<=": LESS | EQUAL,
  ">": GREATER,
  ">=": GREATER | EQUAL,
};
/** The comparison that holds once the operands have changed places. */
export const MIRRORED: Readonly<Record<Comparison, Comparison>> = {
  "=": "=",
  "!=": "!=",
  "<": ">",
  "<=": ">=",
  ">": "<",
  ">=": "<=",
};

export function compare(op: Comparison): Kernel {
  return strict(BOOL, (call, left, right) => {
    const bits = allocateBits(call);
    if (left.length < right.length) mark(bits, call.length, ACCEPTED[MIRRORED[op]], right, left);
    else mark(bits, call.length, ACCEPTED[op], left, right);
    if (!left.values) failAbnormalTimes(call, bits, [left, right]);
    return { values: call.maskBits(bits) };
  });
}

/** `set` has the operand's layout and no nulls. */
export function isIn(set: Column): Kernel {
  const markMembers = lookupMarker(set) ?? setMarker(set);
  return strict(BOOL, (call, operand) => {
    const bits = allocateBits(call);
    markMembers(bits, operand);
    if (!operand.values) failAbnormalTimes(call, bits, [operand]);
    return { values: call.maskBits(bits) };
  });
}

/** Sets the bits of the rows whose order is accepted. If only one operand is a constant, it is the right one. */
function mark(bits: Uint8Array, length: number, accepted: number, left: Column, right: Column): void {
  if (!left.values) markTimes(bits, length, accepted, left, right);
  else if (left.offsets) markTexts(bits, length, accepted, left, right);
  else if (left.type.kind === "bool") markBools(bits, length, accepted, left, right);
  else if (left.length > right.length && !Number.isNaN((right.values as Values)[0])) {
    // NaN is greater than the constant but lies in no range, so what accepts the greater is found by its opposite.
    const sought = accepted & GREATER ? ~accepted : accepted;
    markRange(bits, left, (right.values as Values)[0], (sought & LESS) !== 0, (sought & EQUAL) !== 0);
    if (accepted & GREATER) invertBits(bits, bits, length);
  } else if (isWide(left) || isWide(right)) markWide(bits, length, accepted, left, right);
  else markNumbers(bits, length, accepted, left, right);
}

function markOrder(bits: Uint8Array, row: number, accepted: number, order: number): void {
  bits[row >>> 3] |= ((accepted >>> (order + 1)) & 1) << (row & 7);
}

function orderOf(left: number, right: number): number {
  return +(left > right) - +(left < right);
}

function markWide(bits: Uint8Array, length: number, accepted: number, left: Column, right: Column): void {
  const [a, aMask, aUnsigned] = [pairsOf(left), rowMask(left), isUnsigned(left)];
  const [b, bMask, bUnsigned] = [pairsOf(right), rowMask(right), isUnsigned(right)];
  for (let row = 0; row < length; row++) {
    const i = 2 * (row & aMask);
    const j = 2 * (row & bMask);
    const highs = highAt(a, i, aUnsigned) - highAt(b, j, bUnsigned);
    markOrder(bits, row, accepted, orderOf(highs * 2 ** 32 + (a[i] >>> 0), b[j] >>> 0));
  }
}

/** Floats, or integers of 32 bits. */
function markNumbers(bits: Uint8Array, length: number, accepted: number, left: Column, right: Column): void {
  const [lefts, rights] = [left.values as Floats, right.values as Floats];
  const [leftMask, rightMask] = [rowMask(left), rowMask(right)];
  for (let row = 0; row < length; row++) {
    const a = lefts[row & leftMask];
    const b = rights[row & rightMask];
    markOrder(bits, row, accepted, orderOf(a, b) + +Number.isNaN(a) - +Number.isNaN(b));
  }
}

function markBools(bits: Uint8Array, length: number, accepted: number, left: Column, right: Column): void {
  const [less, equal, greater] = [LESS, EQUAL, GREATER].map((order) => (accepted & order ? 0xff : 0));
  const [a, b] = [left, right].map(({ length: rows, values }) =>
    rows === 1 ? new Uint8Array(bits.length).fill(0xff * (values as Uint8Array)[0]) : (values as Uint8Array),
  );
  for (let at = 0; at < bits.length; at++) {
    bits[at] = (~a[at] & b[at] & less) | (~(a[at] ^ b[at]) & equal) | (a[at] & ~b[at] & greater);
  }
  if (length & 7) bits[length >>> 3] &= (1 << (length & 7)) - 1;
}

function markTexts(bits: Uint8Array, length: number, accepted: number, left: Column, right: Column): void {
  const [leftText, rightText] = [viewOf(left.values as Values), viewOf(right.values as Values)];
  const [leftOffsets, rightOffsets] = [left.offsets as Int32Array, right.offsets as Int32Array];
  const [leftMask, rightMask] = [rowMask(left), rowMask(right)];
  const isEquality = accepted === EQUAL || accepted === (LESS | GREATER);
  for (let row = 0; row < length; row++) {
    const leftStart = leftOffsets[row & leftMask];
    const leftSize = leftOffsets[(row & leftMask) + 1] - leftStart;
    const rightStart = rightOffsets[row & rightMask];
    const rightSize = rightOffsets[(row & rightMask) + 1] - rightStart;
    let order = orderOf(leftSize, rightSize);
    if (!isEquality) {
      order = compareBytes(leftText, leftStart, rightText, rightStart, Math.min(leftSize, rightSize)) || order;
    } else if (order === 0) order = +!equalBytes(leftText, leftStart, rightText, rightStart, leftSize);
    markOrder(bits, row, accepted, order);
  }
}

function markTimes(bits: Uint8Array, length: number, accepted: number, left: Column, right: Column): void {
  const [[a, aNanos], aMask] = [partsOf(left), rowMask(left)];
  const [[b, bNanos], bMask] = [partsOf(right), rowMask(right)];
  for (let row = 0; row < length; row++) {
    const i = row & aMask;
    const j = row & bMask;
    // Each part outweighs all those after it, and rounding never changes a sign.
    const seconds = (a[2 * i + 1] - b[2 * j + 1]) * 2 ** 32 + ((a[2 * i] >>> 0) - (b[2 * j] >>> 0));
    markOrder(bits, row, accepted, orderOf(seconds * 2 ** 32 + aNanos[i], bNanos[j]));
  }
}

/** A time whose nanos are out of range has no place in the order. */
function failAbnormalTimes(call: StrictCall, bits: Uint8Array, operands: readonly Column[]): void {
  const { rows, explain } = invalidTimes(call.length, operands, true);
  for (const row of rows) {
    bits[row >>> 3] &= ~(1 << (row & 7));
    call.fail(row, explain as Explain);
  }
}
