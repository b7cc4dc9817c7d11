/** Lets a codec be written as a parser that asks for its input, though the input is pushed. */
import { type Codec, CUT_OFF } from "./codec.ts";

/** Yields chunks of output, and `null` to wait for more input. */
export type Parsing<Result = void> = Generator<Uint8Array | null, Result, void>;

const EMPTY = new Uint8Array(0);

/** A parser's input. The bytes that it gives are valid until it is asked again. */
export class Feed {
  /** The chunk that was pushed last, and how much of it has been read. */
  chunk: Uint8Array = EMPTY;
  at = 0;
  /** Whether the parser waits at a place where the input may end. */
  mayEnd = true;
  #joined = EMPTY;

  /** Waits for the next byte and leaves it unread. */
  *peek(mayEnd: boolean = false): Parsing<number> {
    this.mayEnd = mayEnd;
    while (this.at === this.chunk.length) yield null;
    this.mayEnd = false;
    return this.chunk[this.at];
  }

  /** Waits for a byte, and reads as many as have arrived, up to `most`. */
  *some(most: number): Parsing<Uint8Array> {
    if (this.at === this.chunk.length) yield* this.peek();
    const bytes = this.chunk.subarray(this.at, Math.min(this.chunk.length, this.at + most));
    this.at += bytes.length;
    return bytes;
  }

  /** Reads `length` bytes in one piece. The caller has checked that they are few enough to hold. */
  *take(length: number): Parsing<Uint8Array> {
    if (this.at + length <= this.chunk.length) {
      this.at += length;
      return this.chunk.subarray(this.at - length, this.at);
    }
    if (this.#joined.length < length) this.#joined = new Uint8Array(Math.max(length, 2 * this.#joined.length));
    for (let filled = 0; filled < length; ) {
      const bytes = yield* this.some(length - filled);
      this.#joined.set(bytes, filled);
      filled += bytes.length;
    }
    return this.#joined.subarray(0, length);
  }

  *skip(length: number): Parsing {
    for (let left = length; left > 0; ) left -= (yield* this.some(left)).length;
  }

  /** Passes over zeros, among which the input may end after any `multiple` of them. Gives their number. */
  *skipZeros(multiple: number): Parsing<number> {
    let count = 0;
    while ((yield* this.peek(count % multiple === 0)) === 0) {
      for (const { chunk } = this; this.at < chunk.length && chunk[this.at] === 0; this.at++) count++;
    }
    return count;
  }

  *uintLE(size: number): Parsing<number> {
    return littleEndian(yield* this.take(size));
  }

  *uintBE(size: number): Parsing<number> {
    return (yield* this.take(size)).reduce((value, byte) => value * 256 + byte, 0);
  }
}

export function littleEndian(bytes: Uint8Array): number {
  return bytes.reduceRight((value, byte) => value * 256 + byte, 0);
}

export abstract class ParsingCodec implements Codec {
  readonly #feed = new Feed();
  #parsing: Parsing<never> | undefined;

  /** Reads members for ever. It throws on bad input, and may be abandoned at any yield. */
  protected abstract parse(feed: Feed): Parsing<never>;

  *push(chunk: Uint8Array): Generator<Uint8Array> {
    this.#feed.chunk = chunk;
    this.#feed.at = 0;
    this.#parsing ??= this.parse(this.#feed);
    for (let output = this.#parsing.next().value; output; output = this.#parsing.next().value) {
      if (output.length > 0) yield output;
    }
  }

  finish(): void {
    if (!this.#feed.mayEnd) throw new Error(CUT_OFF);
  }

  reset(): void {
    this.#parsing = undefined;
    this.#feed.mayEnd = true;
  }
}
