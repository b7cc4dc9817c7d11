/** Reads a batch's buffers into plain values, and checks on the way all that `Column` promises. */
import assert from "node:assert/strict";
import { isUtf8 } from "node:buffer";
import type { Batch } from "../../../src/columns/batch.ts";
import { type Column, childFields, type Field, NUMBER_ARRAYS } from "../../../src/columns/types.ts";

/** Strings and bytes are Latin-1 text, a map is a list of entries, and JSON text is `{ json: value }`. */
export function rowsOf({ fields, columns, numRows }: Batch): Record<string, unknown>[] {
  return objectsOf(fields, columns, numRows, () => false, "");
}

type IsVoid = (row: number) => boolean;

function objectsOf(fields: readonly Field[], columns: readonly Column[], length: number, isVoid: IsVoid, path: string) {
  assert.equal(columns.length, fields.length, `${path}: children`);
  const cells = fields.map((field, index) => cellsOf(field, columns[index], length, isVoid, `${path}/${field.name}`));
  return Array.from({ length }, (_, row) => Object.fromEntries(fields.map(({ name }, i) => [name, cells[i][row]])));
}

function bitsOf(bitmap: unknown, length: number, path: string): boolean[] {
  assert(bitmap instanceof Uint8Array && bitmap.length === Math.ceil(length / 8), `${path}: size of a bitmap`);
  assert(length % 8 === 0 || bitmap[length >> 3] >> (length % 8) === 0, `${path}: unused bits are set`);
  return Array.from({ length }, (_, row) => ((bitmap[row >> 3] >> (row & 7)) & 1) === 1);
}

/** `isVoid` marks the rows in which a struct around the column is null. */
function cellsOf(field: Field, column: Column, length: number, isVoid: IsVoid, path: string): unknown[] {
  assert.equal(column.length, length, `${path}: length`);
  assert.equal(column.type.kind, field.type.kind, `${path}: type`);
  assert.equal(column.validity !== null, field.nullable, `${path}: a validity bitmap if and only if nullable`);
  const valid = column.validity && bitsOf(column.validity, length, path);
  assert.equal(column.nullCount, valid?.filter((bit) => !bit).length ?? 0, `${path}: the count of nulls`);
  const isNull: IsVoid = (row) => valid?.[row] === false || isVoid(row);
  return valuesOf(column, isNull, path).map((value, row) => {
    if (!isNull(row)) return value;
    if (valid?.[row]) assert.fail(`${path}: row ${row} is set below a null`);
    const isZero = Array.isArray(value)
      ? value.length === 0
      : !value || (column.children.length > 0 && !column.offsets);
    // Below a null struct, the marker or the JSON of a map's value stands for its default.
    if (!isZero && (valid || !["bool", "json"].includes(field.type.kind)))
      assert.fail(`${path}: the null row ${row} holds a value`);
    return null;
  });
}

function valuesOf(column: Column, isNull: IsVoid, path: string): unknown[] {
  const { type, length, offsets, values, children } = column;
  switch (type.kind) {
    case "struct":
    case "timestamp":
    case "duration":
      return objectsOf(childFields(type), children, length, isNull, path);
    case "list":
    case "map": {
      const items = cellsOf(childFields(type)[0], children[0], offsets?.[length] ?? -1, () => false, path);
      return spansOf(column, path).map(([start, end]) => items.slice(start, end));
    }
    case "string":
    case "bytes":
    case "message":
    case "json": {
      assert(values instanceof Uint8Array && values.length === offsets?.[length], `${path}: size of the bytes`);
      const bytes = Buffer.from(values.buffer, values.byteOffset, values.length);
      return spansOf(column, path).map(([start, end]) => {
        if (start === end) return "";
        if (type.kind === "json") return { json: JSON.parse(bytes.toString("utf8", start, end)) };
        if (type.kind === "string" && type.validated) assert(isUtf8(bytes.subarray(start, end)), `${path}: UTF-8`);
        return bytes.toString("latin1", start, end);
      });
    }
    case "bool":
      return bitsOf(values, length, path);
    default: {
      const { kind } = type;
      const array = kind === "enum" || kind === "oneof" || kind === "date" ? Int32Array : NUMBER_ARRAYS[kind];
      assert(values instanceof array && values.length === length, `${path}: type or size of the values`);
      return [...values].map((value) => (type.kind === "oneof" && type.names.get(value as number)) || value);
    }
  }
}

function spansOf({ offsets, length }: Column, path: string): [number, number][] {
  assert(offsets instanceof Int32Array && offsets.length === length + 1 && offsets[0] === 0, `${path}: offsets`);
  return Array.from({ length }, (_, row) => {
    if (offsets[row] > offsets[row + 1]) assert.fail(`${path}: offsets fall at row ${row}`);
    return [offsets[row], offsets[row + 1]];
  });
}
