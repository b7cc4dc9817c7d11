import { isUtf8 } from "node:buffer";
import { expect, test } from "vitest";
import { Zeros } from "../../src/columns/absent.ts";
import { base64, hex, text } from "../../src/expressions/kernels/text.ts";
import { columnOf, field, NAMES } from "../formats/tables.ts";
import { parseCsv, spell } from "../formats/text.ts";
import { times } from "../support/lists.ts";
import { Random } from "../support/random.ts";
import {
  cell,
  check,
  explanation,
  FAILS,
  INTEGERS,
  operandOf,
  property,
  randomOperand,
  run,
} from "./kernel-harness.ts";

const STRING = { kind: "string", validated: true } as const;
const ENUM = { kind: "enum", typeName: "E", names: NAMES } as const;
const [FIRST_DAY, LAST_DAY] = [-719_162, 2_932_896];

function holds(kernel, type, reference, draw?) {
  property(40, (random, length) => {
    return { kernel, operands: [randomOperand(random, type, length, false, draw)], type: STRING, reference };
  });
}

test.each([...INTEGERS, "bool", "float64"])("text of %s is JavaScript's, but for -0", (kind) => {
  holds(text, kind, (value) => (Object.is(value, -0) ? "-0" : String(value)));
});

test("text of an enum or a oneof is its name, or else its digits", () => {
  for (const type of [ENUM, { kind: "oneof", names: NAMES }]) {
    holds(
      text,
      type,
      (value) => NAMES.get(value) ?? String(value),
      (random) => random.below(4) - 2,
    );
  }
});

test("text of a date is that of Date", () => {
  const day = (random) => random.pick([FIRST_DAY, LAST_DAY, -1, 0, FIRST_DAY + random.below(LAST_DAY - FIRST_DAY)]);
  holds(text, "date", (days) => new Date(days * 864e5).toISOString().slice(0, 10), day);
});

test.each(["float32", "timestamp", "duration"] as const)("text of %s is its CSV cell", async (kind) => {
  const random = new Random(1);
  // Short columns of times are often all in range, and long ones never.
  for (const length of [...times(100, () => 3), 9000]) {
    const cells = times(length, () => cell(random, { kind }));
    const lines = parseCsv(`${(await spell(kind, cells)).join("\n")}\n`);
    const spelled = (row) => lines[row][0];
    const rows = operandOf(
      "int32",
      times(length, (row) => row),
    );
    const kernel = (call) => text(call, operandOf(kind, cells).column);
    check(length, { kernel, operands: [rows], type: STRING, reference: spelled });
  }
});

test("text of times in range is the same beside some that are not", () => {
  const cells = [
    { seconds: -1n, nanos: 5e6 },
    { seconds: 253_402_300_800n, nanos: 0 },
    null,
    { seconds: 1n, nanos: -5 },
  ];
  const wanted = ["1969-12-31T23:59:59.005Z", "+010000-01-01T00:00:00Z", null, '{"seconds":"1","nanos":-5}'];
  const reference = (time) => wanted[cells.indexOf(time)];
  check(4, { kernel: text, operands: [operandOf("timestamp", cells)], type: STRING, reference });
});

test.each(["bytes", "string"])("text of %s fails the rows that are not UTF-8", (kind) => {
  holds(text, kind, (bytes) => (isUtf8(bytes) ? bytes : FAILS));
  expect(explanation(text, [kind, [0x61, 0xff]])).toBe('"a\\\\xff" is not valid UTF-8.');
});

test.each(["bytes", "json", STRING])("text of %j that needs no change shares its buffers", (type) => {
  const { column } = operandOf(type, ['"é"', null, "1"]);
  const { result, charged } = run(text, 3, column);
  expect([result.values === column.values, result.offsets === column.offsets, charged]).toEqual([true, true, 0]);
});

test.each(INTEGERS)("hex of %s is its two's complement", (kind) => {
  const bits = Number(kind.slice(-2));
  holds(hex, kind, (value) =>
    BigInt.asUintN(bits, BigInt(value))
      .toString(16)
      .padStart(bits / 4, "0"),
  );
});

test.each([
  ["hex", hex],
  ["base64", base64],
] as const)("%s of bytes is Node's", (name, kernel) => {
  const draw = (random) => Buffer.from(times(random.below(random.pick([4, 30, 100])), () => random.below(256)));
  holds(kernel, "bytes", (bytes) => bytes.toString(name), draw);
});

test.each([
  ["hex", hex],
  ["base64", base64],
] as const)("%s of more than the first memory holds", (name, kernel) => {
  const cells = times(5000, (row) => Buffer.alloc(row === 4500 ? 30e6 : row % 7, `${row}`));
  const { result, charged } = run(kernel, cells.length, columnOf(field("", "bytes"), cells));
  const wanted = Buffer.from(cells.map((bytes) => bytes.toString(name)).join(""));
  expect(wanted.equals(result.values)).toBe(true);
  expect([result.offsets.at(-1), charged]).toEqual([wanted.length, wanted.length + result.offsets.byteLength]);
});

test("a refused charge leaves the next column unharmed", () => {
  const { column } = operandOf(
    "int32",
    times(100_000, (row) => row),
  );
  let left = 500_000;
  const charge = (bytes) => {
    left -= bytes;
    if (left < 0) throw new Error("refused");
  };
  expect(() => text({ length: column.length, memory: { zeros: new Zeros(), charge }, fail() {} }, column)).toThrow(
    "refused",
  );
  check(2, { kernel: text, operands: [operandOf("int32", [-1, 20])], type: STRING, reference: String });
});
