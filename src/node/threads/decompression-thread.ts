import { MessageChannel, Worker } from "node:worker_threads";
import type { Compression, Decompressor } from "../../compression/codecs.ts";
import { COMPRESSIONS } from "../../compression/names.ts";
import { free } from "../memory.ts";
import { ChunkPort } from "./chunk-port.ts";
import type { CompressedInput } from "./messages.ts";

/** Decompresses a job's compressed files a few megabytes ahead of the reading thread. It starts with the first of them. */
export class DecompressionThread {
  /** They give away the chunks that they are handed, each of which must have its buffer to itself. */
  readonly decompressors: Partial<Record<Compression, Decompressor>> = {};
  readonly #script: URL;
  #worker: Worker | undefined;
  #hasExited = false;

  constructor(script: URL) {
    this.#script = script;
    for (const name of COMPRESSIONS) this.decompressors[name] = (chunks) => this.#decompress(name, chunks);
  }

  close(): void {
    void this.#worker?.terminate();
  }

  #start(): Worker {
    const worker = new Worker(this.#script, { execArgv: [] });
    worker.on("error", () => {});
    worker.on("exit", () => {
      this.#hasExited = true;
    });
    worker.unref();
    return worker;
  }

  async *#decompress(compression: Compression, chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    this.#worker ??= this.#start();
    const { port1, port2: port } = new MessageChannel();
    // A closed port is how the death of the worker is reported. One that is sent after that would stay open.
    if (this.#hasExited) port.close();
    else this.#worker.postMessage({ compression, port } satisfies CompressedInput, [port]);
    const channel = new ChunkPort(port1);
    void channel.send(chunks);
    try {
      for await (const chunk of channel.receive()) {
        yield chunk;
        free([chunk.buffer as ArrayBuffer]);
      }
    } finally {
      channel.close();
    }
  }
}
