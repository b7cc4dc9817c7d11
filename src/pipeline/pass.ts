/** The one path from a job's inputs to whatever takes their rows. Every command and every call that reads runs on it. */
import { toError } from "../errors.ts";
import { addCounts, type Counts, noCounts, type Reject } from "./counts.ts";
import type { Job } from "./job.ts";
import { Ledger } from "./ledger.ts";
import { limitRows } from "./limit.ts";
import type { Progress } from "./options.ts";
import { rangeBytes } from "./shard.ts";
import type { Source } from "./source.ts";
import type { RemoteStage, Result, Stage } from "./stage.ts";
import { readTasks, type SourceTask, type TaskSettings } from "./tasks.ts";

/** One reading of some of a job's input. */
export interface Pass extends TaskSettings {
  readonly stage: Stage;
  /** Describes the stage to other threads. Without it, only this one works. */
  readonly remote?: () => RemoteStage;
  readonly phase?: Progress["phase"];
  /** The most rows to read, at least 1. The stage must have been made with the same. */
  readonly limit?: number;
  /** The Confluent schema id of the job's first record, if the ranges start after it. */
  readonly firstSchemaId?: number;
  /** Told of each input as it is opened, which may be before the results of earlier ones have come. */
  readonly onSource?: (source: Source) => void;
}

/** A result in its turn, entered in the ledger. */
export interface PassStep {
  readonly task: SourceTask;
  readonly result: Result;
  readonly counts: Counts;
  /** Each with the source that can explain it. */
  readonly rejects: readonly { readonly reject: Reject; readonly source: Source }[];
}

/** Yields the results in the order of the input. If it ends with no error, the ledger has balanced. */
export async function* runPass(job: Job, pass: Pass): AsyncGenerator<PassStep> {
  const { inputs, options, host } = job;
  const { stage, remote, ranges, limit, phase = "reading" } = pass;
  const ledger = new Ledger(options, pass.type, pass.firstSchemaId);
  const tasks = readTasks(
    job,
    { ...pass, groupsFiles: pass.groupsFiles && limit === undefined },
    {
      onSource(source: Source): void {
        ledger.open(source);
        pass.onSource?.(source);
      },
      onEmpty: (source) => ledger.forgetIfEmpty(source),
    },
  );
  const sizes = ranges.map((range) => rangeBytes(range, inputs[range.input].size) ?? Number.NaN);
  const totalBytes = sizes.reduce((sum, size) => sum + size, 0) || null;
  let rows = 0;
  let reachedLimit = false;

  const run = (given: AsyncGenerator<SourceTask>): AsyncIterable<[SourceTask, Result]> =>
    host.schedule && remote ? host.schedule(given, stage, remote) : runHere(given, stage);
  const results = limit === undefined ? run(tasks) : limitRows(tasks, run, { stage, limit, host });
  for await (const [task, result] of results) {
    const counts = { ...noCounts(), rows: result.rows ?? 0 };
    const rejects: PassStep["rejects"][number][] = [];
    for (const entry of result.entries) {
      const source = task.sources[entry.block];
      await ledger.add(source, entry);
      addCounts(counts, entry.counts);
      for (const reject of entry.rejects) {
        rejects.push({
          source,
          reject: source.isNumbered ? reject : { ...reject, place: await source.locate(reject.place) },
        });
      }
    }
    rows += counts.rows;
    options.onProgress?.({ phase, bytes: task.progress, totalBytes, rows });
    yield { task, result, counts, rejects };
    options.signal?.throwIfAborted();

    reachedLimit = result.reachedLimit ?? false;
    if (reachedLimit) break;
    if (!result.failure) continue;
    const source = task.sources[result.failure.block];
    throw toError(await source.explain({ ...result.failure, place: await source.locate(result.failure.place) }));
  }
  const warning = await ledger.finish(reachedLimit);
  for (const each of [...ledger.leftOut(), ...(warning ? [warning] : [])]) pass.onWarning?.(each);
}

async function* runHere(tasks: AsyncIterable<SourceTask>, stage: Stage): AsyncGenerator<[SourceTask, Result]> {
  for await (const task of tasks) for (const result of stage(task.blocks)) yield [task, result];
}
