/** Times as ProtoJSON spells them. The nanos must be in range, and a timestamp within the years 1 to 9999. */
import type { Expr, I32, Local, Statement } from "../wasm/code.ts";
import { increment, ret, when } from "../wasm/control.ts";
import type { Func, NewLocal } from "../wasm/module.ts";
import { i32, i64 } from "../wasm/numeric.ts";
import { ascii, type Out, put, putIf, type SpellingModule } from "./emitters.ts";
import { ASCII_ZEROS, magnitude, putEightDigits, splitDigits, spreadDigits, type UnsignedRoutine } from "./integers.ts";

export const START_OF_YEAR_1 = -62_135_596_800;
export const START_OF_YEAR_10000 = 253_402_300_800;
const SECONDS_PER_DAY = 86_400;
const DAYS_PER_400_YEARS = 146_097;
const DAYS_PER_4_YEARS = 1461;
const DAYS_FROM_MARCH_TO_JANUARY = 306;

const PARAMS = { out: "i32", seconds: "i64", nanos: "i64" } as const;
export type TimeRoutine = Func<typeof PARAMS, "i32">;

export function durationRoutine(module: SpellingModule, unsigned: UnsignedRoutine): TimeRoutine {
  return module.func("duration", PARAMS, "i32", ({ out, seconds, nanos }, local) => [
    putIf(out, "-", i64.ltS(i64.or(seconds, nanos), 0)),
    out.set(unsigned.call({ out, value: magnitude(seconds) })),
    nanos.set(magnitude(nanos)),
    putFraction(out, nanos, local),
    put(out, "s"),
    ret(out),
  ]);
}

export function timestampRoutine(module: SpellingModule): TimeRoutine {
  return module.func("timestamp", PARAMS, "i32", ({ out, seconds, nanos }, local) => {
    const [days, second] = [local("i32"), local("i32")];
    const clock = inPairs(i32.divU(second, 3600), i32.remU(i32.divU(second, 60), 60), i32.remU(second, 60), 0);
    return [
      seconds.set(i64.sub(seconds, START_OF_YEAR_1)),
      days.set(i32.wrap(i64.divU(seconds, SECONDS_PER_DAY))),
      second.set(i32.sub(i32.wrap(seconds), i32.mul(days, SECONDS_PER_DAY))),
      putDate(out, days, local),
      putPairs(out, clock, "T::", local),
      putFraction(out, nanos, local),
      put(out, "Z"),
      ret(out),
    ];
  });
}

/** Takes days since 1970. */
export function dateRoutine(module: SpellingModule): Func<{ out: "i32"; days: "i32" }, "i32"> {
  return module.func("date", { out: "i32", days: "i32" }, "i32", ({ out, days }, local) => [
    increment(days, -START_OF_YEAR_1 / SECONDS_PER_DAY),
    putDate(out, days, local),
    ret(out),
  ]);
}

/** Takes days since 0001-01-01. */
function putDate(out: Out, days: Local<"i32">, local: NewLocal): Statement {
  return [toDate(days, local), putPairs(out, days, "  --", local)];
}

/** Of a number's eight digits, writes the next two after each separator. A space stands for no separator. */
function putPairs(out: Out, number: I32, separators: string, local: NewLocal): Statement {
  const digits = local("i64");
  return [
    digits.set(i64.extendU(number)),
    spreadDigits(digits),
    digits.set(i64.or(digits, ASCII_ZEROS)),
    [...separators].map((separator) => [
      separator !== " " && put(out, separator),
      i32.store16(out, i32.wrap(digits)),
      increment(out, 2),
      digits.set(i64.shrU(digits, 16)),
    ]),
  ];
}

/** The number whose pairs of decimal digits are the parts. */
function inPairs(...parts: readonly I32[]): I32 {
  return parts.reduce((number, part) => i32.add(i32.mul(number, 100), part));
}

/** Replaces a count of days from 0001-01-01 with the number yyyymmdd. Years run from March, so leap days come last. */
function toDate(days: Local<"i32">, local: NewLocal): Statement {
  const [quarterDays, year, month, nextYear] = Array.from({ length: 4 }, () => local("i32"));
  // From March, every five months have 153 days.
  const fifths: Expr<"i32"> = i32.add(i32.mul(days, 5), 2);
  return [
    quarterDays.set(i32.or(i32.shl(i32.add(days, DAYS_FROM_MARCH_TO_JANUARY), 2), 3)),
    year.set(i32.mul(i32.divU(quarterDays, DAYS_PER_400_YEARS), 100)),
    quarterDays.set(i32.or(i32.remU(quarterDays, DAYS_PER_400_YEARS), 3)),
    increment(year, i32.divU(quarterDays, DAYS_PER_4_YEARS)),
    days.set(i32.shrU(i32.remU(quarterDays, DAYS_PER_4_YEARS), 2)),
    nextYear.set(i32.geU(days, DAYS_FROM_MARCH_TO_JANUARY)),
    month.set(i32.sub(i32.add(i32.divU(fifths, 153), 3), i32.mul(nextYear, 12))),
    days.set(inPairs(i32.add(year, nextYear), month, i32.add(i32.divU(i32.remU(fifths, 153), 5), 1))),
  ];
}

/** Writes 0, 3, 6 or 9 digits. */
function putFraction(out: Out, nanos: Local<"i64">, local: NewLocal): Statement {
  const [first, zeroGroups] = [local("i64"), local("i32")];
  const endsWith = (power: number): Expr<"i32"> => i32.eqz(i32.remU(i32.wrap(nanos), power));
  return when(i64.ne(nanos, 0), [
    zeroGroups.set(i32.add(endsWith(1e3), endsWith(1e6))),
    put(out, "."),
    splitDigits(nanos, first),
    i64.store8(out, i64.or(first, ascii("0"))),
    increment(out),
    putEightDigits(out, nanos),
    increment(out, i32.mul(zeroGroups, -3)),
  ]);
}
