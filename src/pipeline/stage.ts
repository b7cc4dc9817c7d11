/**
 * A stage is the costly part of a pass, which turns blocks of records into results. It keeps no state that its results
 * depend on, so any thread can take any task.
 */
import type { BatchData } from "../columns/batch.ts";
import type { Occurrence } from "../columns/occurrence.ts";
import { type ErrorData, toErrorData, WirecolError } from "../errors.ts";
import type { FormatName, FormatOptions, Piece } from "../formats/format.ts";
import type { Block } from "../framing/types.ts";
import { explainOutOfMemory } from "../out-of-memory.ts";
import type { PlanVariant } from "../plan/plan.ts";
import type { FeatureKind } from "../tensor/example-schema.ts";
import type { LedgerEntry } from "./counts.ts";
import type { JobOptions } from "./options.ts";

/** The first record, of those that one thread has read, in which a tf.Example feature has a certain kind. */
export interface FeatureUse {
  readonly name: string;
  /** Whether it is one of a SequenceExample's feature lists. */
  readonly sequence: boolean;
  /** `null` says only that the feature exists. */
  readonly kind: FeatureKind | null;
  readonly file: string | undefined;
  readonly record: number;
}

/** At most one batch's worth of a task. It has the product of its kind of stage, unless there were no rows. */
export interface Result {
  /** Each with the place of its block in the task. */
  readonly entries: readonly (LedgerEntry & { readonly block: number })[];
  /** The rows of a batch are counted in the first result that is made of it. */
  readonly rows?: number;
  /** About how much memory it holds, and how much of that is its product's. */
  readonly size: number;
  readonly productBytes: number;
  readonly batch?: BatchData;
  readonly piece?: Piece;
  readonly occurrence?: Occurrence;
  readonly features?: readonly FeatureUse[];
  /** The time columns that had a value that did not fit, and the form that would hold it. */
  readonly timeColumns?: FormatOptions["timeColumns"];
  /** Marks an empty result that follows the last row that the stage was to give. */
  readonly reachedLimit?: boolean;
  /** What ends the pass after this result. */
  readonly failure?: ErrorData & { readonly block: number };
}

/** A stage that gives rows stops after `maxRows` of them, which is by default the limit of its whole pass. */
export type Stage = (blocks: readonly Block[], maxRows?: number) => Iterable<Result>;

/** A stage as plain data, from which any thread can make it. */
export interface StageSpec {
  readonly product: "batches" | "occurrence" | "features" | { readonly format: FormatName };
  /** With a format: whether a batch too small for a piece of its own is handed on as it is, to be joined with others. */
  readonly leavesSmallBatches?: boolean;
  readonly options: JobOptions & { readonly batchBytes: number; readonly batchRows: number };
}

/** The work that one thread takes at a time: a block, or several small ones whose rows share a batch. */
export interface Task {
  readonly blocks: readonly Block[];
  /** The size of their records. */
  readonly bytes: number;
}

/** What another thread needs in order to compile the same decoder. */
export interface RemoteDecoder {
  readonly descriptorSet: Uint8Array;
  readonly message: string;
  readonly fields?: readonly string[];
  readonly rows?: string;
  readonly where?: string | readonly string[];
  readonly variant: PlanVariant;
}

/** What another thread needs in order to make the same stage. */
export interface RemoteStage {
  readonly decoder: RemoteDecoder;
  readonly spec: StageSpec;
}

/** Runs a stage on each task. Results and errors come in the order of the tasks, whoever ran them. */
export type Scheduler = <T extends Task>(
  tasks: AsyncIterator<T>,
  stage: Stage,
  remote: () => RemoteStage,
) => AsyncIterable<[T, Result]>;

/** Counted for every result, so that those with no product cannot pile up either. */
const RESULT_OVERHEAD = 2 ** 16;
/** What a reject takes beside the bytes of its record, however few those are. */
const REJECT_OVERHEAD = 1536;
/** A run of records ends at this many bad ones, and a result that has as many rejects is joined with no more. */
export const REJECTS_PER_RUN = 512;

export function resultOf(content: Omit<Result, "size" | "productBytes">, productBytes: number = 0): Result {
  let size = RESULT_OVERHEAD + productBytes;
  for (const { rejects } of content.entries) for (const { bytes } of rejects) size += REJECT_OVERHEAD + bytes.length;
  return { ...content, size, productBytes };
}

/** For each time column, the form that both ask for. A struct holds any time. */
export function widerTimes(a: Result["timeColumns"], b: Result["timeColumns"]): Result["timeColumns"] {
  if (!a || !b) return a ?? b;
  return { ...a, ...Object.fromEntries(Object.entries(b).filter(([path]) => a[path] !== "struct")) };
}

/** An error of ours as the last result of a task, placed in the block's file. Any other error is a bug, and goes on. */
export function failureOf(thrown: unknown, blocks: readonly Block[], block: number): Result {
  const error = explainOutOfMemory(thrown);
  if (!(error instanceof WirecolError)) throw error;
  const place = { file: blocks[block].file, ...error.place };
  return resultOf({ entries: [], failure: { ...toErrorData(error), place, block } });
}
