import { WirecolError } from "../errors.ts";
import { FRAMINGS } from "../framing/types.ts";
import { didYouMean } from "../suggest.ts";
import type { ConvertOptions, ReadOptions } from "./options.ts";
import { parseShard } from "./read/shard.ts";

/** What a value must be, in words and as a test. */
type Rule = readonly [description: string, holds: (value: unknown) => boolean];

const isText = (value: unknown): boolean => typeof value === "string" && value !== "";
const isTexts = (value: unknown): boolean => Array.isArray(value) && value.every((item) => typeof item === "string");
const isObject = (value: unknown): boolean => typeof value === "object" && value !== null;
const oneOf = (...values: string[]): Rule => [
  `one of ${values.join(", ")}`,
  (value) => values.includes(value as string),
];
const upTo = (max: number): Rule => [
  `a whole number from 1 to ${max}`,
  (value) => Number.isInteger(value) && (value as number) >= 1 && (value as number) <= max,
];
const TEXT: Rule = ["a string that is not empty", isText];
const TEXTS: Rule = ["a list of strings", isTexts];
const FLAG: Rule = ["true or false", (value) => typeof value === "boolean"];
const CALLBACK: Rule = ["a function", (value) => typeof value === "function"];

const READ_RULES: Record<keyof ReadOptions, Rule> = {
  schema: ["a path, a list of paths or a Schema", (value) => isText(value) || isTexts(value) || isSchema(value)],
  importPaths: TEXTS,
  message: ["a name or a descriptor", (value) => isText(value) || isObject(value)],
  fields: TEXTS,
  rows: TEXT,
  framing: oneOf("auto", ...FRAMINGS),
  confluent: FLAG,
  onError: oneOf("fail", "skip"),
  trustLengths: FLAG,
  allowUnknown: FLAG,
  withSource: FLAG,
  prune: FLAG,
  threads: upTo(256),
  shard: ['a string such as "0/4"', isText],
  firstPass: TEXT,
  batchRows: upTo(2 ** 31 - 1),
  discoverRecords: upTo(2 ** 31 - 1),
  signal: ["an AbortSignal", (value) => value instanceof AbortSignal],
  onNotice: CALLBACK,
  onProgress: CALLBACK,
};

const CONVERT_RULES: Record<keyof ConvertOptions, Rule> = {
  ...READ_RULES,
  inputs: ["a path or a list of paths", (value) => isText(value) || isTexts(value)],
  output: TEXT,
  to: oneOf("parquet", "arrow", "arrows", "jsonl", "csv"),
  rejects: TEXT,
  enums: oneOf("name", "number"),
  timestamps: oneOf("ns", "us", "struct"),
  rawCsv: FLAG,
  partSize: upTo(2 ** 20),
  schemaOnly: FLAG,
  explain: FLAG,
};

export function checkReadOptions(files: string | readonly string[], options: ReadOptions): void {
  check({ inputs: files }, CONVERT_RULES);
  check(options, READ_RULES);
}

export function checkConvertOptions(options: ConvertOptions): void {
  check(options, CONVERT_RULES);
}

/** A mistyped option would otherwise be ignored, and the result silently not be what was asked for. */
function check(options: ReadOptions | ConvertOptions, rules: Readonly<Record<string, Rule>>): void {
  if (!isObject(options)) throw new WirecolError("argument", "The options must be an object.");
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined) continue;
    if (!Object.hasOwn(rules, name)) {
      throw new WirecolError("argument", `There is no option "${name}".${didYouMean(name, Object.keys(rules))}`);
    }
    const [description, holds] = rules[name];
    if (!holds(value)) throw new WirecolError("argument", `The option "${name}" must be ${description}.`);
  }
  parseShard(options.shard);
}

/** By its shape, since the class is loaded only after the workers have been started. */
function isSchema(value: unknown): boolean {
  return isObject(value) && "toDescriptorSet" in (value as object);
}
