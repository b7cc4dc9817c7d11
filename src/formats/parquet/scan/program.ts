import { encodeModule } from "../../../wasm/encode.ts";
import { ModuleBuilder } from "../../../wasm/module.ts";
import { emitBounds } from "./bounds-code.ts";
import { emitIntern } from "./intern-code.ts";
import { emitPresent } from "./present-code.ts";
import { emitSampling } from "./sample-code.ts";

/** The scanner's module. It is the same for every schema, so bundle.js gives the command its bytes instead. */
export function scannerProgram(): Uint8Array<ArrayBuffer> {
  const module = new ModuleBuilder();
  emitPresent(module);
  emitBounds(module);
  emitSampling(module);
  emitIntern(module);
  return encodeModule(module);
}
