import type { ColumnSource } from "../columns/batch.ts";
import { countNulls, hasSetBit } from "../columns/bitmap.ts";
import type { Carried } from "../columns/carried.ts";
import { gatherBits } from "../columns/gather.ts";
import { gather, sequence } from "../columns/positions.ts";
import { RowPicks } from "../columns/row-picks.ts";
import { type BatchMemory, take } from "../columns/take.ts";
import type { Column } from "../columns/types.ts";
import { type Evaluation, evaluate } from "../expressions/evaluate.ts";
import type { Expression } from "../expressions/expression.ts";
import type { Selection } from "../expressions/selection.ts";
import { type BoundViews, NO_NODE } from "./bound-view.ts";
import type { BatchBudget } from "./budget.ts";
import type { EngineOutput } from "./engine.ts";
import { RowLevels } from "./row-levels.ts";
import { isPlain, Viewer } from "./views.ts";

/** What a projection needs beside the engine's output. */
export interface Surroundings {
  /** Is told of the memory that columns take at their own level, beyond the engine's buffers. */
  readonly budget: BatchBudget;
  readonly enclosing: Enclosing | null;
  /** `rows` gives each good record's row in it. */
  readonly carried: (Carried & { readonly rows: Int32Array }) | undefined;
  /** The bytes of the good records. */
  recordBytes(memory: BatchMemory): Column;
}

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
 * The engine's output as a table. A column is first made or computed at its own level, with one value for each element
 * there, and then taken for the rows below each element.
 */
export class Projection implements ColumnSource {
  /** A filter or a failure may replace it with one of fewer rows, until the first rows are taken. */
  levels: RowLevels;
  readonly #selection: Selection;
  readonly #views: BoundViews["columns"];
  readonly #viewer: Viewer;
  readonly #surroundings: Surroundings;
  #decoded: Column[] | undefined;
  #recordNulls: Pick<Column, "validity" | "nullCount"> | undefined;
  #computed: Map<Expression, Evaluation> | undefined;

  constructor(selection: Selection, views: BoundViews, { buffers, length }: EngineOutput, surroundings: Surroundings) {
    this.#selection = selection;
    this.#views = views.columns;
    this.#viewer = new Viewer(buffers, surroundings.budget);
    this.#surroundings = surroundings;
    const lengths = [length];
    const allOffsets: Int32Array[] = [];
    let live: Int32Array | null = null;
    for (let level = 1; level < views.levels.length; level++) {
      const { offsets, decoded, kept } = this.#viewer.elements(views.levels[level], lengths[level - 1]);
      allOffsets.push(buffers.offsets(views.levels[level], lengths[level - 1]));
      lengths.push(decoded);
      live = live ? elementsOf(live, offsets, kept) : kept;
    }
    this.levels = new RowLevels(lengths, allOffsets, live);
    if (views.rowPresence === NO_NODE) return;
    const validity = this.#viewer.validity(views.rowPresence, lengths[allOffsets.length]);
    this.levels = this.levels.where(validity, this.levels.rows);
  }

  /** Whether every column only wraps the engine's buffers, so that making it costs nothing and cannot fail. */
  static isFree({ plan, outputs }: Selection): boolean {
    return outputs.every(
      ({ source, level }) =>
        typeof source === "number" && level === plan.levels.length - 1 && isPlain(plan.columns[source].view),
    );
  }

  get numRows(): number {
    return this.levels.numRows;
  }

  /** For a projection that is free, and whose rows are all the elements of the last level. */
  column(index: number): Column {
    return this.#view(this.#selection.outputs[index].source as number);
  }

