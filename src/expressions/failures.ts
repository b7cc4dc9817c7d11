/**
 * A value that does not convert or fit is no error at once, since its row may be dropped, or be decided by another
 * operand. So failures travel beside the values, as numbers, and only one that reaches the top is put into words.
 */
import { gather, parentsOf } from "../columns/positions.ts";
import type { Column } from "../columns/types.ts";
import type { Explain } from "./kernels/kernel.ts";
import type { Written } from "./syntax.ts";

/** For each place in a column, 0 or the number of its failure in the log. `null` where none has failed. */
export type Causes = Int32Array | null;

export class FailureLog {
  /** `null` for a failure whose explanation names its part already. */
  readonly #parts: (Written | null)[] = [];
  readonly #explanations: Explain[] = [];
  readonly #rows: number[] = [];

  add(part: Written | null, explain: Explain, row: number): number {
    this.#parts.push(part);
    this.#explanations.push(explain);
    return this.#rows.push(row);
  }

  /** Numbers the failures of another log in this one. */
  adopt(causes: Int32Array, explain: (cause: number) => string): Int32Array {
    return causes.map((cause) => cause && this.add(null, explain, cause));
  }

  explain(cause: number): string {
    const part = this.#parts[cause - 1];
    const reason = this.#explanations[cause - 1](this.#rows[cause - 1]);
    return part ? `In ${part.text}: ${reason}` : reason;
  }
}

/** Each place's earlier failure, or else its later one. */
export function firstCauses(earlier: Causes | undefined, later: Causes): Causes {
  if (!earlier || !later) return earlier ?? later;
  return earlier.map((cause, place) => cause || later[place]);
}

/** From the elements of a list to its rows. */
export function raised(causes: Int32Array, { offsets, length }: Column): Int32Array {
  const rows = new Int32Array(length);
  const parents = parentsOf(offsets as Int32Array, length);
  for (let element = 0; element < parents.length; element++) rows[parents[element]] ||= causes[element];
  return rows;
}

/** From the rows of the first list to the elements of the last. */
export function lowered(causes: Int32Array, lists: readonly Column[]): Int32Array {
  return lists.reduce((rows, { offsets, length }) => gather(rows, parentsOf(offsets as Int32Array, length)), causes);
}
