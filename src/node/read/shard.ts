import { WirecolError } from "../../errors.ts";
import type { InputFile } from "../list-inputs.ts";

export interface Shard {
  readonly index: number;
  readonly count: number;
}

/** An input to read, or a part of one. */
export interface Share {
  /** Its place among all inputs. */
  readonly index: number;
  /** The stored bytes that fall to this shard. A record belongs where its frame starts. */
  readonly start: number;
  readonly end: number;
  /** Records that start before this uncompressed offset were converted by an earlier run. */
  readonly resumeAt?: number;
}

export function parseShard(text = "0/1"): Shard {
  const [index, count] = /^(\d{1,9})\/(\d{1,9})$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index < count) return { index, count };
  throw new WirecolError("argument", `--shard takes i/n with i from 0 to n - 1, as in 0/4, and not "${text}".`);
}

/** Lays the inputs end to end, and gives each shard an equal stretch of their bytes. */
export function sharesOf(inputs: readonly InputFile[], { index, count }: Shard): Share[] {
  // One byte more each, so that an empty file, which can be a message, has a place too.
  const weights = inputs.map(({ size }) => (size ?? 0) + 1);
  const total = BigInt(weights.reduce((sum, weight) => sum + weight, 0));
  let [from, to] = [index, index + 1].map((edge) => Number((total * BigInt(edge)) / BigInt(count)));
  return weights.flatMap((weight, input) => {
    const share = { index: input, start: Math.max(from, 0), end: to >= weight ? Infinity : to };
    const overlaps = share.start < Math.min(to, weight);
    from -= weight;
    to -= weight;
    return overlaps ? [share] : [];
  });
}

/** How many stored bytes a share has; `null` for a pipe. */
export function shareBytes({ start, end }: Share, { size }: InputFile): number | null {
  return size === null ? null : Math.min(end, size) - start;
}

/** An archive cannot be entered midway, so all of it goes to the shard that has its middle. */
export function holdsMiddle({ start, end }: Share, { size }: InputFile): boolean {
  const middle = Math.floor((size ?? 0) / 2);
  return start <= middle && middle < end;
}
