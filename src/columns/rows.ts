import { getBit } from "./bitmap.ts";
import { bytesToText } from "./text.ts";
import { type Column, childFields, type Field } from "./types.ts";

/** A time is `{ seconds, nanos }`, a `Struct` its JSON text, and a message that was not expanded its bytes. */
export type Value = null | boolean | number | bigint | string | Uint8Array | Value[] | Map<Value, Value> | Row;
export type Row = { [name: string]: Value };

type Getter = (row: number) => Value;

/** Above this, one string for a whole column would near the engine's limit and keep too much alive. */
const MAX_SHARED_TEXT = 1 << 26;

export function toRows(fields: readonly Field[], columns: readonly Column[], length: number): Row[] {
  const get = objectGetter(fields, columns);
  return Array.from({ length }, (_, row) => get(row));
}

function objectGetter(fields: readonly Field[], columns: readonly Column[]): (row: number) => Row {
  const names = fields.map(({ name }) => name);
  // Copies of one template share their hidden class, and on them even `__proto__` is an ordinary property.
  const template: Row = Object.fromEntries(names.map((name) => [name, null]));
  const getters = columns.map(getter);
  const validities = columns.map(({ validity }) => validity);
  return (row) => {
    const object = { ...template };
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
  const { type, children } = column;
  const offsets = column.offsets as Int32Array;
  const bytes = column.values as Uint8Array;
  switch (type.kind) {
    case "bool":
      return (row) => getBit(bytes, row);
    case "oneof":
      return (row) => type.names.get((column.values as Int32Array)[row]) ?? null;
    case "string":
    case "json":
      return textGetter(bytes, offsets);
    case "bytes":
    case "message":
      return (row) => bytes.slice(offsets[row], offsets[row + 1]);
    case "struct":
    case "timestamp":
    case "duration":
      return objectGetter(childFields(type), children);
    case "list": {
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
    default: {
      const values = column.values as ArrayLike<number | bigint>;
      return (row) => values[row];
    }
  }
}

/** A column of ASCII is decoded once and cut up, which is many times faster than decoding each value. */
function textGetter(bytes: Uint8Array, offsets: Int32Array): Getter {
  const text = bytes.length <= MAX_SHARED_TEXT ? bytesToText(bytes) : "";
  const isAscii = text.length === bytes.length && !/[^\0-\x7f]/.test(text);
  if (isAscii) return (row) => text.slice(offsets[row], offsets[row + 1]);
  return (row) => bytesToText(bytes.subarray(offsets[row], offsets[row + 1]));
}
