import { viewOf } from "../bytes.ts";
import { isAbsent } from "./absent.ts";
import { getBit } from "./bitmap.ts";
import { spellTimes, UNCHARGED } from "./spell.ts";
import { utf8Text, validText } from "./text.ts";
import { type Column, childFields, type Field } from "./types.ts";

/**
 * A time is `{ seconds, nanos }`, a date is like "2027-01-04", a `Struct` is its JSON text, and a message that was not
 * expanded is its bytes.
 */
export type Value = null | boolean | number | bigint | string | Uint8Array | Value[] | Map<Value, Value> | Row;
export type Row = { [name: string]: Value };

type Getter = (row: number) => Value;

/** Above this, one string for a whole column would near the engine's limit and keep too much alive. */
const MAX_SHARED_TEXT = 1 << 26;

/**
 * V8 copies an object as one block at a place in the code that has met at most four shapes, and elsewhere property by
 * property, which for hundreds of them takes tens of times as long. So each order of width has a place of its own.
 */
const COPIERS: readonly ((template: Row) => Row)[] = [
  (upTo3): Row => ({ ...upTo3 }),
  (upTo7): Row => ({ ...upTo7 }),
  (upTo15): Row => ({ ...upTo15 }),
  (upTo31): Row => ({ ...upTo31 }),
  (upTo63): Row => ({ ...upTo63 }),
  (upTo127): Row => ({ ...upTo127 }),
  (upTo255): Row => ({ ...upTo255 }),
  (wider): Row => ({ ...wider }),
];

export function toRows(fields: readonly Field[], columns: readonly Column[], length: number): Row[] {
  const get = objectGetter(fields, columns);
  return Array.from({ length }, (_, row) => get(row));
}

function objectGetter(fields: readonly Field[], columns: readonly Column[]): (row: number) => Row {
  // Copies of one template share their hidden class, and on them even `__proto__` is an ordinary property.
  const template: Row = Object.fromEntries(fields.map(({ name }) => [name, null]));
  const copy = COPIERS[Math.min(32 - Math.clz32(fields.length >>> 2), COPIERS.length - 1)];
  const present = [...columns.keys()].filter((index) => columns[index].nullCount < columns[index].length);
  const names = present.map((index) => fields[index].name);
  const getters = present.map((index) => getter(columns[index]));
  const validities = present.map((index) => (columns[index].nullCount > 0 ? columns[index].validity : null));
  return (row) => {
    const object = copy(template);
    for (let i = 0; i < names.length; i++) {
      const validity = validities[i];
      if (!validity || getBit(validity, row)) object[names[i]] = getters[i](row);
    }
    return object;
  };
}

function nullableGetter(column: Column): Getter {
  const { validity } = column;
  const get = getter(column);
  return validity ? (row): Value => (getBit(validity, row) ? get(row) : null) : get;
}

/** Reads rows that are not null. The type is looked at once, not for each value. */
function getter(column: Column): Getter {
  if (isAbsent(column)) return column.type.kind === "map" ? (): Value => new Map() : (): Value => [];
  const { type, values, children } = column;
  const offsets = column.offsets as Int32Array;
  const bytes = values as Uint8Array;
  switch (type.kind) {
    case "bool":
      return (row) => getBit(bytes, row);
    case "oneof":
      return (row) => type.names.get((values as Int32Array)[row]) ?? null;
    case "date":
      return textGetter(spellTimes(column, UNCHARGED));
    case "string":
    case "json":
      return textGetter(validText(column).column);
    case "bytes":
    case "message":
      return (row) => bytes.slice(offsets[row], offsets[row + 1]);
    case "struct":
    case "timestamp":
    case "duration":
      return objectGetter(childFields(type), children);
    case "list": {
      if (isPlainNumbers(children[0])) return numberListGetter(children[0].values as Numbers, offsets);
      const item = nullableGetter(children[0]);
      return (row) => {
        const list: Value[] = [];
        for (let i = offsets[row]; i < offsets[row + 1]; i++) list.push(item(i));
        return list;
      };
    }
    case "map": {
      const [key, value] = children[0].children.map(nullableGetter);
      return (row) => {
        const map = new Map<Value, Value>();
        for (let i = offsets[row]; i < offsets[row + 1]; i++) map.set(key(i), value(i));
        return map;
      };
    }
    // V8 reads fast only at a place in the code that meets at most four kinds of array.
    case "int64":
    case "uint64":
      return (row) => (values as BigInt64Array | BigUint64Array)[row];
    default:
      return (row) => (values as Numbers)[row];
  }
}

type Numbers = Int32Array | Uint32Array | Float32Array | Float64Array;

function isPlainNumbers({ type, validity }: Column): boolean {
  return !validity && ["int32", "uint32", "float32", "float64", "enum"].includes(type.kind);
}

/** With no call for each element and only four kinds of array, V8 compiles this to a plain copy. */
function numberListGetter(values: Numbers, offsets: Int32Array): Getter {
  return (row) => {
    const start = offsets[row];
    const list = new Array<number>(offsets[row + 1] - start);
    for (let i = 0; i < list.length; i++) list[i] = values[start + i];
    return list;
  };
}

/** A column is decoded once and cut up, which is many times faster than decoding each value. */
function textGetter(column: Column): Getter {
  const offsets = column.offsets as Int32Array;
  const bytes = (column.values as Uint8Array).subarray(0, offsets[column.length]);
  if (bytes.length > MAX_SHARED_TEXT) return (row) => utf8Text(bytes.subarray(offsets[row], offsets[row + 1]));
  const text = utf8Text(bytes);
  const cuts = text.length === bytes.length ? offsets : utf16Offsets(bytes, offsets);
  return (row) => text.slice(cuts[row], cuts[row + 1]);
}

/** A code point takes one UTF-16 unit for its lead byte, and one more if that is 0xf0 or above. */
function utf16Offsets(bytes: Uint8Array, offsets: Int32Array): Int32Array {
  const view = viewOf(bytes);
  const cuts = new Int32Array(offsets.length);
  for (let row = 0, at = 0, units = 0; row < offsets.length; row++) {
    const end = offsets[row];
    for (; at + 4 <= end; at += 4) units += 4 + extraUnits(view.getInt32(at, true));
    for (; at < end; at++) units += 1 + extraUnits(bytes[at]);
    cuts[row] = units;
  }
  return cuts;
}

/** Of up to four bytes, how many lead a pair of units, less how many continue a code point. */
function extraUnits(word: number): number {
  const count = (highBits: number): number => Math.imul((highBits >>> 7) & 0x01010101, 0x01010101) >>> 24;
  return count(word & (word << 1) & (word << 2) & (word << 3)) - count(word & ~(word << 1));
}
