import type { Command } from "commander";
import { addSchemaFlags, addSelectionFlags, examples, type InputFlags, wholeNumber } from "./flags.ts";

export type SchemaFlags = Pick<InputFlags, "schema" | "importPath" | "field" | "rows"> & {
  readonly message?: string;
  readonly find?: string;
  readonly depth?: number;
  readonly json?: boolean;
  readonly descriptorSet?: boolean;
};

export function declareSchema(program: Command): void {
  const command = program
    .command("schema")
    .description("list a schema's types, or the columns and paths of one")
    .argument("[schemas...]", ".proto files, folders of them or descriptor sets, as with -s");
  addSelectionFlags(addSchemaFlags(command))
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
        "Find a path in a large schema": "wirecol schema protos/ -m TracePacket --find cpu_id",
      }),
    )
    .action(async (schemas: string[], flags: SchemaFlags) => (await import("./schema-run.ts")).run(schemas, flags));
}
