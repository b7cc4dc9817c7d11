/** Makes and adds times. The seconds of a valid time take under 40 bits, so they are worked on as float64. */
import { wordsOf } from "../../bytes.ts";
import { isValidTime, NANOS_PER_SECOND, type TimeKind } from "../../columns/time.ts";
import type { Column } from "../../columns/types.ts";
import { type Floats, Integers, isFloat, WORD } from "./integers.ts";
import type { Kernel } from "./kernel.ts";
import { explainInvalidTime, OUT_OF_RANGE, show } from "./show.ts";
import { allocate, type Contents, columnOf, INT64, NO_NULLS, type StrictCall, strict } from "./strict.ts";

export type Unit = "s" | "ms" | "us" | "ns";

const UNITS_PER_SECOND: Readonly<Record<Unit, number>> = { s: 1, ms: 1e3, us: 1e6, ns: 1e9 };
const SECONDS_PER_DAY = 86_400;

/** Reads a column of times, or such a constant. */
class Times {
  readonly #kind: TimeKind;
  readonly seconds: Integers;
  readonly nanos: Integers;

  constructor({ type, children }: Column) {
    this.#kind = type.kind as TimeKind;
    this.seconds = new Integers(children[0]);
    this.nanos = new Integers(children[1]);
  }

  isValid(row: number): boolean {
    return isValidTime(this.#kind, this.seconds.rounded(row), this.nanos.low(row));
  }
}

class TimeWriter {
  readonly #call: StrictCall;
  readonly #kind: TimeKind;
  readonly #seconds: BigInt64Array;
  readonly #words: Int32Array;
  readonly #nanos: Int32Array;

  constructor(call: StrictCall, kind: TimeKind) {
    this.#call = call;
    this.#kind = kind;
    this.#seconds = allocate(call, BigInt64Array);
    this.#words = wordsOf(this.#seconds);
    this.#nanos = allocate(call, Int32Array);
  }

  /** Writes the sum of the parts if it is in range, and says whether it is. `nanos` may be up to two seconds. */
  write(row: number, wholeSeconds: number, someNanos: number): boolean {
    let carry = +(someNanos >= NANOS_PER_SECOND) - +(someNanos < 0) - +(someNanos < -NANOS_PER_SECOND);
    // The nanos of a duration have the sign of its seconds.
    if (this.#kind === "duration") carry += +(wholeSeconds + carry < 0) & +(someNanos !== carry * NANOS_PER_SECOND);
    const seconds = wholeSeconds + carry;
    const nanos = (someNanos - Math.imul(carry, NANOS_PER_SECOND)) | 0;
    if (!isValidTime(this.#kind, seconds, nanos)) return false;
    this.#words[2 * row] = seconds;
    this.#words[2 * row + 1] = Math.floor(seconds / WORD);
    this.#nanos[row] = nanos;
    return true;
  }

  finish(): Contents {
    const call = this.#call;
    const seconds = columnOf(INT64, call.length, NO_NULLS, { values: call.maskNumbers(this.#seconds) });
    const nanos = columnOf({ kind: "int32" }, call.length, NO_NULLS, { values: call.maskNumbers(this.#nanos) });
    return { children: [seconds, nanos] };
  }
}

/** From a number of units since 1970. */
export function toTimestamp(unit: Unit): Kernel {
  const perSecond = UNITS_PER_SECOND[unit];
  const nanosPerUnit = NANOS_PER_SECOND / perSecond;
  return strict({ kind: "timestamp" }, (call, operand) => {
    const times = new TimeWriter(call, "timestamp");
    const floats = isFloat(operand) ? (operand.values as Floats) : null;
    const integers = new Integers(operand);
    const explain = (row: number): string =>
      `${show(operand, row)} ${unit} since 1970 is ${OUT_OF_RANGE.timestamp}, so the unit may be wrong.`;
    for (let row = 0; row < call.length; row++) {
      const units = floats ? Math.trunc(floats[row]) : integers.rounded(row);
      // The quotient may be off by one. The remainder is exact in wrapping arithmetic, and makes up for that.
      const seconds = Math.trunc(units / perSecond);
      const rest = ((floats ? units | 0 : integers.low(row)) - Math.imul(seconds, perSecond)) | 0;
      const fraction = floats ? roundProduct(floats[row] - units, nanosPerUnit) : 0;
      if (!times.write(row, seconds, (Math.imul(rest, nanosPerUnit) + fraction) | 0)) call.fail(row, explain);
    }
    return times.finish();
  });
}

/** The integer nearest to the exact product of a fraction and a power of ten up to 10^9. Halves go away from zero. */
function roundProduct(fraction: number, power: number): number {
  const size = Math.abs(fraction);
  const product = size * power;
  const below = Math.floor(product);
  let excess = product - below - 0.5;
  if (excess === 0) {
    // The product may have been rounded to the half. Split in two, the fraction multiplies exactly and shows which way.
    const head = Math.fround(size);
    excess = head * power - product + (size - head) * power;
  }
  return Math.imul(below + +(excess >= 0), 1 - 2 * +(fraction < 0));
}

export const toDate: Kernel = strict({ kind: "date" }, (call, operand) => {
  const values = allocate(call, Int32Array);
  const times = new Times(operand);
  const explain = (row: number): string => explainInvalidTime(operand, row);
  for (let row = 0; row < call.length; row++) {
    if (times.isValid(row)) values[row] = Math.floor(times.seconds.rounded(row) / SECONDS_PER_DAY);
    else call.fail(row, explain);
  }
  return { values };
});

export function timeArithmetic(op: "+" | "-"): Kernel {
  const sign = op === "+" ? 1 : -1;
  const kindOf = (left: Column, right: Column): TimeKind =>
    left.type.kind === right.type.kind ? "duration" : "timestamp";
  return strict(
    (left, right) => ({ kind: kindOf(left, right) }),
    (call, left, right) => {
      const kind = kindOf(left, right);
      const [a, b, times] = [new Times(left), new Times(right), new TimeWriter(call, kind)];
      const explain = (row: number): string =>
        a.isValid(row) && b.isValid(row)
          ? `${show(left, row)} ${op} ${show(right, row)} is ${OUT_OF_RANGE[kind]}.`
          : explainInvalidTime(a.isValid(row) ? right : left, row);
      for (let row = 0; row < call.length; row++) {
        const seconds = a.seconds.rounded(row) + sign * b.seconds.rounded(row);
        const nanos = (a.nanos.low(row) + Math.imul(sign, b.nanos.low(row))) | 0;
        if (!a.isValid(row) || !b.isValid(row) || !times.write(row, seconds, nanos)) call.fail(row, explain);
      }
      return times.finish();
    },
  );
}
