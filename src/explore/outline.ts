import { startOf } from "../columns/text.ts";
import { MAX_DEPTH } from "../limits.ts";
import { isNumberType } from "../schema/field-types.ts";
import type { FieldModel, MessageModel } from "../schema/model.ts";
import { Action, type Visitor, Walk, type WalkOptions } from "../schema/walk.ts";
import { WIRE_TYPE_NAMES } from "../wire/constants.ts";
import { FieldCursor, WireType } from "../wire/cursor.ts";
import type { PackedArrays, PackedType } from "../wire/packed.ts";
import type { WireRecord } from "./fault.ts";
import { guessOne } from "./guess.ts";
import { hexText, likelyTime, numberText, payloadText } from "./value-text.ts";

const SHOWN_FAULT_BYTES = 12;
/** How many fields are shown before the one that is asked for. */
const LEAD_IN = 2;

export type OutlineLine = { readonly depth: number } & (
  | OutlineField
  | { readonly kind: "more"; readonly count: number; readonly number: number; readonly name?: string }
  | { readonly kind: "skipped"; readonly count: number }
  | { readonly kind: "fault"; readonly offset: number; readonly reason: string; readonly bytes: string }
);

export interface OutlineField {
  readonly kind: "field";
  /** Where its tag starts. */
  readonly offset: number;
  readonly number: number;
  /** Given by the schema, if one was. */
  readonly name?: string;
  /** Whether there is a schema and it does not describe the field. */
  readonly unknown: boolean;
  readonly type: string;
  /** The size of a payload. */
  readonly length?: number;
  /** For a packed run, the number of values. */
  readonly count?: number;
  readonly value?: string;
  /** A time that the value may stand for. */
  readonly time?: string;
}

export interface OutlineOptions extends WalkOptions {
  /** Whether the model comes from a schema, so that its names mean something. */
  readonly declared: boolean;
  /** How many occurrences of a field each message shows. */
  readonly repeats: number;
  readonly maxDepth: number;
  /** How much of a long value is spelled, in bytes. */
  readonly valueBytes: number;
  /** Shows only the fields that lead to this offset. */
  readonly at?: number;
}

/** For each field number, how often it occurs and how often it has been met. */
export type Occurrences = Map<number, { total: number; met: number }>;

/**
 * The fields of a record in wire order, each followed by those inside it. If the record is one field of a longer
 * message, `counts` says how often each field of that message occurs, and is kept up to date from call to call.
 */
export function* outline(
  span: WireRecord,
  model: MessageModel | null,
  options: OutlineOptions,
  depth: number = 0,
  counts: Occurrences = countFields(span, model),
): Generator<OutlineLine> {
  const { shift } = span;
  const { at, repeats, declared } = options;
  const fields = new FieldStepper(span, model, depth, options);
  if (at !== undefined) {
    const count = fieldsBefore(span, at - shift) - LEAD_IN;
    for (let skipped = 0; skipped < count; skipped++) fields.next();
    if (count > 0) yield { kind: "skipped", depth, count };
  }
  while (fields.next()) {
    const { field: known, number, fieldStart, fieldEnd, start: payload, end: payloadEnd } = fields.walk;
    const occurs = counts.get(number) ?? { total: 0, met: 0 };
    if (at === undefined && ++occurs.met > repeats) continue;
    const field = known ?? guessField({ ...span, start: fieldStart, end: fieldEnd });
    const name = declared ? known?.name : undefined;
    const line = { kind: "field", depth, offset: shift + fieldStart, number, name } as const;
    yield { ...line, unknown: declared && !known, ...describeValue(fields.walk, field, options.valueBytes) };
    yield* faultLines(span, fields.walk, depth);
    const holdsTarget = at !== undefined && at < shift + fieldEnd;
    if (field?.message && depth + 1 < Math.min(options.maxDepth, MAX_DEPTH + 1) && (at === undefined || holdsTarget)) {
      const inner = { ...span, start: payload, end: payloadEnd };
      // An offset in the field's own tag or length asks for all of it.
      const within = holdsTarget && at >= shift + payload ? at : undefined;
      yield* outline(inner, field.message, { ...options, at: within, declared: declared && !!known }, depth + 1);
    }
    if (holdsTarget) return;
    if (occurs.met === repeats && occurs.total > repeats) {
      yield { kind: "more", depth, count: occurs.total - repeats, number, name };
    }
  }
  yield* faultLines(span, fields.walk, depth);
}

