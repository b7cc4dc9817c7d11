import { createReadStream, rmSync } from "node:fs";
import type { Decoder } from "../../decoder/types.ts";
import { WirecolError } from "../../errors.ts";
import { addCounts } from "../../pipeline/counts.ts";
import { notice } from "../../pipeline/notice.ts";
import { expandsPackets } from "../../pipeline/rules.ts";
import { type Position, shardOf } from "../../pipeline/shard.ts";
import type { SourceTask } from "../../pipeline/tasks.ts";
import type { FileJob } from "../file-job.ts";
import { fileError } from "../files.ts";
import { settleFileTable } from "../first-pass-file.ts";
import { fingerprint, optionsBegunWith } from "./bookkeeping.ts";
import { Conversion } from "./conversion.ts";
import { DatasetFolder } from "./dataset-folder.ts";
import { openRejects } from "./rejects-sink.ts";
import { type Destination, isStream, openSink, type Sink } from "./sink.ts";
import { noTotals, type Totals, type Written } from "./summary.ts";
import type { TableWriter } from "./table-writer.ts";
import type { Target } from "./target.ts";

const LENIENT =
  "An earlier release began it, so it goes on by that release's rules: zeros are empty records, a field of another " +
  "wire type is unknown, and every Confluent schema id is of this type. To have these checked, convert into a new folder.";
const KEEPS_PACKETS = " Nor are Perfetto's compressed packets expanded.";

/** Writes part files, going on from where an earlier run of the same job stopped. */
export async function writeDataset(
  job: FileJob,
  selected: Decoder | undefined,
  { format, output: path, rejects }: Target & { readonly output: string },
): Promise<Written> {
  const { options } = job;
  if (options.schemaOnly)
    throw new WirecolError("argument", "Columns with no rows are written to a file, not a folder.");
  if (options.limit !== undefined) {
    const advice = [{ purpose: "Name a file", options: { output: null } }];
    throw new WirecolError(
      "argument",
      "A dataset holds all rows of its input, so it takes no limit.",
      { file: path },
      { advice },
    );
  }
  // Only tried now: a file that stayed open would be left behind by each run that is killed.
  if (rejects && !isStream(rejects)) openSink(rejects, "text").discard();
  const shard = shardOf(options);
  const folder = new DatasetFolder(path, fingerprint(job, selected, format), shard, format);
  try {
    folder.open();
    const { earlier, parts } = folder;
    if (parts.length > 0) {
      const state = folder.isFinished ? "already complete" : `going on after part ${parts.length}`;
      options.onNotice?.(notice("info", `${path}${shard.count > 1 ? `, shard ${shard.index}` : ""}: ${state}`));
    }
    if (earlier?.isLenient && !folder.isFinished) {
      const more = expandsPackets(selected?.message.typeName, options) ? KEEPS_PACKETS : "";
      options.onNotice?.(notice("warning", `${path}: ${LENIENT}${more}`));
    }
    const table = await settleFileTable(
      { ...job, options: optionsBegunWith(earlier, options) },
      selected,
      earlier?.firstPass,
    );
    folder.checkColumns(table.fields);
    const conversion = await Conversion.of(table, format);
    if (!folder.isFinished) await writeParts(folder, conversion, rejects);
    if (rejects) await gatherRejects(rejectsPaths(folder), rejects);
    folder.markIfComplete();
    const outputs = parts.map((_, index) => folder.partPath(index));
    return { ...totalsOf(folder), ...conversion.countLeaves(), format, outputs, columns: table.fields.length };
  } catch (error) {
    throw folder.explain(error);
  } finally {
    folder.close();
  }
}

function totalsOf({ parts }: DatasetFolder, ...more: Totals[]): Totals {
  const totals = noTotals();
  for (const own of [...parts.map((part) => part.totals), ...more]) addCounts(totals, own);
  return totals;
}

async function writeParts(
  folder: DatasetFolder,
  conversion: Conversion,
  rejects: Destination | undefined,
): Promise<void> {
  const { table } = conversion;
  const { partSize = 64, onError } = table.job.options;
  const sinks: Sink[] = [];
  const sink = (path: string): Sink => sinks[sinks.push(folder.sink(path)) - 1];
  const begin = (): Promise<TableWriter> => {
    const index = folder.parts.length;
    const ownRejects = onError === "skip" ? sink(folder.rejectsPath(index)) : undefined;
    return conversion.writer(sink(folder.partPath(index)), ownRejects);
  };
  const finish = async (writer: TableWriter, next: Position | null): Promise<void> => {
    folder.claim(table);
    await writer.finish();
    folder.addPart({ totals: writer.totals, next });
    sinks.length = 0;
  };

  try {
    let writer = await begin();
    let last: SourceTask | undefined;
    let [bytes, rejected, decoded] = [0, 0, totalsOf(folder).decoded];
    for await (const step of conversion.steps({ resumeAt: folder.parts.at(-1)?.next ?? undefined })) {
      const { task, counts } = step;
      if (task !== last) {
        // A part ends between tasks, where there is a place to go on from. Blocks fall a little short of their size.
        // None is finished before a record has been decoded, so a job that rejects everything leaves nothing.
        if (last && decoded > 0 && bytes + task.bytes / 2 > partSize * 2 ** 20) {
          await finish(writer, last.end);
          [writer, bytes] = [await begin(), 0];
        }
        [last, bytes] = [task, bytes + task.bytes];
      }
      conversion.observe(step, rejected);
      [rejected, decoded] = [rejected + counts.rejected, decoded + counts.decoded];
      await writer.add(step);
    }
    // A shard may hold nothing but junk, so only the last to finish can tell that all of them did.
    const others = folder.partsOfOtherShards();
    const failure =
      others && (await conversion.mostRejected(totalsOf(folder, writer.totals, ...others.map(({ totals }) => totals))));
    if (failure && rejects) {
      // No part is left, but the rejects may show the cause.
      const own = folder.rejectsPath(folder.parts.length);
      await writer.finishRejects();
      await gatherRejects([...rejectsPaths(folder), own], rejects).finally(() => rmSync(own, { force: true }));
    }
    if (failure) throw failure;
    await finish(writer, null);
  } finally {
    for (const open of sinks) open.discard();
  }
}

/** The rejects of all finished parts, those of earlier runs included. */
function rejectsPaths(folder: DatasetFolder): string[] {
  return folder.parts.flatMap(({ totals }, index) => (totals.rejected > 0 ? [folder.rejectsPath(index)] : []));
}

async function gatherRejects(paths: readonly string[], destination: Destination): Promise<void> {
  const sink = await openRejects(destination, 1);
  try {
    for (const path of paths) await copyInto(sink, path);
    await sink.close();
    sink.commit();
  } finally {
    sink.discard();
  }
}

async function copyInto(sink: Sink, path: string): Promise<void> {
  try {
    for await (const chunk of createReadStream(path)) await sink.write([chunk]);
  } catch (error) {
    throw fileError(error, "read", path);
  }
}
