// Runs a kernel on random columns, and holds its result, buffer for buffer, to a reference that works row by row.
import assert from "node:assert";
import { Zeros } from "../../src/columns/absent.ts";
import { type Column, childFields, type DataType, type Field } from "../../src/columns/types.ts";
import type { Kernel } from "../../src/expressions/kernels/kernel.ts";
import { columnOf, field } from "../formats/tables.ts";
import { times } from "../support/lists.ts";
import { Random, seeds } from "../support/random.ts";

export type Type = DataType | DataType["kind"];
export type Draw = (random: Random) => unknown;

/** What a reference gives for a row that must fail. */
export const FAILS = Symbol("fails");

export const INTEGERS = ["int32", "uint32", "int64", "uint64"] as const;
export const FLOATS = ["float32", "float64"] as const;

export function fits(kind: string, value: bigint): boolean {
  return (kind.startsWith("u") ? BigInt.asUintN : BigInt.asIntN)(kind.endsWith("64") ? 64 : 32, value) === value;
}

export const cellOf = (kind: string, value: bigint) => (kind.endsWith("64") ? value : Number(value));

/** Most are small, or next to a power of two. */
export function integer(random: Random, kind: string): bigint {
  for (;;) {
    const power = random.pick([0, 0, 24, 31, 32, 53, 63, 64, random.below(65)]);
    const size = random.chance(0.3) ? random.bits(random.below(65)) : 2n ** BigInt(power) + BigInt(random.below(5) - 2);
    const value = random.chance(0.5) ? size : -size;
    if (fits(kind, value)) return value;
  }
}

const EDGES = [0, Number.NaN, Infinity, 0.5, 1, 1.5, 2.5, 0.49999999999999994, 2 ** 52 + 1, 5e-324, 2 ** -149, 3.5e38];

export function float(random: Random, kind: string): number {
  const anyBits = new Float64Array(BigUint64Array.of(random.bits(64)).buffer)[0];
  const size = random.pick([random.pick(EDGES), anyBits, Number(integer(random, "uint64")), random.below(1e6) / 1e3]);
  const value = random.chance(0.5) ? size : -size;
  return kind === "float32" ? Math.fround(value) : value;
}

/** Some of the pieces are not UTF-8. */
export function text(random: Random): Buffer {
  const pieces = ["a", "a", "b", "abcd", "é", "€", "😀", "%", "_", "!", [0], [0xff], [0xe2, 0x82], [0xac]];
  return Buffer.concat(times(random.below(5), () => Buffer.from(random.pick(pieces) as string)));
}

export function time(random: Random, kind: string) {
  const limits = kind === "timestamp" ? [-62135596800, 253402300799] : [-315576000000, 315576000000];
  const near = random.pick([0, 0, 0, 86400, -86400, 2 ** 32, -(2 ** 32), random.below(2e9) - 1e9, ...limits]);
  const seconds = random.chance(0.05) ? integer(random, "int64") : BigInt(near + random.below(3) - 1);
  const size = random.pick([0, 1, 5e8, 999_999_999, random.below(1e9)]);
  const isNegative = kind === "duration" && (seconds === 0n ? random.chance(0.5) : seconds < 0n);
  return { seconds, nanos: random.chance(0.05) ? random.pick([1e9, -1e9, -1, 1]) : isNegative ? 0 - size : size };
}

export function cell(random: Random, type: DataType): unknown {
  const inner = (each: Field) => (each.nullable && random.chance(0.2) ? null : cell(random, each.type));
  switch (type.kind) {
    case "bool":
      return random.chance(0.5);
    case "float32":
    case "float64":
      return float(random, type.kind);
    case "string":
    case "bytes":
    case "json":
      return text(random);
    case "timestamp":
    case "duration":
      return time(random, type.kind);
    case "list":
      return times(random.pick([0, 1, 1, 2, 3, 20]), () => inner(type.item));
    case "map":
      return times(random.below(3), (index) => [`k${index}`, inner(type.value)]);
    case "struct":
      return Object.fromEntries(type.fields.map((each) => [each.name, inner(each)]));
    default:
      return cellOf(type.kind, integer(random, type.kind));
  }
}

export interface Operand {
  readonly column: Column;
  readonly cells: readonly unknown[];
}

export function operandOf(type: Type, cells: readonly unknown[], nullable = cells.includes(null)): Operand {
  return { column: shifted(columnOf(field("", type, nullable), cells)), cells };
}

