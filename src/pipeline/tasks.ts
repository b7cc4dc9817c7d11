import { isDataError, toError } from "../errors.ts";
import { blockSize } from "../framing/block-memory.ts";
import type { Block } from "../framing/types.ts";
import { MAX_GROUPED_FILES } from "./file-group.ts";
import type { Job } from "./job.ts";
import { type Position, positionAfter } from "./shard.ts";
import type { Source } from "./source.ts";
import { Sources, type SourcesSettings } from "./sources.ts";
import type { Task } from "./stage.ts";

/** Bounds the work and memory of a task made of tiny files. */
const MAX_BLOCKS = 1024;

/** A task with what only the reading thread knows of it. */
export class SourceTask implements Task {
  readonly blocks: Block[] = [];
  /** For each block, the source that it came from. */
  readonly sources: Source[] = [];
  bytes = 0;
  groupedFiles = 0;
  /** Where the next task starts. */
  end: Position = { input: 0, offset: 0 };
  /** The stored bytes that this task and those before it account for. */
  progress = 0;

  add(block: Block, source: Source): void {
    const { range, archive, isNumbered } = source;
    const [input, member] = [range.input, range.member?.place];
    this.blocks.push(block);
    this.sources.push(source);
    this.bytes += blockSize(block);
    this.groupedFiles += block.files?.length ?? 0;
    // An empty message ends at offset 0, which would read as not begun.
    if (
      archive ||
      block.files ||
      block.damage.at(-1)?.endsInput ||
      (block.end.offset === 0 && block.framing === "message")
    )
      this.end = positionAfter(range);
    else this.end = isNumbered ? { input, member, ...block.end } : { input, member, offset: block.end.offset };
  }
}

export interface TaskSettings extends SourcesSettings {
  /** Whether someone waits for each row of a stream, so that its blocks must not be gathered. */
  readonly live?: boolean;
}

export interface SourceListeners {
  onSource(source: Source): void;
  /** Told when a source has ended with no block. */
  onEmpty(source: Source): void;
}

/** Reads the ranges in order, as tasks. How many threads there are has no bearing on where one ends. */
export async function* readTasks(
  job: Job,
  settings: TaskSettings,
  { onSource, onEmpty }: SourceListeners,
): AsyncGenerator<SourceTask> {
  const sources = new Sources(job, settings);
  let task = new SourceTask();
  /** The source whose blocks are being read. Any other error has its advice already. */
  let reading: Source | undefined;
  try {
    for await (const source of sources.open()) {
      const { input, member } = source.range;
      const isAwaited = settings.live && job.inputs[input].size === null && !member;
      onSource(source);
      reading = source;
      let isEmpty = true;
      for await (const block of source.blocks()) {
        isEmpty = false;
        task.add(block, source);
        task.progress = sources.progress;
        const isFull = task.bytes >= settings.blockBytes / 2 || task.blocks.length === MAX_BLOCKS;
        if (!isFull && !isAwaited && task.groupedFiles < MAX_GROUPED_FILES) continue;
        yield task;
        task = new SourceTask();
      }
      reading = undefined;
      if (isEmpty) onEmpty(source);
    }
  } catch (error) {
    // The records before the error come first, and may hold an earlier one.
    if (task.blocks.length > 0) yield task;
    throw reading && isDataError(error) ? toError(await reading.explain(error), error.cause) : error;
  }
  if (task.blocks.length > 0) yield task;
}
