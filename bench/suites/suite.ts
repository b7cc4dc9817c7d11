import type { Race } from "../measure.ts";

export interface Suite {
  readonly title: string;
  /** The contender that wirecol's speed is given as a multiple of. */
  readonly rival: string;
  /** Whether to end with the geometric mean of the ratios. */
  readonly mean?: boolean;
  /** Default: MB/s of input. */
  readonly unit?: "ms";
  races(): AsyncIterable<Race>;
}
