/** A bzip2 stream is a header, blocks that are not aligned to bytes, and a checksum of their checksums. */
import { WirecolError } from "../errors.ts";
import { BlockExpander } from "./bzip2-expander.ts";
import { BitReader, SymbolDecoder } from "./bzip2-symbols.ts";
import { TRAILING_BYTES } from "./codec.ts";
import { type Feed, type Parsing, ParsingCodec } from "./parsing-codec.ts";

/** "BZh", which a digit follows. */
const STREAM_MAGIC = 0x425a68;
const BLOCK_MAGIC = 0x314159265359;
const END_MAGIC = 0x177245385090;
/** The digit says how many times this a block may hold. */
const BLOCK_UNIT = 100_000;

export class Bzip2Codec extends ParsingCodec {
  readonly #symbols = new SymbolDecoder();
  readonly #expander = new BlockExpander();

  protected *parse(feed: Feed): Parsing<never> {
    yield* feed.peek(true);
    for (;;) {
      const header = yield* feed.uintBE(4);
      const level = (header & 0xff) - 0x30;
      if (header >>> 8 !== STREAM_MAGIC || level < 1 || level > 9) {
        throw new Error("a stream does not start with the bzip2 signature");
      }
      yield* this.#stream(new BitReader(feed), level * BLOCK_UNIT);
      // Tape and block devices pad a file with zeros.
      yield* feed.skipZeros(1);
      if ((yield* feed.peek()) !== STREAM_MAGIC >>> 16) throw new Error(TRAILING_BYTES);
    }
  }

  *#stream(bits: BitReader, blockBytes: number): Parsing {
    for (let combined = 0; ; ) {
      const magic = (yield* bits.read(24)) * 2 ** 24 + (yield* bits.read(24));
      if (magic !== BLOCK_MAGIC && magic !== END_MAGIC) throw new Error("a block header is invalid");
      const crc = ((yield* bits.read(16)) << 16) | (yield* bits.read(16));
      if (magic === END_MAGIC) {
        if (crc !== combined) throw new Error("incorrect stream check");
        return;
      }
      combined = ((combined << 1) | (combined >>> 31)) ^ crc;
      if (yield* bits.read(1)) {
        const reason =
          'The bzip2 data is corrupt, or has the randomized blocks of versions before 0.9.5. Try "bzip2 -dc".';
        throw new WirecolError("data", reason);
      }
      const origin = yield* bits.read(24);
      const sorted = yield* this.#symbols.decode(bits, blockBytes);
      if (origin >= sorted.length) throw new Error("a block is invalid");
      yield* this.#expander.expand(sorted, origin, crc);
    }
  }
}
