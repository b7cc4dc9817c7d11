// A worker of its own, so that it starts without loading the engine.
import { type MessagePort, parentPort } from "node:worker_threads";
import { decompress } from "../../compression/codecs.ts";
import { SourceStream } from "../../framing/source-stream.ts";
import { allocate } from "../memory.ts";
import { decompressors } from "../zlib.ts";
import { ChunkPort } from "./chunk-port.ts";
import type { CompressedInput } from "./messages.ts";

/** Each message wakes the main thread, so the small chunks of a codec are gathered. */
const CHUNK_BYTES = 2 ** 20;

(parentPort as MessagePort).on("message", ({ compression, port }: CompressedInput): void => {
  const channel = new ChunkPort(port);
  void channel.send(gathered(decompress(compression, channel.receive(), decompressors)));
});

async function* gathered(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const stream = new SourceStream(chunks, {});
  try {
    while (!stream.ended) {
      const chunk = allocate(CHUNK_BYTES);
      yield chunk.subarray(0, await stream.read(chunk, 1));
    }
  } finally {
    await stream.close();
  }
}
