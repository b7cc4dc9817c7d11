import { spellDuration, spellTimestamp } from "../spelling/speller.ts";
import { START_OF_YEAR_1, START_OF_YEAR_10000 } from "../spelling/times.ts";
import type { Column, TimeUnit } from "./types.ts";

export type TimeKind = "timestamp" | "duration";
export type { TimeUnit };

export const UNITS_PER_SECOND: Readonly<Record<TimeUnit, number>> = { s: 1, ms: 1e3, us: 1e6, ns: 1e9 };

/** The least and the most seconds that protobuf allows: the years 1 to 9999, and 10,000 years either way. */
export const SECONDS_RANGES: Readonly<Record<TimeKind, readonly [least: number, most: number]>> = {
  timestamp: [START_OF_YEAR_1, START_OF_YEAR_10000 - 1],
  duration: [-315_576_000_000, 315_576_000_000],
};

const NANOS_PER_SECOND = 1e9;
/** The Gregorian calendar repeats every 400 years. */
const SECONDS_PER_ERA = 146_097n * 86_400n;

/**
 * A time as ProtoJSON spells it, without quotes. A pair whose nanos are out of range has no such spelling, and adding
 * them to the seconds would change it, so it is spelled as the JSON object of its two fields.
 */
export function timeText(kind: TimeKind, seconds: bigint | number, nanos: number): string {
  if (!isNormalTime(kind, seconds, nanos)) return `{"seconds":"${seconds}","nanos":${nanos}}`;
  return kind === "duration" ? spellDuration(BigInt(seconds), nanos) : timestampText(BigInt(seconds), nanos);
}

/** `timeText` as a JSON value. */
export function timeJson(kind: TimeKind, seconds: bigint, nanos: number): string {
  const text = timeText(kind, seconds, nanos);
  return isNormalTime(kind, seconds, nanos) ? `"${text}"` : text;
}

/** One row of a timestamp or duration column. */
export function timeAt({ children }: Column, row: number): [seconds: bigint, nanos: number] {
  return [(children[0].values as BigInt64Array)[row], (children[1].values as Int32Array)[row]];
}

/** RFC 3339 in UTC. A year outside 0 to 9999 takes ISO 8601's sign and six or more digits. */
function timestampText(seconds: bigint, nanos: number): string {
  if (isOrdinaryYear(Number(seconds))) return spellTimestamp(seconds, nanos);
  // A far time is moved by whole eras, which changes only its year.
  const text = spellTimestamp(seconds % SECONDS_PER_ERA, nanos);
  const year = Number(text.slice(0, 4)) + 400 * Number(seconds / SECONDS_PER_ERA);
  const digits = String(Math.abs(year));
  return (year === 0 ? "0000" : (year < 0 ? "-" : "+") + digits.padStart(6, "0")) + text.slice(4);
}

/** A date with its year as in `timestampText`. */
export function dateText(days: number): string {
  return timestampText(BigInt(days) * 86_400n, 0).slice(0, -"T00:00:00Z".length);
}

/** Whether every row of a date column is in the years 1 to 9999. */
export function hasOrdinaryDates({ length, values }: Column): boolean {
  const days = values as Int32Array;
  for (let row = 0; row < length; row++) if (!isOrdinaryYear(days[row] * 86_400)) return false;
  return true;
}

function isOrdinaryYear(seconds: number): boolean {
  return seconds >= START_OF_YEAR_1 && seconds < START_OF_YEAR_10000;
}

/** Whether every row of a timestamp or duration column is a time that ProtoJSON allows. */
export function hasOrdinaryTimes({ type, length, children }: Column): boolean {
  const { buffer, byteOffset } = children[0].values as BigInt64Array;
  const halves = new Int32Array(buffer, byteOffset, 2 * length);
  const nanos = children[1].values as Int32Array;
  const kind = type.kind as TimeKind;
  for (let row = 0; row < length; row++) {
    const seconds = halves[2 * row + 1] * 2 ** 32 + (halves[2 * row] >>> 0);
    if (!isValidTime(kind, seconds, nanos[row])) return false;
  }
  return true;
}

/**
 * Whether the nanos are in the range that protobuf allows: under a second, and never negative in a timestamp nor of
 * the other sign than the seconds in a duration. Only such a pair can be recovered from the sum of its parts.
 */
export function isNormalTime(kind: TimeKind, seconds: bigint | number, nanos: number): boolean {
  if (Math.abs(nanos) >= NANOS_PER_SECOND) return false;
  return kind === "timestamp" ? nanos >= 0 : Number(seconds) * nanos >= 0;
}

/** Whether both parts are in the ranges that protobuf allows. */
export function isValidTime(kind: TimeKind, seconds: number, nanos: number): boolean {
  const range = kind === "timestamp" ? SECONDS_RANGES.timestamp : SECONDS_RANGES.duration;
  return seconds >= range[0] && seconds <= range[1] && isNormalTime(kind, seconds, nanos);
}

/** A time as a count of the unit, rounded down. */
export function timeInUnit(seconds: bigint, nanos: number, unit: TimeUnit): bigint {
  const perSecond = UNITS_PER_SECOND[unit];
  return seconds * BigInt(perSecond) + BigInt(Math.floor(nanos / (NANOS_PER_SECOND / perSecond)));
}

/** A timestamp or duration column as an int64 column of that unit, rounded down. Every value must fit in 64 bits. */
export function timesToInt64(column: Column, unit: TimeUnit): Column {
  const { length, validity, children } = column;
  const seconds = children[0].values as BigInt64Array;
  const nanos = children[1].values as Int32Array;
  const perSecond = UNITS_PER_SECOND[unit];
  const nanosPerUnit = NANOS_PER_SECOND / perSecond;
  const values = new BigInt64Array(length);
  const source = new Int32Array(seconds.buffer, seconds.byteOffset, 2 * length);
  const target = new Int32Array(values.buffer);
  // This is `timeInUnit` without bigints, which would be allocated for each row.
  for (let row = 0; row < length; row++) {
    const part = Math.floor(nanos[row] / nanosPerUnit);
    const estimate = (source[2 * row + 1] * 2 ** 32 + (source[2 * row] >>> 0)) * perSecond + part;
    // The low half is exact in wrapping arithmetic. The estimate is off by under 2^12, so it fixes the high half.
    const low = (Math.imul(source[2 * row], perSecond) + part) >>> 0;
    target[2 * row] = low;
    target[2 * row + 1] = Math.floor((estimate - low) / 2 ** 32 + 0.5);
  }
  return {
    type: { kind: "int64" },
    length,
    nullCount: column.nullCount,
    validity,
    offsets: null,
    values,
    children: [],
  };
}
