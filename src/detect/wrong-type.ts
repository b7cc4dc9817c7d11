/** Bytes of another type usually parse, as unknown fields, and would give a table of zeros. */
import type { Advice } from "../advice.ts";
import type { MessageModel } from "../schema/model.ts";
import { WRONG_TYPE_SHARE } from "./thresholds.ts";

/** Why an input is not read, and what to try. */
export interface Refusal {
  readonly reason: string;
  readonly advice: readonly Advice[];
}

/** The refusal of an input that has this many unknown bytes, if they are too many. */
export function judgeType(type: MessageModel, unknown: number, bytes: number): Refusal | undefined {
  if (bytes === 0 || unknown < WRONG_TYPE_SHARE * bytes) return undefined;
  const percent = Math.floor((100 * unknown) / bytes);
  return {
    reason: `${percent}% of the bytes are unknown to ${type.typeName} or do not fit its fields. That is probably the wrong message type.`,
    advice: [{ purpose: "If the schema is trimmed on purpose", options: { allowUnknown: true } }],
  };
}
