import { expect, test } from "vitest";
import { arithmetic, floor, round } from "../../src/expressions/kernels/arithmetic.ts";
import { toNumber } from "../../src/expressions/kernels/convert.ts";
import { timeArithmetic, toDate, toTimestamp } from "../../src/expressions/kernels/times.ts";
import { times } from "../support/lists.ts";
import type { Random } from "../support/random.ts";
import {
  cellOf,
  check,
  explanation,
  FAILS,
  FLOATS,
  fits,
  float,
  INTEGERS,
  integer,
  operandOf,
  property,
  randomOperand,
} from "./kernel-harness.ts";

const OPERATIONS = { "+": (a, b) => a + b, "-": (a, b) => a - b, "*": (a, b) => a * b, "/": (a, b) => a / b };
const NUMBERS = [...INTEGERS, ...FLOATS];

/** An exact number, as a numerator and a positive denominator. */
type Ratio = [bigint, bigint];

function ratioOf(value: number | bigint | boolean): Ratio {
  let [scaled, denominator] = [value, 1n];
  while (typeof scaled === "number" && !Number.isInteger(scaled))
    [scaled, denominator] = [scaled * 2, denominator * 2n];
  return [BigInt(scaled), denominator];
}

const abs = (value: bigint) => (value < 0n ? -value : value);
const floorDivide = (a: bigint, b: bigint) => (a - (((a % b) + b) % b)) / b;
/** Halves go away from zero. */
const nearest = ([a, b]: Ratio) => ((2n * abs(a) + b) / (2n * b)) * (a < 0n ? -1n : 1n);

/** IEEE 754's rounding to nearest, ties to even, by long division. */
function roundTo(kind: string, [numerator, denominator]: Ratio): number {
  const [precision, least] = kind === "float32" ? [24, -149] : [53, -1074];
  const bitLength = (value: bigint) => value.toString(2).length;
  let exponent = Math.max(least, bitLength(abs(numerator)) - bitLength(denominator) - precision);
  for (; ; exponent++) {
    const [a, b] = [abs(numerator) << BigInt(Math.max(0, -exponent)), denominator << BigInt(Math.max(0, exponent))];
    if (bitLength(a / b) > precision) continue;
    const isUp = 2n * (a % b) > b || (2n * (a % b) === b && (a / b) % 2n === 1n);
    let size = Number(a / b + BigInt(isUp));
    for (let step = 0; step < Math.abs(exponent); step++) size *= exponent < 0 ? 0.5 : 2;
    return (kind === "float32" ? Math.fround(size) : size) * (numerator < 0n ? -1 : 1);
  }
}

function converted(kind: string, [a, b]: Ratio, isNegative: boolean) {
  if (!kind.startsWith("float")) return a % b === 0n && fits(kind, a / b) ? cellOf(kind, a / b) : FAILS;
  const value = a === 0n ? (isNegative ? -0 : 0) : roundTo(kind, [a, b]);
  return Number.isFinite(value) ? value : FAILS;
}

test.each(["+", "-", "*"] as const)("integer %s", (op) =>
  property(200, (random, length) => ({
    kernel: arithmetic(op),
    operands: times(2, () => randomOperand(random, random.pick(INTEGERS), length, true)),
    type: "int64",
    reference: (a, b) => converted("int64", [OPERATIONS[op](BigInt(a), BigInt(b)), 1n], false),
  })),
);

test("products next to the limits of int64", () =>
  property(30, (random, length) => {
    const lefts = times(length, () => random.bits(1 + random.below(62)) + 2n);
    const rights = lefts.map((left) => (2n ** 63n / left + BigInt(random.below(3) - 1)) * random.pick([1n, -1n]));
    return {
      kernel: arithmetic("*"),
      operands: [operandOf("uint64", lefts), operandOf("int64", rights)],
      type: "int64",
      reference: (a, b) => (fits("int64", a * b) ? a * b : FAILS),
    };
  }));

test.each(["+", "-", "*", "/"] as const)("float %s", (op) =>
  property(50, (random, length) => {
    const type = random.pick(FLOATS);
    const operands = times(2, () => randomOperand(random, type, length, true));
    return { kernel: arithmetic(op), operands, type, reference: OPERATIONS[op] };
  }),
);

test.each([
  ["floor", floor, Math.floor],
  ["round", round, (value) => (value < 0 ? -Math.round(-value) : Math.round(value))],
])("%s", (_, kernel, reference) =>
  property(60, (random, length) => {
    const type = random.pick(FLOATS);
    return { kernel, operands: [randomOperand(random, type, length)], type, reference };
  }),
);

test.each(NUMBERS)("numbers to %s", (kind) =>
  property(120, (random, length) => ({
    kernel: toNumber(kind),
    operands: [randomOperand(random, random.pick([...NUMBERS, "bool", "enum"] as const), length)],
    type: kind,
    reference: (value) => {
      if (typeof value === "number" && !Number.isFinite(value)) return kind.startsWith("float") ? value : FAILS;
      return converted(kind, ratioOf(value), Object.is(value, -0));
    },
  })),
);

