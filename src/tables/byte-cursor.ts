/** Reads stretches whose lengths come from an untrusted file. */
import { concatBytes } from "../bytes.ts";
import type { Codec } from "../compression/codec.ts";
import { Fault } from "../formats/fault.ts";
import { NO_BYTES } from "../framing/bytes.ts";
import { SourceStream } from "../framing/source-stream.ts";
import type { ByteStream } from "../framing/types.ts";
import { isAllocationFailure, outOfMemory } from "../out-of-memory.ts";
import type { ReaderInput } from "./types.ts";

export type Seekable = Awaited<ReturnType<ReaderInput["seekable"]>>;

/** The longest stretch. Positions in it fit in 32 bits. */
export const MAX_STRETCH_BYTES = 2 ** 31 - 1;
/** A claim of up to this size is believed. Past it, memory grows as the bytes arrive. */
const BELIEVED_BYTES = 2 ** 24;
const GROWTH = 8;
const WINDOW_BYTES = 2 ** 16;

export class CutOff extends Fault {
  constructor() {
    super("the input ends inside it");
  }
}

export class ByteCursor {
  position: number;
  readonly #stream: ByteStream;
  readonly #window = new Uint8Array(WINDOW_BYTES);
  #unread = NO_BYTES;
  #believed: number;

  constructor(stream: ByteStream, position = 0, size: number = stream.size ?? 0) {
    this.#stream = stream;
    this.position = position;
    this.#believed = Math.max(BELIEVED_BYTES, size);
  }

  async isAtEnd(): Promise<boolean> {
    if (this.#unread.length === 0) this.#unread = this.#window.subarray(0, await this.#stream.read(this.#window, 1));
    return this.#unread.length === 0;
  }

  /** The next bytes, in memory of their own. */
  async take(length: number): Promise<Uint8Array> {
    let bytes: Uint8Array = new Uint8Array(Math.min(length, this.#believed));
    await this.#fill(bytes);
    while (bytes.length < length) {
      const filled = bytes.length;
      bytes = grown(bytes, length);
      await this.#fill(bytes.subarray(filled));
    }
    this.#believed = Math.max(this.#believed, 2 * length);
    return bytes;
  }

  /** All that is left, or a little over `most` bytes of it. */
  async rest(most: number): Promise<Uint8Array> {
    const [chunks, end]: [Uint8Array[], number] = [[], this.position + most];
    while (this.position <= end && !(await this.isAtEnd())) chunks.push(await this.take(this.#unread.length));
    return concatBytes(chunks);
  }

  async skip(length: number): Promise<void> {
    const scratch = new Uint8Array(Math.min(length, 2 ** 20));
    for (let left = length; left > 0; left -= scratch.length) await this.#fill(scratch.subarray(0, left));
  }

  async #fill(into: Uint8Array): Promise<void> {
    for (let at = 0, count = 0; at < into.length; at += count, this.position += count) {
      if (this.#unread.length === 0 && into.length - at >= WINDOW_BYTES) {
        count = await this.#stream.read(into.subarray(at), into.length - at);
      } else {
        if (this.#unread.length === 0) await this.isAtEnd();
        count = Math.min(this.#unread.length, into.length - at);
        into.set(this.#unread.subarray(0, count), at);
        this.#unread = this.#unread.subarray(count);
      }
      if (count === 0) throw new CutOff();
    }
  }
}

/** Some bytes of a file, in memory of their own. */
export async function readAt(file: Seekable, offset: number, length: number): Promise<Uint8Array> {
  if (!(offset >= 0 && length >= 0 && length <= MAX_STRETCH_BYTES && offset + length <= file.size)) {
    throw new Fault(`it refers to ${length} bytes at byte ${offset}, and the file has ${file.size}`);
  }
  const stream = new SourceStream(file.open(offset), {});
  try {
    const bytes = new Uint8Array(length);
    if ((await stream.read(bytes, length)) < length) throw new CutOff();
    return bytes;
  } finally {
    await stream.close();
  }
}

/** Decompresses bytes that are said to give `size`. */
export function expand(codec: Codec, bytes: Uint8Array, size: number): Uint8Array {
  return expandWith(size, () => {
    let output: Uint8Array = new Uint8Array(Math.min(size, Math.max(BELIEVED_BYTES, 2 * GROWTH * bytes.length)));
    let filled = 0;
    codec.reset();
    for (const chunk of codec.push(bytes)) {
      if (filled + chunk.length > size) throw new Error("it is longer than declared");
      while (filled + chunk.length > output.length) output = grown(output, size);
      output.set(chunk, filled);
      filled += chunk.length;
    }
    codec.finish();
    return output.subarray(0, filled);
  });
}

/** Turns what a decompressor throws into a fault, and likewise output that does not have `size` bytes. */
export function expandWith(size: number, decompress: () => Uint8Array): Uint8Array {
  try {
    const output = decompress();
    if (output.length < size) throw new Error("it is shorter than declared");
    return output;
  } catch (error) {
    if (isAllocationFailure(error)) throw outOfMemory(error);
    throw new Fault(`it cannot be decompressed (${(error as Error).message})`);
  }
}

function grown(bytes: Uint8Array, most: number): Uint8Array {
  const larger = new Uint8Array(Math.min(most, GROWTH * bytes.length));
  larger.set(bytes);
  return larger;
}
