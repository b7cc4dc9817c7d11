import type { ColumnSource } from "../columns/batch.ts";
import { type BatchMemory, take } from "../columns/take.ts";
import type { Column } from "../columns/types.ts";
import type { Plan } from "../plan/plan.ts";
import type { BoundViews } from "./bound-view.ts";
import type { EngineOutput } from "./engine.ts";
import { isPlain, Viewer } from "./views.ts";

/** The message that the records are single elements of, when one huge message is read an element at a time. */
export interface Enclosing {
  /** The columns of the message itself. */
  readonly context: Projection;
  /** Each good record's position in the message's list. */
  readonly positions: Int32Array;
}

/** Rows `from` up to `to`. */
export interface RowRange {
  readonly from: number;
  readonly to: number;
}

/**
 * The engine's output as a table, with one row for each element of the plan's last level. A column is first made at its
 * own level, with one value for each element there, and then repeated for the rows below each element.
 */
export class Projection implements ColumnSource {
  readonly numRows: number;
  readonly #plan: Plan;
  readonly #views: BoundViews["columns"];
  readonly #viewer: Viewer;
  readonly #enclosing: Enclosing | null;
  /** For each level, how many elements were decoded, and the offsets of each element's children in the next. */
  readonly #lengths: number[];
  readonly #offsets: Int32Array[] = [];
  /** For each level, the element that each row belongs to; `null` where the rows are exactly those elements. */
  readonly #owners: (Int32Array | null)[] = [];
  #unrepeated: Column[] | undefined;

  /** `memory` is told of the memory that columns take at their own level, beyond the engine's buffers. */
  constructor(
    plan: Plan,
    views: BoundViews,
    { buffers, length }: EngineOutput,
    memory: BatchMemory,
    enclosing: Enclosing | null,
  ) {
    this.#plan = plan;
    this.#views = views.columns;
    this.#viewer = new Viewer(buffers, memory);
    this.#enclosing = enclosing;
    this.#lengths = [length];
    let live: Int32Array | null = null;
    for (let level = 1; level < plan.levels.length; level++) {
      const parents = this.#lengths[level - 1];
      const { offsets, decoded, kept } = this.#viewer.elements(views.levels[level], parents);
      this.#offsets.push(buffers.offsets(views.levels[level], parents));
      this.#lengths.push(decoded);
      live = live ? elementsOf(live, offsets, kept) : kept;
    }
    this.#owners[plan.levels.length - 1] = live;
    this.numRows = live?.length ?? this.#lengths[plan.levels.length - 1];
  }

  /** Whether every column only wraps the engine's buffers, so that making it costs nothing and cannot fail. */
  static isFree({ columns, levels }: Plan): boolean {
    return columns.every(({ view, level }) => level === levels.length - 1 && isPlain(view));
  }

  /** The column at its own level, made afresh. Where nothing is repeated, that is the column of all rows. */
  column(index: number): Column {
    const { level } = this.#plan.columns[index];
    const view = this.#views[index];
    const column = this.#viewer.column(view, this.#lengths[level], this.#lengths[level - 1]);
    const positions = view.kind === "index" && level === 1 && this.#enclosing?.positions;
    return positions ? { ...column, values: positions } : column;
  }

  /** Makes each column at its own level now, so that a limit is met here. */
  prepare(): void {
    for (let index = 0; index < this.#plan.columns.length; index++) this.#atOwnLevel(index);
  }

  /** The columns of all rows. Those of the last level share the engine's buffers; `memory` is told of the others. */
  allRows(memory: BatchMemory): ColumnSource {
    return {
      column: (index): Column => {
        const owners = this.#sourceRows(index, { from: 0, to: this.numRows });
        return owners ? take(this.#atOwnLevel(index), owners, memory) : this.#atOwnLevel(index);
      },
    };
  }

  /** The columns of some rows, all in memory of their own. */
  copyRows(range: RowRange, memory: BatchMemory): Column[] {
    const rows = sequence(range);
    return this.#plan.columns.map((_, index) =>
      take(this.#atOwnLevel(index), this.#sourceRows(index, range) ?? rows, memory),
    );
  }

  /** For each row, which of the good records it came from. */
  recordOfRows(range: RowRange): Int32Array {
    return this.#ownersAt(0)?.subarray(range.from, range.to) ?? sequence(range);
  }

  /** Where the values of these rows are in the column at its own level; `null` if that has just the rows. */
  #sourceRows(index: number, { from, to }: RowRange): Int32Array | null {
    const { level } = this.#plan.columns[index];
    if (level === 0 && this.#enclosing) return new Int32Array(to - from);
    return this.#ownersAt(level)?.subarray(from, to) ?? null;
  }

  #atOwnLevel(index: number): Column {
    if (this.#enclosing && this.#plan.columns[index].level === 0) return this.#enclosing.context.#atOwnLevel(index);
    this.#unrepeated ??= [];
    this.#unrepeated[index] ??= this.column(index);
    return this.#unrepeated[index];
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

function sequence({ from, to }: RowRange): Int32Array {
  return new Int32Array(to - from).map((_, index) => from + index);
}

/** The elements of the given rows, as indexes among those decoded. */
function elementsOf(rows: Int32Array, offsets: Int32Array, kept: Int32Array | null): Int32Array {
  const elements = new Int32Array(offsets[offsets.length - 1]);
  let count = 0;
  for (const row of rows) for (let i = offsets[row]; i < offsets[row + 1]; i++) elements[count++] = kept ? kept[i] : i;
  return elements.subarray(0, count);
}
