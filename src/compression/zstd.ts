import { base64Decode } from "@bufbuild/protobuf/wire";
import { LIBZSTD } from "#libzstd";
import { WirecolError } from "../errors.ts";
import { compileModule, instantiate } from "../wasm/host.ts";
import { type Codec, CUT_OFF, TRAILING_BYTES } from "./codec.ts";
import { mayStart } from "./signatures.ts";

/** The part of zstd.h that is used. Pointers are offsets into `memory`, and a negative result is an error code. */
interface Libzstd {
  readonly memory: WebAssembly.Memory;
  malloc(bytes: number): number;
  ZSTD_createDCtx(): number;
  ZSTD_freeDCtx(context: number): number;
  ZSTD_decompressStream(context: number, output: number, input: number): number;
}

/** The largest block of RFC 8878. */
const BLOCK_BYTES = 2 ** 17;
/** Output is yielded once it reaches one block, so there is always room for another. */
const OUTPUT_BYTES = 2 * BLOCK_BYTES;
/** ZSTD_inBuffer and ZSTD_outBuffer are each a pointer, a size and a position. */
const STRUCT_BYTES = 12;
const POSITION = 2;

/** Codes of zstd_errors.h. Any other means that a block is invalid. */
const WINDOW_TOO_LARGE = 16;
const OUT_OF_MEMORY = 64;
const CORRUPTIONS: Record<number, string> = {
  10: "a frame does not start with the zstd signature",
  14: "a frame header is invalid",
  22: "incorrect data check",
  32: "it needs a dictionary",
};

let compiled: WebAssembly.Module | undefined;

/**
 * libzstd's streaming decoder, as the zstddec package builds it. That package's own JavaScript is not used: it ignores
 * error codes, and fetches its module from a `data:` address, which a content security policy forbids.
 * Each codec has its own instance, so that its window is freed when it is collected.
 */
export class ZstdCodec implements Codec {
  readonly #lib: Libzstd;
  readonly #structsAt: number;
  readonly #inputAt: number;
  readonly #outputAt: number;
  #context: number;
  /** Views of the memory, replaced when it grows. */
  #bytes!: Uint8Array;
  #input!: Uint32Array;
  #output!: Uint32Array;
  #inFrame = false;
  #hasFrame = false;

  constructor() {
    compiled ??= compileModule(base64Decode(LIBZSTD));
    const env = { emscripten_notify_memory_growth: (): void => this.#viewMemory() };
    this.#lib = instantiate<Libzstd>(compiled, env);
    this.#structsAt = this.#lib.malloc(2 * STRUCT_BYTES);
    this.#inputAt = this.#lib.malloc(BLOCK_BYTES);
    this.#outputAt = this.#lib.malloc(OUTPUT_BYTES);
    this.#context = this.#lib.ZSTD_createDCtx();
    this.#viewMemory();
  }

  *push(chunk: Uint8Array): Generator<Uint8Array> {
    for (let from = 0; from < chunk.length; from += BLOCK_BYTES) {
      const input = chunk.subarray(from, from + BLOCK_BYTES);
      this.#bytes.set(input, this.#inputAt);
      let read = 0;
      let written = 0;
      while (read < input.length) {
        if (this.#hasFrame && !this.#inFrame && !mayStart("zstd", input[read])) {
          if (written > 0) yield this.#bytes.subarray(this.#outputAt, this.#outputAt + written);
          throw new Error(TRAILING_BYTES);
        }
        this.#hasFrame = true;
        // A call that fails does not report what it wrote. So one call decodes a block into libzstd's window, with no
        // room for output, and a second, with no input, copies it out.
        let status = this.#step(read, input.length, 0, 0);
        read = this.#input[POSITION];
        if (status > 0) {
          status = this.#step(0, 0, written, OUTPUT_BYTES);
          written = this.#output[POSITION];
        }
        this.#inFrame = status !== 0;
        if (written > 0 && (written >= BLOCK_BYTES || read === input.length || status < 0)) {
          yield this.#bytes.subarray(this.#outputAt, this.#outputAt + written);
          written = 0;
        }
        if (status < 0) throw errorOf(-status);
      }
    }
  }

  finish(): void {
    if (this.#inFrame) throw new Error(CUT_OFF);
  }

  reset(): void {
    this.#hasFrame = false;
    if (!this.#inFrame) return;
    this.#lib.ZSTD_freeDCtx(this.#context);
    this.#context = this.#lib.ZSTD_createDCtx();
    this.#inFrame = false;
  }

  /** Gives 0 at the end of a frame, a positive number inside one, and a negative one for an error. */
  #step(read: number, inputEnd: number, written: number, outputEnd: number): number {
    fillStruct(this.#input, this.#inputAt, inputEnd, read);
    fillStruct(this.#output, this.#outputAt, outputEnd, written);
    return this.#lib.ZSTD_decompressStream(this.#context, this.#structsAt + STRUCT_BYTES, this.#structsAt);
  }

  #viewMemory(): void {
    const { buffer } = this.#lib.memory;
    this.#bytes = new Uint8Array(buffer);
    this.#input = new Uint32Array(buffer, this.#structsAt, 3);
    this.#output = new Uint32Array(buffer, this.#structsAt + STRUCT_BYTES, 3);
  }
}

function fillStruct(struct: Uint32Array, pointer: number, size: number, position: number): void {
  struct[0] = pointer;
  struct[1] = size;
  struct[POSITION] = position;
}

function errorOf(code: number): Error {
  if (code === OUT_OF_MEMORY) return new WirecolError("limit", "There is not enough memory for the zstd window.");
  if (code !== WINDOW_TOO_LARGE) return new Error(CORRUPTIONS[code] ?? "a block is invalid");
  const reason = 'The zstd window is over the limit of 128 MiB. Pipe the input through "zstd -dc --long=31".';
  return new WirecolError("limit", reason);
}
