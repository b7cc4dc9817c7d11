import { countNulls, getBit } from "../columns/bitmap.ts";
import { gather, parentsOf, sequence, setPositions } from "../columns/positions.ts";

/**
 * The lists from the records, at level 0, down to the last level, of whose elements some or all are the rows. Elements
 * are numbered as they were decoded.
 */
export class RowLevels {
  /** For each level, how many elements it has. */
  readonly lengths: readonly number[];
  /** For each level but the last, where the children of each element are in the next. */
  readonly offsets: readonly Int32Array[];
  /** The elements that are rows, rising; `null` for all of them. */
  readonly rows: Int32Array | null;
  readonly numRows: number;
  readonly #parents: Int32Array[];
  readonly #owners: (Int32Array | null)[] = [];

  constructor(
    lengths: readonly number[],
    offsets: readonly Int32Array[],
    rows: Int32Array | null,
    parents: Int32Array[] = [],
  ) {
    const all = lengths[offsets.length];
    this.lengths = lengths;
    this.offsets = offsets;
    this.rows = rows?.length === all ? null : rows;
    this.numRows = rows?.length ?? all;
    this.#parents = parents;
  }

  /** The same levels with other rows. */
  with(rows: Int32Array): RowLevels {
    return new RowLevels(this.lengths, this.offsets, rows, this.#parents);
  }

  /** Keeps the rows whose bit is set. `owners` gives each row's place in the bitmap, unless that is its own number. */
  where(bitmap: Uint8Array, owners: Int32Array | null): RowLevels {
    const { numRows } = this;
    if (owners) return this.filter((row) => getBit(bitmap, owners[row]));
    const count = numRows - countNulls(bitmap, numRows);
    return count === numRows ? this : this.with(setPositions(bitmap, numRows, count));
  }

  filter(isKept: (row: number) => boolean): RowLevels {
    const { rows, numRows } = this;
    const kept = new Int32Array(numRows);
    let count = 0;
    for (let row = 0; row < numRows; row++) if (isKept(row)) kept[count++] = rows ? rows[row] : row;
    return this.with(kept.subarray(0, count));
  }

  /** For each row, the element at a level that it belongs to; `null` where the rows are exactly those elements. */
  ownersAt(level: number): Int32Array | null {
    if (level === this.offsets.length) return this.rows;
    this.#owners[level] ??= this.#parentsOfSome(level + 1, this.ownersAt(level + 1));
    return this.#owners[level];
  }

  /** For each row, which of the decoded records it came from. */
  recordOfRows(): Int32Array {
    return this.ownersAt(0) ?? sequence(0, this.numRows);
  }

  /** For each element at the level `from`, its ancestor at the higher level `to`. */
  ancestors(from: number, to: number): Int32Array {
    return this.#parentsOfSome(to + 1, to + 1 < from ? this.ancestors(from, to + 1) : null);
  }

  /** The parents of some elements at a level, or of all. */
  #parentsOfSome(level: number, elements: Int32Array | null): Int32Array {
    this.#parents[level] ??= parentsOf(this.offsets[level - 1], this.lengths[level - 1]);
    return elements ? gather(this.#parents[level], elements) : this.#parents[level];
  }
}
