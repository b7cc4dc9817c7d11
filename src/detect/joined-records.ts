import { WirecolError } from "../errors.ts";
import { fieldFor, type MessageModel } from "../schema/model.ts";
import { FieldCursor, Status } from "../wire/cursor.ts";

/**
 * Watches the top-level fields of what `auto` took for one message. Records that were joined with no frames parse as
 * one message too, in which each overwrites the last: the sign is a singular field that comes again.
 */
export class JoinedRecordsCheck {
  readonly #type: MessageModel;
  readonly #file: string | undefined;
  /** The offset at which each singular field or oneof was first met. It may be shown the same field twice. */
  readonly #firstAt = new Map<object, number>();

  constructor(type: MessageModel, file: string | undefined) {
    this.#type = type;
    this.#file = file;
  }

  add(fieldNumber: number, wireType: number, offset: number): void {
    const field = fieldFor(this.#type, fieldNumber, wireType);
    if (!field || field.repeated) return;
    const member = field.oneof ?? field;
    if (!this.#firstAt.has(member)) this.#firstAt.set(member, offset);
    if (this.#firstAt.get(member) === offset) return;
    const reason =
      `The singular ${field.oneof ? "oneof" : "field"} "${member.name}" occurs again, so this looks like records ` +
      "joined with no framing, which cannot be told apart. Write each after its length.";
    const advice = [{ purpose: "To merge them into one message", options: { framing: "message" } }];
    throw new WirecolError("data", reason, { file: this.#file, offset }, { advice });
  }

  /** Adds the fields that `data` starts with. It lies at `offset` in the input. */
  addAll(data: Uint8Array, offset: number): void {
    if (this.#type.fields.every(({ repeated }) => repeated)) return;
    const cursor = new FieldCursor(data);
    while (cursor.skipField() === Status.OK) this.add(cursor.id, cursor.wireType, offset + cursor.fieldStart);
  }
}
