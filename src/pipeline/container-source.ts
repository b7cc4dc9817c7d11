/** The half of a `Source` that reads a container. */
import type { CarriedUse } from "../columns/carried.ts";
import type { ContainerName } from "../containers/containers.ts";
import { recognize } from "../containers/recognize.ts";
import type { Container, RecordRun } from "../containers/types.ts";
import type { Decoder } from "../decoder/types.ts";
import { type DetectOptions, detect, type Findings } from "../detect/detect.ts";
import { TYPE_SAMPLE_BYTES } from "../detect/thresholds.ts";
import type { Refusal } from "../detect/wrong-type.ts";
import { type ErrorData, isDataError, toError, WirecolError } from "../errors.ts";
import { NO_BYTES } from "../framing/bytes.ts";
import { withCompressions } from "../framing/expand.ts";
import { SourceStream } from "../framing/source-stream.ts";
import type { Block, ByteStream } from "../framing/types.ts";
import type { DeclaredMessage } from "../schema/model.ts";
import type { Schema } from "../schema/schema.ts";
import { WireWriter } from "../wire/writer.ts";
import { findCarried, refuseMoreCarried } from "./carried-columns.ts";
import { inFile, openContainer, readerInput } from "./container-input.ts";
import type { Input, Job } from "./job.ts";
import { hasSeveralFiles, skipsInputs } from "./rules.ts";
import { type RunPlace, runToBlock } from "./run-block.ts";

export interface ContainerSettings {
  readonly question: DetectOptions;
  readonly decoder?: Decoder;
  readonly carried?: CarriedUse;
  readonly blockBytes: number;
}

export class ContainerSource {
  readonly name: ContainerName;
  /** About how far a reader that seeks has got. */
  soughtTo = 0;
  readonly #job: Job;
  readonly #file: string | undefined;
  #container!: Container;
  #findings!: Findings;
  #typeName: string | undefined;
  #runs!: AsyncGenerator<RecordRun>;
  #first: IteratorResult<RecordRun> | undefined;
  /** For each column of a run, its place in the job's layout. */
  #places: readonly number[] | undefined;

  constructor(job: Job, name: ContainerName, file: string | undefined) {
    [this.#job, this.name, this.#file] = [job, name, file];
  }

  get description(): string {
    return this.#container.describe?.() ?? this.name;
  }

  /** Reads the first run, and judges its type. The sample of the findings is the first records, delimited. */
  async open(
    input: Input,
    bytes: ByteStream,
    { question, decoder, carried, blockBytes }: ContainerSettings,
  ): Promise<Findings> {
    const job = this.#job;
    const { seekable } = readerInput(job, input, bytes);
    const watched: typeof seekable = async () => {
      const copy = await seekable();
      const open: typeof copy.open = (offset) => {
        this.soughtTo = offset;
        return copy.open(offset);
      };
      return { size: copy.size, open };
    };
    const type = question.type ? { schema: question.type.schema as Schema, message: question.type.desc } : undefined;
    this.#typeName = question.type?.typeName;
    const settings = { blockBytes, type, carried: carried?.layout };
    this.#container = await openContainer(job, this.name, { bytes, seekable: watched }, settings);
    return inFile(this.#file, async () => {
      const own = this.#container.carried?.fields ?? [];
      if (decoder && hasSeveralFiles(job)) refuseMoreCarried(decoder, carried, own);
      this.#places = carried?.used;
      this.#runs = this.#container.runs(carried ? findCarried(carried, own) : []);
      this.#first = await this.#runs.next();
      this.#findings = await this.#judge(this.#first.value, question);
      return this.#findings;
    });
  }

