import type { DescMessage } from "@bufbuild/protobuf";
import { WirecolError } from "../errors.ts";
import type { Schema } from "../schema/schema.ts";

/** The type of the records when none was named, which only a schema with one type settles. */
export function onlyMessage(schema: Schema): DescMessage {
  const messages = schema.messages();
  if (messages.length === 1) return messages[0];
  const names = messages.map(({ typeName }) => typeName);
  const listed = names.slice(0, 10).join(", ") + (names.length > 10 ? ", ... (wirecol schema lists all)" : "");
  throw new WirecolError("argument", `Name the type of the records with -m. The schema has: ${listed || "none"}.`);
}
