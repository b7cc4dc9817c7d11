import type { DescMessage } from "@bufbuild/protobuf";
import type { Batch } from "../columns/batch.ts";
import type { Field } from "../columns/types.ts";
import type { Records } from "../records.ts";
import type { Schema } from "../schema/schema.ts";

export type OnError = "fail" | "skip";

export interface CompileOptions {
  /** Not needed when `message` is a protobuf-es descriptor. */
  readonly schema?: Schema;
  /** A full name, a short one that is unique, or a protobuf-es descriptor. */
  readonly message: string | DescMessage;
  /** Paths or expressions, each with an optional `as name` or `as "any name"`. Default: every field. */
  readonly fields?: readonly string[];
  /** The path of a repeated field or a message, each of whose values gives a row. Default: a row for each record. */
  readonly rows?: string;
  /** A condition, or several that must all hold. Only the rows for which it is true are kept. */
  readonly where?: string | readonly string[];
  /** Whether a bad record throws (the default) or is left out and listed in `batch.errors`. */
  readonly onError?: OnError;
  /**
   * `"schema"` (the default) maps types as documented. `"wire"` gives fields as tensors need them: a singular field
   * is null unless it was written, even if as zero, and a message, a well-known type or a map entry is its bytes,
   * unread.
   */
  readonly mapping?: "schema" | "wire";
}

export interface PartOptions {
  /** The first record to decode. Default: 0. */
  readonly start?: number;
  /** Stop after the record that takes the batch past this size, or before one that takes it far past. Default: no cap. */
  readonly maxBytes?: number;
  /** Overrides the decoder's own setting. */
  readonly onError?: OnError;
}

export interface Part {
  /** Its errors number records from the start of the input, not from `start`. */
  readonly batch: Batch;
  /** The first record that was not decoded. Past `start`, if there was a record to decode. */
  readonly next: number;
  /** The size of its columns. Absent ones share their memory. */
  readonly expandedBytes: number;
  /** For each row, the record that it came from. */
  recordOfRows(): Int32Array;
}

/** A schema and a selection, compiled. */
export interface Decoder {
  readonly schema: Schema;
  readonly message: DescMessage;
  /** What it was compiled from. */
  readonly options: CompileOptions;
  /** The name and type of each column of its batches. */
  readonly fields: readonly Field[];
  /** Decodes all records into one batch, or throws a `limit` error when they would not fit. */
  decode(records: Records): Batch;
  /** Decodes as many records as fit a batch of the given size. */
  decodePart(records: Records, options?: PartOptions): Part;
  /** The plan, as indented text. */
  printPlan(): string;
  /** The generated modules, in the WebAssembly text format. */
  printCode(): string;
}
