// Finds the times that Arrow and Parquet cannot hold as one 64-bit count of nanoseconds or microseconds.
import type { Advice } from "../../advice.ts";
import { isAbsent } from "../../columns/absent.ts";
import type { Batch } from "../../columns/batch.ts";
import {
  isNormalTime,
  type TimeKind,
  type TimeUnit,
  timeAt,
  timeInUnit,
  timeText,
  UNITS_PER_SECOND,
} from "../../columns/time.ts";
import { type Column, childFields, type Field } from "../../columns/types.ts";
import { WirecolError } from "../../errors.ts";
import type { BatchChecker, UnfitValue } from "../types.ts";
import { childPath, type TableFormat, type TypeOptions, timeForm } from "./schema.ts";

/** A time column that is written as a count of some unit. */
export interface CountedTime {
  readonly kind: TimeKind;
  readonly path: string;
  /** The index of the top-level column, and then of the child at each level below it. */
  readonly indexes: readonly number[];
  readonly unit: TimeUnit;
  readonly rounds: boolean;
}

const UNIT_NAMES = { ns: "nanoseconds", us: "microseconds", ms: "milliseconds", s: "seconds" } as const;
const KEEP_AS_US: Advice = { purpose: "To keep it exactly", options: { timestamps: "us" } };
const KEEP_AS_STRUCT: Advice = { purpose: "To keep it exactly", options: { timestamps: "struct" } };
const ROUND_TO_US: Advice = { purpose: "To round it down to microseconds", options: { timestamps: "us" } };

export function countedTimes(fields: readonly Field[], options: TypeOptions, target: TableFormat): CountedTime[] {
  const times: CountedTime[] = [];
  function collect(field: Field, path: string, indexes: readonly number[]): void {
    const { type } = field;
    if (type.kind === "timestamp" || type.kind === "duration") {
      const { unit, rounds } = timeForm(options, field, path, target);
      if (unit !== "struct") times.push({ kind: type.kind, path, indexes, unit, rounds });
      return;
    }
    for (const [index, child] of childFields(type).entries()) {
      collect(child, childPath(path, type, child), [...indexes, index]);
    }
  }
  for (const [index, field] of fields.entries()) collect(field, field.name, [index]);
  return times;
}

export function timeChecker(
  fields: readonly Field[],
  options: TypeOptions,
  target: TableFormat = "arrow",
): BatchChecker | undefined {
  const times = countedTimes(fields, options, target);
  if (times.length === 0) return undefined;
  return ({ columns }) => onePerRowAndPath(times.flatMap((time) => findUnfit(time, columns)));
}

/** Throws for the first unfit value of a batch, whose rows are numbered from `firstRow`. */
export function refuseUnfit(check: BatchChecker | undefined, batch: Batch, firstRow = 0): void {
  const [unfit] = check?.(batch) ?? [];
  if (!unfit) return;
  const { row, path, reason, advice } = unfit;
  throw new WirecolError("data", `Row ${firstRow + row}: ${reason}`, { path }, { advice });
}

function findUnfit(time: CountedTime, columns: readonly Column[]): UnfitValue[] {
  const listOffsets: Int32Array[] = [];
  let column = columns[time.indexes[0]];
  for (const index of time.indexes.slice(1)) {
    if (isAbsent(column)) return [];
    if (column.offsets) listOffsets.push(column.offsets);
    column = column.children[index];
  }
  if (isAbsent(column)) return [];
  const found: UnfitValue[] = [];
  for (let at = nextDoubtful(column, time, 0); at < column.length; at = nextDoubtful(column, time, at + 1)) {
    const verdict = judge(column, at, time);
    if (verdict) found.push({ row: listOffsets.reduceRight(listOfElement, at), path: time.path, ...verdict });
  }
  return found;
}

/** Skips, without making bigints, the values that plainly fit: normal pairs within 2^33 seconds (272 years) of zero. */
function nextDoubtful({ type, length, children }: Column, { unit, rounds }: CountedTime, from: number): number {
  const { buffer, byteOffset } = children[0].values as BigInt64Array;
  const halves = new Int32Array(buffer, byteOffset, 2 * length);
  const nanos = children[1].values as Int32Array;
  const isDuration = type.kind === "duration";
  const step = rounds ? 1 : 1e9 / UNITS_PER_SECOND[unit];
  for (let at = from; at < length; at++) {
    const high = halves[2 * at + 1];
    const fraction = isDuration && high < 0 ? -nanos[at] : nanos[at];
    if (high < -2 || high > 1 || fraction < 0 || fraction >= 1e9 || (step > 1 && fraction % step !== 0)) return at;
  }
  return length;
}

function judge(
  column: Column,
  at: number,
  { unit, rounds }: CountedTime,
): Omit<UnfitValue, "row" | "path"> | undefined {
  const kind = column.type.kind as TimeKind;
  const [seconds, nanos] = timeAt(column, at);
  if (!isNormalTime(kind, seconds, nanos)) {
    const reason = `A ${kind} with seconds ${seconds} has nanos ${nanos}, which is out of range.`;
    return { reason, needs: "struct", advice: [KEEP_AS_STRUCT] };
  }
  const fits = (each: TimeUnit): boolean => {
    const count = timeInUnit(seconds, nanos, each);
    return count === BigInt.asIntN(64, count);
  };
  const wholeMicros = nanos % 1000 === 0;
  if (fits(unit) && (rounds || nanos % (1e9 / UNITS_PER_SECOND[unit]) === 0)) return undefined;
  const reason = `${timeText(kind, seconds, nanos)} does not fit in 64 bits of ${UNIT_NAMES[unit]}.`;
  if (!fits("us")) return { reason, needs: "struct", advice: [KEEP_AS_STRUCT] };
  if (wholeMicros) return { reason, needs: "us", advice: [KEEP_AS_US, KEEP_AS_STRUCT] };
  return { reason, needs: "struct", advice: [KEEP_AS_STRUCT, ROUND_TO_US] };
}

/** The list that an element belongs to: the last that starts at or before it. */
function listOfElement(element: number, offsets: Int32Array): number {
  let [low, high] = [0, offsets.length - 1];
  while (high - low > 1) {
    const middle = (low + high) >>> 1;
    if (offsets[middle] <= element) low = middle;
    else high = middle;
  }
  return low;
}

/** Of the values of one row and path, keeps the first of those that need the widest form. */
function onePerRowAndPath(found: readonly UnfitValue[]): UnfitValue[] {
  const kept = new Map<string, UnfitValue>();
  for (const value of found) {
    const key = `${value.row} ${value.path}`;
    const known = kept.get(key);
    if (!known || (known.needs === "us" && value.needs === "struct")) kept.set(key, value);
  }
  return [...kept.values()].sort((a, b) => a.row - b.row);
}
