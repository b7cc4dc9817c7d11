import { NAME_ENTRY_BYTES, NameEntry } from "./memory-map.ts";

const utf8 = new TextEncoder();
const tables = new WeakMap<ReadonlyMap<number, string>, Uint8Array>();

/** The names of an enum or oneof as the writer searches them: entries sorted by number, then the text. */
export function nameTable(names: ReadonlyMap<number, string>): Uint8Array {
  const known = tables.get(names);
  if (known) return known;
  const sorted = [...names].sort(([a], [b]) => a - b);
  let end = sorted.length * NAME_ENTRY_BYTES;
  const table = new Uint8Array(end + utf8.encode([...names.values()].join()).length);
  const view = new DataView(table.buffer);
  sorted.forEach(([number, name], index) => {
    const entry = index * NAME_ENTRY_BYTES;
    view.setInt32(entry + NameEntry.number, number, true);
    view.setInt32(entry + NameEntry.start, end, true);
    end += utf8.encodeInto(name, table.subarray(end)).written;
    view.setInt32(entry + NameEntry.end, end, true);
  });
  tables.set(names, table);
  return table;
}
