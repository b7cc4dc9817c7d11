/** How streams and files use a decoder. Bad records are data here, and one record's rows may span several batches. */

import type { DescMessage } from "@bufbuild/protobuf";
import { isDetached } from "../bytes.ts";
import { UnknownPolicy } from "../codegen/memory-map.ts";
import { lazyChildrenBuffer } from "../columns/absent.ts";
import { Batch, type ColumnSource } from "../columns/batch.ts";
import type { CarriedUse } from "../columns/carried.ts";
import type { Column, Field } from "../columns/types.ts";
import { MAX_BATCH_BYTES } from "../limits.ts";
import { reportingOutOfMemory } from "../out-of-memory.ts";
import { commonSplit } from "../plan/levels.ts";
import type { PlanVariant, Split } from "../plan/plan.ts";
import type { RecordSpans } from "../records.ts";
import { type FieldModel, modelOf, type UnknownField } from "../schema/model.ts";
import { BatchBudget, halveUntilItFits, isLimitError } from "./budget.ts";
import { tableReaderOf } from "./compile.ts";
import type { RunError } from "./faults.ts";
import type { RowRange } from "./projection.ts";
import { RecordLoader } from "./record-loader.ts";
import { REPEAT_ALLOWANCE, type RecordExtras } from "./selection-reader.ts";
import { type FilteredTable, recordOfRows } from "./table-reader.ts";
import type { Decoder } from "./types.ts";

export type { RunError, Split };

export interface RunOptions extends RecordExtras {
  /** The run ends after the record that takes its columns past this size. Slices are of about this size too. */
  readonly maxBytes: number;
  /** Whether the run ends just after its first bad record. Bad records never throw. */
  readonly stopAtError: boolean;
  /** The run ends before the bad record that would be one more than this, which is at least 1. */
  readonly maxErrors?: number;
  /** Whether a selected field with a wire type that it cannot have makes a bad record, or is an unknown field. */
  readonly strictWireTypes: boolean;
  /**
   * Halves the memory that one huge record takes. This is called as soon as the decoder has its copy, to free the
   * caller's. The columns are then not copied out of the decoder's memory, so they cannot be transferred.
   */
  readonly releaseRecord?: () => void;
}

export interface RowSlice {
  /** Its `errors` and `unknownBytes` are empty: the run has them. */
  readonly batch: Batch;
  /** The size of its columns. Absent ones share their memory. */
  readonly expandedBytes: number;
  /** For each row, the record that it came from. */
  recordOfRows(): Int32Array;
}

export interface DecodedRun {
  /** The first record that was not decoded: at least 1, if there was a record. */
  readonly next: number;
  /** The bad records, in order. */
  readonly errors: readonly RunError[];
  readonly unknownBytes: number;
  /** The first few distinct unknown fields of the good records. */
  readonly unknownFields: readonly UnknownField[];
  /** How many rows of good records `where` dropped. */
  readonly filtered: number;
  /** Those of `keysOf` that some element had, by their indexes. */
  readonly foundKeys: readonly number[];
  /**
   * The rows in order, in at least one slice. Each batch owns its memory, which the caller may transfer. A later call
   * gives the same rows; after a transfer it may decode the records again, so they must not have changed.
   */
  slices(): Iterable<RowSlice>;
}

/** How one huge message can be decoded an element at a time; `null` where it must be decoded whole. */
export function splitOf(decoder: Decoder): Split | null {
  const { plan, filter } = tableReaderOf(decoder).query;
  return filter ? commonSplit(plan.split, filter.plan.split) : plan.split;
}

export function variantOf(decoder: Decoder): PlanVariant {
  return tableReaderOf(decoder).query.variant;
}

export function carriedOf(decoder: Decoder): CarriedUse | undefined {
  const { variant, usedCarried } = tableReaderOf(decoder).query;
  return variant.carried && { layout: variant.carried, used: usedCarried };
}

/** Each key and match of the selection, as written. Those outside the filter are looked for only in rows that pass. */
export function keysOf(decoder: Decoder): readonly { readonly text: string; readonly isInFilter: boolean }[] {
  return tableReaderOf(decoder).query.keys;
}

/** The type of a row; `undefined` where a row is a scalar. */
export function rowTypeOf(decoder: Decoder): DescMessage | undefined {
  return tableReaderOf(decoder).query.row.site.message;
}

/** The field whose values are the rows; `undefined` where the rows are records. */
export function rowFieldOf(decoder: Decoder): FieldModel | undefined {
  const { source } = tableReaderOf(decoder).query.row.site;
  return source ? modelOf(decoder.schema, source.scope.message).field(source.field.number) : undefined;
}

export function hasMatchInRows(decoder: Decoder): boolean {
  return (tableReaderOf(decoder).query.filter?.matches.length ?? 0) > 0;
}

