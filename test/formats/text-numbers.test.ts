import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { scalarText } from "../../src/columns/text.ts";
import { range } from "../support/lists.ts";
import { list } from "./tables.ts";
import { spell } from "./text.ts";

const words = fc.sample(fc.noBias(fc.bigInt(0n, 2n ** 64n - 1n)), { seed: 1, numRuns: 30_000 });
const bits = BigUint64Array.from(words).buffer;

function withNeighbours(values: Float32Array | Float64Array): number[] {
  return [-1, 0, 1].flatMap((step) => {
    if (values instanceof Float32Array) {
      return [...new Float32Array(new Int32Array(values.buffer).map((word) => word + step).buffer)];
    }
    return [...new Float64Array(new BigInt64Array(values.buffer).map((word) => word + BigInt(step)).buffer)];
  });
}

describe("integers", () => {
  const edges = [...range(0, 20).map((k) => 10n ** BigInt(k)), ...range(0, 65).map((k) => 1n << BigInt(k))];
  const values = [
    ...edges.flatMap((edge) => [edge - 1n, edge, -edge]),
    ...words.slice(0, 5000).map((word, index) => word >> BigInt(index % 64)),
  ];
  test.each([
    ["int32", (value: bigint) => Number(BigInt.asIntN(32, value))],
    ["uint32", (value: bigint) => Number(BigInt.asUintN(32, value))],
    ["int64", (value: bigint) => BigInt.asIntN(64, value)],
    ["uint64", (value: bigint) => BigInt.asUintN(64, value)],
  ] as const)("%s", async (kind, wrap) => {
    const wrapped = values.map((value) => wrap(value));
    expect(await spell(kind, wrapped)).toEqual(wrapped.map(String));
    const quote = kind.endsWith("64") ? '""' : "";
    const lists = [wrapped, range(0, 1100).map((value) => wrap(BigInt(value))), [wrap(7n), wrap(-1n), wrap(7n)], []];
    const texts = lists.map((items) => `"[${items.map((item) => `${quote}${item}${quote}`)}]"`);
    expect(await spell(list(kind), lists)).toEqual(texts);
  });
});

describe("doubles are spelled as JavaScript spells them", () => {
  const cases = {
    "random bits": [...new Float64Array(bits)],
    "widened floats": [...new Float32Array(bits, 0, 10_000)],
    "powers of two": withNeighbours(Float64Array.from(range(-1074, 1024), (k) => 2 ** k)),
    "powers of ten": withNeighbours(Float64Array.from(range(-323, 309), (k) => Number(`1e${k}`))),
    "every length at every place": words
      .slice(0, 10_000)
      .map((word, index) => Number(`.${String(word).slice(0, 1 + (index % 17))}e${(index % 37) - 10}`)),
    "random significands with no exponent": words.map((word, index) => Number(word) * 2 ** ((index % 78) - 86)),
    "few binary places, which can tie": words
      .slice(0, 10_000)
      .map((word, index) => Number(word >> 11n) / 2 ** (index % 8)),
    "large whole numbers": words.slice(0, 10_000).map((word, index) => Number(word >> BigInt(index % 16))),
    subnormals: range(1, 1001).map((count) => count * Number.MIN_VALUE),
    extremes: [Number.MAX_VALUE, -Number.MAX_VALUE, Infinity, -Infinity, NaN, 0],
  };
  test.each(Object.entries(cases))("%s", async (_, values) => {
    expect(await spell("float64", values)).toEqual(values.map(String));
    const finite = values.filter(Number.isFinite);
    expect(await spell(list("float64"), [finite])).toEqual([`"[${finite}]"`]);
  });
});

describe("floats", () => {
  test("get the fewest digits that read back, and the closest such", async () => {
    const values = [
      ...new Float32Array(bits, 0, 20_000),
      ...withNeighbours(Float32Array.from(range(-149, 128), (k) => 2 ** k)),
      ...withNeighbours(Float32Array.from(range(-45, 39), (k) => Number(`1e${k}`))),
    ].filter(Number.isFinite);
    const wrong = (await spell("float32", values)).filter((text, index) => {
      const value = values[index];
      const rounded = range(1, 10).map((digits) => Number(value.toPrecision(digits)));
      const fewest = rounded.findIndex((candidate) => Math.fround(candidate) === value) + 1;
      const digits = Number(text)
        .toExponential()
        .replace(/e.*|\D/g, "").length;
      const asClose = Math.abs(Number(text) - value) <= Math.abs(rounded[fewest - 1] - value) * (1 + 1e-6);
      const readsBack = Math.fround(Number(text)) === value && String(Number(text)) === text;
      return !(readsBack && (digits < fewest || (digits === fewest && asClose)));
    });
    expect(wrong).toEqual([]);
  });

  // Every decimal of up to nine digits for which C's `strtof(text)` differs from `(float) strtod(text)`, found by
  // testing the midpoint of each pair of neighbouring floats.
  const doublyRounded = `
    437236101e-43 874472202e-43 465689995e-41 931379990e-41 186275998e-40 372551996e-40 745103992e-40 728956279e-39
    772016847e-39 793547131e-39 411906365e-36 823812730e-36 164762546e-35 329525092e-35 659050184e-35 879816375e-35
    175963275e-34 351926550e-34 483086909e-34 703853100e-34 966173818e-34 140770620e-33 281541240e-33 563082480e-33
    835013459e-33 112616496e-32 225232992e-32 450465984e-32 900931968e-32 320424033e-28 640848066e-28 988611533e-28
    272314533e-25 544629066e-25 830628079e-23 890866267e-23 967498269e-19 585052973e13 949766107e15 804624287e18
    896981543e20 537664439e25 703099651e25 868534863e25 206794015e26 413588030e26 827176060e26 165435212e27
    330870424e27 661740848e27 616997587e28
  `
    .trim()
    .split(/\s+/)
    .map(Number);

  test("read back the same directly and through a double", async () => {
    const values = withNeighbours(Float32Array.from(doublyRounded)).flatMap((value) => [value, -value]);
    const texts = await spell("float32", values);
    expect(texts.map((text) => Math.fround(Number(text)))).toEqual(values);
    expect(texts.filter((text) => doublyRounded.includes(Math.abs(Number(text))))).toEqual([]);
    expect(values.map((value) => scalarText("float32", value))).toEqual(texts);
  });

  test("at the edges", async () => {
    const texts = ["0.1", "-0", "16777216", "3.4028235e+38", "1e-45", "1.1754944e-38", "NaN", "-Infinity"];
    expect(await spell("float32", texts.map(Number))).toEqual(texts);
    expect(await spell("float64", [-0])).toEqual(["-0"]);
  });
});
