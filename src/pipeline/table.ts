/** Reads the rows of a table whose columns are settled. */
import type { Decoder } from "../decoder/types.ts";
import { addCounts, noCounts } from "./counts.ts";
import { type DecodingPass, runDecodingPass } from "./decoding-pass.ts";
import type { Job } from "./job.ts";
import { imbalance } from "./ledger.ts";
import { warnOfMissingKeys } from "./missing-keys.ts";
import { notice } from "./notice.ts";
import type { JobOptions } from "./options.ts";
import type { PassStep } from "./pass.ts";
import type { Table } from "./settle.ts";
import { type Position, rangesFrom, rangesOf, shardOf } from "./shard.ts";
import type { Source } from "./source.ts";

export interface RowSettings
  extends Pick<DecodingPass, "product" | "leavesSmallBatches" | "blockBytes" | "batchBytes" | "live"> {
  /** Where an earlier run stopped. */
  readonly resumeAt?: Position;
}

/** Reads the rows of the job's shard. */
export async function* readRows({ job, decoder, firstPass }: Table, settings: RowSettings): AsyncGenerator<PassStep> {
  const { inputs, options } = job;
  const { resumeAt } = settings;
  const { limit } = options;
  if (limit === 0) return;
  const shard = shardOf(options);
  const ranges = rangesOf(inputs, shard);
  const needsFirstId = options.confluent && options.schemaId === undefined && (resumeAt || shard.index > 0);
  const steps = runDecodingPass(job, {
    ...settings,
    decoder,
    limit,
    groupsFiles: true,
    ranges: resumeAt ? rangesFrom(ranges, resumeAt) : ranges,
    firstSchemaId: needsFirstId ? await findFirstSchemaId(job, decoder) : undefined,
    onSource: framingNotifier(options),
    onWarning: options.onNotice,
  });
  // An earlier run may have met the keys, and discovery has met every feature.
  const warnsOfKeys = !resumeAt && !firstPass.features;
  const total = noCounts();
  for await (const step of warnsOfKeys ? warnOfMissingKeys(steps, decoder, options, options.onNotice) : steps) {
    addCounts(total, step.counts);
    yield step;
  }
  const { decoded, rows, filtered } = total;
  if (decoder.options.rows === undefined && rows + filtered !== decoded) {
    throw imbalance(`${decoded} records gave ${rows} rows, and ${filtered} were filtered out`);
  }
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
  const told = new Set<string>();
  return ({ file, framing, compression }) => {
    if (named !== "auto" || !framing || framing === "column" || told.has(framing)) return;
    told.add(framing);
    const purpose = `Reading ${file}${compression ? ` (${compression})` : ""} with`;
    onNotice?.(notice("info", "", [{ purpose, options: { framing } }]));
  };
}
