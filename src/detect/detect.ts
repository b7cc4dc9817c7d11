/** Looks at the start of an input, and says how to read it or why it should not be read. */
import { isBadEnd } from "../compression/codec.ts";
import { isDataError } from "../errors.ts";
import { expandSample, loadCodecs } from "../framing/expand.ts";
import type { ByteStream, Sample } from "../framing/types.ts";
import type { DeclaredMessage } from "../schema/model.ts";
import { type Choice, chooseReading, type Question } from "./choose.ts";
import { Fit, type Reading } from "./fit.ts";
import { findForeignFormat } from "./foreign-formats.ts";
import { countLineFeeds, LINE_FEEDS } from "./line-feeds.ts";
import { startsWithLineFeeds } from "./rare-framings.ts";
import { startOf } from "./sample.ts";
import {
  AMPLE_BYTES,
  DOUBTFUL_TYPE_SHARE,
  FIRST_SAMPLE_BYTES,
  MAX_SAMPLE_BYTES,
  SIGNATURE_SCORE,
  TYPE_SAMPLE_BYTES,
  WRONG_TYPE_MISFITS,
} from "./thresholds.ts";
import { judgeType, type Refusal } from "./wrong-type.ts";

/** Enough that the records in it, without their frames, can reach `TYPE_SAMPLE_BYTES`. */
const SAMPLE_BYTES = 5 * 2 ** 18;

export interface DetectOptions extends Question {
  readonly type: DeclaredMessage | null;
  readonly allowUnknown?: boolean;
  /** Whether a declared field with a wire type that it cannot have is a fault. Default: true. */
  readonly strictWireTypes?: boolean;
  /** The path whose elements are the rows, which advice on the type must keep valid. */
  readonly rows?: string;
  /** Set if the user has said which Confluent ids are of the type, even if that is all of them. */
  readonly schemaId?: unknown;
}

export interface Findings {
  readonly reading: Reading;
  /** The first bytes, which are kept for explaining errors. */
  readonly sample: Sample;
}

/** Only peeks at `bytes`. It throws if they fail first, unless they are a compressed file that merely ends badly. */
export async function detect(bytes: ByteStream, options: DetectOptions): Promise<Findings | Refusal> {
  const { type, framing = "auto", confluent = false, allowUnknown } = options;
  // With a framing named, a few bytes from a live source must not wait for more.
  let choice = framing === "auto" || !type ? await settle(bytes, options) : undefined;
  const sample = await bytes.peek(SAMPLE_BYTES);
  // A choice can be settled within a long first record, before the line feed that follows it.
  if (choice?.fit?.records === 0 && choice.readings[0].framing === "delimited" && startsWithLineFeeds(sample))
    choice = chooseReading(sample, options);
  const { failure } = bytes;
  const isUnread = choice?.readings.length === 0 || sample.data.length === 0;
  if (failure && (isUnread || (isDataError(failure.error) && !isBadEnd(failure.error)))) throw failure.error;

  const foreign = foreignRefusal(sample, choice, options);
  if (foreign) return foreign;
  const header =
    (options.skipBytes || choice?.clean === false) && (await import("./headers.ts")).refuseHeader(sample, options);
  if (header) return header;
  if (type && choice && choice.readings.length > 1) {
    const advice = choice.readings.map(({ framing }) => ({ purpose: "Name one", options: { framing } }));
    return { reason: `The input reads as ${type.typeName} in ways that give different rows.`, advice };
  }
  const found = choice?.readings[0] ?? (framing === "auto" ? undefined : { framing, confluent });
  if (!found) return (await import("./diagnose.ts")).explainNoFraming(sample, options);
  const reading = options.skipBytes && found.framing !== "text" ? { ...found, skipBytes: options.skipBytes } : found;
  if (!type) return reading.framing === "text" ? TEXT_NEEDS_SCHEMA : { reading, sample };
  if (choice && !choice.clean && countLineFeeds(sample, type) > 1) return { reason: LINE_FEEDS, advice: [] };
  if (allowUnknown || reading.framing === "text") return { reading, sample };

  const { unfitShare, misfits, compressions } =
    choice?.fit ?? new Fit(startOf(sample, FIRST_SAMPLE_BYTES), reading, options);
  const isInDoubt = compressions.length > 0 || unfitShare >= DOUBTFUL_TYPE_SHARE || misfits >= WRONG_TYPE_MISFITS;
  return (isInDoubt && (await refuseWrongType(bytes, reading, options, type))) || { reading, sample };
}

