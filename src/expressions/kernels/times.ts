/** Makes and adds times. The seconds of a valid time take under 40 bits, so they are worked on as float64. */
import { wordsOf } from "../../bytes.ts";
import { isNormalTime, SECONDS_RANGES, type TimeKind, timeAt, UNITS_PER_SECOND } from "../../columns/time.ts";
import type { Column, DataType, TimeUnit, Values } from "../../columns/types.ts";
import { type Floats, isFloat, productError } from "./floats.ts";
import { isUnsigned, pairsOf, roundedAt } from "./integers.ts";
import type { Explain, Kernel } from "./kernel.ts";
import { show } from "./show.ts";
import { allocate, type Contents, columnOf, INT64, NO_NULLS, rowMask, type StrictCall, strict } from "./strict.ts";

const OUT_OF_RANGE: Readonly<Record<TimeKind, string>> = {
  timestamp: "outside the years 1 to 9999",
  duration: "longer than 10,000 years",
};

/** The words of the seconds and of the nanos. */
export function partsOf({ children }: Column): Int32Array[] {
  return children.map(({ values }) => wordsOf(values as Values));
}

/** Finds the rows in which an operand has nanos out of range, or, unless `anySeconds`, seconds. */
export function invalidTimes(
  length: number,
  operands: readonly Column[],
  anySeconds: boolean,
): { rows: number[]; explain(row: number): string | undefined } {
  const marks = operands.map((operand) => markInvalid(operand, anySeconds));
  const culprit = (row: number): Column | undefined => operands.find((each, at) => marks[at]?.[row & rowMask(each)]);
  const rows: number[] = [];
  if (marks.some(Boolean)) for (let row = 0; row < length; row++) if (culprit(row)) rows.push(row);
  const explain = (row: number): string | undefined => {
    const column = culprit(row);
    if (!column) return undefined;
    const kind = column.type.kind as TimeKind;
    const isNormal = isNormalTime(kind, ...timeAt(column, row & rowMask(column)));
    return `The ${kind} ${show(column, row)} ${isNormal ? `is ${OUT_OF_RANGE[kind]}` : "has nanos out of range"}.`;
  };
  return { rows, explain };
}

/** 1 for each invalid row, or null if there is none. */
function markInvalid(column: Column, anySeconds: boolean): Uint8Array | null {
  const kind = column.type.kind as TimeKind;
  const [pairs, nanos] = partsOf(column);
  const [least, most] = anySeconds ? [-Infinity, Infinity] : SECONDS_RANGES[kind];
  let marks: Uint8Array | null = null;
  for (let row = 0; row < column.length; row++) {
    const seconds = roundedAt(pairs, 2 * row, false);
    if (seconds >= least && seconds <= most && isNormalTime(kind, seconds, nanos[row])) continue;
    marks ??= new Uint8Array(column.length);
    marks[row] = 1;
  }
  return marks;
}

/** Adds up seconds and up to two seconds of nanos, in place, and fails the rows that are NaN or out of range. */
function normalize(
  call: StrictCall,
  kind: TimeKind,
  sums: Float64Array,
  nanos: Int32Array,
  explain: Explain,
): Contents {
  const pairs = wordsOf(sums);
  const [least, most] = SECONDS_RANGES[kind];
  const isDuration = kind === "duration";
  for (let row = 0; row < nanos.length; row++) {
    const part = nanos[row];
    let carry = +(part >= 1e9) - +(part < 0) - +(part < -1e9);
    // The nanos of a duration have the sign of its seconds.
    if (isDuration) carry += +(sums[row] + carry < 0) & +(part !== Math.imul(carry, 1e9));
    const seconds = sums[row] + carry;
    if (seconds >= least && seconds <= most) {
      pairs[2 * row] = seconds;
      pairs[2 * row + 1] = Math.floor(seconds * 2 ** -32);
      nanos[row] = part - Math.imul(carry, 1e9);
    } else {
      sums[row] = nanos[row] = 0;
      call.fail(row, explain);
    }
  }
  const seconds = columnOf(INT64, call.length, NO_NULLS, { values: call.maskNumbers(new BigInt64Array(sums.buffer)) });
  return {
    children: [seconds, columnOf({ kind: "int32" }, call.length, NO_NULLS, { values: call.maskNumbers(nanos) })],
  };
}

