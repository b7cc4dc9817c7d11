import type { ByteSource } from "../framing/types.ts";
import type { Input } from "../pipeline/job.ts";

/** A pipe whose start can be looked at before it is read. Its chunks must each have memory of their own. */
export class PipeInput implements Input {
  readonly name: string;
  readonly #pipe: AsyncGenerator<Uint8Array>;
  readonly #spool: (source: ByteSource) => Promise<Input>;
  /** The chunks that have come, and that `open` has yet to give. */
  readonly #kept: Uint8Array[] = [];
  /** A preview that has ended may still be waiting for a chunk, which the next reader must get. */
  #arrival: Promise<boolean> | undefined;
  #copy: Input | undefined;

  constructor(name: string, pipe: AsyncGenerator<Uint8Array>, spool: (source: ByteSource) => Promise<Input>) {
    [this.name, this.#pipe, this.#spool] = [name, pipe, spool];
  }

  get size(): number | null {
    return this.#copy ? this.#copy.size : null;
  }

  open(offset: number): ByteSource {
    return this.#copy?.open(offset) ?? this.#read();
  }

  async *preview(): AsyncGenerator<Uint8Array> {
    for (let index = 0; index < this.#kept.length || (await this.#awaitChunk()); index++) yield this.#kept[index];
  }

  async keep(): Promise<void> {
    this.#copy ??= await this.#spool(this.#read());
  }

  async *#read(): AsyncGenerator<Uint8Array> {
    try {
      while (this.#kept.length > 0 || (await this.#awaitChunk())) yield this.#kept.shift() as Uint8Array;
    } finally {
      // It may be waiting for data, and closes only once that has come.
      this.#pipe.return(undefined).catch(() => {});
    }
  }

  /** Whether one came. After the end or a failure, every call has the same outcome. */
  #awaitChunk(): Promise<boolean> {
    this.#arrival ??= this.#pipe.next().then(({ done, value }) => {
      if (done) return false;
      this.#kept.push(value);
      this.#arrival = undefined;
      return true;
    });
    return this.#arrival;
  }
}
