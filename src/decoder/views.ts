/** Makes columns from the buffers of a run, as the plan's views say. */

import { concatBytes } from "../bytes.ts";
import { fullBitmap, getBit } from "../columns/bitmap.ts";
import { type BatchMemory, take } from "../columns/take.ts";
import { arrayTypeOf, type Column, childFields, type DataType, NO_CHILDREN, type Values } from "../columns/types.ts";
import type { ListNode, View } from "../plan/plan.ts";
import { structPrinter } from "../reflect/json.ts";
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
  return view.kind === "list" ? isPlain(view.item) : view.kind === "values" || view.kind === "marker";
}

export class Viewer {
  readonly #buffers: NodeBuffers;
  readonly #memory: BatchMemory;

  constructor(buffers: NodeBuffers, memory: BatchMemory) {
    this.#buffers = buffers;
    this.#memory = memory;
  }

  /** `parentLength` is the number of rows of the table around the view's own, which only `_index` needs. */
  column(view: View, type: DataType, length: number, parentLength: number): Column {
    const buffers = this.#buffers;
    const nullCount = view.presence ? length - buffers.present(view.presence) : 0;
    if (view.presence ? nullCount === length : view.kind === "list" && buffers.present(view.node) === 0) {
      return buffers.zeros.rows(length).column(type, view.presence !== null);
    }
    const validity = view.presence && buffers.validity(view.presence, length);
    const column = (offsets: Int32Array | null, values: Values | null, children = NO_CHILDREN): Column => ({
      type,
      length,
      nullCount,
      validity,
      offsets,
      values,
      children,
    });

    switch (view.kind) {
      case "values":
      case "json": {
        if (view.node.kind !== "bytes") return column(null, this.#numbers(view, type, length));
        const offsets = buffers.offsets(view.node, length);
        const bytes = buffers.values(view.node, Uint8Array, offsets[length]);
        return view.kind === "json"
          ? column(...toJson(view.typeName, offsets, bytes, validity))
          : column(offsets, bytes);
      }
      case "marker":
        return column(null, validity ?? fullBitmap(length));
      case "struct": {
        const fields = childFields(type);
        return column(
          null,
          null,
          view.children.map((child, i) => this.column(child, fields[i].type, length, parentLength)),
        );
      }
      case "list": {
        const { offsets, decoded, kept } = this.elements(view.node, length);
        const items = this.column(view.item, childFields(type)[0].type, decoded, length);
        return column(offsets, null, [kept ? take(items, kept, this.#memory) : items]);
      }
      case "element": {
        const offsets = buffers.offsets(view.node, length);
        const rows = offsets
          .subarray(0, length)
          .map((start, row) => (view.index < offsets[row + 1] - start ? start + view.index : -1));
        return take(this.column(view.item, type, offsets[length], length), rows, this.#memory, true);
      }
      case "index":
        return column(null, positionsInList(this.elements(view.node, parentLength)));
    }
  }

  /** The elements of a list that has `length` rows. */
  elements(node: ListNode, length: number): ListElements {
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

  #numbers({ node }: View & { kind: "values" | "json" }, type: DataType, length: number): Values {
    if (type.kind === "bool") return this.#buffers.values(node, Uint8Array, (length + 7) >>> 3);
    return this.#buffers.values(node, arrayTypeOf(type), length);
  }
}

function positionsInList({ offsets, decoded, kept }: ListElements): Int32Array {
  const positions = new Int32Array(decoded);
  for (let row = 0; row + 1 < offsets.length; row++) {
    for (let i = offsets[row]; i < offsets[row + 1]; i++) positions[kept ? kept[i] : i] = i - offsets[row];
  }
  return positions;
}

function toJson(
  typeName: string,
  offsets: Int32Array,
  bytes: Uint8Array,
  validity: Uint8Array | null,
): [Int32Array, Uint8Array] {
  const encoder = new TextEncoder();
  const printer = structPrinter(typeName);
  const texts = Array.from(offsets.subarray(1), (end, row) =>
    encoder.encode(validity && !getBit(validity, row) ? "" : printer.print(bytes.subarray(offsets[row], end))),
  );
  const ends = new Int32Array(offsets.length);
  for (const [row, text] of texts.entries()) ends[row + 1] = ends[row] + text.length;
  return [ends, concatBytes(texts)];
}
