import { withMemoryErrors } from "../memory-errors.ts";
import type { Format } from "../types.ts";
import { lineAssembler, TEXT_BATCH_BYTES } from "./lines.ts";
import { JSON_TEXT, placeMembers, writeRows } from "./nodes.ts";

/** One JSON object a line, with null fields left out. */
export const jsonl: Format = {
  batchBytes: TEXT_BATCH_BYTES,
  checker: () => undefined,
  encoder: async (fields, options) =>
    withMemoryErrors((batch) =>
      writeRows(batch.numRows, "{", placeMembers(fields, batch.columns, JSON_TEXT), "}\n", options),
    ),
  assembler: async () => lineAssembler(),
};
