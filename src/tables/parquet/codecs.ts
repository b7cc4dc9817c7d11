/** Decompresses pages. Each library is loaded when a page first needs it. */
import { loadCodec } from "../../compression/codecs.ts";
import { Lz77Decoder } from "../../compression/lz77.ts";
import { decodeBlock } from "../../compression/snappy-block.ts";
import { Fault } from "../../formats/fault.ts";
import { PageCodec } from "../../formats/parquet/ids.ts";
import { NO_BYTES } from "../../framing/bytes.ts";
import { expand, expandWith } from "../byte-cursor.ts";

/** Gives `size` bytes in memory that is not used again. */
type Expander = (bytes: Uint8Array, size: number) => Uint8Array;

/** A byte of LZ4 adds at most this many to the length of a copy. */
const MAX_LZ4_EXPANSION = 255;

export class PageCodecs {
  readonly #expanders = new Map<number, Expander>();

  async expand(codec: number, bytes: Uint8Array, size: number): Promise<Uint8Array> {
    if (codec === PageCodec.UNCOMPRESSED) return bytes;
    if (size === 0) return NO_BYTES;
    const expander = this.#expanders.get(codec) ?? (await load(codec));
    this.#expanders.set(codec, expander);
    return expander(bytes, size);
  }
}

async function load(codec: number): Promise<Expander> {
  switch (codec) {
    case PageCodec.SNAPPY: {
      const decoder = new Lz77Decoder("snappy");
      return (bytes, size) => expandWith(size, () => decodeBlock(decoder, bytes, size).slice());
    }
    case PageCodec.GZIP:
    case PageCodec.ZSTD: {
      const streaming = await loadCodec(codec === PageCodec.GZIP ? "gzip" : "zstd");
      return (bytes, size) => expand(streaming, bytes, size);
    }
    case PageCodec.BROTLI: {
      const { decompressBrotli } = await import("#brotli");
      return (bytes, size) => expandWith(size, () => new Uint8Array(decompressBrotli(bytes, size)));
    }
    case PageCodec.LZ4_RAW:
      return lz4Blocks();
    case PageCodec.LZ4: {
      const [framed, bare] = [await loadCodec("lz4"), lz4Blocks()];
      // Writers disagreed on this one: it is Hadoop's form, a frame or a bare block.
      return (bytes, size) => {
        try {
          return expand(framed, bytes, size);
        } catch {
          return bare(bytes, size);
        }
      };
    }
    default:
      throw new Fault(`it is compressed with ${codec === PageCodec.LZO ? "LZO" : `codec ${codec}`}, which is not read`);
  }
}

function lz4Blocks(): Expander {
  const decoder = new Lz77Decoder("lz4");
  return (bytes, size) =>
    expandWith(size, () => {
      const most = Math.min(size, MAX_LZ4_EXPANSION * bytes.length);
      decoder.open(most);
      return decoder.window(0, decoder.decode(bytes, 0, 0, most)).slice();
    });
}
