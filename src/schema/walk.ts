/** The one walk of a message in JavaScript. Its rules are upb's, as the generated decoder has them. */
import { MAX_DEPTH } from "../limits.ts";
import { countInvalidBytes } from "../utf8.ts";
import { Status, WireType } from "../wire/constants.ts";
import { FieldCursor } from "../wire/cursor.ts";
import { Fault, type FaultDetail, faultReason } from "../wire/fault.ts";
import { FieldHeader, INCOMPLETE, MALFORMED, MAX_TAG_BYTES } from "../wire/field-header.ts";
import { isWholeRun } from "../wire/runs.ts";
import { varintSize } from "../wire/writer.ts";
import {
  acceptsWireType,
  declaredField,
  type EnumModel,
  type FieldModel,
  fieldFor,
  ITEM_MESSAGE,
  ITEM_TYPE_ID,
  MESSAGE_SET_ITEM,
  type MessageModel,
} from "./model.ts";

const { VARINT, DELIMITED, START_GROUP, END_GROUP, FIXED32 } = WireType;

/** In place of a position: the visitor or the budget of fields ended the walk. */
const STOPPED = -3;

/** How a walk ended. With `INCOMPLETE` (the available bytes ran out) and `STOPPED`, all that it saw was sound. */
export const Verdict = { SOUND: 0, INCOMPLETE, MALFORMED, STOPPED } as const;
export type Verdict = (typeof Verdict)[keyof typeof Verdict];

/**
 * What a visitor wants done with a field: check its value and walk the message in it, pass over it unread, or end.
 * `ENTER` walks its payload as a message of no type, which the visitor must know to be sound and not too deep.
 */
export const Action = { READ: 0, SKIP: 1, STOP: 2, ENTER: 3 } as const;
export type Action = (typeof Action)[keyof typeof Action];

/**
 * Why a field is unknown: its type does not declare the number, or declares it with another wire type, or its value is
 * a number that its closed enum does not declare. Such a number in a map makes the whole entry unknown.
 */
export type UnknownReason = "number" | "wireType" | "enumValue";

export interface Visitor {
  /** Called for each field in wire order, before its value is checked. The walk's members describe the field. */
  field(walk: Walk): Action;
  /** Called after `field` for each number of a packed run that its closed enum does not declare. */
  undeclared?(walk: Walk, start: number, end: number): void;
}

export interface WalkOptions {
  /** Makes a declared field with a wire type that it cannot have a fault. By default it is an unknown field. */
  readonly strictWireTypes?: boolean;
}

export interface LocatedFault {
  /** Where the faulty field starts. */
  readonly offset: number;
  /** The names of that field and of those around it. An unknown field goes by its number. */
  readonly path: string;
  readonly reason: string;
}

const { READ, STOP, ENTER } = Action;
const NO_FIELDS: readonly FieldModel[] = [];
const NO_BYTES = new Uint8Array(0);
/** Stands for no budget. It is a small integer, which is cheaper to count down than Infinity. */
const UNLIMITED = -1;
/**
 * Stands for any end that lies far past the available bytes. Positions must stay 32-bit integers: one Infinity would
 * make V8 store them as doubles in every walk.
 */
const FAR = 2 ** 31 - 1;
/** Longer paths lose their middle. */
const MAX_STEPS = 16;

/** Walks one record at a time, and allocates nothing until `fault` is read. A visitor must not run its own walk again. */
export class Walk {
  /** How many more fields may be read, over all runs, before the walk stops. Negative for no limit. */
  fieldsLeft = UNLIMITED;
  /** Of the last run, up to its end or its fault. Skipped fields are not counted. */
  unknownBytes = 0;
  /** After MALFORMED, the offset of `fault`, which is cheaper to get this way. */
  faultOffset = 0;

