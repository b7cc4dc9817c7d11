/** Spells beforehand what the WebAssembly writer cannot: invalid UTF-8, messages kept as bytes and unusual times. */
import { hasForeignTimes, spellRows, spellTimes, UNCHARGED } from "../../columns/spell.ts";
import { validText } from "../../columns/text.ts";
import { hasOrdinaryTimes, timeAt, timeJson } from "../../columns/time.ts";
import type { Column } from "../../columns/types.ts";
import { JSON_TYPE, printJsonl } from "../../reflect/json-column.ts";
import { modelOf } from "../../schema/model.ts";
import type { FormatOptions } from "../types.ts";

interface Prepared {
  readonly column: Column;
  /** How many strings needed `\xNN`. */
  readonly escaped: number;
}

/** `isCell` says that each value fills a CSV cell, and so is not within JSON. */
export function prepareColumn(column: Column, isCell: boolean, options: FormatOptions): Prepared {
  const { type } = column;
  const { schema, enums } = options;
  if (type.kind === "string") return validText(column);
  if (type.kind === "message" && schema)
    return printJsonl(column, modelOf(schema, schema.message(type.typeName)), enums);
  return { column: simplified(column, isCell, options), escaped: 0 };
}

function simplified(column: Column, isCell: boolean, { enums }: FormatOptions): Column {
  const { type } = column;
  if (hasForeignTimes(column)) return spellTimes(column, UNCHARGED);
  switch (type.kind) {
    case "enum":
      return enums === "number" ? { ...column, type: { kind: "int32" } } : column;
    case "timestamp":
    case "duration": {
      if (hasOrdinaryTimes(column)) return column;
      if (isCell) return spellTimes(column, UNCHARGED);
      return spellRows(column, JSON_TYPE, UNCHARGED, (row) => timeJson(type.kind, ...timeAt(column, row)));
    }
    default:
      return column;
  }
}
