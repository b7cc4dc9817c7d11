import type { Column } from "./types.ts";

export type TimeKind = "timestamp" | "duration";
export type TimeUnit = "ns" | "us";

const NANOS_PER_SECOND = 1e9;
const SECONDS_PER_DAY = 86_400;
/** The Gregorian calendar repeats every 400 years. */
const SECONDS_PER_ERA = 146_097n * 86_400n;
const TWO_DIGITS = Array.from({ length: 60 }, (_, value) => String(value).padStart(2, "0"));

/**
 * A time as ProtoJSON spells it, without quotes. A pair whose nanos are out of range has no such spelling, and adding
 * them to the seconds would change it, so it is spelled as the JSON object of its two fields.
 */
export function timeText(kind: TimeKind, seconds: bigint | number, nanos: number): string {
  if (!isNormalTime(kind, seconds, nanos)) return `{"seconds":"${seconds}","nanos":${nanos}}`;
  return kind === "duration" ? durationText(seconds, nanos) : timestampText(seconds, nanos);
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
function timestampText(seconds: bigint | number, nanos: number): string {
  // `Date` has a limited range, so a far time is first moved by whole eras of 400 years.
  const eras = Math.abs(Number(seconds)) < 1e12 ? 0 : Number(BigInt(seconds) / SECONDS_PER_ERA);
  const rest = Number(eras === 0 ? seconds : BigInt(seconds) % SECONDS_PER_ERA);
  const day = Math.floor(rest / SECONDS_PER_DAY);
  const second = rest - day * SECONDS_PER_DAY;
  const clock = `${TWO_DIGITS[(second / 3600) | 0]}:${TWO_DIGITS[((second / 60) | 0) % 60]}:${TWO_DIGITS[second % 60]}`;
  return `${dateText(day, eras)}T${clock}${fractionText(nanos)}Z`;
}

/** The last date that was spelled, since neighbouring rows mostly fall on the same day. */
let lastDate = { day: 0, eras: 0, text: "1970-01-01" };

function dateText(day: number, eras: number): string {
  if (day === lastDate.day && eras === lastDate.eras) return lastDate.text;
  const date = new Date(day * SECONDS_PER_DAY * 1000);
  const year = date.getUTCFullYear() + 400 * eras;
  const digits = String(Math.abs(year));
  const yearText =
    year >= 0 && year <= 9999 ? digits.padStart(4, "0") : (year < 0 ? "-" : "+") + digits.padStart(6, "0");
  lastDate = { day, eras, text: `${yearText}-${TWO_DIGITS[date.getUTCMonth() + 1]}-${TWO_DIGITS[date.getUTCDate()]}` };
  return lastDate.text;
}

function durationText(seconds: bigint | number, nanos: number): string {
  const sign = seconds < 0 || nanos < 0 ? "-" : "";
  return `${sign}${seconds < 0 ? -seconds : seconds}${fractionText(Math.abs(nanos))}s`;
}

/** 0, 3, 6 or 9 digits. */
function fractionText(nanos: number): string {
  if (nanos === 0) return "";
  const digits = String(NANOS_PER_SECOND + nanos);
  if (nanos % 1e6 === 0) return `.${digits.slice(1, 4)}`;
  return `.${digits.slice(1, nanos % 1e3 === 0 ? 7 : 10)}`;
}

/**
 * Whether the nanos are in the range that protobuf allows: under a second, and never negative in a timestamp nor of
 * the other sign than the seconds in a duration. Only such a pair can be recovered from the sum of its parts.
 */
export function isNormalTime(kind: TimeKind, seconds: bigint | number, nanos: number): boolean {
  if (Math.abs(nanos) >= NANOS_PER_SECOND) return false;
  return kind === "timestamp" ? nanos >= 0 : Number(seconds) * nanos >= 0;
}

/** A time as a count of the unit, rounded down. */
export function timeInUnit(seconds: bigint, nanos: number, unit: TimeUnit): bigint {
  return unit === "ns"
    ? seconds * 1_000_000_000n + BigInt(nanos)
    : seconds * 1_000_000n + BigInt(Math.floor(nanos / 1e3));
}

/** A timestamp or duration column as an int64 column of that unit, rounded down. Every value must fit in 64 bits. */
export function timesToInt64(column: Column, unit: TimeUnit): Column {
  const { length, validity, children } = column;
  const seconds = children[0].values as BigInt64Array;
  const nanos = children[1].values as Int32Array;
  const perSecond = unit === "ns" ? 1e9 : 1e6;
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
