import type { Expr, Local, Statement } from "../wasm/code.ts";
import { increment, ret, select, when, whileLoop } from "../wasm/control.ts";
import type { Func, NewLocal } from "../wasm/module.ts";
import { i32, i64 } from "../wasm/numeric.ts";
import { i8x16, i64x2, v128 } from "../wasm/simd.ts";
import { ascii, type Out, put, putIf, putStored, type SpellingModule } from "./emitters.ts";
import { ASCII_ZEROS, magnitude, splitDigits, spreadDigits, type UnsignedRoutine } from "./integers.ts";
import { type Scaled, scaleFloat32, scaleFloat64, toShortestDecimal } from "./shortest.ts";

export const FLOAT_FORMATS = {
  float32: { fractionBits: 23, exponentBits: 8, maxDigits: 9, scale: scaleFloat32 },
  float64: { fractionBits: 52, exponentBits: 11, maxDigits: 17, scale: scaleFloat64 },
} as const;

export type FloatKind = keyof typeof FLOAT_FORMATS;

/** JavaScript writes no exponent from 0.000001 up to 1e21. These are the positions of the decimal point at those ends. */
const MIN_PLAIN_POINT = -5;
const MAX_PLAIN_POINT = 21;

/**
 * Many readers parse a float32 as a double and then round again. Of all float32 values, that misreads the shortest
 * decimal of only this one: 7.038531e-26 is so near the midpoint to the next float that the double falls on it. It gets
 * one more digit.
 */
const DOUBLY_ROUNDED = { bits: 0x15ae43fd, digits: 70_385_307, exponent: -33 } as const;

export type FloatRoutine = Func<{ out: "i32"; bits: "i64"; quote: "i32" }, "i32">;

/** A decimal as `0.ddd` times ten to the `point`. */
interface Digits {
  /** The first digit and the sixteen after it, in ASCII. */
  readonly first: Local<"i64">;
  readonly rest: Local<"v128">;
  /** How many there are without the trailing zeros. */
  readonly count: Local<"i32">;
  readonly point: Local<"i32">;
}

/** Writes a float as JavaScript would, but for the sign of -0. The text stored at `quote` goes around NaN and the infinities. */
export function floatRoutine(module: SpellingModule, unsigned: UnsignedRoutine, kind: FloatKind): FloatRoutine {
  const { fractionBits, exponentBits, maxDigits, scale } = FLOAT_FORMATS[kind];
  const hiddenBit = 1n << BigInt(fractionBits);
  const maxExponent = 2 ** exponentBits - 1;
  return module.func(kind, { out: "i32", bits: "i64", quote: "i32" }, "i32", ({ out, bits, quote }, local) => {
    const [significand, exponent, narrow] = [local("i64"), local("i32"), local("i32")];
    const digits = { first: local("i64"), rest: local("v128"), count: local("i32"), point: local("i32") };
    const sign = putIf(out, "-", i32.wrap(i64.shrU(bits, fractionBits + exponentBits)));
    const placesAfterPoint = i32.sub(0, exponent);
    return [
      significand.set(i64.and(bits, hiddenBit - 1n)),
      exponent.set(i32.and(i32.wrap(i64.shrU(bits, fractionBits)), maxExponent)),
      when(i32.eq(exponent, maxExponent), [
        putStored(out, quote, 0),
        when(i64.eqz(significand), [sign, put(out, "Infinity")], put(out, "NaN")),
        putStored(out, quote, 0),
        ret(out),
      ]),
      sign,
      narrow.set(i32.and(i64.eqz(significand), i32.gtU(exponent, 1))),
      when(exponent, significand.set(i64.or(significand, hiddenBit)), [
        when(i64.eqz(significand), [put(out, "0"), ret(out)]),
        exponent.set(1),
      ]),
      increment(exponent, -(maxExponent >> 1) - fractionBits),
      // A whole number whose neighbours are at most 1 away has no shorter spelling.
      when(
        i32.leU(placesAfterPoint, i32.wrap(i64.ctz(significand))),
        ret(unsigned.call({ out, value: i64.shrU(significand, i64.extendU(placesAfterPoint)) })),
      ),
      toShortestDecimal({ significand, exponent }, narrow, scale, local),
      kind === "float32" &&
        when(i32.eq(i32.and(i32.wrap(bits), 0x7fffffff), DOUBLY_ROUNDED.bits), [
          significand.set(DOUBLY_ROUNDED.digits),
          exponent.set(DOUBLY_ROUNDED.exponent),
        ]),
      toDigits(module, { significand, exponent }, maxDigits, digits, local),
      putDigits(module, unsigned, out, digits),
    ];
  });
}

