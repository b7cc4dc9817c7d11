import { fullBitmap, lowestBit } from "../../columns/bitmap.ts";
import { concatColumns } from "../../columns/concat.ts";
import { take } from "../../columns/take.ts";
import type { Column, DataType } from "../../columns/types.ts";
import type { Call, Kernel } from "./kernel.ts";
import { allocate, columnOf, NO_NULLS, rowMask } from "./strict.ts";

/** The first operand that is not null. The result has a validity bitmap only if all operands have. */
export function coalesce(type: DataType): Kernel {
  return (call, ...operands) => {
    const { length, memory } = call;
    const nullable = operands.every(({ validity }) => validity);
    const sources = operands.filter((operand) => operand.nullCount < operand.length);
    if (length === 0 || sources.length === 0) return memory.zeros.rows(length).column(type, nullable);
    const [first] = sources;
    if (first.length === length && (first.nullCount === 0 || sources.length === 1)) {
      return columnOf(type, length, nullable ? first : NO_NULLS, first);
    }
    const { parts, positions } = choose(call, sources);
    return { ...take(concatColumns(parts, memory.zeros), positions, memory, nullable), type };
  };
}

/** The values that the sources give, and where each row's is among them, or -1. */
function choose(call: Call, sources: readonly Column[]): { parts: Column[]; positions: Int32Array } {
  const positions = allocate(call, Int32Array).fill(-1);
  const rows = allocate(call, Int32Array);
  const open = fullBitmap(call.length);
  const parts: Column[] = [];
  let [size, left] = [0, call.length];
  for (const source of sources) {
    const count = claim(open, source.nullCount === 0 ? open : (source.validity as Uint8Array), rows);
    if (count === 0) continue;
    const mask = rowMask(source);
    // Copying a whole column costs less than picking out many of its rows.
    const isWhole = mask === 0 || 4 * count >= call.length;
    for (let at = 0; at < count; at++) positions[rows[at]] = size + (isWhole ? rows[at] & mask : at);
    const whole = columnOf(source.type, source.length, NO_NULLS, source);
    parts.push(isWhole ? whole : take(whole, rows.subarray(0, count), call.memory));
    size += isWhole ? source.length : count;
    left -= count;
    if (left === 0) break;
  }
  return { parts, positions };
}

/** Moves the rows that are both open and offered from `open` to `rows`, and counts them. */
function claim(open: Uint8Array, offered: Uint8Array, rows: Int32Array): number {
  let count = 0;
  for (let at = 0; at < open.length; at++) {
    let bits = open[at] & offered[at];
    if (bits === 0) continue;
    open[at] ^= bits;
    for (; bits !== 0; bits &= bits - 1) rows[count++] = 8 * at + lowestBit(bits);
  }
  return count;
}
