import { isUniformlyAbsent, Zeros } from "./absent.ts";
import { Batch } from "./batch.ts";
import { copyBits, newBitmap } from "./bitmap.ts";
import { sparseColumn, sparseRows } from "./sparse.ts";
import type { Column, Values } from "./types.ts";

/** The rows of one or more batches with the same fields, in one batch. */
export function concatBatches(batches: readonly Batch[]): Batch {
  if (batches.length === 1) return batches[0];
  const { fields } = batches[0];
  const columns = batches.map((batch) => batch.columns);
  const zeros = new Zeros();
  return Batch.from({
    numRows: sum(batches, (batch) => batch.numRows),
    fields,
    columns: fields.map((_, index) =>
      concatColumns(
        columns.map((all) => all[index]),
        zeros,
      ),
    ),
    errors: batches.flatMap((batch) => batch.errors),
    unknownBytes: sum(batches, (batch) => batch.unknownBytes),
  });
}

/** The rows of one or more columns with the same layout. */
export function concatColumns(parts: readonly Column[], zeros: Zeros): Column {
  const { type, validity, offsets, values } = parts[0];
  const length = sum(parts, (part) => part.length);
  const nullCount = sum(parts, (part) => part.nullCount);
  if (parts.some(sparseRows)) return concatSparse(parts, length, zeros);
  if (parts.every(isUniformlyAbsent)) return zeros.rows(length).column(type, validity !== null);
  return {
    type,
    length,
    nullCount,
    validity: validity && concatBits(parts, "validity", length),
    offsets: offsets && concatOffsets(parts, length),
    values: values && (type.kind === "bool" ? concatBits(parts, "values", length) : concatValues(parts, values)),
    children: concatChildren(parts, zeros),
  };
}

function concatChildren(parts: readonly Column[], zeros: Zeros): Column[] {
  return parts[0].children.map((_, index) =>
    concatColumns(
      parts.map((part) => part.children[index]),
      zeros,
    ),
  );
}

/** The parts that are not sparse are absent. */
function concatSparse(parts: readonly Column[], length: number, zeros: Zeros): Column {
  const rows = new Int32Array(length - sum(parts, (part) => part.nullCount));
  let [count, first] = [0, 0];
  for (const part of parts) {
    for (const row of sparseRows(part) ?? []) rows[count++] = first + row;
    first += part.length;
  }
  return sparseColumn(parts[0].type, length, rows, concatChildren(parts.filter(sparseRows), zeros));
}

function concatBits(parts: readonly Column[], key: "validity" | "values", length: number): Uint8Array {
  const bitmap = newBitmap(length);
  let at = 0;
  for (const part of parts) {
    copyBits(bitmap, at, part[key] as Uint8Array, 0, part.length);
    at += part.length;
  }
  return bitmap;
}

function concatOffsets(parts: readonly Column[], length: number): Int32Array {
  const joined = new Int32Array(length + 1);
  let at = 0;
  for (const part of parts) {
    const offsets = part.offsets as Int32Array;
    const base = joined[at];
    for (let row = 1; row <= part.length; row++) joined[++at] = base + offsets[row];
  }
  return joined;
}

function concatValues(parts: readonly Column[], like: Values): Values {
  const size = ({ offsets, length }: Column): number => (offsets ? offsets[length] : length) * like.BYTES_PER_ELEMENT;
  const joined = new Uint8Array(sum(parts, size));
  let at = 0;
  for (const part of parts) {
    const { buffer, byteOffset } = part.values as Values;
    joined.set(new Uint8Array(buffer, byteOffset, size(part)), at);
    at += size(part);
  }
  return new (like.constructor as new (buffer: ArrayBuffer) => Values)(joined.buffer);
}

function sum<Item>(items: readonly Item[], measure: (item: Item) => number): number {
  return items.reduce((total, item) => total + measure(item), 0);
}
