import type { Advice } from "../advice.ts";
import { getBit } from "../columns/bitmap.ts";
import type { RecordExtras } from "../decoder/selection-reader.ts";
import { findStretches } from "../detect/stretches.ts";
import { copyOf, NO_BYTES } from "../framing/bytes.ts";
import type { Block, Damage } from "../framing/types.ts";
import { lineFinder, unwrap } from "../framing/unwrap.ts";
import type { RecordSpans } from "../records.ts";
import type { DeclaredMessage, UnknownField } from "../schema/model.ts";
import { ConfluentReader } from "./confluent.ts";
import { type Counts, type LedgerEntry, noCounts, type Reject } from "./counts.ts";
import type { JobOptions } from "./options.ts";
import { checksWireTypes } from "./rules.ts";
import { chosenIds } from "./schema-ids.ts";

/** Why a message is bad. `message` is its place in `spans`, and `offset` that of the fault within it. */
export interface BadMessage {
  readonly message: number;
  readonly offset: number;
  readonly path: string;
  readonly reason: string;
  readonly advice?: readonly Advice[];
}

/** What a stage made of some messages of a block. */
export interface Outcome {
  /** The first message that it did not get to. */
  readonly next: number;
  readonly bad: readonly BadMessage[];
  readonly unknownBytes: number;
  readonly unknownFields: readonly UnknownField[];
  readonly filtered?: number;
  readonly foundKeys?: readonly number[];
  /** Set if reading stops with the message before `next`, so that whatever follows it counts as not read. */
  readonly isLast?: boolean;
}

interface IndexedReject {
  readonly index: number;
  readonly reject: Reject;
  /** How many bytes of the input it stands for. */
  readonly size: number;
}

/**
 * The records of a block, sorted into the messages that a stage should read and all the rest, which it accounts for.
 * An `index` is a place among all records of the block, and a `message` a place among `spans`.
 */
export class BlockRecords {
  /** Unwrapped: its records are binary, and `damage` includes bad checksums and lines. */
  readonly block: Block;
  spans: RecordSpans;
  /** By index, where records have Confluent headers. */
  readonly schemaIds: Int32Array | null = null;
  /** By message; `null` while every record is a message. */
  #indexes: Int32Array | null = null;
  /** The rejects that no entry has yet, the last first. */
  #rejects: IndexedReject[] = [];
  /** The indexes of tombstones, and of records with other schema ids. */
  readonly #tombstones: number[] = [];
  readonly #otherTypes: number[] = [];
  #accounted = 0;
  /** The size in the input of the messages and rejects that are accounted for. */
  #accountedBytes = 0;
  readonly #stored: Block;
  readonly #skipping: boolean;
  /** The type that stretches of records are held against, if they are. */
  readonly #judged: DeclaredMessage | null;
  readonly #lineOf: (index: number) => number | undefined;

  /** `type` is that of the records, if it is known. */
  constructor(stored: Block, options: JobOptions, type: DeclaredMessage | null) {
    const block = unwrap(stored);
    this.block = block;
    this.spans = block.records;
    this.#stored = stored;
    this.#skipping = options.onError === "skip";
    // Elements are parts of one message, and Confluent headers name their type.
    this.#judged = checksWireTypes(options) && !block.elements && !block.confluent ? type : null;
    this.#lineOf = lineFinder(stored);
    if (block.confluent) this.schemaIds = new Int32Array(block.frames.length);
    if (block.confluent || block.skipBytes || block.tombstones || block.damage.length > 0)
      this.#sort(new ConfluentReader(type?.desc), options);
  }

  get count(): number {
    return this.spans.starts.length;
  }

  /** The index of the first reject that is not accounted for; Infinity if there is none. */
  get firstReject(): number {
    return this.#rejects.at(-1)?.index ?? Infinity;
  }

  /** Past the last message, the number of records. */
  indexOf(message: number): number {
    if (message >= this.count) return this.block.frames.length;
    return this.#indexes ? this.#indexes[message] : message;
  }

  /** Whether the record is a null of a container, which keeps its row. */
  isNull(index: number): boolean {
    const { validity, firstRow = 0 } = this.block.carried ?? {};
    return !!validity && !getBit(validity, firstRow + index);
  }

  /** What the messages from `from` up to `to` carry. */
  carried(from: number, to: number): RecordExtras["carried"] {
    const { carried } = this.block;
    if (!carried) return undefined;
    const indexes = this.#indexes;
    const rows = new Int32Array(to - from);
    for (let at = 0; at < rows.length; at++) rows[at] = carried.firstRow + (indexes ? indexes[from + at] : from + at);
    return { columns: carried.columns, validity: carried.validity, rows };
  }

