#!/usr/bin/env node
import { createRequire } from "node:module";
import { Command } from "commander";
import { declareConvert } from "./convert.ts";
import { ignoreStreamErrors, reportFailure } from "./exit.ts";
import { examples, refuseRepeats } from "./flags.ts";
import { declareHead } from "./head.ts";
import { declareInspect } from "./inspect.ts";
import { withRoomForWebAssembly } from "./restart.ts";
import { declareSchema } from "./schema.ts";
import { declareStats } from "./stats.ts";
import { escapeLines } from "./terminal.ts";

// A command's file holds only its flags and help, and imports its body when it runs: `--help` loads no library.
const { version, description } = createRequire(import.meta.url)("../../package.json") as Record<string, string>;
const program = new Command("wirecol")
  .description(description)
  .version(version)
  .exitOverride()
  .configureOutput({ outputError: (text, write) => write(escapeLines(text)) })
  .showHelpAfterError("(add --help to see the flags and some examples)")
  .addHelpText(
    "after",
    examples({
      "What is in this file?": "wirecol inspect orders.bin",
      "Look at the first rows": "wirecol head orders.bin -s shop.proto -m Order",
      "Convert all of it": "wirecol convert orders.bin -s shop.proto -m Order -o orders.parquet",
    }),
  );

for (const declare of [declareConvert, declareHead, declareStats, declareSchema, declareInspect]) declare(program);
program.commands.forEach(refuseRepeats);

ignoreStreamErrors();
withRoomForWebAssembly(() => program.parseAsync()).catch(reportFailure);
