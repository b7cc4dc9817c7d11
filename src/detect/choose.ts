/** Which reading makes records of the start of an input. */

import { LF } from "../framing/bytes.ts";
import { startsAsFstrm } from "../framing/fstrm.ts";
import { startsAsLevelDb } from "../framing/leveldb.ts";
import { hasLines, isLines } from "../framing/line-codecs.ts";
import type { Framing } from "../framing/names.ts";
import { frameSample } from "../framing/sample.ts";
import { startsAsTfRecord } from "../framing/tfrecord.ts";
import type { FramedSample, Sample } from "../framing/types.ts";
import { MIN_PADDING_BYTES } from "../framing/zeros.ts";
import { Fit, type FitOptions, isClean, isFlawless, type Reading } from "./fit.ts";
import { withRareFits } from "./rare-framings.ts";
import { startOf } from "./sample.ts";
import { startsAsText, startsAsTextFormat } from "./text.ts";
import {
  AMPLE_BYTES,
  DOUBTFUL,
  FIRST_SAMPLE_BYTES,
  MIN_SCORE,
  TELLING_KNOWN_BYTES,
  TELLING_OVERRUN_WEIGHT,
} from "./thresholds.ts";

export interface Question extends Pick<FitOptions, "type" | "zerosAreRecords" | "schemaIds" | "skipBytes" | "lenient"> {
  readonly framing?: Framing | "auto";
  /** With no type, headers are looked for even if this is not set. */
  readonly confluent?: boolean;
}

export interface Choice {
  /** The best reading; several if they tie and would give different rows; none if nothing comes close. */
  readonly readings: readonly Reading[];
  /** Whether its records are all sound, and not nearly all unknown. */
  readonly clean: boolean;
  readonly score: number;
  /** Of the best reading, if its records were walked. */
  readonly fit?: Pick<Fit, "unfitShare" | "misfits" | "compressions" | "records">;
  /** Whether more of the input could hardly change the choice. */
  readonly settled: boolean;
}

/** Those that are least likely to fit by chance come first. Others have a signature or are rare, and text has no records. */
const CANDIDATES: readonly Framing[] = ["hex", "base64", "grpc", "u32be", "u32le", "delimited", "message"];

export function chooseReading(sample: Sample, question: Question): Choice {
  const { data, complete } = sample;
  const { framing: named = "auto", confluent = false } = question;
  const only = (framing: Framing): Choice => ({
    readings: [{ framing, confluent }],
    clean: true,
    score: 1,
    settled: true,
  });
  if (named === "text") return only(named);
  if (data.length === 0) return { ...only(named === "auto" ? "delimited" : named), settled: complete };
  if (named === "auto" && !question.zerosAreRecords && data.length >= MIN_PADDING_BYTES && !data.some(Boolean)) {
    // Every framing reads zeros, each as another number of rows.
    return { readings: [], clean: false, score: 0, settled: complete || data.length >= AMPLE_BYTES };
  }
  if ((named === "auto" || named === "tfrecord") && startsAsTfRecord(data)) return only("tfrecord");
  const seeksAll = named === "auto" && !question.lenient;
  if (seeksAll && startsAsFstrm(data)) return only("fstrm");
  const isLevelDb = seeksAll && startsAsLevelDb(data);
  if (isLevelDb) return only("leveldb");
  const choice = chooseByFit(sample, question, only);
  // A first fragment can be longer than the first sample.
  return isLevelDb === undefined && !complete && !choice.fit?.records ? { ...choice, settled: false } : choice;
}

function chooseByFit(sample: Sample, question: Question, only: (framing: Framing) => Choice): Choice {
  const { data, complete } = sample;
  const { type, framing: named = "auto", confluent = false } = question;
  const seeksAll = named === "auto" && !question.lenient;

  const mayBeLines = data.subarray(0, 64).filter((byte) => byte < 9).length <= 1;
  const isCandidate = (framing: Framing): boolean => !isLines(framing) || (mayBeLines && !failsEarly(sample, framing));
  const framings = named === "auto" ? CANDIDATES.filter(isCandidate) : [named];
  const headers = confluent || type ? [confluent] : [false, true];
  let fits = framings
    .flatMap((framing) => headers.map((confluent) => new Fit(sample, { framing, confluent }, question)))
    // Headers that nobody asked for must have been seen: tombstones alone do not show them.
    .filter((fit) => fit.confluent === confluent || fit.known > 0);
  if (seeksAll) fits = withRareFits(fits, sample, question, mayBeLines && startsAsText(data.subarray(0, 64)));
  if (named === "auto" && mayBeLines && startsAsText(data)) {
    // Much text parses as fields, so it takes a flawless reading to believe that it is binary.
    if (startsAsTextFormat(data) && !fits.some((fit) => isFlawless(fit) && (type || hasLines(fit.framing))))
      return only("text");
    fits = fits.filter((fit) => hasLines(fit.framing) || isFlawless(fit) || (type && fit.variety > 1));
  }

  fits = fits.filter((fit) => !fits.some((other) => isShadowOf(fit, other)));

  const clean = fits.filter(isClean).sort(byPreference);
  if (clean.length > 0 && !isDoubtful(clean[0])) return chooseClean(clean, sample);
  const isBlank = ({ framing, records, empty, bad }: Fit): boolean =>
    framing === "base64" && records + empty + bad === 0;
  // A line feed and "#" also start a message whose first field has 35 bytes.
  const endsItsLines = data[0] !== LF || data[data.length - 1] === LF;
  if (complete && endsItsLines && fits.some(isBlank)) return only("base64");
  const settled = complete || data.length >= AMPLE_BYTES;
  const flawed = fits.filter((fit) => !isClean(fit));
  if (named === "auto") flawed.push(new Fit(sample, { framing: "tfrecord", confluent }, question));
  if (seeksAll && (settled || clean.length > 0)) {
    // Only its checksums speak for a log whose first fragment is damaged.
    const log = new Fit(sample, { framing: "leveldb", confluent }, { ...question, resynchronize: true });
    if (log.records > 0) flawed.push(log);
  }
  const best = settled || clean.length > 0 ? likeliest(sample, flawed, question) : undefined;
  // A reading with no sound record can make a claim on any bytes, so it never overrules a clean one.
  if (
    clean.length > 0 &&
    !(best && best.score > clean[0].score && best.records + best.knownInBad * clean[0].empty > 0)
  ) {
    return chooseClean(clean, sample);
  }
  return { readings: best ? [readingOf(best)] : [], clean: false, score: best?.score ?? 0, settled };
}

