import { isUniformlyAbsent, Zeros } from "./absent.ts";
import { countNulls, fullBitmap } from "./bitmap.ts";
import { gatherBits, gatherBytes, gatherNumbers, gatherOffsets } from "./gather.ts";
import { RowPicks } from "./row-picks.ts";
import { sparseColumn, sparseRows } from "./sparse.ts";
import { type Column, NO_CHILDREN } from "./types.ts";

/** The memory of the batch that is being made. */
export interface BatchMemory {
  readonly zeros: Zeros;
  /** Told how many bytes are about to be allocated, so that it can refuse by throwing. */
  charge(bytes: number): void;
}

/** For a result that is small, or whose size has been checked beforehand. */
export function unchargedMemory(): BatchMemory {
  return { zeros: new Zeros(), charge: (): void => {} };
}

/**
 * A new column of the given rows, which may repeat. Row -1 gives zero or empty, and null where the column has a
 * validity bitmap or `nullable` asks for one. To take the same rows of several columns, pass one `RowPicks`.
 */
export function take(column: Column, rows: Int32Array | RowPicks, memory: BatchMemory, nullable = false): Column {
  const { type, offsets, values } = column;
  const { length } = rows;
  const held = sparseRows(column);
  if (held) return takeSparse(column, held, rows instanceof RowPicks ? rows.rows : rows, memory);
  if (length === 0 || column.nullCount === column.length || (!nullable && isUniformlyAbsent(column))) {
    return memory.zeros.rows(length).column(type, nullable || column.validity !== null);
  }
  const picks = rows instanceof RowPicks ? rows : RowPicks.of(rows);
  memory.charge(length >>> 3);
  const { validity, nullCount } = column.validity || nullable ? takeValidity(column, picks) : NOT_NULLABLE;
  const taken = { type, length, nullCount, validity, offsets: null, values: null, children: NO_CHILDREN };
  if (offsets) {
    const ends = new Int32Array(length + 1);
    const total = gatherOffsets(ends, offsets, picks);
    const keepsAll = picks.isSubset && total === offsets[column.length];
    memory.charge(ends.byteLength + (keepsAll ? 0 : total * (values ? 1 : 4)));
    if (keepsAll) return { ...taken, offsets: ends, values, children: column.children };
    if (values) return { ...taken, offsets: ends, values: gatherBytes(values as Uint8Array, offsets, picks, total) };
    return {
      ...taken,
      offsets: ends,
      children: [take(column.children[0], picks.elements(offsets, total), memory)],
    };
  }
  if (!values) return { ...taken, children: column.children.map((child) => take(child, picks, memory)) };
  if (type.kind === "bool") return { ...taken, values: gatherBits(values as Uint8Array, picks) };
  memory.charge(length * values.BYTES_PER_ELEMENT);
  return { ...taken, values: gatherNumbers(values, picks) };
}

type Validity = Pick<Column, "validity" | "nullCount">;

const NOT_NULLABLE: Validity = { validity: null, nullCount: 0 };

function takeValidity(column: Column, picks: RowPicks): Validity {
  if (column.nullCount === 0 && picks.isComplete) return { validity: fullBitmap(picks.length), nullCount: 0 };
  const validity = gatherBits(column.validity ?? fullBitmap(column.length), picks);
  return { validity, nullCount: countNulls(validity, picks.length) };
}

function takeSparse({ type, children }: Column, held: Int32Array, rows: Int32Array, memory: BatchMemory): Column {
  const taken: number[] = [];
  const indexes: number[] = [];
  // Rows mostly rise, so most of them lie between the same two held rows as the one before.
  for (let i = 0, index = 0, above = -1, upTo = -1; i < rows.length; i++) {
    const row = rows[i];
    if (row < 0) continue;
    if (row <= above || row > upTo) {
      index = countBelow(held, row);
      above = index > 0 ? held[index - 1] : -1;
      upTo = index < held.length ? held[index] : MAX_ROW;
    }
    if (row !== upTo) continue;
    taken.push(i);
    indexes.push(index);
  }
  if (taken.length === 0) return memory.zeros.rows(rows.length).column(type, true);
  memory.charge(4 * taken.length);
  const picks = RowPicks.of(new Int32Array(indexes));
  return sparseColumn(
    type,
    rows.length,
    new Int32Array(taken),
    children.map((child) => take(child, picks, memory)),
  );
}

/** No column is long enough to have this row. */
const MAX_ROW = 2 ** 31 - 1;

function countBelow(rising: Int32Array, value: number): number {
  let count = 0;
  for (let beyond = rising.length; count < beyond; ) {
    const middle = (count + beyond) >>> 1;
    if (rising[middle] < value) count = middle + 1;
    else beyond = middle;
  }
  return count;
}
