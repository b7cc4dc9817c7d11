/** From a job's options to the columns of its table. */
import { mergeOccurrence, type Occurrence } from "../columns/occurrence.ts";
import { MIN_SPARSE_MEMBERS } from "../columns/sparse.ts";
import type { Field } from "../columns/types.ts";
import { compileVariant } from "../decoder/compile.ts";
import { variantOf } from "../decoder/run.ts";
import type { Decoder } from "../decoder/types.ts";
import { describeDecoder, runDecodingPass } from "./decoding-pass.ts";
import type { FeatureFindings } from "./feature-columns.ts";
import { carriedLayout } from "./first-input.ts";
import { type Job, withRereadableInputs } from "./job.ts";
import { keptColumns } from "./make-stage.ts";
import { hasFilter } from "./rules.ts";
import { shardOf } from "./shard.ts";
import { streamFields } from "./source-columns.ts";

/** What first passes found out about the whole input. Bookkeeping files store it, so its keys are part of their format. */
export interface FirstPass extends Partial<FeatureFindings> {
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
  const settled: Selected = selected ? { job: given, decoder: selected } : await settleFeatures(given, known);
  const readsTwice = options.prune || shardOf(options).count > 1;
  const job = readsTwice ? await withRereadableInputs(settled.job) : settled.job;
  const { found } = settled;
  const whole = selected && given.inputs[0]?.size === null ? await withCarried(job, selected) : settled.decoder;
  let { occurrence } = known;
  if (options.prune) occurrence ??= await findOccurring(job, whole);
  const { schema, message } = whole;
  const sparseFrom = options.sparseColumns ? MIN_SPARSE_MEMBERS : undefined;
  const variant = { ...variantOf(whole), occurrence, sparseFrom };
  if (occurrence) job.host.precompile?.(() => describeDecoder({ ...whole.options, schema, message }, variant));
  const decoder = occurrence ? compileVariant(whole.options, variant) : whole;
  return { job, decoder, firstPass: { ...found, occurrence }, fields: streamFields(decoder, options) };
}

/** A job's columns before pruning. */
interface Selected extends Pick<Table, "job" | "decoder"> {
  readonly found?: FeatureFindings;
}

/** A decoder may have been compiled before its stream had started, and that may turn out to carry columns. */
async function withCarried(job: Job, decoder: Decoder): Promise<Decoder> {
  const { options } = job;
  const variant = variantOf(decoder);
  const readsNothing = options.schemaOnly || options.limit === 0;
  const carried = !variant.carried && !readsNothing && (await carriedLayout(job));
  return carried ? compileVariant(decoder.options, { ...variant, carried }) : decoder;
}

async function settleFeatures(given: Job, known: FirstPass): Promise<Selected> {
  const { options } = given;
  const { checkConditionSyntax, compileFeatures } = await import("./feature-columns.ts");
  checkConditionSyntax(options);
  const job = await withRereadableInputs(given);
  // An earlier release kept only the selected features, and a condition may name others.
  const { features, definitions, conflicts } = known;
  const found =
    features && (definitions || !hasFilter(options))
      ? { features, definitions, conflicts }
      : await (await import("./features.ts")).discoverFeatures(job);
  return { job, found, decoder: compileFeatures(found, options, await carriedLayout(job)) };
}

async function findOccurring(job: Job, decoder: Decoder): Promise<Occurrence | undefined> {
  const isKept = keptColumns(decoder);
  let occurrence: Occurrence = streamFields(decoder, job.options).map((_, column) => (isKept(column) ? [] : null));
  let rows = 0;
  for await (const { result, counts } of runDecodingPass(job, {
    decoder,
    product: "occurrence",
    phase: "scanning",
    groupsFiles: true,
  })) {
    rows += counts.rows;
    occurrence = mergeOccurrence(occurrence, result.occurrence ?? []);
  }
  // A filter that keeps nothing gives an empty table, which needs its columns. Under a limit, bad records were passed over.
  return rows === 0 && (hasFilter(decoder.options) || job.options.limit !== undefined) ? undefined : occurrence;
}
