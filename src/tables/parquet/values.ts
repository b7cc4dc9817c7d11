/** The values of a page, in each encoding, as one of our columns. */
import { viewOf } from "../../bytes.ts";
import { sequence } from "../../columns/positions.ts";
import { take, unchargedMemory } from "../../columns/take.ts";
import type { Column, Field } from "../../columns/types.ts";
import { Fault } from "../../formats/fault.ts";
import { type DecimalType, decimalsToText } from "../../formats/original/decimals.ts";
import { allRows, evenOffsets, leafColumn, numbersOf } from "../../formats/original/fixed.ts";
import { int96ToTimes } from "../../formats/original/times.ts";
import { widen } from "../../formats/original/widen.ts";
import { Encoding, Physical } from "../../formats/parquet/ids.ts";
import { checkWeight } from "../typed.ts";
import { type PageCursor, readDeltas, readRuns } from "./packed.ts";
import type { Leaf } from "./schema.ts";

/** Value `i` is row `picks[i]` of `entries`. Nothing is copied until the rows of a batch are known. */
export interface PageValues {
  readonly entries: Column;
  readonly picks: Int32Array;
}

const SMALL_RANGES: Readonly<Record<string, readonly [least: number, most: number]>> = {
  int8: [-128, 127],
  uint8: [0, 255],
  int16: [-32_768, 32_767],
  uint16: [0, 65_535],
};

export function readValues(
  node: Leaf,
  encoding: number,
  input: PageCursor,
  count: number,
  dictionary?: PageValues,
): PageValues {
  const { physical, width } = node.leaf;
  const { type, original } = node.field;
  if (count === 0) return inOrder(unchargedMemory().zeros.rows(0).column(type, false));
  const isInteger = physical === Physical.INT32 || physical === Physical.INT64;
  const isBytes = physical === Physical.BYTES || physical === Physical.FIXED_BYTES;
  if (original?.kind === "null") throw new Fault("a column of nulls has a value");
  if (encoding === Encoding.PLAIN) {
    if (physical === Physical.BYTES) return fromBytes(node, plainBytes(node.field, input.take(), count));
    if (width > 0) return fromFixed(node, input.take(count * width));
    return inOrder(leafColumn(type, allRows(count), input.take(Math.ceil(count / 8))));
  }
  if (encoding === Encoding.RLE_DICTIONARY || encoding === Encoding.PLAIN_DICTIONARY) {
    if (!dictionary) throw new Fault("it has no dictionary");
    return lookUp(dictionary, readRuns(input, input.byte(), new Int32Array(count)));
  }
  if (encoding === Encoding.RLE && physical === Physical.BOOLEAN) {
    input.claim(4);
    return lookUp(
      inOrder(leafColumn(type, allRows(2), Uint8Array.of(0b10))),
      readRuns(input, 1, new Int32Array(count)),
    );
  }
  if (encoding === Encoding.DELTA && isInteger) {
    return fromFixed(node, new Uint8Array(readDeltas(input, count, width === 4 ? 1 : 2).buffer));
  }
  if (encoding === Encoding.BYTE_STREAM_SPLIT && width > 0)
    return fromFixed(node, joinStreams(input.take(), count, width));
  if (encoding === Encoding.DELTA_LENGTH && isBytes)
    return fromBytes(node, inOrder(lengthsFirst(node.field, input, count)));
  if (encoding === Encoding.DELTA_BYTES && isBytes)
    return fromBytes(node, inOrder(sharedPrefixes(node.field, input, count)));
  throw new Fault(`it has encoding ${encoding}, which is unknown for its type`);
}

function inOrder(entries: Column): PageValues {
  return { entries, picks: sequence(0, entries.length) };
}

function lookUp({ entries, picks }: PageValues, indexes: Int32Array): PageValues {
  for (let at = 0; at < indexes.length; at++) {
    if (indexes[at] >>> 0 >= picks.length) throw new Fault("an index is not in its dictionary");
    indexes[at] = picks[indexes[at]];
  }
  return { entries, picks: indexes };
}

/** Each value follows its length. The lengths become entries too, which are never picked. */
function plainBytes({ type }: Field, bytes: Uint8Array, count: number): PageValues {
  if (4 * count > bytes.length) throw new Fault("it is too short for its values");
  const [offsets, picks, view] = [new Int32Array(2 * count + 1), new Int32Array(count), viewOf(bytes)];
  for (let index = 0, at = 0; index < count; index++) {
    const length = at + 4 <= bytes.length ? view.getInt32(at, true) : -1;
    if (length < 0 || length > bytes.length - at - 4) throw new Fault("it is too short for its values");
    picks[index] = 2 * index + 1;
    offsets[2 * index + 1] = at + 4;
    at += 4 + length;
    offsets[2 * index + 2] = at;
  }
  return { entries: leafColumn(type, allRows(2 * count), bytes, offsets), picks };
}

