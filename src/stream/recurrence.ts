import { WirecolError } from "../errors.ts";
import type { DeclaredMessage } from "../schema/model.ts";
import { fieldFor } from "../schema/model.ts";
import { FieldCursor, Status } from "../wire/cursor.ts";

/**
 * Watches the top-level fields of what `auto` took for one message. Records that were joined with no frames parse as
 * one message too, in which each overwrites the last: the sign is a singular field that comes again.
 */
export class RecurrenceWatch {
  readonly #layout: DeclaredMessage;
  readonly #file?: string;
  readonly #hints: () => string;
  readonly #seen = new Set<object>();

  constructor(layout: DeclaredMessage, file: string | undefined, hints: () => string) {
    this.#hints = hints;
    this.#layout = layout;
    this.#file = file;
  }

  add(fieldNumber: number, wireType: number, offset: number): void {
    const field = fieldFor(this.#layout, fieldNumber, wireType);
    if (!field || field.repeated) return;
    const slot = field.oneof ?? field;
    if (this.#seen.has(slot)) {
      const reason =
        `The singular ${field.oneof ? "oneof" : "field"} "${slot.name}" occurs again, so this looks like records ` +
        "joined with no framing, which cannot be told apart. Write each after its length (--framing delimited). " +
        "To merge them into one message, use --framing message.";
      throw new WirecolError("data", reason + this.#hints(), { file: this.#file, offset });
    }
    this.#seen.add(slot);
  }

  /** Adds the fields of a message, or of its start. */
  addAll(data: Uint8Array): void {
    const cursor = new FieldCursor(data);
    while (cursor.skipField() === Status.OK) this.add(cursor.id, cursor.wireType, cursor.fieldStart);
  }
}
