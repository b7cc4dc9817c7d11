/**
 * Every threshold of detection. test/detect/accuracy.test.ts measures those that choose a framing, on 20,000 files of
 * one to eight records. With a type, these values misread none of them whole, and 21 cut ones without an error to
 * follow; with no type, 9 and 49. Run it after any change: docs/correctness.md has the command and the whole result.
 */

/** What a byte adds to a reading's score, beside 1 for a known one in a sound record. */
export const WEIGHT = { bad: 0.75, unknown: 0.3, unknownInPartial: 0.22 };

/** An empty record weighs against a reading like this many unexplained bytes, since any zeros read as such. */
export const EMPTY_RECORD_BYTES = 4;

/** A reading with faults must score this much. It is just under what well-formed records of another type get. */
export const MIN_SCORE = 0.2;
/** This many known bytes, in more than one field, are no accident, whatever follows them. */
export const TELLING_KNOWN_BYTES = 64;
/** Below this score, a signature that could not be verified names the input. */
export const SIGNATURE_SCORE = 0.5;

/** A sound reading with more unknown bytes than this, or more empty records per record, must outscore the others. */
export const DOUBTFUL = { unknownShare: 0.5, emptyPerRecord: 1 };

/** Any four bytes read as a length, so a first frame counts half if it is 16 times its file, and a third at 256 times. */
export function overrunWeight(claimed: number, inputBytes: number): number {
  return 1 / (1 + Math.max(Math.log2(claimed / inputBytes), 0) / 4);
}
/** Below this, known bytes do not make up for the overrun. */
export const TELLING_OVERRUN_WEIGHT = 1 / 3;

/** The numbers from 19,000 are reserved, and a length that is taken for a tag gives larger ones than people choose. */
export const LARGEST_LIKELY_NUMBER = 18_999;

/** With the right type, the corpus has files with 22% unknown bytes, and 49% in one stretch of 64 KB. */
export const WRONG_TYPE_SHARE = 0.9;
/** From this share of unknown bytes, a type is in doubt: likelier ones are looked for, and none is recognized. */
export const DOUBTFUL_TYPE_SHARE = 0.1;
/** A schema may change the type of a field or two. This many, where another type fits better, mean that other type. */
export const WRONG_TYPE_MISFITS = 3;
/** Parsers take the last value of a singular field, but no writer gives it this many in a row. That is a list. */
export const LIST_VALUES = 3;
/**
 * In a stretch of another type, over `unfitShare` of each record does not fit, and at least `minRecords` and
 * `recordShare` of the records contradict the type. It is followed for `maxRecords` each way, and after one that long
 * `restRecords` are passed over. Where undeclared or changed fields explain the unknown bytes, one record in
 * `sparseStep` is tried.
 */
export const STRETCH = {
  unfitShare: 0.5,
  minRecords: 8,
  recordShare: 0.25,
  maxRecords: 512,
  restRecords: 32_768,
  sparseStep: 1024,
};
/** A type with more unknown bytes than this is not suggested. */
export const LIKELY_TYPE_SHARE = 0.25;

/**
 * Once `earlierFiles` of a job have each been one message, a small file may be taken for another by its top-level
 * fields and its first `fields` at any depth, if at most `unfitShare` of their bytes do not fit.
 */
export const PLAIN_MESSAGE = { earlierFiles: 16, fields: 32, unfitShare: 0.5 };

/** The first sample. It says enough about a record of which it holds only the start. */
export const FIRST_SAMPLE_BYTES = 2 ** 12;
/** A sample this long shows whether faults are the rule or the exception. */
export const AMPLE_BYTES = 2 ** 16;
/** Fewer bytes of records than this show a type to be wrong only if they are the whole input. */
export const TYPE_SAMPLE_BYTES = 1_000_000;
/** Past this, a framing is chosen by what has been seen. */
export const MAX_SAMPLE_BYTES = 2 ** 24;