  data: Uint8Array = NO_BYTES;
  /** Where the bytes that have arrived end. A field's payload may go on past it, and is then not checked. */
  available = 0;
  /** The type of the message that holds the field, and how many messages are around that one. */
  type: MessageModel | null = null;
  depth = 0;
  /** The item of a MessageSet is given as the extension that it holds. */
  number = 0;
  wireType = 0;
  /** Null for an unknown field, and then `unknown` says why. */
  field: FieldModel | null = null;
  /** The field with its tag. A group whose end tag has not arrived ends past `available`. */
  fieldStart = 0;
  fieldEnd = 0;
  /** Its payload, a group's contents or a number's bytes. */
  start = 0;
  end = 0;

  // These use `private`, since V8 reads `#` members more slowly.
  private readonly strictWireTypes: boolean;
  private readonly header = new FieldHeader();
  /** Looks ahead inside an item or a map entry. */
  private readonly cursor = new FieldCursor(NO_BYTES);
  private visitor: Visitor | null;
  /** Where the end tag of the last group starts. */
  private contentsEnd = 0;
  private code: Fault | null = null;
  /** The end of the message that holds the faulty field, and the field's declaration if it has one. */
  private faultEnd = 0;
  private faultField: FieldModel | undefined;
  /** The path of the fault, innermost step first, filled in as the walk unwinds. */
  private readonly steps: (string | number)[] = [];
  private stepCount = 0;

  constructor(visitor: Visitor | null = null, { strictWireTypes = false }: WalkOptions = {}) {
    this.visitor = visitor;
    this.strictWireTypes = strictWireTypes;
  }

  /**
   * Walks the message from `start` to `end`. With no type every field is unknown, so only tags, lengths and groups are
   * checked. For a record that goes on past the `available` bytes, `end` is where it will end, or Infinity.
   */
  run(
    type: MessageModel | null,
    data: Uint8Array,
    start: number = 0,
    end: number = data.length,
    available: number = data.length,
    depth: number = 0,
  ): Verdict {
    if (this.data !== data) this.data = data;
    this.available = available | 0;
    const stop = Math.min(end, FAR) | 0;
    this.unknownBytes = 0;
    this.code = null;
    const reached =
      type || this.visitor
        ? this.readFields(type, start | 0, stop, depth)
        : this.skipFields(null, start | 0, stop, depth);
    return reached < 0 ? (reached as Verdict) : Verdict.SOUND;
  }

  /** Whether `run` calls these bytes a sound message of no type. It is faster where they are one. */
  isMessage(data: Uint8Array, start: number, end: number, depth: number): boolean {
    const cursor = this.cursor;
    if (cursor.bytes !== data) cursor.bytes = data;
    cursor.position = start;
    cursor.end = end;
    // The cursor knows nothing of a group's depth, and takes a tag of over five bytes, so the walk judges those.
    while (cursor.parseField() === Status.OK && cursor.wireType !== START_GROUP) {
      if (cursor.start - cursor.fieldStart > MAX_TAG_BYTES && data[cursor.fieldStart + 1] > 0x7f) break;
    }
    return cursor.status === Status.DONE || this.run(null, data, start, end, end, depth) === Verdict.SOUND;
  }

  get unknown(): UnknownReason | null {
    if (this.field) return null;
    const declared = declaredField(this.type, this.number);
    if (declared && !acceptsWireType(declared, this.wireType)) return "wireType";
    return declared && declared !== MESSAGE_SET_ITEM ? "enumValue" : "number";
  }

  /** The halves of a number, both signed. */
  get low(): number {
    return this.header.low;
  }

  get high(): number {
    return this.header.high;
  }

  /** Why the last run gave MALFORMED. */
  get fault(): LocatedFault | undefined {
    if (!this.code) return undefined;
    const { steps, stepCount } = this;
    const path = stepCount === 1 ? `${steps[0]}` : joinPath(steps.slice(0, stepCount).reverse());
    return { offset: this.faultOffset, path, reason: faultReason(this.code, this.faultDetail()) };
  }

  // The methods below return the position that they reached, or a negative verdict.

