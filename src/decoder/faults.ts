/** Turns the code and offset that the generated code reports into a message and a field path. */
import type { DescMessage } from "@bufbuild/protobuf";
import type { RecordError } from "../columns/batch.ts";
import { declaredField, modelOf } from "../schema/model.ts";
import type { Schema } from "../schema/schema.ts";
import { Action, joinPath, type Visitor, Walk } from "../schema/walk.ts";
import { Fault, faultReason } from "../wire/fault.ts";

export interface RecordFault {
  readonly record: number;
  readonly fault: Fault;
  readonly offset: number;
}

/**
 * The walk words the fault, so that every command says the same of it. The generated code may also have read past the
 * end of a cut field, which makes its own code depend on the next record.
 */
export function describeFault(
  schema: Schema,
  message: DescMessage,
  bytes: Uint8Array,
  { record, fault, offset }: RecordFault,
): RecordError {
  const locator = new Locator(offset, fault === Fault.DEPTH);
  const walk = new Walk(locator, { strictWireTypes: fault === Fault.WIRE_TYPE });
  walk.run(modelOf(schema, message), bytes);
  const found = walk.fault;
  if (found && found.offset <= offset) return { record, offset: found.offset, path: found.path, message: found.reason };
  // The decoder has read a `bytes` field as a message, which the walk does not look into.
  return { record, offset, path: joinPath(locator.steps), message: faultReason(fault) };
}

/** Reads only the fields around an offset. The decoder may have skipped the others, with any faults in them. */
class Locator implements Visitor {
  readonly steps: (string | number)[] = [];
  readonly #offset: number;
  /** A message that is too deep is reported where its payload starts, which for an empty one is also its end. */
  readonly #includesEnd: boolean;

  constructor(offset: number, includesEnd: boolean) {
    this.#offset = offset;
    this.#includesEnd = includesEnd;
  }

  field({ type, number, field, fieldStart, fieldEnd, depth }: Walk): Action {
    if (fieldStart > this.#offset) return Action.STOP;
    if (fieldEnd < this.#offset || (fieldEnd === this.#offset && !this.#includesEnd)) return Action.SKIP;
    this.steps.length = depth;
    this.steps.push((field ?? declaredField(type, number))?.name ?? number);
    return Action.READ;
  }
}
