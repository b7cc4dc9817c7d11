import { outOfMemory } from "../out-of-memory.ts";
import type { FieldModel } from "../schema/model.ts";

/** Stands for no node. */
export const NONE = 0;

// The words of a node. The first value of a field also stands for the field, and only it uses the first four.
const NUMBER = 0;
/** The number of the first member of the field's oneof, or 0. */
const ONEOF = 1;
const NEXT_FIELD = 2;
const LAST_VALUE = 3;
const NEXT_VALUE = 4;
const START = 5;
const END = 6;
// A message has no span, and uses those words for its fields.
const FIRST_FIELD = START;
const LAST_FIELD = END;
const FIRST_UNKNOWN = 7;
const NODE_WORDS = 8;

const INITIAL_WORDS = 64 * NODE_WORDS;
const MAX_KEPT_WORDS = 2 ** 22;
const MAX_WORDS = 2 ** 30;

/**
 * Parsed messages, as linked nodes in one array that is used over and over. A node is a message, or the span of a
 * string or of a run of one or more numbers: scalars stay encoded, in one buffer that the whole tree shares. A message
 * lists the fields that are set in the order of their numbers. The hot members use `private`, which V8 reads faster.
 */
export class MessageTree {
  private words = new Int32Array(INITIAL_WORDS);
  private top = NODE_WORDS;

  clear(): void {
    this.top = NODE_WORDS;
    if (this.words.length > MAX_KEPT_WORDS) this.words = new Int32Array(INITIAL_WORDS);
  }

  /** A message that is no field's value. */
  newMessage(): number {
    return this.newNode(NONE, NONE);
  }

  /** `NONE` reads as a message with no fields, and as an empty span. */
  firstField(message: number): number {
    return this.words[message + FIRST_FIELD];
  }

  nextField(field: number): number {
    return this.words[field + NEXT_FIELD];
  }

  /** Each unknown value is a whole field, with the number 0, or else a varint from a packed run of that number. */
  firstUnknown(message: number): number {
    return this.words[message + FIRST_UNKNOWN];
  }

  nextValue(value: number): number {
    return this.words[value + NEXT_VALUE];
  }

  number(field: number): number {
    return this.words[field + NUMBER];
  }

  start(value: number): number {
    return this.words[value + START];
  }

  end(value: number): number {
    return this.words[value + END];
  }

  /** The first value of the field with this number. */
  find(message: number, number: number): number {
    const field = this.fieldAfter(message, this.fieldBefore(message, number));
    return this.words[field + NUMBER] === number ? field : NONE;
  }

  /** The number of the member of this field's oneof that is set, or 0. */
  memberSet(message: number, field: FieldModel): number {
    const { words } = this;
    const oneof = oneofOf(field);
    let node = oneof === 0 ? NONE : words[message + FIRST_FIELD];
    while (node !== NONE && words[node + ONEOF] !== oneof) node = words[node + NEXT_FIELD];
    return words[node + NUMBER];
  }

  /** Appends to a repeated field, or replaces the value of a singular one. */
  addSpan(message: number, field: FieldModel, start: number, end: number): void {
    const value = this.add(message, field);
    this.words[value + START] = start;
    this.words[value + END] = end;
  }

  /** A new element of a repeated field, or the one value of a singular field, which for a message is to merge into. */
  add(message: number, field: FieldModel): number {
    const last = this.words[message + LAST_FIELD];
    const lastNumber = this.words[last + NUMBER];
    // Fields mostly come in order.
    if (lastNumber < field.number && (field.oneof === null || last === NONE)) return this.insert(message, last, field);
    const first = lastNumber === field.number ? last : this.find(message, field.number);
    if (first !== NONE) return field.repeated ? this.append(first, NONE, NONE) : first;
    const rival = this.memberSet(message, field);
    if (rival !== 0) this.remove(message, rival);
    return this.insert(message, this.fieldBefore(message, field.number), field);
  }

