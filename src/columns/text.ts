import { viewOf } from "../bytes.ts";
import { WirecolError } from "../errors.ts";
import { MAX_BATCH_BYTES } from "../limits.ts";
import { countInvalidBytes, sequenceLength } from "../utf8.ts";
import { getBit } from "./bitmap.ts";
import { shortestFloat32 } from "./float32.ts";
import { timeAt, timeText } from "./time.ts";
import type { Column, DataType, NumberKind, Values } from "./types.ts";

const VALID_STRING: DataType = { kind: "string", validated: true };
// `ignoreBOM` keeps a leading U+FEFF, which is part of the value.
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
const encoder = new TextEncoder();
const HEX_DIGITS = encoder.encode("0123456789abcdef");
/** A multiple of 3, so that slices can be encoded apart, and few enough bytes to pass as arguments. */
const BASE64_SLICE = 3 * 4096;

/** The kinds that JSON never quotes. It quotes 64-bit integers, which many of its readers would round. */
export const UNQUOTED_KINDS: ReadonlySet<DataType["kind"]> = new Set([
  "bool",
  "int32",
  "uint32",
  "float32",
  "float64",
  "json",
]);

/**
 * A number or bool as every output spells it. Floats get the fewest digits that read back, or are `-0`, `NaN`,
 * `Infinity` or `-Infinity`. With `names`, the number is that of an enum or a oneof's member.
 */
export function scalarText(
  kind: NumberKind | "bool",
  value: number | bigint,
  names?: ReadonlyMap<number, string>,
): string {
  if (names) return nameOf(names, Number(value));
  if (kind === "bool") return value ? "true" : "false";
  if (Object.is(value, -0)) return "-0";
  return String(kind === "float32" ? shortestFloat32(value as number) : value);
}

/** `scalarText` as a JSON value. */
export function scalarJson(
  kind: NumberKind | "bool",
  value: number | bigint,
  names?: ReadonlyMap<number, string>,
): string {
  const text = scalarText(kind, value, names);
  return !names && UNQUOTED_KINDS.has(kind) && Number.isFinite(value) ? text : `"${text}"`;
}

/** One row of a column of numbers, bools, names or times. */
export function scalarCellText(column: Column, row: number): string {
  const { type, values } = column;
  switch (type.kind) {
    case "timestamp":
    case "duration":
      return timeText(type.kind, ...timeAt(column, row));
    case "enum":
    case "oneof":
      return scalarText("int32", (values as Int32Array)[row], type.names);
    case "bool":
      return scalarText("bool", Number(getBit(values as Uint8Array, row)));
    default:
      return scalarText(type.kind as NumberKind, (values as Values)[row]);
  }
}

/** Standard base64, padded. */
export function base64Text(bytes: Uint8Array): string {
  let text = "";
  for (let at = 0; at < bytes.length; at += BASE64_SLICE) {
    text += btoa(Reflect.apply(String.fromCharCode, null, bytes.subarray(at, at + BASE64_SLICE)));
  }
  return text;
}

/** Valid UTF-8 as text. */
export function utf8Text(bytes: Uint8Array): string {
  return decoder.decode(bytes);
}

/** UTF-8 as text, with `\xNN` for each invalid byte. */
export function bytesToText(bytes: Uint8Array): string {
  const invalid = countInvalidBytes(bytes, 0, bytes.length);
  if (invalid === 0) return utf8Text(bytes);
  const escaped = new Uint8Array(bytes.length + 3 * invalid);
  copyEscaped(bytes, 0, bytes.length, escaped, 0);
  return utf8Text(escaped);
}

/** The name of an enum's number or a oneof's member; digits for a number that is not declared. */
export function nameOf(names: ReadonlyMap<number, string>, value: number): string {
  return names.get(value) ?? String(value);
}

/** An enum or oneof column as a string column of names. */
export function namesColumn({ type, length, nullCount, validity, values }: Column): Column {
  const { names } = type as NamedType;
  const numbers = values as Int32Array;
  const spell = speller(names);
  const offsets = new Int32Array(length + 1);
  let size = 0;
  for (let row = 0; row < length; row++) {
    if (validity === null || getBit(validity, row)) size += spell(numbers[row]).size;
    offsets[row + 1] = size;
  }
  // Names are copied a word at a time. What runs over is overwritten by the next name, or lands in the spare bytes.
  const text = allocateText(size + 3);
  const view = new DataView(text.buffer);
  for (let row = 0; size > 0 && row < length; row++) {
    const start = offsets[row];
    if (start === offsets[row + 1]) continue;
    const { words } = spell(numbers[row]);
    for (let word = 0; word < words.length; word++) view.setInt32(start + 4 * word, words[word], true);
  }
  return {
    type: VALID_STRING,
    length,
    nullCount,
    validity,
    offsets,
    values: text.subarray(0, size),
    children: [],
  };
}

