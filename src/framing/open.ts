import { WirecolError } from "../errors.ts";
import { CUT_OFF, loadUnpacker } from "./archive.ts";
import { detectCompression } from "./detect-compression.ts";
import { SourceStream } from "./source-stream.ts";
import type { ByteSource, ByteStream, Compression, Decompressor, OpenOptions } from "./types.ts";

const COMPRESSED_CHUNK_BYTES = 2 ** 18;
const CHOICES = ["auto", "none", "gzip", "zlib", "zstd"];

/** Opens a source and undoes its compression. The source is closed if this fails. */
export async function openBytes(source: ByteSource, options: OpenOptions = {}): Promise<ByteStream> {
  const stream = new SourceStream(source, options);
  try {
    const { compression: asked = "auto" } = options;
    if (!CHOICES.includes(asked)) {
      throw new WirecolError("argument", `There is no compression "${asked}". Choose from ${CHOICES.join(", ")}.`);
    }
    const compression = asked === "auto" ? await detectCompression(stream) : asked;
    if (compression === "none") return stream;
    const decompressor = options.decompressors?.[compression] ?? portableDecompressor(compression);
    return new SourceStream(decompress(stream, compression, decompressor), options, { stream, compression });
  } catch (error) {
    await stream.close();
    throw error;
  }
}

function portableDecompressor(compression: Compression): Decompressor {
  return async function* (chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    const unpacker = (await loadUnpacker(compression))();
    for await (const chunk of chunks) yield* unpacker.push(chunk);
    unpacker.finish();
  };
}

async function* decompress(
  stream: ByteStream,
  compression: Compression,
  decompressor: Decompressor,
): AsyncGenerator<Uint8Array> {
  let sourceFailure: { error: unknown } | undefined;
  async function* chunks(): AsyncGenerator<Uint8Array> {
    while (!stream.ended) {
      const chunk = new Uint8Array(COMPRESSED_CHUNK_BYTES);
      const length = await stream.read(chunk, 1).catch((error: unknown) => {
        sourceFailure = { error };
        throw error;
      });
      if (length > 0) yield chunk.subarray(0, length);
    }
  }
  try {
    yield* decompressor(chunks());
  } catch (error) {
    if (sourceFailure) throw sourceFailure.error;
    const place = { file: stream.file };
    if (error instanceof WirecolError) throw new WirecolError(error.kind, error.reason, place);
    const detail = error instanceof Error ? error.message : String(error);
    const fault = detail === CUT_OFF ? "is cut off" : `is corrupt: ${detail}`;
    throw new WirecolError("data", `The ${compression} data ${fault}.`, place, { cause: error });
  }
}
