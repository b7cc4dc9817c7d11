import { WirecolError } from "../errors.ts";
import type { DeclaredMessage } from "../schema/model.ts";
import type { WireWriter } from "../wire/writer.ts";
import type { MessageValue } from "./message.ts";
import { MessageReader } from "./read.ts";
import { parseText } from "./text-format.ts";
import { writeMessage } from "./write.ts";

/** Parses a message in full, demands its required fields at every depth, and appends it to `out` in binary. */
export function sanitize(out: WireWriter, model: DeclaredMessage, input: Uint8Array, format: "binary" | "text"): void {
  const { message, bytes } =
    format === "text" ? parseText(model, input) : { message: new MessageReader().read(model, input), bytes: input };
  const path = missingRequired(message);
  if (path) throw new WirecolError("data", "This required field is missing.", { path });
  writeMessage(out, message, bytes);
}

function missingRequired(message: MessageValue): string | undefined {
  for (const field of message.model.fields) if (field.required && !message.get(field)) return field.name;
  for (const { field, messages } of message.present) {
    for (const child of messages) {
      const path = missingRequired(child);
      if (path) return `${field.name}.${path}`;
    }
  }
  return undefined;
}
