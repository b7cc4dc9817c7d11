/** The one measure of how well the start of an input reads under some framing, with a message type or without. */
import { type Compression, signatureAt } from "../compression/codecs.ts";
import { compressionOf, isFlagged } from "../framing/compressed.ts";
import { ConfluentHeader } from "../framing/confluent.ts";
import type { Framing } from "../framing/names.ts";
import { frameSample } from "../framing/sample.ts";
import type { FramedSample, Sample } from "../framing/types.ts";
import { MIN_PADDING_BYTES } from "../framing/zeros.ts";
import type { MessageModel } from "../schema/model.ts";
import { checkStructure, Verdict } from "../schema/walk.ts";
import { INCOMPLETE } from "../wire/field-header.ts";
import { FieldCounter } from "./field-counter.ts";
import { recordTest } from "./record-test.ts";
import { EMPTY_RECORD_BYTES, overrunWeight, WEIGHT, WRONG_TYPE_SHARE } from "./thresholds.ts";

/** One way to read an input as records. */
export interface Reading {
  readonly framing: Framing;
  readonly confluent: boolean;
  /** The size of a header that each record starts with. Detection never finds one by itself. */
  readonly skipBytes?: number;
}

/** One message is handed on a top-level field at a time, so that memory does not grow with its size. */
export function isOneMessage({
  framing,
  confluent,
  skipBytes,
}: Omit<Reading, "framing"> & { readonly framing: string }): boolean {
  return framing === "message" && !confluent && !skipBytes;
}

export interface FitOptions {
  /** With none, a field counts as known if a schema could plausibly declare it. */
  readonly type: MessageModel | null;
  readonly zerosAreRecords?: boolean;
  /** The size of a header that each record starts with. */
  readonly skipBytes?: number;
  /** Set where the input must be read as release 0.1.0 read it. */
  readonly lenient?: boolean;
  /** Records whose Confluent header has none of these ids are of other types, and speak only for the framing. */
  readonly schemaIds?: readonly number[];
  /** Looks for records after damage, as skipping would. */
  readonly resynchronize?: boolean;
  readonly maxFields?: number;
}

export function frameFor(sample: Sample, { framing, confluent }: Reading, options: FitOptions): FramedSample {
  const { type, zerosAreRecords, resynchronize, skipBytes, lenient } = options;
  if (!resynchronize) return frameSample(sample, framing, { confluent, zerosAreRecords, skipBytes, lenient });
  const test = type && !confluent ? recordTest(type) : undefined;
  return frameSample({ ...sample, complete: true }, framing, {
    confluent,
    zerosAreRecords,
    skipBytes,
    lenient,
    onError: "skip",
    recordTest: test,
  });
}

export class Fit implements Reading {
  readonly framing: Framing;
  readonly confluent: boolean;
  readonly framed: FramedSample;
  /** Whole records that are sound and not empty; those that are empty; those that are malformed, damaged or cut off. */
  records = 0;
  empty = 0;
  bad = 0;
  /** The bytes of the sound records, a partial one included. */
  known = 0;
  unknown = 0;
  /** Of those two, the bytes that speak against the type. They have no say in the framing. */
  unfit = 0;
  /** The known bytes of bad records, up to their faults. */
  knownInBad = 0;
  /** Below 1 if its only record is cut off, and the lower the longer that claims to be. */
  readonly overrunWeight: number;
  /** From 0 to 1: how much the bytes look like records, if perhaps damaged ones or ones of another type. */
  readonly score: number;
  /** How many different fields were met. */
  readonly variety: number;
  /** The ids in the Confluent headers that were met. */
  readonly schemaIds = new Set<number>();
  /** What the records that were not opened are compressed with. */
  readonly compressions: Compression[] = [];
  readonly #skipBytes: number;
  readonly #seeksSignatures: boolean;
  readonly #chosenIds: readonly number[] | undefined;
  readonly #counter: FieldCounter;
  readonly #header = new ConfluentHeader();
  #bytes = 0;
  #credit = 0;

