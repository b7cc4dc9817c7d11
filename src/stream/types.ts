/**
 * Framing and decoder together. `decodeStream` (decode-stream.ts) is this loop; threads share out its middle.
 *
 *     const check = new SchemaCheck(decoder, options);                    // schema-check.ts: one for all inputs
 *     const input = await openInput(source, decoder, options);            // input.ts
 *     try {
 *       for await (const block of input.blocks) {                         // cheap and sequential
 *         for (const decoded of decodeBlock(block, decoder, options)) {   // decode-block.ts: on any thread
 *           check.add(decoded.counts, input);                             // in order; throws on a wrong type
 *         }
 *       }
 *     } catch (error) {
 *       throw input.explain(error);
 *     }
 *     const warning = check.finish();                                     // throws too; else a string or undefined
 *
 * `streamFields(decoder, options)` (source-columns.ts) gives the batches' fields ahead of any data, and
 * `readContext(source, decoder, options)` (input.ts) is the first pass for {@link InputOptions.context}.
 */
import type { Batch } from "../columns/batch.ts";
import type { Compression } from "../compression/codecs.ts";
import type { OnError } from "../decoder/types.ts";
import type { ErrorPlace } from "../errors.ts";
import type { Block, BlockOptions, Framing, OpenOptions, Sample } from "../framing/types.ts";

/** How records become batches. Plain data, so it can cross threads. */
export interface DecodeOptions {
  /** Default: the decoder's own setting. */
  readonly onError?: OnError;
  /** Each record starts with a Confluent Schema Registry header. Adds `_schema_id`; tombstones give no row. */
  readonly confluent?: boolean;
  /** Adds `_file`, `_record` and `_offset`, the start of the record's frame. */
  readonly withSource?: boolean;
  /** A batch ends with the record that takes it past this expanded size. Default: 32 MiB. */
  readonly batchBytes?: number;
  /** The most records that go into a batch, and so the most rows unless `rows` is used. Default: 65,536. */
  readonly batchRows?: number;
}

export interface InputOptions extends OpenOptions, Omit<BlockOptions, "elements" | "isRecord"> {
  /** Default: `"auto"`. It must be named when `from` is given, and `compression` is then `"none"`. */
  readonly framing?: Framing | "auto";
  /**
   * What `readContext` gave for this input. It matters when `input.needsContext`: without it, no block is handed on
   * until all have been read.
   */
  readonly context?: Uint8Array;
}

export interface CheckOptions extends Pick<DecodeOptions, "confluent"> {
  /** Goes on when nearly all bytes are unknown to the schema, which is otherwise taken for a wrong message type. */
  readonly allowUnknown?: boolean;
}

/** An opened input. Running `blocks` to its end, or leaving a loop over it, closes the source. */
export interface Input {
  readonly file?: string;
  /** The framing that was named, or the one that `auto` took. */
  readonly framing: Framing;
  readonly compression: Compression | null;
  /** Whether it is one message, read by elements, whose rows depend on other top-level fields. */
  readonly needsContext: boolean;
  /** Its first bytes, kept for explaining errors. */
  readonly sample: Sample;
  readonly blocks: AsyncIterable<Block>;
  /** Adds to an error about this input's data the framing or message type that would fit. Others pass unchanged. */
  explain(error: unknown): unknown;
  /** For an input whose blocks will not be read. */
  close(): Promise<void>;
}

/** A record, or a damaged range, that was left out. */
export interface Reject {
  /** Always has `record` and `offset`, which is that of the fault. */
  readonly place: ErrorPlace;
  readonly reason: string;
  /** The range of the input that `bytes` came from: the record's payload, or all that a damaged frame lost. */
  readonly start: number;
  readonly length: number;
  /** A copy. Of a damaged range, at most `MAX_DAMAGE_BYTES`. */
  readonly bytes: Uint8Array;
}

/** Sums: `records` is `decoded + rejected + tombstones`. See `noCounts` and `addCounts` in counts.ts. */
export interface Counts {
  records: number;
  decoded: number;
  rejected: number;
  tombstones: number;
  rows: number;
  /** The size of the decoded records, without their frames, and how much of it the schema does not describe. */
  bytes: number;
  unknownBytes: number;
}

/** One batch of a block, with what was left out on the way. The batch may have no rows. */
export interface Decoded {
  /** Its `errors` are the rejects, with the numbers and offsets of the stream. */
  readonly batch: Batch;
  readonly expandedBytes: number;
  readonly rejects: readonly Reject[];
  readonly counts: Counts;
}

/** The options of `decodeStream`. */
export interface StreamOptions
  extends DecodeOptions,
    CheckOptions,
    Pick<InputOptions, "framing" | "file" | "compression" | "decompressors" | "signal"> {
  /** Told which framing was taken, before the first batch. */
  readonly onFraming?: (framing: Framing) => void;
  /** Told of each record that `onError: "skip"` leaves out, with its bytes. */
  readonly onReject?: (reject: Reject) => void;
  /** Told at the end if a tenth or more of the bytes were unknown to the schema. */
  readonly onWarning?: (message: string) => void;
}
