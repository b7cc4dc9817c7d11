import { createReadStream } from "node:fs";
import type { Decoder } from "../../decoder/types.ts";
import { WirecolError } from "../../errors.ts";
import type { FormatName } from "../../formats/format.ts";
import { addCounts } from "../../stream/counts.ts";
import { fileError } from "../files.ts";
import type { ConvertOptions } from "../options.ts";
import { fingerprint, unless } from "../read/fingerprint.ts";
import type { Findings } from "../read/job.ts";
import type { Session } from "../read/session.ts";
import { parseShard, type Share } from "../read/shard.ts";
import type { Position, Task } from "../read/tasks.ts";
import type { Conversion, Written } from "./conversion.ts";
import { DatasetFolder } from "./dataset-folder.ts";
import { type Destination, isStream, openSink, type Sink } from "./sink.ts";
import { noTotals, TableWriter } from "./table.ts";

export interface DatasetRequest {
  readonly folder: string;
  readonly format: FormatName;
  readonly session: Session;
  readonly options: ConvertOptions;
  readonly selected: Decoder | undefined;
  readonly settle: (known?: Findings) => Promise<Conversion>;
  readonly rejects: Destination | undefined;
}

/** Writes part files, going on from where an earlier run of the same job stopped. */
export async function writeDataset(request: DatasetRequest): Promise<Written> {
  const { folder: path, format, session, options, selected, settle, rejects } = request;
  if (options.schemaOnly) throw new WirecolError("argument", "--schema-only writes a file, not a folder.");
  // Only tried now: a file that stayed open would be left behind by each run that is killed.
  if (rejects && !isStream(rejects)) openSink(rejects, "text").discard();
  const shard = parseShard(options.shard);
  const job = {
    ...fingerprint(session, selected),
    "--to": format,
    "--enums": unless("name", options.enums),
    "--timestamps": unless("ns", options.timestamps),
    "--raw-csv": unless(false, options.rawCsv),
    "number of shards": shard.count,
  };
  const folder = new DatasetFolder(path, job, shard, format);
  try {
    folder.open();
    if (folder.parts.length > 0) {
      const message = `${path}: ${folder.isFinished ? "already complete" : `going on after part ${folder.parts.length}`}`;
      options.onNotice?.({ level: "info", message });
    }
    const conversion = await settle(folder.findings);
    folder.checkColumns(conversion.job.fields);
    if (!folder.isFinished) await writeParts(folder, conversion, options);
    if (rejects) await gatherRejects(folder, rejects);
    folder.markIfComplete();

    const totals = noTotals();
    for (const part of folder.parts) addCounts(totals, part.totals);
    const outputs = folder.parts.map((_, index) => folder.partPath(index));
    return { ...totals, outputs, columns: conversion.job.fields.length };
  } finally {
    folder.close();
  }
}

async function writeParts(folder: DatasetFolder, conversion: Conversion, options: ConvertOptions): Promise<void> {
  const { job, assembler, results } = conversion;
  const partBytes = (options.partSize ?? 64) * 2 ** 20;
  const sinks: Sink[] = [];
  const sink = (path: string): Sink => sinks[sinks.push(folder.sink(path)) - 1];
  const begin = async (): Promise<TableWriter> => {
    const index = folder.parts.length;
    const rejects = options.onError === "skip" ? sink(folder.rejectsPath(index)) : undefined;
    return new TableWriter(await assembler(), sink(folder.partPath(index)), rejects);
  };
  const finish = async (table: TableWriter, next: Position | null): Promise<void> => {
    folder.claim(job);
    await table.finish();
    folder.addPart({ totals: table.totals, next });
    sinks.length = 0;
  };

  try {
    let table = await begin();
    let last: Task | undefined;
    let bytes = 0;
    for await (const [task, result] of results(sharesFrom(job.shares, folder.parts.at(-1)?.next))) {
      if (task !== last) {
        // A part ends between tasks, where there is a place to go on from. Blocks fall a little short of their size.
        if (last && bytes + task.bytes / 2 > partBytes) {
          await finish(table, last.end);
          [table, bytes] = [await begin(), 0];
        }
        last = task;
        bytes += task.bytes;
      }
      await table.add(result);
    }
    await finish(table, null);
  } finally {
    for (const open of sinks) open.discard();
  }
}

function sharesFrom(shares: readonly Share[], position: Position | null | undefined): readonly Share[] {
  if (!position) return shares;
  return shares
    .filter(({ index }) => index >= position.input)
    .map((share) => (share.index === position.input ? { ...share, resumeAt: position.offset } : share));
}

/** Joins the rejects of all parts, those of earlier runs included. */
async function gatherRejects(folder: DatasetFolder, destination: Destination): Promise<void> {
  const paths = folder.parts.flatMap(({ totals }, index) => (totals.rejected > 0 ? [folder.rejectsPath(index)] : []));
  const sink = openSink(destination, "text");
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
