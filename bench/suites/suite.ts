import type { Result } from "../measure.ts";

/** One job done by several contenders, and a row of its suite's table. It costs nothing until it is run. */
export interface Race {
  readonly name: string;
  /** Races that name the same group get a geometric mean of their ratios. */
  readonly group?: string;
  run(): Promise<Result>;
}

export interface Suite {
  readonly title: string;
  /** The contender that the ratio is about. Default: wirecol. */
  readonly subject?: string;
  /** The contenders that do the same job. The ratio is against the fastest of them in each race. */
  readonly rivals: readonly string[];
  /** Default: MB/s of input. */
  readonly unit?: "ms";
  /** It should hold on to no workload that it is done with: a larger heap slows each collection in the next race. */
  races(): Iterable<Race>;
}