  private readFields(type: MessageModel | null, start: number, end: number, depth: number): number {
    const { data, header, visitor } = this;
    const declared = type === null ? NO_FIELDS : type.onWire;
    const limit = Math.min(this.available, end);
    let at = start;
    while (at < end) {
      if (this.fieldsLeft >= 0 && !this.spendField()) return STOPPED;
      let next = header.readShort(data, at, limit);
      if (next < 0) next = this.readHeader(type, at, end) | 0;
      if (next < 0) return next;
      const { id, wireType } = header;
      this.number = id;
      this.wireType = wireType;
      this.start = header.start;
      this.end = next;
      if (wireType === START_GROUP || wireType === END_GROUP) next = this.findGroupEnd(type, at, end, depth) | 0;
      if (next < 0) return next;
      // Storing an object costs a write barrier.
      if (this.type !== type) this.type = type;
      this.depth = depth;
      this.fieldStart = at;
      this.fieldEnd = next;
      let field = (id < declared.length ? declared[id] : undefined) ?? null;
      if (field !== null && field.plainWireType !== wireType) field = this.classify(field);
      this.field = field;
      const action = visitor === null ? READ : visitor.field(this);
      if (action === STOP) return STOPPED;
      // A declared number that is not packed has nothing to check.
      if (action === READ && (field === null || wireType === DELIMITED || wireType === START_GROUP)) {
        const reached = field === null ? this.readUnknown() : this.readPayload(field);
        if (reached < 0) return reached;
      } else if (action === ENTER) {
        const reached = this.readFields(null, this.start, this.end, depth + 1);
        if (reached < 0) return reached;
      }
      at = next;
    }
    return at > limit ? INCOMPLETE : at;
  }

  /** Checks only the structure of a message, or of a group up to its end tag. `type` only gives a fault its names. */
  private skipFields(type: MessageModel | null, start: number, end: number, depth: number, group: number = 0): number {
    const { data, header } = this;
    const limit = Math.min(this.available, end);
    let at = start;
    while (at < end) {
      if (this.fieldsLeft >= 0 && !this.spendField()) return STOPPED;
      let next = header.readShort(data, at, limit);
      if (next < 0) next = this.readHeader(type, at, end) | 0;
      if (next < 0) return next;
      if (header.wireType === END_GROUP) {
        this.contentsEnd = at;
        return header.id === group ? next : this.fail(Fault.BAD_GROUP, at, type, group === 0 ? header.id : 0);
      }
      if (header.wireType === START_GROUP) next = this.skipGroup(type, at, end, depth);
      if (next < 0) return next;
      at = next;
    }
    if (group !== 0) return this.fail(Fault.BAD_GROUP, -1, type, 0);
    return at > limit ? INCOMPLETE : at;
  }

  /** As in the decoder, a group's structure is checked to its end before any of its fields is read. Sets `end`. */
  private findGroupEnd(type: MessageModel | null, at: number, end: number, depth: number): number {
    if (this.wireType === END_GROUP) return this.fail(Fault.BAD_GROUP, at, type, this.number);
    const next = this.skipGroup(type, at, end, depth);
    this.end = next === INCOMPLETE ? FAR : this.contentsEnd;
    return next === INCOMPLETE ? this.end : next;
  }

  /** Finds the end of the group whose start tag, at `at`, was just read. */
  private skipGroup(type: MessageModel | null, at: number, end: number, depth: number): number {
    const { id, start } = this.header;
    if (depth >= MAX_DEPTH) return this.fail(Fault.DEPTH, at, type, id);
    const next = this.skipFields(fieldFor(type, id, START_GROUP)?.message ?? null, start, end, depth + 1, id);
    if (next !== MALFORMED) return next;
    // A group that never ends has no faulty field in it, so the fault is its own.
    if (this.faultOffset < 0) this.faultOffset = at;
    return this.addStep(declaredField(type, id)?.name ?? id);
  }

  private spendField(): boolean {
    if (this.fieldsLeft === 0) return false;
    this.fieldsLeft--;
    return true;
  }

