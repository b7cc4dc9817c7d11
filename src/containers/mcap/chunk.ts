import type { IHasher } from "hash-wasm";
import type { Codec } from "../../compression/codec.ts";
import { loadCodec } from "../../compression/codecs.ts";
import { isLittleEndianDigest } from "../../compression/digest.ts";
import { Fault } from "../../formats/fault.ts";
import { MAX_RECORD_BYTES } from "../../limits.ts";
import { expand } from "../../tables/byte-cursor.ts";
import { endOfRecord, Fields } from "./records.ts";

/** Whether a checksum is that of what the hasher has taken. Zeros say that the writer made none. */
export function holds(stored: Uint8Array, hasher: IHasher): boolean {
  return !stored.some(Boolean) || isLittleEndianDigest(hasher, stored);
}

/** Opens chunks, each of which is sound as a whole or not at all. */
export class ChunkReader {
  readonly #crc: IHasher;
  readonly #codecs: { zstd?: Codec; lz4?: Codec } = {};

  constructor(crc: IHasher) {
    this.#crc = crc;
  }

  /** The whole records in a chunk. It throws a `Fault`. */
  async open(content: Uint8Array): Promise<Uint8Array> {
    const fields = new Fields(content);
    // Its first and last time.
    fields.bytes(16);
    const [size, checksum, compression] = [fields.uint(8), fields.bytes(4), fields.string()];
    let records = fields.bytes(fields.uint(8));
    if (size > MAX_RECORD_BYTES) throw new Fault(`it holds ${size} bytes, and the limit is ${MAX_RECORD_BYTES}`);
    if (compression === "zstd" || compression === "lz4") {
      this.#codecs[compression] ??= await loadCodec(compression);
      // Writers give an empty chunk no frame.
      if (size > 0 || records.length > 0) records = expand(this.#codecs[compression], records, size);
    } else if (compression !== "") {
      throw new Fault(`its compression is ${JSON.stringify(compression.slice(0, 40))}, not zstd or lz4`);
    }
    if (records.length !== size) throw new Fault(`it claims ${size} bytes, and has ${records.length}`);
    if (checksum.some(Boolean) && !holds(checksum, this.#crc.init().update(records))) {
      throw new Fault("it does not match its checksum");
    }
    let at = 0;
    while (at < size && records[at] !== 0) at = endOfRecord(records, at);
    if (at !== size) throw new Fault("the records in it do not add up to its size");
    return records;
  }
}
