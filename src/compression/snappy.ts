import { maskedCrc32c } from "./checksum-module.ts";
import { hadoopBlocks, takeBlock } from "./hadoop.ts";
import { Lz77Decoder } from "./lz77.ts";
import { type Feed, littleEndian, type Parsing, ParsingCodec } from "./parsing-codec.ts";
import { has, SNAPPY_FRAMING_MAGIC, SNAPPY_JAVA_MAGIC } from "./signatures.ts";
import { decodeBlock, MAX_LENGTH_BYTES, openBlock, readLength } from "./snappy-block.ts";

/** The types of chunk in the framing format. The others below `firstSkippable` are reserved. */
const CHUNK = { compressed: 0, stored: 1, firstSkippable: 0x80, identifier: 0xff } as const;
const CHUNK_OUTPUT_BYTES = 2 ** 16;
/** The checksum, and a block that spends six bytes on each one, which is the most it can. */
const MAX_CHUNK_BYTES = 4 + MAX_LENGTH_BYTES + 6 * CHUNK_OUTPUT_BYTES;
/** The signature is followed by two version numbers. */
const JAVA_HEADER_BYTES = 16;
/** How much of a bare block is decoded at a time. */
const STEP_BYTES = 2 ** 16;

/** Snappy's framing format, the streams of snappy-java and Kafka, Hadoop's form, or else one bare block. */
export class SnappyCodec extends ParsingCodec {
  readonly #decoder = new Lz77Decoder("snappy");

  /** No bare block starts like the others: read as one, each would copy from before its own start. */
  protected *parse(feed: Feed): Parsing<never> {
    if ((yield* feed.peek(true)) === 0) return yield* this.#emptyOrHadoop(feed);
    const start: number[] = [];
    do start.push(yield* feed.uintLE(1));
    while (start.length < MAX_LENGTH_BYTES && start[start.length - 1] >= 0x80);
    for (const magic of [SNAPPY_FRAMING_MAGIC, SNAPPY_JAVA_MAGIC]) {
      const isAlike = (): boolean => start.every((byte, at) => byte === magic.charCodeAt(at));
      while (start.length < magic.length && isAlike()) start.push(yield* feed.uintLE(1));
      if (isAlike()) return yield* magic === SNAPPY_JAVA_MAGIC ? this.#javaBlocks(feed) : this.#chunks(feed);
    }
    return yield* this.#bareBlock(feed, Uint8Array.from(start));
  }

  /** A zero is the whole of an empty block, and the first byte of Hadoop's form. */
  *#emptyOrHadoop(feed: Feed): Parsing<never> {
    yield* feed.skip(1);
    yield* feed.peek(true);
    const decode = (block: Uint8Array, most: number): Uint8Array => decodeBlock(this.#decoder, block, most);
    return yield* hadoopBlocks(feed, decode, yield* feed.uintBE(3));
  }

  *#chunks(feed: Feed): Parsing<never> {
    for (;;) {
      const type = yield* feed.peek(true);
      if (type === CHUNK.identifier) {
        const identifier = yield* feed.take(SNAPPY_FRAMING_MAGIC.length);
        if (!has(identifier, 0, SNAPPY_FRAMING_MAGIC)) throw new Error("a stream identifier is invalid");
        continue;
      }
      const length = (yield* feed.uintLE(4)) >>> 8;
      if (type >= CHUNK.firstSkippable) {
        yield* feed.skip(length);
        continue;
      }
      if (type > CHUNK.stored) throw new Error("a chunk has a reserved type");
      const most = type === CHUNK.stored ? 4 + CHUNK_OUTPUT_BYTES : MAX_CHUNK_BYTES;
      if (length < 4 || length > most) throw new Error("a chunk has an invalid length");
      const chunk = yield* feed.take(length);
      const body = chunk.subarray(4);
      const output = type === CHUNK.stored ? body : decodeBlock(this.#decoder, body, CHUNK_OUTPUT_BYTES);
      if (maskedCrc32c(output) !== littleEndian(chunk.subarray(0, 4))) throw new Error("incorrect data check");
      yield output;
    }
  }

  /** Blocks, each after its length. In place of one, the header of another stream may follow. */
  *#javaBlocks(feed: Feed): Parsing<never> {
    yield* feed.skip(JAVA_HEADER_BYTES - SNAPPY_JAVA_MAGIC.length);
    for (;;) {
      if ((yield* feed.peek(true)) !== SNAPPY_JAVA_MAGIC.charCodeAt(0)) {
        yield decodeBlock(this.#decoder, yield* takeBlock(feed, yield* feed.uintBE(4)), Infinity);
      } else if (!has(yield* feed.take(JAVA_HEADER_BYTES), 0, SNAPPY_JAVA_MAGIC)) {
        throw new Error("a stream header is invalid");
      }
    }
  }

  /** Nothing but its own elements tells where a bare block ends, so they are decoded as they come. */
  *#bareBlock(feed: Feed, first: Uint8Array): Parsing<never> {
    const decoder = this.#decoder;
    const header = readLength(first);
    if (!header) throw new Error("a block is invalid");
    openBlock(decoder, header.length);
    for (let input: Uint8Array = first.subarray(header.start), end = 0; ; input = yield* feed.some(STEP_BYTES)) {
      const start = end;
      end = decoder.decode(input, 0, start, header.length);
      yield decoder.window(start, end);
      if (end === header.length) break;
    }
    if (decoder.pending === 0) yield* feed.peek(true);
    throw new Error("more bytes follow the block");
  }
}
