/** Comparisons and `in`. */
import { viewOf } from "../../bytes.ts";
import { invertBits } from "../../columns/bitmap.ts";
import { isNormalTime, type TimeKind } from "../../columns/time.ts";
import type { Column, Values } from "../../columns/types.ts";
import { type Floats, Integers, isFloat } from "./integers.ts";
import type { Kernel } from "./kernel.ts";
import { compareBytes, KeyTable, keysOf } from "./keys.ts";
import { markRange } from "./ranges.ts";
import { explainInvalidTime } from "./show.ts";
import { allocateBits, BOOL, rowMask, type StrictCall, strict } from "./strict.ts";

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
const MIRRORED: Readonly<Record<Comparison, Comparison>> = {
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
  const table = new KeyTable(keysOf(set), 2 * set.length);
  for (let row = 0; row < set.length; row++) table.add(row, 0);
  return strict(BOOL, (call, operand) => {
    const bits = allocateBits(call);
    const keys = keysOf(operand);
    for (let row = 0; row < call.length; row++) bits[row >>> 3] |= +table.has(keys, row) << (row & 7);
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
  } else if (isFloat(left)) markFloats(bits, length, accepted, left, right);
  else markIntegers(bits, length, accepted, left, right);
}

function markOrder(bits: Uint8Array, row: number, accepted: number, order: number): void {
  bits[row >>> 3] |= ((accepted >>> (order + 1)) & 1) << (row & 7);
}

function orderOf(left: number, right: number): number {
  return +(left > right) - +(left < right);
}

/** The order by two keys, of which the second breaks ties. */
function thenBy(first: number, second: number): number {
  return first | (second & ((first & 1) - 1));
}

function orderOfIntegers(left: Integers, right: Integers, row: number): number {
  return thenBy(orderOf(left.high(row), right.high(row)), orderOf(left.low(row) >>> 0, right.low(row) >>> 0));
}

function markIntegers(bits: Uint8Array, length: number, accepted: number, left: Column, right: Column): void {
  const [a, b] = [new Integers(left), new Integers(right)];
  for (let row = 0; row < length; row++) markOrder(bits, row, accepted, orderOfIntegers(a, b, row));
}

function markFloats(bits: Uint8Array, length: number, accepted: number, left: Column, right: Column): void {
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
  const [lefts, rights] = [left.values as Uint8Array, right.values as Uint8Array];
  for (let at = 0; at < bits.length; at++) {
    const a = left.length === 1 ? 0xff * lefts[0] : lefts[at];
    const b = right.length === 1 ? 0xff * rights[0] : rights[at];
    bits[at] = (~a & b & less) | (~(a ^ b) & equal) | (a & ~b & greater);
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
    if (!isEquality || order === 0) {
      order = thenBy(compareBytes(leftText, leftStart, rightText, rightStart, Math.min(leftSize, rightSize)), order);
    }
    markOrder(bits, row, accepted, order);
  }
}

function markTimes(bits: Uint8Array, length: number, accepted: number, left: Column, right: Column): void {
  const [leftSeconds, leftNanos] = left.children.map((child) => new Integers(child));
  const [rightSeconds, rightNanos] = right.children.map((child) => new Integers(child));
  for (let row = 0; row < length; row++) {
    const ofNanos = orderOf(leftNanos.low(row), rightNanos.low(row));
    markOrder(bits, row, accepted, thenBy(orderOfIntegers(leftSeconds, rightSeconds, row), ofNanos));
  }
}

/** A time whose nanos are out of range has no place in the order. */
function failAbnormalTimes(call: StrictCall, bits: Uint8Array, operands: readonly Column[]): void {
  const abnormal = operands.map(abnormalRows);
  if (abnormal.every((rows) => rows === null)) return;
  const culprit = (row: number): Column | undefined =>
    operands.find((operand, index) => abnormal[index]?.[row & rowMask(operand)]);
  const explain = (row: number): string => explainInvalidTime(culprit(row) as Column, row);
  for (let row = 0; row < call.length; row++) {
    if (!culprit(row)) continue;
    bits[row >>> 3] &= ~(1 << (row & 7));
    call.fail(row, explain);
  }
}

/** 1 for each row whose nanos are out of range, or null if there is none. */
function abnormalRows({ type, length, children }: Column): Uint8Array | null {
  const [seconds, nanos] = [new Integers(children[0]), children[1].values as Int32Array];
  let rows: Uint8Array | null = null;
  for (let row = 0; row < length; row++) {
    if (isNormalTime(type.kind as TimeKind, seconds.rounded(row), nanos[row])) continue;
    rows ??= new Uint8Array(length);
    rows[row] = 1;
  }
  return rows;
}
