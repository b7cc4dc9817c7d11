import { countColumns } from "../columns/occurrence.ts";
import { carriedOf, splitOf, variantOf } from "../decoder/run.ts";
import type { Decoder } from "../decoder/types.ts";
import type { PlanVariant } from "../plan/plan.ts";
import { modelOf } from "../schema/model.ts";
import type { Schema } from "../schema/schema.ts";
import type { Job } from "./job.ts";
import { makeStage } from "./make-stage.ts";
import type { JobOptions } from "./options.ts";
import { type Pass, type PassStep, runPass } from "./pass.ts";
import { rangesOf } from "./shard.ts";
import type { RemoteDecoder, RemoteStage, StageSpec } from "./stage.ts";

/**
 * The least size of a batch for each of its columns, since each costs time however few its rows. Nested ones count for
 * less: where a schema has thousands, most are absent, and cost nothing.
 */
const MIN_COLUMN_BYTES = { topLevel: 16 * 1024, nested: 1024 };

export interface DecodingPass
  extends Partial<Omit<Pass, "type" | "split" | "carried" | "stage" | "remote">>,
    Omit<StageSpec, "options"> {
  readonly decoder: Decoder;
  readonly batchBytes?: number;
}

/** Runs a pass that decodes, on as many threads as help. By default it covers all of the input. */
export async function* runDecodingPass(given: Job, pass: DecodingPass): AsyncGenerator<PassStep> {
  // A first pass reads past a limit, where bad records do not matter. The pass that reads the rows reports the others.
  const skips = pass.phase === "scanning" && given.options.limit !== undefined;
  const job: Job = skips ? { ...given, options: { ...given.options, onError: "skip" } } : given;
  const { decoder, product, leavesSmallBatches, limit, ranges = rangesOf(job.inputs), blockBytes = 2 ** 20 } = pass;
  const { schema, message, options: selection } = decoder;
  const batchBytes = Math.max(
    pass.batchBytes ?? 2 ** 24,
    decoder.fields.length * MIN_COLUMN_BYTES.topLevel,
    countColumns(decoder.fields) * MIN_COLUMN_BYTES.nested,
  );
  const batchRows = job.options.batchRows ?? 2 ** 20;
  const spec = { product, leavesSmallBatches, options: { ...plainOptions(job.options), batchBytes, batchRows, limit } };
  let described: RemoteStage | undefined;
  const remote = (): RemoteStage => {
    described ??= { decoder: describeDecoder({ ...selection, schema, message }, variantOf(decoder)), spec };
    return described;
  };
  job.host.prepare?.(remote);
  const stage = await makeStage(decoder, spec, job.host.release);
  yield* runPass(job, {
    ...pass,
    type: modelOf(schema, message),
    split: splitOf(decoder),
    carried: carriedOf(decoder),
    stage,
    remote,
    ranges,
    blockBytes,
  });
}

type DecoderParts = Pick<RemoteDecoder, "fields" | "rows" | "where"> & Pick<Decoder, "schema" | "message">;

const descriptorSets = new WeakMap<Schema, Uint8Array>();

/** A schema always gives the same array, by which a thread can be known to have it already. */
export function describeDecoder(
  { schema, message, fields, rows, where }: DecoderParts,
  { occurrence, sparseFrom, definitions, carried }: PlanVariant,
): RemoteDecoder {
  const descriptorSet = descriptorSets.get(schema) ?? schema.toDescriptorSet();
  descriptorSets.set(schema, descriptorSet);
  const variant = { occurrence, sparseFrom, definitions, carried } satisfies Record<keyof PlanVariant, unknown>;
  return { descriptorSet, message: message.typeName, fields, rows, where, variant };
}

/** The options that can cross threads. A stage has no use for the rest, nor for a list of inputs that may be long. */
function plainOptions({ schema, message, signal, inputs, ...rest }: JobOptions): JobOptions {
  return Object.fromEntries(Object.entries(rest).filter(([, value]) => typeof value !== "function"));
}
