import type { Batch } from "../columns/batch.ts";
import { concatBatches } from "../columns/concat.ts";
import { blockBuffers } from "../framing/blocks.ts";
import type { Block } from "../framing/types.ts";
import type { BlockDecoder } from "./decode-block.ts";
import type { Host } from "./job.ts";
import { failureOf, type Result, resultOf, type Stage, type StageSpec } from "./stage.ts";

/** What a stage makes of its rows. */
export interface RowConsumer {
  /** Gives at least one product of a batch, each with the memory that it holds. */
  produce(batch: Batch, expandedBytes: number): Iterable<[Omit<Result, "entries" | "size">, number]>;
}

export const keepBatches: RowConsumer = { produce: (batch, expandedBytes) => [[{ batch }, expandedBytes]] };

/** A stage that decodes rows. The rows of small blocks are joined, so that small files share batches and row groups. */
export function rowStage(
  decoder: BlockDecoder,
  { batchBytes, batchRows }: StageSpec["options"],
  consumer: RowConsumer,
  release: Host["release"],
): Stage {
  return function* (blocks: readonly Block[]): Generator<Result> {
    let batches: Batch[] = [];
    let entries: Result["entries"][number][] = [];
    let [bytes, rows] = [0, 0];
    let index = 0;

    function* flush(): Generator<Result> {
      if (batches.length === 0) return;
      const products = consumer.produce(concatBatches(batches), bytes);
      [batches, bytes] = [[], 0];
      for (const [product, size] of products) {
        const result = resultOf({ ...product, entries, rows, timeColumns: decoder.timeColumns }, size);
        [entries, rows, decoder.timeColumns] = [[], 0, undefined];
        yield result;
      }
    }

    try {
      try {
        for (; index < blocks.length; index++) {
          for (const { batch, expandedBytes, entry } of decoder.decode(blocks[index])) {
            // Joining costs a copy, which only small batches repay.
            if (expandedBytes >= batchBytes / 2) yield* flush();
            batches.push(batch);
            if (entry) entries.push({ block: index, ...entry });
            bytes += expandedBytes;
            rows += batch.numRows;
            if (blocks.length === 1 || bytes >= batchBytes / 2 || rows >= batchRows / 2) yield* flush();
          }
        }
        release(blocks.flatMap(blockBuffers));
      } finally {
        yield* flush();
      }
    } catch (error) {
      yield failureOf(error, blocks, Math.min(index, blocks.length - 1));
    }
  };
}
