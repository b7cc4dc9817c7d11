import type { Format } from "../types.ts";
import { lineAssembler, TEXT_BATCH_BYTES } from "./lines.ts";
import { JSON_TEXT, memberSlots, writeRows } from "./nodes.ts";

/** One JSON object a line, in ProtoJSON's spellings and without its nulls. */
export const jsonl: Format = {
  batchBytes: TEXT_BATCH_BYTES,
  checker: () => undefined,
  encoder: async (fields, options) => (batch) =>
    writeRows(batch.numRows, "{", memberSlots(fields, batch.columns, JSON_TEXT), "}\n", options),
  assembler: async () => lineAssembler(),
};
