/** Makes columns from the buffers of a run, as the plan's views say. */

import { ENTRY } from "../codegen/node-record.ts";
import type { ZeroRows } from "../columns/absent.ts";
import { fullBitmap, getBit } from "../columns/bitmap.ts";
import { sparseColumn } from "../columns/sparse.ts";
import { type BatchMemory, take } from "../columns/take.ts";
import { type ArrayType, type Column, NO_CHILDREN, type Values } from "../columns/types.ts";
import type { View } from "../plan/plan.ts";
import { printStructs } from "../reflect/json-column.ts";
import { type BoundView, NO_NODE } from "./bound-view.ts";
import type { NodeBuffers } from "./buffers.ts";

/** A list's elements, without the map entries that later ones replace. */
export interface ListElements {
  readonly offsets: Int32Array;
  /** How many were decoded. */
  readonly decoded: number;
  /** Which of those are left; `null` for all. */
  readonly kept: Int32Array | null;
}

/** Whether a view only wraps buffers, which costs nothing and cannot fail. */
export function isPlain(view: View): boolean {
  if (view.kind === "struct") return view.children.every(isPlain);
  if (view.kind === "list" || view.kind === "sparse") return isPlain(view.item);
  return view.kind === "values" || view.kind === "marker";
}

export class Viewer {
  readonly #buffers: NodeBuffers;
  readonly #memory: BatchMemory;

  constructor(buffers: NodeBuffers, memory: BatchMemory) {
    this.#buffers = buffers;
    this.#memory = memory;
  }

  /** `parentLength` is the number of rows of the table around the view's own, which only `_index` needs. */
  column(bound: BoundView, length: number, parentLength: number): Column {
    if (this.#isAbsent(bound)) return this.#buffers.zeros.rows(length).column(bound.type, bound.nullable);
    const buffers = this.#buffers;
    const { type, presence, node, view } = bound;
    const nullCount = presence === NO_NODE ? 0 : length - buffers.present(presence);
    const validity = presence === NO_NODE ? null : this.validity(presence, length);
    let offsets: Int32Array | null = null;
    let values: Values | null = null;
    let children = NO_CHILDREN;
    switch (bound.kind) {
      case "numbers":
        values = buffers.view(node, bound.part, bound.arrayType as ArrayType, length);
        break;
      case "bits":
        values = buffers.bitmap(node, bound.part, length);
        break;
      case "bytes":
      case "json":
        offsets = buffers.offsets(node, length);
        values = buffers.view(node, ENTRY.items, Uint8Array, offsets[length]);
        if (view.kind === "json")
          return printStructs({ type, length, nullCount, validity, offsets, values, children }, view.typeName);
        break;
      case "marker":
        values = validity ?? fullBitmap(length);
        break;
      case "struct":
        children = this.#fields(bound, length, parentLength);
        break;
      case "list": {
        const elements = this.elements(node, length);
        const items = this.column(bound.children[0], elements.decoded, length);
        offsets = elements.offsets;
        children = [elements.kept ? take(items, elements.kept, this.#memory) : items];
        break;
      }
      case "sparse": {
        const rows = buffers.view(node, ENTRY.items, Int32Array, buffers.present(node));
        return sparseColumn(type, length, rows, this.#fields(bound.children[0], rows.length, length));
      }
      case "element":
        return this.#element(bound, (view as View & { kind: "element" }).index, length);
      case "index":
        values = positionsInList(this.elements(node, parentLength));
    }
    return { type, length, nullCount, validity, offsets, values, children };
  }

  validity(node: number, length: number): Uint8Array {
    return this.#buffers.bitmap(node, ENTRY.validity, length);
  }

  #isAbsent({ kind, presence, node }: BoundView): boolean {
    if (presence !== NO_NODE) return this.#buffers.present(presence) === 0;
    return (kind === "list" || kind === "sparse") && this.#buffers.present(node) === 0;
  }

  #fields({ children }: BoundView, length: number, parentLength: number): Column[] {
    let zeros: ZeroRows | undefined;
    return children.map((child) => {
      if (!this.#isAbsent(child)) return this.column(child, length, parentLength);
      zeros ??= this.#buffers.zeros.rows(length);
      return zeros.column(child.type, child.nullable);
    });
  }

  #element({ node, children }: BoundView, index: number, length: number): Column {
    const { offsets, decoded, kept } = this.elements(node, length);
    const rows = offsets.subarray(0, length).map((start, row) => {
      if (index >= offsets[row + 1] - start) return -1;
      return kept ? kept[start + index] : start + index;
    });
    return take(this.column(children[0], decoded, length), rows, this.#memory, true);
  }

  /** The elements of a list that has `length` rows. */
  elements(node: number, length: number): ListElements {
    const all = this.#buffers.offsets(node, length);
    const decoded = all[length];
    const replaced = this.#buffers.replaced(node, decoded);
    if (!replaced) return { offsets: all, decoded, kept: null };
    const offsets = new Int32Array(length + 1);
    const kept = new Int32Array(decoded);
    let count = 0;
    for (let row = 0; row < length; row++) {
      for (let i = all[row]; i < all[row + 1]; i++) if (!getBit(replaced, i)) kept[count++] = i;
      offsets[row + 1] = count;
    }
    return { offsets, decoded, kept: kept.subarray(0, count) };
  }
}

function positionsInList({ offsets, decoded, kept }: ListElements): Int32Array {
  const positions = new Int32Array(decoded);
  for (let row = 0; row + 1 < offsets.length; row++) {
    for (let i = offsets[row]; i < offsets[row + 1]; i++) positions[kept ? kept[i] : i] = i - offsets[row];
  }
  return positions;
}