/** How many bytes the names of some rows of an enum or oneof column take. */
export function namesSize({ type, validity, values }: Column, start: number, end: number): number {
  const spell = speller((type as NamedType).names);
  const numbers = values as Int32Array;
  let size = 0;
  for (let row = start; row < end; row++)
    if (validity === null || getBit(validity, row)) size += spell(numbers[row]).size;
  return size;
}

/** The most bytes that one row of an enum or oneof column can take as a name. Names are ASCII. */
export function longestName({ type }: Column): number {
  let longest = "-2147483648".length;
  for (const name of (type as NamedType).names.values()) longest = Math.max(longest, name.length);
  return longest;
}

/** The type of an enum or a oneof. */
export type NamedType = Extract<DataType, { names: unknown }>;

interface Spelling {
  readonly size: number;
  readonly words: Int32Array;
}

/** Encodes each name once. Small numbers, the usual kind, are found without hashing. */
function speller(names: ReadonlyMap<number, string>): (value: number) => Spelling {
  const small: Spelling[] = new Array(64);
  const others = new Map<number, Spelling>();
  const lookUp = (value: number): Spelling => {
    const known = others.get(value);
    if (known) return known;
    const bytes = encoder.encode(nameOf(names, value));
    const spelling = { size: bytes.length, words: new Int32Array((bytes.length + 3) >> 2) };
    new Uint8Array(spelling.words.buffer).set(bytes);
    others.set(value, spelling);
    return spelling;
  };
  return (value) => {
    if (value >>> 6 !== 0) return lookUp(value);
    small[value] ??= lookUp(value);
    return small[value];
  };
}

/** A string column whose values are all valid UTF-8, and how many of them needed `\xNN` for that. */
export function validText(column: Column): { column: Column; escaped: number } {
  if (column.type.kind === "string" && column.type.validated) return { column, escaped: 0 };
  const source = column.values as Uint8Array;
  const starts = column.offsets as Int32Array;
  const size = starts[column.length];
  let escaped = 0;
  let invalid = 0;
  // Values are checked one by one, so a code point that straddles two of them is invalid in both.
  for (let row = isAscii(source.subarray(0, size)) ? column.length : 0; row < column.length; row++) {
    const count = countInvalidBytes(source, starts[row], starts[row + 1]);
    invalid += count;
    if (count > 0) escaped++;
  }
  if (escaped === 0) return { column: { ...column, type: VALID_STRING }, escaped };
  const values = allocateText(size + 3 * invalid);
  const offsets = new Int32Array(column.length + 1);
  for (let row = 0; row < column.length; row++) {
    offsets[row + 1] = copyEscaped(source, starts[row], starts[row + 1], values, offsets[row]);
  }
  return { column: { ...column, type: VALID_STRING, offsets, values }, escaped };
}

function allocateText(size: number): Uint8Array {
  if (size <= MAX_BATCH_BYTES) return new Uint8Array(size);
  throw new WirecolError("limit", `A column would take ${size} bytes as text; the limit is ${MAX_BATCH_BYTES}.`);
}

export function isAscii(bytes: Uint8Array): boolean {
  const view = viewOf(bytes);
  let seen = 0;
  let at = 0;
  for (const end = bytes.length - 16; at <= end; at += 16) {
    seen |= view.getInt32(at, true) | view.getInt32(at + 4, true);
    seen |= view.getInt32(at + 8, true) | view.getInt32(at + 12, true);
  }
  for (; at < bytes.length; at++) seen |= bytes[at];
  return (seen & 0x80808080) === 0;
}

/** Returns the position in `target` after the copy. */
function copyEscaped(bytes: Uint8Array, start: number, end: number, target: Uint8Array, position: number): number {
  let to = position;
  for (let at = start; at < end; ) {
    let length = sequenceLength(bytes, at, end);
    if (length === 0) {
      target[to++] = 0x5c;
      target[to++] = 0x78;
      target[to++] = HEX_DIGITS[bytes[at] >> 4];
      target[to++] = HEX_DIGITS[bytes[at++] & 15];
    }
    for (; length > 0; length--) target[to++] = bytes[at++];
  }
  return to;
}
