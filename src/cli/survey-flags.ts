/** The flags that `stats` and `inspect` share. */
import type { Command } from "commander";
import type { OptionName } from "../pipeline/option-table.ts";
import { addFlags, collect, RECORD_FLAGS, SCHEMA_FLAGS, wholeNumber } from "./flags.ts";

export function addSurveyFlags(command: Command, more: readonly OptionName[] = []): Command {
  command
    .argument("[inputs...]", "files, folders, globs, or - for standard input")
    .option("--as <path=type>", "with no schema, overrule a guess, as in 2.1=string; repeatable", collect)
    .option("--depth <n>", "how many levels to show (default: all)", wholeNumber)
    .option("--json", "print JSON");
  return addFlags(command, [...SCHEMA_FLAGS, ...RECORD_FLAGS, ...more]);
}