  /** Reads any header, and judges one that is unsound or whose field goes on past the available bytes. */
  private readHeader(type: MessageModel | null, at: number, end: number): number {
    const limit = Math.min(this.available, end);
    const next = this.header.read(this.data, at, limit);
    return next >= 0 && next <= limit ? next : this.checkHeader(type, at, end, next);
  }

  private checkHeader(type: MessageModel | null, at: number, end: number, next: number): number {
    if (next === INCOMPLETE && this.available < end) return INCOMPLETE;
    if (next >= 0 && next <= (end === FAR ? Number.MAX_SAFE_INTEGER : end)) return Math.min(next, FAR) | 0;
    const { id, wireType } = this.header;
    this.faultEnd = end;
    if (next !== MALFORMED) return this.fail(Fault.TRUNCATED, at, type, id);
    return this.fail(id === 0 || wireType > FIXED32 ? Fault.BAD_TAG : Fault.LONG_VARINT, at, type, id);
  }

  /** Returns the field that the current tag stands for, or null for an unknown one. */
  private classify(field: FieldModel): FieldModel | null {
    if (!acceptsWireType(field, this.wireType)) return null;
    if (field.enum?.closed) return this.wireType !== VARINT || field.enum.names.has(this.header.low) ? field : null;
    if (field.isMap) return this.holdsUndeclaredValue(field.message as MessageModel) ? null : field;
    return field === MESSAGE_SET_ITEM ? this.extensionInItem() : field;
  }

  private holdsUndeclaredValue(entry: MessageModel): boolean {
    const value = entry.fields[1];
    if (!value.enum?.closed) return false;
    const cursor = this.cursor.reset(this.data, this.start, Math.min(this.end, this.available));
    while (cursor.findField(value.number) === Status.OK) {
      if (cursor.wireType === VARINT && !value.enum.names.has(cursor.int32)) return true;
    }
    return false;
  }

  /** An item stands for the extension that its last `type_id` names, if it has a message too. */
  private extensionInItem(): FieldModel | null {
    const cursor = this.cursor.reset(this.data, this.start, Math.min(this.end, this.available));
    let typeId = 0;
    let start = -1;
    let end = -1;
    while (cursor.parseField() === Status.OK) {
      const part = fieldFor(MESSAGE_SET_ITEM.message, cursor.id, cursor.wireType);
      if (part === ITEM_TYPE_ID) typeId = cursor.integer32;
      if (part !== ITEM_MESSAGE) continue;
      start = cursor.start;
      end = cursor.position;
    }
    const extension = this.type?.field(typeId);
    if (!extension?.message || start < 0) return null;
    this.number = typeId;
    this.wireType = DELIMITED;
    this.start = start;
    this.end = end;
    return extension;
  }

  private readPayload(field: FieldModel): number {
    const { data, start, end } = this;
    if (field.message !== null) return this.type?.isMessageSet ? this.readItem(field) : this.descend(field, start, end);
    if (end > this.available) return end;
    if (field.packable) {
      if (!isWholeRun(data, start, end, field.wireType)) return this.failValue(Fault.PACKED, field);
      if (field.enum?.closed) this.findUndeclared(field.enum);
    } else if (field.validatesUtf8 && countInvalidBytes(data, start, end) > 0) {
      return this.failValue(Fault.UTF8, field);
    }
    return end;
  }

  private descend(field: FieldModel, start: number, end: number, depth: number = this.depth + 1): number {
    if (depth > MAX_DEPTH) return this.failValue(Fault.DEPTH, field);
    const reached = this.readFields(field.message, start, end, depth);
    return reached === MALFORMED ? this.addStep(field.name) : reached;
  }

  /** The messages of one item merge, as those of any singular field do. */
  private readItem(extension: FieldModel): number {
    const { data, fieldStart, fieldEnd, end, depth } = this;
    const cursor = this.cursor;
    for (let at = this.header.varint(data, fieldStart, end); at < end; ) {
      cursor.reset(data, at, end).parseField();
      at = cursor.position;
      if (fieldFor(MESSAGE_SET_ITEM.message, cursor.id, cursor.wireType) !== ITEM_MESSAGE) continue;
      const reached = this.descend(extension, cursor.start, at, depth + 1);
      if (reached < 0) return reached;
    }
    return fieldEnd;
  }

