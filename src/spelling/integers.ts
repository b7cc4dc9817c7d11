import type { Expr, I64, Local, Statement } from "../wasm/code.ts";
import { increment, ret, select, when } from "../wasm/control.ts";
import type { Func, NewLocal } from "../wasm/module.ts";
import { i32, i64 } from "../wasm/numeric.ts";
import { ascii, type Out, type SpellingModule } from "./emitters.ts";
import { TableAddress } from "./tables.ts";

export const ASCII_ZEROS = 0x3030_3030_3030_3030n;
const EIGHT_DIGITS = 100_000_000;

export type UnsignedRoutine = Func<{ out: "i32"; value: "i64" }, "i32">;

/** Replaces a number below 10^8 with its eight digits, one a byte and the first one lowest. */
export function spreadDigits(word: Local<"i64">): Statement {
  // This reciprocal of 10,000 is exact in that range.
  const high = i64.shrU(i64.mul(word, 109_951_163), 40);
  const digits = (number: I64): Expr<"i64"> => i64.load32U(i32.shl(i32.wrap(number), 2), TableAddress.fourDigits);
  return word.set(i64.or(digits(high), i64.shl(digits(i64.sub(word, i64.mul(high, 10_000))), 32)));
}

/** Leaves the last eight digits in `value` and moves the others to `high`. */
export function splitDigits(value: Local<"i64">, high: Local<"i64">): Statement {
  return [high.set(i64.divU(value, EIGHT_DIGITS)), value.set(i64.sub(value, i64.mul(high, EIGHT_DIGITS)))];
}

/** Writes a number below 10^8 as eight digits. */
export function putEightDigits(out: Out, value: Local<"i64">): Statement {
  return [spreadDigits(value), i64.store(out, i64.or(value, ASCII_ZEROS)), increment(out, 8)];
}

function putLeadingDigits(out: Out, value: Local<"i64">, local: NewLocal): Statement {
  const zeroBits = local("i64");
  return [
    spreadDigits(value),
    // The last digit counts even if it is zero.
    zeroBits.set(i64.and(i64.ctz(i64.or(value, 1n << 56n)), 56)),
    i64.store(out, i64.or(i64.shrU(value, zeroBits), ASCII_ZEROS)),
    increment(out, i32.sub(8, i32.shrU(i32.wrap(zeroBits), 3))),
  ];
}

export function unsignedRoutine(module: SpellingModule): UnsignedRoutine {
  return module.func("unsigned", { out: "i32", value: "i64" }, "i32", ({ out, value }, local) => {
    const [middle, top] = [local("i64"), local("i64")];
    return [
      when(i64.ltU(value, EIGHT_DIGITS), [putLeadingDigits(out, value, local), ret(out)]),
      splitDigits(value, middle),
      when(i64.ltU(middle, EIGHT_DIGITS), putLeadingDigits(out, middle, local), [
        splitDigits(middle, top),
        putLeadingDigits(out, top, local),
        putEightDigits(out, middle),
      ]),
      putEightDigits(out, value),
      ret(out),
    ];
  });
}

export function magnitude(value: Expr<"i64">): Expr<"i64"> {
  return select("i64", i64.ltS(value, 0), i64.sub(0, value), value);
}

/** Writes the sign of a negative number, and leaves its magnitude. */
export function putSign(out: Out, value: Local<"i64">, local: NewLocal): Statement {
  const sign = local("i64");
  return [
    i32.store8(out, ascii("-")),
    out.set(i32.sub(out, i32.wrap(sign.tee(i64.shrS(value, 63))))),
    value.set(i64.sub(i64.xor(value, sign), sign)),
  ];
}

/** Writes up to eight digits in place, and calls for more. */
export function putUnsigned(unsigned: UnsignedRoutine, out: Out, value: Local<"i64">, local: NewLocal): Statement {
  return when(
    i64.ltU(value, EIGHT_DIGITS),
    putLeadingDigits(out, value, local),
    out.set(unsigned.call({ out, value })),
  );
}