test("an integer next to halfway between two float32s is rounded once", () =>
  property(30, (random, length) => {
    const type = random.pick(["int64", "uint64"] as const);
    const draw = () => {
      const size = ((2n ** 24n + random.bits(24)) << BigInt(random.below(39))) + BigInt(random.below(3) - 1);
      return type === "int64" ? size * random.pick([1n, -1n]) : 2n * size + 1n;
    };
    const operands = [randomOperand(random, type, length, false, draw)];
    return { kernel: toNumber("float32"), operands, type: "float32", reference: (a) => roundTo("float32", [a, 1n]) };
  }));

function parsed(kind: string, text: string) {
  const trimmed = text.replace(/^[ \t-\r]+|[ \t-\r]+$/g, "");
  if (/^[+-]?(nan|inf|infinity)$/i.test(trimmed) && kind.startsWith("float")) {
    return Number(trimmed.replace(/inf.*/i, "Infinity"));
  }
  const [, sign, whole, fraction = "", exponent = "0"] =
    /^([+-]?)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i.exec(trimmed) ?? [];
  if (!whole && !fraction) return FAILS;
  const scale = Math.max(-3000, Math.min(3000, Number(exponent) - fraction.length));
  const [digits, power] = [BigInt(sign + whole + fraction), 10n ** BigInt(Math.abs(scale))];
  return converted(kind, scale < 0 ? [digits, power] : [digits * power, 1n], sign === "-");
}

function numeral(random: Random): string {
  const digits = (most: number) => times(random.below(most + 1), () => random.pick([..."0001234567899"])).join("");
  const exact = String(integer(random, random.pick(INTEGERS)) + BigInt(random.below(3) - 1));
  const places = random.below(4);
  // An odd number of 25 or 54 bits, times a power of two, is halfway between two floats.
  const [bits, shift] = [random.pick([24, 53]), random.pick([random.below(4), random.below(151)])];
  const halfway = ((2n ** BigInt(bits) + random.bits(bits)) | 1n) * 5n ** BigInt(shift);
  return random.pick([
    () => exact,
    () => `${exact}.${"0".repeat(places)}`,
    () => `${exact}${"0".repeat(places)}e-${random.below(4)}`,
    () => ` +${digits(20)}.${digits(3)}E${random.below(25)}\n`,
    () => `-${digits(6)}.${digits(14)}`,
    () => `${random.bits(53 + random.below(12))}${digits(2)}e${random.below(47) - 23}`,
    () => `${digits(19)}e${random.below(100) - 50}`,
    () => String(float(random, random.pick(FLOATS))),
    () => `${halfway * 10n ** BigInt(10 * places) + BigInt(random.below(3) - 1)}e-${shift + 10 * places}`,
    () => times(random.below(5), () => random.pick([..."10.eE+- x", "inf", "NaN", "INFINITY"])).join(""),
  ])();
}

test.each(NUMBERS)("text to %s", (kind) =>
  property(80, (random, length) => ({
    kernel: toNumber(kind),
    operands: [randomOperand(random, "string", length, false, numeral)],
    type: kind,
    reference: (text) => parsed(kind, text),
  })),
);

test.each(NUMBERS)("the edges of text to %s", (kind) => {
  const overflow = 2n ** 128n - 2n ** 103n;
  const texts = [
    ...["", " ", ".", "-", "1e", "1e+", "e1", "1 2", "0x10", "1_000", "١", "1..", "infinit", "-0", ".5", "5.", "200.0"],
    ...["1e3", "1e19", "1e20", "1e308", "1e309", "1e-400", "0e999999", `1e${"9".repeat(400)}`, `0e${"9".repeat(400)}`],
    ...[`1e-${"9".repeat(400)}`, `1${"0".repeat(400)}e-400`, `0.${"0".repeat(400)}1e401`, `${"0".repeat(400)}7`],
    ...[overflow - 1n, overflow, overflow + 1n].map(String),
    ...[-1n, 0n, 1n].map((step) => `${5n ** 150n + step}e-150`),
    ...["9007199254740993", "9007199254740992.5", "1.00000005960464477539062500000001", "1e23", "8.41e21"],
  ];
  const operands = [operandOf("json", texts)];
  check(texts.length, { kernel: toNumber(kind), operands, type: kind, reference: (text) => parsed(kind, text) });
});

const BILLION = 10n ** 9n;
const NANOS = { s: BILLION, ms: 10n ** 6n, us: 1000n, ns: 1n };
const [FIRST, LAST] = ["0001-01-01T00:00:00Z", "9999-12-31T23:59:59Z"].map((text) => BigInt(Date.parse(text) / 1000));

