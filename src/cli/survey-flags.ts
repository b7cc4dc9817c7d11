import type { Command } from "commander";
import { addFramingFlags, addSchemaFlags, collect, type InputFlags, wholeNumber } from "./flags.ts";

export type SurveyFlags = Pick<InputFlags, "schema" | "importPath" | "framing" | "confluent"> & {
  readonly message?: string;
  readonly as?: string[];
  readonly depth?: number;
  readonly json?: boolean;
};

/** The flags of the commands that walk the wire, with a schema or without. */
export function addSurveyFlags(command: Command): Command {
  return addFramingFlags(addSchemaFlags(command))
    .argument("[inputs...]", "files, folders, globs, or - for standard input")
    .option("--as <path=type>", "with no schema, overrule a guess, as in 2.1=string; repeatable", collect)
    .option("--depth <n>", "how many levels to show (default: all)", wholeNumber)
    .option("--json", "print JSON");
}
