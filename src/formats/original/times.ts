/** Times that tables hold as counts of a unit. 64-bit counts are given as words, which spares a bigint for each row. */
import { wordsOf } from "../../bytes.ts";
import { UNITS_PER_SECOND } from "../../columns/time.ts";
import type { Column, DataType, TimeUnit } from "../../columns/types.ts";
import { Fault } from "../fault.ts";
import { allRows, evenText, int64At, leafColumn, parentColumn, type Rows, setInt64 } from "./fixed.ts";

const SECONDS_PER_DAY = 86_400;
const MILLIS_PER_DAY = 1000 * SECONDS_PER_DAY;
const JULIAN_DAY_OF_1970 = 2_440_588;
const FRACTION_DIGITS: Readonly<Record<TimeUnit, number>> = { s: 0, ms: 3, us: 6, ns: 9 };
const [ZERO, COLON, POINT] = [0x30, 0x3a, 0x2e];

/** The bytes that Arrow gives a time of day. */
export function clockWidth(unit: TimeUnit): 4 | 8 {
  return unit === "s" || unit === "ms" ? 4 : 8;
}

/** A timestamp or duration column. */
export function countsToTimes(type: DataType, counts: Int32Array, rows: Rows, unit: TimeUnit): Column {
  const perSecond = UNITS_PER_SECOND[unit];
  const [seconds, nanos] = [new Int32Array(2 * rows.length), new Int32Array(rows.length)];
  const isDuration = type.kind === "duration";
  for (let row = 0; row < rows.length; row++) {
    let rest = divide(counts, row, perSecond, seconds);
    // The nanos of a duration have the sign of its seconds.
    if (isDuration && rest > 0 && counts[2 * row + 1] < 0) {
      rest -= perSecond;
      if (++seconds[2 * row] === 0) seconds[2 * row + 1]++;
    }
    nanos[row] = rest * (1e9 / perSecond);
  }
  return timeColumn(type, rows, seconds, nanos);
}

/** Parquet's INT96: nanoseconds in a day, and then its Julian number. */
export function int96ToTimes(type: DataType, words: Int32Array, rows: Rows): Column {
  const [seconds, nanos] = [new Int32Array(2 * rows.length), new Int32Array(rows.length)];
  for (let row = 0; row < rows.length; row++) {
    seconds[2 * row] = words[3 * row];
    seconds[2 * row + 1] = words[3 * row + 1];
    nanos[row] = divide(seconds, row, 1e9, seconds);
    setInt64(seconds, row, int64At(seconds, row) + (words[3 * row + 2] - JULIAN_DAY_OF_1970) * SECONDS_PER_DAY);
  }
  return timeColumn(type, rows, seconds, nanos);
}

export function millisToDays(millis: Int32Array): Int32Array {
  const days = new Int32Array(millis.length / 2);
  const quotients = new Int32Array(millis.length);
  for (let row = 0; row < days.length; row++) {
    if (divide(millis, row, MILLIS_PER_DAY, quotients) !== 0) throw new Fault("a date64 is not a whole number of days");
    days[row] = quotients[2 * row];
    if (days[row] !== int64At(quotients, row)) throw new Fault("a date64 is over 5 million years away");
  }
  return days;
}

export function daysToMillis(days: Int32Array, length: number): BigInt64Array {
  const millis = new BigInt64Array(length);
  const words = wordsOf(millis);
  // The product has ten zero bits at its end, so it is exact.
  for (let row = 0; row < length; row++) setInt64(words, row, days[row] * MILLIS_PER_DAY);
  return millis;
}

/** Times of day as text. The counts have `clockWidth`. */
export function clocksToText(counts: Int32Array, rows: Rows, unit: TimeUnit): Column {
  const [perSecond, digits, isWide] = [UNITS_PER_SECOND[unit], FRACTION_DIGITS[unit], clockWidth(unit) === 8];
  return evenText(rows, digits > 0 ? 9 + digits : 8, (row, text, at) => {
    const count = isWide ? int64At(counts, row) : counts[row];
    // PostgreSQL and DuckDB allow 24:00:00.
    if (count < 0 || count > SECONDS_PER_DAY * perSecond) throw new Fault("a time of day is not within a day");
    const seconds = Math.floor(count / perSecond);
    putDigits(text, at, 2, seconds / 3600);
    putDigits(text, at + 3, 2, (seconds / 60) % 60);
    putDigits(text, at + 6, 2, seconds % 60);
    text[at + 2] = text[at + 5] = COLON;
    if (digits > 0) text[at + 8] = POINT;
    putDigits(text, at + 9, digits, count - seconds * perSecond);
  });
}

/** Undoes `clocksToText`, into counts of a unit that is at least as fine. */
export function textToClocks(column: Column, unit: TimeUnit): Int32Array | BigInt64Array {
  const [text, offsets] = [column.values as Uint8Array, column.offsets as Int32Array];
  const isWide = clockWidth(unit) === 8;
  const counts = isWide ? new BigInt64Array(column.length) : new Int32Array(column.length);
  const [words, digits] = [wordsOf(counts), FRACTION_DIGITS[unit]];
  for (let row = 0; row < column.length; row++) {
    const end = offsets[row + 1];
    const start = offsets[row];
    if (start === end) continue;
    let count = 0;
    for (let at = start; at < start + 8; at += 3) count = 60 * count + 10 * (text[at] - ZERO) + text[at + 1] - ZERO;
    for (let at = start + 9; at < start + 9 + digits; at++) count = 10 * count + (at < end ? text[at] - ZERO : 0);
    if (isWide) setInt64(words, row, count);
    else words[row] = count;
  }
  return counts;
}

function putDigits(text: Uint8Array, at: number, count: number, value: number): void {
  for (let place = count - 1, rest = value | 0; place >= 0; place--, rest = (rest / 10) | 0) {
    text[at + place] = ZERO + (rest % 10);
  }
}

/** Divides one row by at most 2^30, rounding down, and gives the remainder. Each step is exact in a double. */
function divide(words: Int32Array, row: number, divisor: number, quotients: Int32Array): number {
  const high = Math.floor(words[2 * row + 1] / divisor);
  const upper = (words[2 * row + 1] - high * divisor) * 2 ** 16 + (words[2 * row] >>> 16);
  const middle = Math.floor(upper / divisor);
  const lower = (upper - middle * divisor) * 2 ** 16 + (words[2 * row] & 0xffff);
  const low = Math.floor(lower / divisor);
  quotients[2 * row] = (middle << 16) | low;
  quotients[2 * row + 1] = high;
  return lower - low * divisor;
}

function timeColumn(type: DataType, rows: Rows, seconds: Int32Array, nanos: Int32Array): Column {
  const all = allRows(rows.length);
  return parentColumn(type, rows, [
    leafColumn({ kind: "int64" }, all, new BigInt64Array(seconds.buffer)),
    leafColumn({ kind: "int32" }, all, nanos),
  ]);
}
