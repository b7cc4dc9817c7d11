/**
 * The one table of options. Checking, the command's flags and help, and a dataset's fingerprint are all made from it.
 * It imports only names, so that `--help` loads no library.
 */
import {
  anyOf,
  BOOLEAN,
  checkOptions,
  FUNCTION,
  NAME,
  OBJECT,
  oneOf,
  type Rule,
  type Rules,
  STRING,
  STRINGS,
  wholeNumber,
} from "../check-options.ts";
import { COMPRESSIONS } from "../compression/names.ts";
import { WirecolError } from "../errors.ts";
import { CODEC_CHOICES, ENUM_CHOICES, FORMAT_NAMES, TIMESTAMP_CHOICES } from "../formats/choices.ts";
import { CONTAINER_FRAMINGS, FRAMINGS, isFieldFraming } from "../framing/names.ts";
import type { AllOptions } from "./options.ts";
import { parseSchemaIds } from "./schema-ids.ts";
import { parseShard } from "./shard.ts";

export type Call = "decodeStream" | "readBatches" | "convert";
export type OptionName = keyof AllOptions;

/** An option as the command takes it. */
export interface Flag {
  /** The long name, where it is not the option's own in kebab case. */
  readonly name?: string;
  readonly short?: string;
  /** What `--help` calls its value. A switch has none. */
  readonly value?: string;
  readonly parse?: "number" | "list";
  readonly group: "Schema" | "Rows and columns" | "Input" | "Bad data" | "Output" | "Large jobs";
  readonly help: string;
}

export interface OptionEntry {
  readonly rule: Rule;
  readonly takenBy: readonly Call[];
  /**
   * What two runs of one dataset must agree on. `"skipped rows"` is for an option that only turns an error into rows,
   * and so may be added after a failure unless bad records are being skipped.
   */
  readonly decides: "rows" | "skipped rows" | "output" | "nothing";
  /** The value that a fingerprint leaves out, besides `false` and an empty list. */
  readonly omitted?: string;
  readonly flag?: Flag;
}

const ALL: readonly Call[] = ["decodeStream", "readBatches", "convert"];
const STREAM: readonly Call[] = ["decodeStream"];
const FILES: readonly Call[] = ["readBatches", "convert"];
const CONVERT: readonly Call[] = ["convert"];

const ALL_FRAMINGS = [...FRAMINGS, ...CONTAINER_FRAMINGS];
const COUNT = wholeNumber(1, 2 ** 31 - 1);
export const PATHS: Rule = anyOf("a path or a list of paths", NAME, STRINGS);
/** By its shape, since the class is loaded only after the workers have been started. */
const SCHEMA: Rule = { expected: "a Schema", accepts: (value) => "toDescriptorSet" in Object(value) };
const SIGNAL: Rule = { expected: "an AbortSignal", accepts: (value) => value instanceof AbortSignal };
const SHARD: Rule = {
  expected: "i/n with i from 0 to n - 1, as in 0/4",
  accepts: (value) => typeof value === "string" && parseShard(value) !== undefined,
};
const FRAMING_NAMES = [...ALL_FRAMINGS, "field:<n>"].join(", ");
const FRAMING: Rule = anyOf(`one of auto, ${FRAMING_NAMES}`, oneOf(["auto", ...ALL_FRAMINGS]), {
  expected: "field:<n>",
  accepts: (value) => typeof value === "string" && isFieldFraming(value),
});
const SCHEMA_IDS: Rule = {
  expected: 'an id, several of them as in 7,8, or "any"',
  accepts: (value) => parseSchemaIds(value) !== undefined,
};

