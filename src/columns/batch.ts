import { WirecolError } from "../errors.ts";
import { didYouMean } from "../suggest.ts";
import { lazyChildrenBuffer } from "./absent.ts";
import { type Row, toRows } from "./rows.ts";
import type { Column, Field } from "./types.ts";

/** A record that was skipped under `onError: "skip"`. */
export interface RecordError {
  /** The name of the input, for files and for a stream that was given one. */
  readonly file?: string;
  /** The record's number, from 0. */
  readonly record: number;
  /** Where the faulty field starts: within the record for `decode`, within the input for files and streams. */
  readonly offset: number;
  /** The path of that field; empty when the fault is in the record's own framing or in an expression. */
  readonly path: string;
  readonly message: string;
}

/** A batch as plain data, which survives `postMessage`. */
export interface BatchData {
  readonly numRows: number;
  readonly fields: readonly Field[];
  readonly columns: readonly Column[];
  readonly errors?: readonly RecordError[];
  readonly unknownBytes?: number;
}

/** Makes a batch's columns when they are first asked for: for a small batch, typed-array views are the main cost. */
export interface ColumnSource {
  column(index: number): Column;
}

/** Rows held as columns. A batch owns its memory. */
export class Batch {
  readonly numRows: number;
  /** The name and type of each column. */
  readonly fields: readonly Field[];
  readonly errors: readonly RecordError[];
  /** Bytes met in fields that the schema does not describe. */
  readonly unknownBytes: number;
  readonly #source: ColumnSource;
  readonly #columns: Column[] = [];

  /** Takes the columns from `source`; {@link Batch.from} takes them ready-made. */
  constructor(
    numRows: number,
    fields: readonly Field[],
    source: ColumnSource,
    errors: readonly RecordError[],
    unknownBytes: number,
  ) {
    this.numRows = numRows;
    this.fields = fields;
    this.errors = errors;
    this.unknownBytes = unknownBytes;
    this.#source = source;
  }

  static from({ numRows, fields, columns, errors = [], unknownBytes = 0 }: BatchData): Batch {
    return new Batch(numRows, fields, { column: (index) => columns[index] }, errors, unknownBytes);
  }

  /** All columns, in the order of `fields`. */
  get columns(): readonly Column[] {
    return this.fields.map((_, index) => this.#columnAt(index));
  }

  column(name: string): Column {
    const index = this.fields.findIndex((field) => field.name === name);
    if (index >= 0) return this.#columnAt(index);
    const names = this.fields.map((field) => field.name);
    throw new WirecolError("argument", `The batch has no column "${name}".${didYouMean(name, names)}`);
  }

  /** One plain object a row, keyed by column name. */
  toRows(): Row[] {
    return toRows(this.fields, this.columns, this.numRows);
  }

  /** The batch as plain data. Send it with `postMessage(batch.toData(), batch.buffers())`. */
  toData(): BatchData {
    const { numRows, fields, columns, errors, unknownBytes } = this;
    return { numRows, fields, columns, errors, unknownBytes };
  }

  /** The memory behind the columns, each buffer once. No other batch uses it. */
  buffers(): ArrayBuffer[] {
    return columnBuffers(this.columns);
  }

  #columnAt(index: number): Column {
    this.#columns[index] ??= this.#source.column(index);
    return this.#columns[index];
  }
}

/** @internal The memory behind some columns, each buffer once. */
export function columnBuffers(columns: readonly Column[]): ArrayBuffer[] {
  const buffers = new Set<ArrayBuffer>();
  const collect = (column: Column): void => {
    const { validity, offsets, values } = column;
    for (const view of [validity, offsets, values]) if (view) buffers.add(view.buffer as ArrayBuffer);
    const zeros = lazyChildrenBuffer(column);
    if (zeros) buffers.add(zeros);
    else column.children.forEach(collect);
  };
  columns.forEach(collect);
  return [...buffers];
}
