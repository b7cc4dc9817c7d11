/**
 * Small files that are each one message share a block, in which each is a record. Opening, detecting and decoding them
 * one by one would take many times as long as their bytes do.
 */
import { ByteList } from "../framing/bytes.ts";
import type { Block } from "../framing/types.ts";
import type { Split } from "../plan/plan.ts";
import { FieldCursor, Status } from "../wire/cursor.ts";
import { type Counts, noCounts } from "./counts.ts";
import type { Host } from "./job.ts";

/** Bounds the memory of the names. */
export const MAX_GROUPED_FILES = 2 ** 13;

export class FileGroup {
  /** How many bytes have been added. */
  length = 0;
  readonly #files: string[] = [];
  readonly #offsets = [0];
  readonly #data: Uint8Array;
  readonly #host: Host;

  constructor(capacity: number, host: Host) {
    this.#data = host.allocate(capacity);
    this.#host = host;
  }

  hasRoomFor(length: number): boolean {
    return this.length + length <= this.#data.length && this.#files.length < MAX_GROUPED_FILES;
  }

  add(file: string, message: Uint8Array): void {
    this.#data.set(message, this.length);
    this.length += message.length;
    this.#files.push(file);
    this.#offsets.push(this.length);
  }

  /** Ends the group. Its offsets are those of its files laid end to end. */
  toBlock(): Block {
    const files = this.#files;
    const { length } = this;
    const isSparse = length < this.#data.length / 2;
    const data = isSparse ? this.#data.slice(0, length) : this.#data.subarray(0, length);
    if (isSparse) this.#host.release([this.#data.buffer as ArrayBuffer]);
    const offsets = Int32Array.from(this.#offsets);
    const starts = offsets.subarray(0, -1);
    const file = files.length > 1 ? `${files[0]} to ${files[files.length - 1]}` : files[0];
    const records = { data, starts, ends: offsets.subarray(1) };
    return { ...messageBlock(file, records, Float64Array.from(starts)), files };
  }
}

function messageBlock(file: string, records: Block["records"], frames: Float64Array): Block {
  const end = { offset: records.data.length, record: frames.length };
  const framing = "message";
  return {
    file,
    framing,
    confluent: false,
    records,
    frames,
    firstRecord: 0,
    offset: 0,
    start: 0,
    end,
    framingBytes: 0,
    damage: [],
  };
}

/** The block that one of a group's files gives by itself. With a split, its records are the elements. */
export function blockOfFile({ files = [], records }: Block, index: number, split: Split | null): Block {
  const data = records.data.subarray(records.starts[index], records.ends[index]);
  const [starts, ends]: number[][] = split ? [[], []] : [[0], [data.length]];
  const context = new ByteList();
  let otherBytes = 0;
  for (const cursor = new FieldCursor(data); split && cursor.skipField() === Status.OK; ) {
    const { id, fieldStart, position } = cursor;
    if (id === split.fieldNumber) {
      starts.push(fieldStart);
      ends.push(position);
    } else otherBytes += position - fieldStart;
    if (split.contextFields.includes(id)) context.append(data.subarray(fieldStart, position));
  }
  const spans = { data, starts: Int32Array.from(starts), ends: Int32Array.from(ends) };
  const block = messageBlock(files[index], spans, Float64Array.from(starts));
  return split ? { ...block, otherBytes, elements: { context: context.take(), unknownBytes: 0 } } : block;
}

/** What each file of a group would count as, if it were read by itself. */
export class GroupCounts {
  readonly #block: Block;
  readonly #hasElements: boolean;
  /** Running totals, by file. */
  readonly #records: Int32Array;
  readonly #recordBytes: Int32Array;

  constructor(block: Block, split: Split | null) {
    const { data, starts, ends } = block.records;
    [this.#block, this.#hasElements] = [block, split !== null];
    [this.#records, this.#recordBytes] = [new Int32Array(starts.length + 1), new Int32Array(starts.length + 1)];
    for (let [index, records, bytes] = [0, 0, 0]; index < starts.length; index++) {
      if (!split) [records, bytes] = [index + 1, ends[index]];
      for (
        const cursor = new FieldCursor(data, starts[index], ends[index]);
        split && cursor.skipField() === Status.OK;
      ) {
        if (cursor.id !== split.fieldNumber) continue;
        records++;
        bytes += cursor.position - cursor.fieldStart;
      }
      this.#records[index + 1] = records;
      this.#recordBytes[index + 1] = bytes;
    }
  }

  /** The end of the files from `from` on that together have at most so many records. */
  endWithin(from: number, most: number): number {
    const records = this.#records;
    let to = from;
    while (to + 1 < records.length && records[to + 1] - records[from] <= most) to++;
    return to;
  }

  /** The counts of some files that were decoded with no fault. */
  decoded(from: number, to: number): Counts {
    const { starts, ends } = this.#block.records;
    const counts = noCounts();
    counts.records = counts.decoded = this.#records[to] - this.#records[from];
    counts.elements = this.#hasElements ? counts.records : 0;
    counts.inputBytes = counts.bytes = ends[to - 1] - starts[from];
    counts.decodedBytes = this.#recordBytes[to] - this.#recordBytes[from];
    counts.otherFieldBytes = counts.inputBytes - counts.decodedBytes;
    return counts;
  }
}
