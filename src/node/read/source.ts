import { closeSync, createReadStream, createWriteStream, openSync, readSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { addAbortSignal } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { ByteReader } from "../../framing/types.ts";
import { attempt, fileError } from "../files.ts";
import type { InputFile } from "../list-inputs.ts";
import { markTemporary, removeTemporary, uniqueName } from "../temporary.ts";

/** Reads a regular file straight into blocks. A read from the page cache is quicker than a trip to another thread. */
export class FileReader implements ByteReader {
  /** How many bytes have been read. */
  position = 0;
  readonly size: number | undefined;
  readonly #input: InputFile;
  #fd: number | undefined;

  constructor(input: InputFile) {
    this.#input = input;
    this.size = input.size ?? undefined;
    this.#fd = attempt("read", input.name, () => openSync(input.path as string, "r"));
  }

  async readInto(into: Uint8Array): Promise<number> {
    const fd = this.#fd;
    if (fd === undefined) return 0;
    const length = attempt("read", this.#input.name, () => readSync(fd, into, 0, into.length, this.position));
    this.position += length;
    return length;
  }

  async close(): Promise<void> {
    if (this.#fd !== undefined) closeSync(this.#fd);
    this.#fd = undefined;
  }
}

/** Reads standard input or a FIFO. Until {@link forget}, what was read can be read again by {@link replay}. */
export class PipeReader implements AsyncIterable<Uint8Array> {
  position = 0;
  readonly #name: string;
  readonly #chunks: AsyncIterator<Uint8Array>;
  #kept: Promise<IteratorResult<Uint8Array>>[] | undefined = [];

  /** Only `signal` closes the pipe, since a read may be waiting on it. */
  constructor({ name, path }: InputFile, signal: AbortSignal) {
    this.#name = name;
    const stream = path === null ? process.stdin : createReadStream(path, { highWaterMark: 2 ** 20 });
    this.#chunks = addAbortSignal(
      signal,
      stream.on("error", () => {}),
    )[Symbol.asyncIterator]();
  }

  [Symbol.asyncIterator](): AsyncIterator<Uint8Array> {
    return {
      next: () => {
        const next = this.#read();
        this.#kept?.push(next);
        return next;
      },
    };
  }

  forget(): void {
    this.#kept = undefined;
  }

  async *replay(): AsyncGenerator<Uint8Array> {
    for (;;) {
      const { done, value } = await (this.#kept?.shift() ?? this.#read());
      if (done) return;
      yield value;
    }
  }

  async #read(): Promise<IteratorResult<Uint8Array>> {
    try {
      const next = await this.#chunks.next();
      if (!next.done) this.position += next.value.length;
      return next;
    } catch (error) {
      throw fileError(error, "read", this.#name);
    }
  }
}

/** Copies a pipe to a temporary file, so that it can be read twice. The file goes when `signal` is aborted. */
export async function spool(input: InputFile, pipe: PipeReader, signal: AbortSignal): Promise<InputFile> {
  signal.throwIfAborted();
  const path = join(tmpdir(), `wirecol-${uniqueName()}.tmp`);
  markTemporary(path);
  signal.addEventListener("abort", () => removeTemporary(path));
  try {
    await pipeline(pipe.replay(), createWriteStream(path, { fd: openSync(path, "wx", 0o600) }));
  } catch (error) {
    throw fileError(error, "write", path);
  }
  return { ...input, path, size: statSync(path).size };
}
