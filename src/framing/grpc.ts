import { type Codec, describeCodecError } from "../compression/codec.ts";
import { type Compression, loadCodec, signatureAt } from "../compression/codecs.ts";
import { MAX_RECORD_BYTES } from "../limits.ts";
import { BlockBuilder } from "./block-builder.ts";
import { ByteList, copyOf } from "./bytes.ts";
import { GRPC_HEADER_BYTES } from "./frame-reader.ts";
import { MAX_DAMAGE_BYTES } from "./limits.ts";
import type { Block, BlockOptions, Damage, DamageCause } from "./types.ts";
import { DEFAULT_BLOCK_BYTES } from "./window.ts";

/** Decompresses the gRPC messages whose flag says so. Their encoding was named in an HTTP header, so content tells. */
export class GrpcExpander {
  readonly #options: BlockOptions;
  readonly #codecs: Partial<Record<Compression, Codec>> = {};
  readonly #data = new ByteList();

  constructor(options: BlockOptions) {
    this.#options = options;
  }

  /** Yields the block itself if nothing in it is compressed, else its records in blocks of the usual size. */
  async *expand(block: Block): AsyncGenerator<Block> {
    const { file, framing, confluent, frames, firstRecord, records } = block;
    const { data, starts, ends } = records;
    const damaged = new Map(block.damage.map(({ index, ...damage }) => [index, damage]));
    const isCompressed = (start: number, index: number): boolean =>
      data[start - GRPC_HEADER_BYTES] === 1 && !damaged.has(index);
    if (!starts.some(isCompressed)) return yield block;
    const { blockBytes = DEFAULT_BLOCK_BYTES } = this.#options;
    const builder = new BlockBuilder({ confluent, from: { offset: frames[0], record: firstRecord } });
    const sizes = ends.map((end, index) => end - starts[index]);
    const output = this.#data;
    for (let index = 0; index < starts.length; index++) {
      const payload = data.subarray(starts[index], ends[index]);
      const start = output.length;
      let damage: Omit<Damage, "index"> | undefined = damaged.get(index);
      if (isCompressed(starts[index], index)) {
        const format = signatureAt(payload, 0, payload.length);
        if (format) this.#codecs[format] ??= await loadCodec(format);
        const cause = this.#decompress(payload, format);
        if (cause) {
          const frame = data.subarray(starts[index] - GRPC_HEADER_BYTES, ends[index]);
          damage = { ...cause, offset: frames[index], length: frame.length, bytes: copyOf(frame, 0, MAX_DAMAGE_BYTES) };
          output.length = start;
        }
      } else output.append(payload);
      if (damage) builder.addDamage(damage, start);
      else builder.add(frames[index], start, output.length, GRPC_HEADER_BYTES);
      if (output.length >= blockBytes || index + 1 === starts.length) {
        const own = sizes.slice(index + 1 - builder.count, index + 1);
        const end = { offset: frames[index + 1] ?? block.end.offset };
        yield { ...builder.take({ file, framing, offset: null }, output.take(), end), sizes: own };
      }
    }
  }

  #decompress(payload: Uint8Array, format: Compression | null): DamageCause | null {
    if (payload.length === 0) return null;
    if (!format) return { kind: "data", reason: "The gRPC message is compressed, but not with gzip, deflate or zstd." };
    const codec = this.#codecs[format] as Codec;
    codec.reset();
    const limit = this.#data.length + MAX_RECORD_BYTES;
    try {
      for (const piece of codec.push(payload)) {
        if (this.#data.length + piece.length > limit) {
          return { kind: "limit", reason: `The gRPC message expands past the limit of ${MAX_RECORD_BYTES} bytes.` };
        }
        this.#data.append(piece);
      }
      codec.finish();
    } catch (error) {
      return describeCodecError(error, `The ${format} data of the gRPC message`);
    }
    return null;
  }
}
