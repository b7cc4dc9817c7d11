import type { Column, DataType, Field } from "../../columns/types.ts";
import { withMemoryErrors } from "../memory-errors.ts";
import type { Format, FormatOptions, Piece } from "../types.ts";
import { lineAssembler, TEXT_BATCH_BYTES } from "./lines.ts";
import { GUARDED_CELL, LENIENT_CELL, RAW_CELL } from "./memory-map.ts";
import { hasValue, JSON_IN_CELL, type Placement, writeRows } from "./nodes.ts";
import { spellRows, TEXT } from "./prepare.ts";

/** The kinds whose text comes from the data or the schema, and so could be a formula. */
const FREE_TEXT: ReadonlySet<DataType["kind"]> = new Set(["string", "enum", "oneof"]);

/** A header and then one line a row, quoted as in RFC 4180. A nested value is JSON text. */
export const csv: Format = {
  batchBytes: TEXT_BATCH_BYTES,
  checker: () => undefined,
  encoder: async (_, options) => withMemoryErrors((batch) => writeCells(batch.numRows, batch.columns, options)),
  assembler: async (fields, options) => lineAssembler(...writeCells(1, fields.map(nameCell), options)),
};

function nameCell({ name }: Field): Column {
  return spellRows({ length: 1, validity: null }, TEXT, () => name);
}

function writeCells(rows: number, columns: readonly Column[], options: FormatOptions): Iterable<Piece> {
  // Readers pass over a blank line, so a null that is alone on its line is written as an empty string.
  const ifNull = columns.length === 1 ? '"",' : ",";
  const guarded = options.lenient ? LENIENT_CELL : GUARDED_CELL;
  const placements: Placement[] = [];
  let nulls = "";
  const endNulls = (): void => {
    if (nulls) placements.push({ column: null, before: nulls, after: "", ifNull, dialect: JSON_IN_CELL });
    nulls = "";
  };
  for (const column of columns) {
    if (hasValue(column)) {
      endNulls();
      const cell = FREE_TEXT.has(column.type.kind) && !options.rawCsv ? guarded : RAW_CELL;
      placements.push({ column, before: "", after: ",", ifNull, dialect: JSON_IN_CELL, cell });
    } else {
      nulls += ifNull;
    }
  }
  endNulls();
  return writeRows(rows, "", placements, "\n", options);
}
