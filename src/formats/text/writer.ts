import type { Advice } from "../../advice.ts";
import type { Values } from "../../columns/types.ts";
import { WirecolError } from "../../errors.ts";
import { MAX_BATCH_BYTES } from "../../limits.ts";
import { compileModule, growMemory, instantiate, newMemory, PAGE_BYTES } from "../../wasm/host.ts";
import { storeShortText } from "./escapes.ts";
import { TEXT_BATCH_BYTES } from "./lines.ts";
import { Address, NODE_BYTES, NodeField, SLACK } from "./memory-map.ts";
import { buildTables } from "./tables.ts";
import { buildWriterModule } from "./values.ts";

const MAX_MEMORY_BYTES = 2 ** 32 - PAGE_BYTES;
/** WebAssembly memory cannot shrink, so a writer whose memory grew past this is not reused. */
const MAX_KEPT_BYTES = 64 * 2 ** 20;
/** A batch is written in this many steps, and a piece can end after any of them. */
const STEPS_PER_BATCH = 1024;

type Write = (out: number, first: number, last: number, from: number, to: number) => number;

const utf8 = new TextEncoder();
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

/** An instance of the WebAssembly writer: copy in columns and the nodes that describe them, then `write`. */
export class TextWriter {
  readonly #memory = newMemory(Address.batch);
  readonly #write: Write;
  #bytes = new Uint8Array(this.#memory.buffer);
  #top = Address.batch;
  #chunks: Uint8Array[] = [];
  #pieceBytes = 0;
  #view = new DataView(this.#memory.buffer);

  constructor() {
    if (!program) {
      const builder = buildWriterModule();
      program = { module: compileModule(builder), tables: buildTables(builder.vectors) };
    }
    const env = { memory: this.#memory, flush: (end: number): void => this.#flush(end) };
    this.#write = instantiate<{ write: Write }>(program.module, env).write;
    this.#bytes.set(program.tables);
  }

  get memoryBytes(): number {
    return this.#bytes.length;
  }

  /** Gives the address of `size` uninitialised bytes. */
  allocate(size: number): number {
    const address = this.#top;
    this.#top += Math.ceil(size / 8) * 8;
    if (this.#top + SLACK > this.#bytes.length) this.#grow(this.#top + SLACK);
    return address;
  }

  set(node: number, member: number, value: number): void {
    this.#view.setUint32(node + member, value, true);
  }

  /** Copies in the first `count` elements, and points the member at them. Gives their address, or 0 for no array. */
  setArray(node: number, member: number, array: Values | null, count: number): number {
    const size = count * (array?.BYTES_PER_ELEMENT ?? 0);
    const address = array ? this.allocate(size) : 0;
    if (array) this.#bytes.set(new Uint8Array(array.buffer, array.byteOffset, size), address);
    this.set(node, member, address);
    return address;
  }

  setPrefix(node: number, text: string): void {
    const address = this.allocate(3 * text.length);
    this.set(node, NodeField.prefix, address);
    this.set(node, NodeField.prefixLength, utf8.encodeInto(text, this.#bytes.subarray(address, this.#top)).written);
  }

  setShortText(node: number, member: number, text: string): void {
    storeShortText(this.#bytes, node + member, text);
  }

  /** Writes the rows of the node at `root` in pieces of whole rows, and frees all that was allocated. */
  *write(root: number, rows: number): Generator<{ chunks: Uint8Array[]; guardedCells: number }> {
    const step = Math.ceil(rows / STEPS_PER_BATCH);
    for (let row = 0; row < rows; ) {
      this.#view.setUint32(Address.guardedCells, 0, true);
      let out: number = Address.output;
      for (; row < rows && this.#pieceBytes < TEXT_BATCH_BYTES; row += step) {
        out = this.#write(out, root, root + NODE_BYTES, row, Math.min(row + step, rows));
      }
      this.#flush(out);
      const chunks = this.#chunks;
      [this.#chunks, this.#pieceBytes] = [[], 0];
      yield { chunks, guardedCells: this.#view.getUint32(Address.guardedCells, true) };
    }
    this.#top = Address.batch;
  }

  #flush(end: number): void {
    if (end > Address.output) this.#chunks.push(this.#bytes.slice(Address.output, end));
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
    this.#view = new DataView(this.#memory.buffer);
  }
}
