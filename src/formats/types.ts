import type { Advice } from "../advice.ts";
import type { Batch } from "../columns/batch.ts";
import type { Field } from "../columns/types.ts";
import type { Schema } from "../schema/schema.ts";
import type { CodecChoice, EnumChoice, TimestampChoice } from "./choices.ts";

export interface FormatOptions {
  /** Default: `"name"`. */
  readonly enums?: EnumChoice;
  /** How Arrow and Parquet hold times. The default, `"auto"`, is `"ns"` except for the columns in `timeColumns`. */
  readonly timestamps?: TimestampChoice;
  /** Time columns that need a wider form, by `UnfitValue.path`. Unlike `timestamps: "us"`, `"us"` here never rounds. */
  readonly timeColumns?: Readonly<Record<string, "us" | "struct">>;
  /** How Parquet's pages are compressed. Default: `"snappy"`. */
  readonly codec?: CodecChoice;
  /** Leaves out CSV's guard against spreadsheet formulas. */
  readonly rawCsv?: boolean;
  /** Writes as release 0.1.0 did, for a dataset that it began: Parquet durations are int64, and `'=x` is not guarded. */
  readonly lenient?: boolean;
  /** Lets text formats print messages that were kept as bytes. */
  readonly schema?: Schema;
}

/** A value that a format cannot hold with the options given. */
export interface UnfitValue {
  /** The row within the batch. */
  readonly row: number;
  /** The column, with a dotted name for each struct on the way to the value. */
  readonly path: string;
  readonly reason: string;
  /** The narrowest form that holds the value exactly; in a list or map, all of the row's unfit values. */
  readonly needs?: "us" | "struct";
  readonly advice: readonly Advice[];
}

/** Finds the unfit values of a batch: at most one for each row and path, in order of row. */
export type BatchChecker = (batch: Batch) => UnfitValue[];

/** Some rows of a batch, encoded. Plain data that can cross threads; each chunk's buffer may be transferred. */
export interface Piece {
  readonly chunks: readonly Uint8Array[];
  /** What the assembler needs to know about the chunks, in the format's own terms. */
  readonly index?: unknown;
  /** Strings that held invalid UTF-8 and were written with `\xNN`. */
  readonly escapedStrings: number;
  /** CSV cells that got a leading apostrophe. */
  readonly guardedCells: number;
}

/**
 * Encodes batches one by one. It keeps nothing between them, so any thread can take any batch. Text and names can be
 * many times the size of their columns, so a batch may give several pieces, each made when it is asked for.
 */
export type BatchEncoder = (batch: Batch) => Iterable<Piece>;

/** Joins pieces into one file. Each method returns the next bytes to write; a file with no pieces is valid. */
export interface Assembler {
  /** Cells of the header that got a leading apostrophe. */
  readonly guardedCells?: number;
  begin(): readonly Uint8Array[];
  add(piece: Piece): readonly Uint8Array[];
  end(): readonly Uint8Array[];
}

/** An output format, split so that the costly half can run on many threads. */
export interface Format {
  /** The expanded size of batch that this format works best with. */
  readonly batchBytes: number;
  /** Gives `undefined` if no value of these fields can be unfit. The encoder throws on a batch with an unfit value. */
  checker(fields: readonly Field[], options: FormatOptions): BatchChecker | undefined;
  encoder(fields: readonly Field[], options: FormatOptions): Promise<BatchEncoder>;
  assembler(fields: readonly Field[], options: FormatOptions): Promise<Assembler>;
}
