import { MAX_DEPTH } from "../limits.ts";
import { isNumberType } from "../schema/field-types.ts";
import { type FieldModel, fieldFor, type MessageModel } from "../schema/model.ts";
import { WIRE_TYPE_NAMES } from "../wire/constants.ts";
import { FieldCursor, Status, WireType } from "../wire/cursor.ts";
import { explainMalformed, type WireRecord } from "./fault.ts";
import { guessOne } from "./guess.ts";
import { hexText, likelyTime, numberText, payloadText, startOf } from "./value-text.ts";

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

export interface OutlineOptions {
  /** Whether the model comes from a schema, so that its names mean something. */
  readonly declared: boolean;
  /** How many occurrences of a field each message shows. */
  readonly repeats: number;
  readonly maxDepth: number;
  /** How much of a long value is spelled, in bytes. */
  readonly valueBytes: number;
  /** Shows only the way to this offset. */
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
  counts: Occurrences = countFields(span),
): Generator<OutlineLine> {
  const { data, start, end, shift } = span;
  const { at, repeats, declared } = options;
  const cursor = new FieldCursor(data, start, end);
  if (at !== undefined) {
    const count = fieldsBefore(span, at - shift) - LEAD_IN;
    for (let skipped = 0; skipped < count; skipped++) cursor.skipField();
    if (count > 0) yield { kind: "skipped", depth, count };
  }
  while (cursor.parseField() === Status.OK) {
    const occurs = counts.get(cursor.id) ?? { total: 0, met: 0 };
    if (at === undefined && ++occurs.met > repeats) continue;
    const known = fieldFor(model, cursor.id, cursor.wireType);
    const field = known ?? guessField({ ...span, start: cursor.fieldStart, end: cursor.position }, cursor.id);
    const name = declared ? known?.name : undefined;
    const line = { kind: "field", depth, offset: shift + cursor.fieldStart, number: cursor.id, name } as const;
    yield { ...line, unknown: declared && !known, ...describeValue(cursor, field, options.valueBytes) };
    const holdsTarget = at !== undefined && at < shift + cursor.position;
    if (field?.message && depth + 1 < Math.min(options.maxDepth, MAX_DEPTH + 1) && (at === undefined || holdsTarget)) {
      const inner = { ...span, start: cursor.start, end: cursor.start + cursor.length };
      // An offset in the field's own tag or length asks for all of it.
      const within = holdsTarget && at >= shift + cursor.start ? at : undefined;
      yield* outline(inner, field.message, { ...options, at: within, declared: declared && !!known }, depth + 1);
    }
    if (holdsTarget) return;
    if (occurs.met === repeats && occurs.total > repeats) {
      yield { kind: "more", depth, count: occurs.total - repeats, number: cursor.id, name };
    }
  }
  if (cursor.status === Status.DONE) return;
  const { position } = cursor;
  const bytes = hexText(data.subarray(position, Math.min(position + SHOWN_FAULT_BYTES, end)), " ");
  yield { kind: "fault", depth, offset: shift + position, reason: explainMalformed(data, position, end), bytes };
}

function guessField(span: WireRecord, number: number): FieldModel | undefined {
  return guessOne({ ...span, continues: false }).field(number);
}

function countFields({ data, start, end }: WireRecord): Occurrences {
  const counts: Occurrences = new Map();
  for (const { id } of new FieldCursor(data, start, end)) {
    counts.set(id, { total: (counts.get(id)?.total ?? 0) + 1, met: 0 });
  }
  return counts;
}

function fieldsBefore({ data, start, end }: WireRecord, position: number): number {
  const cursor = new FieldCursor(data, start, end);
  let count = 0;
  while (cursor.skipField() === Status.OK && cursor.position <= position) count++;
  return count;
}

function describeValue(
  cursor: FieldCursor,
  field: FieldModel | undefined,
  valueBytes: number,
): Pick<OutlineField, "type" | "length" | "count" | "value" | "time"> {
  const { length, payload, wireType } = cursor;
  const type = field?.type ?? WIRE_TYPE_NAMES[wireType];
  if (field?.message) return { type: field.isMap ? "entry" : type, length };
  const values = field && isNumberType(field.type) ? cursor.packed(field.type) : null;
  if (!field || !values) {
    const shown = startOf(payload, valueBytes);
    return { type, length, value: payloadText(shown, type === "string") + (shown.length < length ? "…" : "") };
  }
  if (wireType !== WireType.DELIMITED) {
    return { type, value: numberText(values[0], field), time: type.includes("64") ? likelyTime(values[0]) : undefined };
  }
  const shown = Array.from<number | bigint>(values.subarray(0, valueBytes / 2)).map((v) => numberText(v, field));
  return { type, length, count: values.length, value: shown.join(" ") + (shown.length < values.length ? " …" : "") };
}
