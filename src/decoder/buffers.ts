import { GLOBAL } from "../codegen/memory-map.ts";
import { ENTRY, ENTRY_WORDS, nodeIndex } from "../codegen/node-record.ts";
import { Zeros } from "../columns/absent.ts";
import type { ArrayType, Values } from "../columns/types.ts";
import { surrender } from "../wasm/host.ts";
import type { Scratch } from "./scratch.ts";

/** The buffers of one batch's nodes, copied out of the scratch memory. A `node` is its `nodeIndex`. */
export class NodeBuffers {
  readonly hasDuplicates: boolean;
  readonly #block: ArrayBuffer;
  readonly #large: Uint8Array<ArrayBuffer>[] = [];
  readonly #entryCount: number;
  readonly #nodeCount: number;
  #directory: Int32Array | undefined;
  /** For each touched node, where its entry is in the directory. */
  #entries: (number | undefined)[] = [];
  #zeros: Zeros | undefined;

  /** Takes the result of the runtime's `finish`. With `keepsMemory`, large buffers stay where they lie. */
  constructor(scratch: Scratch, nodeCount: number, keepsMemory: boolean) {
    const { bytes, words } = scratch;
    // Unlike `slice`, the constructor does not first fill the new buffer with zeros.
    const copy = (start: number, end: number): Uint8Array<ArrayBuffer> => new Uint8Array(bytes.subarray(start, end));
    const kept = keepsMemory && new Uint8Array(surrender(scratch.memory));
    this.#nodeCount = nodeCount;
    this.hasDuplicates = scratch.word(GLOBAL.hasDuplicates) !== 0;
    this.#entryCount = scratch.word(GLOBAL.touchedCount);
    this.#block = copy(scratch.word(GLOBAL.block), scratch.word(GLOBAL.top)).buffer;
    const pairs = scratch.word(GLOBAL.largeBuffers) >>> 2;
    for (let at = pairs; at < pairs + 2 * scratch.word(GLOBAL.largeCount); at += 2) {
      const [start, end] = [words[at], words[at] + words[at + 1]];
      this.#large.push(kept ? kept.subarray(start, end) : copy(start, end));
    }
  }

  /** Stands in for every buffer of the nodes that no record touched. */
  get zeros(): Zeros {
    this.#zeros ??= new Zeros();
    return this.#zeros;
  }

  /** The rows in which a nullable node is not null, or the elements of a list. */
  present(node: number): number {
    return this.#word(node, ENTRY.present);
  }

  offsets(node: number, length: number): Int32Array {
    return this.view(node, ENTRY.values, Int32Array, length + 1);
  }

  /** `part` is one of `ENTRY`'s buffers. */
  bitmap(node: number, part: number, length: number): Uint8Array {
    return this.view(node, part, Uint8Array, (length + 7) >>> 3);
  }

  view<T extends Values>(node: number, part: number, type: ArrayType<T>, length: number): T {
    const location = this.#word(node, part);
    if (location > 0) return new type(this.#block, location, length);
    // Offset 0 of the block is the directory itself, so it stands for no buffer.
    if (location === 0) return new type(this.zeros.rows(length).buffer, 0, length);
    const { buffer, byteOffset } = this.#large[~location];
    return new type(buffer, byteOffset, length);
  }

  /** A bit for each entry of a map that a later one replaces; `null` if there is none. */
  replaced(node: number, length: number): Uint8Array | null {
    const isMarked = this.hasDuplicates && this.#word(node, ENTRY.replaced) !== 0;
    return isMarked ? this.bitmap(node, ENTRY.replaced, length) : null;
  }

  #word(node: number, part: number): number {
    this.#directory ??= this.#readDirectory();
    const entry = this.#entries[node];
    return entry === undefined ? 0 : this.#directory[entry + part];
  }

  #readDirectory(): Int32Array {
    const directory = new Int32Array(this.#block, 0, this.#entryCount * ENTRY_WORDS);
    this.#entries = new Array(this.#nodeCount);
    for (let at = 0; at < directory.length; at += ENTRY_WORDS) this.#entries[nodeIndex(directory[at])] = at;
    return directory;
  }
}
