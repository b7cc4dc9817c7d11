/** From a job's options to the columns of its table. */
import { mergeOccurrence, type Occurrence } from "../columns/occurrence.ts";
import { MIN_SPARSE_MEMBERS } from "../columns/sparse.ts";
import type { Field } from "../columns/types.ts";
import { compile, compileVariant } from "../decoder/compile.ts";
import type { Decoder } from "../decoder/types.ts";
import { exampleSchema } from "../tensor/example-schema.ts";
import { describeDecoder, runDecodingPass } from "./decoding-pass.ts";
import type { FeatureSelection } from "./features.ts";
import { type Job, withRereadableInputs } from "./job.ts";
import { keptColumns } from "./make-stage.ts";
import { shardOf } from "./shard.ts";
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

async function findOccurring(job: Job, decoder: Decoder): Promise<Occurrence> {
  const isKept = keptColumns(decoder);
  let occurrence: Occurrence = streamFields(decoder, job.options).map((_, column) => (isKept(column) ? [] : null));
  for await (const { result } of runDecodingPass(job, { decoder, product: "occurrence", phase: "scanning" })) {
    occurrence = mergeOccurrence(occurrence, result.occurrence ?? []);
  }
  return occurrence;
}