  /** The blocks from the record with this number on. It returns how many bytes they must account for. */
  async *blocks(from: number): AsyncGenerator<Block, number> {
    const { reading } = this.#findings;
    let [length, others] = [0, 0];
    let place: RunPlace = { offset: 0, record: 0 };
    try {
      for (let next = this.#first; next && !next.done; next = await inFile(this.#file, () => this.#runs.next())) {
        this.#first = undefined;
        const block = runToBlock(next.value, place, { file: this.#file, reading, from, places: this.#places });
        [place, others] = [block.end, others + (block.others?.records ?? 0)];
        const isOnlyOthers = block.others && next.value.records.starts.length === 0 && place.record >= from;
        if (block.frames.length === 0 && !isOnlyOthers) continue;
        length += place.offset - block.start + (block.others?.bytes ?? 0);
        yield withCompressions(block);
      }
    } catch (error) {
      if (!isDataError(error) || !skipsInputs(this.#job)) throw error;
      const records = { data: new Uint8Array(0), starts: Int32Array.of(0), ends: Int32Array.of(0) };
      const bad = [{ row: 0, reason: error.reason, bytes: NO_BYTES }];
      const block = runToBlock({ records, bad }, place, { file: this.#file, reading, from: 0 });
      yield { ...block, damage: [{ ...block.damage[0], line: error.line, endsInput: true }] };
    }
    if (place.record > 0 || others === 0 || this.#job.inputs.length > 1 || !this.#typeName) return length;
    const reason = `It has no record of the type ${this.#typeName}, and ${others} of others.`;
    throw new WirecolError(
      "data",
      reason,
      { file: this.#file },
      { advice: [{ purpose: "Name one", options: { message: null } }] },
    );
  }

  /** Takes from a diagnosis what applies to a container. */
  amend(error: ErrorData, explained: ErrorData): ErrorData {
    return {
      ...explained,
      advice: [...withoutFramings(explained.advice.filter((each) => !error.advice.includes(each))), ...error.advice],
    };
  }

  async close(): Promise<void> {
    await this.#runs?.return(undefined);
  }

  async #judge(run: RecordRun | undefined, question: DetectOptions): Promise<Findings> {
    const writer = new WireWriter();
    const { data, starts, ends } = run?.records ?? { data: NO_BYTES, starts: [], ends: [] };
    for (let index = 0; index < starts.length && writer.length < 1.25 * TYPE_SAMPLE_BYTES; index++) {
      if (starts[index] < ends[index]) writer.varint(ends[index] - starts[index]).raw(data, starts[index], ends[index]);
    }
    const sample = { data: writer.finish(), complete: true };
    // The records of JSON were made by the type, and have no headers.
    if (this.name === "json") return { reading: { framing: "delimited", confluent: false }, sample };
    const { confluent = false, skipBytes } = question;
    const plain: Findings = { reading: { framing: "delimited", confluent, skipBytes }, sample };
    if (sample.data.length === 0) return plain;
    const found = await detect(new SourceStream(sample.data, {}), { ...question, framing: "delimited" });
    if (!("reason" in found)) return found;
    if (!question.type) return plain;
    throw toError({ kind: "data", place: {}, reason: found.reason, advice: withoutFramings(found.advice) });
  }
}

/** The detector sees a container's records as delimited, so what it says of framings does not apply. */
function withoutFramings(advice: ErrorData["advice"]): ErrorData["advice"] {
  return advice.flatMap(({ purpose, options }) => {
    const { framing, ...rest } = options;
    if (framing === undefined) return { purpose, options };
    return "confluent" in rest ? { purpose, options: rest } : [];
  });
}

/** For an input that the detector has refused: the container that it is. Otherwise it throws the best refusal. */
export function reconsider(
  job: Job,
  input: Input,
  bytes: ByteStream,
  type: DeclaredMessage | null,
  refusal: Refusal,
): Promise<ContainerName> {
  return inFile(bytes.file, async () => {
    const found = (await recognize(readerInput(job, input, bytes), type)) ?? refusal;
    if (typeof found !== "string") throw toError({ kind: "data", place: {}, ...found });
    if ((job.options.framing ?? "auto") === "auto") return found;
    const advice = [{ purpose: "The input fits", options: { framing: found } }];
    throw new WirecolError("data", `It is ${found === "mcap" ? "an MCAP file" : "JSON"}.`, {}, { advice });
  });
}
