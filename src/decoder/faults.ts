/** Turns the code and offset that the generated code reports into a message and a field path. */
import type { DescMessage } from "@bufbuild/protobuf";
import type { Advice } from "../advice.ts";
import type { RecordError } from "../columns/batch.ts";
import { WirecolError } from "../errors.ts";
import { declaredField, modelOf } from "../schema/model.ts";
import type { Schema } from "../schema/schema.ts";
import { Action, joinPath, type Visitor, Walk } from "../schema/walk.ts";
import { FieldCursor, Status } from "../wire/cursor.ts";
import { Fault, faultReason } from "../wire/fault.ts";
import type { BadRecord } from "./engine.ts";
import { describeWrongWireType, WRONG_WIRE_TYPE_ADVICE } from "./wrong-wire-type.ts";

export type RunError = RecordError & { readonly advice?: readonly Advice[] };

export function toDataError(error: RunError): WirecolError {
  return new WirecolError("data", error.message, error, { advice: error.advice });
}

export function describeBadRecord(schema: Schema, message: DescMessage, bytes: Uint8Array, bad: BadRecord): RunError {
  const { record, offset, cause } = bad;
  if (typeof cause === "number") return describeFault(schema, message, bytes, { record, offset, fault: cause });
  const place = describeFault(schema, message, bytes, { record, offset, fault: Fault.WIRE_TYPE });
  return { ...place, message: describeWrongWireType(cause), advice: WRONG_WIRE_TYPE_ADVICE };
}

export interface RecordFault {
  readonly record: number;
  readonly fault: Fault;
  readonly offset: number;
}

/**
 * The walk words the fault, so that every command says the same of it. The generated code may also have read past the
 * end of a cut field, which makes its own code depend on the next record.
 */
function describeFault(
  schema: Schema,
  message: DescMessage,
  bytes: Uint8Array,
  { record, fault, offset }: RecordFault,
): RecordError {
  const walk = fault === Fault.WIRE_TYPE ? strictWalk : lenientWalk;
  locator.aimAt(offset, fault === Fault.DEPTH);
  walk.run(modelOf(schema, message), bytes, lastBoundaryBefore(offset, bytes));
  const found = walk.fault;
  // The walk outlives the record, which may be huge.
  walk.data = NO_BYTES;
  if (found && found.offset <= offset) return { record, offset: found.offset, path: found.path, message: found.reason };
  // The decoder has read a `bytes` field as a message, which the walk does not look into.
  return { record, offset, path: joinPath(locator.steps), message: faultReason(fault) };
}

/** Where the last top-level field that ends before `offset` does. The walk would pass over those too, but more slowly. */
function lastBoundaryBefore(offset: number, bytes: Uint8Array): number {
  const cursor = new FieldCursor(bytes);
  let boundary = 0;
  while (cursor.skipField() === Status.OK && cursor.position < offset) boundary = cursor.position;
  return boundary;
}

/** Reads only the fields around an offset. The decoder may have skipped the others, with any faults in them. */
class Locator implements Visitor {
  private readonly names: (string | number)[] = [];
  private depth = -1;
  private offset = 0;
  /** Fields that end before this are passed over. */
  private minEnd = 0;

  /** A message that is too deep is reported where its payload starts, which for an empty one is also its end. */
  aimAt(offset: number, includesEnd: boolean): void {
    this.depth = -1;
    this.offset = offset;
    this.minEnd = includesEnd ? offset : offset + 1;
  }

  /** The path of the last field that was read. */
  get steps(): (string | number)[] {
    return this.names.slice(0, this.depth + 1);
  }

  field(walk: Walk): Action {
    if (walk.fieldStart > this.offset) return Action.STOP;
    if (walk.fieldEnd < this.minEnd) return Action.SKIP;
    const { type, number, field, depth } = walk;
    this.depth = depth;
    this.names[depth] = (field ?? declaredField(type, number))?.name ?? number;
    return Action.READ;
  }
}

const NO_BYTES = new Uint8Array(0);
const locator = new Locator();
const lenientWalk = new Walk(locator);
const strictWalk = new Walk(locator, { strictWireTypes: true });