function toDigits(
  module: SpellingModule,
  decimal: Scaled,
  maxDigits: 9 | 17,
  digits: Digits,
  local: NewLocal,
): Statement {
  const { significand, exponent } = decimal;
  const { first, rest, count, point } = digits;
  const middle = local("i64");
  const isShort = (by: number): Expr<"i32"> => i64.ltU(significand, 10n ** BigInt(maxDigits - by));
  const timesTen = i64.mul(significand, 10);
  const lowHalves = [0, 1, 2, 3, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23];
  const join = (a: Expr<"i64">, b: Expr<"i64">): Statement =>
    rest.set(i8x16.shuffle(i64x2.splat(a), i64x2.splat(b), lowHalves));
  return [
    // Only subnormals and a few floats are more than one digit short.
    point.set(i32.add(exponent, maxDigits)),
    when(
      isShort(2),
      whileLoop(isShort(2), () => [significand.set(timesTen), increment(point, -1)]),
    ),
    point.set(i32.sub(point, isShort(1))),
    significand.set(select("i64", isShort(1), timesTen, significand)),
    maxDigits === 9
      ? [splitDigits(significand, first), spreadDigits(significand), join(significand, i64.const(0))]
      : [
          splitDigits(significand, middle),
          splitDigits(middle, first),
          spreadDigits(middle),
          spreadDigits(significand),
          join(middle, significand),
        ],
    count.set(i32.sub(33, i32.clz(i8x16.bitmask(i8x16.gtS(rest, i8x16.splat(0)))))),
    first.set(i64.or(first, ascii("0"))),
    rest.set(v128.or(rest, module.vector(ascii("0")))),
  ];
}

function putDigits(module: SpellingModule, unsigned: UnsignedRoutine, out: Out, digits: Digits): Statement {
  const { first, rest, count, point } = digits;
  const store = (gap: number): Statement => [i64.store8(out, first), v128.store(out, rest, 1 + gap)];
  const exponent = i32.sub(point, 1);
  const afterPoint = i8x16.swizzle(rest, i8x16.add(module.laneNumbers(), i8x16.splat(exponent)));
  return [
    when(i32.ltU(exponent, MAX_PLAIN_POINT), [
      store(0),
      when(i32.leU(count, point), [i64.store(out, ASCII_ZEROS, 17), ret(i32.add(out, point))]),
      i32.store8(i32.add(out, point), ascii(".")),
      v128.store(i32.add(out, point), afterPoint, 1),
      ret(i32.add(i32.add(out, count), 1)),
    ]),
    when(i32.leU(i32.sub(0, point), -MIN_PLAIN_POINT), [
      put(out, "0."),
      i64.store(out, ASCII_ZEROS),
      out.set(i32.sub(out, point)),
      store(0),
      ret(i32.add(out, count)),
    ]),
    store(1),
    i32.store8(out, ascii("."), 1),
    increment(out, i32.add(count, i32.gtU(count, 1))),
    put(out, "e"),
    i32.store8(out, select("i32", i32.ltS(exponent, 0), ascii("-"), ascii("+"))),
    ret(unsigned.call({ out: i32.add(out, 1), value: magnitude(i64.extendS(exponent)) })),
  ];
}
