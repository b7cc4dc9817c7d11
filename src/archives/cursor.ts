import { CUT_OFF } from "../compression/codec.ts";
import { WirecolError } from "../errors.ts";
import { NO_BYTES } from "../framing/bytes.ts";
import type { ByteStream } from "../framing/types.ts";
import type { ArchiveFormat } from "./types.ts";

/** How much is read at a time, which is also the size up to which a member is handed on in one piece. */
export const BUFFER_BYTES = 2 ** 20;

/** Reads an archive through one buffer, in which the bytes from `at` to `end` are unread. */
export class Cursor {
  data = NO_BYTES;
  at = 0;
  end = 0;
  /** The offset of `data[0]`. */
  #offset: number;
  /** Whoever reads on after a failure must meet it too. */
  #failure: { readonly error: unknown } | undefined;
  readonly #bytes: ByteStream;
  readonly #format: ArchiveFormat;
  readonly #bufferBytes: number;

  /** `bytes` start at `offset`. */
  constructor(bytes: ByteStream, format: ArchiveFormat, offset: number = 0, bufferBytes: number = BUFFER_BYTES) {
    [this.#bytes, this.#format, this.#offset] = [bytes, format, offset];
    this.#bufferBytes = Math.min(bufferBytes, (bytes.size ?? Infinity) + 1);
  }

  get position(): number {
    return this.#offset + this.at;
  }

  get available(): number {
    return this.end - this.at;
  }

  /** Says whether so many bytes are there. The caller has checked that they are few enough to hold. */
  async has(length: number): Promise<boolean> {
    if (this.#failure) throw this.#failure.error;
    if (this.available >= length) return true;
    const old = this.data;
    if (old.length < length) this.data = new Uint8Array(Math.max(length, this.#bufferBytes));
    this.data.set(old.subarray(this.at, this.end));
    [this.#offset, this.end, this.at] = [this.position, this.available, 0];
    try {
      while (this.end < length && !this.#bytes.ended)
        this.end += await this.#bytes.read(this.data.subarray(this.end), 1);
    } catch (error) {
      this.#failure = { error };
      throw error;
    }
    return this.end >= length;
  }

  /** `where` follows "is cut off" in the error. */
  async need(length: number, where: string): Promise<void> {
    if (!(await this.has(length))) throw this.cutOff(where);
  }

  /** Moves past bytes that are available. They stay valid until more are asked for. */
  take(length: number): Uint8Array {
    this.at += length;
    return this.data.subarray(this.at - length, this.at);
  }

  async *chunks(length: number, where: string): AsyncGenerator<Uint8Array> {
    for (let left = length; left > 0; ) {
      await this.need(1, where);
      const chunk = this.take(Math.min(left, this.available));
      left -= chunk.length;
      yield chunk;
    }
  }

  skip(length: number, where: string): Promise<void> {
    return drain(this.chunks(length, where));
  }

  /** Moves past zeros, and says whether anything follows them. */
  async skipZeros(): Promise<boolean> {
    while (await this.has(1)) {
      while (this.at < this.end && this.data[this.at] === 0) this.at++;
      if (this.at < this.end) return true;
    }
    return false;
  }

  cutOff(where: string): WirecolError {
    const reason = `The ${this.#format} archive is cut off ${where}.`;
    const place = { file: this.#bytes.file, offset: this.#offset + this.end };
    const error = new WirecolError("data", reason, place, { cause: new Error(CUT_OFF) });
    this.#failure = { error };
    return error;
  }

  /** `what` follows "is damaged:". */
  damaged(what: string, offset: number = this.position): WirecolError {
    const reason = `The ${this.#format} archive is damaged: ${what}.`;
    return new WirecolError("data", reason, { file: this.#bytes.file, offset });
  }

  close(): Promise<void> {
    return this.#bytes.close();
  }
}

export async function drain(chunks: AsyncIterator<Uint8Array>): Promise<void> {
  while (!(await chunks.next()).done);
}
