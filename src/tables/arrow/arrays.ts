/** Checks the buffers of a stored array, and gives what reads ranges of its rows as our columns. */
import { Type } from "#flechette";
import { totalLength, viewOf, wordsOf } from "../../bytes.ts";
import { Zeros } from "../../columns/absent.ts";
import { andBits, copyBits, countNulls, fullBitmap, newBitmap } from "../../columns/bitmap.ts";
import { gatherBits } from "../../columns/gather.ts";
import { parentsOf, sequence } from "../../columns/positions.ts";
import { RowPicks } from "../../columns/row-picks.ts";
import { take, unchargedMemory } from "../../columns/take.ts";
import { type Column, childFields, type Field, type Values } from "../../columns/types.ts";
import { MAX_INLINE_BYTES } from "../../formats/arrow/layouts.ts";
import { VIEW_BYTES } from "../../formats/arrow/wrap.ts";
import { Fault } from "../../formats/fault.ts";
import { allRows, isNull, leafColumn, numbersOf, parentColumn, type Rows } from "../../formats/original/fixed.ts";
import { type Typed, widen, widthOf } from "../../formats/original/widen.ts";
import { checkWeight, weightOf } from "../typed.ts";
import type { StoredArray } from "./body.ts";
import type { Dictionary } from "./dictionary.ts";

export interface Context {
  dictionary(id: number): Dictionary;
  /** Whether the columns may keep the memory of the record batch. It is asked at each read. */
  readonly shares: boolean;
}

export interface ArrayReader {
  /** About how many bytes reading these rows allocates. */
  weigh(start: number, end: number): number;
  /** The rows whose bits in `mask` are 0 lie within a null, so what the file has there means nothing. */
  read(start: number, end: number, mask: Uint8Array | null): Column;
}

/** Reads the rows from `start`. Their nulls are those of the array and of its mask, whether or not the field allows any. */
interface ValueReader extends Pick<ArrayReader, "weigh"> {
  read(start: number, rows: Rows): Column;
}

/** A longer value is copied by a call, and a shorter one by a loop. */
const SHORT_BYTES = 64;

export function arrayReader(array: StoredArray, field: Field, context: Context): ArrayReader {
  const values = valueReader(array, field, context);
  const bitmap = array.hasNulls && array.buffers.length > 0 ? bufferOf(array, 0, array.length / 8) : null;
  return {
    weigh: values.weigh,
    read(start, end, mask) {
      const length = end - start;
      const own = bitmap ? bitsOf(bitmap, start, length) : fullBitmap(length);
      const validity = mask ? andBits(own, own, mask) : own;
      const column = values.read(start, { length, nullCount: bitmap || mask ? countNulls(own, length) : 0, validity });
      if (field.nullable) return column;
      if (column.nullCount > countNulls(mask, length)) throw new Fault("a field that cannot be null has a null");
      return { ...column, nullCount: 0, validity: null };
    },
  };
}

function valueReader(array: StoredArray, field: Field, context: Context): ValueReader {
  const { type } = field;
  switch (array.of.typeId) {
    case Type.Null:
      return {
        weigh: (start, end) => 8 * (end - start),
        read: (_, rows) => new Zeros().rows(rows.length).column(type, true),
      };
    case Type.Bool: {
      const bits = bufferOf(array, 1, array.length / 8);
      const read = (start: number, rows: Rows): Column => {
        const values = bitsOf(bits, start, rows.length);
        return leafColumn(type, rows, andBits(values, values, rows.validity as Uint8Array));
      };
      return { weigh: (start, end) => end - start, read };
    }
    case Type.Binary:
    case Type.Utf8:
    case Type.LargeBinary:
    case Type.LargeUtf8:
      return bytesReader(array, field, context);
    case Type.BinaryView:
    case Type.Utf8View:
      return viewsReader(array, field);
    case Type.List:
    case Type.LargeList:
    case Type.Map:
    case Type.FixedSizeList:
      return listReader(array, field, context);
    case Type.ListView:
    case Type.LargeListView:
      return listViewReader(array, field, context);
    case Type.Struct:
      return structReader(array, field, context);
    case Type.Dictionary:
      return dictionaryReader(array, field, context);
    case Type.RunEndEncoded:
      return runsReader(array, field, context);
    default:
      return fixedReader(array, field, context);
  }
}

