import { startOf } from "../columns/text.ts";
import type { FieldModel, MessageModel, UnknownField } from "../schema/model.ts";
import { Action, Verdict, type Visitor, Walk, type WalkOptions } from "../schema/walk.ts";
import { FieldCursor, Status, WireType } from "../wire/cursor.ts";
import { faultIn, type InputFault, type WireRecord } from "./fault.ts";
import { FieldTally, MessageTally } from "./field-tally.ts";
import { addNumber, addPacked } from "./numbers.ts";

/** Past this many fields, further messages are counted without their parts, which bounds memory. */
const MAX_FIELDS = 20_000;
const MAX_UNKNOWN_FIELDS = 100;
const EXAMPLE_BYTES = 80;
/** The field numbers of a map entry. */
const [KEY, VALUE] = [1, 2];

/** Walks records by their type and keeps figures for each field. */
export class Tally {
  readonly root: MessageTally;
  readonly keepsOnlyFaults = true;
  bytes = 0;
  /** Of the records that have no fault, as the decoder counts them. */
  unknownBytes = 0;
  /** The first distinct unknown fields of those records. */
  readonly unknownFields: UnknownField[] = [];
  readonly #counter: Counter;
  readonly #walk: Walk;
  readonly #checker: Walk;

  constructor(model: MessageModel, options: WalkOptions = {}) {
    this.root = new MessageTally(model, [model]);
    this.#counter = new Counter(this.root);
    this.#walk = new Walk(this.#counter, options);
    this.#checker = new Walk(null, options);
  }

  /** Returns the record's fault, if it has one. Its fields are then counted up to the fault. */
  add(record: WireRecord): InputFault | undefined {
    const { data, start, end } = record;
    this.bytes += end - start;
    this.#walk.run(this.root.model, data, start, end);
    const { fault, unknownBytes } = this.#walk;
    if (!fault) this.unknownBytes += unknownBytes;
    if (this.#counter.unlisted.size > 0) this.#listUnknown(!fault);
    return fault && faultIn(record, fault);
  }

  /** As `add`, for a caller that wants only faults and unknown fields. A record with neither need not be counted. */
  check(record: WireRecord): InputFault | undefined {
    const checker = this.#checker;
    // Records with unknown fields tend to come in runs, which would otherwise be walked twice.
    if (this.#walk.unknownBytes === 0) {
      const verdict = checker.run(this.root.model, record.data, record.start, record.end);
      if (verdict === Verdict.SOUND && checker.unknownBytes === 0) return undefined;
    }
    return this.add(record);
  }

  #listUnknown(isSound: boolean): void {
    const { unlisted } = this.#counter;
    for (const [tally, typeName] of isSound ? unlisted : []) {
      const { number } = tally;
      tally.isListed = true;
      if (number === 0 || this.unknownFields.length >= MAX_UNKNOWN_FIELDS) continue;
      if (this.unknownFields.some((other) => other.number === number && other.typeName === typeName)) continue;
      this.unknownFields.push({ typeName, number });
    }
    unlisted.clear();
  }
}

/** The tallies of the messages that are being walked, by depth, from that of a map entry down. */
interface Branch {
  depth: number;
  readonly open: MessageTally[];
}

/** Adds each field that a walk meets to its tally, and inside the value of a map also to the tally of that key. */
class Counter implements Visitor {
  /** The unknown fields of this record that no sound record has had, each with the name of the type that holds it. */
  readonly unlisted = new Map<FieldTally, string>();
  readonly #tree = new TallyTree();
  readonly #open: MessageTally[];
  /** The first `#keyedCount` are for the map entries around the current field, the outermost first. */
  readonly #keyed: Branch[] = [];
  #keyedCount = 0;
  readonly #cursor = new FieldCursor(new Uint8Array());

  constructor(root: MessageTally) {
    this.#open = [root];
  }