export const OPTIONS: Readonly<Record<OptionName, OptionEntry>> = {
  // The fingerprint has the content of the inputs and the schema, and the type's full name, whatever they were called.
  inputs: { rule: PATHS, takenBy: CONVERT, decides: "nothing" },
  schema: {
    rule: anyOf("a path, a list of paths or a Schema", PATHS, SCHEMA),
    takenBy: FILES,
    decides: "nothing",
    flag: {
      short: "s",
      value: "path",
      parse: "list",
      group: "Schema",
      help: "a .proto file, a folder of them or a descriptor set",
    },
  },
  importPaths: {
    rule: STRINGS,
    takenBy: FILES,
    decides: "nothing",
    flag: {
      name: "import-path",
      short: "I",
      value: "folder",
      parse: "list",
      group: "Schema",
      help: "where to look for imports",
    },
  },
  message: {
    rule: anyOf("a name or a descriptor", NAME, OBJECT),
    takenBy: FILES,
    decides: "nothing",
    flag: {
      short: "m",
      value: "type",
      group: "Schema",
      help: "the type of a record: its full name, or a short one that is unique",
    },
  },

  fields: {
    rule: STRINGS,
    takenBy: FILES,
    decides: "rows",
    flag: {
      name: "field",
      short: "f",
      value: "path",
      parse: "list",
      group: "Rows and columns",
      help: "a column: a path or an expression (default: all)",
    },
  },
  rows: {
    rule: NAME,
    takenBy: FILES,
    decides: "rows",
    flag: {
      value: "path",
      group: "Rows and columns",
      help: "one row for each value of this repeated field or message",
    },
  },
  where: {
    rule: anyOf("a condition or a list of conditions", STRING, STRINGS),
    takenBy: FILES,
    decides: "rows",
    flag: {
      value: "condition",
      parse: "list",
      group: "Rows and columns",
      help: "keep only the rows for which it is true",
    },
  },
  limit: {
    rule: wholeNumber(0, Number.MAX_SAFE_INTEGER),
    takenBy: ALL,
    decides: "nothing",
    flag: { short: "n", value: "count", parse: "number", group: "Rows and columns", help: "stop after this many rows" },
  },
  scalars: {
    rule: BOOLEAN,
    takenBy: FILES,
    decides: "rows",
    flag: { group: "Rows and columns", help: "make tf.Example features plain columns and text where the data allows" },
  },
  withSource: {
    rule: BOOLEAN,
    takenBy: ALL,
    decides: "rows",
    flag: { group: "Rows and columns", help: "add the columns _file, _record and _offset" },
  },
  prune: {
    rule: BOOLEAN,
    takenBy: FILES,
    decides: "rows",
    flag: { group: "Rows and columns", help: "leave out columns that no record has" },
  },
  discoverRecords: { rule: COUNT, takenBy: FILES, decides: "rows" },

  framing: {
    rule: FRAMING,
    takenBy: ALL,
    decides: "rows",
    omitted: "auto",
    flag: { value: "name", group: "Input", help: `how records are set apart: auto (default), ${FRAMING_NAMES}` },
  },
  skipBytes: {
    rule: wholeNumber(0, 2 ** 16),
    takenBy: ALL,
    decides: "rows",
    flag: { value: "n", parse: "number", group: "Input", help: "each record starts with a header of this size" },
  },
  column: {
    rule: NAME,
    takenBy: FILES,
    decides: "rows",
    flag: {
      value: "name",
      group: "Input",
      help: "the column of a Parquet, Arrow, CSV or JSONL table that holds the records",
    },
  },
  confluent: {
    rule: BOOLEAN,
    takenBy: ALL,
    decides: "rows",
    flag: { group: "Input", help: "each record starts with a Confluent Schema Registry header" },
  },
  schemaId: {
    rule: SCHEMA_IDS,
    takenBy: ALL,
    decides: "rows",
    flag: { value: "ids", group: "Input", help: "the Confluent schema ids that are of this type, as in 7,8, or any" },
  },
  file: { rule: STRING, takenBy: STREAM, decides: "nothing" },
  exclude: {
    rule: anyOf("a glob or a list of globs", NAME, STRINGS),
    takenBy: ALL,
    decides: "rows",
    flag: {
      value: "glob",
      parse: "list",
      group: "Input",
      help: "leave out these files of a folder, glob or archive",
    },
  },
  compression: {
    rule: oneOf(["auto", "none", ...COMPRESSIONS]),
    takenBy: ALL,
    decides: "rows",
    omitted: "auto",
    flag: {
      value: "name",
      group: "Input",
      help: `how inputs are compressed: auto (default), none, ${COMPRESSIONS.join(", ")}`,
    },
  },
  decompressors: { rule: OBJECT, takenBy: STREAM, decides: "nothing" },

  onError: {
    rule: oneOf(["fail", "skip"]),
    takenBy: ALL,
    decides: "rows",
    omitted: "fail",
    flag: { value: "action", group: "Bad data", help: "what a bad record does: fail (default) or skip" },
  },
  rejects: {
    rule: NAME,
    takenBy: CONVERT,
    decides: "nothing",
    flag: {
      value: "file",
      group: "Bad data",
      help: "skip bad records, and keep their place, reason and bytes here, as JSONL",
    },
  },
  trustLengths: {
    rule: BOOLEAN,
    takenBy: ALL,
    decides: "skipped rows",
    flag: { group: "Bad data", help: "take every length as right, and runs of zeros as empty records" },
  },
  allowUnknown: {
    rule: BOOLEAN,
    takenBy: ALL,
    decides: "skipped rows",
    flag: { group: "Bad data", help: "go on when a field has another wire type, or nearly all bytes are unknown" },
  },
  allowEmpty: {
    rule: BOOLEAN,
    takenBy: CONVERT,
    decides: "nothing",
    flag: { group: "Bad data", help: "write a table with no rows even if every record is rejected or a pipe is empty" },
  },

  output: {
    rule: NAME,
    takenBy: CONVERT,
    decides: "nothing",
    flag: {
      short: "o",
      value: "path",
      group: "Output",
      help: "a file, or a folder/ for part files (default: standard output)",
    },
  },
  to: {
    rule: oneOf(FORMAT_NAMES),
    takenBy: CONVERT,
    decides: "output",
    flag: {
      value: "format",
      group: "Output",
      help: `${FORMAT_NAMES.join(", ")} (default: by the output's extension, else jsonl)`,
    },
  },
  enums: {
    rule: oneOf(ENUM_CHOICES),
    takenBy: CONVERT,
    decides: "output",
    omitted: "name",
    flag: { value: "as", group: "Output", help: "how enums are written: name (default) or number" },
  },
  timestamps: {
    rule: oneOf(TIMESTAMP_CHOICES),
    takenBy: CONVERT,
    decides: "output",
    omitted: "ns",
    flag: { value: "as", group: "Output", help: "how Arrow and Parquet hold times: auto (default), ns, us or struct" },
  },
  codec: {
    rule: oneOf(CODEC_CHOICES),
    takenBy: CONVERT,
    decides: "output",
    omitted: "snappy",
    flag: { value: "name", group: "Output", help: "how Parquet is compressed: snappy (default), zstd or none" },
  },
  rawCsv: {
    rule: BOOLEAN,
    takenBy: CONVERT,
    decides: "output",
    flag: { group: "Output", help: "do not guard CSV cells that a spreadsheet would run as formulas" },
  },
  schemaOnly: {
    rule: BOOLEAN,
    takenBy: CONVERT,
    decides: "nothing",
    flag: { group: "Output", help: "write the columns with no rows" },
  },
  explain: {
    rule: BOOLEAN,
    takenBy: CONVERT,
    decides: "nothing",
    flag: { group: "Output", help: "print the plan and the generated code, and convert nothing" },
  },

  threads: {
    rule: wholeNumber(1, 256),
    takenBy: FILES,
    decides: "nothing",
    flag: {
      value: "n",
      parse: "number",
      group: "Large jobs",
      help: "how many threads work (default: as many as help)",
    },
  },
  shard: {
    rule: SHARD,
    takenBy: FILES,
    decides: "nothing",
    flag: { value: "i/n", group: "Large jobs", help: "convert only shard i of n, counted from 0" },
  },
  partSize: {
    rule: wholeNumber(1, 2 ** 20),
    takenBy: CONVERT,
    decides: "nothing",
    flag: {
      value: "MB",
      parse: "number",
      group: "Large jobs",
      help: "how much input makes one part of a dataset (default: 64)",
    },
  },
  firstPass: {
    rule: NAME,
    takenBy: FILES,
    decides: "nothing",
    flag: {
      value: "file",
      group: "Large jobs",
      help: "keep what pruning or feature discovery finds here, or reuse it",
    },
  },
  batchRows: { rule: COUNT, takenBy: ALL, decides: "nothing" },
  batchBytes: { rule: wholeNumber(1, Number.MAX_SAFE_INTEGER), takenBy: STREAM, decides: "nothing" },

  signal: { rule: SIGNAL, takenBy: ALL, decides: "nothing" },
  onNotice: { rule: FUNCTION, takenBy: FILES, decides: "nothing" },
  onProgress: { rule: FUNCTION, takenBy: FILES, decides: "nothing" },
  onFraming: { rule: FUNCTION, takenBy: STREAM, decides: "nothing" },
  onReject: { rule: FUNCTION, takenBy: STREAM, decides: "nothing" },
  onWarning: { rule: FUNCTION, takenBy: STREAM, decides: "nothing" },
};

