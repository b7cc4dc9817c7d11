import { WirecolError } from "../errors.ts";
import type { DeclaredMessage, FieldModel, MessageModel } from "../schema/model.ts";
import type { WireWriter } from "../wire/writer.ts";
import { MessageTree, NONE, type ParsedMessage } from "./message.ts";
import { MessageReader } from "./read.ts";
import { parseText } from "./text-format.ts";
import { writeMessage } from "./write.ts";

const tree = new MessageTree();

/** Parses a message in full, demands its required fields at every depth, and appends it to `out` in binary. */
export function sanitize(out: WireWriter, model: DeclaredMessage, input: Uint8Array, format: "binary" | "text"): void {
  try {
    const parsed = format === "text" ? parseText(tree, model, input) : parseBinary(model, input);
    const path = missingRequired(model, parsed.message);
    if (path) throw new WirecolError("data", "This required field is missing.", { path });
    writeMessage(out, model, parsed);
  } finally {
    tree.clear();
  }
}

function parseBinary(model: MessageModel, bytes: Uint8Array): ParsedMessage {
  const reader = new MessageReader(tree);
  const message = reader.read(model, bytes, 0, bytes.length, 0);
  if (message === NONE) throw new WirecolError("data", reader.fault.reason, reader.fault);
  return { tree, message, bytes };
}

function missingRequired(model: MessageModel, message: number): string | undefined {
  for (const field of model.fields) if (field.required && tree.find(message, field.number) === NONE) return field.name;
  for (let first = tree.firstField(message); first !== NONE; first = tree.nextField(first)) {
    const field = model.field(tree.number(first)) as FieldModel;
    for (let child = first; field.message && child !== NONE; child = tree.nextValue(child)) {
      const path = missingRequired(field.message, child);
      if (path) return `${field.name}.${path}`;
    }
  }
  return undefined;
}
