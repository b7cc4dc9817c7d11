import type { Advice } from "../../advice.ts";
import type { Values } from "../../columns/types.ts";
import { WirecolError } from "../../errors.ts";
import { MAX_BATCH_BYTES } from "../../limits.ts";
import { compileModule, growMemory, instantiate, newMemory, PAGE_BYTES } from "../../wasm/host.ts";
import { TEXT_BATCH_BYTES } from "./lines.ts";
import { Address, LINK_BYTES, LinkField, SLACK } from "./memory-map.ts";
import { writerProgram } from "./program.ts";

const MAX_MEMORY_BYTES = 2 ** 32 - PAGE_BYTES;
/** WebAssembly memory cannot shrink, so a writer whose memory grew past this is not reused. */
const MAX_KEPT_BYTES = 64 * 2 ** 20;
/** A batch is written in this many steps, and a piece can end after any of them. */
const STEPS_PER_BATCH = 1024;

interface Exports {
  write(out: number, first: number, from: number, to: number): number;
  link(heads: number, node: number, bitmap: number, rows: number, links: number): number;
}

/** The rows of a column that a node holds: the first `count`, or those of the links at an address other than 0. */
export interface HeldRows {
  readonly count: number;
  readonly links: number;
}

const LINK_WORDS = LINK_BYTES / 4;

let program: { module: WebAssembly.Module; tables: Uint8Array } | undefined;
let idle: TextWriter | undefined;

/** Takes this thread's idle writer, or makes a new one if that is in use or was never returned. */
export function takeWriter(): TextWriter {
  const writer = idle ?? new TextWriter();
  idle = undefined;
  return writer;
}

export function returnWriter(writer: TextWriter): void {
  if (writer.memoryBytes <= MAX_KEPT_BYTES) idle = writer;
}

/** The index of the word that holds a link's row. */
function rowWord(link: number): number {
  return (link + LinkField.row) >>> 2;
}

/** An instance of the WebAssembly writer: copy in columns and the nodes that describe them, then `write`. */
export class TextWriter {
  readonly #memory = newMemory(Address.batch);
  readonly #exports: Exports;
  #bytes = new Uint8Array(this.#memory.buffer);
  #top = Address.batch;
  #chunks: Uint8Array[] = [];
  #pieceBytes = 0;
  #words = new Int32Array(this.#memory.buffer);

