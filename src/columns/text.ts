import { concatBytes, viewOf } from "../bytes.ts";
import { WirecolError } from "../errors.ts";
import { MAX_BATCH_BYTES } from "../limits.ts";
import { spellFloat32 } from "../spelling/speller.ts";
import { countInvalidBytes, sequenceLength } from "../utf8.ts";
import { getBit } from "./bitmap.ts";
import { dateText, timeAt, timeText } from "./time.ts";
import type { Column, DataType, NumberKind, Values } from "./types.ts";

export const VALID_STRING: DataType = { kind: "string", validated: true };
// `ignoreBOM` keeps a leading U+FEFF, which is part of the value.
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
const encoder = new TextEncoder();
const HEX_DIGITS = encoder.encode("0123456789abcdef");
const SHOWN_BYTES = 40;

/** Names are copied so many bytes at a time, which spares most of them a loop whose length cannot be predicted. */
const MIN_COPIED_BYTES = 16;
/** Encoding a name takes about as long as looking up the codes of this many rows. */
const ROWS_PER_NAME = 32;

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
  return kind === "float32" ? spellFloat32(value as number) : String(value);
}

/** One row of a column of numbers, bools, names, dates or times. */
export function scalarCellText(column: Column, row: number): string {
  const { type, values } = column;
  switch (type.kind) {
    case "timestamp":
    case "duration":
      return timeText(type.kind, ...timeAt(column, row)).slice(0, type.zoneless ? -1 : undefined);
    case "date":
      return dateText((values as Int32Array)[row]);
    case "enum":
    case "oneof":
      return scalarText("int32", (values as Int32Array)[row], type.names);
    case "bool":
      return scalarText("bool", Number(getBit(values as Uint8Array, row)));
    default:
      return scalarText(type.kind as NumberKind, (values as Values)[row]);
  }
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

/** At most `limit` bytes from the start, not ending inside a character. */
export function startOf(bytes: Uint8Array, limit: number): Uint8Array {
  let end = limit;
  while (end > limit - 3 && (bytes[end] & 0xc0) === 0x80) end--;
  return bytes.subarray(0, end);
}

/** Text in quotes, for an error, and cut if it is long. */
export function showText(bytes: Uint8Array): string {
  const shown = startOf(bytes, SHOWN_BYTES);
  return JSON.stringify(bytesToText(shown) + (shown.length < bytes.length ? "…" : ""));
}

/** The name of an enum's number or a oneof's member; digits for a number that is not declared. */
export function nameOf(names: ReadonlyMap<number, string>, value: number): string {
  return names.get(value) ?? String(value);
}

/** An enum or oneof column as a string column of names. */
export function namesColumn({ type, length, nullCount, validity, values }: Column): Column {
  const { codes, starts, names } = spell((type as NamedType).names, (values as Int32Array).subarray(0, length));
  const offsets = new Int32Array(length + 1);
  const size = sumSizes(codes, starts, validity, 0, offsets);
  const text = allocateText(size + MIN_COPIED_BYTES);
  copyNames(codes, starts, names, offsets, viewOf(text));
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
  const { codes, starts } = spell((type as NamedType).names, (values as Int32Array).subarray(start, end));
  return sumSizes(codes, starts, validity, start, new Int32Array(codes.length + 1));
}

/** The most bytes that one row of an enum or oneof column can take as a name. Names are ASCII. */
export function longestName({ type }: Column): number {
  let longest = "-2147483648".length;
  for (const name of (type as NamedType).names.values()) longest = Math.max(longest, name.length);
  return longest;
}

/** The type of an enum or a oneof. */
export type NamedType = Extract<DataType, { names: unknown }>;

/** The name of row `i` is in `names`, from `starts[codes[i]]` up to the next start. */
interface Spelling {
  readonly codes: Int32Array;
  readonly starts: Int32Array;
  readonly names: DataView;
}

/** Encodes each name once. Small numbers, the usual kind, are their own codes. */
function spell(names: ReadonlyMap<number, string>, numbers: Int32Array): Spelling {
  const bound = unionOfBits(numbers) >>> 0;
  const codeOf = new Map<number, number>();
  const code = (value: number): number => codeOf.get(value) ?? codeOf.set(value, codeOf.size).size - 1;
  const codes = bound < numbers.length / ROWS_PER_NAME ? numbers : numbers.map(code);
  const coded = codes === numbers ? Array(bound + 1).keys() : codeOf.keys();
  const texts = Array.from(coded, (value) => encoder.encode(nameOf(names, value)));
  const starts = new Int32Array(texts.length + 1);
  for (const [at, text] of texts.entries()) starts[at + 1] = starts[at] + text.length;
  return { codes, starts, names: viewOf(concatBytes([...texts, new Uint8Array(MIN_COPIED_BYTES)])) };
}

function unionOfBits(numbers: Int32Array): number {
  let bits = 0;
  for (let row = 0; row < numbers.length; row++) bits |= numbers[row];
  return bits;
}

/** Fills in the offsets, and gives the size of all names. The first code is that of `firstRow`. */
function sumSizes(
  codes: Int32Array,
  starts: Int32Array,
  validity: Uint8Array | null,
  firstRow: number,
  offsets: Int32Array,
): number {
  let size = 0;
  for (let at = 0; at < codes.length; at++) {
    if (validity === null || getBit(validity, firstRow + at)) size += starts[codes[at] + 1] - starts[codes[at]];
    offsets[at + 1] = size;
  }
  return size;
}

/** What runs over a name is overwritten by the next, or lands in the spare bytes. */
function copyNames(codes: Int32Array, starts: Int32Array, names: DataView, offsets: Int32Array, text: DataView): void {
  for (let row = 0; row < codes.length; row++) {
    let from = starts[codes[row]];
    for (let to = offsets[row]; to < offsets[row + 1]; to += MIN_COPIED_BYTES, from += MIN_COPIED_BYTES) {
      // Eight bytes of UTF-8 never make a NaN, so a float keeps their bits.
      text.setFloat64(to, names.getFloat64(from, true), true);
      text.setFloat64(to + 8, names.getFloat64(from + 8, true), true);
    }
  }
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
