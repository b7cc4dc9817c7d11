/** Spells in JavaScript what the WebAssembly writer cannot: invalid UTF-8, messages kept as bytes and unusual times. */
import { countNulls, getBit } from "../../columns/bitmap.ts";
import { validText } from "../../columns/text.ts";
import { hasOrdinaryTimes, timeAt, timeJson, timeText } from "../../columns/time.ts";
import type { Column, DataType } from "../../columns/types.ts";
import { WirecolError } from "../../errors.ts";
import { MAX_BATCH_BYTES } from "../../limits.ts";
import { isAllocationFailure } from "../../out-of-memory.ts";
import { type JsonOptions, JsonPrinter } from "../../reflect/json.ts";
import { modelOf } from "../../schema/model.ts";
import type { Schema } from "../../schema/schema.ts";
import type { FormatOptions } from "../types.ts";

export const TEXT: DataType = { kind: "string", validated: true };
const utf8 = new TextEncoder();

interface Prepared {
  readonly column: Column;
  /** How many strings needed `\xNN`. */
  readonly escaped: number;
}

/** `isCell` says that each value fills a CSV cell, and so is not within JSON. */
export function prepareColumn(column: Column, isCell: boolean, options: FormatOptions): Prepared {
  const { type } = column;
  if (type.kind === "string") return validText(column);
  if (type.kind === "message" && options.schema) return printMessages(column, options.schema, type.typeName, options);
  return { column: simplified(column, isCell, options), escaped: 0 };
}

function simplified(column: Column, isCell: boolean, { enums }: FormatOptions): Column {
  const { type } = column;
  switch (type.kind) {
    case "enum":
      return enums === "number" ? { ...column, type: { kind: "int32" } } : column;
    case "timestamp":
    case "duration": {
      if (hasOrdinaryTimes(column)) return column;
      const spell = isCell ? timeText : timeJson;
      return spellRows(column, isCell ? TEXT : { kind: "json" }, (row) => spell(type.kind, ...timeAt(column, row)));
    }
    default:
      return column;
  }
}

function printMessages(column: Column, schema: Schema, typeName: string, options: JsonOptions): Prepared {
  const printer = new JsonPrinter(modelOf(schema, schema.message(typeName)), options);
  const [bytes, offsets] = [column.values as Uint8Array, column.offsets as Int32Array];
  const print = (row: number): string => printer.print(bytes.subarray(offsets[row], offsets[row + 1]));
  try {
    const printed = spellRows(column, { kind: "json" }, print);
    return { column: printed, escaped: printer.escaped };
  } catch (cause) {
    // V8's strings end at about 512 MiB.
    if (!(cause instanceof RangeError) || isAllocationFailure(cause)) throw cause;
    const reason = `A ${typeName} is too large to print as JSON. Select the fields within it, or write Arrow or Parquet.`;
    throw new WirecolError("limit", reason, {}, { cause });
  }
}

/** A column laid out as strings, of the text of each row that is not null. */
export function spellRows(
  { length, validity }: Pick<Column, "length" | "validity">,
  type: DataType,
  spell: (row: number) => string,
): Column {
  const offsets = new Int32Array(length + 1);
  let values = new Uint8Array(1024);
  let size = 0;
  for (let row = 0; row < length; row++) {
    let rest = validity === null || getBit(validity, row) ? spell(row) : "";
    while (rest) {
      const { read, written } = utf8.encodeInto(rest, values.subarray(size));
      size += written;
      rest = rest.slice(read);
      if (rest) values = enlarged(values, size + rest.length);
    }
    offsets[row + 1] = size;
  }
  return { type, length, nullCount: countNulls(validity, length), validity, offsets, values, children: [] };
}

function enlarged(bytes: Uint8Array, needed: number): Uint8Array<ArrayBuffer> {
  if (bytes.length === MAX_BATCH_BYTES) {
    throw new WirecolError("limit", `A column would take more than ${MAX_BATCH_BYTES} bytes as text.`);
  }
  const larger = new Uint8Array(Math.min(Math.max(needed, 2 * bytes.length), MAX_BATCH_BYTES));
  larger.set(bytes);
  return larger;
}
