import type { Batch } from "../columns/batch.ts";
import { getBit } from "../columns/bitmap.ts";
import { bytesToText, scalarCellText, startOf } from "../columns/text.ts";
import type { Column, DataType, Values } from "../columns/types.ts";
import { typeText } from "./column-tree.ts";
import { payloadText } from "./value-text.ts";

/** A map with more entries than this stays one column. */
const MAX_KEYS = 64;

/** One column of a preview. Messages and small maps are spread into their parts. */
export interface PreviewColumn {
  readonly path: string;
  readonly type: string;
  readonly numeric: boolean;
  /** By row; a hole is a null. */
  readonly cells: (string | undefined)[];
  /** How many rows hold something other than a zero or an empty value. */
  filled: number;
  /** Its place among the declared fields, level by level. */
  readonly order: readonly number[];
}

/** Rows as text. Its cost goes by the values that are there, not by the width of the schema. */
export class Preview {
  rowCount = 0;
  readonly #columns = new Map<string, PreviewColumn>();
  readonly #cellLength: number;
  readonly #keepEmpty: boolean;
  readonly #keyOrder = new Map<string, number>();

  /** Cells stop growing soon after `cellLength`. With `keepEmpty`, a column is there even if it is all null. */
  constructor(cellLength: number, keepEmpty: boolean) {
    this.#cellLength = cellLength;
    this.#keepEmpty = keepEmpty;
  }

  add({ fields, columns }: Batch, rows: number): void {
    if (this.#keepEmpty) for (const [index, { name, type }] of fields.entries()) this.#columnAt(name, type, [index]);
    for (let row = 0; row < rows; row++, this.rowCount++) {
      fields.forEach(({ name }, index) => {
        this.#spread(name, columns[index], row, [index]);
      });
    }
  }

  /** In declared order. A message's own column gives way to those of its parts. */
  columns(): PreviewColumn[] {
    const sorted = [...this.#columns.values()].sort((a, b) => compareOrders(a.order, b.order));
    const hasParts = ({ order }: PreviewColumn, next?: PreviewColumn): boolean =>
      order.every((place, level) => next?.order[level] === place);
    return sorted.filter((column, index) => column.filled > 0 || !hasParts(column, sorted[index + 1]));
  }

  #spread(path: string, column: Column, row: number, order: readonly number[]): void {
    if (isNull(column, row)) return;
    const { type, children } = column;
    const [start, end] = spanOf(column, row);
    if (type.kind === "struct" && children.some((child) => !isNull(child, row))) {
      type.fields.forEach(({ name }, index) => {
        if (!isNull(children[index], row)) this.#spread(`${path}.${name}`, children[index], row, [...order, index]);
      });
    } else if (type.kind === "map" && end > start && end - start <= MAX_KEYS) {
      const [keys, values] = children[0].children;
      for (let entry = start; entry < end; entry++) {
        const keyed = `${path}[${valueText(keys, entry, this.#cellLength, true)}]`;
        if (!this.#keyOrder.has(keyed)) this.#keyOrder.set(keyed, this.#keyOrder.size);
        this.#spread(keyed, values, entry, [...order, this.#keyOrder.get(keyed) as number]);
      }
    } else {
      const target = this.#columnAt(path, type, order);
      target.cells[this.rowCount] = valueText(column, row, this.#cellLength, false);
      if (type.kind !== "struct" && !isEmpty(column, row)) target.filled++;
    }
  }

  #columnAt(path: string, type: DataType, order: readonly number[]): PreviewColumn {
    const numeric = /^(u?int|float)/.test(type.kind);
    const column = this.#columns.get(path) ?? { path, type: typeText(type), numeric, cells: [], filled: 0, order };
    this.#columns.set(path, column);
    return column;
  }
}

function compareOrders(a: readonly number[], b: readonly number[]): number {
  const level = a.findIndex((place, index) => place !== b[index]);
  return level < 0 ? a.length - b.length : a[level] - (b[level] ?? -1);
}

function isNull({ validity }: Column, row: number): boolean {
  return validity !== null && !getBit(validity, row);
}

function spanOf({ offsets }: Column, row: number): [number, number] {
  return offsets ? [offsets[row], offsets[row + 1]] : [0, 0];
}

/** Whether this is what a field without presence holds when it was not written. */
function isEmpty({ type, validity, offsets, values }: Column, row: number): boolean {
  if (validity) return type.kind === "list" && offsets?.[row] === offsets?.[row + 1];
  if (offsets) return offsets[row] === offsets[row + 1];
  // A date of 0 is a day like any other.
  if (!values || type.kind === "date") return false;
  return type.kind === "bool" ? !getBit(values as Uint8Array, row) : Number(values[row]) === 0;
}

/** A value on one line. Past `room` characters the rest is left out. */
function valueText(column: Column, row: number, room: number, nested: boolean): string {
  if (isNull(column, row)) return "null";
  const { type, children } = column;
  const values = column.values as Values;
  const [start, end] = spanOf(column, row);
  switch (type.kind) {
    case "message":
      return `<${end - start} bytes>`;
    case "string":
    case "json":
    case "bytes": {
      const bytes = startOf((values as Uint8Array).subarray(start, end), 4 * room);
      const rest = bytes.length < end - start ? "…" : "";
      if (type.kind === "bytes") return payloadText(bytes, false) + rest;
      const text = bytesToText(bytes) + rest;
      return type.kind === "string" && (nested || text === "") ? JSON.stringify(text) : text;
    }
    case "struct": {
      const set = [...children.keys()].filter(
        (index) => !isNull(children[index], row) && !isEmpty(children[index], row),
      );
      const part = (index: number, left: number): string =>
        `${type.fields[set[index]].name}: ${valueText(children[set[index]], row, left, true)}`;
      return `{${joined(set.length, room, part)}}`;
    }
    case "list":
      return `[${joined(end - start, room, (index, left) => valueText(children[0], start + index, left, true))}]`;
    case "map": {
      const part = (index: number, left: number): string =>
        children[0].children.map((side) => valueText(side, start + index, left, true)).join(": ");
      return `{${joined(end - start, room, part)}}`;
    }
    default:
      return scalarCellText(column, row);
  }
}

function joined(count: number, room: number, part: (index: number, room: number) => string): string {
  let text = "";
  for (let index = 0; index < count; index++) {
    if (index > 0) text += ", ";
    if (text.length >= room) return `${text}…`;
    text += part(index, room - text.length);
  }
  return text;
}
