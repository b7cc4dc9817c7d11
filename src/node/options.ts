import type { DescMessage } from "@bufbuild/protobuf";
import type { OnError } from "../decoder/types.ts";
import type { FormatName, FormatOptions } from "../formats/format.ts";
import type { Framing } from "../framing/types.ts";
import type { Schema } from "../schema/schema.ts";
import type { Counts } from "../stream/types.ts";

/** Something that the user should know and that does not stop the work. */
export interface Notice {
  readonly level: "info" | "warning";
  readonly message: string;
}

export interface Progress {
  /** `"scanning"` is the first pass, if there is one. */
  readonly phase: "scanning" | "reading";
  /** Bytes of input as they are stored, compressed or not. The total is `null` for a pipe. */
  readonly bytes: number;
  readonly totalBytes: number | null;
  readonly rows: number;
}

/** Which rows and columns to read from files. Each is a flag of the command too. */
export interface ReadOptions {
  /** `.proto` files, folders of them or descriptor sets. Without it, the input must hold tf.Examples. */
  readonly schema?: string | readonly string[] | Schema;
  /** More folders in which to look for imports. */
  readonly importPaths?: readonly string[];
  /** A full name, a short one that is unique, or a protobuf-es descriptor. */
  readonly message?: string | DescMessage;
  /** Paths, or with no schema the names of features. Default: all. */
  readonly fields?: readonly string[];
  /** The path of a repeated field, each of whose elements gives a row. */
  readonly rows?: string;
  /** Default: `"auto"`, decided for each file. */
  readonly framing?: Framing | "auto";
  /** Each record starts with a Confluent Schema Registry header. */
  readonly confluent?: boolean;
  /** Default: `"fail"`. */
  readonly onError?: OnError;
  /** When skipping, takes a malformed record's length as right, and looks for no records inside it. */
  readonly trustLengths?: boolean;
  /** Goes on when nearly all bytes are unknown to the schema. */
  readonly allowUnknown?: boolean;
  /** Adds the columns `_file`, `_record` and `_offset`. */
  readonly withSource?: boolean;
  /** Leaves out columns that no record has, which takes a first pass. */
  readonly prune?: boolean;
  /** How many threads work, the calling one included. Default: as many as help. */
  readonly threads?: number;
  /** `"i/n"`: reads only share `i` of `n`, counted from 0. */
  readonly shard?: string;
  /** A file for what the first pass finds: read if it exists, else written. It spares each shard that pass. */
  readonly firstPass?: string;
  /** Looks for tf.Example features in about this many records, and leaves out any that come later. Default: all. */
  readonly discoverRecords?: number;
  /** The most records that go into one batch. Default: as many as suit the format. */
  readonly batchRows?: number;
  readonly signal?: AbortSignal;
  readonly onNotice?: (notice: Notice) => void;
  readonly onProgress?: (progress: Progress) => void;
}

export interface ConvertOptions extends ReadOptions, Omit<FormatOptions, "schema" | "timeColumns"> {
  /** Files, folders, globs, or `"-"` for standard input. */
  readonly inputs: string | readonly string[];
  /** A file, or a folder (ending in `/`, or existing) for part files. Default: standard output. */
  readonly output?: string;
  /** Default: by the extension of `output`; Parquet for a folder; JSONL on standard output. */
  readonly to?: FormatName;
  /** A JSONL file for the place, reason and bytes of each skipped record. */
  readonly rejects?: string;
  /** The megabytes of uncompressed input that make one part of a dataset. Default: 64. */
  readonly partSize?: number;
  /** Writes the columns with no rows. */
  readonly schemaOnly?: boolean;
  /** Writes the plan and the generated code as text, and converts nothing. */
  readonly explain?: boolean;
}

/** What a conversion did. For a dataset that was resumed, it covers the earlier runs too. */
export interface Summary extends Readonly<Counts> {
  readonly format: FormatName;
  readonly columns: number;
  readonly inputFiles: number;
  /** The files that hold the rows: none for standard output, the parts for a dataset. */
  readonly outputs: readonly string[];
  readonly outputBytes: number;
  /** Strings that held invalid UTF-8 and were written with `\xNN`. */
  readonly escapedStrings: number;
  /** CSV cells that got a leading apostrophe. */
  readonly guardedCells: number;
  /** How many threads were started, plus the calling one. */
  readonly threads: number;
  readonly seconds: number;
}
