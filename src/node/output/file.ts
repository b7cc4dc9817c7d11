/** A table as one file, or as a stream. */
import type { Decoder } from "../../decoder/types.ts";
import { WirecolError } from "../../errors.ts";
import { isTextFormat } from "../../formats/choices.ts";
import { type Notice, notice } from "../../pipeline/notice.ts";
import type { JobOptions } from "../../pipeline/options.ts";
import type { Table } from "../../pipeline/settle.ts";
import { shardOf } from "../../pipeline/shard.ts";
import type { FileJob } from "../file-job.ts";
import { settleFileTable } from "../first-pass-file.ts";
import { Conversion } from "./conversion.ts";
import { openRejects } from "./rejects-sink.ts";
import { type Destination, isStream, openSink, type Sink } from "./sink.ts";
import type { Totals, Written } from "./summary.ts";
import type { TableWriter } from "./table-writer.ts";
import type { Target } from "./target.ts";

type FileTarget = Target & { readonly output: Destination };
type TimeColumns = NonNullable<JobOptions["timeColumns"]>;

export async function writeFile(job: FileJob, selected: Decoder | undefined, target: FileTarget): Promise<Written> {
  const { format, output, rejects, gzip } = target;
  const options = { ...job.options, onNotice: withoutRepeats(job.options.onNotice) };
  let settled: Table | undefined;
  for (let timeColumns: TimeColumns = {}; ; ) {
    const sinks: Sink[] = [];
    try {
      // Opened before any first pass, so that a path that cannot be written fails at once.
      sinks.push(openSink(output, isTextFormat(format) && !gzip ? "text" : "binary"));
      if (gzip) sinks[0] = new (await import("./gzip-sink.ts")).GzipSink(sinks[0], options.threads);
      if (rejects) sinks.push(await openRejects(rejects, options.threads));
      settled ??= await settleFileTable({ ...job, options }, selected);
      const table = { ...settled, job: { ...settled.job, options: { ...options, timeColumns } } };
      const conversion = await Conversion.of(table, format);
      const writer = await conversion.writer(sinks[0], sinks[1]);
      const unfit = await writeRows(conversion, writer, target);
      if (unfit) {
        timeColumns = widen(timeColumns, unfit);
        continue;
      }
      const { rejected, rejectedFiles } = writer.totals;
      // The other shards may well have the good files.
      const isJunkShard = shardOf(options).count > 1 && rejected === rejectedFiles;
      await writer.finish(
        (isJunkShard ? undefined : await conversion.mostRejected(writer.totals)) ??
          emptyPipe(job, writer.totals, output),
      );
      for (const [path, form] of Object.entries(timeColumns)) options.onNotice(widened(path, form));
      return {
        ...writer.totals,
        ...conversion.countLeaves(),
        format,
        columns: table.fields.length,
        outputs: isStream(output) ? [] : [output.name],
      };
    } finally {
      for (const sink of sinks) sink.discard();
    }
  }
}

/** If the job can start over, it stops at the first times that do not fit, and returns what their columns need. */
async function writeRows(
  conversion: Conversion,
  writer: TableWriter,
  target: FileTarget,
): Promise<TimeColumns | undefined> {
  const { format, output, rejects } = target;
  const { inputs, options } = conversion.table.job;
  const canStartOver =
    (options.timestamps ?? "auto") === "auto" &&
    shardOf(options).count === 1 &&
    inputs.every(({ size }) => size !== null) &&
    ![output, rejects].some((destination) => destination && isStream(destination));
  for await (const step of conversion.steps({ live: format !== "parquet" && isStream(output) })) {
    if (canStartOver && step.result.timeColumns) return step.result.timeColumns;
    conversion.observe(step, writer.totals.rejected);
    await writer.add(step);
  }
  return undefined;
}

/** A column that fails in microseconds as well holds far times and fine ones, which only a struct does. */
function widen(columns: TimeColumns, needs: TimeColumns): TimeColumns {
  const wider = Object.entries(needs).map(([path, form]) => [path, Object.hasOwn(columns, path) ? "struct" : form]);
  return { ...columns, ...Object.fromEntries(wider) };
}

function widened(path: string, form: TimeColumns[string]): Notice {
  const how = form === "us" ? "in microseconds" : "as a struct of seconds and nanos";
  return notice(
    "warning",
    `The column ${path} has times that do not fit 64 bits of nanoseconds, so it is written ${how}, exactly.`,
  );
}

/** A producer that has failed leaves an empty pipe, which must not replace the last good table. */
function emptyPipe({ files, options }: FileJob, { inputBytes }: Totals, output: Destination): WirecolError | undefined {
  const pipe = files.find(({ size }) => size === null);
  const replacesRows = !isStream(output) && (output.stats?.size ?? 0) > 0;
  const readsNothing = options.schemaOnly || options.limit === 0;
  if (!pipe || inputBytes > 0 || !replacesRows || options.allowEmpty || readsNothing) return undefined;
  const advice = [{ purpose: "To replace it all the same", options: { allowEmpty: true } }];
  return new WirecolError("data", `It is empty, so ${output.name} is left as it was.`, { file: pipe.name }, { advice });
}

/** A job that starts over would say everything again. */
function withoutRepeats(onNotice: JobOptions["onNotice"]): (notice: Notice) => void {
  const told = new Set<string>();
  return (notice) => {
    if (!told.has(notice.message)) onNotice?.(notice);
    told.add(notice.message);
  };
}
