import type { Compression } from "../compression/codecs.ts";
import { isDataError, WirecolError } from "../errors.ts";
import { NO_BYTES } from "./bytes.ts";
import type { ByteReader, ByteSource, ByteStream, OpenOptions, Sample } from "./types.ts";

/** How long bytes from a live source wait for more to fill their block. */
const PATIENCE_MS = 20;
const CHUNK_BYTES = 2 ** 18;

interface Chunks {
  next(): PromiseLike<{ done?: boolean; value?: unknown }> | { done?: boolean; value?: unknown };
  close(): unknown;
}

/** Any source of bytes, read into buffers of the caller's. */
export class SourceStream implements ByteStream {
  readonly file?: string;
  readonly compression: Compression | null;
  readonly size?: number;
  /** Whether the source may pause. If it cannot, reads always fill their buffer, so blocks are reproducible. */
  readonly live: boolean;
  ended = false;
  readonly #source: Chunks | ByteReader;
  readonly #signal?: AbortSignal;
  /** The stream that this one decompresses. */
  readonly #inner?: SourceStream;
  /** Bytes that were peeked at, then what is left of the source's last chunk. */
  #peeked = NO_BYTES;
  #chunk = NO_BYTES;
  #pulling = false;
  #exhausted = false;
  #closed = false;
  /** Thrown once the bytes before it have been read. */
  failure?: { readonly error: unknown };
  /** How many bytes have been copied out of the source, peeked ones included. */
  #fetched = 0;
  #wake = (): void => {};
  readonly #onAbort = (): void => void this.close();

  constructor(source: ByteSource, options: OpenOptions, inner?: { stream: SourceStream; compression: Compression }) {
    this.file = options.file;
    this.compression = inner?.compression ?? null;
    this.#inner = inner?.stream;
    this.#signal = options.signal;
    this.#source = adapt(source);
    this.size = source instanceof Uint8Array ? source.length : "readInto" in source ? source.size : undefined;
    this.live = inner?.stream.live ?? !("readInto" in source || Symbol.iterator in source);
    this.#signal?.addEventListener("abort", this.#onAbort);
  }

  get position(): number {
    return this.#fetched - this.#peeked.length;
  }

  get storedPosition(): number {
    return (this.#inner ?? this).position;
  }

  async *chunks(): AsyncGenerator<Uint8Array> {
    while (!this.ended) {
      const chunk = new Uint8Array(Math.min(CHUNK_BYTES, (this.size ?? Infinity) + 4096));
      const length = await this.read(chunk, 1);
      if (length > 0) yield chunk.subarray(0, length);
    }
  }

  async peek(length: number, atLeast: number = 1): Promise<Sample> {
    if (this.#peeked.length < length && !this.#exhausted) {
      const { size = -1 } = this;
      const buffer = new Uint8Array(this.#peeked.length > size ? length : Math.min(length, size + 1));
      // A failure waits for the read that gets to it, so that what came before can still be looked at.
      this.#peeked = buffer.subarray(0, await this.#fill(buffer, atLeast));
      this.ended &&= this.#peeked.length === 0;
    }
    const complete = this.#exhausted && this.#peeked.length <= length;
    return { data: this.#peeked.subarray(0, length), complete };
  }

  async read(into: Uint8Array, atLeast: number): Promise<number> {
    const filled = await this.#fill(into, atLeast);
    if (this.failure && filled < Math.min(atLeast, into.length)) throw this.failure.error;
    return filled;
  }

  async #fill(into: Uint8Array, atLeast: number): Promise<number> {
    const source = this.#source;
    let filled = 0;
    let timer: ReturnType<typeof setTimeout> | undefined;
    let paused = false;
    try {
      for (;;) {
        this.#signal?.throwIfAborted();
        filled += this.#drain(into, filled);
        if (filled === into.length || (paused && filled >= atLeast)) return filled;
        if (this.failure) return filled;
        if (this.#exhausted || this.#closed) {
          this.ended = true;
          return filled;
        }
        if ("readInto" in source) {
          try {
            const count = await source.readInto(into.subarray(filled));
            this.#exhausted = count === 0;
            this.#fetched += count;
            filled += count;
          } catch (error) {
            if (!isDataError(error)) throw error;
            this.failure = { error };
          }
          continue;
        }
        if (this.live && filled >= atLeast) {
          timer ??= setTimeout(() => {
            paused = true;
            this.#wake();
          }, PATIENCE_MS);
        }
        await new Promise<void>((resolve) => {
          this.#wake = resolve;
          if (!this.#pulling) void this.#pull(source);
        });
      }
    } finally {
      clearTimeout(timer);
    }
  }

  async close(): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    this.#signal?.removeEventListener("abort", this.#onAbort);
    this.#wake();
    await this.#inner?.close();
    // A failure to close must not hide the reason for closing.
    const closing = (async (): Promise<unknown> => this.#source.close?.())().catch(() => {});
    // A generator that is waiting for data closes only once that has come.
    if (!this.#pulling) await closing;
  }

  #drain(into: Uint8Array, at: number): number {
    const peeked = Math.min(this.#peeked.length, into.length - at);
    if (peeked > 0) {
      into.set(this.#peeked.subarray(0, peeked), at);
      this.#peeked = this.#peeked.subarray(peeked);
    }
    const chunk = this.#chunk;
    const fresh = Math.min(chunk.length, into.length - at - peeked);
    const whole = fresh === chunk.length;
    into.set(whole ? chunk : chunk.subarray(0, fresh), at + peeked);
    this.#chunk = whole ? NO_BYTES : chunk.subarray(fresh);
    this.#fetched += fresh;
    return peeked + fresh;
  }

  async #pull(chunks: Chunks): Promise<void> {
    this.#pulling = true;
    try {
      const { done, value } = await chunks.next();
      if (done) this.#exhausted = true;
      else if (value instanceof Uint8Array) this.#chunk = value;
      else throw new WirecolError("argument", `The source must give Uint8Array chunks, but gave a ${typeof value}.`);
    } catch (error) {
      this.failure = { error };
    }
    this.#pulling = false;
    this.#wake();
  }
}

function adapt(source: ByteSource): Chunks | ByteReader {
  if (source instanceof Uint8Array) return adapt([source]);
  if (typeof source === "object" && source !== null) {
    if ("readInto" in source) return source;
    if ("getReader" in source) {
      const reader = source.getReader();
      return { next: () => reader.read(), close: () => reader.cancel().finally(() => reader.releaseLock()) };
    }
    if (Symbol.asyncIterator in source || Symbol.iterator in source) {
      const iterator = Symbol.asyncIterator in source ? source[Symbol.asyncIterator]() : source[Symbol.iterator]();
      const close = (): unknown => {
        // The iterator of a Node stream lets go of it only between chunks, which a quiet pipe never gets to.
        (source as { destroy?(): void }).destroy?.();
        return iterator.return?.();
      };
      return { next: () => iterator.next(), close };
    }
  }
  throw new WirecolError(
    "argument",
    "The source must be a ReadableStream, an iterable of Uint8Arrays or a Uint8Array.",
  );
}
