import { Status, WireType } from "./constants.ts";

const { VARINT, FIXED64, DELIMITED, FIXED32 } = WireType;

const PACKED = {
  double: [Float64Array, FIXED64],
  float: [Float32Array, FIXED32],
  int32: [Int32Array, VARINT],
  int64: [BigInt64Array, VARINT],
  uint32: [Uint32Array, VARINT],
  uint64: [BigUint64Array, VARINT],
  sint32: [Int32Array, VARINT],
  sint64: [BigInt64Array, VARINT],
  fixed32: [Uint32Array, FIXED32],
  fixed64: [BigUint64Array, FIXED64],
  sfixed32: [Int32Array, FIXED32],
  sfixed64: [BigInt64Array, FIXED64],
  bool: [Uint8Array, VARINT],
  enum: [Int32Array, VARINT],
} as const;

export type PackedType = keyof typeof PACKED;
export type PackedArrays = { [T in PackedType]: (typeof PACKED)[T][0]["prototype"] };

/** What is needed of a `FieldCursor`, which imports this file. */
interface CurrentField {
  readonly bytes: Uint8Array;
  readonly wireType: WireType;
  readonly start: number;
  readonly length: number;
  readonly payload: Uint8Array;
  readonly status: Status;
  readonly int32: number;
  readonly high32: number;
  readonly bool: boolean;
  nested(): CurrentField;
  parseValue(wireType: WireType): Status;
}

export function readPacked<T extends PackedType>(
  field: CurrentField,
  type: T,
  reuse?: PackedArrays[T],
): PackedArrays[T] | null {
  const [ArrayType, wireType] = PACKED[type];
  if (field.wireType !== DELIMITED && field.wireType !== wireType) return null;
  const { bytes, start, length } = field;
  const width = ArrayType.BYTES_PER_ELEMENT;
  let count = wireType === VARINT ? 0 : length / width;
  if (wireType === VARINT) for (let at = start; at < start + length; at++) count += (bytes[at] >> 7) ^ 1;
  if (count % 1 !== 0) return null;
  const values = (reuse && reuse.length >= count ? reuse.subarray(0, count) : new ArrayType(count)) as PackedArrays[T];
  if (wireType !== VARINT) {
    new Uint8Array(values.buffer, values.byteOffset, length).set(field.payload);
    return values;
  }
  // 64-bit values are stored as two words, which spares a bigint for each.
  const words =
    width === 1 ? (values as Uint8Array) : new Int32Array(values.buffer, values.byteOffset, (count * width) / 4);
  const zigzag = type[0] === "s";
  const run = field.nested();
  for (let word = 0; run.parseValue(VARINT) === Status.OK; ) {
    const low = run.int32;
    const high = width === 4 ? 0 : run.high32 | 0;
    const sign = -(low & 1);
    if (width === 1) words[word++] = Number(run.bool);
    else words[word++] = zigzag ? ((low >>> 1) | (high << 31)) ^ sign : low;
    if (width === 8) words[word++] = zigzag ? (high >>> 1) ^ sign : high;
  }
  return run.status === Status.DONE ? values : null;
}
