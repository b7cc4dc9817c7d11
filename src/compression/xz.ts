/** The .xz file format. Its checks and its index are verified here, and lzma2.ts decodes the data of each block. */
import { createCRC32, createCRC64, createSHA256, type IHasher } from "hash-wasm";
import { WirecolError } from "../errors.ts";
import { TRAILING_BYTES } from "./codec.ts";
import { isLittleEndianDigest } from "./digest.ts";
import { Lzma2Decoder } from "./lzma2.ts";
import { type Feed, littleEndian, type Parsing, ParsingCodec } from "./parsing-codec.ts";
import { has, XZ_MAGIC } from "./signatures.ts";

const CHECK = { none: 0, crc32: 1, crc64: 4, sha256: 10 } as const;
const HEADER_BYTES = 12;
const FOOTER_BYTES = 12;
const MAX_VARINT_BYTES = 9;

export async function loadXz(): Promise<XzCodec> {
  const [crc32, crc64, sha256] = await Promise.all([createCRC32(), createCRC64(), createSHA256()]);
  return new XzCodec(crc32, crc64, sha256);
}

/** The sizes of a stream's blocks, summed up so that any number of them can be compared with the index. */
class BlockSizes {
  count = 0;
  total = 0;
  /** It depends on their order. */
  hash = 0;

  add(stored: number, output: number): void {
    this.count++;
    this.total += stored + output;
    this.hash = Math.imul(Math.imul(this.hash ^ stored, 0x01000193) ^ output, 0x01000193);
  }
}

class XzCodec extends ParsingCodec {
  readonly #decoder = new Lzma2Decoder();
  readonly #crc32: IHasher;
  readonly #hashers: Partial<Record<number, IHasher>>;

  constructor(crc32: IHasher, crc64: IHasher, sha256: IHasher) {
    super();
    this.#crc32 = crc32;
    this.#hashers = { [CHECK.crc32]: crc32, [CHECK.crc64]: crc64, [CHECK.sha256]: sha256 };
  }

  protected *parse(feed: Feed): Parsing<never> {
    yield* feed.peek(true);
    for (;;) {
      const check = this.#checkOf(yield* feed.take(HEADER_BYTES));
      const sizes = new BlockSizes();
      while ((yield* feed.peek()) !== 0) yield* this.#block(feed, check, sizes);
      const indexBytes = yield* this.#index(feed, sizes);
      const footer = yield* feed.take(FOOTER_BYTES);
      const agrees = 4 * (littleEndian(footer.subarray(4, 8)) + 1) === indexBytes && footer[9] === check;
      const isSound = this.#hasCrc(footer.subarray(4, 10), footer.subarray(0, 4)) && footer[8] === 0;
      if (!agrees || !isSound || !has(footer, 10, "YZ")) throw new Error("a stream footer is invalid");
      const padding = yield* feed.skipZeros(4);
      if ((yield* feed.peek()) !== XZ_MAGIC.charCodeAt(0)) throw new Error(TRAILING_BYTES);
      if (padding % 4 !== 0) throw new Error("the padding after a stream is invalid");
    }
  }

  #checkOf(header: Uint8Array): number {
    if (!has(header, 0, XZ_MAGIC)) throw new Error("a stream does not start with the xz signature");
    if (!this.#hasCrc(header.subarray(6, 8), header.subarray(8))) throw new Error("incorrect header check");
    const check = header[7];
    if (header[6] === 0 && (check === CHECK.none || this.#hashers[check])) return check;
    throw new WirecolError("data", "The xz data has a kind of check that is not defined, so it cannot be verified.");
  }

  *#block(feed: Feed, check: number, sizes: BlockSizes): Parsing {
    const hasher = this.#hashers[check]?.init();
    let outputBytes = 0;
    const storedBytes = yield* this.#decoder.block(feed, (output) => {
      hasher?.update(output);
      outputBytes += output.length;
    });
    const stored = yield* feed.take(hasher?.digestSize ?? 0);
    // SHA-256 is a string of bytes, where the others are numbers.
    const digest = check === CHECK.sha256 ? Uint8Array.from(stored).reverse() : stored;
    if (hasher && !isLittleEndianDigest(hasher, digest)) throw new Error("incorrect data check");
    sizes.add(storedBytes + stored.length, outputBytes);
  }

  /** Gives the size of the index. */
  *#index(feed: Feed, expected: BlockSizes): Parsing<number> {
    const crc = this.#crc32.init();
    let length = 0;
    function* byte(): Parsing<number> {
      const bytes = yield* feed.take(1);
      crc.update(bytes);
      length++;
      return bytes[0];
    }
    function* varint(): Parsing<number> {
      for (let value = 0, at = 0; at < MAX_VARINT_BYTES; at++) {
        const next = yield* byte();
        value += (next & 0x7f) * 2 ** (7 * at);
        if (next < 0x80) return value;
      }
      return Number.NaN;
    }
    yield* byte();
    const listed = new BlockSizes();
    let agrees = (yield* varint()) === expected.count;
    while (agrees && listed.count < expected.count) listed.add(yield* varint(), yield* varint());
    agrees &&= listed.total === expected.total && listed.hash === expected.hash;
    while (agrees && length % 4 !== 0) agrees = (yield* byte()) === 0;
    if (!agrees) throw new Error("the index does not match the blocks");
    if (!isLittleEndianDigest(crc, yield* feed.take(4))) throw new Error("incorrect index check");
    return length + 4;
  }

  #hasCrc(bytes: Uint8Array, stored: Uint8Array): boolean {
    return isLittleEndianDigest(this.#crc32.init().update(bytes), stored);
  }
}