  private findUndeclared({ names }: EnumModel): void {
    const header = this.header;
    for (let at = this.start; at < this.end; ) {
      const start = at;
      at = header.varint(this.data, start, this.end);
      if (names.has(header.low)) continue;
      // The decoder has only the number by then, so it counts the shortest form.
      this.unknownBytes += header.low < 0 ? 10 : varintSize(header.low);
      this.visitor?.undeclared?.(this, start, at);
    }
  }

  private readUnknown(): number {
    const { fieldStart, fieldEnd, unknown, unknownBytes } = this;
    let size = Math.min(fieldEnd, this.available) - fieldStart;
    if (unknown !== "number") {
      const field = declaredField(this.type, this.number) as FieldModel;
      if (unknown === "wireType" && this.strictWireTypes) return this.failValue(Fault.WIRE_TYPE, field);
      // The decoder has passed over any padding of a declared tag before it counts.
      if (unknown === "enumValue") size -= this.tagPadding();
      const reached = unknown === "enumValue" && field.isMap ? this.checkDroppedEntry(field) : fieldEnd;
      if (reached < 0) return reached;
    }
    this.unknownBytes = unknownBytes + size;
    return fieldEnd;
  }

  private tagPadding(): number {
    const header = this.header;
    return header.varint(this.data, this.fieldStart, this.available) - this.fieldStart - varintSize(header.low);
  }

  /** A map entry that is unknown must be well formed all the same. The visitor is not shown its fields. */
  private checkDroppedEntry(map: FieldModel): number {
    const visitor = this.visitor;
    this.visitor = null;
    const reached = this.descend(map, this.start, this.end);
    this.visitor = visitor;
    return reached;
  }

  private failValue(fault: Fault, field: FieldModel): number {
    this.faultField = field;
    this.fail(fault, this.fieldStart, null, 0);
    return this.addStep(field.name);
  }

  /** `number` is that of the faulty field, or 0 if it has none. */
  private fail(fault: Fault, offset: number, type: MessageModel | null, number: number): number {
    this.code = fault;
    this.faultOffset = offset;
    this.stepCount = 0;
    return number === 0 ? MALFORMED : this.addStep(declaredField(type, number)?.name ?? number);
  }

  private addStep(step: string | number): number {
    this.steps[this.stepCount++] = step;
    return MALFORMED;
  }

  private faultDetail(): FaultDetail {
    if (this.code === Fault.WIRE_TYPE) {
      const { typeName } = this.type as MessageModel;
      return { mismatch: { typeName, field: this.faultField as FieldModel, wireType: this.wireType } };
    }
    const header = this.header;
    if (this.code !== Fault.TRUNCATED || header.read(this.data, this.faultOffset, this.faultEnd) < 0) return {};
    const low = header.low >>> 0;
    const claimed = header.high === 0 ? low : (BigInt(header.high >>> 0) << 32n) + BigInt(low);
    const left = this.faultEnd - header.start;
    return header.wireType === DELIMITED && this.faultEnd < FAR ? { length: { claimed, left } } : {};
  }
}

export function joinPath(steps: readonly (string | number)[]): string {
  const isLong = steps.length > MAX_STEPS;
  return (isLong ? steps.toSpliced(MAX_STEPS / 2, steps.length - MAX_STEPS, "…") : steps).join(".");
}

const untyped = new Walk();

/** The verdict on a message of no known type, going by the bytes before `available` and its first `maxFields`. */
export function checkStructure(
  data: Uint8Array,
  start: number,
  end: number,
  available: number = data.length,
  maxFields: number = UNLIMITED,
): Verdict {
  untyped.fieldsLeft = maxFields;
  return untyped.run(null, data, start, end, available);
}