/** A sample grows past the ample size only while some reading is sound, so one that failed within it has already lost. */
function failsEarly(sample: Sample, framing: Framing): boolean {
  const failsWithin = (length: number): boolean => frameSample(startOf(sample, length), framing).damage.length > 0;
  return sample.data.length > AMPLE_BYTES && [FIRST_SAMPLE_BYTES, AMPLE_BYTES].some(failsWithin);
}

function readingOf({ framing, confluent }: Reading): Reading {
  return { framing, confluent };
}

/** A short big-endian length also reads as three empty delimited records before a sound one, and survives more damage so. */
function isShadowOf(fit: Fit, other: Fit): boolean {
  const isBigEndian = other.framing === "u32be" || other.framing === "grpc";
  return (
    fit.framing === "delimited" &&
    isBigEndian &&
    fit.empty >= 3 * fit.records &&
    2 * other.records >= Math.max(fit.records, 1)
  );
}

/** Any zeros read as empty records, and stray bytes as unknown fields. */
function isDoubtful({ empty, records, unknownShare }: Fit): boolean {
  return empty > DOUBTFUL.emptyPerRecord * records || unknownShare > DOUBTFUL.unknownShare;
}

/** A length that runs past the sample proves little, since the tag and length of a field read as one too. */
function isUnproven({ records, empty, framing }: Fit): boolean {
  return records + empty === 0 && framing !== "message";
}

/** Each empty record and each unknown byte is something that a reading leaves unexplained. */
function byEvidence(a: Fit, b: Fit): number {
  return a.empty + a.unknown - (b.empty + b.unknown);
}

function byPreference(a: Fit, b: Fit): number {
  const order = (measure: (fit: Fit) => number | boolean): number => Number(measure(a)) - Number(measure(b));
  // One or two records can be luck. The reading that then meets fewer fields is the one that stayed in step.
  const few = Math.max(a.records, b.records) < 3;
  return (
    byEvidence(a, b) ||
    order(isUnproven) ||
    order(({ confluent }) => confluent) ||
    (few ? order(({ variety }) => variety) : 0) ||
    // With nothing to prove either, the more common framing wins.
    (isUnproven(a) ? -order(({ framing }) => CANDIDATES.indexOf(framing)) : 0)
  );
}

function chooseClean([best, ...rest]: readonly Fit[], { data, complete }: Sample): Choice {
  const tied = rest.filter(
    (other) =>
      byEvidence(best, other) === 0 && (complete || other.records > 0) && !sameRecords(best.framed, other.framed),
  );
  const telling = data.length >= FIRST_SAMPLE_BYTES;
  // A shorter sample is that of a live source, which has paused: between records, if the framing is right.
  const paused = best.framed.partial === null && best.empty < best.records + 2;
  const isAlone = rest.length === 0 || (data.length >= AMPLE_BYTES && rest.every(({ score }) => score < best.score));
  const proven = best.records > 0 ? tied.length === 0 && (telling || paused) : telling && isAlone;
  return {
    readings: [best, ...tied].map(readingOf),
    clean: true,
    score: best.score,
    fit: best,
    settled: complete || proven,
  };
}

function sameRecords({ records: a, partial }: FramedSample, { records: b, partial: other }: FramedSample): boolean {
  if (partial || other || a.starts.length !== b.starts.length) return false;
  return a.starts.every((start, index) => {
    const record = b.data.subarray(b.starts[index], b.ends[index]);
    return record.length === a.ends[index] - start && record.every((byte, at) => byte === a.data[start + at]);
  });
}

/** For an input with bad records, damaged frames or another message type. */
function likeliest(sample: Sample, fits: readonly Fit[], question: Question): Fit | undefined {
  const all = fits.flatMap((fit) => {
    const isStuck = fit.framed.damage.length > 0 || fit.bad > 0;
    if (!isStuck || fit.framing === "message") return [fit];
    const resumed = new Fit(sample, fit, { ...question, resynchronize: true });
    // The lines before a bad one say nothing of how many lines are bad.
    return hasLines(fit.framing) ? [resumed] : [fit, resumed];
  });
  const isTelling = ({ framing, framed, known, knownInBad, variety, overrunWeight }: Fit): boolean => {
    const isFramedToEnd = sample.complete && framed.damage.length === 0 && known > 0;
    const hasMuch =
      variety > 1 &&
      known + knownInBad >= TELLING_KNOWN_BYTES &&
      (overrunWeight > TELLING_OVERRUN_WEIGHT || framing === "delimited");
    return !hasLines(framing) && (isFramedToEnd || hasMuch);
  };
  const best = all.reduce<Fit | undefined>((most, fit) => (most && most.score >= fit.score ? most : fit), undefined);
  return best && (best.score >= MIN_SCORE || (question.type && isTelling(best))) ? best : undefined;
}
