import { GLOBAL, IMAGE_ADDRESS, INPUT_ADDRESS, SLACK } from "../codegen/memory-map.ts";
import { type RuntimeExports, runtimeProgram } from "../codegen/runtime/index.ts";
import { writeTables } from "../codegen/tables.ts";
import { WirecolError } from "../errors.ts";
import { outOfMemory } from "../out-of-memory.ts";
import { compileModule, growMemory, instantiate, isSurrendered, newMemory } from "../wasm/host.ts";
import { batchTooLarge } from "./budget.ts";

const INITIAL_BYTES = 16 * 1024 * 1024;
/** A memory cannot shrink, so one that has grown past this is dropped after its batch. */
const OUTSIZED_BYTES = 256 * 1024 * 1024;

/** Odd, and the same for every memory of this thread, since lookup tables are built with it. */
const seed = crypto.getRandomValues(new BigUint64Array(1))[0] | 1n;
let runtimeModule: WebAssembly.Module | undefined;
let current: Scratch | undefined;

/** The one memory in which all decoders of a thread work, since each memory reserves gigabytes of address space. */
export class Scratch {
  readonly runtime: RuntimeExports;
  readonly memory = newMemory(INITIAL_BYTES);
  #bytes = new Uint8Array(this.memory.buffer);
  #words = new Uint32Array(this.memory.buffer);
  /** The image that the memory holds; `null` during a batch, and after one that threw. */
  #image: Uint8Array | null = null;
  #isInUse = false;

  static get current(): Scratch {
    current ??= new Scratch();
    // Records are copied in while their batch is being built, so a getter among them runs in the middle of that.
    if (current.#isInUse) {
      throw new WirecolError("argument", "Records cannot be decoded from inside a getter or proxy of other records.");
    }
    return current;
  }

  private constructor() {
    runtimeModule ??= compileModule(runtimeProgram());
    const overflow = (): never => {
      throw batchTooLarge();
    };
    const exhausted = (): never => {
      throw outOfMemory();
    };
    this.runtime = instantiate<RuntimeExports>(runtimeModule, { memory: this.memory, overflow, exhausted });
    writeTables(this.#bytes);
    new BigUint64Array(this.memory.buffer, GLOBAL.seed, 1)[0] = seed;
    this.#reserve(0);
  }

  /** Growing the memory empties all views of it, so take these afresh after each call into WebAssembly. */
  get bytes(): Uint8Array {
    if (this.#bytes.length === 0) this.#bytes = new Uint8Array(this.memory.buffer);
    return this.#bytes;
  }

  get words(): Uint32Array {
    if (this.#words.length === 0) this.#words = new Uint32Array(this.memory.buffer);
    return this.#words;
  }

  /** The word at a byte address. */
  word(address: number): number {
    return this.words[address >>> 2];
  }

  hash(key: Uint8Array): number {
    this.#evict();
    this.#reserve(INPUT_ADDRESS + key.length);
    this.bytes.set(key, INPUT_ADDRESS);
    return this.runtime.hash(INPUT_ADDRESS, key.length);
  }

  /** Takes the memory for a batch, and loads the image unless the last batch left the same one there intact. */
  acquire(image: Uint8Array): void {
    if (this.#image !== image) {
      this.#evict();
      this.#reserve(IMAGE_ADDRESS + image.length);
      this.bytes.set(image, IMAGE_ADDRESS);
    }
    this.#image = null;
    this.#isInUse = true;
  }

  release(finished: Uint8Array | null): void {
    this.#isInUse = false;
    this.#image = finished;
    if (current !== this || (this.bytes.length <= OUTSIZED_BYTES && !isSurrendered(this.memory.buffer))) return;
    this.#evict();
    current = undefined;
  }

  /** Copies the image back to its engine, which keeps the sizes of the last batch's buffers as hints for the next. */
  #evict(): void {
    this.#image?.set(this.bytes.subarray(IMAGE_ADDRESS, IMAGE_ADDRESS + this.#image.length));
    this.#image = null;
  }

  #reserve(end: number): void {
    growMemory(this.memory, end + SLACK);
    this.words[GLOBAL.limit >>> 2] = this.bytes.length - SLACK;
  }
}
