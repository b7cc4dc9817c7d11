/** Which framing makes records of a given type out of the start of an input. */
import { signatureAt } from "../compression/codecs.ts";
import { GRPC_HEADER_BYTES } from "../framing/frame-reader.ts";
import { isLines } from "../framing/line-codecs.ts";
import { frameSample } from "../framing/sample.ts";
import { isTfRecordHeader, TFRECORD_HEADER_BYTES } from "../framing/tfrecord.ts";
import { FRAMINGS, type FramedSample, type Framing, type Sample } from "../framing/types.ts";
import type { DeclaredMessage } from "../schema/model.ts";
import { type Fit, fitOf, recordTest, unknownShare } from "./fit.ts";

export interface Subject {
  readonly layout: DeclaredMessage;
  readonly confluent: boolean;
}

export interface Choice {
  /** The best framing; several if they tie and would give different rows; none if nothing comes close. */
  readonly framings: readonly Framing[];
  /** Whether the records are all well formed and mostly known. */
  readonly clean: boolean;
  /** Whether more of the input could hardly change the choice. */
  readonly settled: boolean;
}

interface Candidate {
  readonly framing: Framing;
  readonly framed: FramedSample;
  readonly fit: Fit;
}

const BY_RECORDS = FRAMINGS.filter((framing) => framing !== "text" && framing !== "tfrecord");
/** A sample this long says enough about a record of which it holds only the start. */
export const TELLING_BYTES = 4096;
/** A sample this long shows whether faults are the rule or the exception. */
const AMPLE_BYTES = 2 ** 16;
const MIN_LIKENESS = 0.2;
/** This much that fits the type is no accident, whatever follows. */
const TELLING_KNOWN_BYTES = 64;
const CUT_OFF_WEIGHT = 0.75;

export function chooseFraming(sample: Sample, subject: Subject): Choice {
  const { data, complete } = sample;
  if (data.length >= TFRECORD_HEADER_BYTES && isTfRecordHeader(data, 0)) return sure("tfrecord");
  if (data.length === 0) return { ...sure("delimited"), settled: complete };
  const binary = data.subarray(0, 64).filter((byte) => byte < 9).length > 1;
  const framings = binary ? BY_RECORDS.filter((framing) => !isLines(framing)) : BY_RECORDS;
  const candidates = framings.map((framing) => tryFraming(sample, framing, subject));
  const clean = candidates.filter(isClean);
  if (startsAsTextFormat(data) && !clean.some(({ fit }) => fit.known > 0 && fit.unknown === 0)) return sure("text");
  if (clean.length > 0) return chooseClean(clean, sample);
  if (complete && isBlankText(candidates)) return sure("base64");
  const settled = complete || data.length >= AMPLE_BYTES;
  const framing = settled ? likeliest(sample, candidates, subject) : undefined;
  return { framings: framing ? [framing] : [], clean: false, settled };
}

function sure(framing: Framing): Choice {
  return { framings: [framing], clean: true, settled: true };
}

function tryFraming(sample: Sample, framing: Framing, { layout, confluent }: Subject, onError?: "skip"): Candidate {
  let framed = frameSample(sample, framing, { onError, confluent, isRecord: onError && recordTest(layout) });
  if (framing === "grpc") framed = withoutCompressed(framed, sample);
  const fit = fitOf(framed, layout, confluent);
  const compressed = framing === "grpc" && startsCompressed(sample.data, GRPC_HEADER_BYTES);
  return { framing, framed, fit: compressed ? { ...fit, good: fit.good + 1, known: fit.known + 1, likeness: 1 } : fit };
}

/** A flag of 1 with a signature behind it is evidence enough for gRPC, so such messages are not opened. */
function withoutCompressed(framed: FramedSample, sample: Sample): FramedSample {
  const { records, partial } = framed;
  const { data, starts, ends } = records;
  const plain = (_: number, index: number): boolean => !startsCompressed(data, starts[index]);
  return {
    ...framed,
    records: { data, starts: starts.filter(plain), ends: ends.filter(plain) },
    partial: partial && startsCompressed(data, sample.data.length - partial.length) ? null : partial,
  };
}

