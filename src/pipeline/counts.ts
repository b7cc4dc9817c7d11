import type { Stretch } from "../detect/stretches.ts";
import type { ErrorData } from "../errors.ts";
import type { UnknownField } from "../schema/model.ts";

/** What became of the input. `records` and `inputBytes` are each the sum of the rest of their paragraph. */
export interface Counts {
  /** A damaged range, or an input that could not be read, counts as one. */
  records: number;
  decoded: number;
  rejected: number;
  tombstones: number;
  /** Records with a Confluent schema id that was not chosen, and those of a container's other types. */
  otherTypes: number;

  /** The bytes that were read, uncompressed. */
  inputBytes: number;
  decodedBytes: number;
  rejectedBytes: number;
  otherTypeBytes: number;
  /** The top-level fields of one message that lie beside the elements that give its rows, or beside `field:<n>`. */
  otherFieldBytes: number;
  /** Lengths, checksums, line ends, blank lines and comments. */
  framingBytes: number;

  rows: number;
  /** The rows of decoded records that the filter dropped. */
  filtered: number;
  /** Of the decoded records, those with no bytes. */
  emptyRecords: number;
  /** The lines among those of base64 or hex that are blank or spell a null. They are no records. */
  blankLines: number;
  /** Of all records, those that are elements of a list in one message. */
  elements: number;
  /** Of the rejects, those that are an input or all the rest of one. */
  rejectedFiles: number;
  /** The size of the decoded messages as protobuf, and how much of it the schema does not describe. */
  bytes: number;
  unknownBytes: number;
}

/** A record, a damaged range or an input that was left out. Its place has `record`, and the `offset` of the fault. */
export interface Reject extends ErrorData {
  /** The range of the input that `bytes` came from: the record's payload, or all that was lost. */
  readonly start: number;
  readonly length: number;
  /** A copy. Of a long damaged range, only the beginning. */
  readonly bytes: Uint8Array;
  /** Whether nothing more of its input was read. */
  readonly endsInput?: boolean;
}

/** What became of some records of a block. */
export interface LedgerEntry {
  readonly counts: Counts;
  readonly rejects: readonly Reject[];
  readonly unknownFields: readonly UnknownField[];
  /** Which of the decoder's keys and matches they had, by their places in `keysOf`. */
  readonly foundKeys?: readonly number[];
  /** Under a limit, how many rows they give. Some of those may come in later results. */
  readonly rows?: number;
  /** Those that may be of another type, by the numbers of their records, each with the offset of its first frame. */
  readonly stretches: readonly (Stretch & { readonly offset: number })[];
  /** The first record with each of the first two Confluent schema ids among them. */
  readonly schemaIds: readonly { readonly id: number; readonly record: number; readonly offset: number }[];
}

export function noCounts(): Counts {
  return {
    records: 0,
    decoded: 0,
    rejected: 0,
    tombstones: 0,
    otherTypes: 0,
    inputBytes: 0,
    decodedBytes: 0,
    rejectedBytes: 0,
    otherTypeBytes: 0,
    otherFieldBytes: 0,
    framingBytes: 0,
    rows: 0,
    filtered: 0,
    emptyRecords: 0,
    blankLines: 0,
    elements: 0,
    rejectedFiles: 0,
    bytes: 0,
    unknownBytes: 0,
  };
}

/** Adds `more` to `total`. */
export function addCounts<Total extends Counts>(total: Total, more: Partial<Total>): void {
  const [sums, addends] = [total, more] as unknown as Record<string, number>[];
  for (const key in sums) sums[key] += addends[key] ?? 0;
}

/** Whether every record and every byte is in exactly one of the counts. */
export function balances(counts: Counts): boolean {
  const { decoded, rejected, tombstones, otherTypes } = counts;
  const { decodedBytes, rejectedBytes, otherTypeBytes, otherFieldBytes, framingBytes } = counts;
  return (
    counts.records === decoded + rejected + tombstones + otherTypes &&
    counts.inputBytes === decodedBytes + rejectedBytes + otherTypeBytes + otherFieldBytes + framingBytes
  );
}
