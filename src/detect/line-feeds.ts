import { LF } from "../framing/bytes.ts";
import type { Sample } from "../framing/types.ts";
import { fieldFor, type MessageModel } from "../schema/model.ts";
import { FieldHeader } from "../wire/field-header.ts";
import { AMPLE_BYTES } from "./thresholds.ts";

export const LINE_FEEDS =
  "It looks like bare messages with a line feed after each. A message can hold line feeds too, so they cannot be told " +
  "apart for certain: write each after its length, or as a line of base64.";

/**
 * How many messages of this type the sample starts with if a line feed follows each, as a console consumer prints them;
 * 0 unless that explains all of it. A line feed is also the tag of field 1, so it counts where field numbers start over.
 */
export function countLineFeeds({ data, complete }: Sample, type: MessageModel): number {
  const end = Math.min(data.length, AMPLE_BYTES);
  const header = new FieldHeader();
  const isFieldAt = (at: number): boolean =>
    header.read(data, at, end) >= 0 && !!fieldFor(type, header.id, header.wireType);
  let [count, at, last] = [0, 0, 0];
  while (at < end) {
    if (data[at] === LF && last > 0 && (at + 1 === end || (isFieldAt(at + 1) && header.id <= last))) {
      [count, at, last] = [count + 1, at + 1, 0];
    } else if (isFieldAt(at)) [at, last] = [header.read(data, at, end), header.id];
    else break;
  }
  return complete && end === data.length ? (at === end ? count : 0) : at >= end - 16 ? count : 0;
}
