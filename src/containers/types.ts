/**
 * A container is an input whose records are not stretches of its own bytes, such as a table's column or an MCAP file.
 * Its reader hands over runs of binary records, and the pipeline makes blocks of them. Offsets in such an input count
 * the bytes of its records, laid end to end, as those of a compressed file count uncompressed bytes.
 */
import type { DescMessage } from "@bufbuild/protobuf";
import type { Carried, CarriedLayout } from "../columns/carried.ts";
import type { RecordSpans } from "../records.ts";
import type { Schema } from "../schema/schema.ts";
import type { BadRow, ReaderInput } from "../tables/types.ts";

export interface RecordType {
  readonly schema: Schema;
  readonly message: DescMessage;
}

export interface ContainerOptions {
  /** About how many bytes of records make a run. */
  readonly blockBytes: number;
  /** The job's type, once it is settled. A container of several types gives only the records of this one. */
  readonly type?: RecordType;
  /** The column of a table that holds the records. */
  readonly column?: string;
  /** How its text spells them, if the user has said. */
  readonly spelling?: "base64" | "hex";
  /** What the job's first input carries. Another must carry the same, or is refused. */
  readonly carried?: CarriedLayout;
  readonly allowUnknown?: boolean;
}

/** What is wrong with the input as a whole is thrown as a `data` error, here or from `runs`. */
export type ContainerOpener = (input: ReaderInput, options: ContainerOptions) => Promise<Container>;

export interface Container {
  readonly carried?: CarriedLayout;
  /** For a container with schemas of its own: the types that it holds, and under which names, such as topics. */
  contents?(): Promise<readonly Content[]>;
  /** What the records were found in, as in "the column payload of a CSV file". Default: the container's name. */
  describe?(): string;
  /** They carry the columns with these indexes. Where they end depends on the input, these and `blockBytes` alone. */
  runs(columns?: readonly number[]): AsyncGenerator<RecordRun>;
}

export interface Content {
  readonly name: string;
  /** As the container names it, even if it is no protobuf. */
  readonly typeName: string;
  readonly encoding: string;
  /** Absent where the records are no protobuf. It throws if the schema is unusable. */
  readonly type?: () => RecordType;
  /** How many records it has, if the container says. */
  readonly records?: number;
}

/** It owns its memory. */
export interface RecordRun {
  readonly records: RecordSpans;
  readonly carried?: Carried;
  /** In a text format, the line on which each record starts, from 1. */
  readonly lines?: Float64Array;
  /** In order. Each takes the place of a record, which is empty. */
  readonly bad: readonly BadRow[];
  /** The records of other types that were left out since the last run, and their size. */
  readonly others?: { readonly records: number; readonly bytes: number };
}
