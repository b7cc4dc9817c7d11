import { COMPRESSIONS, decompress } from "../compression/codecs.ts";
import { WirecolError } from "../errors.ts";
import { detectCompression } from "./detect-compression.ts";
import { SourceStream } from "./source-stream.ts";
import type { ByteSource, ByteStream, OpenOptions } from "./types.ts";

const COMPRESSED_CHUNK_BYTES = 2 ** 18;
const CHOICES = ["auto", "none", ...COMPRESSIONS];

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
    const output = decompress(compression, chunksOf(stream), options.decompressors, { file: stream.file });
    return new SourceStream(output, options, { stream, compression });
  } catch (error) {
    await stream.close();
    throw error;
  }
}

async function* chunksOf(stream: ByteStream): AsyncGenerator<Uint8Array> {
  while (!stream.ended) {
    const chunk = new Uint8Array(COMPRESSED_CHUNK_BYTES);
    const length = await stream.read(chunk, 1);
    if (length > 0) yield chunk.subarray(0, length);
  }
}
