/** Passes that hand records to a visitor instead of a decoder, for statistics, outlines and guessing. */
import type { Compression } from "../compression/codecs.ts";
import { exampleTypeOf } from "../detect/examples.ts";
import { isOneMessage, type Reading } from "../detect/fit.ts";
import { type ErrorData, isDataError, toError } from "../errors.ts";
import type { Overrides } from "../explore/evidence.ts";
import { Faults, type InputFault, type WireRecord } from "../explore/fault.ts";
import { type Guess, guessModel } from "../explore/guess.ts";
import { Tally } from "../explore/tally.ts";
import { expand } from "../framing/expand.ts";
import type { Block } from "../framing/types.ts";
import type { DeclaredMessage, MessageModel, UnknownField } from "../schema/model.ts";
import { type BadMessage, BlockRecords } from "./block-records.ts";
import type { Reject } from "./counts.ts";
import { type Job, portableHost } from "./job.ts";
import type { Notice } from "./notice.ts";
import { type Pass, type PassStep, runPass } from "./pass.ts";
import { checksWireTypes } from "./rules.ts";
import { rangesOf } from "./shard.ts";
import type { Source } from "./source.ts";
import { type Result, resultOf } from "./stage.ts";

const BLOCK_BYTES = 2 ** 20;
const SAMPLE_BYTES = 2 ** 15;
const MAX_LISTED_MEMBERS = 1000;

export interface RecordVisitor {
  /** Takes a record, which it may keep, and returns its fault if it has one. */
  add(record: WireRecord): InputFault | undefined;
  /** Set if it keeps no record but in the fault that it returns, so that a sound block's memory can be used again. */
  readonly keepsOnlyFaults?: boolean;
  /** Of all sound records so far. */
  readonly unknownBytes?: number;
  readonly unknownFields?: readonly UnknownField[];
}

export type PassListeners = Pick<Pass, "onSource" | "onWarning">;

/** The first records of a job, and the input that they came from. */
export interface RecordSample {
  readonly records: readonly WireRecord[];
  readonly source: Source | undefined;
  /** Whether they are all that there are, and whether nothing between them was rejected. */
  readonly isAll: boolean;
  readonly isSound: boolean;
}

/** How an input is put together. */
export interface SurveyedInput extends Omit<Reading, "framing"> {
  readonly framing: NonNullable<Source["framing"]>;
  /** What a container's records were found in. */
  readonly container?: string;
  readonly file: string | undefined;
  readonly compression: Compression | null;
  /** Damaged ones included. */
  records: number;
  /** Uncompressed, frames included. */
  bytes: number;
  storedBytes: number | null;
  /** Set if it stands for so many members of an archive, which are too many to list. */
  files?: number;
}

/** It goes on after damage, and its stage stays on this thread: visitors depend on the order of the records. */
function visitRecords(
  { inputs, options, host }: Job,
  add: RecordVisitor["add"],
  counted: Omit<RecordVisitor, "add">,
  {
    reusesBlocks,
    ...pass
  }: Pick<Pass, "type" | "blockBytes" | "detected"> & PassListeners & { readonly reusesBlocks?: boolean },
): AsyncGenerator<PassStep> {
  // The job's own host frees memory, but this one hands it out again, which saves a page fault for every 4 KB.
  const recycler = portableHost(options);
  function visitBlock(stored: Block, place: number): Result {
    const records = new BlockRecords(stored, options, pass.type);
    const { unknownBytes: before = 0 } = counted;
    const bad = visitMessages(records, add);
    const { unknownBytes = 0, unknownFields = [] } = counted;
    const entry = records.account({ next: records.count, bad, unknownBytes: unknownBytes - before, unknownFields });
    if (reusesBlocks && bad.length === 0) recycler.release([stored.records.data.buffer as ArrayBuffer]);
    return resultOf({ entries: [{ ...entry, block: place }], rows: entry.counts.records });
  }
  const stage = function* (blocks: readonly Block[]): Generator<Result> {
    for (const [place, block] of blocks.entries()) for (const part of expand(block)) yield visitBlock(part, place);
  };
  return runPass(
    {
      inputs,
      host: reusesBlocks ? { ...host, allocate: recycler.allocate, release: recycler.release } : host,
      options: { ...options, onError: "skip" },
    },
    { ...pass, stage, ranges: rangesOf(inputs) },
  );
}