function timeOf(kind: string, total: bigint) {
  const seconds = kind === "timestamp" ? floorDivide(total, BILLION) : total / BILLION;
  const isInRange = kind === "timestamp" ? seconds >= FIRST && seconds <= LAST : abs(seconds) <= 315_576_000_000n;
  return isInRange ? { seconds, nanos: Number(total - seconds * BILLION) } : FAILS;
}

/** Null unless the time is valid. */
function totalOf(kind: string, { seconds, nanos }): bigint | null {
  const total = seconds * BILLION + BigInt(nanos);
  const again = timeOf(kind, total);
  return again !== FAILS && again.nanos === nanos ? total : null;
}

test.each(["s", "ms", "us", "ns"] as const)("toTimestamp from %s", (unit) =>
  property(120, (random, length) => {
    const kind = random.pick([...NUMBERS, "float64", "int64"] as const);
    const draw = () => {
      const seconds = random.pick([0n, FIRST, LAST + 1n, BigInt(random.below(2 ** 32)) * random.pick([4n, -2n])]);
      const near = (seconds * BILLION) / NANOS[unit] + BigInt(random.below(5) - 2);
      if (!kind.startsWith("float")) return cellOf(kind, fits(kind, near) ? near : integer(random, kind));
      const half = (random.below(2000) - 999.5) / Number(NANOS[unit]);
      const value = random.pick([
        float(random, kind),
        Number(near),
        Number(near) + half,
        half,
        random.below(99) / -1024,
      ]);
      return kind === "float32" ? Math.fround(value) : value;
    };
    return {
      kernel: toTimestamp(unit),
      operands: [randomOperand(random, kind, length, false, random.chance(0.7) ? draw : undefined)],
      type: "timestamp",
      reference: (value) => {
        if (!Number.isFinite(Number(value))) return FAILS;
        const [a, b] = ratioOf(value);
        return timeOf("timestamp", nearest([a * NANOS[unit], b]));
      },
    };
  }),
);

test("toDate", () =>
  property(50, (random, length) => ({
    kernel: toDate,
    operands: [randomOperand(random, "timestamp", length)],
    type: "date",
    reference: (time) => (totalOf("timestamp", time) === null ? FAILS : Number(floorDivide(time.seconds, 86_400n))),
  })));

test.each([
  ["timestamp", "-", "timestamp", "duration"],
  ["timestamp", "+", "duration", "timestamp"],
  ["timestamp", "-", "duration", "timestamp"],
  ["duration", "+", "timestamp", "timestamp"],
  ["duration", "+", "duration", "duration"],
  ["duration", "-", "duration", "duration"],
] as const)("%s %s %s", (left, op, right, type) =>
  property(60, (random, length) => ({
    kernel: timeArithmetic(op),
    operands: [left, right].map((kind) => randomOperand(random, kind, length, true)),
    type,
    reference: (a, b) => {
      const totals = [totalOf(left, a), totalOf(right, b)] as const;
      return totals.includes(null) ? FAILS : timeOf(type, OPERATIONS[op](...totals));
    },
  })),
);

test("an explanation shows the value", () => {
  const time = (seconds: bigint) => ({ seconds, nanos: 0 });
  expect([
    explanation(arithmetic("+"), ["int64", 2n ** 63n - 1n], ["int32", 1]),
    explanation(toNumber("int64"), ["string", "abc"]),
    explanation(toNumber("float64"), ["string", `"${"é".repeat(50)}`]),
    explanation(toNumber("int32"), ["string", "3e9"]),
    explanation(toNumber("int32"), ["string", "1.5"]),
    explanation(toNumber("int64"), ["float32", 0.1]),
    explanation(toNumber("int64"), ["float64", Number.NaN]),
    explanation(toNumber("uint32"), ["enum", -1]),
    explanation(toNumber("float32"), ["float64", 1e39]),
    explanation(toTimestamp("s"), ["int64", 1_800_000_000_000n]),
    explanation(toDate, ["timestamp", time(LAST + 1n)]),
    explanation(timeArithmetic("+"), ["timestamp", time(LAST)], ["duration", time(1n)]),
    explanation(timeArithmetic("-"), ["duration", time(0n)], ["duration", time(10n ** 12n)]),
  ]).toEqual([
    "9223372036854775807 + 1 does not fit an int64.",
    'The text "abc" is not an int64.',
    `The text "\\"${"é".repeat(19)}…" is not a float64.`,
    'The text "3e9" does not fit an int32.',
    'The text "1.5" is not a whole number, so it needs float64() and then round() or floor() to become an int32.',
    "0.1 is not a whole number, so it needs round() or floor() to become an int64.",
    "NaN does not fit an int64.",
    "-1 does not fit a uint32.",
    "1e+39 does not fit a float32.",
    "1800000000000 s since 1970 is outside the years 1 to 9999, so the unit may be wrong.",
    "The timestamp +010000-01-01T00:00:00Z is outside the years 1 to 9999.",
    "9999-12-31T23:59:59Z + 1s is outside the years 1 to 9999.",
    "The duration 1000000000000s is longer than 10,000 years.",
  ]);
});
