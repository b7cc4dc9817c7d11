import type { Command } from "commander";
import { OPTION_NAMES, OPTIONS } from "../pipeline/option-table.ts";
import type { ConvertFlags } from "./command-flags.ts";
import { addFlags, examples, PATH_HELP } from "./flags.ts";

export function declareConvert(program: Command): void {
  const command = program
    .command("convert")
    .description("convert records to Parquet, Arrow, JSONL or CSV")
    .argument("[inputs...]", "files, folders, globs, or - for standard input");
  addFlags(
    command,
    OPTION_NAMES.filter((name) => OPTIONS[name].takenBy.includes("convert")),
  )
    .option("-q, --quiet", "print only warnings and errors")
    .addHelpText("after", PATH_HELP)
    .addHelpText(
      "after",
      examples({
        "All fields to Parquet": "wirecol convert orders.bin -s shop.proto -m Order -o orders.parquet",
        "One row for each item, with its order's id":
          "wirecol convert orders.bin -s shop.proto -m Order --rows items \\\n    -f '/id as order' -f sku -f price --to csv",
        "Only some rows, with a computed column":
          "wirecol convert orders.bin -s shop.proto -m Order -f id \\\n    -f 'date(placed_at) as day' --where \"status = 'PAID'\" --to csv",
        "tf.Example files need no schema": "wirecol convert 'train-*.tfrecord.gz' -o train.parquet",
        "A folder to a dataset, keeping the bad records aside":
          "wirecol convert logs/ -s protos/ -m Event -o table/ \\\n    --on-error skip --rejects bad.jsonl",
      }),
    )
    .action(async (inputs: string[], flags: ConvertFlags) => (await import("./convert-run.ts")).run(inputs, flags));
}
