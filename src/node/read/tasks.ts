import type { Decoder } from "../../decoder/types.ts";
import type { Block } from "../../framing/types.ts";
import type { Input as Opened } from "../../stream/types.ts";
import type { InputFile } from "../list-inputs.ts";
import { openShare, type ShareOptions } from "./open.ts";
import { type Share, shareBytes } from "./shard.ts";

/** Bounds the work and memory of a task made of tiny files. */
const MAX_BLOCKS = 1024;

/** A place between two records: an input, and an offset in its uncompressed bytes. */
export interface Position {
  readonly input: number;
  readonly offset: number;
}

/** The work that one thread takes at a time: a block, or several small ones whose rows share a batch. */
export class Task {
  readonly blocks: Block[] = [];
  /** For each block, the input that it came from. */
  readonly origins: Opened[] = [];
  /** The size of the uncompressed input. */
  bytes = 0;
  end: Position = { input: 0, offset: 0 };
  /** The stored bytes that this task and those before it account for. */
  progress = 0;

  /** Adds to an error what would fit the input that it names. */
  explain(error: unknown): unknown {
    const origin = this.origins.find(({ file }) => file === (error as { file?: string } | undefined)?.file);
    return origin ? origin.explain(error) : error;
  }
}

export interface TaskOptions extends ShareOptions {
  /** Whether someone waits for each row of a pipe, so that its blocks must not be gathered. */
  readonly live: boolean;
  readonly onOpen: (opened: Opened) => void;
}

/** Reads the shares in order, as tasks. How many threads there are has no bearing on where one ends. */
export async function* readTasks(
  inputs: readonly InputFile[],
  shares: readonly Share[],
  decoder: Decoder,
  { live, onOpen, ...options }: TaskOptions,
): AsyncGenerator<Task> {
  let task = new Task();
  let earlierBytes = 0;
  try {
    for (const share of shares) {
      const input = inputs[share.index];
      const size = shareBytes(share, input);
      const source = await openShare(input, share, decoder, options);
      if (source) {
        const { opened, reader } = source;
        onOpen(opened);
        try {
          for await (const block of opened.blocks) {
            task.blocks.push(block);
            task.origins.push(opened);
            task.bytes += block.records.data.length;
            task.end = { input: share.index, offset: block.end.offset };
            task.progress = earlierBytes + Math.max(0, Math.min(reader.position - share.start, size ?? Infinity));
            const isFull = task.bytes >= options.blockBytes / 2 || task.blocks.length === MAX_BLOCKS;
            if (!isFull && !(live && size === null)) continue;
            yield task;
            task = new Task();
          }
        } catch (error) {
          throw opened.explain(error);
        }
      }
      earlierBytes += size ?? source?.reader.position ?? 0;
    }
  } catch (error) {
    // The records before the fault come first, and may hold an earlier one.
    if (task.blocks.length > 0) yield task;
    throw error;
  }
  if (task.blocks.length > 0) yield task;
}
