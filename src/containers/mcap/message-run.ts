/** Gathers messages into a run, with the topic and times that each carries. */
import type { CarriedLayout } from "../../columns/carried.ts";
import { type Column, childFields, type DataType, NO_CHILDREN, type Values } from "../../columns/types.ts";
import { copyOf, uint32LE } from "../../framing/bytes.ts";
import { MAX_DAMAGE_BYTES } from "../../framing/limits.ts";
import type { BadRow } from "../../tables/types.ts";
import { WireWriter } from "../../wire/writer.ts";
import type { RecordRun } from "../types.ts";
import { MESSAGE_FIELD_BYTES } from "./records.ts";

const TOPIC: DataType = { kind: "string", validated: true };
const TIME: DataType = { kind: "timestamp" };

export const MESSAGE_LAYOUT: CarriedLayout = {
  fields: [
    { name: "topic", type: TOPIC, nullable: false },
    { name: "log_time", type: TIME, nullable: false },
    { name: "publish_time", type: TIME, nullable: false },
  ],
  hasNullRecords: false,
};

/** What is kept of each message: where it and its topic end, then the low and high half of each time. */
const Word = { END: 0, TOPIC_END: 1, LOG_TIME: 2, PUBLISH_TIME: 4, COUNT: 6 } as const;
const TIMES_AT = 6;
const NANOS_PER_SECOND = 1e9;

export class MessageRun {
  #count = 0;
  #words = new Uint32Array(64 * Word.COUNT);
  readonly #payloads: WireWriter;
  readonly #topics = new WireWriter();
  readonly #bad: BadRow[] = [];
  #badBytes = 0;
  readonly #others = { records: 0, bytes: 0 };

  constructor(capacity?: number) {
    this.#payloads = new WireWriter(capacity);
  }

  get size(): number {
    return this.#payloads.length + this.#topics.length + this.#count * 4 * Word.COUNT + this.#badBytes;
  }

  get isEmpty(): boolean {
    return this.#count === 0 && this.#others.records === 0;
  }

  /** `start` is that of the message's fields, which its payload follows. */
  add(data: Uint8Array, start: number, end: number, topic: Uint8Array): void {
    this.#payloads.raw(data, start + MESSAGE_FIELD_BYTES, end);
    this.#topics.raw(topic);
    const at = this.#addRow() + Word.LOG_TIME;
    for (let word = 0; word < 4; word++) this.#words[at + word] = uint32LE(data, start + TIMES_AT + 4 * word);
  }

  addOther(length: number): void {
    this.#others.records++;
    this.#others.bytes += length;
  }

  addBad(reason: string, content: Uint8Array): void {
    const bytes = copyOf(content, 0, MAX_DAMAGE_BYTES);
    this.#bad.push({ row: this.#count, reason, bytes });
    this.#badBytes += bytes.length + reason.length;
    this.#addRow();
  }

  /** With the columns of `MESSAGE_LAYOUT` that have these indexes. */
  finish(wanted: readonly number[]): RecordRun {
    const offsets = this.#offsets(Word.END);
    const columns = wanted.map((index) =>
      index === 0
        ? { ...column(TOPIC, this.#count, this.#topics.finish()), offsets: this.#offsets(Word.TOPIC_END) }
        : this.#times(index === 1 ? Word.LOG_TIME : Word.PUBLISH_TIME),
    );
    return {
      records: { data: this.#payloads.finish(), starts: offsets.subarray(0, -1), ends: offsets.subarray(1) },
      carried: { columns, validity: null },
      bad: this.#bad,
      others: this.#others.records > 0 ? this.#others : undefined,
    };
  }

  /** Returns where its words start. */
  #addRow(): number {
    const at = this.#count++ * Word.COUNT;
    if (at === this.#words.length) {
      const larger = new Uint32Array(2 * at);
      larger.set(this.#words);
      this.#words = larger;
    }
    this.#words[at + Word.END] = this.#payloads.length;
    this.#words[at + Word.TOPIC_END] = this.#topics.length;
    return at;
  }

  #offsets(word: number): Int32Array {
    const offsets = new Int32Array(this.#count + 1);
    for (let row = 0; row < this.#count; row++) offsets[row + 1] = this.#words[row * Word.COUNT + word];
    return offsets;
  }

  /** A double gives the seconds to within one, and the low words then give the exact remainder. */
  #times(word: number): Column {
    const [count, words] = [this.#count, this.#words];
    const secondWords = new Uint32Array(2 * count);
    const nanos = new Int32Array(count);
    for (let row = 0; row < count; row++) {
      const low = words[row * Word.COUNT + word];
      const estimate = Math.floor((words[row * Word.COUNT + word + 1] * 2 ** 32 + low) / NANOS_PER_SECOND);
      const remainder = (low - Math.imul(estimate, NANOS_PER_SECOND)) | 0;
      const excess = Math.floor(remainder / NANOS_PER_SECOND);
      nanos[row] = remainder - excess * NANOS_PER_SECOND;
      secondWords[2 * row] = estimate + excess;
      secondWords[2 * row + 1] = (estimate + excess) / 2 ** 32;
    }
    const values = [new BigInt64Array(secondWords.buffer), nanos];
    const children = childFields(TIME).map(({ type }, index) => column(type, count, values[index]));
    return { ...column(TIME, count, null), children };
  }
}

function column(type: DataType, length: number, values: Values | null): Column {
  return { type, length, nullCount: 0, validity: null, offsets: null, values, children: NO_CHILDREN };
}
