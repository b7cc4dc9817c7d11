import { WirecolError } from "./errors.ts";

/** Engines report a refused allocation as a `RangeError`, each in its own words. */
export function isAllocationFailure(error: unknown): boolean {
  return error instanceof RangeError && /alloc|memory/i.test(error.message);
}

export function outOfMemory(cause?: unknown): WirecolError {
  const remedy = "Allow the process more memory, select fewer fields or take fewer records at a time.";
  return new WirecolError("limit", `There is not enough memory. ${remedy}`, {}, { cause });
}

/** A refused allocation as a `limit` error, and any other error as it is. */
export function explainOutOfMemory(error: unknown): unknown {
  return isAllocationFailure(error) ? outOfMemory(error) : error;
}

export function reportingOutOfMemory<Result>(work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw explainOutOfMemory(error);
  }
}