const TEXT_NEEDS_SCHEMA: Refusal = {
  reason: "It is text, not the binary wire format.",
  advice: [
    { purpose: "If it is the Protocol Buffers text format, name its type", options: { schema: null, message: null } },
  ],
};

/** Looks at more and more of the input until the choice is settled. */
async function settle(bytes: ByteStream, question: Question): Promise<Choice> {
  for (let length = FIRST_SAMPLE_BYTES, atLeast = 1; ; ) {
    const sample = await bytes.peek(length, atLeast);
    const choice = chooseReading(sample, question);
    atLeast = sample.data.length + 1;
    if (choice.settled || atLeast > MAX_SAMPLE_BYTES || (bytes.failure && atLeast <= length)) return choice;
    if (atLeast > length) length = Math.max(4 * length, AMPLE_BYTES);
  }
}

/** A verified signature wins, unless the user named a framing that reads the input cleanly. */
function foreignRefusal(sample: Sample, chosen: Choice | undefined, question: Question): Refusal | undefined {
  const format = findForeignFormat(sample);
  if (!format) return undefined;
  const isNamed = (question.framing ?? "auto") !== "auto";
  const { clean, score } = chosen ?? chooseReading(startOf(sample, FIRST_SAMPLE_BYTES), question);
  const isRecords = format.verified ? isNamed && clean : isNamed || clean || score >= SIGNATURE_SCORE;
  if (isRecords) return undefined;
  if (!format.verified && (format.readAs === "tar" || format.readAs === "zip"))
    return { reason: `It starts like ${format.name}, but its first header is damaged or cut off.`, advice: [] };
  if (format.readAs && format.readAs !== "tar" && format.readAs !== "zip")
    return { reason: `It starts like ${format.name}, but holds no records that can be read.`, advice: [] };
  const verb = format.verified ? "is" : "starts like";
  return {
    reason: [`It ${verb} ${format.name}, which wirecol does not read.`, format.remedy].join(" ").trim(),
    advice: [],
  };
}

/** Opens the compressed records, which say nothing of their type otherwise. */
async function fitExpanded(sample: Sample, reading: Reading, options: DetectOptions): Promise<Fit> {
  const fit = new Fit(sample, reading, options);
  const { compressions, framed } = fit;
  if (compressions.length === 0) return fit;
  await loadCodecs(compressions);
  const stored = { framing: reading.framing, records: framed.records, skipBytes: options.skipBytes, compressions };
  const records = expandSample(stored, TYPE_SAMPLE_BYTES);
  return new Fit(sample, reading, options, { ...framed, records, partial: null, isExpanded: true });
}

/** No row may be handed on while the type looks wrong, so it reads on, and waits for a live source, until it is sure. */
async function refuseWrongType(
  bytes: ByteStream,
  reading: Reading,
  options: DetectOptions,
  type: DeclaredMessage,
): Promise<Refusal | undefined> {
  for (let length = SAMPLE_BYTES, atLeast = 1; ; ) {
    const sample = await bytes.peek(length, atLeast);
    const { known, unknown, unfit, misfits, framed, schemaIds } = await fitExpanded(sample, reading, options);
    // Records with several ids get an error of their own, which says how to choose among them.
    if (schemaIds.size > 1 && options.schemaId === undefined) return undefined;
    const refusal = judgeType(type, unfit, known + unknown);
    if (!refusal && misfits >= WRONG_TYPE_MISFITS && options.strictWireTypes !== false)
      return (await import("./diagnose.ts")).refuseMisfits(misfits, sample, reading, { ...options, type });
    if (!refusal) return undefined;
    const isAll = sample.complete || framed.damage.length > 0 || bytes.failure || length > MAX_SAMPLE_BYTES;
    if (isAll || known + unknown >= TYPE_SAMPLE_BYTES)
      return (await import("./diagnose.ts")).withDiagnosis(refusal, sample, reading, options);
    atLeast = sample.data.length + 1;
    if (atLeast > length) length *= 4;
  }
}
