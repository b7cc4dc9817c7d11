/** What the emitters share while they write one function. */
import type { LookupNode, MessagePlan, StructNode } from "../plan/plan.ts";
import type { I32, Local, Statement } from "../wasm/code.ts";
import { ret, when } from "../wasm/control.ts";
import type { Arguments, NewLocal } from "../wasm/module.ts";
import { i32 } from "../wasm/numeric.ts";
import type { Node } from "./image.ts";
import { NodeRecord } from "./layout.ts";
import type { Program, Routine } from "./program.ts";
import type { Runtime } from "./runtime/interface.ts";
import { type VarintTemporaries, varintTemporaries } from "./varint.ts";

/** A routine reads the bytes from `pos` to `end` into `row` of the nodes at `base`. */
export const ROUTINE_PARAMS = { pos: "i32", end: "i32", row: "i32", base: "i32" } as const;

/** The module being written. */
export interface Unit {
  readonly program: Program;
  readonly runtime: Runtime;
  /** Fields hold messages, which hold fields. The emitters of fields get those of messages from here. */
  readonly routines: {
    readMessage(frame: Frame, node: StructNode, start: I32, end: I32, row: I32): Statement;
    checkRoutine(message: MessagePlan): Routine;
    entryRoutine(entry: MessagePlan): Routine;
    lookupRoutine(frame: Frame, node: LookupNode): Routine;
  };
  /** A routine is written once, however often it is called. In a lazy program, `slot` may pick another in its place. */
  call(routine: Routine, args: Arguments<typeof ROUTINE_PARAMS>, slot?: I32): I32;
}

/** Locals that hold nothing from one field to the next, so that messages read in place can share them. */
export interface Temporaries extends VarintTemporaries {
  readonly low: Local<"v128">;
  readonly high: Local<"v128">;
  readonly value32: Local<"i32">;
  readonly value64: Local<"i64">;
  readonly slot: Local<"i32">;
  readonly count: Local<"i32">;
  readonly length: Local<"i32">;
  readonly nonAscii: Local<"i32">;
}

/** A function, and where in the plan its code stands. */
export interface Frame {
  readonly unit: Unit;
  readonly local: NewLocal;
  readonly temporaries: Temporaries;
  /** `base` holds the address of the record that, in the plan that the code is written from, lies at `origin`. */
  readonly base: I32;
  readonly origin: number;
  readonly row: I32;
  /** How many messages lie between the record and the fields being read. */
  readonly depth: I32;
  /** Whether small sub-messages are read in place. */
  readonly inlines: boolean;
  /** Whether the code serves several fields of a wide message, whose sub-messages may differ in shape. */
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

/** Calls a routine, and passes on its fault. */
export function callOrFail(
  { unit }: Frame,
  routine: Routine,
  args: Arguments<typeof ROUTINE_PARAMS>,
  slot?: I32,
): Statement {
  return when(i32.eqz(unit.call(routine, args, slot)), ret(0));
}