function startsCompressed(data: Uint8Array, start: number): boolean {
  return data[start - GRPC_HEADER_BYTES] === 1 && signatureAt(data, start, data.length) !== null;
}

function isClean({ fit }: Candidate): boolean {
  return fit.bad === 0 && unknownShare(fit) < 0.9 && fit.good + fit.empty + fit.known > 0;
}

/** The fewest empty records win, then the fewest unknown bytes. */
function chooseClean(clean: Candidate[], { data, complete }: Sample): Choice {
  const order = (a: Candidate, b: Candidate): number => a.fit.empty - b.fit.empty || a.fit.unknown - b.fit.unknown;
  const [best, ...rest] = clean.toSorted(order);
  const rivals = rest.filter((other) => order(best, other) === 0 && !sameRecords(best.framed, other.framed));
  // Four bytes of a message or of a varint can also read as the length of a record that never ends. If that is all
  // a rival has to show, the earlier and more common framing wins.
  const tied = rivals.filter(({ fit }) => complete || fit.good > 0);
  const telling = data.length >= TELLING_BYTES;
  // A shorter sample is that of a live source, which has paused: between records, if the framing is right.
  const paused = best.framed.partial === null && best.fit.empty < best.fit.good + 2;
  const proven = best.fit.good > 0 ? tied.length === 0 && (telling || paused) : telling && rest.length === 0;
  return { framings: [best, ...tied].map(({ framing }) => framing), clean: true, settled: complete || proven };
}

function sameRecords({ records: a, partial }: FramedSample, { records: b, partial: other }: FramedSample): boolean {
  if (partial || other || a.starts.length !== b.starts.length) return false;
  return a.starts.every((start, index) => {
    const record = b.data.subarray(b.starts[index], b.ends[index]);
    return record.length === a.ends[index] - start && record.every((byte, at) => byte === a.data[start + at]);
  });
}

/** For an input with bad records, damaged frames or another message type. */
function likeliest({ data, complete }: Sample, candidates: Candidate[], subject: Subject): Framing | undefined {
  const recovered = (framing: Framing): number =>
    tryFraming({ data, complete: true }, framing, subject, "skip").fit.likeness;
  const scores = candidates.map(({ framing, framed, fit }) => {
    if (isLines(framing)) return { framing: framing as Framing, score: recovered(framing), telling: false };
    const cutOff = complete ? CUT_OFF_WEIGHT * tryFraming({ data, complete: false }, framing, subject).fit.likeness : 0;
    const framedToEnd = complete && framed.damage.length === 0 && fit.known > 0;
    const telling = framedToEnd || (fit.variety > 1 && fit.known + fit.knownBeforeFault >= TELLING_KNOWN_BYTES);
    return { framing, score: Math.max(fit.likeness, recovered(framing), cutOff), telling };
  });
  scores.unshift({ framing: "tfrecord", score: recovered("tfrecord"), telling: false });
  const best = scores.reduce((a, b) => (b.score > a.score ? b : a));
  return best.score >= MIN_LIKENESS || best.telling ? best.framing : undefined;
}

function isBlankText(candidates: Candidate[]): boolean {
  return candidates.some(({ framing, fit }) => framing === "base64" && fit.good + fit.empty + fit.bad === 0);
}

const FIRST_FIELD = /^(?:\s|#[^\n\r]*[\n\r])*(?:[A-Za-z_]\w*|\[[\w./ -]+\])(?:\s|#[^\n\r]*[\n\r])*[:{<[]/;
const COLON_HEX = /^(?:\s|#[^\n\r]*[\n\r])*(?:[\da-f]{2}:)+[\da-f]{2}\s/i;

function startsAsTextFormat(data: Uint8Array): boolean {
  const start = data.subarray(0, AMPLE_BYTES);
  if (start.some((byte) => byte < 9)) return false;
  const text = new TextDecoder().decode(start);
  return FIRST_FIELD.test(text) && !COLON_HEX.test(text);
}
