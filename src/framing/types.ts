/**
 * Byte streams to records, with no schema. All offsets count bytes of the uncompressed input.
 *
 *     for await (const block of readBlocks(bytes, "tfrecord")) {       // blocks.ts: cheap and sequential
 *       const { records, damage } = unwrap(block);                     // unwrap.ts: on any thread
 *     }
 */
import type { Advice } from "../advice.ts";
import type { Carried } from "../columns/carried.ts";
import type { Compression, Decompressor } from "../compression/codecs.ts";
import type { RecordSpans } from "../records.ts";
import type { FieldFraming, Framing } from "./names.ts";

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
  /** How many bytes have been read, and how many of the stored, perhaps compressed ones that took. */
  readonly position: number;
  readonly storedPosition: number;
  /** What reading will throw once it gets that far, if the source has failed already. */
  readonly failure?: { readonly error: unknown };
  /** Up to `length` bytes, which stay unread. Fewer, but at least `atLeast` (default 1), if a live source pauses. */
  peek(length: number, atLeast?: number): Promise<Sample>;
  /** Fills `into` and says how far. It stops short at the end, and past `atLeast` bytes if a live source pauses. */
  read(into: Uint8Array, atLeast: number): Promise<number>;
  /** The rest of the bytes as they come, each chunk in memory of its own. */
  chunks(): AsyncGenerator<Uint8Array>;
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
  /** Set if any field is an element. Those inside a field that is cut off then look the same, so none is sought there. */
  readonly isAnyField?: boolean;
  /** Set where the elements are whole records of this framing, which leaves out their tags and lengths. */
  readonly fieldFraming?: FieldFraming;
  /** Told of each top-level field that is not an element, once. It may throw. */
  onField?(fieldNumber: number, wireType: number, offset: number): void;
}

/** What the type of the records can say of bytes that are well formed. Both tests have a bounded cost. */
export interface RecordTest {
  /** Whether they hold a declared field. Junk that happens to parse seldom does. */
  hasKnownField(data: Uint8Array, start: number, end: number): boolean;
  /** Whether their first fields also have sound values, which is asked where records are looked for after damage. */
  isRecord(data: Uint8Array, start: number, end: number): boolean;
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
  /** Shown the sound records before the range, where they are top-level fields. */
  readonly onEarlier?: (data: Uint8Array, start: number, end: number) => void;
  /** Each record starts with a Confluent header, and a 32-bit length of -1 stands for an empty one: a tombstone. */
  readonly confluent?: boolean;
  /** Each record starts with a header of this size, before any Confluent header. */
  readonly skipBytes?: number;
  /** With `field:<n>`, any other top-level field is damage. */
  readonly onlyField?: boolean;
  /** Reads as release 0.1.0 did: no trailers, no tombstones without headers, and only gRPC's compressed records. */
  readonly lenient?: boolean;
  /** When skipping, a malformed record casts no doubt on its length. */
  readonly trustLengths?: boolean;
  /** Any run of zeros is read as empty records. */
  readonly zerosAreRecords?: boolean;
  /** A compressed file that is cut off ends with damage, and does not throw. */
  readonly skipsCutCompressed?: boolean;
  readonly recordTest?: RecordTest;
  /** For `message` framing only. */
  readonly elements?: ElementOptions;
  /** Gives the memory for a block's `data`, at least this long and not necessarily zeroed: a place for a pool. */
  readonly allocate?: (length: number) => Uint8Array;
  /** Takes back such memory that no block was made of. */
  readonly release?: (buffers: readonly ArrayBuffer[]) => void;
}

export interface DamageCause {
  readonly kind: "data" | "limit";
  readonly reason: string;
  readonly advice?: readonly Advice[];
  /** The input ends inside the frame. */
  readonly isCut?: boolean;
  /** The frame is sound, and its payload is not. */
  readonly inPayload?: boolean;
  /** The frame is a sound trailer, which says that its call failed. */
  readonly isFailedCall?: boolean;
  /** Nothing more of the input is read. */
  readonly endsInput?: boolean;
}

