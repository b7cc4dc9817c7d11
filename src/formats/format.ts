import type { Batch } from "../columns/batch.ts";
import type { Field } from "../columns/types.ts";
import type { Schema } from "../schema/schema.ts";

export type FormatName = "parquet" | "arrow" | "arrows" | "jsonl" | "csv";

export interface FormatOptions {
  /** Default: `"name"`. */
  readonly enums?: "name" | "number";
  /** How Arrow and Parquet hold times. Default: `"ns"`. */
  readonly timestamps?: "ns" | "us" | "struct";
  /** Leaves out CSV's guard against spreadsheet formulas. */
  readonly rawCsv?: boolean;
  /** Lets text formats print messages that were kept as bytes. */
  readonly schema?: Schema;
}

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
 * Encodes batches one by one. It keeps nothing between them, so any thread can take any batch. Text can be many times
 * the size of its columns, so it comes in several pieces, each made when it is asked for.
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
  encoder(fields: readonly Field[], options: FormatOptions): Promise<BatchEncoder>;
  assembler(fields: readonly Field[], options: FormatOptions): Promise<Assembler>;
}

/** Loads a format, and with it the libraries that only it needs. */
export async function loadFormat(name: FormatName): Promise<Format> {
  switch (name) {
    case "parquet":
      return (await import("./parquet/format.ts")).parquet;
    case "arrow":
      return (await import("./arrow/format.ts")).arrowFile;
    case "arrows":
      return (await import("./arrow/format.ts")).arrowStream;
    case "jsonl":
      return (await import("./text/jsonl.ts")).jsonl;
    case "csv":
      return (await import("./text/csv.ts")).csv;
  }
}
