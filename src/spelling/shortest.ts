/**
 * The shortest decimal that reads back as a given float, and of those the closest, by Raffaello Giulietti's Schubfach
 * algorithm. The float and the two ends of its rounding interval are scaled by a power of ten that makes the interval
 * from 1 to 10 wide. It then holds at least one integer and at most one multiple of ten.
 */
import type { Expr, I64, Local, Statement } from "../wasm/code.ts";
import { select, when } from "../wasm/control.ts";
import type { NewLocal } from "../wasm/module.ts";
import { i32, i64 } from "../wasm/numeric.ts";
import { LOG2_OF_TEN, LOG2_OF_TEN_SHIFT, MIN_POWER, TableAddress } from "./tables.ts";

/** Fixed-point logarithms, precise enough to give the right floor for every exponent of a double. */
const LOG10_OF_TWO = 1_262_611;
const LOG10_OF_FOUR_THIRDS = 524_031;
const LOG10_SHIFT = 22;

/** `significand` times 2 or 10 to the `exponent`. */
export interface Scaled {
  readonly significand: Local<"i64">;
  readonly exponent: Local<"i32">;
}

type Interval = Record<"lower" | "exact" | "upper", Local<"i64">>;

/**
 * Multiplies each value in place by the table entry at `power`, and keeps the integer part with its lowest bit set if
 * there was a fraction. Comparing that with an even number gives the same answer as the exact product would.
 */
export type Scaler = (interval: Interval, power: Local<"i32">, local: NewLocal) => Statement;

/** More than the error of an estimated fraction, in units of 2^-32. */
const MARGIN = 8;

export const lowHalf = (word: I64): Expr<"i64"> => i64.extendU(i32.wrap(word));
export const highHalf = (word: I64): Expr<"i64"> => i64.shrU(word, 32);
/** The table is rounded up, so a fraction of one unit in the last place stands for none. */
const roundToOdd = (integer: I64, fraction: I64): Expr<"i64"> => i64.or(integer, i64.extendU(i64.gtU(fraction, 1)));

/** For values below 2^60. WebAssembly has no wide multiplication, so this is long multiplication in 32-bit limbs. */
function multiplyInFull(value: Local<"i64">, power: Local<"i32">, local: NewLocal): Statement {
  const [low, high, carry, column, third] = Array.from({ length: 5 }, () => local("i64"));
  const limb = (index: number): Expr<"i64"> => i64.load32U(power, 4 * index);
  // `high` has 28 bits, so its products leave room in `carry` for all that is carried.
  const nextColumn = (index: number): Statement => [
    column.set(i64.add(i64.mul(limb(index), low), lowHalf(carry))),
    carry.set(i64.add(i64.add(i64.mul(limb(index), high), highHalf(carry)), highHalf(column))),
  ];
  return [
    low.set(lowHalf(value)),
    high.set(highHalf(value)),
    carry.set(i64.add(i64.mul(limb(0), high), highHalf(i64.mul(limb(0), low)))),
    nextColumn(1),
    nextColumn(2),
    third.set(lowHalf(column)),
    nextColumn(3),
    value.set(roundToOdd(carry, i64.or(i64.shl(column, 32), third))),
  ];
}

/** Estimates the float's product to 32 bits of fraction, and both ends from it. Only a near tie needs the full product. */
export const scaleFloat64: Scaler = ({ lower, exact, upper }, power, local) => {
  const [integer, fraction, below, above] = Array.from({ length: 4 }, () => local("i64"));
  const limb = (index: number): Expr<"i64"> => i64.load32U(power, 4 * index);
  const [low, high] = [lowHalf(exact), highHalf(exact)];
  // The ends are at most 32 away.
  const distance = (from: I64, to: I64): Expr<"i64"> =>
    i64.shrU(i64.mul(i64.shrU(i64.load(power, 8), 6), i64.sub(to, from)), 26);
  const nearlyWhole = (estimate: I64): Expr<"i32"> => i32.ltU(i32.add(i32.wrap(estimate), MARGIN), 2 * MARGIN);
  const withFraction = (estimate: I64): Expr<"i64"> => i64.or(i64.add(integer, i64.shrS(estimate, 32)), 1);
  const cross = i64.mul(limb(3), low);
  return [
    fraction.set(i64.add(highHalf(i64.mul(limb(1), high)), highHalf(i64.mul(limb(2), low)))),
    fraction.set(i64.add(fraction, i64.add(i64.mul(limb(2), high), lowHalf(cross)))),
    integer.set(i64.add(i64.mul(limb(3), high), highHalf(cross))),
    below.set(i64.sub(fraction, distance(lower, exact))),
    above.set(i64.add(fraction, distance(exact, upper))),
    when(
      [below, fraction, above].map(nearlyWhole).reduce(i32.or),
      [lower, exact, upper].map((value) => multiplyInFull(value, power, local)),
      [lower.set(withFraction(below)), exact.set(withFraction(fraction)), upper.set(withFraction(above))],
    ),
  ];
};

