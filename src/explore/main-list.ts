import type { MessageModel } from "../schema/model.ts";
import type { WireRecord } from "./fault.ts";
import type { FieldTally, MessageTally } from "./field-tally.ts";
import { Tally } from "./tally.ts";

/** A message smaller than this is best seen whole. */
const SMALL_BYTES = 1024;

/** The path of the outermost list of several messages that holds most of a message of `minBytes`, if there is one. */
export function mainList(
  model: MessageModel,
  fields: readonly WireRecord[],
  minBytes: number = SMALL_BYTES,
): string | undefined {
  const tally = new Tally(model);
  for (const field of fields) tally.add(field);
  if (tally.bytes < minBytes) return undefined;
  const path: string[] = [];
  for (let message: MessageTally | null = tally.root; message?.ancestors; ) {
    const [field]: FieldTally[] = [...message.byTag.values()].sort((a, b) => b.bytes - a.bytes);
    if (!field?.model?.message || field.bytes < tally.bytes / 3) return undefined;
    path.push(field.model.name);
    if (field.model.repeated && field.count > 1) return path.join(".");
    message = field.inner;
  }
  return undefined;
}
