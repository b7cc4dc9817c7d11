import type { FieldModel, MessageModel } from "../schema/model.ts";
import { Action, checkStructure, Verdict, type Visitor, Walk } from "../schema/walk.ts";
import { countInvalidBytes } from "../utf8.ts";
import { WireType } from "../wire/constants.ts";
import { LARGEST_LIKELY_NUMBER } from "./thresholds.ts";

/** Counts how many bytes of some records a type describes. Unlike the decoder, it can read the start of a record. */
export class FieldCounter implements Visitor {
  /** Of the last record, up to any fault. Text that is not UTF-8 counts as unknown. */
  known = 0;
  unknown = 0;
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

  /** It stops after `maxFields`, over all records. */
  constructor(type: MessageModel | null, maxFields: number = -1) {
    this.#type = type;
    this.#walk.fieldsLeft = maxFields;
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
    this.known = this.unknown = this.#last = 0;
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
    return field && field.type !== "string" ? Action.READ : Action.SKIP;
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
