import { signatureAt } from "../compression/codecs.ts";
import { MAX_SIGNATURE_BYTES } from "../compression/signatures.ts";
import { MAX_RECORD_BYTES } from "../limits.ts";
import { Action, checkStructure, Verdict, Walk } from "../schema/walk.ts";
import { WireType } from "../wire/cursor.ts";
import { FieldHeader, INCOMPLETE, MALFORMED } from "../wire/field-header.ts";
import { LF, uint32BE, uint32LE } from "./bytes.ts";
import { compressionOf, GRPC_HEADER_BYTES } from "./compressed.ts";
import { ConfluentHeader } from "./confluent.ts";
import { CONTROL_HEADER_BYTES, controlLength } from "./fstrm.ts";
import { isTfRecordHeader, TFRECORD_HEADER_BYTES, TFRECORD_TRAILER_BYTES } from "./tfrecord.ts";
import { isTrailerFlag, judgeTrailer, MAX_TRAILER_BYTES, mayStartTrailer } from "./trailers.ts";
import type { BlockOptions, DamageCause, ElementOptions } from "./types.ts";

/** The framings that give a length before each record. The frames of `elements` are a message's top-level fields. */
export type FrameKind =
  "delimited" | "delimited-newline" | "tfrecord" | "u32be" | "u32le" | "grpc" | "fstrm" | "elements";

/** What `kcat` writes as the length of a null value. */
const NULL_LENGTH = 0xffffffff;

const NO_LINE_FEED: DamageCause = { kind: "data", reason: "The record is not followed by a line feed." };

/** Reads the header of one frame at a time. */
export class FrameReader {
  readonly kind: FrameKind;
  /** The payload of the last frame. */
  start = 0;
  end = 0;
  role: ReturnType<ElementOptions["roleOf"]> | "tombstone" | "control" = "element";
  readonly field = new FieldHeader();
  readonly #options: BlockOptions;
  readonly #confluent = new ConfluentHeader();
  /** Why the last frame was malformed: a reason, or a length past the limit. */
  #cause: string | number | DamageCause = "";

  constructor(kind: FrameKind, options: BlockOptions) {
    this.kind = kind;
    this.#options = options;
  }

  /** Returns where the frame at `at` ends, perhaps past `available`, or INCOMPLETE or MALFORMED. */
  read(data: Uint8Array, at: number, available: number): number {
    switch (this.kind) {
      case "delimited":
        return this.#delimited(data, at, available);
      case "delimited-newline": {
        const end = this.#delimited(data, at, available);
        return end < 0 ? end : end + 1;
      }
      case "tfrecord": {
        if (at + TFRECORD_HEADER_BYTES > available) return INCOMPLETE;
        if (!isTfRecordHeader(data, at)) return this.#malformed("The TFRecord length does not match its checksum.");
        const end = this.#payload(at + TFRECORD_HEADER_BYTES, uint32LE(data, at) + uint32LE(data, at + 4) * 2 ** 32);
        return end < 0 ? end : end + TFRECORD_TRAILER_BYTES;
      }
      case "grpc":
        if (at < available && data[at] > 1) return this.#trailer(data, at, available);
        if (at + GRPC_HEADER_BYTES > available) return INCOMPLETE;
        return this.#payload(at + GRPC_HEADER_BYTES, uint32BE(data, at + 1));
      case "fstrm": {
        if (at + 4 > available) return INCOMPLETE;
        const length = uint32BE(data, at);
        return length > 0 ? this.#payload(at + 4, length) : this.#controlFrame(data, at, available);
      }
      case "elements":
        return this.#topLevelField(data, at, available);
      default: {
        if (at + 4 > available) return INCOMPLETE;
        const length = this.kind === "u32be" ? uint32BE(data, at) : uint32LE(data, at);
        if (length !== NULL_LENGTH) return this.#payload(at + 4, length);
        if (this.#options.confluent) return this.#payload(at + 4, 0);
        if (this.kind === "u32be" && !this.#options.lenient) return this.#payload(at + 4, 0, "tombstone");
        return this.#malformed("The length is -1, which marks no tombstone here.");
      }
    }
  }

  /** Why `read` returned MALFORMED. */
  get cause(): DamageCause {
    if (typeof this.#cause === "object") return this.#cause;
    if (typeof this.#cause === "string") return { kind: "data", reason: this.#cause };
    return { kind: "limit", reason: `The record's length is ${this.#cause} bytes; the limit is ${MAX_RECORD_BYTES}.` };
  }

  /** What is wrong with the last frame that shows only once it is whole. */
  faultOfWhole(data: Uint8Array): DamageCause | null {
    if (this.kind === "delimited-newline") return data[this.end] === LF ? null : NO_LINE_FEED;
    if (this.role !== "control" || this.kind !== "grpc") return null;
    return judgeTrailer(data[this.start - GRPC_HEADER_BYTES], data.subarray(this.start, this.end));
  }

  /**
   * Whether the last frame holds what a frame should, as far as `available`. With no checksum, this is the only sign
   * that a length was wrong. Bytes that fail stay failed however many follow.
   */
  isSound(data: Uint8Array, available: number, maxFields?: number): boolean {
    if (!this.#holdsMessage(data)) {
      if (this.kind !== "grpc" || this.role === "control") return this.role !== "unknown";
      if (this.start === this.end || available < Math.min(this.end, this.start + MAX_SIGNATURE_BYTES)) return true;
      return signatureAt(data, this.start, this.end) !== null;
    }
    const start = this.#messageStart(data, available);
    if (start === INCOMPLETE && this.end > available) return true;
    if (start >= 0 && checkStructure(data, start, this.end, available, maxFields) !== Verdict.MALFORMED) return true;
    return this.#mayBeCompressed(data, available);
  }

  /** Whether the last frame, which is sound and whole, also passes the caller's test. */
  isRecord(data: Uint8Array): boolean {
    if (this.kind === "delimited-newline" && data[this.end] !== LF) return false;
    if (!this.#holdsMessage(data) || this.#mayBeCompressed(data, this.end)) return true;
    return this.#options.recordTest?.isRecord(data, this.#messageStart(data, this.end), this.end) ?? true;
  }

  /** Whether the last frame, which is sound and whole, is empty or holds a field of the caller's type. */
  hasKnownField(data: Uint8Array): boolean {
    if (!this.#holdsMessage(data) || this.#mayBeCompressed(data, this.end)) return true;
    return this.#options.recordTest?.hasKnownField(data, this.#messageStart(data, this.end), this.end) ?? true;
  }

  #holdsMessage(data: Uint8Array): boolean {
    if (this.role !== "element") return false;
    if (this.kind === "elements") return this.#options.elements?.messages === true;
    return this.kind !== "grpc" || data[this.start - GRPC_HEADER_BYTES] === 0;
  }

  #messageStart(data: Uint8Array, available: number): number {
    const { confluent, skipBytes = 0 } = this.#options;
    if (this.start === this.end) return this.start;
    const [start, end] = [this.start + skipBytes, Math.min(this.end, available)];
    if (start > end) return INCOMPLETE;
    return confluent ? this.#confluent.read(data, start, end) : start;
  }

  /** Whether the last frame has a signature, or too little of it has arrived to tell. */
  #mayBeCompressed(data: Uint8Array, available: number): boolean {
    const { skipBytes = 0, lenient, elements } = this.#options;
    if (lenient || (this.kind === "elements" && !elements?.fieldFraming)) return false;
    if (available < Math.min(this.end, this.start + skipBytes + MAX_SIGNATURE_BYTES)) return true;
    return compressionOf(data, this.start, Math.min(this.end, available), skipBytes) !== null;
  }

  #delimited(data: Uint8Array, at: number, available: number): number {
    const start = this.field.varint(data, at, available);
    if (start >= 0) return this.#payload(start, this.field.value);
    return start === INCOMPLETE ? start : this.#malformed("The length prefix is not a varint.");
  }

  #trailer(data: Uint8Array, at: number, available: number): number {
    const start = at + GRPC_HEADER_BYTES;
    if (isTrailerFlag(data[at]) && !this.#options.lenient) {
      if (start >= available) return INCOMPLETE;
      const length = uint32BE(data, at + 1);
      if (length > 0 && length <= MAX_TRAILER_BYTES && mayStartTrailer(data[at], data[start]))
        return this.#payload(start, length, "control");
    }
    return this.#malformed("The gRPC compressed flag is neither 0 nor 1, and the frame is no trailer.");
  }

  #controlFrame(data: Uint8Array, at: number, available: number): number {
    if (at + CONTROL_HEADER_BYTES > available) return INCOMPLETE;
    const length = controlLength(data, at);
    return length > 0 ? this.#payload(at + 8, length, "control") : this.#malformed("The control frame is malformed.");
  }