export const OPTION_NAMES = Object.keys(OPTIONS) as readonly OptionName[];

/** The long name of an option's flag, without its dashes. A fingerprint's keys are made of it, flag or no flag. */
export function longName(name: OptionName): string {
  return OPTIONS[name].flag?.name ?? name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}

/** Refuses an option that the call does not take, a value of the wrong kind, and options that contradict each other. */
export function checkCallOptions(call: Call, options: AllOptions): void {
  const taken = OPTION_NAMES.filter((name) => OPTIONS[name].takenBy.includes(call));
  checkOptions(call, options, Object.fromEntries(taken.map((name) => [name, OPTIONS[name].rule])) as Rules<AllOptions>);
  if (options.rejects !== undefined && options.onError === "fail") {
    const advice = [{ purpose: "To skip them", options: { onError: "skip" } }];
    throw new WirecolError("argument", "A file of rejects keeps the records that are skipped.", {}, { advice });
  }
  if (options.column !== undefined && !["auto", "base64", "hex"].includes(options.framing ?? "auto")) {
    const reason = "Each cell of a column is one record, so its framing can only say that it is base64 or hex.";
    throw new WirecolError("argument", reason);
  }
  if (options.schemaId !== undefined && !options.confluent) {
    const advice = [{ purpose: "To read such headers", options: { confluent: true } }];
    throw new WirecolError("argument", "Only Confluent headers have a schema id.", {}, { advice });
  }
}
