import { describe, expect, test } from "vitest";
import { sparseColumn } from "../../src/columns/sparse.ts";
import { type Comparison, compare, isIn } from "../../src/expressions/kernels/compare.ts";
import { like } from "../../src/expressions/kernels/like.ts";
import { and, isNull, not, or } from "../../src/expressions/kernels/logic.ts";
import { field, list, struct } from "../formats/tables.ts";
import { times } from "../support/lists.ts";
import {
  cell,
  check,
  explanation,
  FAILS,
  FLOATS,
  INTEGERS,
  operandOf,
  property,
  randomOperand,
  run,
  text,
} from "./kernel-harness.ts";

const HOLDS: Record<Comparison, (order: number) => boolean> = {
  "=": (order) => order === 0,
  "!=": (order) => order !== 0,
  "<": (order) => order < 0,
  "<=": (order) => order <= 0,
  ">": (order) => order > 0,
  ">=": (order) => order >= 0,
};
const COMPARISONS = Object.keys(HOLDS) as Comparison[];
const GROUPS = [
  [...INTEGERS, "enum"],
  ["float32"],
  ["float64"],
  ["bool"],
  ["string", "bytes", "json"],
  ["timestamp"],
  ["duration"],
] as const;

function order(a, b): number {
  if (a instanceof Uint8Array) return Buffer.compare(a, b);
  if (typeof a === "object") return order(a.seconds, b.seconds) || order(a.nanos, b.nanos);
  if (Number.isNaN(a) || Number.isNaN(b)) return Number(Number.isNaN(a)) - Number(Number.isNaN(b));
  return a < b ? -1 : a > b ? 1 : 0;
}

function hasBadNanos(kind: string, { seconds, nanos }): boolean {
  if (kind === "timestamp") return nanos < 0 || nanos > 999_999_999;
  return kind === "duration" && (Math.abs(nanos) > 999_999_999 || seconds * BigInt(nanos) < 0n);
}

describe.each(GROUPS.map((kinds) => ({ kinds })))("on $kinds", ({ kinds }) => {
  test("compare", () =>
    property(100 * kinds.length, (random, length) => {
      const op = random.pick(COMPARISONS);
      return {
        kernel: compare(op),
        operands: times(2, () => randomOperand(random, random.pick(kinds), length, true)),
        type: "bool",
        reference: (a, b) => (hasBadNanos(kinds[0], a) || hasBadNanos(kinds[0], b) ? FAILS : HOLDS[op](order(a, b))),
      };
    }));

  test("isIn", () =>
    property(20 * kinds.length, (random, length) => {
      const kind = random.pick(kinds);
      const drawn = times(random.pick([0, 1, 2, 3, 10, 50, 1000]), () => cell(random, field("", kind).type));
      const set = drawn.filter((value) => !hasBadNanos(kind, value));
      return {
        kernel: isIn(operandOf(kind, set).column),
        operands: [randomOperand(random, kind, length)],
        type: "bool",
        reference: (a) => (hasBadNanos(kind, a) ? FAILS : set.some((b) => order(a, b) === 0)),
      };
    }));
});

test.each(FLOATS)("each edge of %s compares with each as a constant", (kind) => {
  const tiny = kind === "float32" ? 2 ** -149 : Number.MIN_VALUE;
  const edges = [Number.NaN, -Infinity, -1, -tiny, -0, 0, tiny, 1, Infinity];
  for (const op of COMPARISONS) {
    for (const edge of edges) {
      const operands = [operandOf(kind, edges), operandOf(kind, [edge])];
      check(edges.length, { kernel: compare(op), operands, type: "bool", reference: (a, b) => HOLDS[op](order(a, b)) });
    }
  }
});

test("a NaN is in a set that has a NaN with other bits", () => {
  const { column } = operandOf("float64", [0, 0]);
  const values = new Float64Array(BigUint64Array.of(0xfff8000000000001n, 0x7ff0000000000001n).buffer);
  const { result } = run(isIn(operandOf("float64", [Number.NaN, 1, 2, 3, 4, 5]).column), 2, { ...column, values });
  expect(result.values[0]).toBe(0b11);
});

test("a time with nanos out of range is shown", () => {
  const [good, bad] = [5, -1].map((nanos) => ["timestamp", { seconds: 7n, nanos }] as const);
  expect(explanation(compare("<"), [...good], [...bad])).toBe(
    'The timestamp {"seconds":"7","nanos":-1} has nanos out of range.',
  );
});

/** Each byte that is part of no character becomes a character of its own. */
function characters(bytes: Buffer): string {
  if (bytes.length === 0) return "";
  const size = [1, 2, 3, 4].find((n) => Buffer.from(bytes.subarray(0, n).toString()).equals(bytes.subarray(0, n)));
  return (size ? bytes.subarray(0, size).toString() : "\ufffd") + characters(bytes.subarray(size ?? 1));
}

test("like", () =>
  property(600, (random, length) => {
    const mark = random.pick([null, null, "!", "€", "%"]);
    const literals = ["a", "a", "b", "abcd", "bc", "é", "€", "😀", "!"].filter((piece) => piece !== mark);
    const pieces = times(random.below(6), () => {
      if (mark && random.chance(0.2)) return random.pick(["%", "_", "a", mark]).replace(/.+/u, `${mark}$&`);
      return random.pick(random.chance(0.5) ? literals : mark === "%" ? ["_"] : ["%", "%", "_"]);
    });
    const source = pieces.map((piece) => ({ "%": ".*", _: "." })[piece] ?? piece.replace(mark ?? /^/, ""));
    const expression = new RegExp(`^${source.join("")}$`, "su");
    const draw = () => Buffer.concat(times(random.pick([1, 1, 1, 4]), () => text(random)));
    return {
      kernel: like(pieces.join(""), mark),
      operands: [randomOperand(random, "bytes", length, false, draw)],
      type: "bool",
      reference: (bytes) => expression.test(characters(bytes)),
    };
  }));

test("like does not backtrack", () => {
  const { column } = operandOf("string", ["a".repeat(5000), `${"a".repeat(5000)}b`]);
  expect(run(like(`${"%a_".repeat(200)}%b`, null), 2, column).result.values[0]).toBe(0b10);
});

test.each([
  ["and", and, false],
  ["or", or, true],
])("%s", (_, kernel, decisive) =>
  property(100, (random, length) => {
    const operands = times(2, () => randomOperand(random, "bool", length));
    const reference = (...cells) => (cells.includes(decisive) ? decisive : cells.includes(null) ? null : !decisive);
    return { kernel, operands, type: "bool", reference, nullable: operands.some(({ column }) => column.validity) };
  }),
);

test("not", () =>
  property(50, (random, length) => ({
    kernel: not,
    operands: [randomOperand(random, "bool", length)],
    type: "bool",
    reference: (value) => !value,
  })));

test("isNull", () =>
  property(50, (random, length) => ({
    kernel: isNull,
    operands: [randomOperand(random, random.pick(["int64", "timestamp", list("string")]), length)],
    type: "bool",
    reference: (value) => value === null,
    nullable: false,
  })));

test("isNull takes a sparse column", () => {
  const column = sparseColumn(struct(field("a", "int32")), 5, Int32Array.of(1, 3), [operandOf("int32", [1, 2]).column]);
  expect([...run(isNull, 5, column).result.values]).toEqual([0b10101]);
});
