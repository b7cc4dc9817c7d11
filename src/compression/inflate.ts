import {
  Z_BUF_ERROR,
  Z_NO_FLUSH,
  Z_OK,
  Z_STREAM_END,
  ZStream,
  zlibInflate,
  zlibInflateInit2,
  zlibInflateReset,
} from "pako";
import { type Codec, CUT_OFF, TRAILING_BYTES } from "./codec.ts";
import { mayStart } from "./signatures.ts";

const OUTPUT_BYTES = 2 ** 16;
const WINDOW_BITS = { zlib: 15, gzip: 31 };

/** gzip and zlib. Browsers' own `DecompressionStream` refuses every gzip member after the first. */
export class InflateCodec implements Codec {
  readonly #stream = new ZStream();
  readonly #format: "gzip" | "zlib";
  #inMember = false;
  #hasMember = false;

  constructor(format: "gzip" | "zlib") {
    this.#format = format;
    zlibInflateInit2(this.#stream, WINDOW_BITS[format]);
    this.#stream.output = new Uint8Array(OUTPUT_BYTES);
  }

  *push(chunk: Uint8Array): Generator<Uint8Array> {
    const stream = this.#stream;
    stream.input = chunk;
    stream.next_in = 0;
    stream.avail_in = chunk.length;
    do {
      if (!this.#inMember) {
        // Tape and block devices pad a file with zeros.
        for (; stream.avail_in > 0 && chunk[stream.next_in] === 0; stream.avail_in--) stream.next_in++;
        if (stream.avail_in === 0) return;
        if (this.#hasMember && !mayStart(this.#format, chunk[stream.next_in])) throw new Error(TRAILING_BYTES);
        this.#hasMember = true;
        zlibInflateReset(stream);
      }
      stream.next_out = 0;
      stream.avail_out = OUTPUT_BYTES;
      const status = zlibInflate(stream, Z_NO_FLUSH);
      this.#inMember = status !== Z_STREAM_END;
      if (stream.next_out > 0) yield stream.output.subarray(0, stream.next_out);
      if (this.#inMember && status !== Z_OK && status !== Z_BUF_ERROR) throw new Error(stream.msg || "invalid data");
    } while (stream.avail_in > 0 || stream.avail_out === 0);
  }

  finish(): void {
    if (this.#inMember) throw new Error(CUT_OFF);
  }

  reset(): void {
    this.#inMember = this.#hasMember = false;
  }
}
