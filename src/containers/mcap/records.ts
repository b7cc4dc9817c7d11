/** The records of MCAP: an opcode, a length of 64 bits, and fields in little-endian order. */
import { Fault } from "../../formats/fault.ts";
import { uint64LE } from "../../framing/bytes.ts";

export const MAGIC: Uint8Array = Uint8Array.of(0x89, 0x4d, 0x43, 0x41, 0x50, 0x30, 0x0d, 0x0a);
export const HEADER_BYTES = 9;
/** A footer with its header. Its last four bytes are the summary's checksum. */
export const FOOTER_BYTES = HEADER_BYTES + 20;
/** A message's channel, sequence number and two times. */
export const MESSAGE_FIELD_BYTES = 22;

export const Op = { FOOTER: 2, SCHEMA: 3, CHANNEL: 4, MESSAGE: 5, CHUNK: 6, STATISTICS: 11, DATA_END: 15 } as const;

export function isMagic(bytes: Uint8Array): boolean {
  return bytes.length === MAGIC.length && MAGIC.every((byte, index) => bytes[index] === byte);
}

/** Where the record at `at` ends, which may be past the data; Infinity if its header does. */
export function endOfRecord(data: Uint8Array, at: number): number {
  return at + HEADER_BYTES > data.length ? Infinity : at + HEADER_BYTES + uint64LE(data, at + 1);
}

/** Reads the fields of one record in turn. Later versions may add more, so what is left over is no fault. */
export class Fields {
  readonly #data: Uint8Array;
  #at = 0;

  constructor(content: Uint8Array) {
    this.#data = content;
  }

  get isAtEnd(): boolean {
    return this.#at === this.#data.length;
  }

  bytes(length: number): Uint8Array {
    if (length > this.#data.length - this.#at) throw new Fault("a field runs past the end of its record");
    this.#at += length;
    return this.#data.subarray(this.#at - length, this.#at);
  }

  uint(size: 2 | 4 | 8): number {
    return this.bytes(size).reduceRight((value, byte) => value * 256 + byte, 0);
  }

  /** Bytes after their length. */
  sized(): Uint8Array {
    return this.bytes(this.uint(4));
  }

  string(): string {
    return new TextDecoder().decode(this.sized());
  }
}
