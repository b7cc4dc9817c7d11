/**
 * Dictionaries in output. Any thread encodes any batch, so each has dictionaries of its own. A stream sends those as
 * replacements. A file can have only one for each column, so the assembler merges them and renumbers the indexes.
 */
import * as arrow from "#flechette";
import { concatBytes, viewOf } from "../../bytes.ts";
import type { Column } from "../../columns/types.ts";
import { WirecolError } from "../../errors.ts";
import { MAX_BATCH_BYTES } from "../../limits.ts";
import { isNull } from "../original/fixed.ts";
import { type Interned, scanStrings } from "../parquet/scan/scanner.ts";
import { arrowChildren } from "./schema.ts";
import type { ColumnBuffers } from "./wrap.ts";

/** The dictionary of one column of a record batch. */
export interface BatchDictionary {
  readonly id: number;
  readonly entries: ColumnBuffers;
  /** Where its indexes are in the message, and how many. */
  readonly offset: number;
  readonly count: number;
}

/** As many as a `Map` holds. */
const MAX_ENTRIES = 2 ** 24;
/** Gives each byte a character of its own. */
const KEYS = new TextDecoder("latin1");

/** In the order of their ids. */
export function dictionaryTypes(fields: readonly arrow.Field[]): arrow.DictionaryType[] {
  return fields.flatMap(({ type }) =>
    type.typeId === arrow.Type.Dictionary ? type : dictionaryTypes(arrowChildren(type)),
  );
}

/** Of a column of strings or bytes that is not all null. */
export function intern(column: Column): { readonly indexes: Int32Array; readonly entries: ColumnBuffers } {
  const most = (column.offsets as Int32Array)[column.length] + 8 * column.length;
  const interned = scanStrings(column, column).intern(most) as Interned;
  // With room to spare, one index of 0 is not taken for padding, which is shared and must not be renumbered.
  const indexes = new Int32Array(column.length + 1).subarray(0, column.length);
  indexes.set(interned.indexes);
  for (let row = 0; column.nullCount > 0 && row < column.length; row++) if (isNull(column, row)) indexes[row] = 0;
  const offsets = (interned.entries.offsets as Int32Array).slice(0, interned.entries.length + 1);
  return { indexes, entries: entriesOf(offsets, (interned.entries.values as Uint8Array).slice(0, offsets.at(-1))) };
}

export class MergedDictionary {
  readonly #numbers = new Map<string, number>();
  readonly #parts: Uint8Array[] = [];
  readonly #offsets = [0];

  /** Adds the entries of a batch, and changes its indexes to match. No buffer spans two of the `chunks`. */
  add({ entries, offset, count }: BatchDictionary, chunks: readonly Uint8Array[]): void {
    const [bytes, starts] = [entries.values as Uint8Array, entries.offsets as Int32Array];
    const numbers = starts.subarray(1).map((end, entry) => this.#numberOf(bytes.subarray(starts[entry], end)));
    let [index, at] = [0, offset];
    while (at >= chunks[index].length) at -= chunks[index++].length;
    const view = viewOf(chunks[index]);
    for (const end = at + 4 * count; at < end; at += 4) view.setInt32(at, numbers[view.getInt32(at, true)], true);
  }

  get entries(): ColumnBuffers {
    return entriesOf(Int32Array.from(this.#offsets), concatBytes(this.#parts));
  }

  #numberOf(entry: Uint8Array): number {
    const key = KEYS.decode(entry);
    const known = this.#numbers.get(key);
    if (known !== undefined) return known;
    const number = this.#parts.length;
    const size = this.#offsets[number] + entry.length;
    if (number === MAX_ENTRIES || size > MAX_BATCH_BYTES) {
      const reason = "A dictionary column has too many distinct values for one Arrow file.";
      throw new WirecolError(
        "limit",
        reason,
        {},
        { advice: [{ purpose: "To write Parquet", options: { to: "parquet" } }] },
      );
    }
    this.#numbers.set(key, number);
    this.#parts.push(entry.slice());
    this.#offsets.push(size);
    return number;
  }
}

function entriesOf(offsets: Int32Array, values: Uint8Array): ColumnBuffers {
  return { length: offsets.length - 1, nullCount: 0, validity: null, offsets, values };
}
