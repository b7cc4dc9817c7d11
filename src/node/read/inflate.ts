import type { Gunzip, Inflate } from "node:zlib";
import type { Decompressor, OpenOptions } from "../../framing/types.ts";

/** zlib runs beside the main thread but needs it after each chunk of output, so large inputs get large chunks. */
const MAX_CHUNK_BYTES = 4 * 2 ** 20;

/** Node's own zlib, which is several times as fast as the portable one. */
export const decompressors: OpenOptions["decompressors"] = {
  gzip: inflater("createGunzip"),
  zlib: inflater("createInflate"),
};

/** A zlib stream stops at padding, or at its first end, and drops the rest unseen. So each is started by hand. */
function inflater(create: "createGunzip" | "createInflate"): Decompressor {
  return async function* (chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    const zlib = await import("node:zlib");
    let stream: Gunzip | Inflate | undefined;
    try {
      for await (let rest of chunks) {
        while (rest.length > 0) {
          if (!stream) {
            const start = rest.findIndex((byte) => byte !== 0);
            if (start < 0) break;
            rest = rest.subarray(start);
            stream = zlib[create]({ chunkSize: Math.min(MAX_CHUNK_BYTES, 2 ** 16 + 4 * rest.length) });
          }
          const before = stream.bytesWritten;
          yield* pump(stream, rest);
          rest = rest.subarray(stream.bytesWritten - before);
          if (rest.length > 0) stream = void stream.destroy();
        }
      }
      if (stream) yield* pump(stream, null);
    } finally {
      stream?.destroy();
    }
  };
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
  // A cut-off archive is found only after the last write, so the end waits for the reading side.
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