  /** Rejects messages that are not accounted for, and closes the gaps that they leave in `spans`. */
  exclude(bad: readonly BadMessage[]): void {
    const excluded = Int32Array.from(bad, ({ message }) => message).sort();
    this.#rejects = [...this.#rejects, ...bad.map((item) => this.#badMessage(item))].sort((a, b) => b.index - a.index);
    const { data, starts, ends } = this.spans;
    this.#indexes = without(this.#indexes ?? starts.map((_, message) => message), excluded);
    this.spans = { data, starts: without(starts, excluded), ends: without(ends, excluded) };
  }

  /** Accounts for the messages from the last call's `next` to this one's, and for the rejects before the next message. */
  account({ next, bad, unknownBytes, unknownFields, filtered = 0, foundKeys, isLast }: Outcome): LedgerEntry {
    const from = this.#accounted;
    const counts = noCounts();
    const end = isLast ? this.indexOf(next - 1) + 1 : this.indexOf(next);
    this.#accounted = next;

    const rejects = bad.map((item) => this.#badMessage(item));
    while (this.firstReject < end) rejects.push(this.#rejects.pop() as IndexedReject);
    rejects.sort((a, b) => a.index - b.index);
    counts.rejected = rejects.length;
    for (const { reject, size } of rejects) {
      counts.rejectedBytes += size;
      if (reject.endsInput) counts.rejectedFiles++;
    }

    let start = from;
    for (const { message } of bad) {
      this.#countDecoded(counts, start, message);
      start = message + 1;
    }
    this.#countDecoded(counts, start, next);
    counts.unknownBytes = unknownBytes;
    counts.filtered = filtered;
    this.#accountedBytes += counts.decodedBytes + counts.rejectedBytes;
    if (isLast || next === this.count) this.#countRest(counts, end);
    counts.records = counts.decoded + counts.rejected + counts.tombstones + counts.otherTypes;
    if (this.block.elements) counts.elements = counts.records;
    return {
      counts,
      rejects: rejects.map(({ reject }) => reject),
      unknownFields,
      foundKeys,
      stretches: this.#stretches(from, { next, bad, unknownFields }),
      schemaIds: this.#firstIds(from, next),
    };
  }

  #sort(header: ConfluentReader, options: JobOptions): void {
    const { confluent, damage, records, skipBytes = 0 } = this.block;
    const tombstones = new Set(this.block.tombstones);
    const { data, starts, ends } = records;
    const chosen = chosenIds(options);
    const [indexes, from, to] = [0, 1, 2].map(() => new Int32Array(starts.length));
    let count = 0;
    for (let index = 0, damaged = 0; index < starts.length; index++) {
      let start = starts[index];
      if (damaged < damage.length && damage[damaged].index === index) {
        this.#rejects.push(this.#damage(damage[damaged++]));
        continue;
      }
      const hasHeaders = !this.isNull(index);
      if (hasHeaders && start === ends[index] && (confluent || tombstones.has(index))) {
        this.#tombstones.push(index);
        continue;
      }
      if (hasHeaders) start += skipBytes;
      if (start > ends[index]) {
        const reason = `The record is shorter than its header of ${skipBytes} bytes.`;
        this.#rejects.push(this.#badRecord(index, starts[index], { reason }));
        continue;
      }
      if (confluent && hasHeaders) {
        start = header.read(data, start, ends[index]);
        if (start >= 0 && chosen && !chosen.includes(header.schemaId)) {
          this.#otherTypes.push(index);
          continue;
        }
        if (start < 0 || !header.namesType) {
          this.#rejects.push(this.#badRecord(index, starts[index], { reason: header.complaint }));
          continue;
        }
        (this.schemaIds as Int32Array)[index] = header.schemaId;
      }
      indexes[count] = index;
      from[count] = start;
      to[count++] = ends[index];
    }
    this.spans = { data, starts: from.subarray(0, count), ends: to.subarray(0, count) };
    this.#indexes = indexes.subarray(0, count);
    this.#rejects.reverse();
  }

  /** Adds to the last entry all that is no message and no reject, up to the record at the index `end`. */
  #countRest(counts: Counts, end: number): void {
    const { block } = this;
    const tombstones = this.#tombstones.filter((index) => index < end);
    const otherTypes = this.#otherTypes.filter((index) => index < end);
    const sizeOfAll = (indexes: number[]): number => indexes.reduce((sum, index) => sum + this.#sizeOf(index), 0);
    counts.tombstones = tombstones.length;
    counts.otherTypes = otherTypes.length;
    counts.otherTypeBytes = sizeOfAll(otherTypes);
    if (end < block.frames.length) {
      // The framer's figures are for the whole block.
      // The records of one line share its offset.
      counts.inputBytes = Math.max(block.frames[end] - block.start, this.#accountedBytes + counts.otherTypeBytes);
      const rest = counts.inputBytes - this.#accountedBytes - counts.otherTypeBytes;
      counts[block.elements ? "otherFieldBytes" : "framingBytes"] = rest;
    } else {
      const { records = 0, bytes = 0 } = block.others ?? {};
      counts.otherTypes += records;
      counts.otherTypeBytes += bytes;
      counts.inputBytes = block.end.offset - block.start + bytes;
      counts.framingBytes = block.framingBytes + sizeOfAll(tombstones);
      counts.otherFieldBytes = block.otherBytes ?? 0;
      counts.blankLines = block.blankLines ?? 0;
      counts.unknownBytes += block.elements?.unknownBytes ?? 0;
    }
    if (block.elements) counts.bytes += counts.otherFieldBytes;
  }

  #countDecoded(counts: Counts, from: number, to: number): void {
    const { starts, ends } = this.spans;
    let bytes = 0;
    let empty = 0;
    for (let message = from; message < to; message++) {
      const length = ends[message] - starts[message];
      bytes += length;
      if (length === 0) empty++;
    }
    counts.decoded += to - from;
    counts.emptyRecords += empty;
    counts.bytes += bytes;
    if (this.block.offset !== null && !this.schemaIds && !this.block.skipBytes) counts.decodedBytes += bytes;
    else for (let message = from; message < to; message++) counts.decodedBytes += this.#sizeOf(this.indexOf(message));
  }

  #stretches(
    from: number,
    { next, bad, unknownFields }: Pick<Outcome, "next" | "bad" | "unknownFields">,
  ): LedgerEntry["stretches"] {
    if (!this.#judged) return [];
    const { firstRecord, frames } = this.block;
    // When failing, a bad record has an error of its own.
    const leads = { bad: this.#skipping ? bad.map(({ message }) => message) : [], unknownFields };
    const end = this.#skipping ? next : (bad[0]?.message ?? next);
    return findStretches(this.#judged, this.spans, from, end, leads).map((stretch) => {
      const index = this.indexOf(stretch.first);
      return { ...stretch, first: firstRecord + index, offset: frames[index] };
    });
  }

  #firstIds(from: number, to: number): LedgerEntry["schemaIds"] {
    const { schemaIds, block } = this;
    const found: LedgerEntry["schemaIds"][number][] = [];
    for (let message = from; schemaIds && message < to && found.length < 2; message++) {
      const index = this.indexOf(message);
      if ((found.length > 0 && found[0].id === schemaIds[index]) || this.isNull(index)) continue;
      found.push({ id: schemaIds[index], record: block.firstRecord + index, offset: block.frames[index] });
    }
    return found;
  }

