import type { ColumnSource } from "../columns/batch.ts";
import { type Charge, take } from "../columns/take.ts";
import type { Column } from "../columns/types.ts";
import type { Plan } from "../plan/plan.ts";
import type { Run } from "./engine.ts";
import { Viewer } from "./views.ts";

/** What is known of the message that the records are single elements of. */
export interface Whole {
  /** The columns of the message itself. */
  readonly context: Projection;
  /** Each good record's place in the message's list. */
  readonly places: Int32Array;
}

/** The columns of a run, with one row for each element of the plan's last level. */
export class Projection implements ColumnSource {
  readonly numRows: number;
  readonly #plan: Plan;
  readonly #viewer: Viewer;
  readonly #charge: Charge;
  readonly #whole: Whole | null;
  /** For each level, how many elements were decoded, and the offsets of each row's elements in the next. */
  readonly #lengths: number[];
  readonly #offsets: Int32Array[] = [];
  /** For each level, the element that each row belongs to; `null` where the rows are exactly those elements. */
  readonly #owners: (Int32Array | null)[] = [];

  constructor(plan: Plan, { buffers, length }: Run, charge: Charge, whole: Whole | null) {
    this.#plan = plan;
    this.#viewer = new Viewer(buffers, charge);
    this.#charge = charge;
    this.#whole = whole;
    this.#lengths = [length];
    let live: Int32Array | null = null;
    for (let level = 1; level < plan.levels.length; level++) {
      const parents = this.#lengths[level - 1];
      const { offsets, decoded, kept } = this.#viewer.elements(plan.levels[level], parents);
      this.#offsets.push(buffers.offsets(plan.levels[level], parents));
      this.#lengths.push(decoded);
      live = live ? elementsOf(live, offsets, kept) : kept;
    }
    this.#owners[plan.levels.length - 1] = live;
    this.numRows = live?.length ?? this.#lengths[plan.levels.length - 1];
  }

  column(index: number): Column {
    const { level } = this.#plan.columns[index];
    if (level === 0 && this.#whole) {
      return take(this.#whole.context.#atOwnLevel(index), new Int32Array(this.numRows), this.#charge);
    }
    const owners = this.#ownersAt(level);
    const column = this.#atOwnLevel(index);
    return owners ? take(column, owners, this.#charge) : column;
  }

  /** For each row, which of the good records it came from. */
  recordOfRows(): Int32Array {
    return this.#ownersAt(0) ?? identity(this.numRows);
  }

  #atOwnLevel(index: number): Column {
    const { view, field, level } = this.#plan.columns[index];
    const column = this.#viewer.column(view, field.type, this.#lengths[level], this.#lengths[level - 1]);
    const isPlaceInWhole = view.kind === "index" && level === 1 && this.#whole;
    return isPlaceInWhole ? { ...column, values: this.#whole.places } : column;
  }

  #ownersAt(level: number): Int32Array | null {
    if (this.#owners[level] === undefined) {
      const offsets = this.#offsets[level];
      const parents = new Int32Array(this.#lengths[level + 1]);
      for (let parent = 0; parent + 1 < offsets.length; parent++) {
        for (let i = offsets[parent]; i < offsets[parent + 1]; i++) parents[i] = parent;
      }
      this.#owners[level] = this.#ownersAt(level + 1)?.map((element) => parents[element]) ?? parents;
    }
    return this.#owners[level];
  }
}

export function identity(length: number): Int32Array {
  return new Int32Array(length).map((_, index) => index);
}

/** The elements of the given rows, as indexes among those decoded. */
function elementsOf(rows: Int32Array, offsets: Int32Array, kept: Int32Array | null): Int32Array {
  const elements = new Int32Array(offsets[offsets.length - 1]);
  let count = 0;
  for (const row of rows) for (let i = offsets[row]; i < offsets[row + 1]; i++) elements[count++] = kept ? kept[i] : i;
  return elements.subarray(0, count);
}
