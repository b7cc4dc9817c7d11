import type { Command } from "commander";
import type { SurveyFlags } from "./command-flags.ts";
import { examples } from "./flags.ts";
import { addSurveyFlags } from "./survey-flags.ts";

export function declareStats(program: Command): void {
  const command = program.command("stats").description("show each field's count, share of the bytes and range");
  addSurveyFlags(command, ["rows", "where", "scalars"])
    .addHelpText(
      "after",
      examples({
        "What is in here?": "wirecol stats orders.bin -s shop.proto -m Order",
        "Why is this file so big?": "wirecol stats trace.pftrace -s protos/ -m Trace --depth 2",
        "Only the items that pass a filter":
          "wirecol stats orders.bin -s shop.proto -m Order --rows items \\\n    --where 'price > 5'",
        "With no schema, fields go by number": "wirecol stats unknown.pb",
        "For a script": "wirecol stats orders.bin -s shop.proto -m Order --json | jq .unknownBytes",
      }),
    )
    .action(async (inputs: string[], flags: SurveyFlags) => (await import("./stats-run.ts")).run(inputs, flags));
}
