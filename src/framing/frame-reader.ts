import { signatureAt } from "../compression/codecs.ts";
import { MAX_SIGNATURE_BYTES } from "../compression/signatures.ts";
import { MAX_RECORD_BYTES } from "../limits.ts";
import { Action, checkStructure, Verdict, Walk } from "../schema/walk.ts";
import { WireType } from "../wire/cursor.ts";
import { FieldHeader, INCOMPLETE, MALFORMED } from "../wire/field-header.ts";
import { uint32BE, uint32LE } from "./bytes.ts";
import { ConfluentHeader } from "./confluent.ts";
import { isTfRecordHeader, TFRECORD_HEADER_BYTES, TFRECORD_TRAILER_BYTES } from "./tfrecord.ts";
import type { BlockOptions, DamageCause, ElementOptions } from "./types.ts";

/** The framings that give a length before each record. The frames of `elements` are a message's top-level fields. */
export type FrameKind = "delimited" | "tfrecord" | "u32be" | "u32le" | "grpc" | "elements";

export const GRPC_HEADER_BYTES = 5;
/** What `kcat` writes as the length of a null value. */
const NULL_LENGTH = 0xffffffff;

/** Reads the header of one frame at a time. */
export class FrameReader {
  readonly kind: FrameKind;
  /** The payload of the last frame. */
  start = 0;
  end = 0;
  role: ReturnType<ElementOptions["roleOf"]> = "element";
  readonly field = new FieldHeader();
  readonly #options: BlockOptions;
  readonly #confluent = new ConfluentHeader();
  /** Why the last frame was malformed: a reason, or a length past the limit. */
  #cause: string | number = "";

  constructor(kind: FrameKind, options: BlockOptions) {
    this.kind = kind;
    this.#options = options;
  }

  /** Returns where the frame at `at` ends, perhaps past `available`, or INCOMPLETE or MALFORMED. */
  read(data: Uint8Array, at: number, available: number): number {
    switch (this.kind) {
      case "delimited": {
        const start = this.field.varint(data, at, available);
        if (start >= 0) return this.#payload(start, this.field.value);
        return start === INCOMPLETE ? start : this.#malformed("The length prefix is not a varint.");
      }
      case "tfrecord": {
        if (at + TFRECORD_HEADER_BYTES > available) return INCOMPLETE;
        if (!isTfRecordHeader(data, at)) return this.#malformed("The TFRecord length does not match its checksum.");
        const end = this.#payload(at + TFRECORD_HEADER_BYTES, uint32LE(data, at) + uint32LE(data, at + 4) * 2 ** 32);
        return end < 0 ? end : end + TFRECORD_TRAILER_BYTES;
      }
      case "grpc":
        if (at < available && data[at] > 1) return this.#malformed("The gRPC compressed flag is neither 0 nor 1.");
        if (at + GRPC_HEADER_BYTES > available) return INCOMPLETE;
        return this.#payload(at + GRPC_HEADER_BYTES, uint32BE(data, at + 1));
      case "elements":
        return this.#topLevelField(data, at, available);
      default: {
        if (at + 4 > available) return INCOMPLETE;
        const length = this.kind === "u32be" ? uint32BE(data, at) : uint32LE(data, at);
        if (length !== NULL_LENGTH) return this.#payload(at + 4, length);
        if (this.#options.confluent) return this.#payload(at + 4, 0);
        return this.#malformed("The length is -1, which marks a tombstone only among records with Confluent headers.");
      }
    }
  }

  /** Why `read` returned MALFORMED. */
  get cause(): DamageCause {
    if (typeof this.#cause === "string") return { kind: "data", reason: this.#cause };
    return { kind: "limit", reason: `The record's length is ${this.#cause} bytes; the limit is ${MAX_RECORD_BYTES}.` };
  }

  /**
   * Whether the last frame holds what a frame should, as far as `available`. With no checksum, this is the only sign
   * that a length was wrong. Bytes that fail stay failed however many follow.
   */
  isSound(data: Uint8Array, available: number, maxFields?: number): boolean {
    if (!this.#holdsMessage(data)) {
      if (this.kind !== "grpc") return this.role !== "unknown";
      if (this.start === this.end || available < Math.min(this.end, this.start + MAX_SIGNATURE_BYTES)) return true;
      return signatureAt(data, this.start, this.end) !== null;
    }
    const start = this.#messageStart(data, available);
    if (start < 0) return start === INCOMPLETE && this.end > available;
    return checkStructure(data, start, this.end, available, maxFields) !== Verdict.MALFORMED;
  }

  /** Whether the last frame, which is sound and whole, also passes the caller's test. */
  isRecord(data: Uint8Array): boolean {
    if (!this.#holdsMessage(data)) return true;
    return this.#options.recordTest?.isRecord(data, this.#messageStart(data, this.end), this.end) ?? true;
  }

  /** Whether the last frame, which is sound and whole, is empty or holds a field of the caller's type. */
  hasKnownField(data: Uint8Array): boolean {
    if (!this.#holdsMessage(data)) return true;
    return this.#options.recordTest?.hasKnownField(data, this.#messageStart(data, this.end), this.end) ?? true;
  }

  #holdsMessage(data: Uint8Array): boolean {
    if (this.kind === "elements") return this.role === "element" && this.#options.elements?.messages === true;
    return this.kind !== "grpc" || data[this.start - GRPC_HEADER_BYTES] === 0;
  }

  #messageStart(data: Uint8Array, available: number): number {
    if (!this.#options.confluent || this.start === this.end) return this.start;
    return this.#confluent.read(data, this.start, Math.min(this.end, available));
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
    const held = this.role === "element" || this.role === "context";
    if (held && end - at > MAX_RECORD_BYTES) return this.#malformed(end - at);
    // The payload of a group is taken with both its tags, so that it walks as a run of fields.
    this.start = wireType === WireType.START_GROUP ? at : start;
    this.end = end;
    return end;
  }

  #payload(start: number, length: number): number {
    if (length > MAX_RECORD_BYTES) return this.#malformed(length);
    this.start = start;
    this.end = start + (length | 0);
    return this.end;
  }

  #malformed(cause: string | number): number {
    this.#cause = cause;
    return MALFORMED;
  }
}

const firstField = new Walk({ field: (): Action => Action.STOP });

function groupEnd(data: Uint8Array, start: number, available: number): number {
  if (firstField.run(null, data, start, Infinity, available) === Verdict.MALFORMED) return MALFORMED;
  return firstField.fieldEnd <= available ? firstField.fieldEnd : INCOMPLETE;
}
