import type { FieldModel, MessageModel } from "../schema/model.ts";
import { Action, checkStructure, Verdict, type Visitor, Walk } from "../schema/walk.ts";
import { countInvalidBytes } from "../utf8.ts";
import { WireType } from "../wire/constants.ts";
import { LARGEST_LIKELY_NUMBER, LIST_VALUES } from "./thresholds.ts";

/** A message shows a tag or a length that is no character within this many bytes. */
const TELLING_TEXT_BYTES = 256;
const SPACE = 0x20;
/** White space, and the escape that starts a colour. */
const CONTROLS_IN_TEXT = [0x09, 0x0a, 0x0b, 0x0c, 0x0d, 0x1b];

/** The values of one singular field that follow one another. */
interface Repeat {
  readonly field: FieldModel;
  readonly start: number;
  /** The record's `unfit` before the first. */
  readonly unfitBefore: number;
  end: number;
  count: number;
}

/** Counts how many bytes of some records a type describes. Unlike the decoder, it can read the start of a record. */
export class FieldCounter implements Visitor {
  /** Of the last record, up to any fault. Text that is not UTF-8 counts as unknown. */
  known = 0;
  unknown = 0;
  /** The unknown bytes, and those that parse but can hardly be meant: a message as text, or a list as a singular field. */
  unfit = 0;
  /** Whether a string of the last record is not UTF-8, or is a message. */
  hasBadText = false;
  /** Each declared field that was met. */
  readonly met = new Set<FieldModel>();
  /** Each declared field that was met with a wire type that it cannot have. */
  readonly misfits = new Set<FieldModel | undefined>();
  readonly #type: MessageModel | null;
  readonly #walk: Walk = new Walk(this);
  /** With no type: the first wire type of each field number, and the tags that no schema is likely to have. */
  readonly #wireTypes = new Map<number, number>();
  readonly #oddTags = new Set<number>();
  /** The known bytes of the last field, which are taken back if its value is malformed. */
  #last = 0;
  /** By depth. */
  readonly #repeats: Repeat[] = [];
  /** Where the last list in a singular field ends. All that it holds has been counted as unfit. */
  #listEnd = 0;

  /** It stops after `maxFields`, over all records. */
  constructor(type: MessageModel | null, maxFields: number = -1) {
    this.#type = type;
    this.#walk.fieldsLeft = maxFields;
  }

  /** Forgets the misfits, and allows so many more fields. Making a counter costs more than counting a few. */
  restart(maxFields: number): void {
    this.#walk.fieldsLeft = maxFields;
    if (this.misfits.size > 0) this.misfits.clear();
  }

  get isSpent(): boolean {
    return this.#walk.fieldsLeft === 0;
  }

  get variety(): number {
    return this.#type ? this.met.size : this.#wireTypes.size;
  }

  /** From 0 to 1. With no type, a wrong framing can stay in step by luck, but seldom without meeting odd tags. */
  get plausibility(): number {
    return 1 / (1 + this.#oddTags.size / 2);
  }

  /** Returns whether the record is sound as far as `available`. */
  count(data: Uint8Array, start: number, end: number, available: number): boolean {
    const walk = this.#walk;
    this.known = this.unknown = this.unfit = this.#last = this.#listEnd = this.#repeats.length = 0;
    this.hasBadText = false;
    if (walk.run(this.#type, data, start, end, available) !== Verdict.MALFORMED) return true;
    if (walk.faultOffset === walk.fieldStart) this.known -= this.#last;
    return false;
  }

  field(walk: Walk): Action {
    const { field, data, available, fieldStart, fieldEnd, start, end } = walk;
    const size = (field?.message ? start : Math.min(fieldEnd, available)) - fieldStart;
    const isBadText = field?.type === "string" && end <= available && countInvalidBytes(data, start, end) > 0;
    const isKnown = this.#type ? field !== null && !isBadText : this.#isPlausible(walk);
    if (field) this.met.add(field);
    else if (walk.unknown === "wireType") this.misfits.add(walk.type?.field(walk.number));
    this.#last = isKnown ? size : 0;
    this.known += this.#last;
    this.unknown += size - this.#last;
    const isNoText = isBadText || (field?.type === "string" && isMessage(data, start, end, available));
    this.hasBadText ||= isNoText;
    if (fieldStart >= this.#listEnd && !this.#countList(walk) && (!isKnown || isNoText)) this.unfit += size;
    return field && field.type !== "string" ? Action.READ : Action.SKIP;
  }

  /** Returns whether the field goes on a list. Messages that were joined to merge them repeat only top-level fields. */
  #countList({ field, depth, fieldStart, fieldEnd, available }: Walk): boolean {
    if (!field || field.repeated || depth === 0) return false;
    const repeat = this.#repeats[depth];
    if (repeat?.field !== field || repeat.end !== fieldStart) {
      this.#repeats[depth] = { field, start: fieldStart, unfitBefore: this.unfit, end: fieldEnd, count: 1 };
      return false;
    }
    repeat.end = fieldEnd;
    if (++repeat.count < LIST_VALUES) return false;
    this.unfit = repeat.unfitBefore + Math.min(fieldEnd, available) - repeat.start;
    this.#listEnd = fieldEnd;
    return true;
  }

  #isPlausible({ number, wireType, data, start, end, available }: Walk): boolean {
    const first = this.#wireTypes.get(number) ?? wireType;
    this.#wireTypes.set(number, first);
    if (number > LARGEST_LIKELY_NUMBER || wireType !== first) {
      this.#oddTags.add(number * 8 + wireType);
      return false;
    }
    // Any length can claim the rest of a sample, so that proves something only if fields follow.
    const isOpen = wireType === WireType.DELIMITED && end > available;
    return !isOpen || checkStructure(data, start, end, available) !== Verdict.MALFORMED;
  }
}

/** Much text parses as fields, so it also takes a byte that text does not have. */
function isMessage(data: Uint8Array, start: number, end: number, available: number): boolean {
  const stop = Math.min(end, available, start + TELLING_TEXT_BYTES);
  for (let at = start; at < stop; at++) {
    const isControl = data[at] < SPACE && !CONTROLS_IN_TEXT.includes(data[at]);
    if (isControl) return checkStructure(data, start, end, available) !== Verdict.MALFORMED;
  }
  return false;
}
