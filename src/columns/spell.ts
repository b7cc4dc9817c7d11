/** Whole columns as text, with no JavaScript string for a row. */
import { wordsOf } from "../bytes.ts";
import { type ColumnSpelling, MAX_VALUE_BYTES } from "../spelling/memory-map.ts";
import { type TextBuffer, withTextBuffer } from "../spelling/text-buffer.ts";
import { getBit } from "./bitmap.ts";
import type { BatchMemory } from "./take.ts";
import { VALID_STRING } from "./text.ts";
import { dateText, hasOrdinaryDates, hasOrdinaryTimes, isValidTime, type TimeKind, timeAt, timeText } from "./time.ts";
import { type Column, type DataType, NO_CHILDREN, type Values } from "./types.ts";

/** What is charged for the text. */
export type TextMemory = Pick<BatchMemory, "charge">;
export const UNCHARGED: TextMemory = { charge: (): void => {} };

/** The rows that a column of text gets. */
type Rows = Pick<Column, "length" | "nullCount" | "validity">;

/** Room is made for so many rows at a time, since most need far less than they may. */
const ROWS_PER_STEP = 4096;

/** Numbers, bools, dates, bytes or ordinary times as a string column. */
export function spellColumn(column: Column, spelling: ColumnSpelling, memory: TextMemory): Column {
  const { length, nullCount, validity, offsets: starts, children } = column;
  return withText(column, memory, (text) => {
    const values = text.load((column.values ?? children[0].values) as Values);
    const second = starts ?? children[1]?.values;
    const parts = second ? text.load(second) : 0;
    const bitmap = nullCount > 0 ? text.load(validity as Uint8Array) : 0;
    const ends = text.allocate(4 * (length + 1));
    for (let from = 0; from < length; from += ROWS_PER_STEP) {
      const to = Math.min(from + ROWS_PER_STEP, length);
      text.reserve((to - from) * MAX_VALUE_BYTES + (starts ? Math.ceil(((starts[to] - starts[from]) * 4) / 3) : 0));
      text.out = text.routines[`${spelling}Column`](text.out, from, to, values, parts, bitmap, ends, text.origin);
    }
    const offsets = new Int32Array(new Int32Array(text.bytes.buffer, ends, length + 1));
    offsets[0] = 0;
    return textColumn(column, VALID_STRING, offsets, text.finish());
  });
}

/** A column that is laid out as strings, in lower-case hex. */
export function hexColumn(column: Column, memory: TextMemory): Column {
  const starts = column.offsets as Int32Array;
  const size = starts[column.length];
  return withText(column, memory, (text) => {
    const at = text.load(column.values as Uint8Array, size);
    text.reserve(2 * size);
    text.out = text.routines.hex(text.out, at, at + size);
    const offsets = new Int32Array(column.length + 1);
    for (let row = 1; row < offsets.length; row++) offsets[row] = 2 * starts[row];
    return textColumn(column, VALID_STRING, offsets, text.finish());
  });
}

/** Writes one row, and says whether it could. What it wrote of a row that it could not is taken back. */
export type RowWriter = (row: number) => boolean;

/** A column of what is written for each row that is not null. `prepare` loads the data, and gives the writer. */
export function writeColumn(
  rows: Rows,
  type: DataType,
  memory: TextMemory,
  prepare: (text: TextBuffer) => RowWriter,
): Column {
  const { length, validity } = rows;
  return withText(rows, memory, (text) => {
    const write = prepare(text);
    const offsets = new Int32Array(length + 1);
    for (let row = 0; row < length; row++) {
      const start = text.out;
      if ((validity === null || getBit(validity, row)) && !write(row)) text.out = start;
      offsets[row + 1] = text.out - text.origin;
    }
    return textColumn(rows, type, offsets, text.finish());
  });
}

/** Whether a column has what only a table can: dates outside the years 1 to 9999, or timestamps with no zone. */
export function hasForeignTimes(column: Column): boolean {
  const { type } = column;
  return type.kind === "date" ? !hasOrdinaryDates(column) : type.kind === "timestamp" && type.zoneless === true;
}

/** Any dates, timestamps or durations as text. Only those that are out of range take a string. */
export function spellTimes(column: Column, memory: TextMemory): Column {
  const isForeign = hasForeignTimes(column);
  if (column.type.kind !== "date")
    return isForeign ? withoutZone(timeTexts(column, memory)) : timeTexts(column, memory);
  if (!isForeign) return spellColumn(column, "date", memory);
  return spellRows(column, VALID_STRING, memory, (row) => dateText((column.values as Int32Array)[row]));
}

/** Takes the "Z" off each row, in place. */
function withoutZone(column: Column): Column {
  const [text, offsets] = [column.values as Uint8Array, column.offsets as Int32Array];
  let to = 0;
  for (let row = 1, from = 0; row <= column.length; row++) {
    const end = offsets[row];
    while (from < end - 1) text[to++] = text[from++];
    from = end;
    offsets[row] = to;
  }
  return { ...column, values: text.subarray(0, to) };
}

function timeTexts(column: Column, memory: TextMemory): Column {
  const kind = column.type.kind as TimeKind;
  if (hasOrdinaryTimes(column)) return spellColumn(column, kind, memory);
  const seconds = wordsOf(column.children[0].values as Values);
  const nanos = column.children[1].values as Int32Array;
  const routine = `${kind}Value` as const;
  return writeColumn(column, VALID_STRING, memory, (text) => (row) => {
    const low = seconds[2 * row];
    const high = seconds[2 * row + 1];
    text.reserve(MAX_VALUE_BYTES);
    if (isValidTime(kind, high * 2 ** 32 + (low >>> 0), nanos[row])) {
      text.out = text.routines[routine](text.out, low, high, nanos[row]);
    } else text.putString(timeText(kind, ...timeAt(column, row)));
    return true;
  });
}

/** For what only JavaScript spells. */
export function spellRows(rows: Rows, type: DataType, memory: TextMemory, spell: (row: number) => string): Column {
  return writeColumn(rows, type, memory, (text) => (row) => {
    text.putString(spell(row));
    return true;
  });
}

function withText({ length }: Rows, memory: TextMemory, write: (text: TextBuffer) => Column): Column {
  memory.charge(4 * (length + 1));
  return withTextBuffer((bytes) => memory.charge(bytes), write);
}

function textColumn(rows: Rows, type: DataType, offsets: Int32Array, values: Uint8Array): Column {
  const { length, nullCount, validity } = rows;
  return { type, length, nullCount, validity, offsets, values, children: NO_CHILDREN };
}