/** From a number of units since 1970. */
export function toTimestamp(unit: TimeUnit): Kernel {
  return strict({ kind: "timestamp" }, (call, operand) => {
    const [seconds, nanos] = [allocate(call, Float64Array), allocate(call, Int32Array)];
    (isFloat(operand) ? splitFloats : splitIntegers)(operand, UNITS_PER_SECOND[unit], seconds, nanos);
    const explain: Explain = (row) =>
      `${show(operand, row)} ${unit} since 1970 is ${OUT_OF_RANGE.timestamp}, so the unit may be wrong.`;
    return normalize(call, "timestamp", seconds, nanos, explain);
  });
}

/** The quotient may be off by one. The remainder is exact in wrapping arithmetic, and makes up for that. */
function splitIntegers(operand: Column, perSecond: number, seconds: Float64Array, nanos: Int32Array): void {
  const [pairs, unsigned, nanosPerUnit] = [pairsOf(operand), isUnsigned(operand), 1e9 / perSecond];
  for (let row = 0; row < nanos.length; row++) {
    seconds[row] = Math.trunc(roundedAt(pairs, 2 * row, unsigned) / perSecond);
    nanos[row] = Math.imul(pairs[2 * row] - Math.imul(seconds[row], perSecond), nanosPerUnit);
  }
}

/** As `splitIntegers`, and a fraction goes to the nearest nanosecond, with halves away from zero. */
function splitFloats(operand: Column, perSecond: number, seconds: Float64Array, nanos: Int32Array): void {
  const [floats, nanosPerUnit] = [operand.values as Floats, 1e9 / perSecond];
  for (let row = 0; row < nanos.length; row++) {
    const units = Math.trunc(floats[row]);
    const fraction = Math.abs(floats[row] - units);
    const below = Math.floor(fraction * nanosPerUnit);
    // A product that looks like a half may have been rounded to it.
    const excess = fraction * nanosPerUnit - below - 0.5 || productError(fraction, nanosPerUnit);
    const rounded = Math.imul(below + +(excess >= 0), 1 - 2 * +(floats[row] < 0));
    seconds[row] = Math.trunc(units / perSecond);
    nanos[row] = Math.imul((units | 0) - Math.imul(seconds[row], perSecond), nanosPerUnit) + rounded;
  }
}

export const toDate: Kernel = strict({ kind: "date" }, (call, operand) => {
  const [days, pairs] = [allocate(call, Int32Array), partsOf(operand)[0]];
  for (let row = 0; row < days.length; row++) days[row] = Math.floor(roundedAt(pairs, 2 * row, false) / 86_400);
  const { rows, explain } = invalidTimes(call.length, [operand], false);
  for (const row of rows) {
    days[row] = 0;
    call.fail(row, explain as Explain);
  }
  return { values: days };
});

/** The type of a sum or a difference of times. A timestamp that is moved keeps its type, and so its lack of a zone. */
export function timeResult(left: DataType, right: DataType): DataType {
  if (left.kind === right.kind) return { kind: "duration" };
  return left.kind === "timestamp" ? left : right;
}

export function timeArithmetic(op: "+" | "-"): Kernel {
  return strict(
    (left, right) => timeResult(left.type, right.type),
    (call, left, right) => {
      const [seconds, nanos] = [allocate(call, Float64Array), allocate(call, Int32Array)];
      addParts(seconds, nanos, 1, left);
      addParts(seconds, nanos, op === "+" ? 1 : -1, right);
      const invalid = invalidTimes(call.length, [left, right], false);
      for (const row of invalid.rows) seconds[row] = Number.NaN;
      const kind = timeResult(left.type, right.type).kind as TimeKind;
      const explain: Explain = (row) =>
        invalid.explain(row) ?? `${show(left, row)} ${op} ${show(right, row)} is ${OUT_OF_RANGE[kind]}.`;
      return normalize(call, kind, seconds, nanos, explain);
    },
  );
}

function addParts(seconds: Float64Array, nanos: Int32Array, sign: number, operand: Column): void {
  const [[pairs, parts], mask] = [partsOf(operand), rowMask(operand)];
  for (let row = 0; row < nanos.length; row++) {
    seconds[row] += sign * roundedAt(pairs, 2 * (row & mask), false);
    nanos[row] += Math.imul(sign, parts[row & mask]);
  }
}
