/** What the emitters share while they write one function. */
import type { LookupNode, MessagePlan, StructNode } from "../plan/plan.ts";
import type { I32, Local, Statement } from "../wasm/code.ts";
import { ret, when } from "../wasm/control.ts";
import type { Arguments, Locals, NewLocal } from "../wasm/module.ts";
import { i32 } from "../wasm/numeric.ts";
import type { Node } from "./image.ts";
import { NodeRecord } from "./node-record.ts";
import type { Program } from "./program.ts";
import type { Runtime } from "./runtime/interface.ts";
import { type VarintTemporaries, varintTemporaries } from "./varint.ts";

/** A routine reads the bytes from `pos` to `end` into `row` of the nodes at `base`. */
export const ROUTINE_PARAMS = { pos: "i32", end: "i32", row: "i32", base: "i32" } as const;

/** A function that reads or checks one message, and returns 0 after a fault. */
export interface Routine {
  /** Routines of the same name are the same. */
  readonly name: string;
  body(unit: Unit, params: Locals<typeof ROUTINE_PARAMS>, local: NewLocal): Statement;
}

/** The compilation unit: the module being written. */
export interface Unit {
  readonly program: Program;
  readonly runtime: Runtime;
  /** The emitters of messages and of fields call each other. Passing these in avoids a circle of imports. */
  readonly routines: {
    readMessage(frame: Frame, node: StructNode, start: I32, end: I32, row: I32): Statement;
    readKey(frame: Frame, entry: StructNode, start: I32, end: I32, row: I32): Statement;
    checkRoutine(message: MessagePlan): Routine;
    entryRoutine(entry: MessagePlan): Routine;
    lookupRoutine(frame: Frame, node: LookupNode): Routine;
  };
  /**
   * Emits a call, and the routine itself the first time. In a lazy program, `slot` can choose the callee at run time.
   */
  call(routine: Routine, args: Arguments<typeof ROUTINE_PARAMS>, slot?: I32): I32;
}

/** Locals that hold nothing from one field to the next, so that inlined messages can share them. */
export interface Temporaries extends VarintTemporaries {
  readonly low: Local<"v128">;
  readonly high: Local<"v128">;
  readonly seen: Local<"v128">;
  readonly value32: Local<"i32">;
  readonly value64: Local<"i64">;
  readonly slot: Local<"i32">;
  readonly count: Local<"i32">;
  readonly length: Local<"i32">;
  readonly nonAscii: Local<"i32">;
}

/** The function being written, and the place in the plan that its code is for. */
export interface Frame {
  readonly unit: Unit;
  readonly local: NewLocal;
  readonly temporaries: Temporaries;
  /** At run time, `base` holds the address of a node. `origin` is that of the node that the code is written from. */
  readonly base: I32;
  readonly origin: number;
  readonly row: I32;
  /** How many messages lie between the record and the fields being read. */
  readonly depth: I32;
  /** Whether small sub-messages are inlined. */
  readonly inlines: boolean;
  /** Whether the code serves several fields of a wide message, whose sub-messages may differ in pattern. */
  readonly isShared: boolean;
}

export function newFrame(unit: Unit, local: NewLocal, place: Pick<Frame, "base" | "origin" | "row" | "depth">): Frame {
  const [value32, slot, count, length, nonAscii] = Array.from({ length: 5 }, (): Local<"i32"> => local("i32"));
  const own = {
    value32,
    value64: local("i64"),
    slot,
    count,
    length,
    nonAscii,
    low: local("v128"),
    high: local("v128"),
    seen: local("v128"),
  };
  return {
    unit,
    local,
    temporaries: { ...varintTemporaries(local), ...own },
    ...place,
    inlines: true,
    isShared: false,
  };
}

export function recordOf({ unit, base, origin }: Frame, node: Node): NodeRecord {
  return new NodeRecord(base, unit.program.image.address(node) - origin);
}

/** Calls a routine, and returns 0 from this function if it reports a fault. */
export function callOrFail(
  { unit }: Frame,
  routine: Routine,
  args: Arguments<typeof ROUTINE_PARAMS>,
  slot?: I32,
): Statement {
  return when(i32.eqz(unit.call(routine, args, slot)), ret(0));
}
