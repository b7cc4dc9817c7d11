import type { FormatName } from "../../formats/format.ts";
import { type Counts, noCounts } from "../../pipeline/counts.ts";

/** The ledger's counts, and sums over what was written. A dataset stores them for each part. */
export interface Totals extends Counts {
  outputBytes: number;
  /** Strings that held invalid UTF-8 and were written with `\xNN`. */
  escapedStrings: number;
  /** CSV cells that got a leading apostrophe. */
  guardedCells: number;
}

export function noTotals(): Totals {
  return { ...noCounts(), outputBytes: 0, escapedStrings: 0, guardedCells: 0 };
}

export interface Written extends Readonly<Totals> {
  readonly format: FormatName;
  readonly columns: number;
  /** The columns counted down to their innermost fields, and those of them that no row written by this run has. */
  readonly leafColumns: number;
  readonly emptyColumns: number;
  /** The files that hold the rows: none for standard output, the parts for a dataset. */
  readonly outputs: readonly string[];
}

/** What a conversion did. For a dataset that was resumed, it covers the earlier runs too. */
export interface Summary extends Written {
  readonly inputFiles: number;
  /** Whether reading stopped at `limit`. The counts are then of the input up to the record with the last row. */
  readonly reachedLimit: boolean;
  /** How many threads were started, plus the calling one. */
  readonly threads: number;
  readonly seconds: number;
}
