/** From a job's options to the columns of its table, and to the rows of its shard. */
import { mergeOccurrence, type Occurrence } from "../columns/occurrence.ts";
import { MIN_SPARSE_MEMBERS } from "../columns/sparse.ts";
import type { Field } from "../columns/types.ts";
import { compile, compileVariant } from "../decoder/compile.ts";
import type { Decoder } from "../decoder/types.ts";
import type { Framing } from "../framing/names.ts";
import { exampleSchema } from "../tensor/example-schema.ts";
import { type DecodingPass, describeDecoder, runDecodingPass } from "./decoding-pass.ts";
import type { FeatureSelection } from "./features.ts";
import { type Job, withRereadableInputs } from "./job.ts";
import { imbalance } from "./ledger.ts";
import { keptColumns } from "./make-stage.ts";
import { notice } from "./notice.ts";
import type { JobOptions } from "./options.ts";
import type { PassStep } from "./pass.ts";
import { type Position, rangesFrom, rangesOf, shardOf } from "./shard.ts";
import type { Source } from "./source.ts";
import { streamFields } from "./source-columns.ts";

/** What first passes found out about the whole input. Bookkeeping files store it, so its keys are part of their format. */
export interface FirstPass {
  readonly features?: FeatureSelection;
  readonly occurrence?: Occurrence;
}

/** A job whose columns are settled. */
export interface Table {
  readonly job: Job;
  readonly decoder: Decoder;
  readonly firstPass: FirstPass;
  readonly fields: readonly Field[];
}

/**
 * Settles the columns, with first passes over all the input unless what they find is `known`. With no decoder, the
 * columns are tf.Example features.
 */
export async function settleTable(given: Job, selected: Decoder | undefined, known: FirstPass = {}): Promise<Table> {
  const { options } = given;
  const readsTwice = !selected || options.prune || shardOf(options).count > 1;
  const job = readsTwice ? await withRereadableInputs(given) : given;
  let { features, occurrence } = known;
  if (!selected) features ??= await (await import("./features.ts")).discoverFeatures(job);
  const whole = selected ?? compile({ schema: exampleSchema(), ...(features as FeatureSelection) });
  if (options.prune) occurrence ??= await findOccurring(job, whole);
  const { schema, message } = whole;
  const variant = { occurrence, sparseFrom: options.sparseColumns ? MIN_SPARSE_MEMBERS : undefined };
  if (occurrence) job.host.precompile?.(() => describeDecoder({ ...whole.options, schema, message }, variant));
  const decoder = occurrence ? compileVariant(whole.options, variant) : whole;
  return { job, decoder, firstPass: { features, occurrence }, fields: streamFields(decoder, options) };
}

export interface RowSettings extends Pick<DecodingPass, "product" | "blockBytes" | "batchBytes" | "live"> {
  /** Where an earlier run stopped. */
  readonly resumeAt?: Position;
}

/** Reads the rows of the job's shard. */
export async function* readRows({ job, decoder }: Table, settings: RowSettings): AsyncGenerator<PassStep> {
  const { inputs, options } = job;
  const { resumeAt } = settings;
  const shard = shardOf(options);
  const ranges = rangesOf(inputs, shard);
  const needsFirstId = options.confluent && options.schemaId === undefined && (resumeAt || shard.index > 0);
  const steps = runDecodingPass(job, {
    ...settings,
    decoder,
    ranges: resumeAt ? rangesFrom(ranges, resumeAt) : ranges,
    firstSchemaId: needsFirstId ? await findFirstSchemaId(job, decoder) : undefined,
    onSource: framingNotifier(options),
    onWarning: options.onNotice,
  });
  let [decoded, rows] = [0, 0];
  for await (const step of steps) {
    [decoded, rows] = [decoded + step.counts.decoded, rows + step.counts.rows];
    yield step;
  }
  if (decoder.options.rows === undefined && rows !== decoded) throw imbalance(`${decoded} records gave ${rows} rows`);
}

async function findOccurring(job: Job, decoder: Decoder): Promise<Occurrence> {
  const isKept = keptColumns(decoder);
  let occurrence: Occurrence = streamFields(decoder, job.options).map((_, column) => (isKept(column) ? [] : null));
  for await (const { result } of runDecodingPass(job, { decoder, product: "occurrence", phase: "scanning" })) {
    occurrence = mergeOccurrence(occurrence, result.occurrence ?? []);
  }
  return occurrence;
}

/** Every shard and every resumed run must hold its records to the same id, so each looks up the job's first. */
async function findFirstSchemaId(job: Job, decoder: Decoder): Promise<number | undefined> {
  const options: JobOptions = { ...job.options, schemaId: "any", batchRows: 1, onProgress: undefined };
  const alone = { ...job, options, host: { ...job.host, schedule: undefined, prepare: undefined } };
  for await (const { result } of runDecodingPass(alone, { decoder, product: "batches", blockBytes: 2 ** 16 })) {
    for (const { schemaIds } of result.entries) if (schemaIds.length > 0) return schemaIds[0].id;
  }
  return undefined;
}

/** Says which framing `auto` took, once for each that it takes. */
function framingNotifier({ framing: named = "auto", onNotice }: JobOptions): (source: Source) => void {
  const told = new Set<Framing>();
  return ({ file, findings, compression }) => {
    const framing = findings?.reading.framing;
    if (named !== "auto" || !framing || told.has(framing)) return;
    told.add(framing);
    const purpose = `Reading ${file}${compression ? ` (${compression})` : ""} with`;
    onNotice?.(notice("info", "", [{ purpose, options: { framing } }]));
  };
}
