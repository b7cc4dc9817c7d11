/**
 * A kernel computes one operator or function for a whole column, and makes no object or string for a row. It knows
 * nothing of syntax, and has been given operands of types that it takes.
 *
 * Unless it says otherwise, a result is null where an operand is, and has a validity bitmap exactly if an operand has.
 * It keeps the invariants of `Column`. It never writes to an operand, but may share an operand's buffers.
 */
import type { BatchMemory } from "../../columns/take.ts";
import type { Column } from "../../columns/types.ts";

/** Words why a row failed, as a sentence that shows the value. It is called only for a failure that is reported. */
export type Explain = (row: number) => string;

export interface Call {
  /** The rows of the result. Each operand has as many, or, if the kernel says that it takes constants, perhaps one. */
  readonly length: number;
  /** Is charged for the result before that is allocated. */
  readonly memory: BatchMemory;
  /** Says that a row's value does not convert or fit. Rows come in rising order, once each, and hold zero or empty. */
  fail(row: number, explain: Explain): void;
}

export type Kernel = (call: Call, ...operands: readonly Column[]) => Column;
