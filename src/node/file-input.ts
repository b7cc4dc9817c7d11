/** Files and pipes as the pipeline's inputs. */
import { closeSync, createReadStream, createWriteStream, fstatSync, openSync, readSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { addAbortSignal } from "node:stream";
import { pipeline } from "node:stream/promises";
import { WirecolError } from "../errors.ts";
import { SourceStream } from "../framing/source-stream.ts";
import type { ByteReader, ByteSource } from "../framing/types.ts";
import type { Input } from "../pipeline/job.ts";
import { attempt, fileError } from "./files.ts";
import type { InputFile } from "./list-inputs.ts";
import { PipeInput } from "./pipe-input.ts";
import { markTemporary, removeTemporary, uniqueName } from "./temporary.ts";

type RegularFile = Pick<InputFile, "name" | "modified"> & { readonly path: string | Buffer; readonly size: number };

/** Only `signal` closes a pipe, since a read may be waiting on it. */
export function toInput(file: InputFile, signal: AbortSignal): Input {
  const { name, path, size } = file;
  if (path === null || size === null) {
    return new PipeInput(name, readPipe(file, signal), (source) => spool(name, source, signal));
  }
  return regularInput({ ...file, path, size });
}

/** Copies a stream to a temporary file, which goes when `signal` is aborted. */
export async function spool(name: string, source: ByteSource, signal: AbortSignal): Promise<Input> {
  signal.throwIfAborted();
  const path = join(tmpdir(), `wirecol-${uniqueName()}.tmp`);
  markTemporary(path);
  signal.addEventListener("abort", () => removeTemporary(path));
  try {
    const chunks = new SourceStream(source, { signal }).chunks();
    await pipeline(chunks, createWriteStream(path, { fd: openSync(path, "wx", 0o600) }));
  } catch (error) {
    throw fileError(error, "write", path);
  }
  const { size, mtimeMs } = statSync(path);
  return regularInput({ name, path, size, modified: mtimeMs });
}

function regularInput(file: RegularFile): Input {
  return { name: file.name, size: file.size, open: (offset) => new FileReader(file, offset) };
}

/** Reads a regular file straight into blocks. A read from the page cache is quicker than a trip to another thread. */
class FileReader implements ByteReader {
  readonly size: number;
  readonly #file: RegularFile;
  #position: number;
  #fd: number | undefined;

  constructor(file: RegularFile, offset: number) {
    this.#file = file;
    this.#position = offset;
    this.size = file.size - offset;
    this.#fd = attempt("read", file.name, () => openSync(file.path, "r"));
  }

  async readInto(into: Uint8Array): Promise<number> {
    const fd = this.#fd;
    if (fd === undefined) return 0;
    const { name, size, modified } = this.#file;
    const length = attempt("read", name, () => readSync(fd, into, 0, into.length, this.#position));
    this.#position += length;
    // Checked after the read, so that the bytes are known to be those of the file that was listed.
    const now = attempt("read", name, () => fstatSync(fd));
    if (now.size === size && now.mtimeMs === modified) return length;
    const change = now.size === size ? "it was written to" : `its size went from ${size} to ${now.size} bytes`;
    throw new WirecolError("limit", `It changed during the job: ${change}. Run it again on a file that is complete.`, {
      file: name,
    });
  }

  async close(): Promise<void> {
    if (this.#fd !== undefined) closeSync(this.#fd);
    this.#fd = undefined;
  }
}

async function* readPipe({ name, path }: InputFile, signal: AbortSignal): AsyncGenerator<Uint8Array> {
  const stream = path === null ? process.stdin : createReadStream(path, { highWaterMark: 2 ** 20 });
  try {
    yield* addAbortSignal(
      signal,
      stream.on("error", () => {}),
    );
  } catch (error) {
    throw fileError(error, "read", name);
  }
}