function lengthsFirst({ type }: Field, input: PageCursor, count: number): Column {
  const lengths = readDeltas(input, count, 1);
  const [offsets, start] = [new Int32Array(count + 1), input.at];
  for (let index = 0; index < count; index++) offsets[index + 1] = input.claim(lengths[index]) + lengths[index] - start;
  return leafColumn(type, allRows(count), input.bytes.subarray(start, input.at), offsets);
}

/** Each value starts with some bytes of the one before. */
function sharedPrefixes(field: Field, input: PageCursor, count: number): Column {
  const prefixes = readDeltas(input, count, 1);
  const suffixes = lengthsFirst(field, input, count);
  const [source, starts] = [suffixes.values as Uint8Array, suffixes.offsets as Int32Array];
  const offsets = new Int32Array(count + 1);
  let total = 0;
  for (let index = 0, length = 0; index < count; index++) {
    if (prefixes[index] >>> 0 > length) throw new Fault("a prefix is longer than the value before it");
    length = prefixes[index] + starts[index + 1] - starts[index];
    total += length;
    offsets[index + 1] = total;
  }
  checkWeight(total, input.bytes.length);
  const bytes = new Uint8Array(total);
  for (let index = 0, to = 0, last = 0; index < count; last = offsets[index++]) {
    for (let from = last; from < last + prefixes[index]; from++) bytes[to++] = bytes[from];
    for (let from = starts[index]; from < starts[index + 1]; from++) bytes[to++] = source[from];
  }
  return leafColumn(field.type, allRows(count), bytes, offsets);
}

/** All first bytes come first, and so on. */
function joinStreams(streams: Uint8Array, count: number, width: number): Uint8Array {
  if (streams.length !== count * width) throw new Fault("its size does not match its values");
  const bytes = new Uint8Array(streams.length);
  for (let stream = 0, from = 0; stream < width; stream++) {
    for (let to = stream; to < bytes.length; to += width) bytes[to] = streams[from++];
  }
  return bytes;
}

function fromBytes(node: Leaf, values: PageValues): PageValues {
  const { width } = node.leaf;
  const { original } = node.field;
  if (width === 0 && original?.kind !== "decimal") return values;
  const column = take(values.entries, values.picks, unchargedMemory());
  const [bytes, offsets] = [column.values as Uint8Array, column.offsets as Int32Array];
  if (width === 0) return inOrder(bigEndianDecimals(bytes, offsets, original as DecimalType));
  if (offsets.some((offset, row) => offset !== row * width)) throw new Fault("a value does not have its fixed size");
  return fromFixed(node, bytes);
}

function fromFixed({ field, leaf: { physical, width } }: Leaf, bytes: Uint8Array): PageValues {
  const { type, original } = field;
  const rows = allRows(bytes.length / width);
  if (physical === Physical.INT96) return inOrder(int96ToTimes(type, numbersOf(Int32Array, bytes), rows));
  if (original?.kind === "decimal") {
    if (physical === Physical.FIXED_BYTES) return inOrder(bigEndianDecimals(bytes, evenOffsets(rows, width), original));
    return inOrder(decimalsToText(numbersOf(Int32Array, bytes), rows, { ...original, bits: 8 * width }));
  }
  if (!original && type.kind === "string") return inOrder(leafColumn(type, rows, bytes, evenOffsets(rows, width)));
  // These are stored as our columns hold them already.
  const range = original && SMALL_RANGES[original.kind];
  if (range && numbersOf(Int32Array, bytes).some((value) => value < range[0] || value > range[1])) {
    throw new Fault(`a value is out of range for ${original.kind}`);
  }
  return inOrder(widen(range ? { type } : field, bytes, rows));
}

function bigEndianDecimals(bytes: Uint8Array, offsets: Int32Array, decimal: DecimalType): Column {
  const [count, width] = [offsets.length - 1, decimal.bits / 8];
  const turned = new Uint8Array(count * width);
  for (let row = 0; row < count; row++) {
    const end = offsets[row + 1];
    const length = end - offsets[row];
    const sign = length > 0 && bytes[end - length] >= 0x80 ? 0xff : 0;
    for (let at = 0; at < width; at++) turned[row * width + at] = at < length ? bytes[end - 1 - at] : sign;
    let lost = (turned[(row + 1) * width - 1] ^ sign) & 0x80;
    for (let at = width; at < length; at++) lost |= bytes[end - 1 - at] ^ sign;
    if (lost !== 0) throw new Fault("a decimal has more digits than its type allows");
  }
  return decimalsToText(new Int32Array(turned.buffer), allRows(count), decimal);
}
