import type { FieldModel, MessageModel, UnknownField } from "../schema/model.ts";
import { Action, type Visitor, Walk, type WalkOptions } from "../schema/walk.ts";
import { FieldCursor, Status, WireType } from "../wire/cursor.ts";
import { faultIn, type InputFault, type WireRecord } from "./fault.ts";
import { FieldTally, MessageTally } from "./field-tally.ts";
import { addNumber, addPacked } from "./numbers.ts";
import { startOf } from "./value-text.ts";

/** Past this many fields, further messages are counted without their parts, which bounds memory. */
const MAX_FIELDS = 20_000;
const MAX_UNKNOWN_FIELDS = 100;
const EXAMPLE_BYTES = 80;

/** Walks records by their type and keeps figures for each field. */
export class Tally {
  readonly root: MessageTally;
  bytes = 0;
  /** Of the records that have no fault, as the decoder counts them. */
  unknownBytes = 0;
  /** The first distinct unknown fields of those records. */
  readonly unknownFields: UnknownField[] = [];
  readonly #counter: Counter;
  readonly #walk: Walk;

  constructor(model: MessageModel, options: WalkOptions = {}) {
    const tree = new TallyTree();
    this.root = new MessageTally(model, [model]);
    this.#counter = new Counter(tree, new KeyCounter(tree));
    this.#counter.open[0] = this.root;
    this.#walk = new Walk(this.#counter, options);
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

/** Adds each field that a walk meets to its tally. */
class Counter implements Visitor {
  /** The tallies of the messages that are being walked, by depth. */
  readonly open: MessageTally[] = [];
  /** The unknown fields of this record that no sound record has had, each with the name of the type that holds it. */
  readonly unlisted = new Map<FieldTally, string>();
  readonly #tree: TallyTree;
  /** Null in the counter that itself counts by key. */
  readonly #keys: KeyCounter | null;

  constructor(tree: TallyTree, keys: KeyCounter | null) {
    this.#tree = tree;
    this.#keys = keys;
  }

  field(walk: Walk): Action {
    const { field, wireType, start, end } = walk;
    const message = this.open[walk.depth];
    const tag = walk.number * 8 + wireType;
    const tally =
      walk.unknown === "enumValue"
        ? this.#tree.undeclaredValues(message, walk.number, wireType)
        : ((tag < 256 ? message.common[tag] : message.byTag.get(tag)) ?? this.#tree.addField(message, walk));
    tally.bytes += walk.fieldEnd - walk.fieldStart;
    if (tally.reading >= 0 && wireType === WireType.DELIMITED) {
      tally.count += addPacked(walk.data, start, end, field as FieldModel, tally.reading, tally.distribution);
      return Action.READ;
    }
    tally.count++;
    if (tally.reading >= 0) {
      addNumber(tally.reading, walk.low, walk.high, tally.distribution);
      return Action.READ;
    }
    tally.distribution.add(end - start);
    if (!field) this.#noteUnknown(message, tally);
    else if (field.message) {
      tally.inner ??= this.#tree.below(message, field.message);
      this.open[walk.depth + 1] = tally.inner;
      if (tally.byKey) this.#keys?.add(message, tally, walk);
    } else if (start < end) tally.example ??= Uint8Array.from(startOf(walk.data.subarray(start, end), EXAMPLE_BYTES));
    return Action.READ;
  }

  /** Moves a value from the tally of its packed run to that of an unknown field. */
  undeclared({ depth, number }: Walk, start: number, end: number): void {
    const message = this.open[depth];
    const tally = this.#tree.undeclaredValues(message, number, WireType.VARINT);
    (message.byTag.get(number * 8) as FieldTally).bytes -= end - start;
    tally.bytes += end - start;
    tally.count++;
    this.#noteUnknown(message, tally);
  }

  #noteUnknown(message: MessageTally, tally: FieldTally): void {
    if (!tally.isListed && this.#keys) this.unlisted.set(tally, message.model.typeName);
  }
}

/** Counts the value of a map entry a second time, under its key. */
class KeyCounter {
  readonly #counter: Counter;
  readonly #walk: Walk;
  readonly #cursor = new FieldCursor(new Uint8Array());

  constructor(tree: TallyTree) {
    this.#counter = new Counter(tree, null);
    this.#walk = new Walk(this.#counter);
  }

  add(message: MessageTally, map: FieldTally, { data, start, end, fieldStart, fieldEnd, depth }: Walk): void {
    const entry = this.#cursor.reset(data, start, end);
    let keyStart = 0;
    let keyLength = 0;
    let valueStart = 0;
    let valueEnd = 0;
    let valueWireType = -1;
    while (entry.parseField() === Status.OK) {
      if (entry.id === 1 && entry.wireType === WireType.DELIMITED) {
        keyStart = entry.start;
        keyLength = entry.length;
      } else if (entry.id === 2) {
        valueStart = entry.fieldStart;
        valueEnd = entry.position;
        valueWireType = entry.wireType;
      }
    }
    const keyed = entry.status === Status.DONE && map.underKey(message, data, keyStart, keyLength);
    if (!keyed) return;
    const { tally, holder } = keyed;
    const bytes = tally.bytes + fieldEnd - fieldStart;
    if (valueWireType === tally.wireType) {
      this.#counter.open[depth + 1] = holder;
      this.#walk.run(holder.model, data, valueStart, valueEnd, valueEnd, depth + 1);
    } else tally.count++;
    tally.bytes = bytes;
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
