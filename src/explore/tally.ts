import { countInvalidBytes } from "../columns/text.ts";
import { MAX_DEPTH } from "../limits.ts";
import { wireTypeOf } from "../schema/field-types.ts";
import { fieldFor, type MessageModel } from "../schema/model.ts";
import { FieldCursor, Status, WireType } from "../wire/cursor.ts";
import { explainMalformed, Faults, faultIn, type WireRecord } from "./fault.ts";
import { FieldTally, MessageTally } from "./field-tally.ts";
import { addNumber, addPacked } from "./numbers.ts";
import { startOf } from "./value-text.ts";

/** Past this many fields, further messages are counted without their parts, which bounds memory. */
const MAX_FIELDS = 20_000;
const EXAMPLE_BYTES = 80;

/** Walks records by their type and keeps figures for each field. */
export class Tally {
  readonly root: MessageTally;
  readonly faults = new Faults();
  bytes = 0;
  unknownBytes = 0;
  readonly #cursors: FieldCursor[] = [];
  readonly #entry = new FieldCursor(new Uint8Array());
  /** One for each type, for messages that are checked but not broken down. */
  readonly #unreported = new Map<MessageModel, MessageTally>();
  #fieldCount = 0;
  #countingAgain = false;
  #record!: WireRecord;
  #failure = { position: 0, reason: "", path: [] as string[] };

  constructor(model: MessageModel) {
    this.root = new MessageTally(model, [model]);
  }

  /** A bad record is counted up to its fault. */
  add(record: WireRecord): void {
    this.#record = record;
    this.bytes += record.end - record.start;
    if (this.#walk(this.root, record.start, record.end, 0)) return;
    const { position, reason, path } = this.#failure;
    this.faults.add(() => faultIn(record, position, path.join("."), reason));
  }

  #walk(message: MessageTally, start: number, end: number, depth: number): boolean {
    const { data } = this.#record;
    if (depth > MAX_DEPTH) return this.#fail(start, `messages are nested more than ${MAX_DEPTH} deep`);
    this.#cursors[depth] ??= new FieldCursor(data);
    const cursor = this.#cursors[depth].reset(data, start, end);
    while (cursor.parseField() === Status.OK) {
      const tag = cursor.id * 8 + cursor.wireType;
      const field = (tag < 256 ? message.common[tag] : message.byTag.get(tag)) ?? this.#addField(message, cursor, tag);
      field.bytes += cursor.position - cursor.fieldStart;
      if (!this.#addValue(message, field, cursor, depth)) {
        this.#failure.path.unshift(field.model?.name ?? String(field.number));
        return false;
      }
      if (field.byKey && !this.#countingAgain) this.#addEntry(message, field, cursor, depth);
    }
    if (cursor.status === Status.DONE) return true;
    return this.#fail(cursor.position, explainMalformed(data, cursor.position, end));
  }

  #addValue(message: MessageTally, field: FieldTally, cursor: FieldCursor, depth: number): boolean {
    if (field.reading >= 0) return this.#addNumbers(field, cursor);
    const { bytes, start, length } = cursor;
    field.count++;
    field.distribution.add(length);
    if (field.message) {
      field.inner ??= this.#tallyBelow(message, field.message);
      return this.#walk(field.inner, start, start + length, depth + 1);
    }
    if (!field.model) this.unknownBytes += cursor.position - cursor.fieldStart;
    else if (field.validated && countInvalidBytes(bytes, start, start + length) > 0) {
      return this.#fail(cursor.fieldStart, "a string is not valid UTF-8");
    } else if (length > 0) field.example ??= Uint8Array.from(startOf(cursor.payload, EXAMPLE_BYTES));
    return true;
  }

  #addNumbers(field: FieldTally, cursor: FieldCursor): boolean {
    const { reading, distribution } = field;
    let count = 1;
    if (cursor.wireType === WireType.DELIMITED) count = addPacked(cursor, field.wireType, reading, distribution);
    else addNumber(reading, cursor.int32, cursor.high32 | 0, distribution);
    if (count < 0) return this.#fail(cursor.fieldStart, "a packed run is cut short");
    field.count += count;
    return true;
  }

  /** Counts a sound map entry again, under its key. */
  #addEntry(message: MessageTally, map: FieldTally, cursor: FieldCursor, depth: number): void {
    const entry = cursor.nested(this.#entry);
    let keyStart = 0;
    let keyLength = 0;
    let valueStart = -1;
    while (entry.parseField() === Status.OK) {
      if (entry.id === 1 && entry.wireType === WireType.DELIMITED) {
        keyStart = entry.start;
        keyLength = entry.length;
      } else if (entry.id === 2) valueStart = entry.fieldStart;
    }
    const tally = map.underKey(cursor.bytes, keyStart, keyLength);
    if (!tally) return;
    tally.bytes += cursor.position - cursor.fieldStart;
    if (valueStart >= 0) entry.reset(cursor.bytes, valueStart, cursor.position).parseField();
    if (valueStart < 0 || entry.wireType !== tally.wireType) tally.count++;
    else {
      const { unknownBytes } = this;
      this.#countingAgain = true;
      this.#addValue(message, tally, entry, depth);
      this.#countingAgain = false;
      this.unknownBytes = unknownBytes;
    }
  }

  #tallyBelow({ way }: MessageTally, model: MessageModel): MessageTally {
    if (way && !way.includes(model) && this.#fieldCount < MAX_FIELDS) return new MessageTally(model, [...way, model]);
    const shared = this.#unreported.get(model) ?? new MessageTally(model, null);
    this.#unreported.set(model, shared);
    return shared;
  }

  #addField(message: MessageTally, { id, wireType }: FieldCursor, tag: number): FieldTally {
    const model = fieldFor(message.model, id, wireType);
    // Noise has no end of field numbers. Those past the limit are counted together, as number 0.
    const lumped = !model && this.#fieldCount >= MAX_FIELDS;
    const key = lumped ? 0 : id * 8 + (model ? wireTypeOf(model.type) : wireType);
    const existing = message.byTag.get(key);
    const field = existing ?? new FieldTally(model, lumped ? 0 : id, wireType);
    if (!existing) this.#fieldCount++;
    if (!message.way) field.byKey = null;
    message.byTag.set(key, field);
    if (!lumped) message.byTag.set(tag, field);
    if (tag < 256) message.common[tag] = field;
    return field;
  }

  #fail(position: number, reason: string): false {
    this.#failure = { position, reason, path: [] };
    return false;
  }
}