/** The values are below 2^32, and need only the upper half of the entry, rounded up in turn. */
export const scaleFloat32: Scaler = (interval, power, local) => {
  const entry = local("i64");
  return [
    entry.set(i64.add(i64.load(power, 8), 1)),
    Object.values(interval).map((value) => [
      value.set(i64.add(i64.mul(highHalf(entry), value), highHalf(i64.mul(lowHalf(entry), value)))),
      value.set(roundToOdd(highHalf(value), lowHalf(value))),
    ]),
  ];
};

/** Turns a binary number into a decimal one in place. `narrow` is 1 at a power of two, where the gap below is halved. */
export function toShortestDecimal(number: Scaled, narrow: Local<"i32">, scale: Scaler, local: NewLocal): Statement {
  const { significand, exponent } = number;
  const [decimalExponent, power] = [local("i32"), local("i32")];
  const [shift, lower, exact, upper, open] = Array.from({ length: 5 }, () => local("i64"));
  const log10 = i32.sub(i32.mul(exponent, LOG10_OF_TWO), i32.mul(narrow, LOG10_OF_FOUR_THIRDS));
  const log2 = i32.shrS(i32.mul(decimalExponent, -LOG2_OF_TEN), LOG2_OF_TEN_SHIFT);
  return [
    decimalExponent.set(i32.shrS(log10, LOG10_SHIFT)),
    power.set(i32.sub(TableAddress.significands - 16 * MIN_POWER, i32.shl(decimalExponent, 4))),
    shift.set(i64.extendU(i32.add(i32.add(exponent, log2), 1))),
    // From here on the unit is a quarter, which makes both ends of the interval whole.
    exact.set(i64.shl(significand, 2)),
    lower.set(i64.add(i64.sub(exact, 2), i64.extendU(narrow))),
    upper.set(i64.add(exact, 2)),
    [lower, exact, upper].map((value) => value.set(i64.shl(value, shift))),
    scale({ lower, exact, upper }, power, local),
    // Ties are read as the even float, so the ends do not belong to an odd one.
    open.set(i64.and(significand, 1)),
    lower.set(i64.add(lower, open)),
    upper.set(i64.sub(upper, open)),
    chooseDigits(significand, { lower, exact, upper }, local),
    exponent.set(decimalExponent),
  ];
}

/** Takes the multiple of ten if the interval has one, else its integer nearest to the float. It avoids a branch, which would be unpredictable. */
function chooseDigits(digits: Local<"i64">, { lower, exact, upper }: Interval, local: NewLocal): Statement {
  const tens = local("i64");
  const reaches = (candidate: I64): Expr<"i32"> => i64.leU(lower, i64.shl(candidate, 2));
  const pastHalf = i64.gtU(i64.add(i64.and(exact, 3), i64.and(digits, 1)), 2);
  return [
    digits.set(i64.shrU(exact, 2)),
    // Half a unit above the float is always inside the interval; half a unit below may not be.
    digits.set(i64.add(digits, i64.extendU(i32.or(pastHalf, i32.eqz(reaches(digits)))))),
    tens.set(i64.mul(i64.divU(upper, 40), 10)),
    digits.set(select("i64", reaches(tens), tens, digits)),
  ];
}
