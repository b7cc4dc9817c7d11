/** Turns the rare kinds of column into ones that the WebAssembly writer knows. */
import { getBit } from "../../columns/bitmap.ts";
import { validText } from "../../columns/text.ts";
import { timeText } from "../../columns/time.ts";
import type { Column, DataType } from "../../columns/types.ts";
import { WirecolError } from "../../errors.ts";
import { MAX_BATCH_BYTES } from "../../limits.ts";
import { messageToJson } from "../../reflect/json.ts";
import type { FormatOptions } from "../format.ts";
import { hasOrdinaryTimes } from "./times.ts";

const utf8 = new TextEncoder();

/** Also gives the number of strings that needed `\xNN`. */
export function prepareColumn(column: Column, { enums, schema }: FormatOptions): { column: Column; escaped: number } {
  const { type } = column;
  if (type.kind === "string") return validText(column);
  if (type.kind === "enum" && enums === "number") return { column: { ...column, type: { kind: "int32" } }, escaped: 0 };
  if ((type.kind === "timestamp" || type.kind === "duration") && !hasOrdinaryTimes(column)) {
    return {
      column: spellRows(column, { kind: "string", validated: true }, (row) => timeText(column, row)),
      escaped: 0,
    };
  }
  if (type.kind === "message" && schema) {
    const message = schema.message(type.typeName);
    const [bytes, offsets] = [column.values as Uint8Array, column.offsets as Int32Array];
    const spell = (row: number): string =>
      messageToJson(schema, message, bytes.subarray(offsets[row], offsets[row + 1]), { enums });
    return { column: spellRows(column, { kind: "json" }, spell), escaped: 0 };
  }
  return { column, escaped: 0 };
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
  return { type, length, validity, offsets, values, children: [] };
}

function enlarged(bytes: Uint8Array, needed: number): Uint8Array<ArrayBuffer> {
  if (bytes.length === MAX_BATCH_BYTES) {
    throw new WirecolError("limit", `A column would take more than ${MAX_BATCH_BYTES} bytes as text.`);
  }
  const larger = new Uint8Array(Math.min(Math.max(needed, 2 * bytes.length), MAX_BATCH_BYTES));
  larger.set(bytes);
  return larger;
}
