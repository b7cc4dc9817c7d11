import { Zeros } from "../../columns/absent.ts";
import { concatColumns } from "../../columns/concat.ts";
import { take, unchargedMemory } from "../../columns/take.ts";
import type { Column, DataType } from "../../columns/types.ts";
import { Fault } from "../../formats/fault.ts";
import { MAX_BATCH_BYTES } from "../../limits.ts";
import { weightOf } from "../typed.ts";

/** The entries of a dictionary and its deltas. Joining them all for each record batch would take quadratic time. */
export class Dictionary {
  length = 0;
  /** Each is over twice as long as the next. */
  readonly #parts: Column[];
  #weight = 0;

  constructor(type: DataType) {
    this.#parts = [new Zeros().rows(0).column(type, true)];
  }

  add(entries: Column): void {
    this.length += entries.length;
    this.#weight += weightOf(entries, 0, entries.length);
    if (this.#weight > MAX_BATCH_BYTES) throw new Fault("it is over the limit of 2 GiB");
    let last = entries;
    while ((this.#parts.at(-1)?.length ?? Infinity) <= 2 * last.length) {
      const before = this.#parts.pop() as Column;
      if (before.length > 0) last = concatColumns([before, last], new Zeros());
    }
    if (last.length > 0 || this.#parts.length === 0) this.#parts.push(last);
  }

  /** A column that has the entries with these indexes, and their rows in it. An index of -1 stays. */
  lookUp(indexes: Int32Array): { readonly entries: Column; readonly picks: Int32Array } {
    if (this.#parts.length === 1) return { entries: this.#parts[0], picks: indexes };
    const used = [...new Set(indexes)].sort((a, b) => a - b).filter((index) => index >= 0);
    const rows = new Map(used.map((index, row) => [index, row]));
    let end = 0;
    const taken = this.#parts.map((part) => {
      const start = end;
      end += part.length;
      const own = used.filter((index) => index >= start && index < end);
      return take(
        part,
        Int32Array.from(own, (index) => index - start),
        unchargedMemory(),
      );
    });
    return { entries: concatColumns(taken, new Zeros()), picks: indexes.map((index) => rows.get(index) ?? -1) };
  }
}
