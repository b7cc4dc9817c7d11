/**
 * Finds where an input turns into another type. Unknown fields alone never show that, since a newer schema gives them
 * too, and nor do malformed frames or records, which damage gives. It takes well-formed records that contradict the type.
 */
import type { RecordSpans } from "../records.ts";
import type { MessageModel, UnknownField } from "../schema/model.ts";
import { FieldCursor, Status } from "../wire/cursor.ts";
import { FieldCounter } from "./field-counter.ts";
import { STRETCH, WRONG_TYPE_MISFITS } from "./thresholds.ts";

/** How much of a record is looked at: this many top-level fields, and this many bytes of each. */
const [MAX_FIELDS, MAX_FIELD_BYTES] = [64, 1024];

/** What some records have against a type. */
export interface Evidence {
  /** How many of them contradict it. */
  readonly contradicting: number;
  /** The numbers of the top-level fields that hold something other than it declares, and of those that it lacks. */
  readonly contradicted: readonly number[];
  readonly undeclared: readonly number[];
  /** Whether a field has the wrong wire type or a malformed value, which reading all fields would report too. */
  readonly hasFault: boolean;
}

/** Consecutive well-formed records, of each of which the type describes too little. */
export interface Stretch extends Evidence {
  readonly first: number;
  readonly count: number;
}

/** What reading some records has shown already, which says where to look. */
export interface Leads {
  /** In ascending order. */
  readonly bad: readonly number[];
  readonly unknownFields: readonly UnknownField[];
}

const NO_EVIDENCE: Evidence = { contradicting: 0, contradicted: [], undeclared: [], hasFault: false };

/** The stretches around the leads, among the records from `from` to `to`. With no lead it reads nothing. */
export function findStretches(
  type: MessageModel,
  { data, starts, ends }: RecordSpans,
  from: number,
  to: number,
  leads: Leads,
): Stretch[] {
  const stretches: Stretch[] = [];
  const counter = new FieldCounter(type);
  const hasChangedField = (record: number): boolean => {
    const { isDescribed, hasFault } = examine(counter, type, data, starts[record], ends[record]);
    return isDescribed && hasFault;
  };
  const stretchAt = (first: number): Stretch | undefined => {
    const { isDescribed, ...evidence } = examine(counter, type, data, starts[first], ends[first]);
    return isDescribed ? undefined : { ...evidence, first, count: 1 };
  };
  let examined = from;
  for (const probe of probesOf(type, from, to, leads, hasChangedField)) {
    let stretch = probe < examined ? undefined : stretchAt(probe);
    if (!stretch?.contradicting) continue;
    while (stretch.first > examined && stretch.count < STRETCH.maxRecords) {
      const before = stretchAt(stretch.first - 1);
      if (!before) break;
      stretch = joinStretches(before, stretch);
    }
    for (examined = probe + 1; examined < to && examined < probe + STRETCH.maxRecords; examined++) {
      const after = stretchAt(examined);
      if (!after) break;
      stretch = joinStretches(stretch, after);
    }
    stretches.push(stretch);
    // Where every record has a field of a changed type, examining them all would take longer than decoding them.
    if (examined === probe + STRETCH.maxRecords) examined += STRETCH.restRecords;
  }
  return stretches;
}

export function joinStretches(before: Stretch, after: Stretch): Stretch {
  return {
    first: before.first,
    count: before.count + after.count,
    contradicting: before.contradicting + after.contradicting,
    contradicted: union(before.contradicted, after.contradicted),
    undeclared: union(before.undeclared, after.undeclared),
    hasFault: before.hasFault || after.hasFault,
  };
}

/** Whether a stretch is of another type. The `excused` fields are those that the input contradicts from its start. */
export function isOtherType(type: MessageModel, stretch: Stretch, excused: readonly number[] = []): boolean {
  const { count, contradicting, undeclared, hasFault } = stretch;
  const contradicted = stretch.contradicted.filter((number) => !excused.includes(number)).length;
  return (
    hasFault &&
    contradicting >= Math.max(STRETCH.minRecords, STRETCH.recordShare * count) &&
    contradicted >= Math.min(WRONG_TYPE_MISFITS, type.fields.length) &&
    contradicted + undeclared.length >= WRONG_TYPE_MISFITS
  );
}

/** The top-level fields in which the first record that is not empty contradicts the type. */
export function contradictedAtStart(type: MessageModel, { data, starts, ends }: RecordSpans): readonly number[] {
  const first = starts.findIndex((start, index) => start < ends[index]);
  return first < 0 ? [] : examine(new FieldCounter(type), type, data, starts[first], ends[first]).contradicted;
}

/** Fields that are not selected make no record bad, so some records are tried wherever there are unknown fields. */
function probesOf(
  type: MessageModel,
  from: number,
  to: number,
  { bad, unknownFields }: Leads,
  hasChangedField: (record: number) => boolean,
): readonly number[] {
  const own = unknownFields.filter(({ typeName }) => typeName === type.typeName);
  if (own.length === 0 || from === to) return bad;
  const hasMisfit = own.some(({ number }) => type.field(number));
  const probes = [...bad, to - 1];
  for (let probe = from; probe < to; ) {
    probes.push(probe);
    // A wrong wire type in an otherwise sound record explains the lead.
    probe += hasMisfit && !hasChangedField(probe) ? STRETCH.minRecords : STRETCH.sparseStep;
  }
  return probes.sort((a, b) => a - b);
}

/** A record that is empty or malformed counts as described: it says nothing for another type. */
function examine(
  counter: FieldCounter,
  type: MessageModel,
  data: Uint8Array,
  start: number,
  end: number,
): Evidence & { readonly isDescribed: boolean } {
  // The memory of a huge record is freed as soon as it is decoded.
  if (end > data.length) return { ...NO_EVIDENCE, isDescribed: true };
  const cursor = new FieldCursor(data).reset(data, start, end);
  const [contradicted, undeclared] = [new Set<number>(), new Set<number>()];
  let [seen, unfit, hasFault] = [0, 0, false];
  for (let fields = 0; fields < MAX_FIELDS && cursor.parseField() === Status.OK; fields++) {
    const { id, fieldStart, position } = cursor;
    const size = Math.min(position - fieldStart, MAX_FIELD_BYTES);
    counter.misfits.clear();
    const isSound = counter.count(data, fieldStart, position, fieldStart + size);
    const isFaulty = !isSound || counter.misfits.size > 0;
    if (isFaulty || counter.hasBadText) contradicted.add(id);
    else if (!type.onWire[id]) undeclared.add(id);
    hasFault ||= isFaulty;
    seen += size;
    unfit += isSound ? counter.unfit : size;
  }
  if (cursor.status !== Status.OK && cursor.status !== Status.DONE) return { ...NO_EVIDENCE, isDescribed: true };
  return {
    contradicting: Number(contradicted.size > 0),
    contradicted: [...contradicted],
    undeclared: [...undeclared],
    hasFault,
    isDescribed: unfit <= STRETCH.unfitShare * seen,
  };
}

function union(a: readonly number[], b: readonly number[]): readonly number[] {
  return a.length >= MAX_FIELDS || b.every((number) => a.includes(number)) ? a : [...new Set([...a, ...b])];
}
