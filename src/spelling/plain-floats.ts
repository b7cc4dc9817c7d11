/**
 * The fast path for the floats that most data holds: those from 2^-19 on that are not whole. Scaled by the power of ten
 * that brings the gap between neighbours just below 1, such a float is an exact fixed-point number. Its rounding
 * interval then holds at most one integer. That is the shortest decimal, and without one it takes one more digit.
 * The narrower interval below a power of two changes the digits of none in this range.
 */

import type { Expr, I32, Local, Statement } from "../wasm/code.ts";
import { increment, select, when } from "../wasm/control.ts";
import type { NewLocal } from "../wasm/module.ts";
import { i32, i64 } from "../wasm/numeric.ts";
import { i8x16, i64x2, v128 } from "../wasm/simd.ts";
import { ascii, type Out, type SpellingModule } from "./emitters.ts";
import { FLOAT_FORMATS, type FloatKind } from "./floats.ts";
import { splitDigits, spreadDigits } from "./integers.ts";
import { highHalf, lowHalf } from "./shortest.ts";
import { MIN_PLAIN_EXPONENT, SCALE_BYTES, ScaleField, TableAddress } from "./tables.ts";

/** A decimal whose point comes `places` digits before the end of `leading`, and that goes on with `last` unless it is 0. */
interface Decimal {
  readonly leading: Local<"i64">;
  readonly last: Local<"i32">;
  readonly places: Local<"i32">;
}

/** Writes the float whose bits are given if it is one of those, and else runs `otherwise`. */
export function putPlainFloat(
  module: SpellingModule,
  kind: FloatKind,
  { out, bits }: { out: Out; bits: Local<"i64"> },
  otherwise: Statement,
  local: NewLocal,
): Statement {
  const { fractionBits, exponentBits, maxDigits } = FLOAT_FORMATS[kind];
  const scale = local("i32");
  const decimal = { leading: local("i64"), last: local("i32"), places: local("i32") };
  const exponent = i32.and(i32.wrap(i64.shrU(bits, fractionBits)), 2 ** exponentBits - 1);
  const exponentOfHalves = 2 ** (exponentBits - 1) - 2 + fractionBits;
  // `scale` starts as the number of binary places less one.
  const inRange = i32.ltU(scale.tee(i32.sub(exponentOfHalves, exponent)), fractionBits - MIN_PLAIN_EXPONENT);
  const hasFraction = i32.leU(i32.wrap(i64.ctz(bits)), scale);
  return when(
    i32.and(inRange, hasFraction),
    [
      i32.store8(out, ascii("-")),
      increment(out, i32.wrap(i64.shrU(bits, fractionBits + exponentBits))),
      scale.set(i32.add(i32.mul(scale, SCALE_BYTES), TableAddress.scales)),
      toDecimal(kind, bits, scale, decimal, local),
      putDecimal(module, out, decimal, maxDigits - 1, local),
    ],
    otherwise,
  );
}

function toDecimal(
  kind: FloatKind,
  bits: Local<"i64">,
  scale: Local<"i32">,
  { leading, last, places }: Decimal,
  local: NewLocal,
): Statement {
  const [upper, halfGap, fraction, tenths, carry] = Array.from({ length: 5 }, () => local("i64"));
  const hiddenBit = 2n << BigInt(FLOAT_FORMATS[kind].fractionBits);
  const [low, high] = [0, 4].map((offset) => i64.load32U(scale, ScaleField.halfGap + offset));
  // The digit is in the top four bits of `tenths`, and a tie goes to the even one.
  const nearest = i64.shrU(i64.add(i64.add(tenths, i64.and(i64.shrU(tenths, 60), 1)), (1n << 59n) - 1n), 60);
  return [
    // The upper end of the interval, in half gaps. No end is ever an integer, so it does not matter whose they are.
    upper.set(i64.or(i64.and(i64.shl(bits, 1), hiddenBit - 1n), hiddenBit | 1n)),
    halfGap.set(i64.load(scale, ScaleField.halfGap)),
    places.set(i32.load(scale, ScaleField.places)),
    // For a float32, both `low` and the upper half of `upper` are 0.
    kind === "float32"
      ? leading.set(highHalf(i64.mul(upper, high)))
      : [
          carry.set(i64.add(i64.mul(highHalf(upper), low), highHalf(i64.mul(lowHalf(upper), low)))),
          carry.set(i64.add(carry, i64.mul(lowHalf(upper), high))),
          leading.set(i64.add(i64.mul(highHalf(upper), high), highHalf(carry))),
        ],
    fraction.set(i64.mul(upper, halfGap)),
    tenths.set(i64.mul(i64.shrU(i64.sub(fraction, halfGap), 4), 10)),
    last.set(i32.and(i32.wrap(nearest), i32.sub(i64.ltU(i64.shrU(fraction, 1), halfGap), 1))),
  ];
}

/** `leading` has at most `width` digits, 8 or 16. Nothing here branches, since no length is predictable. */
function putDecimal(module: SpellingModule, out: Out, decimal: Decimal, width: number, local: NewLocal): Statement {
  const { leading, last, places } = decimal;
  const [digits, high] = [local("v128"), local("i64")];
  const [nonZero, point, start] = Array.from({ length: 3 }, () => local("i32"));
  // The lanes before the first digit and after the last read as zeros.
  const digitsFrom = (lane: I32, offset: number = 0): Expr<"v128"> =>
    v128.or(i8x16.swizzle(digits, v128.load(i32.add(lane, TableAddress.laneZero + offset))), module.vector(ascii("0")));
  return [
    width === 8
      ? [spreadDigits(leading), digits.set(i64x2.splat(leading))]
      : [
          splitDigits(leading, high),
          spreadDigits(high),
          spreadDigits(leading),
          digits.set(i64x2.replaceLane(i64x2.splat(high), 1, leading)),
        ],
    nonZero.set(i32.and(i8x16.bitmask(i8x16.gtS(digits, i8x16.splat(0))), 2 ** width - 1)),
    point.set(i32.sub(width, places)),
    start.set(i32.ctz(nonZero)),
    start.set(select("i32", i32.ltS(start, point), start, i32.sub(point, 1))),
    v128.store(out, digitsFrom(start)),
    increment(out, i32.sub(point, start)),
    i32.store8(out, ascii(".")),
    v128.store(out, digitsFrom(point), 1),
    width === 16 && v128.store(out, digitsFrom(point, 16), 17),
    i32.store8(i32.add(out, places), i32.or(last, ascii("0")), 1),
    // The point and the digits after it, up to the last that is not zero.
    increment(out, i32.sub(select("i32", last, width + 2, i32.sub(33, i32.clz(nonZero))), point)),
  ];
}
