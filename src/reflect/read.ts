import { WirecolError } from "../errors.ts";
import type { FieldModel, MessageModel } from "../schema/model.ts";
import { Action, type Visitor, Walk } from "../schema/walk.ts";
import { MessageValue } from "./message.ts";

/** Parses a message in full. The spans of the result index `bytes`. */
export function readMessage(
  model: MessageModel,
  bytes: Uint8Array,
  start: number = 0,
  end: number = bytes.length,
): MessageValue {
  const message = new MessageValue(model);
  const walk = new Walk(new TreeBuilder(message));
  walk.run(model, bytes, start, end);
  const { fault } = walk;
  if (fault) throw new WirecolError("data", fault.reason, fault);
  return message;
}

class TreeBuilder implements Visitor {
  /** The messages that are being read, by depth. */
  readonly #open: MessageValue[];

  constructor(root: MessageValue) {
    this.#open = [root];
  }

  field(walk: Walk): Action {
    const { field, depth, start, end } = walk;
    const message = this.#open[depth];
    if (!field) message.addUnknown(0, walk.fieldStart, walk.fieldEnd);
    else if (field.message) {
      // Unlike the occurrences of a field, the items of a MessageSet do not merge.
      if (message.model.isMessageSet) message.remove(field);
      this.#open[depth + 1] = message.addMessage(field);
    } else if (start < end || !field.packable) message.addSpan(field, start, end);
    return Action.READ;
  }

  undeclared({ field, depth, number }: Walk, start: number, end: number): void {
    this.#open[depth].cutFromLastSpan(field as FieldModel, start, end);
    this.#open[depth].addUnknown(number, start, end);
  }
}
