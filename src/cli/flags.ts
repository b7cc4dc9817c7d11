import { type Command, InvalidArgumentError, Option } from "commander";
import { FRAMINGS } from "../framing/types.ts";
import type { ReadOptions } from "../node/options.ts";
import { printNotice } from "./terminal.ts";

/** The values of the flags in this file, as commander hands them to an action. */
export type InputFlags = Omit<ReadOptions, "schema" | "importPaths" | "fields"> & {
  readonly schema?: string[];
  readonly importPath?: string[];
  readonly field?: string[];
};

/** `-s`, `-I` and `-m`. */
export function addSchemaFlags(command: Command): Command {
  return command
    .option("-s, --schema <path>", "a .proto file, a folder of them or a descriptor set; repeatable", collect)
    .option("-I, --import-path <folder>", "where to look for imports; repeatable", collect)
    .option("-m, --message <type>", "the type of a record: its full name, or a short one that is unique");
}

/** `-f` and `--rows`. */
export function addSelectionFlags(command: Command): Command {
  return command
    .option("-f, --field <path>", "a column, as in 'user.country as country'; repeatable (default: all)", collect)
    .option("--rows <path>", "one row for each element of this repeated field");
}

/** `--framing` and `--confluent`. */
export function addFramingFlags(command: Command): Command {
  return command
    .addOption(choice("--framing <name>", "how records are set apart", ["auto", ...FRAMINGS]))
    .option("--confluent", "each record starts with a Confluent Schema Registry header");
}

/** All that decides which rows and columns are read: the flags above, and those for bad and unknown data. */
export function addInputFlags(command: Command): Command {
  return addFramingFlags(addSelectionFlags(addSchemaFlags(command)))
    .addOption(choice("--on-error <action>", "what a bad record does", ["fail", "skip"]))
    .option("--allow-unknown", "go on when nearly all bytes are unknown to the schema")
    .option("--with-source", "add the columns _file, _record and _offset")
    .option("--prune", "leave out columns that no record has");
}

/** The flags under the names that `wirecol/node` gives them, with its notices going to standard error. */
export function toOptions<Flags extends InputFlags>(flags: Flags): Omit<Flags, "importPath" | "field"> & ReadOptions {
  const { importPath, field, ...rest } = flags;
  return { ...rest, importPaths: importPath, fields: field, onNotice: printNotice };
}

/** A flag with a fixed set of values, of which the library takes the first by default. */
export function choice(flags: string, description: string, values: readonly string[]): Option {
  return new Option(flags, `${description} (default: ${values[0]})`).choices(values);
}

/** Parses the value of a flag that counts something. */
export function wholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}

/** The end of a help page, for `addHelpText("after", ...)`: command lines keyed by what they do. */
export function examples(lines: Readonly<Record<string, string>>): string {
  const blocks = Object.entries(lines).map(([purpose, line]) => `  # ${purpose}\n  ${line}`);
  return `\nExamples:\n${blocks.join("\n\n")}`;
}

/** Gathers the values of a flag that can be repeated. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