  /** Makes each column at its own level now, so that a limit is met here. */
  prepare(): void {
    for (let index = 0; index < this.#selection.outputs.length; index++) this.#atOwnLevel(index);
  }

  /** The columns of all rows. Those of the last level share the engine's buffers; `memory` is told of the others. */
  allRows(memory: BatchMemory): ColumnSource {
    const byLevel: RowPicks[] = [];
    return {
      column: (index): Column => {
        const owners = this.#owners(index);
        if (!owners) return this.#atOwnLevel(index);
        const { level } = this.#selection.outputs[index];
        byLevel[level] ??= owners === this.levels.rows ? RowPicks.subset(owners) : RowPicks.of(owners);
        return take(this.#atOwnLevel(index), byLevel[level], memory);
      },
    };
  }

  /** The columns of some rows, all in memory of their own. */
  copyRows({ from, to }: RowRange, memory: BatchMemory): Column[] {
    const rows = sequence(from, to);
    return this.#selection.outputs.map((_, index) =>
      take(this.#atOwnLevel(index), this.#owners(index)?.subarray(from, to) ?? rows, memory),
    );
  }

  /** Those of some rows in which a column of bools is true. A null holds false. */
  where(index: number, levels: RowLevels): RowLevels {
    return levels.where(this.#atOwnLevel(index).values as Uint8Array, this.#owners(index, levels));
  }

  /** Whether a column of bools is true for any element, whether or not that has rows. */
  hasTrue(index: number): boolean {
    const { values, length } = this.#atOwnLevel(index);
    return hasSetBit(values as Uint8Array, 0, length);
  }

  /**
   * Computes the expressions. Gives the good records in whose rows one failed, each with a way to say why. After the
   * first `wanted` of them, some may be missing.
   */
  failures(wanted: number): Map<number, () => string> {
    const failed = new Map<number, () => string>();
    for (const [index, { source }] of this.#selection.outputs.entries()) {
      if (typeof source === "number") continue;
      const { causes, explain } = this.#evaluation(source);
      if (!causes) continue;
      const owners = this.#owners(index);
      const records = this.levels.recordOfRows();
      const enough = failed.size + wanted;
      for (let row = 0; row < records.length && failed.size < enough; row++) {
        const cause = causes[owners ? owners[row] : row];
        if (cause !== 0 && !failed.has(records[row])) failed.set(records[row], () => explain(cause));
      }
    }
    return failed;
  }

  /** Where the values of the rows are in a column at its own level; `null` if that has just the rows. */
  #owners(index: number, levels: RowLevels = this.levels): Int32Array | null {
    const { budget, enclosing } = this.#surroundings;
    const { level } = this.#selection.outputs[index];
    // The context has one row, which every row takes.
    if (level === 0 && enclosing) return new Int32Array(budget.zeros.rows(levels.numRows).buffer, 0, levels.numRows);
    return levels.ownersAt(level);
  }

  #atOwnLevel(index: number): Column {
    const { source } = this.#selection.outputs[index];
    return typeof source === "number" ? this.#planColumn(source) : this.#evaluation(source).column;
  }

  #evaluation(expression: Expression): Evaluation {
    const { budget, enclosing, recordBytes } = this.#surroundings;
    const { level } = expression;
    if (enclosing && level === 0) return enclosing.context.#evaluation(expression);
    this.#computed ??= new Map();
    const known = this.#computed.get(expression);
    if (known) return known;
    const evaluation = evaluate(
      expression,
      {
        length: this.levels.lengths[level],
        column: (input) => this.#inputAt(level, input),
        carried: (column) => this.#carriedAt(level, column),
        records: () => this.#nullWithRecord(recordBytes(budget.temporary())),
        above: (part) => ({ evaluation: this.#evaluation(part), owners: this.#ancestors(level, part.level) }),
        temporary: () => budget.temporary(),
      },
      budget,
    );
    this.#computed.set(expression, evaluation);
    return evaluation;
  }

  /** One of the plan's columns, with a value for each element at its own level or a deeper one. */
  #inputAt(level: number, index: number): Column {
    const own = this.#selection.plan.columns[index].level;
    if (own === level) return this.#planColumn(index);
    return take(this.#planColumn(index), this.#ancestors(level, own), this.#surroundings.budget.temporary());
  }

  /** For each element at the level `from`, where its value is in a column at the higher level `to`. */
  #ancestors(from: number, to: number): Int32Array {
    const isContext = to === 0 && this.#surroundings.enclosing;
    return isContext ? new Int32Array(this.levels.lengths[from]) : this.levels.ancestors(from, to);
  }

  /** It is always copied, since a batch owns its memory. */
  #carriedAt(level: number, index: number): Column {
    const { columns, rows } = this.#surroundings.carried as NonNullable<Surroundings["carried"]>;
    const owners = level === 0 ? rows : gather(rows, this.levels.ancestors(level, 0));
    return take(columns[index], owners, this.#surroundings.budget);
  }

  /** Gives a column of the records their validity, if they have any. */
  #nullWithRecord(column: Column): Column {
    const { validity: all, rows } = this.#surroundings.carried ?? {};
    if (!all || !rows) return column;
    if (!this.#recordNulls) {
      const validity = gatherBits(all, RowPicks.of(rows));
      this.#recordNulls = { validity, nullCount: countNulls(validity, rows.length) };
    }
    return { ...column, ...this.#recordNulls };
  }

  #planColumn(index: number): Column {
    const { enclosing } = this.#surroundings;
    if (enclosing && this.#selection.plan.columns[index].level === 0) return enclosing.context.#planColumn(index);
    this.#decoded ??= [];
    this.#decoded[index] ??= this.#view(index);
    return this.#decoded[index];
  }

  #view(index: number): Column {
    const { level, takesRecordValidity } = this.#selection.plan.columns[index];
    const { lengths } = this.levels;
    const view = this.#views[index];
    const column = this.#viewer.column(view, lengths[level], lengths[level - 1]);
    if (takesRecordValidity) return this.#nullWithRecord(column);
    const positions = view.kind === "index" && level === 1 && this.#surroundings.enclosing?.positions;
    return positions ? { ...column, values: positions } : column;
  }
}

/** The elements of the given rows, as indexes among those decoded. */
function elementsOf(rows: Int32Array, offsets: Int32Array, kept: Int32Array | null): Int32Array {
  const elements = new Int32Array(offsets[offsets.length - 1]);
  let count = 0;
  for (const row of rows) for (let i = offsets[row]; i < offsets[row + 1]; i++) elements[count++] = kept ? kept[i] : i;
  return elements.subarray(0, count);
}
