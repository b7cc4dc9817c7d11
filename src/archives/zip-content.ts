/** Decompresses a member of a zip archive, and verifies its size and CRC-32. */
import { createCRC32, type IHasher } from "hash-wasm";
import { type Compression, decompress } from "../compression/codecs.ts";
import { WirecolError } from "../errors.ts";
import { copyOf } from "../framing/bytes.ts";
import { type ArchiveInput, type Member, MIN_HOST_BYTES } from "./types.ts";
import type { ZipEntry } from "./zip-entry.ts";

const STORED = 0;
/** Deflate is read as gzip, which is deflate between a header and the same CRC-32. */
const METHODS: Readonly<Record<number, Compression>> = { 8: "gzip", 12: "bzip2", 20: "zstd", 93: "zstd", 95: "xz" };
const OTHER_METHODS: Readonly<Record<number, string>> = { 9: "Deflate64", 14: "LZMA", 98: "PPMd" };
const GZIP_HEADER = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];
/** zlib's words for a trailer that does not match. */
const BAD_TRAILER = /^incorrect (data|length) check$/;

const BAD_CRC = "The member does not match its CRC-32.";

export class ZipContents {
  readonly #input: ArchiveInput;
  #hasher: IHasher | undefined;

  constructor(input: ArchiveInput) {
    this.#input = input;
  }

  /** `stored` gives the bytes as the archive has them. By their end, the entry must have its sizes and CRC. */
  member(entry: ZipEntry, stored: AsyncIterator<Uint8Array>): Member {
    return {
      path: entry.path,
      get storedBytes(): number {
        return entry.storedBytes;
      },
      refusal: refusalOf(entry),
      // With no `return`, so that a codec that gives up leaves the rest to be passed over.
      open: () => this.#read(entry, { [Symbol.asyncIterator]: () => ({ next: () => stored.next() }) }),
    };
  }

  async *#read(entry: ZipEntry, stored: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    const isEmpty = !entry.hasDescriptor && entry.storedBytes === 0;
    const compression = isEmpty ? undefined : METHODS[entry.method];
    if (compression !== "gzip") this.#hasher ??= await createCRC32();
    const hasher = compression === "gzip" ? undefined : this.#hasher?.init();
    let size = 0;
    for await (const chunk of compression ? this.#decompress(entry, compression, stored) : stored) {
      size += chunk.length;
      if (!entry.hasDescriptor && size > entry.size) break;
      hasher?.update(chunk);
      yield chunk;
    }
    if (size !== entry.size) throw new WirecolError("data", `The member does not have its stated ${entry.size} bytes.`);
    if (hasher && Number.parseInt(hasher.digest(), 16) !== entry.crc) throw new WirecolError("data", BAD_CRC);
  }

  async *#decompress(
    entry: ZipEntry,
    compression: Compression,
    stored: AsyncIterable<Uint8Array>,
  ): AsyncGenerator<Uint8Array> {
    async function* packed(): AsyncGenerator<Uint8Array> {
      if (compression === "gzip") yield Uint8Array.from(GZIP_HEADER);
      // A decompressor may keep its chunks.
      for await (const chunk of stored) yield copyOf(chunk);
      if (compression !== "gzip") return;
      yield Uint8Array.from({ length: 8 }, (_, at) => (at < 4 ? entry.crc : entry.size) >>> (8 * (at & 3)));
    }
    const faster = entry.storedBytes >= MIN_HOST_BYTES ? this.#input.decompressors : undefined;
    try {
      yield* decompress(compression, packed(), faster);
    } catch (error) {
      // The failures of the archive itself name it.
      if (!(error instanceof WirecolError) || error.file !== undefined || error.offset !== undefined) throw error;
      const isBadTrailer = BAD_TRAILER.test((error.cause as Error | undefined)?.message ?? "");
      // With no cause, since what came before an early end cannot be verified.
      throw new WirecolError(error.kind, isBadTrailer ? BAD_CRC : error.reason.replace("The gzip", "The deflate"));
    }
  }
}

function refusalOf({ special, isEncrypted, method }: ZipEntry): string | undefined {
  if (isEncrypted) return "It is encrypted, and wirecol takes no password. Unpack the archive first.";
  if (special || method === STORED || method in METHODS) return special;
  const name = OTHER_METHODS[method] ?? `zip's method ${method}`;
  return `It is compressed with ${name}, which wirecol does not read. Unpack the archive first.`;
}
