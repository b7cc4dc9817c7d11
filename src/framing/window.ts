import { WirecolError } from "../errors.ts";
import { HUGE_RECORD_BYTES, MAX_RECORD_BYTES } from "../limits.ts";
import { NO_BYTES } from "./bytes.ts";
import type { BlockOptions, ByteStream } from "./types.ts";

export const DEFAULT_BLOCK_BYTES = 2 ** 20;

/** The part of an input that is in memory. The bytes from `at` to `end` have not been framed yet. */
export class Window {
  data: Uint8Array = NO_BYTES;
  at = 0;
  end = 0;
  /** The offset of `data[0]`. */
  offset: number;
  /** Whether `end` is the end of the input. */
  ended = false;
  /** Set for a sample, whose `data` is never moved or refilled, so that views of it stay valid. */
  isFixed = false;
  readonly #origin: number;
  readonly #blockBytes: number;
  readonly #options: BlockOptions;

  constructor(options: BlockOptions) {
    const { from, blockBytes = DEFAULT_BLOCK_BYTES } = options;
    this.#origin = from?.offset ?? 0;
    this.offset = this.#origin;
    this.#blockBytes = blockBytes;
    this.#options = options;
  }

  /** Reads until `wanted` bytes are unframed or the input ends, and on to the end of the buffer if they come at once. */
  async fill(bytes: ByteStream, wanted: number): Promise<void> {
    while (this.end - this.at < wanted && !this.ended) {
      if (this.at > 0 || this.end === this.data.length) this.#move(bytes, this.#capacity(bytes, wanted));
      this.end += await bytes.read(this.data.subarray(this.end), 1);
      this.ended = bytes.ended;
    }
  }

  /** Gives away the framed bytes, in memory that the window will not touch again. */
  release(bytes: ByteStream, wanted: number): Uint8Array {
    const framed = this.data.subarray(0, this.at);
    // The trickle of a live source would otherwise take a whole buffer for every few bytes.
    if (framed.length < this.data.length / 8) return framed.slice();
    const rest = this.data.subarray(this.at, this.end);
    this.data = this.#allocate(bytes, this.ended ? rest.length : this.#capacity(bytes, wanted));
    this.data.set(rest);
    this.#rebase();
    return framed;
  }

  /** Memory follows the bytes that exist, never a length that is only claimed: it doubles as they arrive. */
  #capacity(bytes: ByteStream, wanted: number): number {
    const held = this.end - this.at;
    // One spare byte lets the same read meet the end.
    const left = (bytes.size ?? 0) + this.#origin - this.offset - this.at + 1;
    const sized = bytes.size !== undefined && left > held;
    // The last step goes past the limit, since one more copy at that size would double the peak of memory.
    const doubled = held > MAX_RECORD_BYTES / 3 ? Math.max(MAX_RECORD_BYTES, held) + this.#blockBytes : 2 * held;
    // Skipping looks past a record before it believes its length.
    const spare = wanted >= HUGE_RECORD_BYTES && this.#options.onError !== "skip" ? 1 : this.#blockBytes;
    const roomy = wanted > held + 1 ? wanted + spare : Infinity;
    const grown = sized && wanted <= left && roomy < Infinity ? roomy : Math.min(doubled, roomy);
    const capacity = Math.max(wanted > this.#blockBytes ? grown : 0, this.#blockBytes, held + 1);
    return Math.min(capacity, sized ? left : 2 ** 31 - 1);
  }

  #move(bytes: ByteStream, capacity: number): void {
    if (capacity === this.data.length) this.data.copyWithin(0, this.at, this.end);
    else {
      const old = this.data;
      this.data = this.#allocate(bytes, capacity);
      this.data.set(old.subarray(this.at, this.end));
      if (old.length > 0) this.#options.release?.([old.buffer as ArrayBuffer]);
    }
    this.#rebase();
  }

  #allocate({ file }: ByteStream, length: number): Uint8Array {
    try {
      return this.#options.allocate?.(length).subarray(0, length) ?? new Uint8Array(length);
    } catch (cause) {
      const reason = `There is not enough memory for a record or line of more than ${this.end - this.at} bytes.`;
      throw new WirecolError("limit", reason, { file, offset: this.offset + this.at }, { cause });
    }
  }

  #rebase(): void {
    this.offset += this.at;
    this.end -= this.at;
    this.at = 0;
  }
}
