import { spellRows, UNCHARGED } from "../../columns/spell.ts";
import { VALID_STRING } from "../../columns/text.ts";
import type { Column, DataType, Field } from "../../columns/types.ts";
import { withMemoryErrors } from "../memory-errors.ts";
import type { Format, FormatOptions } from "../types.ts";
import { lineAssembler, TEXT_BATCH_BYTES } from "./lines.ts";
import { GUARDED_CELL, LENIENT_CELL, RAW_CELL } from "./memory-map.ts";
import { type Line, writeRows } from "./nodes.ts";
import { bareTemplate, JSON_IN_CELL, placeMembers } from "./placement.ts";

/** The kinds whose text comes from the data or the schema, and so could be a formula. */
const FREE_TEXT: ReadonlySet<DataType["kind"]> = new Set(["string", "enum", "oneof"]);

/** A header and then one line a row, quoted as in RFC 4180. A nested value is JSON text. */
export const csv: Format = {
  batchBytes: TEXT_BATCH_BYTES,
  checker: () => undefined,
  encoder: async (fields, options) => {
    const line = cellLine(fields, options);
    return withMemoryErrors((batch) => writeRows(line, batch.numRows, batch.columns, options));
  },
  assembler: async (fields, options) => {
    const line = cellLine(
      fields.map(({ name }) => ({ name, type: VALID_STRING, nullable: false })),
      options,
    );
    return lineAssembler(...writeRows(line, 1, fields.map(nameCell), options));
  },
};

function nameCell({ name }: Field): Column {
  return spellRows({ length: 1, nullCount: 0, validity: null }, VALID_STRING, UNCHARGED, () => name);
}

function cellLine(fields: readonly Field[], options: FormatOptions): Line {
  // Readers pass over a blank line, so a null that is alone on its line is written as an empty string.
  const ifNull = fields.length === 1 ? '"",' : ",";
  const guarded = options.lenient ? LENIENT_CELL : GUARDED_CELL;
  const members = placeMembers(fields, ({ type }) => {
    const cell = FREE_TEXT.has(type.kind) && !options.rawCsv ? guarded : RAW_CELL;
    return { before: "", after: ",", ifNull, dialect: JSON_IN_CELL, cell };
  });
  return { template: bareTemplate("", "\n"), members };
}
