import { WirecolError } from "../errors.ts";
import type { FieldModel, MessageModel } from "../schema/model.ts";
import { Action, type Visitor, Walk } from "../schema/walk.ts";
import { MessageValue } from "./message.ts";

/** Parses messages into trees. */
export class MessageReader implements Visitor {
  /** The messages that are being read, by depth. */
  readonly #open: MessageValue[] = [];
  readonly #walk = new Walk(this);

  /** The spans of the result index `bytes`. */
  read(model: MessageModel, bytes: Uint8Array): MessageValue {
    const message = new MessageValue(model);
    this.#open[0] = message;
    this.#walk.run(model, bytes);
    const { fault } = this.#walk;
    if (fault) throw new WirecolError("data", fault.reason, fault);
    return message;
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
