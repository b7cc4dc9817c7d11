/** The command's bundle has the result of this file in its place, which saves each thread about 10 ms. */
import type { TextProgram } from "../../spelling/program.ts";
import { encodeModule } from "../../wasm/encode.ts";
import { buildTables } from "./tables.ts";
import { buildWriterModule } from "./values.ts";

/** The writer is the same for every schema. */
export function writerProgram(): TextProgram {
  const module = buildWriterModule();
  return { code: encodeModule(module), tables: buildTables(module.vectors) };
}
