import type { Command } from "commander";
import type { InspectFlags } from "./command-flags.ts";
import { examples, wholeNumber } from "./flags.ts";
import { addSurveyFlags } from "./survey-flags.ts";

export function declareInspect(program: Command): void {
  const command = program
    .command("inspect")
    .description("show what a file holds, with no need of a schema")
    .option("--proto [file.proto]", "write a guessed schema (default: to standard output)")
    .option("-n, --records <n>", "how many records to show (default: as many as fit a page)", wholeNumber)
    .option("--all", "show every occurrence of every field, in full, of all records or of -n")
    .option("--at <offset>", "show the fields around this byte", wholeNumber);
  addSurveyFlags(command)
    .addHelpText(
      "after",
      examples({
        "What is this file?": "wirecol inspect unknown.pb",
        "Guess a schema, then convert with it":
          "wirecol inspect unknown.pb --proto guess.proto\n  wirecol convert unknown.pb -s guess.proto -m Record -o unknown.parquet",
        "Field 1 of field 2 is text, and field 3 is zigzag": "wirecol inspect unknown.pb --as 2.1=string --as 3=sint64",
        "With names, at the byte that an error pointed to":
          "wirecol inspect orders.bin -s shop.proto -m Order --at 1234",
      }),
    )
    .action(async (inputs: string[], flags: InspectFlags) => (await import("./inspect-run.ts")).run(inputs, flags));
}
