import type { Image, Node } from "../codegen/image.ts";
import { GLOBAL } from "../codegen/memory-map.ts";
import { ENTRY, ENTRY_WORDS } from "../codegen/node-record.ts";
import { Zeros } from "../columns/absent.ts";
import type { ArrayType, Values } from "../columns/types.ts";
import { surrender } from "../wasm/host.ts";
import type { Scratch } from "./scratch.ts";

/** The buffers of one batch's nodes, copied out of the scratch memory. */
export class NodeBuffers {
  readonly hasDuplicates: boolean;
  readonly #image: Image;
  readonly #block: ArrayBuffer;
  readonly #large: Uint8Array<ArrayBuffer>[] = [];
  readonly #entryCount: number;
  #directory: Int32Array | undefined;
  #entries: Map<number, number> | undefined;
  #zeros: Zeros | undefined;

  /** Takes the result of the runtime's `finish`. With `keepsMemory`, large buffers stay where they lie. */
  constructor(scratch: Scratch, image: Image, keepsMemory: boolean) {
    const { bytes, words } = scratch;
    // Unlike `slice`, the constructor does not first fill the new buffer with zeros.
    const copy = (start: number, end: number): Uint8Array<ArrayBuffer> => new Uint8Array(bytes.subarray(start, end));
    const kept = keepsMemory && new Uint8Array(surrender(scratch.memory));
    this.#image = image;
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
  present(node: Node): number {
    return this.#location(node, ENTRY.present);
  }

  validity(node: Node, length: number): Uint8Array {
    return this.#view(node, ENTRY.validity, Uint8Array, (length + 7) >>> 3);
  }

  offsets(node: Node, length: number): Int32Array {
    return this.#view(node, ENTRY.values, Int32Array, length + 1);
  }

  /** A node's numbers, or the bytes of its strings. */
  values<T extends Values>(node: Node, type: ArrayType<T>, length: number): T {
    return this.#view(
      node,
      node.kind === "bytes" || this.#image.isItem(node) ? ENTRY.items : ENTRY.values,
      type,
      length,
    );
  }

  /** A bit for each entry of a map that a later one replaces; `null` if there is none. */
  replaced(node: Node, length: number): Uint8Array | null {
    if (!this.hasDuplicates || this.#location(node, ENTRY.replaced) === 0) return null;
    return this.#view(node, ENTRY.replaced, Uint8Array, (length + 7) >>> 3);
  }

  /** An offset in the block, `~i` for large buffer `i`, or 0 for none: offset 0 is the directory itself. */
  #location(node: Node, part: number): number {
    this.#directory ??= new Int32Array(this.#block, 0, this.#entryCount * ENTRY_WORDS);
    if (!this.#entries) {
      this.#entries = new Map();
      for (let at = 0; at < this.#directory.length; at += ENTRY_WORDS) this.#entries.set(this.#directory[at], at);
    }
    const entry = this.#entries.get(this.#image.address(node));
    return entry === undefined ? 0 : this.#directory[entry + part];
  }

  #view<T extends Values>(node: Node, part: number, type: ArrayType<T>, length: number): T {
    const location = this.#location(node, part);
    if (location > 0) return new type(this.#block, location, length);
    if (location < 0) return new type(this.#large[~location].buffer, this.#large[~location].byteOffset, length);
    return new type(this.zeros.rows(length).offsets.buffer as ArrayBuffer, 0, length);
  }
}
