import { base64Decode } from "@bufbuild/protobuf/wire";
import { XZ_EMBEDDED } from "#xz-embedded";
import { WirecolError } from "../errors.ts";
import { compileModule, instantiate } from "../wasm/host.ts";
import type { Feed, Parsing } from "./parsing-codec.ts";

interface XzEmbedded {
  readonly memory: WebAssembly.Memory;
  create_context(): number;
  supply_input(context: number, length: number): void;
  /** Gives a code of xz.h. */
  get_next_output(context: number): number;
}

/** The 32-bit words at the start of a context. Both buffers have the same size. */
const FIELD = { bufferBytes: 0, inputAt: 1, read: 2, inputEnd: 3, outputAt: 4, written: 5 } as const;
const STATUS = { ok: 0, outOfMemory: 3, overLimit: 4, unsupported: 6 } as const;
/** The header of a stream whose blocks have no check. */
const STREAM_HEADER = Uint8Array.of(0xfd, 0x37, 0x7a, 0x58, 0x5a, 0, 0, 0, 0xff, 0x12, 0xd9, 0x41);
/** The first byte of an LZMA2 chunk. Those between `stored` and `compressed` are invalid. */
const CONTROL = { end: 0, stored: 2, compressed: 0x80, withProperties: 0xc0 } as const;

let compiled: WebAssembly.Module | undefined;

/**
 * XZ Embedded, as the xz-decompress package builds it. It lacks SHA-256 and does not say where a stream ends, so it
 * is given only the blocks, without their checks, as if they were all of one stream that never ends.
 */
export class Lzma2Decoder {
  #lib!: XzEmbedded;
  #context = 0;
  #bytes = new Uint8Array(0);
  #fields = new Uint32Array(0);
  #isBetweenBlocks = false;

  /** Reads a block up to its check, showing `observe` all output. Gives its size without the padding. */
  *block(feed: Feed, observe: (output: Uint8Array) => void): Parsing<number> {
    if (!this.#isBetweenBlocks) {
      this.#instantiate();
      yield* this.#decode(STREAM_HEADER, observe);
    }
    this.#isBetweenBlocks = false;
    let length = 4 * ((yield* feed.peek()) + 1);
    yield* this.#decode(yield* feed.take(length), observe);
    for (let control = -1; control !== CONTROL.end; ) {
      control = yield* feed.peek();
      if (control > CONTROL.stored && control < CONTROL.compressed) throw new Error("a block is invalid");
      const isCompressed = control >= CONTROL.compressed;
      const sizeAt = isCompressed ? 3 : 1;
      const headerBytes = control === CONTROL.end ? 1 : sizeAt + 2 + Number(control >= CONTROL.withProperties);
      const header = yield* feed.take(headerBytes);
      let left = control === CONTROL.end ? 0 : header[sizeAt] * 256 + header[sizeAt + 1] + 1;
      length += headerBytes + left;
      yield* this.#decode(header, observe);
      while (left > 0) {
        const input = yield* feed.some(Math.min(left, this.#fields[FIELD.bufferBytes]));
        left -= input.length;
        yield* this.#decode(input, observe);
      }
    }
    const padding = yield* feed.take(-length & 3);
    if (padding.length > 0) yield* this.#decode(padding, observe);
    this.#isBetweenBlocks = true;
    return length;
  }

  /** The library cannot be reset, and its allocator does not reuse a freed dictionary. */
  #instantiate(): void {
    compiled ??= compileModule(base64Decode(XZ_EMBEDDED));
    this.#lib = instantiate<XzEmbedded>(compiled, {});
    this.#context = this.#lib.create_context();
    this.#viewMemory();
  }

  *#decode(input: Uint8Array, observe: (output: Uint8Array) => void): Parsing {
    this.#bytes.set(input, this.#fields[FIELD.inputAt]);
    this.#lib.supply_input(this.#context, input.length);
    for (let hasMore = true; hasMore; ) {
      this.#fields[FIELD.written] = 0;
      const status = this.#lib.get_next_output(this.#context);
      if (this.#bytes.length === 0) this.#viewMemory();
      const fields = this.#fields;
      const written = fields[FIELD.written];
      hasMore = fields[FIELD.read] < fields[FIELD.inputEnd] || written === fields[FIELD.bufferBytes];
      if (written > 0) {
        const output = this.#bytes.subarray(fields[FIELD.outputAt], fields[FIELD.outputAt] + written);
        observe(output);
        yield output;
      }
      if (status !== STATUS.ok) throw errorOf(status);
    }
  }

  #viewMemory(): void {
    const { buffer } = this.#lib.memory;
    this.#bytes = new Uint8Array(buffer);
    this.#fields = new Uint32Array(buffer, this.#context, FIELD.written + 1);
  }
}

function errorOf(status: number): Error {
  const remedy = 'Pipe the input through "xz -dc".';
  switch (status) {
    case STATUS.outOfMemory:
      return new WirecolError("limit", "There is not enough memory for the xz dictionary.");
    case STATUS.overLimit:
      return new WirecolError("limit", `The xz dictionary is over the limit of 64 MiB. ${remedy}`);
    case STATUS.unsupported:
      return new WirecolError("data", `The xz data has a filter other than LZMA2. ${remedy}`);
    default:
      return new Error("a block is invalid");
  }
}
