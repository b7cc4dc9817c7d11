/** The rows of one leaf in a row group. Pages end where they like, even inside a row, so a few wait here. */
import { concatBytes } from "../../bytes.ts";
import { concatColumns } from "../../columns/concat.ts";
import { type BatchMemory, take } from "../../columns/take.ts";
import type { Column } from "../../columns/types.ts";
import { Fault } from "../../formats/fault.ts";
import { checkWeight } from "../typed.ts";
import type { DataPage, Levels, PageReader } from "./pages.ts";
import type { Leaf } from "./schema.ts";

/** The entries of some rows. `column` has a row for each that lies in no null or empty list. */
export interface LeafRows extends Levels {
  readonly column: Column;
}

/** How many rows have started, and the weight of their entries. */
interface Tally {
  rows: number;
  weight: number;
}

/** What an entry weighs, apart from the bytes of a string. */
const ENTRY_BYTES = 8;

export class LeafReader {
  readonly #node: Leaf;
  readonly #source: PageReader;
  readonly #pages: DataPage[] = [];
  /** The next entry of the first page. */
  #at = 0;

  constructor(node: Leaf, source: PageReader) {
    this.#node = node;
    this.#source = source;
  }

  get isDone(): boolean {
    return this.#pages.length === 0 && this.#source.isDone;
  }

  /** Reads whole rows until it has `most`, or they weigh `budget`, and says how many it has. */
  async fill(most: number, budget: number): Promise<number> {
    const tally = { rows: 0, weight: 0 };
    for (let index = 0, size = 0; ; index++) {
      const page = this.#pages[index] ?? (await this.#source.next());
      if (!page && tally.rows < most) throw new Fault("it has fewer rows than its row group");
      if (!page) return most;
      this.#pages[index] = page;
      const from = index === 0 ? this.#at : 0;
      if (index === 0 && page.repetitions?.[from]) throw new Fault("it starts inside a list");
      const end = weigh(page, from, tally, most, budget);
      size += page.size;
      checkWeight(tally.weight - budget, size);
      if (end < page.count || (!page.repetitions && (tally.rows === most || tally.weight >= budget))) return tally.rows;
    }
  }

  /** Takes rows that `fill` has read. */
  take(rows: number, memory: BatchMemory): LeafRows {
    const { field, slot } = this.#node;
    const [columns, repetitions, definitions]: [Column[], Uint8Array[], Uint8Array[]] = [[], [], []];
    const tally = { rows: 0, weight: 0 };
    let count = 0;
    while (this.#pages.length > 0) {
      const [page, from] = [this.#pages[0], this.#at];
      const end = page.repetitions
        ? weigh(page, from, tally, rows, Infinity)
        : Math.min(page.count, from + rows - count);
      if (end === from) break;
      const [picks, levels] = [page.picks.subarray(from, end), page.definitions?.subarray(from, end)];
      columns.push(
        take(page.entries, levels && slot > 0 ? inSlots(picks, levels, slot) : picks, memory, field.nullable),
      );
      if (levels) definitions.push(levels);
      if (page.repetitions) repetitions.push(page.repetitions.subarray(from, end));
      count += end - from;
      this.#at = end % page.count;
      if (end === page.count) this.#pages.shift();
    }
    const column = columns.length === 1 ? columns[0] : concatColumns(columns, memory.zeros);
    return { count, column, repetitions: joined(repetitions), definitions: joined(definitions) };
  }
}

/** Adds entries to the tally, and gives the first that would start a row too many. */
function weigh(page: DataPage, from: number, tally: Tally, most: number, budget: number): number {
  const { count, repetitions, picks } = page;
  const { offsets } = page.entries;
  let { rows, weight } = tally;
  let at = from;
  for (; at < count; at++) {
    if (repetitions === null || repetitions[at] === 0) {
      if (rows === most || weight >= budget) break;
      rows++;
    }
    weight +=
      offsets === null || picks[at] < 0 ? ENTRY_BYTES : ENTRY_BYTES + offsets[picks[at] + 1] - offsets[picks[at]];
  }
  tally.rows = rows;
  tally.weight = weight;
  return at;
}

function inSlots(picks: Int32Array, definitions: Uint8Array, slot: number): Int32Array {
  const kept = new Int32Array(picks.length);
  let count = 0;
  for (let at = 0; at < picks.length; at++) if (definitions[at] >= slot) kept[count++] = picks[at];
  return kept.subarray(0, count);
}

function joined(parts: readonly Uint8Array[]): Uint8Array | null {
  return parts.length > 1 ? concatBytes(parts) : (parts[0] ?? null);
}
