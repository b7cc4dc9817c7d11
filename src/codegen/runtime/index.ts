import { ret } from "../../wasm/control.ts";
import { encodeModule } from "../../wasm/encode.ts";
import { ModuleBuilder } from "../../wasm/module.ts";
import { hashKey } from "../bytes.ts";
import { defineArena } from "./arena.ts";
import { defineBatch } from "./batch.ts";
import { defineBuffers } from "./buffers.ts";
import { defineClear } from "./clear.ts";
import { defineCopying } from "./copy.ts";
import { declareRuntime } from "./interface.ts";
import { definePacked } from "./packed.ts";
import { definePlaceRecords } from "./records.ts";
import { defineSkipping } from "./skip.ts";
import { defineUnknown } from "./unknown.ts";
import { defineUtf8 } from "./utf8.ts";

/** What the runtime offers the decoder, beside the routines for generated code. */
export interface RuntimeExports extends WebAssembly.Exports {
  begin(top: number, rows: number, hintScale: number): void;
  allocate(count: number, width: number): number;
  placeRecords(count: number, size: number): number;
  measure(): number;
  finish(): void;
  hash(address: number, length: number): number;
}

/** The command's bundle has the result in place of this file, which saves each thread about 10 ms. */
export function runtimeProgram(): Uint8Array<ArrayBuffer> {
  return encodeModule(buildRuntime());
}

/**
 * The module that is the same for every plan. Its imports must throw: `overflow` if a batch is too large, `exhausted`
 * if the memory cannot grow.
 */
function buildRuntime(): ModuleBuilder {
  const module = new ModuleBuilder();
  const runtime = declareRuntime(module);
  const arena = defineArena(module, runtime);
  module.export(arena.allocate);
  defineBatch(module, arena, defineBuffers(module, runtime, arena));
  defineClear(runtime);
  defineCopying(runtime);
  defineSkipping(runtime, defineUnknown(module, runtime));
  defineUtf8(runtime);
  definePacked(runtime);
  definePlaceRecords(module);
  module.export(
    module.func("hash", { address: "i32", length: "i32" }, "i32", ({ address, length }, local) => {
      const hash = local("i32");
      return [hashKey(local, hash, address, length), ret(hash)];
    }),
  );
  return module;
}
