import { type Command, Option } from "commander";
import type { ConvertOptions } from "../node/options.ts";
import { addInputFlags, choice, examples, type InputFlags, wholeNumber } from "./flags.ts";

export type ConvertFlags = InputFlags &
  Omit<ConvertOptions, "inputs" | keyof InputFlags> & { readonly quiet?: boolean };

export function declareConvert(program: Command): void {
  const command = program
    .command("convert")
    .description("convert records to Parquet, Arrow, JSONL or CSV")
    .argument("[inputs...]", "files, folders, globs, or - for standard input");
  addInputFlags(command)
    .option("-o, --output <path>", "a file, or a folder/ for part files (default: standard output)")
    .addOption(
      new Option("--to <format>", "the format (default: by the output's extension, else jsonl)").choices([
        "parquet",
        "arrow",
        "arrows",
        "jsonl",
        "csv",
      ]),
    )
    .option("--rejects <file>", "keep each skipped record's place, reason and bytes here, as JSONL")
    .option("--trust-lengths", "when skipping, take the length of a malformed record as right")
    .addOption(choice("--enums <as>", "how enums are written", ["name", "number"]))
    .addOption(choice("--timestamps <as>", "how Arrow and Parquet hold times", ["ns", "us", "struct"]))
    .option("--raw-csv", "do not guard CSV cells that a spreadsheet would run as formulas")
    .option("--threads <n>", "how many threads work (default: as many as help)", wholeNumber)
    .option("--shard <i/n>", "convert only share i of n, counted from 0")
    .option("--part-size <MB>", "how much input makes one part of a dataset (default: 64)", wholeNumber)
    .option("--first-pass <file>", "keep what --prune or feature discovery finds here, or reuse it")
    .option("--schema-only", "write the columns with no rows")
    .option("--explain", "print the plan and the generated code, and convert nothing")
    .option("-q, --quiet", "print only warnings and errors")
    .addHelpText(
      "after",
      examples({
        "All fields to Parquet": "wirecol convert orders.bin -s shop.proto -m Order -o orders.parquet",
        "One row for each item, with its order's id":
          "wirecol convert orders.bin -s shop.proto -m Order --rows items \\\n    -f '/id as order' -f sku -f price --to csv",
        "tf.Example files need no schema": "wirecol convert 'train-*.tfrecord.gz' -o train.parquet",
        "A folder to a dataset, keeping the bad records aside":
          "wirecol convert logs/ -s protos/ -m Event -o table/ \\\n    --on-error skip --rejects bad.jsonl",
      }),
    )
    .action(async (inputs: string[], flags: ConvertFlags) => (await import("./convert-run.ts")).run(inputs, flags));
}