  /** How many bytes of the input a record's payload takes. */
  #sizeOf(index: number): number {
    const { sizes, records } = this.#stored;
    return sizes ? sizes[index] : records.ends[index] - records.starts[index];
  }

  #badMessage(bad: BadMessage): IndexedReject {
    return this.#badRecord(this.indexOf(bad.message), this.spans.starts[bad.message] + bad.offset, bad);
  }

  #badRecord(
    index: number,
    position: number,
    { reason, path, advice = [] }: { reason: string; path?: string; advice?: readonly Advice[] },
  ): IndexedReject {
    const { file, firstRecord, frames, offset, records, end } = this.block;
    const { data, starts, ends } = records;
    // Where the record is not the input's own bytes, the nearest place in the input is the start of its frame.
    const inInput = (at: number): number => (offset === null ? frames[index] : offset + at);
    const line = this.#lineOf(index);
    const place = { file, record: firstRecord + index, offset: inInput(position), path: path || undefined, line };
    const start = inInput(starts[index]);
    const length =
      offset === null ? (frames[index + 1] ?? end.offset) - start || this.#sizeOf(index) : ends[index] - starts[index];
    const endsInput = this.block.framing === "message" && !this.block.elements;
    // When failing, only the error is reported, and the record may be huge.
    const bytes = this.#skipping ? copyOf(data, starts[index], ends[index]) : NO_BYTES;
    return {
      index,
      size: this.#sizeOf(index),
      reject: { kind: "data", place, reason, advice, start, length, bytes, endsInput },
    };
  }

  #damage(damage: Damage): IndexedReject {
    const { index, kind, reason, advice = [], offset, length, line, column, bytes, endsInput, inPayload } = damage;
    const { file, firstRecord } = this.block;
    const place = { file, record: firstRecord + index, offset, line, column };
    // The framer has counted the header of a record whose payload turned out bad.
    const size = inPayload ? this.#sizeOf(index) : length;
    return { index, size, reject: { kind, place, reason, advice, start: offset, length, bytes, endsInput } };
  }
}

/** A copy that lacks the values at these places, which are distinct and in ascending order. */
function without(values: Int32Array, places: Int32Array): Int32Array {
  const kept = new Int32Array(values.length - places.length);
  for (let gaps = 0, from = 0; gaps <= places.length; from = places[gaps++] + 1) {
    kept.set(values.subarray(from, places[gaps]), from - gaps);
  }
  return kept;
}