  /** Takes one number out of the run that was added last. That may leave it empty, but never as the first. */
  cutFromLastSpan(message: number, { number }: FieldModel, start: number, end: number): void {
    const first = this.find(message, number);
    const run = this.words[first + LAST_VALUE];
    const runEnd = this.end(run);
    if (this.start(run) < start) {
      this.words[run + END] = start;
      if (end < runEnd) this.append(first, end, runEnd);
    } else if (run === first && end === runEnd) this.remove(message, number);
    else this.words[run + START] = end;
  }

  remove(message: number, number: number): void {
    const { words } = this;
    const before = this.fieldBefore(message, number);
    const field = this.fieldAfter(message, before);
    if (words[field + NUMBER] !== number) return;
    words[before === NONE ? message + FIRST_FIELD : before + NEXT_FIELD] = words[field + NEXT_FIELD];
    if (words[message + LAST_FIELD] === field) words[message + LAST_FIELD] = before;
  }

  /** Moves the map entry that follows `before` to the place of an earlier one. No more can then be added to the map. */
  replaceEntry(earlier: number, before: number): void {
    const { words } = this;
    const later = words[before + NEXT_VALUE];
    words[before + NEXT_VALUE] = words[later + NEXT_VALUE];
    words.copyWithin(earlier + FIRST_FIELD, later + FIRST_FIELD, later + NODE_WORDS);
  }

  addUnknown(message: number, number: number, start: number, end: number): void {
    const first = this.firstUnknown(message);
    const value = first === NONE ? this.newNode(start, end) : this.append(first, start, end);
    this.words[value + NUMBER] = number;
    if (first === NONE) this.words[message + FIRST_UNKNOWN] = value;
  }

  /** The last field with a lower number. */
  private fieldBefore(message: number, number: number): number {
    const { words } = this;
    const last = words[message + LAST_FIELD];
    if (words[last + NUMBER] < number) return last;
    let before = NONE;
    for (let node = words[message + FIRST_FIELD]; words[node + NUMBER] < number; node = words[node + NEXT_FIELD]) {
      before = node;
    }
    return before;
  }

  private fieldAfter(message: number, before: number): number {
    return this.words[before === NONE ? message + FIRST_FIELD : before + NEXT_FIELD];
  }

  private insert(message: number, before: number, field: FieldModel): number {
    const node = this.newNode(NONE, NONE);
    const { words } = this;
    const link = before === NONE ? message + FIRST_FIELD : before + NEXT_FIELD;
    words[node + NUMBER] = field.number;
    words[node + ONEOF] = oneofOf(field);
    words[node + NEXT_FIELD] = words[link];
    if (words[link] === NONE) words[message + LAST_FIELD] = node;
    words[link] = node;
    return node;
  }

  private append(first: number, start: number, end: number): number {
    const node = this.newNode(start, end);
    const { words } = this;
    words[words[first + LAST_VALUE] + NEXT_VALUE] = node;
    words[first + LAST_VALUE] = node;
    return node;
  }

  private newNode(start: number, end: number): number {
    const node = this.top;
    if (node === this.words.length) this.#grow();
    const { words } = this;
    this.top = node + NODE_WORDS;
    words[node + LAST_VALUE] = node;
    words[node + NEXT_VALUE] = NONE;
    words[node + START] = start;
    words[node + END] = end;
    words[node + FIRST_UNKNOWN] = NONE;
    return node;
  }

  #grow(): void {
    if (this.words.length >= MAX_WORDS) throw outOfMemory();
    const words = new Int32Array(2 * this.words.length);
    words.set(this.words);
    this.words = words;
  }
}

function oneofOf({ oneof }: FieldModel): number {
  return oneof === null ? 0 : oneof.fields[0].number;
}

/** A message, and the bytes that the spans of its tree index. */
export interface ParsedMessage {
  readonly tree: MessageTree;
  readonly message: number;
  readonly bytes: Uint8Array;
}
