/**
 * Byte streams to records, with no schema.
 *
 *     const bytes = await openBytes(source, options);                  // open.ts: undoes any compression
 *     for await (const block of readBlocks(bytes, "tfrecord")) {       // blocks.ts: cheap and sequential
 *       const { records, damage } = unwrap(block);                     // unwrap.ts: on any thread
 *     }
 *
 * To try framings on the start of an input: `frameSample(await bytes.peek(n), framing)`, in sample.ts.
 * All offsets count bytes of the uncompressed input.
 */
import type { Compression, Decompressor } from "../compression/codecs.ts";
import type { RecordSpans } from "../records.ts";

/** Here `text` is read like `message`: making it binary takes a schema. */
export const FRAMINGS = [
  "message",
  "delimited",
  "tfrecord",
  "u32be",
  "u32le",
  "grpc",
  "base64",
  "hex",
  "text",
] as const;
export type Framing = (typeof FRAMINGS)[number];

/** A source that never keeps its reader waiting, such as a file. It fills blocks directly, which saves a copy. */
export interface ByteReader {
  /** Puts the next bytes at the start of `into` and says how many; 0 at the end. */
  readInto(into: Uint8Array): Promise<number>;
  /** How many bytes there are to read, if that is known. Only a hint, for sizing buffers and refusing early. */
  readonly size?: number;
  /** Called once, when no more will be read. */
  close?(): Promise<void>;
}

/** A chunk may be reused by its producer once the next is asked for. */
export type ByteSource =
  Uint8Array | ReadableStream<Uint8Array> | AsyncIterable<Uint8Array> | Iterable<Uint8Array> | ByteReader;

export interface OpenOptions {
  /** The input's name, for errors. */
  readonly file?: string;
  /** Default: `"auto"`, which goes by the content. */
  readonly compression?: Compression | "none" | "auto";
  /** Faster stand-ins for the portable ones. */
  readonly decompressors?: Partial<Record<Compression, Decompressor>>;
  /** Once it is aborted, reading throws its reason and the source is closed. */
  readonly signal?: AbortSignal;
}

/** The first bytes of an input. */
export interface Sample {
  readonly data: Uint8Array;
  /** Whether they are all of it. */
  readonly complete: boolean;
}

/** An input's uncompressed bytes. */
export interface ByteStream {
  readonly file?: string;
  readonly compression: Compression | null;
  /** Its length, where the source tells. Only a hint. */
  readonly size?: number;
  /** Whether a read has met the end. */
  readonly ended: boolean;
  /** Up to `length` bytes, which stay unread. Fewer, but at least `atLeast` (default 1), if a live source pauses. */
  peek(length: number, atLeast?: number): Promise<Sample>;
  /** Fills `into` and says how far. It stops short at the end, and past `atLeast` bytes if a live source pauses. */
  read(into: Uint8Array, atLeast: number): Promise<number>;
  close(): Promise<void>;
}

/** The start of a record's frame. */
export interface Boundary {
  readonly offset: number;
  readonly record: number;
  /** The line there, from 1, for `base64` and `hex`. */
  readonly line?: number;
}

/** Reads one message as a series of records: the occurrences of a top-level field, tags included. */
export interface ElementOptions {
  /** What to do with a top-level field: make it a record, gather it as context, pass over it, or count it as unknown. */
  roleOf(fieldNumber: number, wireType: number): "element" | "context" | "other" | "unknown";
  /** Whether the elements are messages, whose fields show when a length is wrong. */
  readonly messages?: boolean;
  /** Told of each top-level field that is not an element, once. It may throw. */
  onField?(fieldNumber: number, wireType: number, offset: number): void;
}

export interface BlockOptions {
  /** About how many bytes of input make a block. Default: 1 MiB. */
  readonly blockBytes?: number;
  /** With `"fail"`, the default, the first damaged frame ends the last block. With `"skip"`, reading goes on. */
  readonly onError?: "fail" | "skip";
  /** Says that the source starts at this boundary (some block's `end`) and not at the start of the input. */
  readonly from?: Boundary;
  /**
   * Keeps only the records whose frames start at `start` or later and before `end`, and stops reading there. Earlier
   * frames are walked but not handed on, so numbers stay right, and ranges that tile an input hold each record once.
   */
  readonly range?: { readonly start: number; readonly end: number };
  /** Each record starts with a Confluent header, and a 32-bit length of -1 stands for an empty one: a tombstone. */
  readonly confluent?: boolean;
  /** When skipping, a malformed record casts no doubt on its length. */
  readonly trustLengths?: boolean;
  /** A further test, of bounded cost, that bytes found after a damaged frame are a record. */
  readonly isRecord?: (data: Uint8Array, start: number, end: number) => boolean;
  /** For `message` framing only. */
  readonly elements?: ElementOptions;
  /** Gives the memory for a block's `data`, at least this long and not necessarily zeroed: a place for a pool. */
  readonly allocate?: (length: number) => Uint8Array;
}

/** Bytes that gave no record. They count as one record, and take a number. */
export interface Damage {
  /** Its place among the block's records, where the span is to be ignored. */
  readonly index: number;
  readonly kind: "data" | "limit";
  readonly reason: string;
  /** The range of the input that is lost. */
  readonly offset: number;
  readonly length: number;
  readonly line?: number;
  /** A copy of those bytes, up to `MAX_DAMAGE_BYTES`. */
  readonly bytes: Uint8Array;
}

/**
 * A run of records, as plain data that shares no memory with the source or with another block: send it with
 * `postMessage(block, blockBuffers(block))` (blocks.ts). Read its records through `unwrap`, which checks TFRecord
 * payloads and decodes lines of base64 and hex.
 */
export interface Block {
  readonly file?: string;
  readonly framing: Framing;
  readonly records: RecordSpans;
  /** For each record, the offset of its frame. */
  readonly frames: Float64Array;
  /** The number of the first record. */
  readonly firstRecord: number;
  /** The offset of `records.data[0]`; `null` if the records are not the input's own bytes. */
  readonly offset: number | null;
  /** The line of `records.data[0]`, for `base64` and `hex`. */
  readonly line?: number;
  /** Where the next block starts. */
  readonly end: Boundary;
  /** In order of `index`. */
  readonly damage: readonly Damage[];
  /** Present when the records are the elements of one message; `firstRecord` is then an index into their list. */
  readonly elements?: {
    /** Context fields, tags included: from `readBlocks` those of this block, from `openInput` all of them. */
    readonly context: Uint8Array;
    /** The size of the top-level fields that are not elements, and of the unknown ones among them. */
    readonly otherBytes: number;
    readonly unknownBytes: number;
  };
}

/** What `frameSample` makes of the start of an input: `unwrap`ped, up to the first damaged frame unless skipping. */
export interface FramedSample {
  /** The whole, sound records. */
  readonly records: RecordSpans;
  /** What there is of a record that runs past the end of an incomplete sample. */
  readonly partial: Uint8Array | null;
  readonly damage: readonly Damage[];
}
