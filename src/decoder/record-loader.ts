/** Checks the records that a caller gives, and copies them into the scratch memory a chunk at a time. */
import { refuseDetached } from "../bytes.ts";
import {
  CHUNK_BYTES,
  CHUNK_RECORDS,
  ENDS_ADDRESS,
  GLOBAL,
  INPUT_ADDRESS,
  STARTS_ADDRESS,
} from "../codegen/memory-map.ts";
import { WirecolError } from "../errors.ts";
import { MAX_RECORD_BYTES } from "../limits.ts";
import type { PackedRecords, RecordSpans, Records } from "../records.ts";
import type { Scratch } from "./scratch.ts";

const STARTS = STARTS_ADDRESS >>> 2;
const ENDS = ENDS_ADDRESS >>> 2;

/** Copying a gap of up to this size between two records costs less than starting another copy. */
const MAX_GAP_BYTES = 512;

export class RecordLoader {
  #count: number;
  #list: readonly Uint8Array[] | null = null;
  #spans: RecordSpans | null = null;
  /** Whether other records lie between the spans, where otherwise only frames do. */
  #isSparse = false;
  /** Room in the arena for records that are larger than a chunk. */
  #large = { address: 0, bytes: 0 };

  readonly #release: (() => void) | undefined;
  /** Has `record` once the one record lives only in a scratch memory. All loaders made from one another share it. */
  #moved: { record?: () => Uint8Array } = {};

  /** With `release`, there is one record, and it is moved into the scratch memory instead of copied. */
  constructor(records: Records, release?: () => void) {
    this.#release = release;
    if (Array.isArray(records)) this.#list = records;
    else this.#spans = toSpans(records as Exclude<Records, readonly Uint8Array[]>);
    this.#count = (this.#list ?? (this.#spans as RecordSpans).starts).length;
  }

  get count(): number {
    return this.#count;
  }

  get isMoved(): boolean {
    return this.#release !== undefined && this.#moved.record !== undefined;
  }

