import { wordsOf } from "../../bytes.ts";
import { arrayTypeOf, type Column, type Values } from "../../columns/types.ts";
import { type Floats, highWord, Integers, isFloat } from "./integers.ts";
import type { Kernel } from "./kernel.ts";
import { show } from "./show.ts";
import { allocate, INT64, rowMask, type StrictCall, strict } from "./strict.ts";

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

function onIntegers(call: StrictCall, op: Operator, left: Column, right: Column): Values {
  const values = allocate(call, BigInt64Array);
  const words = wordsOf(values);
  const [a, b] = [new Integers(left), new Integers(right)];
  const explain = (row: number): string => `${show(left, row)} ${op} ${show(right, row)} does not fit an int64.`;
  const [isProduct, sign] = [op === "*", op === "-" ? -1 : 1];
  for (let row = 0; row < call.length; row++) {
    const low = isProduct ? Math.imul(a.low(row), b.low(row)) : (a.low(row) + Math.imul(sign, b.low(row))) | 0;
    const x = a.rounded(row);
    const y = b.rounded(row);
    // Wherever the result is near enough to fit, the estimate is off by less than 2^14.
    const high = highWord(isProduct ? x * y : x + sign * y, low);
    if (high === (high | 0)) {
      words[2 * row] = low;
      words[2 * row + 1] = high;
    } else call.fail(row, explain);
  }
  return values;
}

/** A float64 has over twice the digits of a float32, so rounding a result to both in turn does no harm. */
function onFloats(call: StrictCall, op: Operator, left: Column, right: Column): Values {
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
