import { existsSync } from "node:fs";
import type { Decoder } from "../decoder/types.ts";
import type { Job } from "../pipeline/job.ts";
import { expandsPackets } from "../pipeline/rules.ts";
import { type FirstPass, settleTable, type Table } from "../pipeline/settle.ts";
import type { FileJob } from "./file-job.ts";

/** Settles a job's columns. Through the file that `firstPass` names, many processes share the first pass of one. */
export async function settleFileTable(
  job: Job & Pick<FileJob, "files">,
  selected: Decoder | undefined,
  known?: FirstPass,
): Promise<Table> {
  const { firstPass: file } = job.options;
  if (file === undefined) return settleTable(job, selected, known);

  const { fingerprint, jobText, readEarlier } = await import("./output/bookkeeping.ts");
  const { findDestination, openSink, writeWhole } = await import("./output/sink.ts");
  // Only pruning looks at the rows that a filter keeps. Otherwise one file serves every filter.
  const where = job.options.prune ? job.options.where : undefined;
  const own = fingerprint({ ...job, options: { ...job.options, where } }, selected);
  const earlier = readEarlier(file, own, { file, remedy: "Delete it, or name another file." });
  // Release 0.1.0 did not look inside compressed packets, so it may have pruned their columns.
  const isStale = earlier?.isLenient && expandsPackets(selected?.message.typeName, job.options);
  const table = await settleTable(job, selected, (isStale ? undefined : earlier?.firstPass) ?? known);
  if (existsSync(file)) return table;
  // A driver chooses the number of shards by it.
  const inputBytes = job.files.reduce((sum, { size }) => sum + (size ?? 0), 0);
  await writeWhole(openSink(findDestination(file), "text"), jobText(own, { findings: table.firstPass, inputBytes }));
  return table;
}
