import type { ErrorData } from "../errors.ts";
import type { Input } from "./job.ts";

export interface Shard {
  readonly index: number;
  readonly count: number;
}

export const WHOLE_JOB: Shard = { index: 0, count: 1 };

/** A place between two records. Datasets store it, so its keys are part of their format. */
export interface Position {
  /** The place of an input among all of the job's, from 0. */
  readonly input: number;
  /** In an archive, the place of a member among all of its members, from 0, and so on for an archive inside that. */
  readonly member?: readonly number[];
  /** In the uncompressed bytes of that input or member. */
  readonly offset: number;
  /** The number of the record there, and its line. Where they are known, reading can seek to the offset. */
  readonly record?: number;
  readonly line?: number;
}

/** An input to read, or a stretch of one. */
export interface InputRange {
  readonly input: number;
  /** The stored bytes that fall to this shard. A record belongs to the range in which its frame starts. */
  readonly start: number;
  readonly end: number;
  /** The records before this were converted by an earlier run. */
  readonly resumeAt?: Position;
  /** Set if it is a member of that input, which is an archive. */
  readonly member?: {
    /** As in a `Position`. */
    readonly place: readonly number[];
    readonly input: Input;
    /** Why it cannot be read. */
    readonly refusal?: ErrorData;
  };
}

/** The start of whatever follows the range's input or member. */
export function positionAfter({ input, member }: InputRange): Position {
  if (!member) return { input: input + 1, offset: 0 };
  const { place } = member;
  return { input, member: [...place.slice(0, -1), place[place.length - 1] + 1], offset: 0 };
}

/** Reads `"i/n"`, and gives `undefined` for anything else. */
export function parseShard(text: string): Shard | undefined {
  const [index, count] = /^(\d{1,9})\/(\d{1,9})$/.exec(text)?.slice(1).map(Number) ?? [];
  return index < count ? { index, count } : undefined;
}

export function shardOf({ shard = "" }: { readonly shard?: string }): Shard {
  return parseShard(shard) ?? WHOLE_JOB;
}

/** Lays the inputs end to end, and gives each shard an equal stretch of their bytes. */
export function rangesOf(
  inputs: readonly { readonly size: number | null }[],
  { index, count }: Shard = WHOLE_JOB,
): InputRange[] {
  // One byte more each, so that an empty file, which can be a message, has a place too.
  const weights = inputs.map(({ size }) => (size ?? 0) + 1);
  const total = BigInt(weights.reduce((sum, weight) => sum + weight, 0));
  let [from, to] = [index, index + 1].map((edge) => Number((total * BigInt(edge)) / BigInt(count)));
  return weights.flatMap((weight, input) => {
    const range = { input, start: Math.max(from, 0), end: to >= weight ? Infinity : to };
    const overlaps = range.start < Math.min(to, weight);
    from -= weight;
    to -= weight;
    return overlaps ? [range] : [];
  });
}

/** What is left of the ranges once an earlier run has got to `position`. */
export function rangesFrom(ranges: readonly InputRange[], position: Position): InputRange[] {
  return ranges
    .filter(({ input }) => input >= position.input)
    .map((range) => (range.input === position.input ? { ...range, resumeAt: position } : range));
}

/** How many stored bytes a range has; `null` for a pipe. */
export function rangeBytes({ start, end }: InputRange, size: number | null): number | null {
  return size === null ? null : Math.min(end, size) - start;
}