  /** The records with these indexes, which must rise, numbered from 0. */
  select(indexes: Int32Array): RecordLoader {
    const subset = this.#copy(this.#release);
    if (indexes.length === this.#count) return subset;
    subset.#count = indexes.length;
    subset.#isSparse = true;
    if (this.#list) subset.#list = selectFromList(this.#list, indexes);
    else subset.#spans = selectSpans(this.#spans as RecordSpans, indexes);
    return subset;
  }

  /** The same records, for a reader that is not their last and so must not release them. */
  borrowed(): RecordLoader {
    return this.#copy(undefined);
  }

  #copy(release: (() => void) | undefined): RecordLoader {
    const copy = new RecordLoader([], release);
    copy.#count = this.#count;
    copy.#list = this.#list;
    copy.#spans = this.#spans;
    copy.#isSparse = this.#isSparse;
    copy.#moved = this.#moved;
    return copy;
  }

  /** The end of the longest run from `start` whose records take at most `maxBytes`. It has at least one record. */
  endWithin(start: number, end: number, maxBytes: number): number {
    if (end - start <= 1 || maxBytes === Number.POSITIVE_INFINITY) return end;
    const stop = this.#list
      ? endInList(this.#list, start, end, maxBytes)
      : endInSpans(this.#spans as RecordSpans, start, end, maxBytes);
    return Math.max(stop, start + 1);
  }

  record(index: number): Uint8Array {
    if (this.#moved.record) return this.#moved.record();
    if (this.#list) return checkRecord(this.#list[index], index);
    const { data, starts, ends } = this.#spans as RecordSpans;
    const [start, end] = [starts[index], ends[index]];
    if (!(start >= 0 && start <= end && end <= data.length)) throw badSpan(start, end, data.length, index);
    return data.subarray(start, end);
  }

  /** A copy of some records, one after another. `charge` is told of its size first. */
  pack(indexes: Int32Array, charge: (bytes: number) => void): PackedRecords {
    const offsets = new Int32Array(indexes.length + 1);
    let size = 0;
    for (let at = 0; at < indexes.length; at++) {
      size += this.record(indexes[at]).length;
      offsets[at + 1] = size;
    }
    charge(size + offsets.byteLength);
    const data = new Uint8Array(size);
    for (let at = 0; at < indexes.length; at++) data.set(this.record(indexes[at]), offsets[at]);
    return { data, offsets };
  }

  /** Forgets the arena of the last batch. */
  reset(): void {
    this.#large.bytes = 0;
  }

  /** Loads records from `first`, at least one and none from `end` on, and gives their number. */
  load(scratch: Scratch, first: number, end: number, maxBytes: number): number {
    const last = Math.min(end, first + CHUNK_RECORDS);
    const room = Math.min(maxBytes, CHUNK_BYTES);
    const count = this.#list
      ? loadList(scratch, this.#list, first, last, room)
      : (this.#isSparse ? loadSparseSpans : loadSpans)(scratch, this.#spans as RecordSpans, first, last, room);
    if (count === 0) this.#loadAlone(scratch, first);
    const { words } = scratch;
    const loaded = Math.max(count, 1);
    const bytes = this.#isSparse ? loadedBytes(words, loaded) : words[ENDS + loaded - 1] - words[STARTS];
    words[GLOBAL.inputBytes >>> 2] = Math.min(words[GLOBAL.inputBytes >>> 2] + bytes, 2 ** 31);
    return loaded;
  }

  #loadAlone(scratch: Scratch, index: number): void {
    const record = this.record(index);
    if (record.length > MAX_RECORD_BYTES) {
      const reason = `The record has ${record.length} bytes, and the limit is ${MAX_RECORD_BYTES}.`;
      throw new WirecolError("limit", reason, { record: index });
    }
    if (record.length > this.#large.bytes) {
      const bytes = Math.max(record.length, Math.min(2 * this.#large.bytes, MAX_RECORD_BYTES));
      this.#large = { address: scratch.runtime.allocate(bytes, 1) >>> 0, bytes };
    }
    const { address } = this.#large;
    scratch.bytes.set(record, address);
    const end = address + record.length;
    scratch.words[STARTS] = address;
    scratch.words[ENDS] = end;
    if (!this.#release) return;
    this.#moved.record = (): Uint8Array => scratch.bytes.subarray(address, end);
    this.#release();
  }
}

interface Arrays {
  Uint8Array: Uint8Array;
  Int32Array: Int32Array;
}

/** Unlike `instanceof`, this also knows arrays from another realm. */
function isArrayOf<Name extends keyof Arrays>(value: unknown, name: Name): value is Arrays[Name] {
  return ArrayBuffer.isView(value) && (value as Uint8Array)[Symbol.toStringTag] === name;
}

function toSpans(records: Exclude<Records, readonly Uint8Array[]>): RecordSpans {
  const { data, offsets, starts, ends } = (records ?? {}) as Partial<PackedRecords & RecordSpans>;
  if (isArrayOf(data, "Uint8Array")) {
    refuseDetached(data, "The records' data");
    if (isArrayOf(starts, "Int32Array") && isArrayOf(ends, "Int32Array")) {
      for (const positions of [starts, ends]) refuseDetached(positions, "An array of the records' positions");
      if (starts.length === ends.length) return { data, starts, ends };
      throw new WirecolError("argument", `The records have ${starts.length} starts and ${ends.length} ends.`);
    }
    if (isArrayOf(offsets, "Int32Array")) {
      refuseDetached(offsets, "The array of the records' offsets");
      return { data, starts: offsets.subarray(0, -1), ends: offsets.subarray(1) };
    }
  }
  const hint = ArrayBuffer.isView(records) ? " For a single record, pass [bytes]." : "";
  throw new WirecolError(
    "argument",
    `Records must be an array of Uint8Array, or { data: Uint8Array, offsets: Int32Array }.${hint}`,
  );
}

function checkRecord(record: Uint8Array, index: number): Uint8Array {
  if (!(record instanceof Uint8Array || isArrayOf(record, "Uint8Array"))) {
    throw new WirecolError("argument", "The record is not a Uint8Array.", { record: index });
  }
  if (record.length === 0) refuseDetached(record, "The record", { record: index });
  return record;
}

function badSpan(start: number, end: number, size: number, record: number): WirecolError {
  const reason = `Offsets ${start} to ${end} are out of order, or outside the ${size} bytes of data.`;
  return new WirecolError("argument", reason, { record });
}

function selectFromList(list: readonly Uint8Array[], indexes: Int32Array): Uint8Array[] {
  const selected = new Array<Uint8Array>(indexes.length);
  for (let i = 0; i < indexes.length; i++) selected[i] = list[indexes[i]];
  return selected;
}

function selectSpans({ data, starts, ends }: RecordSpans, indexes: Int32Array): RecordSpans {
  const selected = { data, starts: new Int32Array(indexes.length), ends: new Int32Array(indexes.length) };
  for (let i = 0; i < indexes.length; i++) {
    selected.starts[i] = starts[indexes[i]];
    selected.ends[i] = ends[indexes[i]];
  }
  return selected;
}

function endInList(list: readonly Uint8Array[], start: number, end: number, maxBytes: number): number {
  let index = start;
  for (let bytes = 0; index < end; index++) {
    // What is no record is reported when it is loaded.
    bytes += list[index]?.length ?? 0;
    if (bytes > maxBytes) break;
  }
  return index;
}

function endInSpans({ starts, ends }: RecordSpans, start: number, end: number, maxBytes: number): number {
  if (ends[end - 1] - starts[start] <= maxBytes) return end;
  let index = start;
  for (let bytes = 0; index < end; index++) {
    bytes += ends[index] - starts[index];
    if (bytes > maxBytes) break;
  }
  return index;
}

function loadList(
  { bytes, words }: Scratch,
  list: readonly Uint8Array[],
  first: number,
  last: number,
  room: number,
): number {
  let at = INPUT_ADDRESS;
  let index = first;
  for (; index < last; index++) {
    const record = list[index];
    if (!(record instanceof Uint8Array) || record.length === 0) checkRecord(record, index);
    const end = at + record.length;
    if (end > INPUT_ADDRESS + room) break;
    if (end > at) bytes.set(record, at);
    words[STARTS + index - first] = at;
    words[ENDS + index - first] = end;
    at = end;
  }
  return index - first;
}

/** One copy takes the records and whatever lies between them. */
function loadSpans(
  { bytes, words, runtime }: Scratch,
  { data, starts, ends }: RecordSpans,
  first: number,
  last: number,
  room: number,
): number {
  const origin = starts[first];
  // The search assumes that the ends rise, which is checked next for all that it takes.
  let stop = first;
  for (let beyond = last; stop < beyond; ) {
    const middle = (stop + beyond) >>> 1;
    if (ends[middle] - origin > room) beyond = middle;
    else stop = middle + 1;
  }
  if (stop === first) return 0;
  words.set(starts.subarray(first, stop), STARTS);
  words.set(ends.subarray(first, stop), ENDS);
  const bad = first + runtime.placeRecords(stop - first, Math.min(data.length, 2 ** 31 - 1));
  if (bad < stop) throw badSpan(starts[bad], ends[bad], data.length, bad);
  bytes.set(data.subarray(origin, ends[stop - 1]), INPUT_ADDRESS);
  return stop - first;
}

/** Records that lie close together share a copy. The gaps that it takes along do not count towards `room`. */
function loadSparseSpans(
  { bytes, words }: Scratch,
  { data, starts, ends }: RecordSpans,
  first: number,
  last: number,
  room: number,
): number {
  // The copy that is being gathered takes the data from `from` up to `to`, and adds `shift` to each position.
  let from = starts[first];
  let to = from;
  let shift = INPUT_ADDRESS - from;
  let index = first;
  for (let left = room; index < last; index++) {
    const start = starts[index];
    const end = ends[index];
    if (start < to || start < 0 || start > end || end > data.length) throw badSpan(start, end, data.length, index);
    const gap = start - to > MAX_GAP_BYTES ? start - to : 0;
    left -= end - start;
    if (left < 0 || end + shift - gap > INPUT_ADDRESS + CHUNK_BYTES) break;
    if (gap > 0) {
      bytes.set(data.subarray(from, to), from + shift);
      from = start;
      shift -= gap;
    }
    words[STARTS + index - first] = start + shift;
    words[ENDS + index - first] = end + shift;
    to = end;
  }
  bytes.set(data.subarray(from, to), from + shift);
  return index - first;
}

function loadedBytes(words: Uint32Array, count: number): number {
  let bytes = 0;
  for (let index = 0; index < count; index++) bytes += words[ENDS + index] - words[STARTS + index];
  return bytes;
}
