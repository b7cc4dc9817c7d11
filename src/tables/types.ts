/** Reading tables that other tools wrote: Parquet, Arrow, CSV and JSONL, each as batches of our own columns. */
import type { Column, Field } from "../columns/types.ts";
import type { ByteSource, ByteStream } from "../framing/types.ts";

export type TableFormat = "parquet" | "arrow" | "csv" | "jsonl";

/** An input, for a reader that frames it by itself. */
export interface ReaderInput {
  /** Its uncompressed bytes, unread so far. Whoever opened them closes them. */
  readonly bytes: ByteStream;
  /** The same bytes for reading at any offset, which for a pipe or a compressed file means copying them first. */
  seekable(): Promise<{ readonly size: number; open(offset: number): ByteSource }>;
}

export interface TableOptions {
  /** About how many bytes make a batch. */
  readonly batchBytes: number;
  /** The column that is wanted above all, which helps to find the header of a CSV file. It is given as text or bytes. */
  readonly column?: string;
  /** The fields of an earlier file of the same job. A format whose types are inferred takes these in place of its own. */
  readonly fields?: readonly Field[];
}

/** Opening reads only as far as the columns. What is wrong with the file as a whole is thrown as a `data` error. */
export type TableOpener = (input: ReaderInput, options: TableOptions) => Promise<TableReader>;

export interface TableReader {
  readonly fields: readonly Field[];
  /** The rows in order, with the columns that have these indexes. Where they end depends on the input alone. */
  batches(columns: readonly number[]): AsyncGenerator<TableBatch>;
}

/** It owns its memory. */
export interface TableBatch {
  readonly numRows: number;
  readonly columns: readonly Column[];
  /** In a text format, the line on which each row starts, from 1. */
  readonly lines?: Float64Array;
  /** In order. Each takes a row, whose values mean nothing. */
  readonly bad: readonly BadRow[];
}

/** A row that could not be read, or a row group or chunk, which counts as one. */
export interface BadRow {
  readonly row: number;
  /** Names the cause, and any part of the place that the row and its line do not give. */
  readonly reason: string;
  /** A copy of what was there, up to `MAX_DAMAGE_BYTES`. */
  readonly bytes: Uint8Array;
}
