import { childFields, type Field } from "../columns/types.ts";
import { splitOf } from "../decoder/run.ts";
import type { Decoder } from "../decoder/types.ts";
import { modelOf } from "../schema/model.ts";
import type { Job } from "./job.ts";
import { makeStage } from "./make-stage.ts";
import type { JobOptions } from "./options.ts";
import { type Pass, type PassStep, runPass } from "./pass.ts";
import { rangesOf } from "./shard.ts";
import type { RemoteStage, StageSpec } from "./stage.ts";

/** The minimum batch size per column, in bytes: every column of a batch costs time, with values or without. */
const MIN_COLUMN_BYTES = 16 * 1024;

export interface DecodingPass
  extends Partial<Omit<Pass, "type" | "split" | "stage" | "remote">>,
    Omit<StageSpec, "options"> {
  readonly decoder: Decoder;
  readonly batchBytes?: number;
}

/** Runs a pass that decodes, on as many threads as help. By default it covers all of the input. */
export async function* runDecodingPass(job: Job, pass: DecodingPass): AsyncGenerator<PassStep> {
  const { decoder, product, occurrence, ranges = rangesOf(job.inputs), blockBytes = 2 ** 20 } = pass;
  const { schema, message, options: selection } = decoder;
  const batchBytes = Math.max(pass.batchBytes ?? 2 ** 24, countColumns(decoder.fields) * MIN_COLUMN_BYTES);
  const batchRows = job.options.batchRows ?? 2 ** 20;
  const spec = { product, occurrence, options: { ...plainOptions(job.options), batchBytes, batchRows } };
  let described: RemoteStage | undefined;
  const remote = (): RemoteStage => {
    const { fields, rows } = selection;
    described ??= { descriptorSet: schema.toDescriptorSet(), message: message.typeName, fields, rows, spec };
    return described;
  };
  job.host.prepare?.(remote);
  const stage = await makeStage(decoder, spec, job.host.release);
  yield* runPass(job, {
    ...pass,
    type: modelOf(schema, message),
    split: splitOf(decoder),
    stage,
    remote,
    ranges,
    blockBytes,
  });
}

/** The options that can cross threads. A stage has no use for the rest, nor for a list of inputs that may be long. */
function plainOptions({ schema, message, signal, inputs, ...rest }: JobOptions): JobOptions {
  return Object.fromEntries(Object.entries(rest).filter(([, value]) => typeof value !== "function"));
}

function countColumns(fields: readonly Field[]): number {
  return fields.reduce((count, { type }) => count + Math.max(countColumns(childFields(type)), 1), 0);
}
