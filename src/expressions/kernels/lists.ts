/** Functions of a whole list. */
import { wordsOf } from "../../bytes.ts";
import { isAbsent } from "../../columns/absent.ts";
import { fullBitmap, getBit, hasSetBit, invertBits, newBitmap, setBit } from "../../columns/bitmap.ts";
import { take } from "../../columns/take.ts";
import { type Column, childFields, type DataType } from "../../columns/types.ts";
import type { Call, Kernel } from "./kernel.ts";
import { markReplaced } from "./keys.ts";
import { falses, not } from "./logic.ts";
import { allocate, allocateBits, BOOL, columnOf, INT64, NO_NULLS, nullsOf, strict } from "./strict.ts";

/** Of a list, a map, or anything laid out as a string. */
export const length: Kernel = strict(INT64, (call, operand) => {
  const values = allocate(call, BigInt64Array);
  const [offsets, words] = [operand.offsets as Int32Array, wordsOf(values)];
  for (let row = 0; row < call.length; row++) words[2 * row] = offsets[row + 1] - offsets[row];
  return { values };
});

/** Null where the list has no such element. The result always has a validity bitmap. */
export function element(index: number): Kernel {
  return (call, list) => {
    if (isAbsent(list)) return noElements(call, list);
    const [offsets, rows] = [list.offsets as Int32Array, allocate(call, Int32Array)];
    for (let row = 0; row < rows.length; row++) {
      rows[row] = index >= 0 && index < offsets[row + 1] - offsets[row] ? offsets[row] + index : -1;
    }
    return take(list.children[0], rows, call.memory, true);
  };
}

/** Null where the list is empty. The result always has a validity bitmap. */
export const only: Kernel = (call, list) => {
  if (isAbsent(list)) return noElements(call, list);
  const [offsets, rows] = [list.offsets as Int32Array, allocate(call, Int32Array)];
  const explain = (row: number): string =>
    `The list has ${offsets[row + 1] - offsets[row]} elements, but only() takes one at most.`;
  for (let row = 0; row < rows.length; row++) {
    const size = offsets[row + 1] - offsets[row];
    rows[row] = size === 1 ? offsets[row] : -1;
    if (size > 1) call.fail(row, explain);
  }
  return take(list.children[0], rows, call.memory, true);
};

function noElements(call: Call, list: Column): Column {
  return call.memory.zeros.rows(call.length).column(list.children[0].type, true);
}

export const any: Kernel = (call, list) => someOf(call, list, list.children[0].values as Uint8Array);

export const all: Kernel = (call, list) => not(call, someOf(call, list, falses(call, list.children[0])));

/** True where one of a list's elements is `sought`, else null where one is null or the list is, else false. */
function someOf(call: Call, list: Column, sought: Uint8Array): Column {
  if (list.nullCount === call.length && list.validity) return call.memory.zeros.rows(call.length).column(BOOL, true);
  const [offsets, items] = [list.offsets as Int32Array, list.children[0]];
  const values = markLists(call, offsets, sought);
  if (!items.validity) return columnOf(BOOL, call.length, list, { values });
  const known = list.validity ?? fullBitmap(call.length);
  if (items.nullCount === 0) return columnOf(BOOL, call.length, nullsOf(known, call.length), { values });
  const validity = markLists(call, offsets, nullBits(items));
  for (let at = 0; at < validity.length; at++) validity[at] = values[at] | (known[at] & ~validity[at]);
  return columnOf(BOOL, call.length, nullsOf(validity, call.length), { values });
}

function nullBits(column: Column): Uint8Array {
  return invertBits(newBitmap(column.length), column.validity as Uint8Array, column.length);
}

/** The lists with an element whose bit is set. */
function markLists(call: Call, offsets: Int32Array, elements: Uint8Array): Uint8Array {
  const bits = allocateBits(call);
  for (let row = 0; row < call.length; row++) {
    bits[row >>> 3] |= +hasSetBit(elements, offsets[row], offsets[row + 1]) << (row & 7);
  }
  return bits;
}

/** From lists of keys and of values with equal offsets. An entry is dropped if a later one has its key. */
export function toMap(type: DataType): Kernel {
  const entryType = childFields(type)[0].type;
  return strict(type, (call, keyLists, valueLists) => {
    const [keys, offsets] = [keyLists.children[0], keyLists.offsets as Int32Array];
    const children = [columnOf(keys.type, keys.length, NO_NULLS, keys), valueLists.children[0]];
    const entries = columnOf(entryType, keys.length, NO_NULLS, { children });
    const dropped = droppedEntries(call, keyLists);
    if (!hasSetBit(dropped, 0, keys.length)) return { offsets, children: [entries] };
    const [ends, kept] = [allocate(call, Int32Array, call.length + 1), allocate(call, Int32Array, keys.length)];
    let count = 0;
    for (let row = 0; row < call.length; row++) {
      for (let at = offsets[row]; at < offsets[row + 1]; at++) if (!getBit(dropped, at)) kept[count++] = at;
      ends[row + 1] = count;
    }
    return { offsets: ends, children: [take(entries, kept.subarray(0, count), call.memory)] };
  });
}

/** Marks the entries that a later one replaces, and all those of a row that fails for a null key. */
function droppedEntries(call: Call, keyLists: Column): Uint8Array {
  const [keys, offsets] = [keyLists.children[0], keyLists.offsets as Int32Array];
  const dropped = allocateBits(call, keys.length);
  markReplaced(dropped, keyLists);
  if (keys.nullCount === 0) return dropped;
  const nulls = nullBits(keys);
  for (let row = 0; row < call.length; row++) {
    if (!hasSetBit(nulls, offsets[row], offsets[row + 1])) continue;
    for (let at = offsets[row]; at < offsets[row + 1]; at++) setBit(dropped, at);
    call.fail(row, explainNullKey);
  }
  return dropped;
}

function explainNullKey(): string {
  return "A key of the map is null.";
}
