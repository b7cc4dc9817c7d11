/** Which rows of a column to take, in the form that is the faster to copy. */

/** Words in a run: the `count` rows from `start`, taken `times` times over. */
export const RUN = { start: 0, count: 1, times: 2 } as const;
export const RUN_WORDS = 3;

/** Runs are copied in bulk if they have at least this many rows on average. */
const MIN_RUN_ROWS = 24;
/** The search for runs gives up once it has found this many more than the rows so far can pay for. */
const SPARE_RUNS = 64;

/** Rows in any order, which may repeat or be -1. Many columns can share them, which saves finding the runs again. */
export class RowPicks {
  readonly length: number;
  /** The rows as runs, or `null` where those would be short. */
  readonly runs: Int32Array | null;
  /** Whether the rows rise, none twice, and what is taken may share memory with the column. */
  readonly isSubset: boolean;
  #rows: Int32Array | null;
  #isComplete: boolean | undefined;

  private constructor(length: number, runs: Int32Array | null, rows: Int32Array | null, isSubset: boolean) {
    this.isSubset = isSubset;
    this.length = length;
    this.runs = runs;
    this.#rows = rows;
  }

  static of(rows: Int32Array): RowPicks {
    return new RowPicks(rows.length, findRuns(rows), rows, false);
  }

  /** Rising rows, none twice. If the others hold no bytes or elements, as under a mask, those are shared and not copied. */
  static subset(rows: Int32Array): RowPicks {
    return new RowPicks(rows.length, findRuns(rows), rows, true);
  }

  get rows(): Int32Array {
    this.#rows ??= rowsOfRuns(this.runs as Int32Array, this.length);
    return this.#rows;
  }

  /** Whether no row is -1. */
  get isComplete(): boolean {
    this.#isComplete ??= this.isSubset || this.runs !== null || !this.rows.includes(-1);
    return this.#isComplete;
  }

  /** The elements of these rows of a list, which are `length` in all. */
  elements(offsets: Int32Array, length: number): RowPicks {
    const runs = this.elementRuns(offsets);
    if (areLong(runs.length / RUN_WORDS, length)) return new RowPicks(length, runs, null, this.isSubset);
    return new RowPicks(length, null, rowsOfRuns(runs, length), this.isSubset);
  }

  /**
   * The runs, however short, of the elements or bytes of these rows. Those that touch are joined. The rows that a mask
   * left unread are empty, so the others then make one run.
   */
  elementRuns(offsets: Int32Array): Int32Array {
    const { runs } = this;
    const list = new RunList();
    if (runs) addRuns(list, runs, offsets);
    else addRows(list, this.rows, offsets);
    return list.finish();
  }
}

function areLong(runs: number, rows: number): boolean {
  return runs * MIN_RUN_ROWS <= rows;
}

class RunList {
  length = 0;
  #words = new Int32Array(16 * RUN_WORDS);

  /** Adds a run, or extends the last if this goes on from it or repeats it. */
  add(start: number, count: number, times: number): void {
    if (count === 0) return;
    const last = (this.length - 1) * RUN_WORDS;
    const words = this.#words;
    if (last >= 0) {
      const lastStart = words[last + RUN.start];
      const lastCount = words[last + RUN.count];
      if (start === lastStart + lastCount && times === 1 && words[last + RUN.times] === 1) {
        words[last + RUN.count] += count;
        return;
      }
      if (start === lastStart && count === lastCount) {
        words[last + RUN.times] += times;
        return;
      }
    }
    this.#append(start, count, times);
  }

  #append(start: number, count: number, times: number): void {
    const at = this.length++ * RUN_WORDS;
    if (at === this.#words.length) {
      const larger = new Int32Array(4 * at);
      larger.set(this.#words);
      this.#words = larger;
    }
    this.#words[at + RUN.start] = start;
    this.#words[at + RUN.count] = count;
    this.#words[at + RUN.times] = times;
  }

  finish(): Int32Array {
    return this.#words.subarray(0, this.length * RUN_WORDS);
  }
}

function addRuns(list: RunList, runs: Int32Array, offsets: Int32Array): void {
  for (let run = 0; run < runs.length; run += RUN_WORDS) {
    const start = runs[run + RUN.start];
    list.add(offsets[start], offsets[start + runs[run + RUN.count]] - offsets[start], runs[run + RUN.times]);
  }
}

function addRows(list: RunList, rows: Int32Array, offsets: Int32Array): void {
  // The elements from `start` up to `end` are not yet added.
  let start = 0;
  let end = 0;
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    if (row < 0) continue;
    if (offsets[row] !== end) {
      list.add(start, end - start, 1);
      start = offsets[row];
    }
    end = offsets[row + 1];
  }
  list.add(start, end - start, 1);
}

function findRuns(rows: Int32Array): Int32Array | null {
  const list = new RunList();
  for (let first = 0; first < rows.length; ) {
    const start = rows[first];
    if (start < 0 || !areLong(list.length - SPARE_RUNS, first)) return null;
    const repeats = first + 1 < rows.length && rows[first + 1] === start;
    const length = endOfRun(rows, first, repeats ? 0 : 1) - first;
    list.add(start, repeats ? 1 : length, repeats ? length : 1);
    first += length;
  }
  return areLong(list.length, rows.length) ? list.finish() : null;
}

/** Where the rows from `first` on stop rising by `step`. */
function endOfRun(rows: Int32Array, first: number, step: number): number {
  const { length } = rows;
  let end = first;
  for (let next = rows[first]; end < length && rows[end] === next; next = (next + step) | 0) end++;
  return end;
}

function rowsOfRuns(runs: Int32Array, length: number): Int32Array {
  const rows = new Int32Array(length);
  for (let run = 0, at = 0; run < runs.length; run += RUN_WORDS) {
    const start = runs[run + RUN.start];
    const end = start + runs[run + RUN.count];
    for (let times = runs[run + RUN.times]; times > 0; times--)
      for (let row = start; row < end; row++) rows[at++] = row;
  }
  return rows;
}
