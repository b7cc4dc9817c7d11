/** Copies the element masks of a run into the scratch memory, a chunk of records at a time. */

import { MASK_STATE } from "../codegen/memory-map.ts";
import type { MaskPlace } from "../codegen/program.ts";
import type { Scratch } from "./scratch.ts";

/** Which elements of a level to read. Each of the others becomes an empty element, though a map entry keeps its key. */
export interface ElementMask {
  /** A byte for each element that the records give if none of them is bad: 1 to read it, and else 0. */
  readonly wanted: Uint8Array;
  /** For each record of the loader, where its elements start in `wanted`; then the length of that. */
  readonly starts: Int32Array;
}

/** Serves one mask for one batch. */
export class MaskLoader {
  readonly #scratch: Scratch;
  readonly #state: number;
  readonly #mask: ElementMask | undefined;
  /** Room in the arena, which each chunk uses again. */
  #room = { address: 0, bytes: 0 };

  /** Without `mask`, all elements are read. */
  constructor(scratch: Scratch, { state }: MaskPlace, mask: ElementMask | undefined) {
    this.#scratch = scratch;
    this.#state = state;
    this.#mask = mask;
    this.#set("starts", 0);
    this.#set("end", 0);
  }

  /** Loads the part for `count` records from `first`. */
  load(first: number, count: number): void {
    if (!this.#mask) return;
    const starts = this.#mask.starts.subarray(first, first + count + 1);
    const wanted = this.#mask.wanted.subarray(starts[0], starts[count]);
    const needed = starts.byteLength + wanted.length;
    if (needed > this.#room.bytes) {
      const bytes = Math.max(needed, 2 * this.#room.bytes);
      this.#room = { address: this.#scratch.runtime.allocate(bytes, 1) >>> 0, bytes };
    }
    const { address } = this.#room;
    this.#scratch.words.set(starts, address >>> 2);
    this.#scratch.bytes.set(wanted, address + starts.byteLength);
    this.#set("starts", address);
    this.#set("wanted", address + starts.byteLength - starts[0]);
  }

  #set(name: keyof typeof MASK_STATE, value: number): void {
    this.#scratch.words[(this.#state + MASK_STATE[name]) >>> 2] = value;
  }
}
