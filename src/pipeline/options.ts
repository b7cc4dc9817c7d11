/** The options of `decodeStream`, `readBatches` and `convert`. option-table.ts says how each is checked and spelt. */
import type { DescMessage } from "@bufbuild/protobuf";
import type { Compression, Decompressor } from "../compression/codecs.ts";
import type { OnError } from "../decoder/types.ts";
import type { FormatName, FormatOptions } from "../formats/format.ts";
import type { ContainerFraming, Framing } from "../framing/names.ts";
import type { Schema } from "../schema/schema.ts";
import type { Reject } from "./counts.ts";
import type { Notice } from "./notice.ts";

export interface Progress {
  /** `"scanning"` is the first pass, if there is one. */
  readonly phase: "scanning" | "reading";
  /** Bytes of input as they are stored, compressed or not. The total is `null` for a pipe. */
  readonly bytes: number;
  readonly totalBytes: number | null;
  readonly rows: number;
}

/** How records are found in an input, and what happens to bad ones. */
export interface RecordOptions {
  /** Default: `"auto"`, decided for each input. */
  readonly framing?: Framing | ContainerFraming | "auto";
  /** Default: `"auto"`, which goes by the content. */
  readonly compression?: Compression | "none" | "auto";
  /** Globs for the files of a folder, a glob or an archive that are to be left out. */
  readonly exclude?: string | readonly string[];
  /** Each record starts with a Confluent Schema Registry header. Adds `_schema_id`; tombstones give no row. */
  readonly confluent?: boolean;
  /** Each record starts with a header of this size, which is left out. */
  readonly skipBytes?: number;
  /** With `confluent`: the ids that are of this type, or `"any"`. Default: the first, and a second is an error. */
  readonly schemaId?: number | readonly number[] | string;
  /** Default: `"fail"`; for `decodeStream`, the decoder's own setting. */
  readonly onError?: OnError;
  /** Takes every length as right: zeros are empty records, and no records are looked for inside a malformed one. */
  readonly trustLengths?: boolean;
  /** Reads a field of the wrong wire type as unknown, and goes on when nearly all bytes are unknown to the schema. */
  readonly allowUnknown?: boolean;
  /** Adds the columns `_file`, `_record` and `_offset`, the start of the record's frame. */
  readonly withSource?: boolean;
  /** Stops after this many rows, and reads no further. */
  readonly limit?: number;
  /** The most records that go into one batch. Default: 65,536 for `decodeStream`, else as many as suit the format. */
  readonly batchRows?: number;
  /** Once it is aborted, the call throws its reason and closes its inputs. */
  readonly signal?: AbortSignal;
}

export interface StreamOptions extends RecordOptions {
  /** The input's name, for errors and for `_file`. */
  readonly file?: string;
  /** Faster stand-ins for the portable ones. */
  readonly decompressors?: Partial<Record<Compression, Decompressor>>;
  /** A batch ends with the record that takes its columns past this size. Default: 32 MiB. */
  readonly batchBytes?: number;
  /** Told which framing was taken, before the first batch. */
  readonly onFraming?: (framing: Framing | ContainerFraming) => void;
  /** Told of each record that `onError: "skip"` leaves out, with its bytes. */
  readonly onReject?: (reject: Reject) => void;
  /** Told at the end of fields that the schema does not describe, and of selected keys and matches that nothing had. */
  readonly onWarning?: (message: string) => void;
}

/** Which rows and columns to read from files. */
export interface ReadOptions extends RecordOptions {
  /** `.proto` files, folders of them or descriptor sets. Without it, the input must hold tf.Examples. */
  readonly schema?: string | readonly string[] | Schema;
  /** More folders in which to look for imports. */
  readonly importPaths?: readonly string[];
  /** A full name, a short one that is unique, or a protobuf-es descriptor. */
  readonly message?: string | DescMessage;
  /** The inputs are tables, and this column holds the records. `framing` may then say `"base64"` or `"hex"`. */
  readonly column?: string;
  /** Paths or expressions, in which with no schema the names are those of features. Default: all. */
  readonly fields?: readonly string[];
  /** The path of a repeated field or a message, each of whose values gives a row. */
  readonly rows?: string;
  /** A condition, or several that must all hold. Only the rows for which it is true are kept. */
  readonly where?: string | readonly string[];
  /** Makes a tf.Example feature a plain column if it never has more than one value, and text if it is always UTF-8. */
  readonly scalars?: boolean;
  /** Leaves out columns that no record has, unless `fields` names them. It takes a first pass. */
  readonly prune?: boolean;
  /** How many threads work, the calling one included. Default: as many as help. */
  readonly threads?: number;
  /** `"i/n"`: reads only shard `i` of `n`, counted from 0. */
  readonly shard?: string;
  /** A file for what the first pass finds: read if it exists, else written. It spares each shard that pass. */
  readonly firstPass?: string;
  /** Looks for tf.Example features in about this many records, and leaves out any that come later. Default: all. */
  readonly discoverRecords?: number;
  readonly onNotice?: (notice: Notice) => void;
  readonly onProgress?: (progress: Progress) => void;
}

export interface ConvertOptions extends ReadOptions, Pick<FormatOptions, "enums" | "timestamps" | "codec" | "rawCsv"> {
  /** Files, folders, globs, or `"-"` for standard input. */
  readonly inputs: string | readonly string[];
  /** A file, or a folder (ending in `/`, or existing) for part files. Default: standard output. */
  readonly output?: string;
  /** Default: by the extension of `output`; Parquet for a folder; JSONL on standard output. */
  readonly to?: FormatName;
  /** A JSONL file for the place, reason and bytes of each skipped record. */
  readonly rejects?: string;
  /** Writes a table with no rows even if every record was rejected, or an empty pipe would replace a file. */
  readonly allowEmpty?: boolean;
  /** The megabytes of uncompressed input that make one part of a dataset. Default: 64. */
  readonly partSize?: number;
  /** Writes the columns with no rows. */
  readonly schemaOnly?: boolean;
  /** Writes the plan and the generated code as text, and converts nothing. */
  readonly explain?: boolean;
}

export type AllOptions = Partial<StreamOptions & ConvertOptions>;

export interface JobOptions extends AllOptions, Pick<FormatOptions, "timeColumns"> {
  /** Set for a dataset that was begun before zeros and wrong wire types were checked, so that its parts agree. */
  readonly lenient?: boolean;
  /** Set where the output can take sparse columns. */
  readonly sparseColumns?: boolean;
}
