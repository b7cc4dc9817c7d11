/**
 * The shortest decimal that reads back as a given float, and of those the closest, by Raffaello Giulietti's Schubfach
 * algorithm. The float and the two ends of its rounding interval are scaled by a power of ten that makes the interval
 * from 1 to 10 wide. It then holds at least one integer and at most one multiple of ten.
 */
import type { Expr, I64, Local, Statement } from "../../wasm/code.ts";
import { select } from "../../wasm/control.ts";
import type { NewLocal } from "../../wasm/module.ts";
import { i32, i64 } from "../../wasm/numeric.ts";
import { Address, MIN_POWER } from "./layout.ts";
import { LOG2_OF_TEN, LOG2_OF_TEN_SHIFT } from "./tables.ts";

/** Fixed-point logarithms, precise enough to give the right floor for every exponent of a double. */
const LOG10_OF_TWO = 1_262_611;
const LOG10_OF_FOUR_THIRDS = 524_031;
const LOG10_SHIFT = 22;

/** `significand` times 2 or 10 to the `exponent`. */
export interface Scaled {
  readonly significand: Local<"i64">;
  readonly exponent: Local<"i32">;
}

/**
 * Multiplies `value` in place by the table entry at `power`, and keeps the integer part with its lowest bit set if
 * there was a fraction. Comparing that with an even number gives the same answer as the exact product would.
 */
export type Scaler = (value: Local<"i64">, power: Local<"i32">, local: NewLocal) => Statement;

const lowHalf = (word: I64): Expr<"i64"> => i64.extendU(i32.wrap(word));
const highHalf = (word: I64): Expr<"i64"> => i64.shrU(word, 32);
/** The table is rounded up, so a fraction of one unit in the last place stands for none. */
const roundToOdd = (integer: I64, fraction: I64): Expr<"i64"> => i64.or(integer, i64.extendU(i64.gtU(fraction, 1)));

/** For values below 2^60. WebAssembly has no wide multiplication, so this is long multiplication in 32-bit limbs. */
export const scaleBy128Bits: Scaler = (value, power, local) => {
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
};

/** For values below 2^32, which need only the upper half of the entry, rounded up in turn. */
export const scaleBy64Bits: Scaler = (value, power, local) => {
  const entry = local("i64");
  return [
    entry.set(i64.add(i64.load(power, 8), 1)),
    value.set(i64.add(i64.mul(highHalf(entry), value), highHalf(i64.mul(lowHalf(entry), value)))),
    value.set(roundToOdd(highHalf(value), lowHalf(value))),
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
    power.set(i32.sub(Address.significands - 16 * MIN_POWER, i32.shl(decimalExponent, 4))),
    shift.set(i64.extendU(i32.add(i32.add(exponent, log2), 1))),
    // From here on the unit is a quarter, which makes both ends of the interval whole.
    exact.set(i64.shl(significand, 2)),
    lower.set(i64.add(i64.sub(exact, 2), i64.extendU(narrow))),
    upper.set(i64.add(exact, 2)),
    [lower, exact, upper].map((value) => [value.set(i64.shl(value, shift)), scale(value, power, local)]),
    // Ties are read as the even float, so the ends do not belong to an odd one.
    open.set(i64.and(significand, 1)),
    lower.set(i64.add(lower, open)),
    upper.set(i64.sub(upper, open)),
    chooseDigits(significand, { lower, exact, upper }, local),
    exponent.set(decimalExponent),
  ];
}

type Interval = Record<"lower" | "exact" | "upper", Local<"i64">>;

/** Takes the multiple of ten if the interval has one, else its integer nearest to the float. A branch would be a toss-up. */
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
