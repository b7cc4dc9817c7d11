import { expect, test } from "vitest";
import { Zeros } from "../../src/columns/absent.ts";
import type { DataType } from "../../src/columns/types.ts";
import { coalesce } from "../../src/expressions/kernels/coalesce.ts";
import { all, any, element, length as lengthOf, only, toMap } from "../../src/expressions/kernels/lists.ts";
import { UNPACKED, unpack } from "../../src/expressions/kernels/unpack.ts";
import { field, list, map, struct } from "../formats/tables.ts";
import { range, times } from "../support/lists.ts";
import {
  cell,
  check,
  explanation,
  FAILS,
  operandOf,
  property,
  randomOperand,
  run,
  type Type,
} from "./kernel-harness.ts";

const TYPES: Type[] = [
  ...(["bool", "int32", "uint64", "float32", "float64", "string", "timestamp"] as const),
  list("string"),
  map("int32"),
  struct(field("a", "int64", true), field("b", list("bool")), field("c", "bytes")),
];

const listOf = (type: Type, nullable: boolean): DataType => ({ kind: "list", item: field("item", type, nullable) });

test("length", () =>
  property(50, (random, length) => ({
    kernel: lengthOf,
    operands: [randomOperand(random, random.pick([list("int32"), map("bool"), "string"]), length)],
    type: "int64",
    reference: (value) => BigInt(value.length),
  })));

test("element and only", () =>
  property(150, (random, length) => {
    const [type, index] = [random.pick(TYPES), random.pick([0, 1, 19, 2 ** 32, null, null])];
    return {
      kernel: index === null ? only : element(index),
      operands: [randomOperand(random, listOf(type, random.chance(0.5)), length)],
      type,
      reference: (items) => (index === null && items?.length > 1 ? FAILS : (items?.[index ?? 0] ?? null)),
      nullable: true,
      failed: null,
    };
  }));

test.each([
  ["any", any, true],
  ["all", all, false],
])("%s", (_, kernel, decisive) =>
  property(100, (random, length) => {
    const hasNulls = random.chance(0.5);
    const rare = random.pick([[decisive], hasNulls ? [decisive, null] : [decisive]]);
    const draw = () => times(random.pick([0, 1, 3, 30]), () => (random.chance(0.1) ? random.pick(rare) : !decisive));
    const operand = randomOperand(random, listOf("bool", hasNulls), length, false, draw);
    return {
      kernel,
      operands: [operand],
      type: "bool",
      reference: (items) => items && (items.includes(decisive) ? decisive : items.includes(null) ? null : !decisive),
      nullable: hasNulls || operand.column.validity !== null,
    };
  }),
);

test("toMap", () =>
  property(200, (random, length) => {
    const key = field("key", random.pick(["string", "string", "bool", "int32", "uint64"]));
    const value = field("value", random.pick(TYPES), random.chance(0.5));
    const type: DataType = { kind: "map", key, value };
    // Rows often repeat the keys of the row before.
    let last: unknown[] = [];
    const hasNulls = random.chance(0.3);
    const draw = () => {
      if (random.chance(0.5)) last = cell(random, listOf(key.type, hasNulls)) as unknown[];
      return last;
    };
    const keys = randomOperand(random, listOf(key.type, hasNulls), length, false, draw);
    const item = () => (value.nullable && random.chance(0.2) ? null : cell(random, value.type));
    const values = keys.cells.map((row) => row && (row as unknown[]).map(item));
    return {
      kernel: toMap(type),
      operands: [keys, operandOf(listOf(value.type, value.nullable), values, keys.column.validity !== null)],
      type,
      reference: (rowKeys, rowValues) => {
        if (rowKeys.includes(null)) return FAILS;
        const names = rowKeys.map((each) => each.toString(each instanceof Buffer ? "hex" : 10));
        return rowKeys.map((each, at) => [each, rowValues[at]]).filter((_, at) => names.lastIndexOf(names[at]) === at);
      },
    };
  }));

test("toMap shares the buffers of a long row with no duplicate", () => {
  const keys = operandOf(list("string"), [times(50_000, String)]).column;
  const values = operandOf(list("int32"), [range(0, 50_000)]).column;
  const { result } = run(toMap(map("int32")), 1, keys, values);
  expect(result.offsets).toBe(keys.offsets);
  expect(result.children[0].children[0].values).toBe(keys.children[0].values);
  expect(result.children[0].children[1]).toBe(values.children[0]);
});

