import { isDataError, toError } from "../errors.ts";
import { blockSize } from "../framing/block-memory.ts";
import type { Block } from "../framing/types.ts";
import type { Job } from "./job.ts";
import { type InputRange, type Position, rangeBytes } from "./shard.ts";
import { Source, type SourceSettings } from "./source.ts";
import type { Task } from "./stage.ts";

/** Bounds the work and memory of a task made of tiny files. */
const MAX_BLOCKS = 1024;

/** A task with what only the reading thread knows of it. */
export class SourceTask implements Task {
  readonly blocks: Block[] = [];
  /** For each block, the source that it came from. */
  readonly sources: Source[] = [];
  bytes = 0;
  /** Where the next task starts. */
  end: Position = { input: 0, offset: 0 };
  /** The stored bytes that this task and those before it account for. */
  progress = 0;

  add(block: Block, source: Source): void {
    const { input } = source.range;
    this.blocks.push(block);
    this.sources.push(source);
    this.bytes += blockSize(block);
    // An empty message ends at offset 0, which would read as not begun.
    if (block.damage.at(-1)?.endsInput || (block.end.offset === 0 && block.framing === "message"))
      this.end = { input: input + 1, offset: 0 };
    else this.end = source.isNumbered ? { input, ...block.end } : { input, offset: block.end.offset };
  }
}

export interface TaskSettings extends SourceSettings {
  readonly ranges: readonly InputRange[];
  /** Whether someone waits for each row of a stream, so that its blocks must not be gathered. */
  readonly live?: boolean;
}

/** Reads the ranges in order, as tasks. How many threads there are has no bearing on where one ends. */
export async function* readTasks(
  job: Job,
  settings: TaskSettings,
  onSource: (source: Source) => void,
): AsyncGenerator<SourceTask> {
  let task = new SourceTask();
  let source: Source | undefined;
  let earlierBytes = 0;
  try {
    for (const range of settings.ranges) {
      const size = rangeBytes(range, job.inputs[range.input].size);
      // An error in opening has its advice already, and must not get that of the input before.
      source = undefined;
      source = await Source.open(job, settings, range);
      if (source) onSource(source);
      for await (const block of source?.blocks() ?? []) {
        task.add(block, source as Source);
        task.progress =
          earlierBytes + Math.max(0, Math.min((source as Source).storedPosition - range.start, size ?? Infinity));
        const isFull = task.bytes >= settings.blockBytes / 2 || task.blocks.length === MAX_BLOCKS;
        if (!isFull && !(settings.live && size === null)) continue;
        yield task;
        task = new SourceTask();
      }
      earlierBytes += size ?? source?.storedPosition ?? 0;
    }
  } catch (error) {
    // The records before the error come first, and may hold an earlier one.
    if (task.blocks.length > 0) yield task;
    throw source && isDataError(error) ? toError(await source.explain(error), error.cause) : error;
  } finally {
    await source?.close();
  }
  if (task.blocks.length > 0) yield task;
}
