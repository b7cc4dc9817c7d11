/** The command's bundle has the result of this file in its place. */
import { encodeModule } from "../wasm/encode.ts";
import { SpellingModule } from "./emitters.ts";
import { floatRoutine } from "./floats.ts";
import { unsignedRoutine } from "./integers.ts";
import { buildSpellingTables } from "./tables.ts";
import { durationRoutine, timestampRoutine } from "./times.ts";

/** A WebAssembly module, and the constant start of its memory. */
export interface TextProgram {
  readonly code: Uint8Array<ArrayBuffer>;
  readonly tables: Uint8Array;
}

/** The routines for the values that JavaScript has no spelling of. */
export function spellerProgram(): TextProgram {
  const module = new SpellingModule();
  const unsigned = unsignedRoutine(module);
  module.export(floatRoutine(module, unsigned, "float32"));
  module.export(timestampRoutine(module));
  module.export(durationRoutine(module, unsigned));
  return { code: encodeModule(module), tables: buildSpellingTables(module.vectors) };
}
