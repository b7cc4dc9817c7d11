import type { Command } from "commander";
import type { HeadFlags } from "./command-flags.ts";
import { addFlags, examples, PATH_HELP, RECORD_FLAGS, SCHEMA_FLAGS, wholeNumber } from "./flags.ts";

export function declareHead(program: Command): void {
  const command = program
    .command("head")
    .description("show the first ten rows, or -n of them, as a table")
    .argument("[inputs...]", "files, folders, globs, or - for standard input")
    .option("--lines <count>", "the same as -n", wholeNumber)
    .option("-x, --expanded", "one line for each value, so that no column is left out");
  addFlags(command, [
    ...SCHEMA_FLAGS,
    ...RECORD_FLAGS,
    "fields",
    "rows",
    "where",
    "scalars",
    "limit",
    "withSource",
    "prune",
    "onError",
  ])
    .addHelpText("after", PATH_HELP)
    .addHelpText(
      "after",
      examples({
        "The first ten rows": "wirecol head orders.bin -s shop.proto -m Order",
        "Try out paths before converting":
          "wirecol head orders.bin -s shop.proto -m Order --rows items \\\n    -f '/id as order' -f sku -f price",
        "The first rows that pass a filter": "wirecol head orders.bin -s shop.proto -m Order --where 'id > 1002'",
        "All that two records hold": "wirecol head orders.bin -s shop.proto -m Order -n 2 -x",
        "tf.Example files need no schema": "wirecol head train.tfrecord.gz",
      }),
    )
    .action(async (inputs: string[], flags: HeadFlags) => (await import("./head-run.ts")).run(inputs, flags));
}
