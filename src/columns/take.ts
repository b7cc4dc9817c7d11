import { isUniformlyAbsent, type Zeros } from "./absent.ts";
import { countNulls, getBit, newBitmap, setBit } from "./bitmap.ts";
import { sparseColumn, sparseRows } from "./sparse.ts";
import { type Column, NO_CHILDREN, type Values } from "./types.ts";

/** The memory of the batch that is being made. */
export interface BatchMemory {
  readonly zeros: Zeros;
  /** Told how many bytes are about to be allocated, so that it can refuse by throwing. */
  charge(bytes: number): void;
}

/**
 * A new column of the given rows, which may repeat. Row -1 gives zero or empty, and null where the column has a
 * validity bitmap or `nullable` asks for one.
 */
export function take(column: Column, rows: Int32Array, memory: BatchMemory, nullable = false): Column {
  const { type, offsets, values } = column;
  const { length } = rows;
  const held = sparseRows(column);
  if (held) return takeSparse(column, held, rows, memory);
  if (length === 0 || column.nullCount === column.length || (!nullable && isUniformlyAbsent(column))) {
    return memory.zeros.rows(length).column(type, nullable || column.validity !== null);
  }
  memory.charge(length >>> 3);
  const validity = column.validity || nullable ? takeBits(column.validity, rows) : null;
  const nullCount = countNulls(validity, length);
  const taken = { type, length, nullCount, validity, offsets: null, values: null, children: NO_CHILDREN };
  if (offsets) {
    const ends = takeOffsets(offsets, rows, values ? 1 : 4, memory);
    if (values) return { ...taken, offsets: ends, values: takeBytes(values as Uint8Array, offsets, rows, ends) };
    return { ...taken, offsets: ends, children: [take(column.children[0], elementsOf(offsets, rows, ends), memory)] };
  }
  if (!values) return { ...taken, children: column.children.map((child) => take(child, rows, memory)) };
  if (type.kind === "bool") return { ...taken, values: takeBits(values as Uint8Array, rows) };
  memory.charge(length * values.BYTES_PER_ELEMENT);
  return { ...taken, values: takeNumbers(values, rows) };
}

function takeSparse({ type, children }: Column, held: Int32Array, rows: Int32Array, memory: BatchMemory): Column {
  const indexOfRow = new Map(Array.from(held, (row, index) => [row, index]));
  const taken: number[] = [];
  for (let i = 0; i < rows.length; i++) if (indexOfRow.has(rows[i])) taken.push(i);
  if (taken.length === 0) return memory.zeros.rows(rows.length).column(type, true);
  memory.charge(4 * taken.length);
  const indexes = Int32Array.from(taken, (i) => indexOfRow.get(rows[i]) as number);
  return sparseColumn(
    type,
    rows.length,
    Int32Array.from(taken),
    children.map((child) => take(child, indexes, memory)),
  );
}

/** With no bitmap, every row counts as set. */
function takeBits(bits: Uint8Array | null, rows: Int32Array): Uint8Array {
  const taken = newBitmap(rows.length);
  for (let i = 0; i < rows.length; i++) if (rows[i] >= 0 && (!bits || getBit(bits, rows[i]))) setBit(taken, i);
  return taken;
}

/** Moves 32-bit words, which makes no bigints and keeps the bits of a NaN. */
function takeNumbers(values: Values, rows: Int32Array): Values {
  const from = new Int32Array(values.buffer, values.byteOffset, values.byteLength / 4);
  const taken = new (values.constructor as new (length: number) => Values)(rows.length);
  const to = new Int32Array(taken.buffer);
  const wide = values.BYTES_PER_ELEMENT === 8;
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    if (row < 0) continue;
    if (wide) {
      to[2 * i] = from[2 * row];
      to[2 * i + 1] = from[2 * row + 1];
    } else to[i] = from[row];
  }
  return taken;
}

function takeOffsets(offsets: Int32Array, rows: Int32Array, itemBytes: number, memory: BatchMemory): Int32Array {
  const ends = new Int32Array(rows.length + 1);
  let total = 0;
  for (let i = 0; i < rows.length; i++) {
    if (rows[i] >= 0) total += offsets[rows[i] + 1] - offsets[rows[i]];
    ends[i + 1] = total;
  }
  memory.charge(ends.byteLength + total * itemBytes);
  return ends;
}

/** From this length, making a view to copy from costs less than a loop. */
const BULK_BYTES = 48;

function takeBytes(bytes: Uint8Array, offsets: Int32Array, rows: Int32Array, ends: Int32Array): Uint8Array {
  const taken = new Uint8Array(ends[rows.length]);
  for (let i = 0; i < rows.length; i++) {
    const length = ends[i + 1] - ends[i];
    if (length === 0) continue;
    const from = offsets[rows[i]];
    if (length >= BULK_BYTES) taken.set(bytes.subarray(from, from + length), ends[i]);
    else for (let k = 0, to = ends[i]; k < length; k++) taken[to + k] = bytes[from + k];
  }
  return taken;
}

function elementsOf(offsets: Int32Array, rows: Int32Array, ends: Int32Array): Int32Array {
  const elements = new Int32Array(ends[rows.length]);
  for (let i = 0; i < rows.length; i++) {
    for (let to = ends[i]; to < ends[i + 1]; to++) elements[to] = offsets[rows[i]] + to - ends[i];
  }
  return elements;
}
