/** Writes the modules of a plan: the main one, and for a lazy program one for each routine that the data calls. */
import type { I32, Statement } from "../wasm/code.ts";
import { br, increment, ret, when, whileLoop } from "../wasm/control.ts";
import { type Arguments, type Func, ModuleBuilder } from "../wasm/module.ts";
import { i32 } from "../wasm/numeric.ts";
import { printModule } from "../wasm/print.ts";
import { beginCast, finishCast } from "./casts.ts";
import { newFrame, ROUTINE_PARAMS, type Routine, type Unit } from "./frame.ts";
import { lookupRoutine } from "./lookup.ts";
import { beginMask } from "./masks.ts";
import { ENDS_ADDRESS, global, STARTS_ADDRESS, scaled } from "./memory-map.ts";
import { checkRoutine, entryRoutine, readKey, readMessage, readRoutine } from "./messages.ts";
import { NodeRecord } from "./node-record.ts";
import type { Program } from "./program.ts";
import { RoutineTable } from "./routine-table.ts";
import { importRuntime, type Runtime } from "./runtime/interface.ts";
import { prepared, writePayload } from "./writers.ts";

export interface MainExports extends WebAssembly.Exports {
  /**
   * Decodes the chunk's records from `first`, and gives the index at which it stopped: `count`, or that of a bad record
   * (`fault` is then set and the record undone), or the one after the record that took `wideBytes` past `allowance`.
   */
  run(first: number, count: number, allowance: number): number;
  /** What every slot of the table holds at first. It calls the import `link`, which must fill the slot. */
  unlinked(): number;
}

/** A routine in the table is also told its slot, which only `unlinked` needs. */
const LINKED_PARAMS = { ...ROUTINE_PARAMS, slot: "i32" } as const;

export function generateMain(program: Program, table: RoutineTable): ModuleBuilder {
  const unit = new ModuleWriter(program, table);
  const { module } = unit;
  if (program.isLazy) {
    // These come first, so that a message's pattern is its slot.
    for (const node of program.patterns.structs) table.slotOf(readRoutine(program, node));
    const link = module.import("link", { slot: "i32" }, "void");
    const unlinked = unit.exportLinked("unlinked");
    unlinked.define((params) => [link.call(params), ret(unlinked.callThroughTable(params.slot, params))]);
  }
  defineRun(unit, defineRecord(unit));
  return unit.finish();
}

/** A module that exports the routine of one slot under that routine's name. */
export function generateLinked(program: Program, table: RoutineTable, routine: Routine): ModuleBuilder {
  const unit = new ModuleWriter(program, table);
  unit.exportLinked(routine.name).define((params, local) => routine.body(unit, params, local));
  return unit.finish();
}

/** The text of all modules, with each routine that the data could call for. */
export function printProgram(program: Program): string {
  const table = new RoutineTable();
  const texts = [printModule(generateMain(program, table))];
  for (const routine of table.routines) texts.push(printModule(generateLinked(program, table, routine)));
  return texts.join("\n");
}

class ModuleWriter implements Unit {
  readonly module = new ModuleBuilder();
  readonly runtime: Runtime = importRuntime(this.module);
  readonly program: Program;
  readonly routines = { readMessage, readKey, checkRoutine, entryRoutine, lookupRoutine };
  /** Set in a module that calls routines through the table, whose entries have this function's type. */
  #linked: Func<typeof LINKED_PARAMS, "i32"> | undefined;
  readonly #functions = new Map<string, Func<typeof ROUTINE_PARAMS, "i32">>();
  /** Bodies are written from a queue, since types refer to each other in circles and long chains. */
  readonly #unwritten: (() => void)[] = [];
  readonly #table: RoutineTable;

  constructor(program: Program, table: RoutineTable) {
    this.#table = table;
    this.program = program;
  }

  exportLinked(name: string): Func<typeof LINKED_PARAMS, "i32"> {
    this.module.importsTable = true;
    this.#linked = this.module.export(this.module.declare(name, LINKED_PARAMS, "i32"));
    return this.#linked;
  }

  call(routine: Routine, args: Arguments<typeof ROUTINE_PARAMS>, other?: I32): I32 {
    if (!this.#linked) return this.#function(routine).call(args);
    const slot = other ?? this.#table.slotOf(routine);
    return this.#linked.callThroughTable(slot, { ...args, slot });
  }

  finish(): ModuleBuilder {
    for (const write of this.#unwritten) write();
    return this.module;
  }

  #function(routine: Routine): Func<typeof ROUTINE_PARAMS, "i32"> {
    const known = this.#functions.get(routine.name);
    if (known) return known;
    const func = this.module.declare(routine.name, ROUTINE_PARAMS, "i32");
    this.#functions.set(routine.name, func);
    this.#unwritten.push(() => func.define((params, local) => routine.body(this, params, local)));
    return func;
  }
}

type RecordFunction = Func<{ start: "i32"; end: "i32" }, "i32">;

/** Appends one record to the list of records. */
function defineRecord(unit: ModuleWriter): RecordFunction {
  const { image, plan } = unit.program;
  return unit.module.func("record", { start: "i32", end: "i32" }, "i32", ({ start, end }, local): Statement => {
    const frame = newFrame(unit, local, { base: 0, origin: 0, row: 0, depth: -1 });
    return [
      image.casts.map((cast) => beginCast(frame, cast)),
      prepared(frame, writePayload(frame, [plan.root], { start, end, isText: false })),
      image.casts.map((cast) => finishCast(frame, cast)),
      ret(1),
    ];
  });
}

function defineRun({ module, runtime, program }: ModuleWriter, record: RecordFunction): void {
  const { image, plan } = program;
  const records = new NodeRecord(0, image.address(plan.root));
  const params = { index: "i32", count: "i32", allowance: "i32" } as const;
  const run = module.func("run", params, "i32", ({ index, count, allowance }, local) => {
    const unknownBytes = local("i32");
    const bound = (table: number): I32 => i32.load(scaled(index, 4), table);
    const undo = [
      records.word("count").add(-1),
      runtime.clear.call({ node: image.address(plan.root.item), row: records.get("count") }),
      global("unknownBytes").set(unknownBytes),
    ];
    return [
      [global("fault").set(0), global("wideBytes").set(0)],
      whileLoop(i32.and(i32.ltU(index, count), i32.leU(global("wideBytes").get(), allowance)), (stop) => [
        unknownBytes.set(global("unknownBytes").get()),
        program.masks.map((mask) => beginMask(image, mask, index)),
        when(i32.eqz(record.call({ start: bound(STARTS_ADDRESS), end: bound(ENDS_ADDRESS) })), [undo, br(stop)]),
        increment(index),
      ]),
      ret(index),
    ];
  });
  module.export(run);
}
