import { viewOf } from "../bytes.ts";
import { MAX_DEPTH } from "../limits.ts";
import type { FieldType } from "../schema/field-types.ts";
import { Action, type LocatedFault, type Visitor, Walk } from "../schema/walk.ts";
import { WireType } from "../wire/constants.ts";
import { faultIn, type InputFault, type WireRecord } from "./fault.ts";
import { PayloadEvidence, WordEvidence } from "./value-evidence.ts";

/** Past this many fields the deepest messages are no longer looked into, which bounds memory. */
const MAX_FIELDS = 20_000;
/** No schema has more fields in one message; further numbers are noise. */
const MAX_FIELDS_OF_MESSAGE = 4096;
/** A field is no message once this many payloads, and a tenth of all, did not parse as one. */
const TOLERATED_FAILURES = 8;
/** After this many bytes that all parsed as messages, other readings are given up. */
const CONVINCING_BYTES = 1 << 15;

const COMMON_NUMBERS = 64;

/** Types chosen by the user, by the field's path of numbers: `2.1`. */
export type Overrides = ReadonlyMap<string, FieldType>;

/** What was seen of one field, at one place in the tree. */
export class FieldEvidence {
  readonly number: number;
  readonly path: string;
  readonly override: FieldType | undefined;
  /** Occurrences, by wire type. */
  readonly counts = [0, 0, 0, 0, 0, 0];
  /** Whether some message held it twice. */
  repeated = false;
  /** Whether a varint had its top bit set and was too far from zero to be a negative number. */
  unsigned = false;
  readonly words = new WordEvidence();
  readonly payloads = new PayloadEvidence();
  /** What the payloads hold when read as messages, for as long as they can be. */
  message: MessageEvidence | null = null;
  couldBeMessage = true;
  /** Whether some payload was not parsed because it was nested too deep. */
  tooDeep = false;
  /** The payloads that did not parse as a message. */
  failures = 0;
  firstFailure: InputFault | null = null;
  /** The serial number and the depth of the last message that held the field. */
  private lastSerial = 0;
  private lastDepth = -1;
  /** The same for other depths, since a recursive type can be open at several. */
  private readonly serialsByDepth: number[] = [];

  constructor(number: number, path: string, override: FieldType | undefined) {
    this.number = number;
    this.path = path;
    this.override = override;
  }

  /** Notes that it occurs in the message with this serial number. */
  seeIn(serial: number, depth: number): void {
    if (depth !== this.lastDepth) {
      if (this.lastDepth >= 0) this.serialsByDepth[this.lastDepth] = this.lastSerial;
      this.lastSerial = this.serialsByDepth[depth] ?? 0;
      this.lastDepth = depth;
    }
    if (this.lastSerial === serial) this.repeated = true;
    this.lastSerial = serial;
  }
}

export class MessageEvidence {
  readonly fields = new Map<number, FieldEvidence>();
  /** The same for small numbers, where an array is faster. */
  readonly common: (FieldEvidence | undefined)[] = new Array(COMMON_NUMBERS).fill(undefined);
  readonly path: string;
  readonly depth: number;
  /** Whether it had more field numbers than were kept. */
  overflowed = false;

  constructor(path: string, depth: number) {
    this.path = path;
    this.depth = depth;
  }

  /** This type and each one below it, once, the shallowest first. */
  reachable(): Set<MessageEvidence> {
    const found = new Set<MessageEvidence>([this]);
    for (const { fields } of found) for (const { message } of fields.values()) if (message) found.add(message);
    return found;
  }
}

/** Gathers, over any number of records, what each field could be. Every reading is tried until the bytes rule it out. */
export class Evidence implements Visitor {
  readonly root = new MessageEvidence("", 0);
  readonly overrides: Overrides;
  /** The messages that are being walked, by depth, and their serial numbers. */
  readonly #open: MessageEvidence[] = [this.root];
  readonly #serials: number[] = [0];
  readonly #walk: Walk = new Walk(this);
  readonly #checker = new Walk();
  #record!: WireRecord;
  /** The same bytes as its `data`. */
  #words!: DataView;
  /** Gives each message a serial number, to detect a field that occurs twice in one. */
  #serial = 0;
  #fieldCount = 0;
  #maxDepth = MAX_DEPTH - 1;