  #topLevelField(data: Uint8Array, at: number, available: number): number {
    const { field } = this;
    let end = field.read(data, at, available);
    const { id, wireType, start } = field;
    if (end > Number.MAX_SAFE_INTEGER || (end >= 0 && wireType === WireType.END_GROUP)) end = MALFORMED;
    if (end >= 0 && wireType === WireType.START_GROUP) {
      end = groupEnd(data, at, available);
      if (end === INCOMPLETE && available - at > MAX_RECORD_BYTES) return this.#malformed(available - at);
    }
    if (end < 0) return end === INCOMPLETE ? end : this.#malformed("A top-level field is malformed.");
    this.role = (this.#options.elements as ElementOptions).roleOf(id, wireType);
    if (this.role === "other" && this.#options.onlyField) return this.#malformed(this.#otherField(id));
    const held = this.role === "element" || this.role === "context";
    if (held && end - at > MAX_RECORD_BYTES) return this.#malformed(end - at);
    // The payload of a group is taken with both its tags, so that it walks as a run of fields.
    this.start = wireType === WireType.START_GROUP ? at : start;
    this.end = end;
    return end;
  }

  #otherField(number: number): DamageCause {
    const framing = this.#options.elements?.fieldFraming as string;
    const advice = [{ purpose: "To leave out all other fields", options: { framing } }];
    return {
      kind: "data",
      reason: `A top-level field ${number} stands among the records, and is none of them.`,
      advice,
    };
  }

  #payload(start: number, length: number, role: FrameReader["role"] = "element"): number {
    if (length > MAX_RECORD_BYTES) return this.#malformed(length);
    this.role = role;
    this.start = start;
    this.end = start + (length | 0);
    return this.end;
  }

  #malformed(cause: string | number | DamageCause): number {
    this.#cause = cause;
    return MALFORMED;
  }
}

const firstField = new Walk({ field: (): Action => Action.STOP });

function groupEnd(data: Uint8Array, start: number, available: number): number {
  if (firstField.run(null, data, start, Infinity, available) === Verdict.MALFORMED) return MALFORMED;
  return firstField.fieldEnd <= available ? firstField.fieldEnd : INCOMPLETE;
}
