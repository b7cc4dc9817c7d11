/** Ends a pass at its limit of rows, though no stage knows how many rows came before its task. */
import { blockBuffers } from "../framing/block-memory.ts";
import type { Block } from "../framing/types.ts";
import type { Host } from "./job.ts";
import type { Result, Stage, Task } from "./stage.ts";

/**
 * Gives the results of `run` up to one that has `reachedLimit`. Any thread takes any task, as if all the rows were still
 * wanted. The one task in which they turn out to end is then run again here, for just the rows that are missing.
 */
export async function* limitRows<T extends Task>(
  tasks: AsyncIterable<T>,
  run: (tasks: AsyncGenerator<T>) => AsyncIterable<[T, Result]>,
  { stage, limit, host }: { readonly stage: Stage; readonly limit: number; readonly host: Host },
): AsyncGenerator<[T, Result]> {
  // A stage uses up its blocks. The first task needs no copy, because all the rows are still wanted there.
  const copies = new Map<T, Block[]>();
  async function* copying(): AsyncGenerator<T> {
    let isFirst = true;
    for await (const task of tasks) {
      if (!isFirst)
        copies.set(
          task,
          task.blocks.map((block) => copyBlock(block, host)),
        );
      isFirst = false;
      yield task;
    }
  }

  let current: T | undefined;
  let [wanted, wantedOfTask, taken] = [limit, limit, 0];
  for await (const [task, result] of run(copying())) {
    if (task !== current) {
      host.release(copies.get(current as T)?.flatMap(blockBuffers) ?? []);
      copies.delete(current as T);
      [current, wantedOfTask, taken] = [task, wanted, 0];
    }
    for (const { rows = 0 } of result.entries) wanted -= rows;
    // A failure, too, may lie beyond the last row.
    if ((wanted <= 0 || result.failure) && wantedOfTask < limit) {
      for (const again of stage(copies.get(task) as Block[], wantedOfTask)) if (taken-- <= 0) yield [task, again];
      return;
    }
    taken++;
    yield [task, result];
  }
}

function copyBlock(block: Block, host: Host): Block {
  const { data, starts, ends } = block.records;
  const copy = host.allocate(data.length).subarray(0, data.length);
  copy.set(data);
  const records = { data: copy, starts: starts.slice(), ends: ends.slice() };
  return {
    ...block,
    records,
    frames: block.frames.slice(),
    lines: block.lines?.slice(),
    carried: structuredClone(block.carried),
  };
}