/** The hot loop has a function of its own, which V8 optimizes sooner than one that runs once for each block. */
function visitMessages(records: BlockRecords, add: RecordVisitor["add"]): BadMessage[] {
  const { file, firstRecord, frames, offset, elements } = records.block;
  const { data, starts, ends } = records.spans;
  const bad: BadMessage[] = [];
  for (let message = 0; message < starts.length; message++) {
    const start = starts[message];
    const number = firstRecord + records.indexOf(message);
    const index = elements ? 0 : number;
    const continues = elements !== undefined && number > 0;
    // An element that was expanded is placed where its frame starts.
    const place = number - firstRecord;
    const shift = offset ?? (elements ? frames[place] : 0) - records.block.records.starts[place];
    const fault = add({ file, data, start, end: ends[message], index, shift, continues });
    if (fault) bad.push({ message, offset: fault.offset - shift - start, path: fault.path, reason: fault.reason });
  }
  return bad;
}

/** Reads until it has enough records to judge by. If there is nothing but rejects, it throws the first. */
export async function sampleRecords(
  job: Job,
  type: DeclaredMessage | null,
  atLeast: number = 1,
): Promise<RecordSample> {
  const records: WireRecord[] = [];
  let bytes = 0;
  let first: Source | undefined;
  let rejected: PassStep["rejects"][number] | undefined;
  const add = (record: WireRecord): undefined => {
    records.push(record);
    bytes += record.end - record.start + 1;
  };
  const onSource = (source: Source): void => {
    if (!first?.findings) first = source;
  };
  const quiet = { ...job, options: { ...job.options, schemaId: job.options.schemaId ?? "any", onProgress: undefined } };
  let isAll = true;
  try {
    for await (const { rejects } of visitRecords(quiet, add, {}, { type, blockBytes: 2 * SAMPLE_BYTES, onSource })) {
      rejected ??= rejects[0];
      isAll = bytes < SAMPLE_BYTES || records.length < atLeast;
      if (!isAll) break;
    }
  } catch (error) {
    // Whoever reads all of the input will meet it in its turn.
    if (records.length === 0 || !isDataError(error)) throw error;
    isAll = false;
  }
  if (rejected && !first?.findings) throw toError(rejected.reject);
  return { records, source: first, isAll, isSound: !rejected };
}

function faultOf({ place: { file, record = 0, offset = 0, path = "" }, reason }: Reject): InputFault {
  return { file, record, offset, path, reason };
}

/** Inputs that can be walked any number of times. What it tells of them is that of the last pass. */
export class Survey {
  readonly sample: RecordSample;
  /** The type that was given, or else tf.Example's if the records look like that. */
  readonly type: DeclaredMessage | null;
  readonly isRecognized: boolean;
  inputs: SurveyedInput[] = [];
  /** Whatever `convert` would stop at or skip, in order. */
  faults = new Faults();
  /** The first of them, with what might read the input better. */
  firstError: ErrorData | undefined;
  warnings: Notice[] = [];
  readonly #job: Job;
  readonly #rests = new Map<string, SurveyedInput>();

  private constructor(job: Job, given: DeclaredMessage | null, sample: RecordSample, recognized?: DeclaredMessage) {
    this.#job = job;
    this.sample = sample;
    this.type = recognized ?? given;
    this.isRecognized = recognized !== undefined;
  }

  /** The job's inputs must be rereadable. */
  static async open(job: Job, type: DeclaredMessage | null, { recognize = true, records = 1 } = {}): Promise<Survey> {
    const sample = await sampleRecords(job, type, records);
    return new Survey(job, type, sample, !type && recognize ? await exampleTypeOf(sample.records) : undefined);
  }

  /** A tally that holds records to the same rules as the decoder does. */
  tally(model: MessageModel): Tally {
    return new Tally(model, { strictWireTypes: this.strictWireTypes });
  }

  /** Finds the same faults and unknown fields as a tally, and keeps no figures. */
  checker(model: MessageModel): RecordVisitor {
    const tally = this.tally(model);
    return {
      add: (record) => tally.check(record),
      get unknownBytes(): number {
        return tally.unknownBytes;
      },
      unknownFields: tally.unknownFields,
    };
  }

