import type { Gunzip, Inflate } from "node:zlib";
import { CUT_OFF, TRAILING_BYTES } from "../compression/codec.ts";
import { type Compression, type Decompressor, decompress } from "../compression/codecs.ts";
import { mayStart } from "../compression/signatures.ts";

/** zlib runs beside the main thread but needs it after each chunk of output, so large inputs get large chunks. */
const MAX_CHUNK_BYTES = 4 * 2 ** 20;
/** How much compressed input is kept in case it has to be read again. */
const MAX_REPLAY_BYTES = 8 * 2 ** 20;

/** Node's own zlib, which is several times as fast as the portable one. */
export const decompressors: Partial<Record<Compression, Decompressor>> = {
  gzip: withReplay("gzip", inflater("gzip")),
  zlib: withReplay("zlib", inflater("zlib")),
};

/**
 * On corrupt input Node's zlib discards the chunk of output that it was filling, which for a small input is all of it.
 * The portable codec then reads the input again and yields what is missing. Past `MAX_REPLAY_BYTES` that chunk is lost.
 */
function withReplay(compression: Compression, inflate: Decompressor): Decompressor {
  return async function* (chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    const kept: Uint8Array[] = [];
    let read = 0;
    let yielded = 0;
    async function* keeping(): AsyncGenerator<Uint8Array> {
      for await (const chunk of chunks) {
        read += chunk.length;
        if (read <= MAX_REPLAY_BYTES) kept.push(chunk);
        else kept.length = 0;
        yield chunk;
      }
    }
    try {
      for await (const output of inflate(keeping())) {
        yielded += output.length;
        yield output;
      }
    } catch (error) {
      if ((error as NodeJS.ErrnoException | undefined)?.code !== "Z_DATA_ERROR") throw error;
      try {
        for await (const output of decompress(compression, kept)) {
          if (output.length > yielded) yield output.subarray(yielded);
          yielded = Math.max(0, yielded - output.length);
        }
      } catch (worded) {
        // The caller words it too.
        throw (worded as Error).cause ?? worded;
      }
      throw error;
    }
  };
}

/** Node's streams stop at padding or at the end of a zlib member, and ignore the rest, so a new one is started there. */
function inflater(format: "gzip" | "zlib"): Decompressor {
  return async function* (chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    const zlib = await import("node:zlib");
    const create = format === "gzip" ? zlib.createGunzip : zlib.createInflate;
    let stream: Gunzip | Inflate | undefined;
    let hasMember = false;
    let lastByte = 0;
    try {
      for await (let rest of chunks) {
        lastByte = rest.at(-1) ?? lastByte;
        while (rest.length > 0) {
          if (!stream) {
            const start = rest.findIndex((byte) => byte !== 0);
            if (start < 0) break;
            rest = rest.subarray(start);
            if (hasMember && !mayStart(format, rest[0])) throw new Error(TRAILING_BYTES);
            hasMember = true;
            stream = create({ chunkSize: Math.min(MAX_CHUNK_BYTES, 2 ** 16 + 4 * rest.length) });
          }
          const before = stream.bytesWritten;
          yield* pump(stream, rest);
          rest = rest.subarray(stream.bytesWritten - before);
          if (rest.length > 0) stream = void stream.destroy();
        }
      }
      if (stream && format === "gzip" && !mayStart(format, lastByte)) await checkGzipEnd(stream);
      else if (stream) yield* pump(stream, null);
    } finally {
      stream?.destroy();
    }
  };
}

/**
 * Node goes on to the next gzip member by itself, and judges its header only after two bytes, so it would call one stray
 * byte a member that is cut off. A zero tells the two apart. After a whole member, it is left unread as padding.
 */
async function checkGzipEnd(stream: Gunzip): Promise<void> {
  const before = stream.bytesWritten;
  try {
    for await (const _ of pump(stream, Uint8Array.of(0)));
  } catch (error) {
    throw new Error((error as Error).message === "incorrect header check" ? TRAILING_BYTES : CUT_OFF);
  }
  if (stream.bytesWritten > before) throw new Error(CUT_OFF);
}

/** Writes a chunk, or with `null` the end, and yields all that comes of it. */
async function* pump(stream: Gunzip | Inflate, chunk: Uint8Array | null): AsyncGenerator<Uint8Array> {
  let done = false;
  let wake = (): void => {};
  const notify = (): void => wake();
  const finish = (): void => {
    done = true;
    wake();
  };
  stream.removeAllListeners("error").on("error", notify).on("readable", notify);
  // Cut-off data is found only after the last write, so the end waits for the reading side.
  if (chunk) stream.write(chunk, finish);
  else stream.once("end", finish).end();
  for (;;) {
    const output: Uint8Array | null = stream.read();
    if (output) yield output;
    else if (stream.errored) throw stream.errored;
    else if (done || (!chunk && stream.readableEnded)) break;
    else
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
  }
  stream.off("readable", notify);
}