function fixedReader(array: StoredArray, field: Field, context: Context): ValueReader {
  const width = widthOf(field);
  const data = bufferOf(array, 1, width * array.length);
  return {
    weigh: (start, end) => (field.original ? width + 4 : width) * (end - start),
    read(start, rows) {
      const view = data.subarray(start * width, (start + rows.length) * width);
      const bytes = context.shares ? view : view.slice();
      for (let row = 0; rows.nullCount > 0 && row < rows.length; row++) {
        if (isNull(rows, row)) for (let at = row * width; at < (row + 1) * width; at++) bytes[at] = 0;
      }
      return widen(field, bytes, rows);
    },
  };
}

function bytesReader(array: StoredArray, { type }: Field, context: Context): ValueReader {
  const data = array.buffers[2];
  const offsets = offsetsOf(array, data.length);
  return {
    weigh: (start, end) => 4 * (end - start) + offsets[end] - offsets[start],
    read(start, rows) {
      const view = data.subarray(offsets[start], offsets[start + rows.length]);
      return emptyNulls(
        leafColumn(type, rows, context.shares ? view : view.slice(), rebased(offsets, start, rows.length)),
      );
    },
  };
}

/** A view is a length, and then either the value or its first four bytes, a buffer and an offset. */
function viewsReader(array: StoredArray, { type }: Field): ValueReader {
  const bytes = bufferOf(array, 1, VIEW_BYTES * array.length);
  const views = numbersOf(Int32Array, bytes);
  const sources = array.buffers.slice(1);
  const words = sources.map(viewOf);
  const stored = storedRows(array);
  return {
    weigh(start, end) {
      let weight = 4 * (end - start);
      for (let row = start; row < end; row++) if (!isNull(stored, row)) weight += views[4 * row] >>> 0;
      return weight;
    },
    read(start, rows) {
      const offsets = new Int32Array(rows.length + 1);
      for (let row = 0; row < rows.length; row++) {
        offsets[row + 1] = offsets[row] + (isNull(rows, row) ? 0 : views[4 * (start + row)]);
      }
      const values = new Uint8Array(offsets[rows.length]);
      const target = viewOf(values);
      for (let row = 0, view = 4 * start; row < rows.length; row++, view += 4) {
        let to = offsets[row];
        const end = offsets[row + 1];
        const isInline = end - to <= MAX_INLINE_BYTES;
        const index = isInline ? 0 : (views[view + 2] >>> 0) + 1;
        let from = isInline ? 4 * view + 4 : views[view + 3] >>> 0;
        if (index >= sources.length || from + end - to > sources[index].length)
          throw new Fault("a view points outside its buffer");
        const source = sources[index];
        if (end - to > SHORT_BYTES) values.set(source.subarray(from, from + end - to), to);
        else {
          for (; to + 4 <= end; to += 4, from += 4) target.setInt32(to, words[index].getInt32(from, true), true);
          while (to < end) values[to++] = source[from++];
        }
      }
      return leafColumn(type, rows, values, offsets);
    },
  };
}

function listReader(array: StoredArray, { type, original }: Field, context: Context): ValueReader {
  const items = arrayReader(array.children[0], childFields(type)[0], context);
  const size = original?.kind === "fixedList" ? original.size : 0;
  const offsets = original?.kind === "fixedList" ? null : offsetsOf(array, array.children[0].length);
  if (size * array.length > array.children[0].length) throw new Fault("a list has too few elements");
  const offsetAt = (row: number): number => (offsets ? offsets[row] : row * size);
  return {
    weigh: (start, end) => 4 * (end - start) + items.weigh(offsetAt(start), offsetAt(end)),
    read(start, rows) {
      const { length } = rows;
      const ends = offsets ? rebased(offsets, start, length) : new Int32Array(length + 1).map((_, row) => row * size);
      const mask = hasFullNulls(rows, ends) ? maskOf(rows, parentsOf(ends, length)) : null;
      return emptyNulls(parentColumn(type, rows, [items.read(offsetAt(start), offsetAt(start + length), mask)], ends));
    },
  };
}