/** It has no bitmap, no nulls, some or only nulls, or it is a constant. */
export function randomOperand(random: Random, type: Type, length: number, mayBeConstant = false, draw?: Draw): Operand {
  const dataType = field("", type).type;
  const next = () => (draw ? draw(random) : cell(random, dataType));
  if (mayBeConstant && random.chance(0.35)) return operandOf(type, [next()], random.chance(0.2));
  const nulls = random.pick([-1, -1, -1, 0, 0.1, 0.1, 0.5, 0.9, 1]);
  const cells = times(length, () => (random.chance(nulls) ? null : next()));
  if (nulls === 1) return { column: new Zeros().rows(length).column(dataType, true), cells };
  return operandOf(type, cells, nulls >= 0);
}

/** The same column, with each array in the middle of a buffer that is otherwise all ones. */
function shifted(column: Column): Column {
  const shift = (array) => {
    if (!array) return null;
    const margin = 3 * array.BYTES_PER_ELEMENT;
    const { buffer } = new Uint8Array(array.byteLength + 2 * margin).fill(0xff);
    new Uint8Array(buffer).set(new Uint8Array(array.buffer, array.byteOffset, array.byteLength), margin);
    return new array.constructor(buffer, margin, array.length);
  };
  const { validity, offsets, values, children } = column;
  const arrays = { validity: shift(validity), offsets: shift(offsets), values: shift(values) };
  return { ...column, ...arrays, children: children.map(shifted) };
}

function layoutOf({ type, length, nullCount, validity, offsets, values, children }: Column) {
  assert.equal(children.length, childFields(type).length);
  const arrays = [validity, offsets, values].map((array) => array && [array.constructor.name, ...array]);
  return { type, length, nullCount, arrays, children: children.map(layoutOf) };
}

export function run(kernel: Kernel, length: number, ...columns: Column[]) {
  const failures: { row: number; explain: (row: number) => string }[] = [];
  let charged = 0;
  const memory = { zeros: new Zeros(), charge: (bytes: number) => (charged += bytes) };
  const result = kernel({ length, memory, fail: (row, explain) => failures.push({ row, explain }) }, ...columns);
  return { result, charged, failures: failures.map(({ row, explain }) => ({ row, text: explain(row) })) };
}

/** The explanation for one row of these cells. */
export function explanation(kernel: Kernel, ...operands: [Type, unknown][]): string {
  return run(kernel, 1, ...operands.map(([type, value]) => operandOf(type, [value]).column)).failures[0].text;
}

export interface Case {
  readonly kernel: Kernel;
  readonly operands: readonly Operand[];
  readonly type: Type;
  readonly reference: (...cells) => unknown;
  /** Whether the result has a bitmap. If this is given, the reference sees nulls too. */
  readonly nullable?: boolean;
  /** What a row that fails holds, if not zero or empty. */
  readonly failed?: null;
}

export function check(length: number, { kernel, operands, type, reference, nullable, failed }: Case, note = ""): void {
  const columns = operands.map(({ column }) => column);
  const before = columns.map(layoutOf);
  const { result, failures } = run(kernel, length, ...columns);
  const expected = times(length, (row) => {
    const cells = operands.map(({ cells }) => cells[cells.length === 1 ? 0 : row]);
    return nullable === undefined && cells.includes(null) ? null : reference(...cells);
  });
  const resultField = field("", type, nullable ?? columns.some(({ validity }) => validity));
  const wanted = columnOf(
    resultField,
    expected.map((value) => (value === FAILS ? failed : value)),
  );
  assert.deepStrictEqual(
    { note, failed: failures.map(({ row }) => row), result: layoutOf(result), operands: columns.map(layoutOf) },
    {
      note,
      failed: expected.flatMap((value, row) => (value === FAILS ? [row] : [])),
      result: layoutOf(wanted),
      operands: before,
    },
  );
  for (const { text } of failures) assert.match(text, /^[^\n]+\.$/);
}

/** Checks a case for each seed. */
export function property(count: number, make: (random: Random, length: number) => Case): void {
  for (const seed of seeds(count)) {
    const random = new Random(seed);
    const length = random.pick([0, 1, 2, 8, 32, 33, 64, 70, random.below(140), random.below(140)]);
    check(length, make(random, length), `seed ${seed}`);
  }
}