  field(walk: Walk): Action {
    const { field, depth } = walk;
    if (this.#keyedCount > 0) this.#countByKey(walk);
    const tally = this.#count(this.#open, walk);
    if (field === null) this.#noteUnknown(this.#open[depth], tally);
    else if (tally.byKey !== null) this.#enterEntry(tally, walk);
    return Action.READ;
  }

  /** Moves a value from the tally of its packed run to that of an unknown field. */
  undeclared({ depth, number }: Walk, start: number, end: number): void {
    const move = (message: MessageTally): FieldTally => {
      const tally = this.#tree.undeclaredValues(message, number, WireType.VARINT);
      (message.byTag.get(number * 8) as FieldTally).bytes -= end - start;
      tally.bytes += end - start;
      tally.count++;
      return tally;
    };
    for (let index = 0; index < this.#keyedCount; index++) move(this.#keyed[index].open[depth]);
    this.#noteUnknown(this.#open[depth], move(this.#open[depth]));
  }

  #count(open: MessageTally[], walk: Walk): FieldTally {
    const { field, wireType, start, end } = walk;
    const message = open[walk.depth];
    const tag = walk.number * 8 + wireType;
    const tally =
      field === null && walk.unknown === "enumValue"
        ? this.#tree.undeclaredValues(message, walk.number, wireType)
        : ((tag < 256 ? message.common[tag] : message.byTag.get(tag)) ?? this.#tree.addField(message, walk));
    const { reading } = tally;
    const size = walk.fieldEnd - walk.fieldStart;
    if (reading < 0) {
      tally.addPayload(end - start, size);
      if (tally.inner !== null) open[walk.depth + 1] = tally.inner;
      else if (tally.example === null && field !== null) this.#startField(open, tally, field, walk);
      return tally;
    }
    tally.bytes += size;
    if (wireType === WireType.DELIMITED) {
      tally.count += addPacked(walk.data, start, end, field as FieldModel, reading, tally.distribution);
    } else {
      tally.count++;
      addNumber(reading, walk.low, walk.high, tally.distribution);
    }
    return tally;
  }

  /** Gives a field the tally of its message, or its example. */
  #startField(
    open: MessageTally[],
    tally: FieldTally,
    { message }: FieldModel,
    { data, start, end, depth }: Walk,
  ): void {
    if (message !== null) open[depth + 1] = tally.inner = this.#tree.below(open[depth], message);
    else if (start < end) tally.example = Uint8Array.from(startOf(data.subarray(start, end), EXAMPLE_BYTES));
  }

  #countByKey(walk: Walk): void {
    const { field, depth } = walk;
    while (this.#keyedCount > 0 && this.#keyed[this.#keyedCount - 1].depth > depth) this.#keyedCount--;
    for (let index = 0; index < this.#keyedCount; index++) {
      const branch = this.#keyed[index];
      if (depth > branch.depth || field?.number === VALUE) this.#count(branch.open, walk);
    }
  }

  /** Looks ahead for the key, which may stand after the value. */
  #enterEntry(map: FieldTally, { data, start, end, fieldStart, fieldEnd, depth }: Walk): void {
    const entry = this.#cursor.reset(data, start, end);
    const { wireType } = (map.inner as MessageTally).model.fields[1];
    let keyStart = 0;
    let keyLength = 0;
    let valueBytes = 0;
    while (entry.parseField() === Status.OK) {
      if (entry.id === KEY && entry.wireType === WireType.DELIMITED) {
        keyStart = entry.start;
        keyLength = entry.length;
      } else if (entry.id === VALUE && entry.wireType === wireType) valueBytes += entry.position - entry.fieldStart;
    }
    const keyed = entry.status === Status.DONE ? map.underKey(this.#open[depth], data, keyStart, keyLength) : null;
    if (keyed === null) return;
    // A key's tally takes the whole entry. The value adds its own bytes and count when the walk gets to it.
    keyed.tally.bytes += fieldEnd - fieldStart - valueBytes;
    if (valueBytes === 0) keyed.tally.count++;
    this.#keyed[this.#keyedCount] ??= { depth: 0, open: [] };
    const branch = this.#keyed[this.#keyedCount++];
    branch.depth = depth + 1;
    branch.open[depth + 1] = keyed.holder;
  }

  #noteUnknown(message: MessageTally, tally: FieldTally): void {
    if (!tally.isListed) this.unlisted.set(tally, message.model.typeName);
  }
}

/** Makes tallies as their fields first occur, up to a limit. */
class TallyTree {
  /** One for each type, for messages that are checked but not broken down. */
  readonly #unreported = new Map<MessageModel, MessageTally>();
  #fieldCount = 0;

  below({ ancestors }: MessageTally, model: MessageModel): MessageTally {
    if (ancestors && !ancestors.includes(model) && this.#fieldCount < MAX_FIELDS) {
      return new MessageTally(model, [...ancestors, model]);
    }
    const shared = this.#unreported.get(model) ?? new MessageTally(model, null);
    this.#unreported.set(model, shared);
    return shared;
  }

  addField(message: MessageTally, { field, number, wireType }: Walk): FieldTally {
    const tag = number * 8 + wireType;
    // Random bytes have endless field numbers. Unknown ones past the limit are counted together, as number 0.
    const isLumped = !field && this.#fieldCount >= MAX_FIELDS;
    const tally = isLumped
      ? this.#tallyOf(message, 0, null, 0, wireType)
      : this.#tallyOf(message, number * 8 + (field?.wireType ?? wireType), field, number, wireType);
    if (!isLumped) message.byTag.set(tag, tally);
    if (tag < 256) message.common[tag] = tally;
    return tally;
  }

  /** Those of a closed enum. They have the tag of a declared field, so they are kept under its negative. */
  undeclaredValues(message: MessageTally, number: number, wireType: number): FieldTally {
    return this.#tallyOf(message, -(number * 8 + wireType), null, number, wireType);
  }

  #tallyOf(message: MessageTally, key: number, field: FieldModel | null, number: number, wireType: number): FieldTally {
    let tally = message.byTag.get(key);
    if (!tally) {
      tally = new FieldTally(field, number, wireType);
      if (!message.ancestors) tally.byKey = null;
      message.byTag.set(key, tally);
      this.#fieldCount++;
    }
    return tally;
  }
}