/** The rows may be anywhere among the elements, so all of those are read once. */
function listViewReader(array: StoredArray, { type }: Field, context: Context): ValueReader {
  const kind = array.of.typeId === Type.ListView ? "int32" : "int64";
  const [starts, sizes] = [1, 2].map((index) => integersOf(array, index, { type: { kind } }, array.length));
  const items = readWhole(array.children[0], childFields(type)[0], context);
  const stored = storedRows(array);
  return {
    weigh(start, end) {
      let weight = 4 * (end - start);
      for (let row = start; row < end; row++) {
        if (isNull(stored, row) || sizes[row] === 0) continue;
        if (starts[row] < 0 || sizes[row] < 0 || starts[row] + sizes[row] > items.length)
          throw new Fault("a list has too few elements");
        weight += 4 * sizes[row] + weightOf(items, starts[row], starts[row] + sizes[row]);
      }
      return weight;
    },
    read(start, rows) {
      const ends = new Int32Array(rows.length + 1);
      for (let row = 0; row < rows.length; row++)
        ends[row + 1] = ends[row] + (isNull(rows, row) ? 0 : sizes[start + row]);
      const picks = parentsOf(ends, rows.length).map((row, at) => starts[start + row] + at - ends[row]);
      return parentColumn(type, rows, [take(items, picks, unchargedMemory())], ends);
    },
  };
}

function structReader(array: StoredArray, { type }: Field, context: Context): ValueReader {
  if (array.children.some(({ length }) => length < array.length)) throw new Fault("a member of a struct is too short");
  const members = childFields(type).map((field, index) => arrayReader(array.children[index], field, context));
  return {
    weigh: (start, end) => members.reduce((sum, member) => sum + member.weigh(start, end), 0),
    read(start, rows) {
      const mask = rows.nullCount > 0 ? rows.validity : null;
      return parentColumn(
        type,
        rows,
        members.map((member) => member.read(start, start + rows.length, mask)),
      );
    },
  };
}

function dictionaryReader(array: StoredArray, { type }: Field, context: Context): ValueReader {
  const { id, indexes: indexType } = array.of.dictionary as NonNullable<StoredArray["of"]["dictionary"]>;
  const indexes = integersOf(array, 1, indexType, array.length);
  const stored = storedRows(array);
  const dictionary = context.dictionary(id);
  for (let row = 0; row < array.length; row++) {
    if (isNull(stored, row)) indexes[row] = -1;
    else if (indexes[row] >>> 0 >= dictionary.length) throw new Fault("an index is not in its dictionary");
  }
  const { entries, picks } = dictionary.lookUp(indexes);
  return {
    weigh(start, end) {
      let weight = 8 * (end - start);
      for (let row = start; row < end; row++)
        if (picks[row] >= 0) weight += weightOf(entries, picks[row], picks[row] + 1);
      return weight;
    },
    read: (start, rows) => ({ ...pick(entries, picks.slice(start, start + rows.length), rows), type }),
  };
}

function runsReader({ length, children: [runs, values] }: StoredArray, field: Field, context: Context): ValueReader {
  const ends = integersOf(runs, 1, runs.of.field, runs.length);
  const isSound = ends.every((end, run) => end > (run > 0 ? ends[run - 1] : 0)) && (ends.at(-1) ?? 0) >= length;
  if (!isSound || values.length < runs.length) throw new Fault("the runs of a column do not cover its rows");
  const entries = readWhole(values, { ...field, nullable: true }, context);
  function forRuns(start: number, end: number, visit: (run: number, from: number, to: number) => void): void {
    let run = 0;
    for (let step = 2 ** 30; step > 0; step >>= 1)
      if (run + step <= ends.length && ends[run + step - 1] <= start) run += step;
    for (let from = start; from < end; from = ends[run++]) visit(run, from, Math.min(end, ends[run]));
  }
  return {
    weigh(start, end) {
      let weight = 0;
      forRuns(start, end, (run, from, to) => {
        weight += (to - from) * (4 + weightOf(entries, run, run + 1));
      });
      return weight;
    },
    read(start, rows) {
      const picks = new Int32Array(rows.length);
      forRuns(start, start + rows.length, (run, from, to) => void picks.fill(run, from - start, to - start));
      return pick(entries, picks, rows);
    },
  };
}

