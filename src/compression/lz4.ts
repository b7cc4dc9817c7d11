import { createXXHash32, type IHasher } from "hash-wasm";
import { TRAILING_BYTES } from "./codec.ts";
import { isLittleEndianDigest } from "./digest.ts";
import { hadoopBlocks } from "./hadoop.ts";
import { Lz77Decoder } from "./lz77.ts";
import { type Feed, littleEndian, type Parsing, ParsingCodec } from "./parsing-codec.ts";

const FRAME_MAGIC = 0x184d2204;
const LEGACY_MAGIC = 0x184c2102;
/** With any value in its lowest four bits. */
const SKIPPABLE_MAGIC = 0x184d2a50;

const FLAG = { dictionary: 1, contentChecksum: 4, contentSize: 8, blockChecksum: 16, independent: 32 } as const;
const STORED = 2 ** 31;
/** How far back a copy can reach. */
const HISTORY_BYTES = 2 ** 16;
const LEGACY_BLOCK_BYTES = 8 * 2 ** 20;
/** The most that such a block takes when it does not compress. A larger length is the next frame's magic number. */
const LEGACY_BOUND = LEGACY_BLOCK_BYTES + LEGACY_BLOCK_BYTES / 255 + 16;

function mayStartFrame(byte: number): boolean {
  return byte === (FRAME_MAGIC & 0xff) || byte === (LEGACY_MAGIC & 0xff) || (byte & 0xf0) === (SKIPPABLE_MAGIC & 0xff);
}

export async function loadLz4(): Promise<Lz4Codec> {
  return new Lz4Codec(await createXXHash32(), await createXXHash32());
}

/** LZ4's frame format, with its skippable and legacy frames, or Hadoop's form. */
class Lz4Codec extends ParsingCodec {
  readonly #decoder = new Lz77Decoder("lz4");
  readonly #partHash: IHasher;
  readonly #contentHash: IHasher;

  constructor(partHash: IHasher, contentHash: IHasher) {
    super();
    [this.#partHash, this.#contentHash] = [partHash, contentHash];
  }

  protected *parse(feed: Feed): Parsing<never> {
    // Hadoop starts with a length below 16 MiB, and no magic number starts with a zero.
    if ((yield* feed.peek(true)) === 0) {
      return yield* hadoopBlocks(feed, (block, most) => this.#block(block, most), yield* feed.uintBE(4));
    }
    for (let inLegacyFrame = false, hasFrame = false; ; hasFrame = true) {
      const first = yield* feed.peek(true);
      if (hasFrame && !inLegacyFrame && !mayStartFrame(first)) throw new Error(TRAILING_BYTES);
      const word = yield* feed.uintLE(4);
      if (inLegacyFrame && word <= LEGACY_BOUND) {
        yield this.#block(yield* feed.take(word), LEGACY_BLOCK_BYTES);
        continue;
      }
      inLegacyFrame = word === LEGACY_MAGIC;
      if (word === FRAME_MAGIC) yield* this.#frame(feed);
      else if (word >>> 4 === SKIPPABLE_MAGIC >>> 4) yield* feed.skip(yield* feed.uintLE(4));
      else if (!inLegacyFrame) throw new Error("a frame does not start with the LZ4 signature");
    }
  }

  #block(block: Uint8Array, most: number): Uint8Array {
    this.#decoder.open(most);
    return this.#decoder.window(0, this.#decoder.decode(block, 0, 0, most));
  }

  *#frame(feed: Feed): Parsing {
    const { flags, blockBytes, contentBytes } = yield* this.#descriptor(feed);
    const decoder = this.#decoder;
    const isLinked = !(flags & FLAG.independent);
    // With room to spare, small blocks need not each move the history.
    const windowBytes = blockBytes + (isLinked ? 4 * HISTORY_BYTES : 0);
    const checksumBytes = flags & FLAG.blockChecksum ? 4 : 0;
    decoder.open(windowBytes);
    this.#contentHash.init();
    let [end, total] = [0, 0];
    for (let word = yield* feed.uintLE(4); word !== 0; word = yield* feed.uintLE(4)) {
      const length = word % STORED;
      if (length > blockBytes) throw new Error("a block is larger than its frame allows");
      const bytes = yield* feed.take(length + checksumBytes);
      const block = bytes.subarray(0, length);
      if (checksumBytes > 0 && !isLittleEndianDigest(this.#partHash.init().update(block), bytes.subarray(length))) {
        throw new Error("incorrect block check");
      }
      let start = isLinked ? end : 0;
      if (start + blockBytes > windowBytes) {
        decoder.window(0, end).copyWithin(0, end - HISTORY_BYTES);
        start = HISTORY_BYTES;
      }
      if (word >= STORED) decoder.window(start, start + length).set(block);
      end = word >= STORED ? start + length : decoder.decode(block, 0, start, start + blockBytes);
      const output = decoder.window(start, end);
      if (flags & FLAG.contentChecksum) this.#contentHash.update(output);
      total += output.length;
      yield output;
    }
    if (contentBytes !== undefined && total !== contentBytes) throw new Error("incorrect length check");
    if (flags & FLAG.contentChecksum && !isLittleEndianDigest(this.#contentHash, yield* feed.take(4))) {
      throw new Error("incorrect data check");
    }
  }

  *#descriptor(feed: Feed): Parsing<{ flags: number; blockBytes: number; contentBytes: number | undefined }> {
    const flags = yield* feed.peek();
    const length = 2 + (flags & FLAG.contentSize ? 8 : 0) + (flags & FLAG.dictionary ? 4 : 0);
    const bytes = yield* feed.take(length + 1);
    // Version 1, a block size that exists, and no reserved bit.
    if ((flags & 0xc2) !== 0x40 || (bytes[1] & 0xcf) !== 0x40) throw new Error("a frame header is invalid");
    const hash = this.#partHash.init().update(bytes.subarray(0, length)).digest("binary");
    if (hash[2] !== bytes[length]) throw new Error("incorrect header check");
    if (flags & FLAG.dictionary) throw new Error("it needs a dictionary");
    const contentBytes = flags & FLAG.contentSize ? littleEndian(bytes.subarray(2, 10)) : undefined;
    return { flags, blockBytes: 2 ** (8 + 2 * (bytes[1] >> 4)), contentBytes };
  }
}
