/** Bytes of another type usually parse, as unknown fields, and would give a table of zeros. */
import type { Advice } from "../advice.ts";
import type { MessageModel } from "../schema/model.ts";
import { WRONG_TYPE_MISFITS, WRONG_TYPE_SHARE } from "./thresholds.ts";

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

/** The refusal of an input at the start of a stretch of another type. */
export function refuseStretch(type: MessageModel, contradicted: readonly number[]): Refusal {
  const names = type.fields.filter(({ number }) => contradicted.includes(number)).map(({ name }) => name);
  const fields = `${names.length === 1 ? "field" : "fields"} ${names.slice(0, WRONG_TYPE_MISFITS).join(", ")}`;
  return {
    reason: `The input seems to turn into another message type here: record after record is well formed, but does not fit ${type.typeName} in its ${fields}${names.length > WRONG_TYPE_MISFITS ? " and more" : ""}.`,
    advice: [{ purpose: "To read such records all the same", options: { allowUnknown: true } }],
  };
}