  constructor() {
    if (!program) {
      const { code, tables } = writerProgram();
      program = { module: compileModule(code), tables };
    }
    const env = { memory: this.#memory, flush: (end: number): void => this.#flush(end) };
    this.#exports = instantiate<Exports>(program.module, env);
    this.#bytes.set(program.tables);
  }

  get memoryBytes(): number {
    return this.#bytes.length;
  }

  set(node: number, member: number, value: number): void {
    this.#words[(node + member) >>> 2] = value;
  }

  setBytes(address: number, bytes: Uint8Array): void {
    this.#bytes.set(bytes, address);
  }

  /** This and each method that copies gives the address of its bytes. */
  allocateZeros(size: number): number {
    const address = this.#allocate(size);
    this.#bytes.fill(0, address, address + size);
    return address;
  }

  copyBytes(bytes: Uint8Array, size: number = bytes.length): number {
    const address = this.#allocate(size);
    this.#bytes.set(bytes.length === size ? bytes : bytes.subarray(0, size), address);
    return address;
  }

  copyBits(bitmap: Uint8Array, { count, links }: HeldRows): number {
    const size = (count + 7) >>> 3;
    if (links === 0) return this.copyBytes(bitmap, size);
    const address = this.#allocate(size);
    const [bytes, words] = [this.#bytes, this.#words];
    for (let index = 0, link = rowWord(links), byte = 0; index < count; index++, link += LINK_WORDS) {
      const row = words[link];
      byte = (index & 7 ? byte : 0) | (((bitmap[row >>> 3] >> (row & 7)) & 1) << (index & 7));
      bytes[address + (index >>> 3)] = byte;
    }
    return address;
  }

  copyNumbers({ buffer, byteOffset, length, BYTES_PER_ELEMENT: width }: Values, rows: HeldRows): number {
    const size = rows.count * width;
    if (rows.links === 0) return this.copyBytes(new Uint8Array(buffer, byteOffset, size));
    return this.#gather(new Int32Array(buffer, byteOffset, (length * width) / 4), width / 4, rows, size);
  }

  /** The rows that are left out must be empty, as null rows are. */
  copyOffsets(offsets: Int32Array, length: number, rows: HeldRows): number {
    const size = 4 * (rows.count + 1);
    if (rows.links === 0) return this.copyBytes(new Uint8Array(offsets.buffer, offsets.byteOffset, size));
    const address = this.#gather(offsets, 1, rows, size);
    this.set(address, size - 4, offsets[length]);
    return address;
  }

  /** The numbers of the linked rows. */
  linkedRows({ count, links }: HeldRows): Int32Array {
    return new Int32Array(count).map((_, index) => this.#words[rowWord(links) + index * LINK_WORDS]);
  }

  /** A bitmap of the rows whose lists are not empty. */
  markFilled(offsets: Int32Array, { count, links }: HeldRows): number {
    const address = this.allocateZeros((count + 7) >>> 3);
    const [bytes, words] = [this.#bytes, this.#words];
    for (let index = 0; index < count; index++) {
      const row = links === 0 ? index : words[rowWord(links) + index * LINK_WORDS];
      if (offsets[row] !== offsets[row + 1]) bytes[address + (index >>> 3)] |= 1 << (index & 7);
    }
    return address;
  }

  /** A bitmap of the `listed` rows, which rise and are all among the given ones. */
  markListed(listed: Int32Array, { count, links }: HeldRows): number {
    const address = this.allocateZeros((count + 7) >>> 3);
    const [bytes, words] = [this.#bytes, this.#words];
    for (let at = 0, index = 0; at < listed.length; at++) {
      if (links === 0) index = listed[at];
      else while (words[rowWord(links) + index * LINK_WORDS] < listed[at]) index++;
      bytes[address + (index >>> 3)] |= 1 << (index & 7);
    }
    return address;
  }

  /** Puts a sparse member at the head of the list of each of `rows` whose bit is set, `most` at most, and gives those. */
  link(heads: number, member: number, bitmap: number, most: number, rows: HeldRows): HeldRows {
    const links = this.#allocate(most * LINK_BYTES);
    const count = this.#exports.link(heads, member, bitmap, rows.count, links);
    if (rows.links !== 0) {
      const words = this.#words;
      for (let link = rowWord(links), end = link + count * LINK_WORDS; link < end; link += LINK_WORDS) {
        words[link] = words[rowWord(rows.links) + words[link] * LINK_WORDS];
      }
    }
    return { count, links };
  }

  /** Writes the rows of the node at `root` in pieces of whole rows, and frees all that was allocated. */
  *write(root: number, rows: number): Generator<{ chunks: Uint8Array[]; guardedCells: number }> {
    const step = Math.ceil(rows / STEPS_PER_BATCH);
    for (let row = 0; row < rows; ) {
      this.set(Address.guardedCells, 0, 0);
      let out: number = Address.output;
      for (; row < rows && this.#pieceBytes < TEXT_BATCH_BYTES; row += step) {
        out = this.#exports.write(out, root, row, Math.min(row + step, rows));
      }
      this.#flush(out);
      const chunks = this.#chunks;
      [this.#chunks, this.#pieceBytes] = [[], 0];
      yield { chunks, guardedCells: this.#words[Address.guardedCells / 4] };
    }
    this.#top = Address.batch;
  }

  #allocate(size: number): number {
    const address = this.#top;
    this.#top += Math.ceil(size / 8) * 8;
    if (this.#top + SLACK > this.#bytes.length) this.#grow(this.#top + SLACK);
    return address;
  }

  /** Copies `width` words of each linked row, one or two, into `size` new bytes. */
  #gather(source: Int32Array, width: number, { count, links }: HeldRows, size: number): number {
    const address = this.#allocate(size);
    const words = this.#words;
    for (let to = address >>> 2, end = to + count * width, link = rowWord(links); to < end; link += LINK_WORDS) {
      const from = words[link] * width;
      words[to++] = source[from];
      if (width === 2) words[to++] = source[from + 1];
    }
    return address;
  }

  #flush(end: number): void {
    // Unlike `slice`, the constructor does not first fill the new buffer with zeros.
    if (end > Address.output) this.#chunks.push(new Uint8Array(this.#bytes.subarray(Address.output, end)));
    this.#pieceBytes += end - Address.output;
    if (this.#pieceBytes <= MAX_BATCH_BYTES) return;
    const advice: Advice[] = [
      { purpose: "To make smaller rows", options: { fields: null } },
      { purpose: "To make smaller rows", options: { rows: null } },
      { purpose: "To write it in binary", options: { to: "arrow" } },
    ];
    throw new WirecolError("limit", "A row would take more than 2 GiB as text.", {}, { advice });
  }

  #grow(needed: number): void {
    if (needed > MAX_MEMORY_BYTES) {
      throw new WirecolError("limit", "The columns of one batch would take more than 4 GiB as text.");
    }
    const size = Math.max(needed, Math.min(2 * this.#bytes.length, MAX_KEPT_BYTES));
    growMemory(this.#memory, size);
    this.#bytes = new Uint8Array(this.#memory.buffer);
    this.#words = new Int32Array(this.#memory.buffer);
  }
}
