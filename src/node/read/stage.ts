import { Batch, type BatchData } from "../../columns/batch.ts";
import { concatBatches } from "../../columns/concat.ts";
import { findOccurrence, type Occurrence, pruneBatch, pruneFields } from "../../columns/prune.ts";
import type { Field } from "../../columns/types.ts";
import { namedColumnsOf } from "../../decoder/run.ts";
import type { Decoder } from "../../decoder/types.ts";
import { WirecolError } from "../../errors.ts";
import { type FormatName, type FormatOptions, loadFormat, type Piece } from "../../formats/format.ts";
import { blockBuffers } from "../../framing/blocks.ts";
import type { Block } from "../../framing/types.ts";
import { decodeBlock } from "../../stream/decode-block.ts";
import { streamFields } from "../../stream/source-columns.ts";
import type { Counts, DecodeOptions, Reject } from "../../stream/types.ts";
import { buffersOf, free } from "../memory.ts";
import type { Sighting } from "./sightings.ts";

/** What is made of the decoded rows. */
export type Goal =
  | { readonly kind: "features" | "occurrence" | "batches" }
  | { readonly kind: "pieces"; readonly format: FormatName; readonly options: Omit<FormatOptions, "schema"> };

/** The part of a pass that can run on any thread, as plain data. */
export interface Stage {
  readonly goal: Goal;
  readonly decode: DecodeOptions & { readonly batchBytes: number; readonly batchRows: number };
  /** The columns to keep. Default: all. */
  readonly occurrence?: Occurrence;
}

/** What became of some records of a task's block. */
export interface Report {
  readonly block: number;
  readonly counts: Counts;
  readonly rejects: readonly Reject[];
}

/** At most one batch's worth of a task. It has the one product that the goal names, unless it has no rows to make it of. */
export interface Result {
  readonly reports: readonly Report[];
  /** About how much memory it holds. */
  readonly size: number;
  readonly sightings?: readonly Sighting[];
  readonly occurrence?: Occurrence;
  readonly batch?: BatchData;
  readonly piece?: Piece;
}

/** Works through a task's blocks, and frees them. */
export type TaskRunner = (blocks: readonly Block[]) => Generator<Result>;

type Product = Omit<Result, "reports" | "size">;

/** Counted for every result, so that those with no product cannot pile up either. */
const RESULT_OVERHEAD = 2 ** 16;

/** The columns that a stage hands on. */
export function stageFields(decoder: Decoder, decode: DecodeOptions, occurrence?: Occurrence): readonly Field[] {
  const fields = streamFields(decoder, decode);
  return occurrence ? pruneFields(fields, occurrence) : fields;
}

export async function prepareStage(decoder: Decoder, { goal, decode, occurrence }: Stage): Promise<TaskRunner> {
  if (goal.kind === "features") {
    const sight = (await import("./sightings.ts")).featureSighter(decoder, decode);
    return function* (blocks: readonly Block[]): Generator<Result> {
      for (const [index, block] of blocks.entries()) {
        const { sightings, counts } = sight(block);
        yield toResult(
          counts.map((part) => ({ block: index, counts: part, rejects: [] })),
          { sightings },
        );
      }
      free(taskBuffers(blocks));
    };
  }

  const fields = stageFields(decoder, decode, occurrence);
  const produce = await producer(goal, decoder, fields);
  return function* (blocks: readonly Block[]): Generator<Result> {
    let batches: Batch[] = [];
    let reports: Report[] = [];
    let [bytes, rows] = [0, 0];
    const flush = function* (): Generator<Result> {
      const [joined, reported] = [concatBatches(batches), reports];
      let untold = reported;
      [batches, reports, bytes, rows] = [[], [], 0, 0];
      try {
        for (const product of produce(joined)) {
          yield toResult(untold, product);
          untold = [];
        }
      } catch (error) {
        throw withFile(error, blocks[reported[0].block], blocks[reported[reported.length - 1].block]);
      }
    };
    try {
      for (const [index, block] of blocks.entries()) {
        for (const { batch, expandedBytes, counts, rejects } of decodeBlock(block, decoder, decode)) {
          batches.push(occurrence ? pruneBatch(batch, occurrence, fields) : batch);
          reports.push({ block: index, counts, rejects });
          bytes += expandedBytes;
          rows += batch.numRows;
          // Joining costs a copy, which only small batches repay.
          const joins = blocks.length > 1 && goal.kind !== "occurrence";
          if (!joins || bytes >= decode.batchBytes / 2 || rows >= decode.batchRows / 2) yield* flush();
        }
      }
    } catch (error) {
      if (batches.length > 0) yield* flush();
      throw error;
    }
    free(taskBuffers(blocks));
    if (batches.length > 0) yield* flush();
  };
}

/** The memory to transfer with a task. */
export function taskBuffers(blocks: readonly Block[]): ArrayBuffer[] {
  return [...new Set(blocks.flatMap(blockBuffers))];
}

/** The memory to transfer with a result. */
export function resultBuffers({ batch, piece }: Product): ArrayBuffer[] {
  return batch ? Batch.from(batch).buffers() : buffersOf(piece?.chunks ?? []);
}

/** A batch gives at least one product. */
async function producer(
  goal: Goal,
  decoder: Decoder,
  fields: readonly Field[],
): Promise<(batch: Batch) => Iterable<Product>> {
  const { schema } = decoder;
  const named = namedColumnsOf(decoder);
  if (goal.kind === "batches") return (batch) => [{ batch: batch.toData() }];
  const encode =
    goal.kind === "pieces" && (await (await loadFormat(goal.format)).encoder(fields, { ...goal.options, schema }));
  return function* (batch: Batch): Generator<Product> {
    if (batch.numRows === 0) return yield {};
    const spent = new Set(batch.buffers());
    if (!encode) yield { occurrence: findOccurrence(batch, (index) => named[index] ?? true) };
    else {
      for (const piece of encode(batch)) {
        // A piece may be made of the batch's own memory.
        for (const buffer of resultBuffers({ piece })) spent.delete(buffer);
        yield { piece };
      }
    }
    free([...spent]);
  };
}

function toResult(reports: readonly Report[], product: Product): Result {
  let size = RESULT_OVERHEAD;
  for (const buffer of resultBuffers(product)) size += buffer.byteLength;
  for (const { rejects } of reports) for (const { bytes } of rejects) size += 256 + bytes.length;
  return { ...product, reports, size };
}

/** A format knows nothing of files, so its errors get their file here. */
function withFile(error: unknown, first: Block, last: Block): unknown {
  if (!(error instanceof WirecolError)) return error;
  const file = first.file === last.file ? first.file : `between ${first.file} and ${last.file}`;
  return new WirecolError(error.kind, error.reason, { file, ...error.place }, { cause: error.cause });
}
