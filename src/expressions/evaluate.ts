/** Runs an expression over whole columns. Kernels see flat columns; the levels of list are taken off and put back here. */
import { gather, parentsOf } from "../columns/positions.ts";
import { type BatchMemory, take } from "../columns/take.ts";
import type { Column } from "../columns/types.ts";
import { type Application, columnType, type Expression } from "./expression.ts";
import { type Causes, FailureLog, firstCauses, lowered, raised } from "./failures.ts";
import type { Explain } from "./kernels/kernel.ts";

/** The columns that an expression reads, each with `length` rows. */
export interface Inputs {
  readonly length: number;
  column(index: number): Column;
  carried(index: number): Column;
  records(): Column;
  /** A part that reads only higher levels of the rows, computed there, and for each row the element that it lies in. */
  above(part: Expression): { readonly evaluation: Evaluation; readonly owners: Int32Array };
  /** Memory for one intermediate result, which is dropped before the batch is done. */
  temporary(): BatchMemory;
}

export interface Evaluation {
  readonly column: Column;
  /** For each row, 0, or what to tell `explain` since a value in it did not convert or fit. `null` if all did. */
  readonly causes: Causes;
  explain(cause: number): string;
}

/** A column, and for each of its levels the places that have failed, from the rows to the innermost values. */
interface Value {
  readonly column: Column;
  readonly causes: readonly Causes[];
}

export function evaluate(expression: Expression, inputs: Inputs, memory: BatchMemory): Evaluation {
  const evaluator = new Evaluator(inputs, expression.level);
  const value = evaluator.run(expression, memory);
  const { column, causes } = flatten(value, 0);
  return { column, causes, explain: (cause) => evaluator.failures.explain(cause) };
}

class Evaluator {
  readonly failures = new FailureLog();
  readonly #inputs: Inputs;
  readonly #level: number;

  constructor(inputs: Inputs, level: number) {
    this.#inputs = inputs;
    this.#level = level;
  }

  run(expression: Expression, memory: BatchMemory): Value {
    const { operation } = expression;
    const inputs = this.#inputs;
    switch (operation.kind) {
      case "input":
        return { column: inputs.column(operation.index), causes: [] };
      case "carried":
        return { column: inputs.carried(operation.index), causes: [] };
      case "record":
        return { column: inputs.records(), causes: [] };
      case "constant":
        return { column: take(operation.column, new Int32Array(inputs.length), memory), causes: [] };
      case "apply":
        return this.#apply(expression, operation, memory);
    }
  }

  /** In `length(/blob) > size` it is the length that is repeated for the rows, and not the blob. */
  #operand(operand: Expression): Value {
    const inputs = this.#inputs;
    const isAbove = operand.level < this.#level && operand.operation.kind === "apply" && operand.lists.length === 0;
    if (!isAbove) return this.run(operand, inputs.temporary());
    const { evaluation, owners } = inputs.above(operand);
    const { column, causes, explain } = evaluation;
    return {
      column: take(column, owners, inputs.temporary()),
      causes: causes ? [gather(this.failures.adopt(causes, explain), owners)] : [],
    };
  }

  #apply(expression: Expression, application: Application, memory: BatchMemory): Value {
    const { operands, depth, kernel, takesConstants, decides } = application;
    const inputs = this.#inputs;
    const values = operands.map((operand) => (operand.operation.kind === "constant" ? null : this.#operand(operand)));
    const deepest = values[operands.findIndex(({ lists }) => lists.length >= depth)];
    const lists = deepest ? outerLists(deepest.column, depth) : [];
    const length = lists.at(-1)?.children[0].length ?? inputs.length;

    const causes: Causes[] = [];
    const columns: Column[] = [];
    for (const [index, { operation, lists: own }] of operands.entries()) {
      if (operation.kind === "constant") {
        const { column } = operation;
        // A result of one row could share the constant's memory, and take that away with its batch.
        columns.push(
          takesConstants && length !== 1 ? column : take(column, new Int32Array(length), inputs.temporary()),
        );
        continue;
      }
      const value = values[index] as Value;
      const peeled = Math.min(own.length, depth);
      const inner = flatten(value, peeled);
      const failed = [...value.causes.slice(0, peeled)];
      failed[peeled] = inner.causes;
      for (const [level, each] of failed.entries()) {
        if (!each) continue;
        if (!decides || index === 0) causes[level] = firstCauses(causes[level], each);
        else causes[depth] = firstCauses(causes[depth], undecided(lowered(each, lists.slice(level)), columns, decides));
      }
      const repeat = (column: Column, list: Column): Column =>
        take(column, parentsOf(list.offsets as Int32Array, list.length), inputs.temporary());
      columns.push(lists.slice(peeled).reduce(repeat, inner.column));
    }

    const fail = (row: number, explain: Explain): void => {
      const failed = causes[depth] ?? new Int32Array(length);
      causes[depth] = failed;
      failed[row] ||= this.failures.add(expression.written, explain, row);
    };
    const result = kernel({ length, memory, fail }, ...columns);
    const column = lists.reduceRight<Column>(
      (items, list, level) => ({ ...list, type: columnType(expression, level).type, children: [items] }),
      { ...result, type: columnType(expression, depth).type },
    );
    return { column, causes };
  }
}

/** The first `depth` levels of a column of lists. */
function outerLists(column: Column, depth: number): Column[] {
  return depth === 0 ? [] : [column, ...outerLists(column.children[0], depth - 1)];
}

/** What lies inside `depth` levels of list, where a place has failed if anything inside it has. */
function flatten({ column, causes }: Value, depth: number): { column: Column; causes: Causes } {
  const levels = outerLists(column, Math.max(depth + 1, causes.length));
  let failed: Causes = null;
  for (let level = causes.length - 1; level >= depth; level--) {
    failed = firstCauses(causes[level], failed && raised(failed, levels[level]));
  }
  return { column: levels[depth], causes: failed };
}

/** The failures in the rows that none of the earlier operands decides. */
function undecided(
  causes: Int32Array,
  earlier: readonly Column[],
  decides: NonNullable<Application["decides"]>,
): Causes {
  const left = causes.slice();
  for (const operand of earlier) {
    const step = operand.length === causes.length ? 1 : 0;
    for (let row = 0; row < left.length; row++) if (left[row] !== 0 && decides(operand, row * step)) left[row] = 0;
  }
  return left.some(Boolean) ? left : null;
}
