import type { Command } from "commander";
import type { SchemaFlags } from "./command-flags.ts";
import { addFlags, examples, SCHEMA_FLAGS, wholeNumber } from "./flags.ts";

export function declareSchema(program: Command): void {
  const command = program
    .command("schema")
    .description("list a schema's types, or the columns and paths of one")
    .argument("[schemas...]", ".proto files, folders of them or descriptor sets, as with -s");
  addFlags(command, [...SCHEMA_FLAGS, "fields", "rows", "where"])
    .option("--find <text>", "list only the types, or with -m the paths, that contain this text, in any case")
    .option(
      "--depth <n>",
      "how many levels to show (default: all, or on a terminal as many as fit 200 lines)",
      wholeNumber,
    )
    .option("--json", "print JSON")
    .option("--descriptor-set", "write the whole schema, with its imports, as one binary descriptor set")
    .addHelpText(
      "after",
      examples({
        "Which types are there?": "wirecol schema shop.proto",
        "The columns of one, with paths for -f": "wirecol schema shop.proto -m Order",
        "The same with a row for each item": "wirecol schema shop.proto -m Order --rows items",
        "The type of an expression": "wirecol schema shop.proto -m Order -f 'items.price * items.quantity'",
        "Find a path in a large schema": "wirecol schema protos/ -m TracePacket --find cpu_id",
      }),
    )
    .action(async (schemas: string[], flags: SchemaFlags) => (await import("./schema-run.ts")).run(schemas, flags));
}