/** All rows of an array that others refer to. */
export function readWhole(array: StoredArray, field: Field, context: Context): Column {
  const reader = arrayReader(array, field, { ...context, shares: false });
  checkWeight(reader.weigh(0, array.length), sizeOf(array));
  return reader.read(0, array.length, null);
}

function sizeOf({ buffers, children }: StoredArray): number {
  return totalLength(buffers) + children.reduce((sum, child) => sum + sizeOf(child), 0);
}

function pick(entries: Column, picks: Int32Array, rows: Rows): Column {
  for (let row = 0; rows.nullCount > 0 && row < rows.length; row++) if (isNull(rows, row)) picks[row] = -1;
  return take(entries, picks, unchargedMemory(), true);
}

/** Arrow lets a null row have bytes or elements. */
function emptyNulls(column: Column): Column {
  if (!hasFullNulls(column, column.offsets as Int32Array)) return column;
  return pick(column, sequence(0, column.length), column);
}

function hasFullNulls(rows: Rows, offsets: Int32Array): boolean {
  for (let row = 0; rows.nullCount > 0 && row < rows.length; row++) {
    if (offsets[row] !== offsets[row + 1] && isNull(rows, row)) return true;
  }
  return false;
}

function maskOf({ validity }: Rows, parents: Int32Array): Uint8Array {
  return gatherBits(validity as Uint8Array, RowPicks.of(parents));
}

function storedRows(array: StoredArray): Rows {
  const { length, hasNulls } = array;
  return hasNulls ? { length, nullCount: 1, validity: bufferOf(array, 0, length / 8) } : allRows(length);
}

function bufferOf({ buffers }: StoredArray, index: number, size: number): Uint8Array {
  if (buffers[index].length < size) throw new Fault("a buffer is too short for its rows");
  return buffers[index].subarray(0, Math.ceil(size));
}

function bitsOf(bitmap: Uint8Array, start: number, length: number): Uint8Array {
  const bits = newBitmap(length);
  copyBits(bits, 0, bitmap, start, length);
  return bits;
}

/** Integers of any width. One that does not fit in 31 bits is negative. */
function integersOf(array: StoredArray, index: number, typed: Typed, count: number): Int32Array {
  const width = widthOf(typed);
  const words = wordsOf(widen(typed, bufferOf(array, index, width * count), allRows(count)).values as Values);
  if (width < 8) return words;
  const narrow = new Int32Array(count);
  for (let at = 0; at < count; at++) narrow[at] = words[2 * at + 1] === 0 ? words[2 * at] : -1;
  return narrow;
}

function offsetsOf(array: StoredArray, limit: number): Int32Array {
  const { length, of } = array;
  if (length === 0) return new Int32Array(1);
  const isLarge = of.typeId === Type.LargeBinary || of.typeId === Type.LargeUtf8 || of.typeId === Type.LargeList;
  const offsets = integersOf(array, 1, { type: { kind: isLarge ? "int64" : "int32" } }, length + 1);
  let signs = offsets[0];
  for (let row = 0; row < length; row++) signs |= offsets[row + 1] | (offsets[row + 1] - offsets[row]);
  if (signs < 0 || offsets[length] > limit) throw new Fault("offsets are out of order or out of range");
  return offsets;
}

function rebased(offsets: Int32Array, start: number, length: number): Int32Array {
  const moved = offsets.slice(start, start + length + 1);
  const base = moved[0];
  for (let row = 0; base !== 0 && row <= length; row++) moved[row] -= base;
  return moved;
}
