import type { DescMessage } from "@bufbuild/protobuf";
import { WirecolError } from "../errors.ts";
import { Faults, type WireRecord } from "../explore/fault.ts";
import { type Guess, guessModel, parseOverrides } from "../explore/guess.ts";
import { findLayout, type Layout, readRecords, SAMPLE_BYTES, type Visitor } from "../explore/read-records.ts";
import { Tally } from "../explore/tally.ts";
import { openBytes } from "../framing/open.ts";
import type { ByteStream } from "../framing/types.ts";
import { type InputFile, listInputs } from "../node/list-inputs.ts";
import { onlyMessage } from "../node/only-message.ts";
import { FileReader, PipeReader, spool } from "../node/read/source.ts";
import { decompressors } from "../node/zlib.ts";
import { type DeclaredMessage, type MessageModel, modelOf } from "../schema/model.ts";
import type { Schema } from "../schema/schema.ts";
import { ProgressLine } from "./progress.ts";
import type { SurveyFlags } from "./survey-flags.ts";

export interface RecordType {
  readonly schema: Schema;
  readonly message: DescMessage;
}

/** Inputs whose wire format can be walked any number of times. */
export class Survey {
  readonly inputs: InputFile[] = [];
  /** One for each input. Their counts are those of the last pass. */
  readonly layouts: Layout[] = [];
  /** The type of a record, if a schema was given or {@link recognizeExamples} found it. */
  shape: MessageModel | undefined;
  /** The name of that type, if it was found. */
  recognized: string | undefined;
  /** What the last pass could not frame. */
  damage = new Faults();
  readonly #flags: SurveyFlags;
  readonly #type: RecordType | undefined;
  readonly #layout: DeclaredMessage | undefined;

  constructor(flags: SurveyFlags, type: RecordType | undefined) {
    this.#flags = flags;
    this.#type = type;
    this.#layout = type && modelOf(type.schema, type.message);
    this.shape = type && modelOf(type.schema, type.message);
  }

  /** Runs `work` on the inputs, and then removes the copy that it took of any pipe. */
  static async run(patterns: string[], flags: SurveyFlags, work: (survey: Survey) => Promise<void>): Promise<void> {
    if (flags.as && flags.schema) throw new WirecolError("argument", "--as overrules a guess, so it takes no -s.");
    parseOverrides(flags.as ?? []);
    const survey = new Survey(flags, await loadType(flags));
    const done = new AbortController();
    try {
      for (const input of await listInputs(patterns)) {
        await survey.add(
          input.size === null ? await spool(input, new PipeReader(input, done.signal), done.signal) : input,
        );
      }
      await work(survey);
    } finally {
      done.abort();
    }
  }

  /** Takes a regular file, and finds its framing. */
  async add(input: InputFile): Promise<void> {
    const bytes = await open(input);
    this.layouts.push(await findLayout(bytes, { ...this.#flags, type: this.#layout }).finally(() => bytes.close()));
    this.inputs.push(input);
  }

  /** Hands each record to `visit` until it returns false. Shows progress, unless `pause` is there to print. */
  async pass(visit: Visitor, pause?: () => unknown): Promise<void> {
    this.damage = new Faults();
    const options = { type: this.#layout, fromText: await this.#textReader(), damage: this.damage };
    const line = !pause && process.stderr.isTTY ? new ProgressLine(process.stderr) : undefined;
    const totalBytes = this.inputs.reduce((sum, { size }) => sum + (size ?? 0), 0);
    let [earlierBytes, earlierRecords] = [0, 0];
    try {
      for (const [index, input] of this.inputs.entries()) {
        const layout = this.layouts[index];
        const reader = new FileReader(input);
        const progress = (): void =>
          line?.update({
            phase: "reading",
            bytes: earlierBytes + reader.position,
            totalBytes,
            rows: earlierRecords + layout.records,
          });
        const bytes = await open(input, reader);
        if (!(await readRecords(bytes, layout, options, visit, pause ?? progress).finally(() => bytes.close()))) return;
        earlierBytes += reader.position;
        earlierRecords += layout.records;
      }
    } finally {
      line?.clear();
    }
  }

  /** The records at the start of the input. */
  async sample(atLeast: number = 1): Promise<WireRecord[]> {
    const records: WireRecord[] = [];
    let bytes = 0;
    await this.pass((record) => {
      records.push(record);
      bytes += record.end - record.start + 1;
      return bytes < SAMPLE_BYTES / 16 || records.length < atLeast;
    });
    return records;
  }

  /** Guesses the type from every record. `watch` sees each of them once. */
  guess(watch?: Visitor): Promise<Guess> {
    let passes = 0;
    const pass = (visit: Visitor): Promise<void> => {
      const also = passes++ === 0 ? watch : undefined;
      return this.pass((record) => {
        also?.(record);
        visit(record);
      });
    };
    return guessModel(pass, parseOverrides(this.#flags.as ?? []));
  }

  /** With no schema, takes TFRecord files for tf.Examples if that explains every byte of the first records. */
  async recognizeExamples(): Promise<void> {
    if (this.shape || this.#flags.as || this.layouts.some(({ framing }) => framing !== "tfrecord")) return;
    const { EXAMPLE, SEQUENCE_EXAMPLE, exampleSchema } = await import("../tensor/example-schema.ts");
    const records = await this.sample();
    this.shape = [EXAMPLE, SEQUENCE_EXAMPLE]
      .map((name) => modelOf(exampleSchema(), exampleSchema().message(name)))
      .find((shape) => {
        const tally = new Tally(shape);
        return records.every((record) => !tally.add(record)) && tally.bytes > 0 && tally.unknownBytes === 0;
      });
    this.recognized = this.shape?.typeName;
  }

  async #textReader(): Promise<((text: Uint8Array) => Uint8Array) | undefined> {
    const type = this.#type;
    if (!type || this.layouts.every(({ framing }) => framing !== "text")) return undefined;
    const { textToBinary } = await import("../reflect/text-format.ts");
    return (text) => textToBinary(type.schema, type.message, text);
  }
}

/** The type that `-s` and `-m` name. */
export async function loadType({ schema: paths, importPath, message }: SurveyFlags): Promise<RecordType | undefined> {
  if (!paths && message) throw new WirecolError("argument", "-m needs a schema: name one with -s.");
  if (!paths) return undefined;
  const schema = (await import("../node/load-schema.ts")).loadSchema(paths, { importPaths: importPath });
  return { schema, message: message === undefined ? onlyMessage(schema) : schema.message(message) };
}

function open(input: InputFile, reader: FileReader = new FileReader(input)): Promise<ByteStream> {
  return openBytes(reader, { file: input.name, decompressors });
}