/** For each column, whether a path names it, as opposed to `*` or the default selection. */
export function namedColumnsOf(decoder: Decoder): boolean[] {
  return tableReaderOf(decoder).query.outputs.map(({ isNamed }) => isNamed);
}

/** Decodes the first records, as many as fit. Throws a `limit` error with `record: 0` if the first alone does not. */
export function decodeRun(decoder: Decoder, records: RecordSpans, options: RunOptions): DecodedRun {
  const { maxBytes, stopAtError, maxErrors = Infinity, strictWireTypes } = options;
  const reader = tableReaderOf(decoder);
  const loader = new RecordLoader(records, options.releaseRecord);
  const unknownPolicy = strictWireTypes ? UnknownPolicy.STRICT : UnknownPolicy.LIST;
  const read = (count: number): FilteredTable => {
    const table = reader.read(loader, 0, count, { maxBytes, stopAtError, maxErrors, unknownPolicy }, options);
    // Expressions fail only once all is decoded, so the counts would include the records after the cut.
    if (table.errors.length > maxErrors) return read(table.errors[maxErrors].record);
    if (!table.isFree) table.projection.prepare();
    return table;
  };
  reader.warmUp();
  let slicer = new Slicer(halveUntilItFits(loader.count, read, 0), decoder.fields, maxBytes);
  const { next, errors, unknownBytes, unknownFields, filtered = 0 } = slicer.table;
  const found = new Set(slicer.table.foundKeys());
  const foundKeys = reader.query.keys.flatMap(({ text }, index) => (found.has(text) ? index : []));
  const slices = (): Iterable<RowSlice> => {
    if (slicer.hasLostBuffers())
      slicer = new Slicer(
        reportingOutOfMemory(() => read(next)),
        decoder.fields,
        maxBytes,
      );
    return slicer.slices();
  };
  return { next, errors, unknownBytes, unknownFields, filtered, foundKeys, slices };
}

function isTransferred(column: Column): boolean {
  if ([column.validity, column.offsets, column.values].some((view) => view && isDetached(view))) return true;
  return !lazyChildrenBuffer(column) && column.children.some(isTransferred);
}

/** Cuts a table into batches where repeating the values of ancestors would make one batch too large. */
class Slicer {
  readonly table: FilteredTable;
  readonly #fields: readonly Field[];
  readonly #maxBytes: number;
  /** The one slice of all rows, which shares the table's buffers; `null` if it is too large. */
  #whole: RowSlice | null | undefined;

  constructor(table: FilteredTable, fields: readonly Field[], maxBytes: number) {
    this.table = table;
    this.#fields = fields;
    this.#maxBytes = maxBytes;
  }

  hasLostBuffers(): boolean {
    return this.#whole?.batch.columns.some(isTransferred) ?? false;
  }

  *slices(): Generator<RowSlice> {
    if (this.#whole === undefined) this.#whole = this.#tryWhole();
    if (this.#whole) yield this.#whole;
    else yield* this.#copies();
  }

  /** Nothing is measured beforehand: the budget stops an attempt before it allocates too much. */
  #tryWhole(): RowSlice | null {
    const { projection, isFree, budget: own } = this.table;
    const range = { from: 0, to: projection.numRows };
    const budget = new BatchBudget(
      own.spent,
      range.to > 1 ? own.spent + this.#maxBytes * REPEAT_ALLOWANCE : MAX_BATCH_BYTES,
    );
    const source = projection.allRows(budget);
    try {
      return reportingOutOfMemory(() => this.#slice(range, source, budget, isFree));
    } catch (error) {
      if (isLimitError(error) && range.to > 1) return null;
      throw error;
    }
  }

  /** Each slice is sized after the one before it, and halved if its rows turn out twice as large. A single row has no cap. */
  *#copies(): Generator<RowSlice> {
    const { projection } = this.table;
    const targetBytes = Math.min(this.#maxBytes, MAX_BATCH_BYTES / 2);
    for (let from = 0, rows = projection.numRows >>> 1; from < projection.numRows; ) {
      const slice = halveUntilItFits(Math.min(rows, projection.numRows - from), (count) => {
        const range = { from, to: from + count };
        const budget = new BatchBudget(0, count > 1 ? 2 * targetBytes : MAX_BATCH_BYTES);
        const columns = projection.copyRows(range, budget);
        return this.#slice(range, { column: (index) => columns[index] }, budget, true);
      });
      const { numRows } = slice.batch;
      from += numRows;
      rows = Math.max(Math.floor((numRows * targetBytes) / Math.max(slice.expandedBytes, 1)), 1);
      yield slice;
    }
  }

  #slice(range: RowRange, source: ColumnSource, budget: BatchBudget, isFree: boolean): RowSlice {
    const batch = new Batch(range.to - range.from, this.#fields, source, [], 0);
    if (!isFree) void batch.columns;
    return { batch, expandedBytes: budget.spent, recordOfRows: () => recordOfRows(this.table, range) };
  }
}
