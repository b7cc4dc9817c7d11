import type { Counts } from "./types.ts";

export function noCounts(): Counts {
  return { records: 0, decoded: 0, rejected: 0, tombstones: 0, rows: 0, bytes: 0, unknownBytes: 0 };
}

/** Adds `more` to `total`. */
export function addCounts(total: Counts, more: Counts): void {
  for (const key of Object.keys(total) as (keyof Counts)[]) total[key] += more[key];
}
