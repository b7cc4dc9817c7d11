import type { Batch } from "../columns/batch.ts";
import { concatBatches } from "../columns/concat.ts";
import { blockBuffers } from "../framing/block-memory.ts";
import type { Block } from "../framing/types.ts";
import type { BlockDecoder } from "./decode-block.ts";
import type { Host } from "./job.ts";
import { failureOf, REJECTS_PER_RUN, type Result, resultOf, type Stage, type StageSpec, widerTimes } from "./stage.ts";

/** What a stage makes of its rows. */
export interface RowConsumer {
  /** Gives at least one product of a batch, each with the memory that it holds. */
  produce(batch: Batch, expandedBytes: number): Iterable<[Omit<Result, "entries" | "size" | "productBytes">, number]>;
}

export const keepBatches: RowConsumer = { produce: (batch, expandedBytes) => [[{ batch }, expandedBytes]] };

/** A stage that decodes rows. The rows of small blocks are joined, so that small files share batches and row groups. */
export function rowStage(
  decoder: BlockDecoder,
  { batchBytes, batchRows, limit = Infinity }: StageSpec["options"],
  consumer: RowConsumer,
  release: Host["release"],
): Stage {
  return function* (blocks: readonly Block[], maxRows: number = limit): Generator<Result> {
    let batches: Batch[] = [];
    let entries: Result["entries"][number][] = [];
    let [bytes, rows, rejects] = [0, 0, 0];
    let timeColumns: Result["timeColumns"];
    let [index, wanted] = [0, maxRows];

    function* flush(): Generator<Result> {
      if (batches.length === 0) return;
      const products = consumer.produce(concatBatches(batches), bytes);
      [batches, bytes, rejects] = [[], 0, 0];
      for (const [product, size] of products) {
        const result = resultOf({ ...product, entries, rows, timeColumns }, size);
        [entries, rows, timeColumns] = [[], 0, undefined];
        yield result;
      }
    }

    try {
      try {
        for (; index < blocks.length && wanted > 0; index++) {
          for (const decoded of decoder.decode(blocks[index], wanted)) {
            const { batch, expandedBytes, entry, isLast } = decoded;
            // Joining costs a copy, which only small batches repay. The results before the last records must be the
            // same for any `maxRows`, since `limitRows` passes over them when it runs a task again.
            if (expandedBytes >= batchBytes / 2 || isLast) yield* flush();
            batches.push(batch);
            if (entry) entries.push({ block: index, ...entry });
            bytes += expandedBytes;
            rows += batch.numRows;
            rejects += entry?.rejects.length ?? 0;
            wanted -= batch.numRows;
            timeColumns = widerTimes(timeColumns, decoded.timeColumns);
            const isAlone = blocks.length === 1 && !blocks[0].files;
            if (isAlone || bytes >= batchBytes / 2 || rows >= batchRows / 2 || rejects >= REJECTS_PER_RUN)
              yield* flush();
          }
        }
        release(blocks.flatMap(blockBuffers));
      } finally {
        yield* flush();
      }
      if (wanted === 0) yield resultOf({ entries: [], reachedLimit: true });
    } catch (error) {
      yield failureOf(error, blocks, Math.min(index, blocks.length - 1));
    }
  };
}
