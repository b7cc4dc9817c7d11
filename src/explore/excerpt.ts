import type { MessageModel } from "../schema/model.ts";
import { FieldCursor } from "../wire/cursor.ts";
import type { WireRecord } from "./fault.ts";
import { type Occurrences, type OutlineLine, type OutlineOptions, outline } from "./outline.ts";

/** The most occurrences of a field that an excerpt shows. */
export const MAX_REPEATS = 3;
const MAX_FIELD_NUMBERS = 64;

/** A record's outline, or its part of the outline of one long message. */
export interface RecordOutline {
  readonly record: WireRecord;
  readonly lines: readonly OutlineLine[];
}

/** Keeps, of all the records that go by, the few that are to be shown. */
export class Excerpt {
  readonly #kept: WireRecord[] = [];
  /** Of the top-level fields, where the input is one message. */
  readonly #totals = new Map<number, number>();
  readonly #cursor = new FieldCursor(new Uint8Array());
  readonly #isOneMessage: boolean;
  readonly #records: number;
  readonly #at: number | undefined;

  /** Keeps the first `records`, or else the one that holds the offset `at`. */
  constructor(isOneMessage: boolean, records: number, at?: number) {
    this.#isOneMessage = isOneMessage;
    this.#records = records;
    this.#at = at;
  }

  add(record: WireRecord): void {
    if (this.#at !== undefined) {
      if (this.#kept.length === 0 && this.#at < record.shift + record.end) this.#kept.push(record);
    } else if (!this.#isOneMessage) {
      if (this.#kept.length < this.#records) this.#kept.push(record);
    } else if (this.#records > 0) {
      this.#cursor.reset(record.data, record.start, record.end).parseField();
      const { id } = this.#cursor;
      const total = (this.#totals.get(id) ?? 0) + 1;
      if (total === 1 && this.#totals.size >= MAX_FIELD_NUMBERS) return;
      this.#totals.set(id, total);
      if (total <= MAX_REPEATS) this.#kept.push(record);
    }
  }

  outlines(model: MessageModel, options: OutlineOptions, records: number = this.#records): RecordOutline[] {
    const counts: Occurrences = new Map([...this.#totals].map(([id, total]) => [id, { total, met: 0 }]));
    return (this.#isOneMessage ? this.#kept : this.#kept.slice(0, records)).map((record) => ({
      record,
      lines: [...outline(record, model, { ...options, at: this.#at }, 0, this.#isOneMessage ? counts : undefined)],
    }));
  }
}
