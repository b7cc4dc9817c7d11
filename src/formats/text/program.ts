/** The command's bundle has the result of this file in its place, which saves each thread about 10 ms. */
import { encodeModule } from "../../wasm/encode.ts";
import { buildTables } from "./tables.ts";
import { buildWriterModule } from "./values.ts";

/** The writer's WebAssembly module, and the constant start of its memory. Both are the same for every schema. */
export interface WriterProgram {
  readonly code: Uint8Array<ArrayBuffer>;
  readonly tables: Uint8Array;
}

export function writerProgram(): WriterProgram {
  const module = buildWriterModule();
  return { code: encodeModule(module), tables: buildTables(module.vectors) };
}
