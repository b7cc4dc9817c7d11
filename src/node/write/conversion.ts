import { splitOf } from "../../decoder/run.ts";
import type { Decoder } from "../../decoder/types.ts";
import { describePlace, WirecolError } from "../../errors.ts";
import { type Assembler, type Format, type FormatName, loadFormat } from "../../formats/format.ts";
import type { ConvertOptions, Summary } from "../options.ts";
import { compileSelection, type Findings, type Job, settleJob } from "../read/job.ts";
import { runPass } from "../read/pass.ts";
import type { Session } from "../read/session.ts";
import type { Share } from "../read/shard.ts";
import type { Result } from "../read/stage.ts";
import type { Task } from "../read/tasks.ts";
import { type Destination, isStream, openSink, type Sink, writeWhole } from "./sink.ts";
import { noTotals, TableWriter, type Totals } from "./table.ts";
import { checkTarget, findTarget, type Target } from "./target.ts";

/** How many skipped records are named when no file keeps them. */
const MAX_REJECT_NOTICES = 3;

/**
 * A block makes a row group or a record batch, which readers like large. Larger ones than these leave the cache and
 * raise the peak of memory, and smaller ones spend more on the work around each block.
 */
const BLOCK_MEGABYTES: Readonly<Record<FormatName, number>> = { parquet: 8, arrow: 4, arrows: 4, jsonl: 2, csv: 2 };

/** With `rows`, where the columns of ancestors are repeated in every row, a block takes more memory. */
const ROWS_BLOCK_MEGABYTES = 2;

/** A job with its format: the source of all that a file or a dataset is made of. */
export interface Conversion {
  readonly job: Job;
  assembler(): Promise<Assembler>;
  results(shares: readonly Share[]): AsyncIterable<[Task, Result]>;
}

export interface Written extends Totals, Pick<Summary, "outputs" | "columns"> {}

export async function writeOutputs(
  session: Session,
  options: ConvertOptions,
): Promise<Written & Pick<Target, "format">> {
  const target = findTarget(options);
  const { format, output } = target;
  const schemaFiles: string[] = [];
  const selected = compileSelection(options, (path) => schemaFiles.push(path));
  checkTarget(target, session.inputs, options.firstPass ? [...schemaFiles, options.firstPass] : schemaFiles);
  const settle = async (known?: Findings): Promise<Conversion> => {
    const job = await settleJob(session, selected, known);
    return toConversion(job, options, target, await loadFormat(format));
  };

  if (typeof output === "string") {
    const { writeDataset } = await import("./dataset.ts");
    const request = { folder: output, format, session, selected, settle, rejects: target.rejects, options };
    return { format, ...(await writeDataset(request)) };
  }
  if (options.explain) return { format, ...(await explain(output, selected ?? (await settle()).job.decoder)) };
  const rejects = target.rejects && openSink(target.rejects, "text");
  try {
    return { format, ...(await writeFile(output, format, settle, rejects)) };
  } finally {
    rejects?.discard();
  }
}

/** Opens the file before any first pass, so that a path that cannot be written fails at once. */
async function writeFile(
  output: Destination,
  format: FormatName,
  settle: () => Promise<Conversion>,
  rejects: Sink | undefined,
): Promise<Written> {
  const sink = openSink(output, isText(format) ? "text" : "binary");
  try {
    const { job, assembler, results } = await settle();
    const table = new TableWriter(await assembler(), sink, rejects);
    for await (const [, result] of results(job.shares)) await table.add(result);
    await table.finish();
    return { ...table.totals, columns: job.fields.length, outputs: isStream(output) ? [] : [output.name] };
  } finally {
    sink.discard();
  }
}

async function explain(output: Destination, decoder: Decoder): Promise<Written> {
  await writeWhole(openSink(output, "text"), `${decoder.printPlan().trimEnd()}\n\n${decoder.printCode().trimEnd()}\n`);
  return { ...noTotals(), columns: decoder.fields.length, outputs: [] };
}

function toConversion(job: Job, options: ConvertOptions, { format: name, output }: Target, format: Format): Conversion {
  const { session, decoder, fields, findings } = job;
  const { enums, timestamps, rawCsv } = options;
  if (fields.length === 0 && name === "parquet") {
    throw new WirecolError("data", "No column is left to write, and a Parquet file needs one.");
  }
  const pass = {
    decoder,
    occurrence: findings.occurrence,
    goal: { kind: "pieces", format: name, options: { enums, timestamps, rawCsv } },
    batchBytes: format.batchBytes,
    blockBytes:
      Math.min(
        BLOCK_MEGABYTES[name],
        splitOf(decoder) ? ROWS_BLOCK_MEGABYTES : Infinity,
        options.partSize ?? Infinity,
      ) *
      2 ** 20,
    live: name !== "parquet" && typeof output !== "string" && isStream(output),
  } as const;
  let notices = options.rejects === undefined ? MAX_REJECT_NOTICES : 0;
  return {
    job,
    assembler: () => format.assembler(fields, { enums, timestamps, rawCsv, schema: decoder.schema }),
    async *results(shares: readonly Share[]): AsyncGenerator<[Task, Result]> {
      if (options.schemaOnly) return;
      for await (const item of runPass(session, { ...pass, shares })) {
        for (const { place, reason } of item[1].reports.flatMap(({ rejects }) => rejects).slice(0, notices)) {
          options.onNotice?.({ level: "warning", message: `skipped ${describePlace(place)}: ${reason}` });
          notices--;
        }
        yield item;
      }
    },
  };
}

function isText(format: FormatName): boolean {
  return format === "jsonl" || format === "csv";
}
