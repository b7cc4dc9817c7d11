/** The limit on the size of one batch, and how work is retried to stay within it. */
import { Zeros } from "../columns/absent.ts";
import type { BatchMemory } from "../columns/take.ts";
import { WirecolError } from "../errors.ts";
import { MAX_BATCH_BYTES } from "../limits.ts";
import { reportingOutOfMemory } from "../out-of-memory.ts";

export function batchTooLarge(): WirecolError {
  const limit = `${Math.round(MAX_BATCH_BYTES / 2 ** 30)} GiB`;
  return new WirecolError(
    "limit",
    `The columns would not fit one batch of ${limit}. Select fewer fields or decode fewer records at a time.`,
  );
}

export function isLimitError(error: unknown): error is WirecolError {
  return error instanceof WirecolError && error.kind === "limit";
}

/** Adds up a batch's memory before it is allocated, and throws a `limit` error once that passes a cap. */
export class BatchBudget implements BatchMemory {
  spent: number;
  readonly cap: number;
  #zeros: Zeros | undefined;

  constructor(spent: number, cap: number) {
    this.spent = spent;
    this.cap = Math.min(cap, MAX_BATCH_BYTES);
  }

  get zeros(): Zeros {
    this.#zeros ??= new Zeros();
    return this.#zeros;
  }

  /** Memory for a result that is dropped before the batch is done. It may take what is left, and is not added up. */
  temporary(): BatchMemory {
    const left = new BatchBudget(this.spent, this.cap);
    left.#zeros = this.zeros;
    return left;
  }

  charge(bytes: number): void {
    this.spent += bytes;
    if (this.spent > this.cap) throw batchTooLarge();
  }
}

/**
 * Calls `attempt` for `count` items, and for half as many after each `limit` error, since only trying shows what fits.
 * If one item alone does not fit, the error is thrown, with `record` as its place if that is given.
 */
export function halveUntilItFits<Result>(count: number, attempt: (count: number) => Result, record?: number): Result {
  for (let tried = count; ; tried >>>= 1) {
    try {
      return reportingOutOfMemory(() => attempt(tried));
    } catch (error) {
      if (!isLimitError(error)) throw error;
      if (tried <= 1) throw new WirecolError("limit", error.reason, { record }, { advice: error.advice });
    }
  }
}
