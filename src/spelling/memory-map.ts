/** What the speller's routines and their host agree on. Each routine writes at `out`, and gives the end of its text. */
import { ESCAPE_TABLE_BYTES, TableAddress } from "./tables.ts";

/** The longest text of a number or a time. */
export const MAX_VALUE_BYTES = 32;
/** More than a routine stores past the end of its text, or loads past the end of its data. */
export const OVERRUN_BYTES = 64;

const SINGLE_VALUE = TableAddress.end + ESCAPE_TABLE_BYTES;

export const SpellerAddress = {
  /** Escapes what a JSON string must not hold, and no more. */
  jsonEscapes: TableAddress.end,
  /** Where one value can be spelled while a column is being written. */
  singleValue: SINGLE_VALUE,
  /** The data of the current column, and then its text. */
  column: SINGLE_VALUE + MAX_VALUE_BYTES + OVERRUN_BYTES,
} as const;

/** The bytes that one value takes, for each spelling of a number. */
export const NUMBER_WIDTHS = {
  int32: 4,
  uint32: 4,
  int64: 8,
  uint64: 8,
  float32: 4,
  float64: 8,
  date: 4,
  hex32: 4,
  hex64: 8,
} as const;

export type NumberSpelling = keyof typeof NUMBER_WIDTHS;
export type ColumnSpelling = NumberSpelling | "bool" | "timestamp" | "duration" | "base64";

/** 64 bits come as two halves, which spares JavaScript a bigint. A number of 32 bits ignores `high`. */
type SpellNumber = (out: number, low: number, high: number) => number;
type SpellTime = (out: number, low: number, high: number, nanos: number) => number;
type SpellBytes = (out: number, at: number, end: number) => number;

/**
 * Writes the rows from `from` up to `to` that are not null, and stores where each ends in `offsets`, counted from
 * `origin`. `validity` is 0 where no row is null. `parts` are the nanos of times, or the offsets of bytes.
 */
type SpellColumn = (
  out: number,
  from: number,
  to: number,
  values: number,
  parts: number,
  validity: number,
  offsets: number,
  origin: number,
) => number;

export type SpellerRoutines = Record<`${NumberSpelling}Value`, SpellNumber> &
  Record<`${"timestamp" | "duration"}Value`, SpellTime> &
  Record<"hex" | "base64", SpellBytes> &
  Record<`${ColumnSpelling}Column`, SpellColumn> & {
    escape(out: number, at: number, end: number, escapes: number): number;
  };