test("coalesce", () =>
  property(300, (random, length) => {
    const { type } = field("", random.pick(TYPES));
    const operands = times(random.pick([1, 2, 2, 3, 6]), () => randomOperand(random, type, length, random.chance(0.4)));
    return {
      kernel: coalesce(type),
      operands,
      type,
      reference: (...cells) => cells.find((value) => value !== null) ?? null,
      nullable: operands.every(({ column }) => column.validity),
    };
  }));

test("coalesce takes no memory for operands that are all null", () => {
  const { type } = field("", "int64");
  const present = [0, 1].map(
    (odd) =>
      operandOf(
        type,
        times(1000, (row) => (row % 2 === odd ? 1n : null)),
      ).column,
  );
  const absent = times(500, () => new Zeros().rows(1000).column(type, true));
  expect(run(coalesce(type), 1000, ...absent, ...present)).toEqual(run(coalesce(type), 1000, ...present));
});

/** By the formulas of IEEE 754, for a format of 16 bits. */
function smallFloat(bits: number, fractionBits: number): number {
  const top = 2 ** (15 - fractionBits) - 1;
  const [exponent, fraction] = [(bits & 0x7fff) >> fractionBits, (bits % 2 ** fractionBits) / 2 ** fractionBits];
  const bias = (top - 1) / 2;
  const finite = exponent === 0 ? fraction * 2 ** (1 - bias) : (1 + fraction) * 2 ** (exponent - bias);
  return (exponent < top ? finite : fraction ? Number.NaN : Infinity) * (bits >> 15 ? -1 : 1);
}

const READERS: Record<string, (bytes: Buffer, at: number) => unknown> = {
  int8: (bytes, at) => bytes.readInt8(at),
  int16: (bytes, at) => bytes.readInt16LE(at),
  int32: (bytes, at) => bytes.readInt32LE(at),
  int64: (bytes, at) => bytes.readBigInt64LE(at),
  uint8: (bytes, at) => bytes.readUInt8(at),
  uint16: (bytes, at) => bytes.readUInt16LE(at),
  uint32: (bytes, at) => bytes.readUInt32LE(at),
  uint64: (bytes, at) => bytes.readBigUInt64LE(at),
  float16: (bytes, at) => smallFloat(bytes.readUInt16LE(at), 10),
  bfloat16: (bytes, at) => smallFloat(bytes.readUInt16LE(at), 7),
  float32: (bytes, at) => bytes.readFloatLE(at),
  float64: (bytes, at) => bytes.readDoubleLE(at),
};

function unpacking(name: string) {
  const width = Number(/\d+/.exec(name)) / 8;
  const reference = (bytes) =>
    bytes.length % width ? FAILS : times(bytes.length / width, (index) => READERS[name](bytes, index * width));
  return { kernel: unpack(name), type: list(UNPACKED[name]), reference, width };
}

test.each(Object.keys(READERS))("unpack %s", (name) =>
  property(20, (random, length) => {
    const [base, odd] = [unpacking(name), random.pick([0, 0.1])];
    const size = () => base.width * random.below(4) + (random.chance(odd) ? random.below(8) : 0);
    const draw = () => Buffer.from(times(size(), () => random.below(256)));
    return { ...base, operands: [randomOperand(random, "bytes", length, false, draw)] };
  }),
);

test.each(["float16", "bfloat16"])("unpack reads every %s", (name) => {
  const bytes = Buffer.from(Uint16Array.from(range(0, 2 ** 16)).buffer);
  check(1, { ...unpacking(name), operands: [operandOf("bytes", [bytes])] });
});

test("an explanation says what is wrong with the row", () => {
  expect([
    explanation(only, [list("int32"), [1, 2, 3]]),
    explanation(unpack("int16"), ["bytes", "abc"]),
    explanation(toMap(map("int32")), [listOf("string", true), [null]], [list("int32"), [1]]),
  ]).toEqual([
    "The list has 3 elements, but only() takes one at most.",
    'The length of "abc" is 3, but each int16 takes 2 bytes.',
    "A key of the map is null.",
  ]);
});