/** Bytes that gave no record. They count as one record, and take a number. */
export interface Damage extends DamageCause {
  /** Its place among the block's records, where the span is to be ignored. */
  readonly index: number;
  /** The range of the input that is lost. */
  readonly offset: number;
  readonly length: number;
  readonly line?: number;
  readonly column?: number;
  /** Those bytes, up to `MAX_DAMAGE_BYTES`. Only in a `FramedSample` can they be a view of the input. */
  readonly bytes: Uint8Array;
}

/**
 * A run of records, as plain data that shares no memory with the source or with another block: send it with
 * `postMessage(block, blockBuffers(block))` (block-memory.ts). Read its records through `expand`, which decompresses
 * them, and `unwrap`, which checks TFRecord payloads and decodes lines of base64 and hex.
 */
export interface Block {
  readonly file?: string;
  /** For a group of small files that are each one message, and so one record: their names. */
  readonly files?: readonly string[];
  readonly framing: Framing;
  /** Whether each record starts with a Confluent header. */
  readonly confluent: boolean;
  /** The size of a header that each record starts with, before that. */
  readonly skipBytes?: number;
  /** Present if records are compressed, with what they need `loadCodecs` to be given. */
  readonly compressions?: readonly Compression[];
  readonly records: RecordSpans;
  /** The indexes of the empty records that stand for a null. With Confluent headers, all empty ones do. */
  readonly tombstones?: readonly number[];
  /** For each record, the size of its payload in the input, where that is not the size of its span. */
  readonly sizes?: Int32Array;
  /** For each record, the offset of its frame. */
  readonly frames: Float64Array;
  /** The number of the first record. */
  readonly firstRecord: number;
  /** The offset of `records.data[0]`; `null` if the records are not the input's own bytes. */
  readonly offset: number | null;
  /** The line of `records.data[0]`, for `base64` and `hex`. */
  readonly line?: number;
  /** For each record its line, where the records are not the lines themselves. */
  readonly lines?: Float64Array;
  /** The stretch of the input that it accounts for. The next block starts at `end`. */
  readonly start: number;
  readonly end: Boundary;
  /** How much of that stretch is in no payload, damage or other field: lengths, checksums, line ends and comments. */
  readonly framingBytes: number;
  /** The size of the top-level fields that are no records, and how many lines are blank or spell a null. */
  readonly otherBytes?: number;
  readonly blankLines?: number;
  /** In order of `index`. */
  readonly damage: readonly Damage[];
  /** What a container's records carry. `columns` has holes for those that the selection does not use. */
  readonly carried?: Carried & {
    /** The row of the first record. */
    readonly firstRow: number;
    /** The memory behind the columns, beside that of the records. */
    readonly buffers: readonly ArrayBuffer[];
  };
  /** The records of other types that a container left out. They take no numbers and no offsets. */
  readonly others?: { readonly records: number; readonly bytes: number };
  /** Present when the records are the elements of one message; `firstRecord` is then an index into their list. */
  readonly elements?: {
    /** Context fields, tags included: from `readBlocks` those of this block, from a `Source` all of them. */
    readonly context: Uint8Array;
    /** The size of the unknown ones among the other top-level fields. */
    readonly unknownBytes: number;
  };
}

export interface PartialRecord {
  readonly data: Uint8Array;
  readonly length: number;
}

/** What `frameSample` makes of the start of an input: `unwrap`ped, up to the first damaged frame unless skipping. */
export interface FramedSample {
  /** The whole, sound records, without tombstones that have no header. */
  readonly records: RecordSpans;
  /** What there is of a record that runs past the end of the sample, and the length that it claims, if any. */
  readonly partial: PartialRecord | null;
  /** Set once its records have been decompressed. */
  readonly isExpanded?: boolean;
  /** The size of the trailers and control frames. */
  readonly controlBytes?: number;
  /** A complete sample that ends inside a frame has both damage and `partial`. */
  readonly damage: readonly Damage[];
}
