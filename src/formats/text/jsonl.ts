import { withMemoryErrors } from "../memory-errors.ts";
import type { Format } from "../types.ts";
import { lineAssembler, TEXT_BATCH_BYTES } from "./lines.ts";
import { writeRows } from "./nodes.ts";
import { bareTemplate, JSON_TEXT, objectMembers } from "./placement.ts";

/** One JSON object a line, with null fields left out. */
export const jsonl: Format = {
  batchBytes: TEXT_BATCH_BYTES,
  checker: () => undefined,
  encoder: async (fields, options) => {
    const line = { template: bareTemplate("{", "}\n"), members: objectMembers(fields, JSON_TEXT) };
    return withMemoryErrors((batch) => writeRows(line, batch.numRows, batch.columns, options));
  },
  assembler: async () => lineAssembler(),
};
