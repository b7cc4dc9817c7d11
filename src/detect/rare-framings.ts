/** The framings that are measured only after a cheap test, so that they cost ordinary inputs next to nothing. */
import { LF } from "../framing/bytes.ts";
import type { FieldFraming, Framing } from "../framing/names.ts";
import type { Sample } from "../framing/types.ts";
import { fieldFor, type MessageModel } from "../schema/model.ts";
import { checkStructure, Verdict } from "../schema/walk.ts";
import { WireType } from "../wire/constants.ts";
import { FieldHeader } from "../wire/field-header.ts";
import { Fit, type FitOptions, isClean, isFlawless } from "./fit.ts";
import { DOUBTFUL, LIKELY_TYPE_SHARE } from "./thresholds.ts";

const header = new FieldHeader();

/** Adds to the fits of the common framings those of the rare ones that may read the sample. */
export function withRareFits(
  common: Fit[],
  sample: Sample,
  question: FitOptions & { readonly confluent?: boolean },
  isText: boolean,
): Fit[] {
  const measure = (framing: Framing): Fit => new Fit(sample, { framing, confluent: !!question.confluent }, question);
  const rare: Framing[] = startsWithLineFeeds(sample) ? ["delimited-newline"] : [];
  const isPlainText = (fit: Fit): boolean => (fit.framing === "base64" || fit.framing === "hex") && isFlawless(fit);
  if (isText && !common.some(isPlainText)) rare.push("base64-delimited", "grpc-web-text");
  const fits = rare.length > 0 ? [...common, ...rare.map(measure).filter((fit) => fit.known > 0)] : common;

  const { type } = question;
  const run = type && leadingFields(sample, type);
  if (!type || !run) return fits;
  const message = fits.find(({ framing }) => framing === "message");
  // If a singular field comes again, the type reads that as records that were joined, and explains nothing.
  const isExplained = message && isClean(message) && message.unfitShare <= DOUBTFUL.unknownShare;
  if (run.isDeclared && isExplained && (run.count === 1 || run.isList)) return fits;
  const field = measure(run.framing);
  if (field.known === 0 || field.unfitShare > DOUBTFUL.unknownShare) return fits;
  if (!isClean(field)) return run.count > 1 && field.records > 0 ? [...fits, field] : fits;
  if (run.isDeclared && (!isFlawless(field) || field.variety < 2)) return fits;
  return [...fits.filter((fit) => fit !== message), field];
}

/** Whether a line feed follows each of the first two delimited records. After just one, it is as likely a length. */
export function startsWithLineFeeds({ data }: Sample): boolean {
  let at = 0;
  for (let count = 0; count < 2; count++) {
    const start = header.varint(data, at, data.length);
    if (start < 0 || data[start + header.value] !== LF) return false;
    at = start + header.value + 1;
  }
  return true;
}

/** The top-level field that takes most of a message, if it holds records of the type and the type does not declare it. */
export function fieldOfRecords(
  sample: Sample,
  question: FitOptions & { readonly type: MessageModel; readonly confluent: boolean },
): FieldFraming | undefined {
  const { data } = sample;
  const sizes = new Map<number, number>();
  for (let at = 0, next = 0; at < data.length; at = next) {
    next = header.read(data, at, data.length);
    if (next < 0) break;
    sizes.set(header.id, (sizes.get(header.id) ?? 0) + next - at);
  }
  const [number] = [...sizes].find(([, size]) => size > data.length / 2) ?? [];
  if (number === undefined || fieldFor(question.type, number, WireType.DELIMITED)) return undefined;
  const framing = `field:${number}` as const;
  const fit = new Fit(sample, { framing, confluent: question.confluent }, question);
  return isClean(fit) && fit.known > 0 && fit.unfitShare < LIKELY_TYPE_SHARE ? framing : undefined;
}

interface FieldRun {
  readonly framing: FieldFraming;
  readonly count: number;
  /** What the type itself makes of the field. */
  readonly isDeclared: boolean;
  readonly isList: boolean;
}

/** The occurrences of one field that the sample consists of, up to any damage, unless the type has a list of messages there. */
function leadingFields({ data, complete }: Sample, type: MessageModel): FieldRun | undefined {
  const { length } = data;
  if (header.read(data, 0, length) < 0 || header.wireType !== WireType.DELIMITED) return undefined;
  const { id } = header;
  const declared = fieldFor(type, id, WireType.DELIMITED);
  if (declared?.repeated && declared.message) return undefined;
  let [at, count] = [0, 0];
  for (; at < length; count++) {
    const next = header.read(data, at, length);
    if (next < 0 || header.id !== id || header.wireType !== WireType.DELIMITED) break;
    at = next;
  }
  const endsRun = at < length && (complete || header.read(data, at, length) >= 0);
  if (endsRun && (count < 2 || checkStructure(data, at, complete ? length : Infinity, length) !== Verdict.MALFORMED))
    return undefined;
  return { framing: `field:${id}`, count, isDeclared: !!declared, isList: !!declared?.repeated };
}