/** Runs the walk one field at a time, so that the outline of a huge record can be printed as it is made. */
class FieldStepper implements Visitor {
  readonly walk: Walk;
  readonly #span: WireRecord;
  readonly #model: MessageModel | null;
  readonly #depth: number;
  #position: number;

  constructor(span: WireRecord, model: MessageModel | null, depth: number, options: WalkOptions = {}) {
    this.walk = new Walk(this, options);
    this.#span = span;
    this.#model = model;
    this.#depth = depth;
    this.#position = span.start;
  }

  /** Whether there was another field. The walk then describes it, with any fault in its value. */
  next(): boolean {
    const { data, end } = this.#span;
    const start = this.#position;
    this.walk.fieldsLeft = -1;
    this.walk.run(this.#model, data, start, end, end, this.#depth);
    return this.#position > start;
  }

  field(walk: Walk): Action {
    this.#position = walk.fieldEnd;
    walk.fieldsLeft = 0;
    return walk.field?.message || walk.unknown === "enumValue" ? Action.SKIP : Action.READ;
  }
}

function faultLines({ data, end, shift }: WireRecord, { fault }: Walk, depth: number): OutlineLine[] {
  if (!fault) return [];
  const bytes = hexText(data.subarray(fault.offset, Math.min(fault.offset + SHOWN_FAULT_BYTES, end)), " ");
  return [{ kind: "fault", depth, offset: shift + fault.offset, reason: fault.reason, bytes }];
}

function guessField(span: WireRecord): FieldModel | undefined {
  return guessOne({ ...span, continues: false }).fields[0];
}

function countFields(span: WireRecord, model: MessageModel | null): Occurrences {
  const counts: Occurrences = new Map();
  for (const fields = new FieldStepper(span, model, 0); fields.next(); ) {
    const { number } = fields.walk;
    counts.set(number, { total: (counts.get(number)?.total ?? 0) + 1, met: 0 });
  }
  return counts;
}

function fieldsBefore(span: WireRecord, position: number): number {
  let count = 0;
  for (const fields = new FieldStepper(span, null, 0); fields.next() && fields.walk.fieldEnd <= position; ) count++;
  return count;
}

function describeValue(
  { data, fieldStart, fieldEnd, start, end, wireType }: Walk,
  field: FieldModel | undefined,
  valueBytes: number,
): Pick<OutlineField, "type" | "length" | "count" | "value" | "time"> {
  const length = end - start;
  const type = field?.type ?? WIRE_TYPE_NAMES[wireType];
  if (field?.message) return { type: field.isMap ? "entry" : type, length };
  const values = field && isNumberType(field.type) ? numbersOf(data, fieldStart, fieldEnd, field.type) : null;
  if (!field || !values) {
    const shown = startOf(data.subarray(start, end), valueBytes);
    return { type, length, value: payloadText(shown, type === "string") + (shown.length < length ? "…" : "") };
  }
  if (wireType !== WireType.DELIMITED) {
    return { type, value: numberText(values[0], field), time: type.includes("64") ? likelyTime(values[0]) : undefined };
  }
  const shown = Array.from<number | bigint>(values.subarray(0, valueBytes / 2)).map((v) => numberText(v, field));
  return { type, length, count: values.length, value: shown.join(" ") + (shown.length < values.length ? " …" : "") };
}

function numbersOf(data: Uint8Array, start: number, end: number, type: PackedType): PackedArrays[PackedType] | null {
  const cursor = new FieldCursor(data, start, end);
  cursor.parseField();
  return cursor.packed(type);
}
