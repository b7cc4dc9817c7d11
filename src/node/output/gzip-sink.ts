import { promisify } from "node:util";
import { constants, crc32, deflateRaw } from "node:zlib";
import type { Sink } from "./sink.ts";

/** The text is cut by size alone, so the file does not depend on how the rows came. */
const SLICE_BYTES = 2 ** 20;
/** How far back deflate can refer. */
const WINDOW_BYTES = 2 ** 15;
/** zlib's pool has four threads unless UV_THREADPOOL_SIZE says otherwise, and each should find another slice waiting. */
const DEFAULT_SLICES_AT_ONCE = 8;
/** RFC 1952: deflate, with no name, no time and an unknown system. */
const HEADER = Uint8Array.of(0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff);

const deflate = promisify(deflateRaw);

/**
 * Compresses slices side by side on zlib's pool. Each ends on a whole byte and is primed with the text before it, so
 * together they are one gzip member, which is all that some readers take.
 */
export class GzipSink implements Sink {
  storedBytes = 0;
  readonly #sink: Sink;
  readonly #slicesAtOnce: number;
  readonly #pending: Promise<Uint8Array>[] = [Promise.resolve(HEADER)];
  #slice = Buffer.allocUnsafe(SLICE_BYTES);
  #filled = 0;
  #dictionary: Uint8Array | undefined;
  #crc = 0;
  #length = 0;

  constructor(sink: Sink, threads: number | undefined) {
    this.#sink = sink;
    this.#slicesAtOnce = threads === 1 ? 1 : Math.max(threads ?? 0, DEFAULT_SLICES_AT_ONCE);
  }

  async write(chunks: readonly Uint8Array[]): Promise<void> {
    for (const chunk of chunks) {
      for (let at = 0; at < chunk.length; ) {
        const part = chunk.subarray(at, at + SLICE_BYTES - this.#filled);
        this.#slice.set(part, this.#filled);
        this.#filled += part.length;
        at += part.length;
        if (this.#filled === SLICE_BYTES) await this.#compress(constants.Z_SYNC_FLUSH);
      }
    }
  }

  async close(): Promise<void> {
    await this.#compress(constants.Z_FINISH);
    const trailer = Buffer.alloc(8);
    trailer.writeUInt32LE(this.#crc, 0);
    trailer.writeUInt32LE(this.#length % 2 ** 32, 4);
    this.#pending.push(Promise.resolve(trailer));
    await this.#drainTo(0);
    await this.#sink.close();
  }

  commit(): void {
    this.#sink.commit();
  }

  discard(): void {
    this.#sink.discard();
  }

  async #compress(finishFlush: number): Promise<void> {
    await this.#drainTo(this.#slicesAtOnce - 1);
    const text = this.#slice.subarray(0, this.#filled);
    const compressed = deflate(text, { dictionary: this.#dictionary, finishFlush, chunkSize: SLICE_BYTES / 2 });
    // Its failure is thrown when its turn comes, which is never if the job fails first.
    compressed.catch(() => {});
    this.#pending.push(compressed);
    if (text.length > 0) this.#crc = crc32(text, this.#crc);
    this.#length += text.length;
    this.#dictionary = text.subarray(-WINDOW_BYTES);
    [this.#slice, this.#filled] = [Buffer.allocUnsafe(SLICE_BYTES), 0];
  }

  async #drainTo(count: number): Promise<void> {
    while (this.#pending.length > count) {
      const bytes = await (this.#pending.shift() as Promise<Uint8Array>);
      this.storedBytes += bytes.length;
      await this.#sink.write([bytes]);
    }
  }
}