  get strictWireTypes(): boolean {
    return this.type !== null && checksWireTypes(this.#job.options);
  }

  /**
   * Hands every record to `watch` and to the visitor. `pause` is awaited after each block, and ends the pass by
   * returning false.
   */
  async pass(
    visitor: RecordVisitor,
    { watch, pause }: { watch?: (record: WireRecord) => void; pause?: () => Promise<boolean> } = {},
  ): Promise<void> {
    const inRecords: InputFault[] = [];
    const add = (record: WireRecord): InputFault | undefined => {
      watch?.(record);
      const fault = visitor.add(record);
      if (fault && this.faults.count + inRecords.length < Faults.KEPT) inRecords.push(fault);
      return fault;
    };
    const settings = {
      type: this.type,
      blockBytes: BLOCK_BYTES,
      reusesBlocks: visitor.keepsOnlyFaults && !watch,
      detected: this.isRecognized ? undefined : this.sample.source,
    };
    await this.follow((listeners) => visitRecords(this.#job, add, visitor, { ...settings, ...listeners }), {
      inRecords,
      pause,
    });
  }

  /**
   * Runs a pass that skips bad records, and takes note of its inputs, faults and warnings. A visitor leaves its own
   * account of each step's faults in `inRecords`.
   */
  async follow(
    start: (listeners: PassListeners) => AsyncIterable<PassStep>,
    { inRecords, pause }: { inRecords?: InputFault[]; pause?: () => Promise<boolean> } = {},
  ): Promise<void> {
    // Weak, because a source holds its sample.
    const surveyed = new WeakMap<Source, SurveyedInput>();
    [this.inputs, this.faults, this.firstError, this.warnings] = [[], new Faults(), undefined, []];
    this.#rests.clear();
    const steps = start({
      onSource: (source) => this.#addInput(source, surveyed),
      onWarning: (warning) => void this.warnings.push(warning),
    });
    try {
      for await (const { task, result, rejects } of steps) {
        for (const { block, counts } of result.entries) {
          const input = surveyed.get(task.sources[block]);
          if (input) input.bytes += counts.inputBytes;
          if (input && !isOneMessage(input)) input.records += counts.records;
        }
        for (const { reject, source } of rejects) {
          const fault = inRecords ? this.#toFault(reject, surveyed.get(source), inRecords) : faultOf(reject);
          // A visitor's pass numbers the top-level fields of one message, but the fault has the number of the message.
          this.firstError ??= await source.explain({ ...reject, place: { ...reject.place, record: fault.record } });
          this.faults.add(fault);
        }
        inRecords?.splice(0);
        if ((await pause?.()) === false) return;
      }
    } catch (error) {
      // It ends the reading, and what came before it still counts.
      if (!isDataError(error) || this.inputs.length === 0) throw error;
      const last = this.inputs[this.inputs.length - 1];
      const { file = last.file, record = isOneMessage(last) ? 0 : last.records, offset = last.bytes, reason } = error;
      this.firstError ??= error;
      this.faults.add({ file, record, offset, path: error.path ?? "", reason });
    }
  }

  /** Guesses the type from every record. `watch` sees each of them once. */
  guess(overrides: Overrides, watch?: (record: WireRecord) => void): Promise<Guess> {
    let passes = 0;
    return guessModel((add) => this.pass({ add }, { watch: passes++ === 0 ? watch : undefined }), overrides);
  }

  #addInput(source: Source, surveyed: WeakMap<Source, SurveyedInput>): void {
    const { file, compression, findings, framing, container, range } = source;
    if (!findings || !framing) return;
    const reading = { ...findings.reading, framing, container };
    const storedBytes = (range.member?.input ?? this.#job.inputs[range.input]).size;
    const input = { file, compression, ...reading, records: Number(isOneMessage(reading)), bytes: 0, storedBytes };
    const isListed = !range.member || this.inputs.length < MAX_LISTED_MEMBERS;
    const entry = isListed ? input : this.#addToRest(input, range.input);
    if (entry === input) this.inputs.push(input);
    surveyed.set(source, entry);
  }

  /** Gives the entry for the further members of an archive that are put together alike. */
  #addToRest(member: SurveyedInput, input: number): SurveyedInput {
    const key = [input, member.compression, member.framing, member.confluent].join();
    const rest = this.#rests.get(key);
    if (!rest) {
      this.#rests.set(key, Object.assign(member, { file: this.#job.inputs[input].name, files: 1 }));
      return member;
    }
    rest.files = (rest.files ?? 0) + 1;
    rest.records += member.records;
    rest.storedBytes = (rest.storedBytes ?? 0) + (member.storedBytes ?? 0);
    return rest;
  }

  /** The visitor's own account of a fault has the record around it, which an outline can show. */
  #toFault(reject: Reject, input: SurveyedInput | undefined, inRecords: InputFault[]): InputFault {
    const { place, reason, start, length, bytes } = reject;
    const { file, record = 0, offset = 0 } = place;
    const inPieces = input !== undefined && isOneMessage(input);
    const [next] = inRecords;
    if (next?.reason === reason && (inPieces ? next.offset === offset : next.record === record))
      return inRecords.shift() as InputFault;
    const piece = { file, data: bytes, start: 0, end: bytes.length, index: 0, shift: start, continues: true };
    return {
      file,
      record: inPieces ? 0 : record,
      offset,
      path: "",
      reason,
      lost: length,
      within: inPieces ? piece : undefined,
    };
  }
}
