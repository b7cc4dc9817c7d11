import type { MessagePort } from "node:worker_threads";
import { WirecolError } from "../../errors.ts";

/** A sender pauses while this much waits to be taken. It outlasts a task on the main thread. */
const MAX_UNTAKEN_BYTES = 4 * 2 ** 20;

/** Why chunks ended early. It is `isLimit` if that was no fault of the data. */
interface Failure {
  readonly reason: string;
  readonly isLimit: boolean;
}

/** A chunk, the end of the chunks, or how many bytes of the other side's have been taken. */
type Message = Uint8Array | { readonly failure?: Failure } | number;

/** One end of a channel that carries a stream of chunks each way, with no copy and in bounded memory. */
export class ChunkPort {
  readonly #port: MessagePort;
  readonly #arrived: Exclude<Message, number>[] = [];
  #untakenBytes = 0;
  #isClosed = false;
  #wakeSender = (): void => {};
  #wakeReceiver = (): void => {};

  constructor(port: MessagePort) {
    this.#port = port;
    port.on("message", (message: Message): void => {
      if (typeof message === "number") {
        this.#untakenBytes -= message;
        this.#wakeSender();
      } else {
        this.#arrived.push(message);
        this.#wakeReceiver();
      }
    });
    port.on("close", (): void => {
      this.#isClosed = true;
      this.#wakeSender();
      this.#wakeReceiver();
    });
    port.unref();
  }

  /** Gives away the buffer of each chunk, which must have it to itself. What `chunks` throws, the receiver throws. */
  async send(chunks: AsyncIterable<Uint8Array>): Promise<void> {
    let failure: Failure | undefined;
    try {
      for await (const chunk of chunks) {
        this.#untakenBytes += chunk.length;
        this.#port.postMessage(chunk satisfies Message, [chunk.buffer as ArrayBuffer]);
        while (this.#untakenBytes >= MAX_UNTAKEN_BYTES && !this.#isClosed) {
          await new Promise<void>((resolve) => {
            this.#wakeSender = resolve;
          });
        }
        if (this.#isClosed) return;
      }
    } catch (error) {
      failure = toFailure(error);
    }
    this.#port.postMessage({ failure } satisfies Message);
  }

  /** The chunks of the other side. Only while it waits for one does the port keep the process alive. */
  async *receive(): AsyncGenerator<Uint8Array> {
    for (;;) {
      const message = this.#arrived.shift();
      if (message instanceof Uint8Array) {
        this.#port.postMessage(message.length satisfies Message);
        yield message;
      } else if (message) {
        const { failure } = message;
        if (!failure) return;
        throw failure.isLimit ? new WirecolError("limit", failure.reason) : new Error(failure.reason);
      } else if (this.#isClosed) throw new WirecolError("limit", "The thread that decompresses the input died.");
      else await this.#waitForMessage();
    }
  }

  /** Ends both streams, on both sides. */
  close(): void {
    this.#port.close();
  }

  async #waitForMessage(): Promise<void> {
    this.#port.ref();
    await new Promise<void>((resolve) => {
      this.#wakeReceiver = resolve;
    });
    this.#port.unref();
  }
}

/** `decompress` words an error once on each side, so only what the codec said is sent. */
function toFailure(error: unknown): Failure {
  if (error instanceof WirecolError && error.kind === "limit") return { reason: error.reason, isLimit: true };
  const cause = error instanceof WirecolError ? (error.cause ?? error) : error;
  return { reason: cause instanceof Error ? cause.message : String(cause), isLimit: false };
}
