/** How well bytes fit a message type. Unlike the decoder, this reads the start of a record, and needs no compiling. */

import { ConfluentHeader } from "../framing/confluent.ts";
import type { FramedSample } from "../framing/types.ts";
import type { FieldModel, MessageModel } from "../schema/model.ts";
import { Action, checkStructure, Verdict, type Visitor, Walk } from "../schema/walk.ts";
import { countInvalidBytes } from "../utf8.ts";
import { INCOMPLETE } from "../wire/field-header.ts";

const RECORD_TEST_FIELDS = 64;

/** Walks records by their type, counting bytes. */
export class FitWalk implements Visitor {
  /** Of the last record, up to any fault. Text that is not UTF-8 counts as unknown. */
  known = 0;
  unknown = 0;
  /** Each declared field that was met. */
  readonly met = new Set<FieldModel>();
  /** Its `fieldsLeft` is the budget of fields. */
  readonly walk: Walk = new Walk(this);
  /** The known bytes of the last field, which are taken back if its value is malformed. */
  #last = 0;

  /** Returns whether the record is well formed. `end` is Infinity for one that goes on past `data`. */
  record(model: MessageModel, data: Uint8Array, start: number, end: number): boolean {
    this.known = 0;
    this.unknown = 0;
    if (this.walk.run(model, data, start, end) !== Verdict.MALFORMED) return true;
    if (this.known > 0 && this.walk.faultOffset === this.walk.fieldStart) this.known -= this.#last;
    return false;
  }

  field({ field, data, available, fieldStart, fieldEnd, start, end }: Walk): Action {
    const size = (field?.message ? start : Math.min(fieldEnd, available)) - fieldStart;
    const isKnown = field && !(field.type === "string" && end <= available && countInvalidBytes(data, start, end) > 0);
    if (field) this.met.add(field);
    this.#last = isKnown ? size : 0;
    this.known += this.#last;
    this.unknown += size - this.#last;
    return isKnown && field.type !== "string" ? Action.READ : Action.SKIP;
  }
}

/** A quick test that bytes are a record of this type: its first fields are well formed and some are declared. */
export function recordTest(layout: MessageModel): (data: Uint8Array, start: number, end: number) => boolean {
  const walk = new FitWalk();
  return (data, start, end) => {
    walk.walk.fieldsLeft = RECORD_TEST_FIELDS;
    return walk.record(layout, data, start, end) && (walk.known > 0 || start === end);
  };
}

/** How the records of a sample fit a type. */
export interface Fit {
  /** Whole records that are well formed and not empty; those that are empty; those that are malformed or damaged. */
  good: number;
  empty: number;
  bad: number;
  /** The bytes of the well-formed records, a partial one included. */
  known: number;
  unknown: number;
  /** The known bytes of the malformed records, up to their faults. */
  knownBeforeFault: number;
  /** From 0 to 1: how much the bytes look like records of this type, if perhaps damaged ones, or of some type. */
  likeness: number;
  /** How many different fields were met. */
  variety: number;
}

/** What a byte adds to the likeness, beside 1 for a known one in a well-formed record. */
const WEIGHT = { knownBeforeFault: 0.75, wellFormed: 0.3, partial: 0.22 };

export function fitOf(sample: FramedSample, layout: MessageModel, confluent: boolean, maxFields: number = -1): Fit {
  const { records, partial, damage } = sample;
  const fit: Fit = {
    good: 0,
    empty: 0,
    bad: damage.length,
    known: 0,
    unknown: 0,
    knownBeforeFault: 0,
    likeness: 0,
    variety: 0,
  };
  const walk = new FitWalk();
  walk.walk.fieldsLeft = maxFields;
  const header = new ConfluentHeader();
  let bytes = damage.reduce((sum, { length }) => sum + length, 0);
  let credit = 0;
  const add = (data: Uint8Array, from: number, end: number): void => {
    const whole = end < Infinity;
    const available = whole ? end : data.length;
    const start = confluent ? header.read(data, from, available) : from;
    bytes += available - from;
    if (start < 0) fit.bad += whole || start !== INCOMPLETE ? 1 : 0;
    else if (walk.record(layout, data, start, end)) {
      fit.good += whole ? 1 : 0;
      fit.known += walk.known;
      fit.unknown += walk.unknown;
      credit += start - from + walk.known + walk.unknown * (whole ? WEIGHT.wellFormed : WEIGHT.partial);
    } else {
      fit.bad++;
      fit.knownBeforeFault += walk.known;
      const walks = checkStructure(data, start, end, available) !== Verdict.MALFORMED ? available - from : 0;
      credit += Math.max(walk.known * WEIGHT.knownBeforeFault, walks * (whole ? WEIGHT.wellFormed : WEIGHT.partial));
    }
  };
  const { data, starts, ends } = records;
  for (let index = 0; index < starts.length && walk.walk.fieldsLeft !== 0; index++) {
    if (starts[index] < ends[index]) add(data, starts[index], ends[index]);
    else fit.empty++;
  }
  if (partial) add(partial, 0, Infinity);
  return { ...fit, likeness: credit / (bytes + fit.empty || 1), variety: walk.met.size };
}

/** The share of a fit's bytes that the type does not describe. */
export function unknownShare({ known, unknown }: Fit): number {
  return unknown / (known + unknown || 1);
}