  constructor(overrides: Overrides = new Map()) {
    this.overrides = overrides;
  }

  /** Returns the fault of a record that is not a message. Such a record leaves no evidence. */
  add(record: WireRecord): InputFault | undefined {
    const { data, start, end } = record;
    if (!this.#checker.isMessage(data, start, end, 0)) return faultIn(record, this.#checker.fault as LocatedFault);
    if (data !== this.#record?.data) this.#words = viewOf(data);
    this.#record = record;
    if (!record.continues) this.#serials[0] = ++this.#serial;
    this.#walk.run(null, data, start, end);
    return undefined;
  }

  field(walk: Walk): Action {
    const { number, wireType, depth } = walk;
    const message = this.#open[depth];
    const field =
      (number < COMMON_NUMBERS ? message.common[number] : message.fields.get(number)) ??
      this.#addField(message, number);
    if (!field) return Action.SKIP;
    field.counts[wireType]++;
    if (!field.repeated) field.seeIn(this.#serials[depth], depth);
    if (wireType === WireType.VARINT) {
      if (walk.high >>> 30 === 2) field.unsigned = true;
    } else if (wireType === WireType.FIXED64) field.words.add64(walk.low, walk.high);
    else if (wireType === WireType.FIXED32) field.words.add32(walk.low);
    else if (walk.start < walk.end) return this.#addPayload(message, field, walk.start, walk.end, depth);
    return Action.SKIP;
  }

  #addPayload(parent: MessageEvidence, field: FieldEvidence, start: number, end: number, depth: number): Action {
    const { payloads } = field;
    const parses = field.couldBeMessage && this.#parses(field, start, end, depth);
    const convincing = parses && field.failures === 0 && !field.override && payloads.bytes > CONVINCING_BYTES;
    payloads.add(this.#record.data, this.#words, start, end, convincing);
    if (!parses) return Action.SKIP;
    if (depth >= MAX_DEPTH - 1 || (!field.message && parent.depth >= this.#maxDepth)) {
      field.tooDeep = true;
      return Action.SKIP;
    }
    field.message ??= new MessageEvidence(field.path, parent.depth + 1);
    this.#open[depth + 1] = field.message;
    this.#serials[depth + 1] = ++this.#serial;
    return Action.ENTER;
  }

  #parses(field: FieldEvidence, start: number, end: number, depth: number): boolean {
    const record = this.#record;
    const checker = this.#checker;
    if (checker.isMessage(record.data, start, end, depth + 1)) return true;
    field.firstFailure ??= faultIn(record, { ...(checker.fault as LocatedFault), path: field.path });
    if (++field.failures > TOLERATED_FAILURES && field.failures > field.payloads.count / 10 && !field.override) {
      field.couldBeMessage = false;
      field.message = field.firstFailure = null;
    }
    return false;
  }

  #addField(message: MessageEvidence, number: number): FieldEvidence | null {
    message.overflowed ||= message.fields.size >= MAX_FIELDS_OF_MESSAGE;
    if (message.overflowed) return null;
    if (++this.#fieldCount > 2 * MAX_FIELDS) this.#shrink();
    const path = message.path ? `${message.path}.${number}` : String(number);
    const field = new FieldEvidence(number, path, this.overrides.get(path));
    message.fields.set(number, field);
    if (number < COMMON_NUMBERS) message.common[number] = field;
    return field;
  }

  /** Recounts the reachable fields, and drops the deepest levels until they are within the limit. */
  #shrink(): void {
    const messages = [...this.root.reachable()];
    this.#fieldCount = 0;
    const first = messages.find(({ fields }) => {
      this.#fieldCount += fields.size;
      return this.#fieldCount > MAX_FIELDS;
    });
    if (!first) return;
    this.#maxDepth = Math.min(this.#maxDepth, first.depth - 1);
    for (const field of messages.flatMap(({ fields }) => [...fields.values()])) {
      if (!field.message || field.message.depth <= this.#maxDepth) continue;
      field.message = null;
      field.tooDeep = true;
    }
  }
}
