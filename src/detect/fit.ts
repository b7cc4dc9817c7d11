/** The one measure of how well the start of an input reads under some framing, with a message type or without. */
import { signatureAt } from "../compression/codecs.ts";
import { ConfluentHeader } from "../framing/confluent.ts";
import { GRPC_HEADER_BYTES } from "../framing/frame-reader.ts";
import type { Framing } from "../framing/names.ts";
import { frameSample } from "../framing/sample.ts";
import type { FramedSample, Sample } from "../framing/types.ts";
import { MIN_PADDING_BYTES } from "../framing/zeros.ts";
import type { MessageModel } from "../schema/model.ts";
import { checkStructure, Verdict } from "../schema/walk.ts";
import { INCOMPLETE } from "../wire/field-header.ts";
import { FieldCounter } from "./field-counter.ts";
import { recordTest } from "./record-test.ts";
import { EMPTY_RECORD_BYTES, overrunWeight, WEIGHT } from "./thresholds.ts";

/** One way to read an input as records. */
export interface Reading {
  readonly framing: Framing;
  readonly confluent: boolean;
}

export interface FitOptions {
  /** With none, a field counts as known if a schema could plausibly declare it. */
  readonly type: MessageModel | null;
  readonly zerosAreRecords?: boolean;
  /** Records whose Confluent header has none of these ids are of other types, and speak only for the framing. */
  readonly schemaIds?: readonly number[];
  /** Looks for records after damage, as skipping would. */
  readonly resynchronize?: boolean;
  readonly maxFields?: number;
}

export function frameFor(sample: Sample, { framing, confluent }: Reading, options: FitOptions): FramedSample {
  const { type, zerosAreRecords, resynchronize } = options;
  if (!resynchronize) return frameSample(sample, framing, { confluent, zerosAreRecords });
  const test = type && !confluent ? recordTest(type) : undefined;
  return frameSample({ ...sample, complete: true }, framing, {
    confluent,
    zerosAreRecords,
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
    const { records, partial, damage } = framed;
    const { data, starts, ends } = records;
    for (let index = 0; index < starts.length && !counter.isSpent; index++) {
      if (starts[index] === ends[index]) this.empty++;
      else if (this.#isCompressed(sample, starts[index])) this.#addOpaque(ends[index] - starts[index], true);
      else this.#add(data, starts[index], ends[index], ends[index], false);
    }

    const isCut = damage.at(-1)?.isCut === true && partial !== null;
    if (partial && this.#isCompressed(sample, sample.data.length - partial.data.length)) {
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

  /** A gRPC flag of 1 with a signature behind it is evidence enough, so such messages are not opened. */
  #isCompressed({ data }: Sample, start: number): boolean {
    return (
      this.framing === "grpc" && data[start - GRPC_HEADER_BYTES] === 1 && signatureAt(data, start, data.length) !== null
    );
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
    const start = this.confluent ? this.#header.read(data, from, available) : from;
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

/** Padding speaks neither for a reading nor against it. */
function paddingAtEnd(data: Uint8Array, start: number, end: number): number {
  let at = end;
  while (at > start && data[at - 1] === 0) at--;
  return end - at >= MIN_PADDING_BYTES ? end - at : 0;
}
