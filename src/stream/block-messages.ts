import type { DescMessage } from "@bufbuild/protobuf";
import type { ErrorKind } from "../errors.ts";
import { copyOf } from "../framing/bytes.ts";
import type { Block, Damage } from "../framing/types.ts";
import { lineFinder, unwrap } from "../framing/unwrap.ts";
import type { RecordSpans } from "../records.ts";
import { ConfluentReader } from "./confluent.ts";
import type { Reject } from "./types.ts";

/** A record that holds no message to decode. */
export interface Unreadable {
  /** Its place among the block's records. */
  readonly index: number;
  readonly kind: ErrorKind;
  readonly reject: Reject;
}

/** A block's records, sorted into messages, tombstones and the unreadable. */
export class BlockMessages {
  readonly spans: RecordSpans;
  /** In order. */
  readonly unreadable: Unreadable[] = [];
  /** For each record of the block, when they have Confluent headers. */
  readonly schemaIds: Int32Array | null = null;
  /** Each message's place among the block's records; `null` where all are messages. */
  readonly #indexes: Int32Array | null = null;
  readonly #block: Block;
  readonly #lineOf: (index: number) => number | undefined;

  /** `confluent` is the type that Confluent headers must name, if the records have them. */
  constructor(wrapped: Block, confluent?: DescMessage) {
    const block = unwrap(wrapped);
    this.#block = block;
    this.#lineOf = lineFinder(wrapped);
    this.spans = block.records;
    if (block.damage.length === 0 && !confluent) return;
    const { data, starts, ends } = block.records;
    const header = confluent && new ConfluentReader(confluent);
    const [indexes, from, to] = [0, 1, 2].map(() => new Int32Array(starts.length));
    const schemaIds = new Int32Array(header ? starts.length : 0);
    let count = 0;
    for (let index = 0, damaged = 0; index < starts.length; index++) {
      if (damaged < block.damage.length && block.damage[damaged].index === index) {
        this.#addDamage(block.damage[damaged++]);
        continue;
      }
      let start = starts[index];
      if (header) {
        if (start === ends[index]) continue;
        start = header.read(data, start, ends[index]);
        if (start < 0) {
          this.unreadable.push({ index, kind: "data", reject: this.#reject(index, starts[index], header.fault) });
          continue;
        }
        schemaIds[index] = header.schemaId;
      }
      indexes[count] = index;
      from[count] = start;
      to[count++] = ends[index];
    }
    this.spans = { data, starts: from.subarray(0, count), ends: to.subarray(0, count) };
    this.#indexes = indexes.subarray(0, count);
    this.schemaIds = header ? schemaIds : null;
  }

  /** A message's place among the block's records. Past the last message, the number of records. */
  indexOf(message: number): number {
    if (message >= this.spans.starts.length) return this.#block.frames.length;
    return this.#indexes ? this.#indexes[message] : message;
  }

  /** `offset` is that of the fault within the message. */
  reject(message: number, offset: number, reason: string, path?: string): Reject {
    return this.#reject(this.indexOf(message), this.spans.starts[message] + offset, reason, path);
  }

  #reject(index: number, position: number, reason: string, path?: string): Reject {
    const { file, firstRecord, frames, offset, records } = this.#block;
    const { data, starts, ends } = records;
    // Where the record is not the input's own bytes, the nearest place in the input is the start of its frame.
    const inInput = (at: number): number => (offset === null ? frames[index] : offset + at);
    const place = { file, record: firstRecord + index, offset: inInput(position), path, line: this.#lineOf(index) };
    const start = inInput(starts[index]);
    const length =
      offset === null ? (frames[index + 1] ?? this.#block.end.offset) - start : ends[index] - starts[index];
    return { place, reason, start, length, bytes: copyOf(data, starts[index], ends[index]) };
  }

  #addDamage({ index, kind, reason, offset, length, line, bytes }: Damage): void {
    const { file, firstRecord } = this.#block;
    const place = { file, record: firstRecord + index, offset, line };
    this.unreadable.push({ index, kind, reject: { place, reason, start: offset, length, bytes } });
  }
}
