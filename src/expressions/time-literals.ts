/** Text that stands for a time. */
import { errorAt } from "../plan/scanner.ts";
import type { Written } from "./syntax.ts";

export interface Time {
  readonly seconds: number;
  readonly nanos: number;
}

type Text = Written & { readonly value: string };

const SECONDS_PER_DAY = 86_400;
const DAY = /^\d{4}-\d\d-\d\d$/;
const TIME_OF_DAY = /^[T ]([01]\d|2[0-3]):([0-5]\d):([0-5]\d)(?:\.(\d{1,9}))?(?:Z|([+-])([01]\d|2[0-3]):([0-5]\d))$/i;
const SECONDS = /^(-?)(\d{1,12})(?:\.(\d{1,9}))?s$/;

/** Gives the days since 1970. */
export function parseDate(text: Text): number {
  const days = daysOf(text.value);
  if (days === undefined) throw errorAt(text, "This is no date. Write one as in '2027-01-04'.");
  return days;
}

export function parseTimestamp(text: Text): Time {
  const time = timestampOf(text.value);
  if (!time) throw errorAt(text, "This is no time. Write one with its zone, as in '2027-01-04T09:30:00Z', or a date.");
  return time;
}

export function timestampOf(value: string): Time | undefined {
  const days = daysOf(value.slice(0, 10));
  const parts = TIME_OF_DAY.exec(value.slice(10) || "T00:00:00Z");
  if (days === undefined || !parts) return undefined;
  const [, hour, minute, second, fraction, sign, zoneHour = 0, zoneMinute = 0] = parts;
  const zone = (60 * Number(zoneHour) + Number(zoneMinute)) * (sign === "-" ? -1 : 1);
  const minutes = 60 * Number(hour) + Number(minute) - zone;
  return { seconds: days * SECONDS_PER_DAY + 60 * minutes + Number(second), nanos: nanosOf(fraction) };
}

export function parseDuration(text: Text): Time {
  const time = durationOf(text.value);
  if (!time) throw errorAt(text, "This is no duration. Write one in seconds, as in '1.5s'.");
  return time;
}

export function durationOf(value: string): Time | undefined {
  const [, minus, seconds, fraction] = SECONDS.exec(value) ?? [];
  if (seconds === undefined) return undefined;
  const sign = minus ? -1 : 1;
  return { seconds: sign * Number(seconds), nanos: sign * nanosOf(fraction) };
}

/** Whether text is meant as a timestamp rather than a duration. */
export function startsWithDate(value: string): boolean {
  return DAY.test(value.slice(0, 10));
}

function daysOf(day: string): number | undefined {
  const date = new Date(DAY.test(day) && !day.startsWith("0000") ? day : Number.NaN);
  // The 30th of February would be taken for a day in March.
  return date.getUTCDate() === Number(day.slice(8)) ? date.getTime() / (1000 * SECONDS_PER_DAY) : undefined;
}

function nanosOf(fraction = ""): number {
  return Number(fraction.padEnd(9, "0"));
}
