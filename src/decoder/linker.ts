import { generateLinked, generateMain, type MainExports } from "../codegen/generate.ts";
import type { Program } from "../codegen/program.ts";
import { RoutineTable } from "../codegen/routine-table.ts";
import { compileModule, instantiate } from "../wasm/host.ts";
import type { Scratch } from "./scratch.ts";

/** Compiles a program's modules, once each, and instantiates them for whichever scratch memory is in use. */
export class ModuleLinker {
  readonly #program: Program;
  readonly #table = new RoutineTable();
  readonly #main: WebAssembly.Module;
  readonly #linked: WebAssembly.Module[] = [];
  readonly #instances = new WeakMap<Scratch, MainExports>();

  constructor(program: Program) {
    this.#program = program;
    this.#main = compileModule(generateMain(program, this.#table));
  }

  exports(scratch: Scratch): MainExports {
    let exports = this.#instances.get(scratch);
    if (!exports) {
      exports = this.#instantiate(scratch);
      this.#instances.set(scratch, exports);
    }
    return exports;
  }

  #instantiate({ runtime, memory }: Scratch): MainExports {
    const program = this.#program;
    const table = new WebAssembly.Table({ element: "anyfunc", initial: program.maxLinked });
    // Runs in the middle of a record, so it must not touch the memory.
    const link = (slot: number): void => {
      const routine = this.#table.routines[slot];
      this.#linked[slot] ??= compileModule(generateLinked(program, this.#table, routine));
      table.set(slot, instantiate<WebAssembly.Exports>(this.#linked[slot], env)[routine.name]);
    };
    const env: WebAssembly.ModuleImports = { ...runtime, memory, table, link };
    const main = instantiate<MainExports>(this.#main, env);
    for (let slot = 0; slot < table.length; slot++) table.set(slot, main.unlinked);
    return main;
  }
}
