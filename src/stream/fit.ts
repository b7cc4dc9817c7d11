/** How well bytes fit a message type. Unlike the decoder, this reads the start of a record, and needs no compiling. */
import { countInvalidBytes } from "../columns/text.ts";
import { ConfluentHeader } from "../framing/confluent.ts";
import { FieldHeader, INCOMPLETE, walksAsFields } from "../framing/field-header.ts";
import type { FramedSample } from "../framing/types.ts";
import { MAX_DEPTH } from "../limits.ts";
import { type FieldModel, fieldFor, type MessageModel } from "../schema/model.ts";
import { WireType } from "../wire/cursor.ts";

const { DELIMITED, START_GROUP, END_GROUP, FIXED32, FIXED64 } = WireType;
const FAILED = -1;
/** The walk got to the last byte there is, or used up its fields. */
const STOPPED = -2;
const RECORD_TEST_FIELDS = 64;

/** Walks records by their type, counting bytes. */
export class FitWalk {
  /** Of the last record, up to any fault. Text that is not UTF-8 counts as unknown. */
  known = 0;
  unknown = 0;
  /** How many more fields will be looked at. */
  fieldsLeft = Infinity;
  /** Each declared field that was met. */
  readonly met = new Set<FieldModel>();
  readonly #header = new FieldHeader();
  #data: Uint8Array = new Uint8Array(0);

  /** Returns whether the record is well formed. `end` is Infinity for one that goes on past `data`. */
  record(layout: MessageModel, data: Uint8Array, start: number, end: number): boolean {
    this.#data = data;
    this.known = 0;
    this.unknown = 0;
    return this.#fields(layout, start, end, 0, 0) !== FAILED;
  }

  /** Returns where the fields end. With no layout, they are those of an unknown group. */
  #fields(layout: MessageModel | null, start: number, end: number, group: number, depth: number): number {
    if (depth > MAX_DEPTH) return FAILED;
    const data = this.#data;
    const available = Math.min(end, data.length);
    let at = start;
    while (at < end) {
      if (this.fieldsLeft-- <= 0) return STOPPED;
      let next = this.#header.read(data, at, available);
      if (next === INCOMPLETE && available < end) return STOPPED;
      if (next < 0 || next > end) return FAILED;
      const { id, wireType, start: payload } = this.#header;
      const field = fieldFor(layout, id, wireType);
      const size = Math.min(next, available) - at;
      if (wireType === END_GROUP) return id === group ? next : FAILED;
      if (field) this.met.add(field);
      if (wireType === START_GROUP || field?.message) {
        if (field) this.known += payload - at;
        else this.unknown += payload - at;
        const inGroup = wireType === START_GROUP;
        next = this.#fields(field?.message ?? null, payload, inGroup ? end : next, inGroup ? id : 0, depth + 1);
        if (next < 0) return next;
      } else if (!field) this.unknown += size;
      else if (wireType !== DELIMITED || next > available) this.known += size;
      else if (field.type === "string" && countInvalidBytes(data, payload, next) > 0) this.unknown += size;
      else if (isWholeRun(field, data, payload, next)) this.known += size;
      else return FAILED;
      at = next;
    }
    return group === 0 ? at : FAILED;
  }
}

function isWholeRun({ wireType }: FieldModel, data: Uint8Array, start: number, end: number): boolean {
  if (wireType === DELIMITED || start === end) return true;
  if (wireType === FIXED32 || wireType === FIXED64) return (end - start) % (wireType === FIXED32 ? 4 : 8) === 0;
  return data[end - 1] < 0x80;
}

/** A quick test that bytes are a record of this type: its first fields are well formed and some are declared. */
export function recordTest(layout: MessageModel): (data: Uint8Array, start: number, end: number) => boolean {
  const walk = new FitWalk();
  return (data, start, end) => {
    walk.fieldsLeft = RECORD_TEST_FIELDS;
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

export function fitOf(
  sample: FramedSample,
  layout: MessageModel,
  confluent: boolean,
  maxFields: number = Infinity,
): Fit {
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
  const walk = Object.assign(new FitWalk(), { fieldsLeft: maxFields });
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
      const walks = walksAsFields(data, start, end, available) ? available - from : 0;
      credit += Math.max(walk.known * WEIGHT.knownBeforeFault, walks * (whole ? WEIGHT.wellFormed : WEIGHT.partial));
    }
  };
  const { data, starts, ends } = records;
  for (let index = 0; index < starts.length && walk.fieldsLeft > 0; index++) {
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