  constructor(sample: Sample, reading: Reading, options: FitOptions, framed = frameFor(sample, reading, options)) {
    [this.framing, this.confluent, this.framed] = [reading.framing, reading.confluent, framed];
    const counter = new FieldCounter(options.type, options.maxFields);
    this.#counter = counter;
    this.#chosenIds = options.schemaIds;
    this.#skipBytes = options.skipBytes ?? 0;
    this.#seeksSignatures =
      !options.lenient && !framed.isExpanded && (this.framing !== "message" || this.#skipBytes > 0);
    const { records, partial, damage, controlBytes = 0 } = framed;
    this.#addOpaque(controlBytes, false);
    const { data, starts, ends } = records;
    for (let index = 0; index < starts.length && !counter.isSpent; index++) {
      if (starts[index] === ends[index]) this.empty++;
      else if (this.#isCompressed(data, starts[index], ends[index])) this.#addOpaque(ends[index] - starts[index], true);
      else this.#add(data, starts[index], ends[index], ends[index], false);
    }

    const isCut = damage.at(-1)?.isCut === true && partial !== null;
    if (partial && this.#isPartialCompressed(sample, partial.data)) {
      this.#addOpaque(partial.data.length, false);
    } else if (partial) this.#add(partial.data, 0, partial.length, partial.data.length, isCut);
    this.overrunWeight = isCut && this.records === 0 ? overrunWeight(partial.length, sample.data.length) : 1;
    this.bad += damage.length;
    for (const { bytes, length } of isCut ? damage.slice(0, -1) : damage)
      this.#bytes += length - paddingAtEnd(bytes, 0, bytes.length);

    const credit = this.#credit * this.overrunWeight * counter.plausibility;
    this.score = credit / (this.#bytes + this.empty * EMPTY_RECORD_BYTES || 1);
    this.variety = counter.variety;
  }

  get unknownShare(): number {
    return this.unknown / (this.known + this.unknown || 1);
  }

  get unfitShare(): number {
    return this.unfit / (this.known + this.unknown || 1);
  }

  /** How many different declared fields had a wire type that they cannot have. */
  get misfits(): number {
    return this.#counter.misfits.size;
  }

  /** A signature where a record starts is evidence enough of the framing, so such records are not opened. */
  #isCompressed(data: Uint8Array, start: number, end: number): boolean {
    const compression =
      isFlagged(this.framing, data, start) && !this.framed.isExpanded
        ? signatureAt(data, start, end)
        : this.#seeksSignatures && compressionOf(data, start, end, this.#skipBytes);
    if (compression && !this.compressions.includes(compression)) this.compressions.push(compression);
    return !!compression;
  }

  /** gRPC's flag stands before it, in the sample. */
  #isPartialCompressed({ data }: Sample, partial: Uint8Array): boolean {
    const whole = this.framing === "grpc" ? data : partial;
    return this.#isCompressed(whole, whole.length - partial.length, whole.length);
  }

  #addOpaque(length: number, isWhole: boolean): void {
    this.records += Number(isWhole);
    this.known += length;
    this.#bytes += length;
    this.#credit += length;
  }

  /** `end` is where the record ends or claims to, and `isCut` says that the input ends before that. */
  #add(data: Uint8Array, from: number, end: number, available: number, isCut: boolean): void {
    const counter = this.#counter;
    const isWhole = end <= available;
    let start = from + this.#skipBytes <= available ? from + this.#skipBytes : INCOMPLETE;
    if (this.confluent && start >= 0) start = this.#header.read(data, start, available);
    this.#bytes += available - from;
    if (start < 0) {
      if (isWhole || (start !== INCOMPLETE && !isCut)) this.bad++;
      return;
    }
    if (this.confluent) this.schemaIds.add(this.#header.schemaId);
    if (this.confluent && this.#chosenIds?.includes(this.#header.schemaId) === false) {
      const isSound = checkStructure(data, start, end, available) !== Verdict.MALFORMED;
      if (isSound) this.records += Number(isWhole);
      else if (!isCut) this.bad++;
      if (isSound) this.#credit += (available - from) * (isCut ? WEIGHT.bad : 1);
      return;
    }
    if (counter.count(data, start, end, available)) {
      const credit =
        start - from + counter.known + counter.unknown * (isWhole ? WEIGHT.unknown : WEIGHT.unknownInPartial);
      this.#credit += isCut ? credit * WEIGHT.bad : credit;
      if (isCut) this.knownInBad += counter.known;
      else [this.known, this.unknown] = [this.known + counter.known, this.unknown + counter.unknown];
      if (!isCut) this.unfit += counter.unfit;
      this.records += Number(isWhole);
      return;
    }

    if (!isCut) this.bad++;
    // One message has no frame to show that it is cut off, so the field that it ends in counts too.
    if (this.framing === "message" && isWhole) counter.count(data, start, Infinity, available);
    const size = available - from - paddingAtEnd(data, from, available);
    const isWellFormed = checkStructure(data, start, end, available) !== Verdict.MALFORMED;
    const asOtherType = isWellFormed ? size * (isWhole ? WEIGHT.unknown : WEIGHT.unknownInPartial) : 0;
    this.#bytes -= available - from - size;
    const isOnlyPadded = size < available - from && counter.known >= size;
    this.#credit += isOnlyPadded ? size : Math.max(counter.known * WEIGHT.bad, asOtherType);
    this.knownInBad += counter.known;
  }
}

/** Whether its records are all sound, and not nearly all unknown. */
export function isClean({ bad, unknownShare, records, empty, known }: Fit): boolean {
  return bad === 0 && unknownShare < WRONG_TYPE_SHARE && records + empty + known > 0;
}

export function isFlawless(fit: Fit): boolean {
  return isClean(fit) && fit.known > 0 && fit.unknown === 0;
}

/** Padding speaks neither for a reading nor against it. */
function paddingAtEnd(data: Uint8Array, start: number, end: number): number {
  let at = end;
  while (at > start && data[at - 1] === 0) at--;
  return end - at >= MIN_PADDING_BYTES ? end - at : 0;
}
