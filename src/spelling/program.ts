/** The command's bundle has the result of this file in its place. */
import { encodeModule } from "../wasm/encode.ts";
import { buildSpellerModule } from "./exports.ts";
import { SpellerAddress } from "./memory-map.ts";
import { buildSpellingTables, storeEscapes } from "./tables.ts";

/** A WebAssembly module, and the constant start of its memory. */
export interface TextProgram {
  readonly code: Uint8Array<ArrayBuffer>;
  readonly tables: Uint8Array;
}

export function spellerProgram(): TextProgram {
  const module = buildSpellerModule();
  const tables = new Uint8Array(SpellerAddress.singleValue);
  tables.set(buildSpellingTables(module.vectors));
  storeEscapes(tables, SpellerAddress.jsonEscapes, (character) => JSON.stringify(character).slice(1, -1));
  return { code: encodeModule(module), tables };
}
