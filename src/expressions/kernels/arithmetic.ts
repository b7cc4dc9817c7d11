import { wordsOf } from "../../bytes.ts";
import { arrayTypeOf, type Column, type Values } from "../../columns/types.ts";
import { type Floats, isFloat } from "./floats.ts";
import { highWord, isUnsigned, pairsOf, roundedAt } from "./integers.ts";
import type { Call, Explain, Kernel } from "./kernel.ts";
import { show } from "./show.ts";
import { allocate, INT64, rowMask, strict } from "./strict.ts";

export type Operator = "+" | "-" | "*" | "/";

/** The float64 just below one half. Adding a half would round it up to 1, and odd numbers above 2^52 to even ones. */
const UNDER_HALF = 0.49999999999999994;

/** Takes two integers of any kinds, but not for `/`, or two floats of one kind. */
export function arithmetic(op: Operator): Kernel {
  return strict(
    (left) => (isFloat(left) ? left.type : INT64),
    (call, left, right) => ({
      values: call.maskNumbers((isFloat(left) ? onFloats : onIntegers)(call, op, left, right)),
    }),
  );
}

function onIntegers(call: Call, op: Operator, left: Column, right: Column): Values {
  const values = allocate(call, BigInt64Array);
  const explain: Explain = (row) => `${show(left, row)} ${op} ${show(right, row)} does not fit an int64.`;
  if (op === "*") multiply(call, wordsOf(values), left, right, explain);
  else add(call, wordsOf(values), left, right, op === "-" ? -1 : 0, explain);
  return values;
}

/** Adds in 96 bits, where nothing overflows. A `flip` of -1 subtracts, by inverting the right and carrying 1 in. */
function add(call: Call, target: Int32Array, left: Column, right: Column, flip: number, explain: Explain): void {
  const [a, aMask, aSign] = [pairsOf(left), rowMask(left), isUnsigned(left) ? 0 : -1];
  const [b, bMask, bSign] = [pairsOf(right), rowMask(right), isUnsigned(right) ? 0 : -1];
  for (let at = 0; at < target.length; at += 2) {
    const aLow = a[at & aMask];
    const aHigh = a[(at & aMask) + 1];
    const bLow = b[at & bMask] ^ flip;
    const bHigh = b[(at & bMask) + 1] ^ flip;
    const low = (aLow + bLow - flip) | 0;
    const high = (aHigh + bHigh + carry(aLow, bLow, low)) | 0;
    const top = ((aHigh >> 31) & aSign) + (((bHigh >> 31) & bSign) | (flip & ~bSign)) + carry(aHigh, bHigh, high);
    if (top === high >> 31) {
      target[at] = low;
      target[at + 1] = high;
    } else call.fail(at >> 1, explain);
  }
}

/** What is carried out of a sum of two words. */
function carry(a: number, b: number, sum: number): number {
  return ((a & b) | ((a | b) & ~sum)) >>> 31;
}

function multiply(call: Call, target: Int32Array, left: Column, right: Column, explain: Explain): void {
  const [a, aMask, aUnsigned] = [pairsOf(left), rowMask(left), isUnsigned(left)];
  const [b, bMask, bUnsigned] = [pairsOf(right), rowMask(right), isUnsigned(right)];
  for (let at = 0; at < target.length; at += 2) {
    const low = Math.imul(a[at & aMask], b[at & bMask]);
    // Wherever the product is near enough to fit, its estimate is off by less than 2^14.
    const high = highWord(roundedAt(a, at & aMask, aUnsigned) * roundedAt(b, at & bMask, bUnsigned), low);
    if (high === (high | 0)) {
      target[at] = low;
      target[at + 1] = high;
    } else call.fail(at >> 1, explain);
  }
}

/** A float64 has over twice the digits of a float32, so rounding a result to both in turn does no harm. */
function onFloats(call: Call, op: Operator, left: Column, right: Column): Values {
  const { length } = call;
  const values = allocate(call, arrayTypeOf(left.type)) as Floats;
  const [a, b] = [left.values as Floats, right.values as Floats];
  const [aMask, bMask] = [rowMask(left), rowMask(right)];
  if (op === "+") for (let row = 0; row < length; row++) values[row] = a[row & aMask] + b[row & bMask];
  else if (op === "-") for (let row = 0; row < length; row++) values[row] = a[row & aMask] - b[row & bMask];
  else if (op === "*") for (let row = 0; row < length; row++) values[row] = a[row & aMask] * b[row & bMask];
  else for (let row = 0; row < length; row++) values[row] = a[row & aMask] / b[row & bMask];
  return values;
}

export const floor: Kernel = strict(
  ({ type }) => type,
  (call, operand) => {
    const [source, values] = [operand.values as Floats, allocate(call, arrayTypeOf(operand.type)) as Floats];
    for (let row = 0; row < values.length; row++) values[row] = Math.floor(source[row]);
    return { values };
  },
);

/** Takes halves away from zero. */
export const round: Kernel = strict(
  ({ type }) => type,
  (call, operand) => {
    const [source, values] = [operand.values as Floats, allocate(call, arrayTypeOf(operand.type)) as Floats];
    for (let row = 0; row < values.length; row++) {
      const value = source[row];
      values[row] = value === 0 ? value : Math.trunc(value + (1 - 2 * +(value < 0)) * UNDER_HALF);
    }
    return { values };
  },
);
