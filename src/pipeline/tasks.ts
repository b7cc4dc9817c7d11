import { isDataError, toError } from "../errors.ts";
import { blockSize } from "../framing/block-memory.ts";
import type { Block } from "../framing/types.ts";
import type { Job } from "./job.ts";
import type { Notice } from "./notice.ts";
import { type InputRange, type Position, positionAfter, rangeBytes } from "./shard.ts";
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
    const { range, archive, isNumbered } = source;
    const [input, member] = [range.input, range.member?.place];
    this.blocks.push(block);
    this.sources.push(source);
    this.bytes += blockSize(block);
    // An empty message ends at offset 0, which would read as not begun.
    if (archive || block.damage.at(-1)?.endsInput || (block.end.offset === 0 && block.framing === "message"))
      this.end = positionAfter(range);
    else this.end = isNumbered ? { input, member, ...block.end } : { input, member, offset: block.end.offset };
  }
}

export interface TaskSettings extends SourceSettings {
  readonly ranges: readonly InputRange[];
  /** Whether someone waits for each row of a stream, so that its blocks must not be gathered. */
  readonly live?: boolean;
  /** Told of a name that an archive has twice, and at the end, of unknown fields and of what gave no record. */
  readonly onWarning?: (warning: Notice) => void;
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
  let task = new SourceTask();
  /** The source whose blocks are being read. Any other error has its advice already. */
  let reading: Source | undefined;
  let earlierBytes = 0;
  try {
    for (const range of settings.ranges) {
      const size = rangeBytes(range, job.inputs[range.input].size);
      const outer = await Source.open(job, settings, range);
      const isAwaited = settings.live && size === null && !outer?.archive;
      try {
        for await (const source of outer?.archive ? sourcesIn(outer, settings) : outer ? [outer] : []) {
          onSource(source);
          reading = source;
          let isEmpty = true;
          for await (const block of source.blocks()) {
            isEmpty = false;
            task.add(block, source);
            const read = (outer as Source).storedPosition - range.start;
            task.progress = earlierBytes + Math.max(0, Math.min(read, size ?? Infinity));
            const isFull = task.bytes >= settings.blockBytes / 2 || task.blocks.length === MAX_BLOCKS;
            if (!isFull && !isAwaited) continue;
            yield task;
            task = new SourceTask();
          }
          reading = undefined;
          if (isEmpty) onEmpty(source);
        }
      } finally {
        await outer?.close();
      }
      earlierBytes += size ?? outer?.storedPosition ?? 0;
    }
  } catch (error) {
    // The records before the error come first, and may hold an earlier one.
    if (task.blocks.length > 0) yield task;
    throw reading && isDataError(error) ? toError(await reading.explain(error), error.cause) : error;
  }
  if (task.blocks.length > 0) yield task;
}

/** The sources of an archive's members, and then its own. */
async function* sourcesIn(outer: Source, settings: TaskSettings): AsyncGenerator<Source> {
  for await (const { job, range } of outer.archive?.members(settings.onWarning) ?? []) {
    const source = await Source.open(job, settings, range);
    try {
      if (source?.archive) yield* sourcesIn(source, settings);
      else if (source) yield source;
    } finally {
      await source?.close();
    }
  }
  yield outer;
}
