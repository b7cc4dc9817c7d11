/** Bytes as lists of little-endian numbers. */
import { take } from "../../columns/take.ts";
import { type ArrayType, type Column, NUMBER_ARRAYS, type NumberKind, type Values } from "../../columns/types.ts";
import type { Call, Kernel } from "./kernel.ts";
import { show } from "./show.ts";
import { allocate, columnOf, NO_NULLS, strict } from "./strict.ts";

/** The kind of the items that each type is unpacked to. */
export const UNPACKED: Readonly<Record<string, NumberKind>> = {
  int8: "int32",
  int16: "int32",
  int32: "int32",
  int64: "int64",
  uint8: "uint32",
  uint16: "uint32",
  uint32: "uint32",
  uint64: "uint64",
  float16: "float32",
  bfloat16: "float32",
  float32: "float32",
  float64: "float64",
};

/** The arrays that hold the types of under 32 bits, or their bits. */
const NARROW_ARRAYS = {
  int8: Int8Array,
  int16: Int16Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  float16: Uint16Array,
  bfloat16: Uint16Array,
} as const;

export function unpack(name: string): Kernel {
  const type = { kind: UNPACKED[name] };
  const arrayType: ArrayType = NUMBER_ARRAYS[type.kind];
  const narrow = name in NARROW_ARRAYS ? NARROW_ARRAYS[name as keyof typeof NARROW_ARRAYS] : null;
  const width = (narrow ?? arrayType).BYTES_PER_ELEMENT;
  const shift = Math.log2(width);
  return strict({ kind: "list", item: { name: "item", type, nullable: false } }, (call, operand) => {
    const whole = withWholeValues(call, operand, name, width);
    const [ends, offsets] = [whole.offsets as Int32Array, allocate(call, Int32Array, call.length + 1)];
    for (let row = 1; row < offsets.length; row++) offsets[row] = ends[row] >>> shift;
    const count = offsets[call.length];
    const { buffer, byteOffset } = aligned(call, (whole.values as Uint8Array).subarray(0, count * width), width);
    let values: Values;
    if (narrow) {
      values = allocate(call, arrayType, count);
      widen(name, new narrow(buffer as ArrayBuffer, byteOffset, count), values as Int32Array);
    } else values = new arrayType(buffer as ArrayBuffer, byteOffset, count);
    return { offsets, children: [columnOf(type, count, NO_NULLS, { values })] };
  });
}

/** Fails and empties the rows that end inside a value. */
function withWholeValues(call: Call, operand: Column, name: string, width: number): Column {
  const offsets = operand.offsets as Int32Array;
  let bits = 0;
  for (let row = 1; row <= call.length; row++) bits |= offsets[row];
  if (bits % width === 0) return operand;
  const sizeOf = (row: number): number => offsets[row + 1] - offsets[row];
  const explain = (row: number): string =>
    `The length of ${show(operand, row)} is ${sizeOf(row)}, but each ${name} takes ${width} bytes.`;
  const rows = allocate(call, Int32Array);
  for (let row = 0; row < call.length; row++) {
    rows[row] = sizeOf(row) % width === 0 ? row : -1;
    if (rows[row] < 0) call.fail(row, explain);
  }
  return take(operand, rows, call.memory);
}

function aligned(call: Call, bytes: Uint8Array, width: number): Uint8Array {
  if (bytes.byteOffset % width === 0) return bytes;
  const copy = allocate(call, Uint8Array, bytes.length);
  copy.set(bytes);
  return copy;
}

function widen(name: string, source: ArrayLike<number>, target: Int32Array | Uint32Array | Float32Array): void {
  if (name === "float16") widenFloat16(source as Uint16Array, new Int32Array(target.buffer));
  else if (name === "bfloat16") widenBfloat16(source as Uint16Array, new Int32Array(target.buffer));
  else target.set(source);
}

/** A bfloat16 is the high half of a float32. */
function widenBfloat16(source: Uint16Array, words: Int32Array): void {
  for (let at = 0; at < source.length; at++) words[at] = source[at] << 16;
}

/** A float16 has a sign, 5 bits of exponent with a bias of 15, and 10 of fraction. A float32 has 8, 127 and 23. */
function widenFloat16(source: Uint16Array, words: Int32Array): void {
  const floats = new Float32Array(words.buffer);
  for (let at = 0; at < source.length; at++) {
    const size = source[at] & 0x7fff;
    if (size < 0x400) floats[at] = size * 2 ** -24;
    else words[at] = (size << 13) + ((size < 0x7c00 ? 127 - 15 : 0xff - 0x1f) << 23);
    words[at] |= (source[at] & 0x8000) << 16;
  }
}
