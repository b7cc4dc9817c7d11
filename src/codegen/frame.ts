/** What the emitters share while they write one function. */
import type { LookupNode, MessagePlan, StructNode } from "../plan/plan.ts";
import type { I32, Local, Statement } from "../wasm/code.ts";
import type { Func, NewLocal } from "../wasm/module.ts";
import { type CopyTemporaries, copyTemporaries } from "./bytes.ts";
import type { Image, Node } from "./image.ts";
import { NodeRecord } from "./layout.ts";
import type { Runtime } from "./runtime/interface.ts";
import type { Shapes } from "./shapes.ts";
import { type VarintTemporaries, varintTemporaries } from "./varint.ts";

/** Reads the bytes from `pos` to `end` into `row` of the nodes at `base`. Returns 0 after a fault. */
export const READER_PARAMS = { pos: "i32", end: "i32", row: "i32", base: "i32" } as const;
export type ReaderFunction = Func<typeof READER_PARAMS, "i32">;

/** Looks at the bytes from `pos` to `end`, which lie `depth` messages below the record. Returns 0 after a fault. */
export const CHECKER_PARAMS = { pos: "i32", end: "i32", depth: "i32" } as const;
export type CheckerFunction = Func<typeof CHECKER_PARAMS, "i32">;

/** The module being written. It hands out each function once, however often it is asked. */
export interface Program {
  readonly runtime: Runtime;
  readonly image: Image;
  readonly shapes: Shapes;
  hash(key: Uint8Array): number;
  /** The address of a closed enum's sorted numbers. */
  declaredNumbers(numbers: readonly number[]): number;
  /** Code that reads the fields of a message from `start` to `end` into `row`, in place or by a call. */
  readMessage(frame: Frame, node: StructNode, start: I32, end: I32, row: I32): Statement;
  lookupFunction(node: LookupNode): ReaderFunction;
  checkFunction(typeName: string): CheckerFunction;
  /** Returns 2 for a map entry whose value is not declared, else 1, or 0 after a fault. */
  entryFunction(value: MessagePlan["fields"][number]): CheckerFunction;
}

/** Locals that hold nothing from one field to the next, so that messages read in place can share them. */
export interface Temporaries extends VarintTemporaries, CopyTemporaries {
  readonly value32: Local<"i32">;
  readonly value64: Local<"i64">;
  readonly slot: Local<"i32">;
  readonly count: Local<"i32">;
  readonly length: Local<"i32">;
  readonly nonAscii: Local<"i32">;
}

/** A function, and where in the plan its code stands. */
export interface Frame {
  readonly program: Program;
  readonly local: NewLocal;
  readonly temporaries: Temporaries;
  /** `base` holds the address of the record that, in the plan that the code is written from, lies at `origin`. */
  readonly base: I32;
  readonly origin: number;
  readonly row: I32;
  /** How many messages lie between the record and the fields being read. */
  readonly depth: I32;
}

export function newFrame(
  program: Program,
  local: NewLocal,
  place: Pick<Frame, "base" | "origin" | "row" | "depth">,
): Frame {
  const [value32, slot, count, length, nonAscii] = Array.from({ length: 5 }, (): Local<"i32"> => local("i32"));
  const own = { value32, value64: local("i64"), slot, count, length, nonAscii };
  return { program, local, temporaries: { ...varintTemporaries(local), ...copyTemporaries(local), ...own }, ...place };
}

export function recordOf({ program, base, origin }: Frame, node: Node): NodeRecord {
  return new NodeRecord(base, program.image.address(node) - origin);
}
