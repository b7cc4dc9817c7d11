/** The state of one node of the plan in the scratch memory: its buffers and counts, and constants for the runtime. */
import type { Expr, I32, Statement } from "../wasm/code.ts";
import { i32 } from "../wasm/numeric.ts";
import { IMAGE_ADDRESS, scaled, Word } from "./memory-map.ts";

/**
 * What a node's buffers are. Every node belongs to a table, the nearest list above it, and has one slot in `values`
 * and `validity` for each row of that table.
 */
export const StorageKind = {
  /** No slots, or only validity: a message, a lookup or a cast. */
  STRUCT: 0,
  NUMBER: 1,
  /** The slot holds the start and end address of a value. */
  SPAN: 2,
  /** The slot holds a field number. The members' nodes are this node's children. */
  CASE: 3,
  /** From here on the slot holds a length, and `count` is the sum of all slots. */
  BYTES: 4,
  NUMBER_LIST: 5,
  /** A list that is the table of the nodes below it. Its element is the next node. */
  TABLE: 6,
  /** A table with no slots. Its items say, for each of its rows, which row of the table above has it. */
  SPARSE_TABLE: 7,
} as const;
export type StorageKind = (typeof StorageKind)[keyof typeof StorageKind];

export const NODE_BYTES = 96;

/** Numbers the nodes from 0, by the address of their records. */
export function nodeIndex(address: number): number {
  return ((address - IMAGE_ADDRESS) / NODE_BYTES) | 0;
}

/** Byte offsets in a node record. Records are in preorder, so a subtree is one range. */
export const NODE = {
  /** Buffers, 0 until the node is first written: an absent field costs nothing. Slots start as zero. */
  values: 0,
  validity: 4,
  /** Bytes, numbers or rows appended so far, and the room for them. */
  count: 8,
  capacity: 12,
  items: 16,
  /** `count` in the last batch that had this node. */
  hint: 20,
  /** A table's touched nodes, as a linked list; the link in that list; the link in the global one. */
  members: 24,
  nextMember: 28,
  nextTouched: 32,
  /** For a map, a byte for each entry that a later one replaces. For a cast, the record's first row in the table. */
  marks: 36,
  /** For a table, the bytes of one row in the columns that are not absent. */
  rowBytes: 40,
  // The rest is constant.
  kind: 44,
  table: 48,
  /** The address after this node's subtree. */
  end: 52,
  /** Bytes for a slot, and for an item. */
  width: 56,
  itemWidth: 60,
  nullable: 64,
  /** For a map, the node of its keys. */
  key: 68,
  /** How many messages enclose this node's fields, less one. */
  depth: 72,
  /** For a message, its pattern, which in a lazy program is the slot of its routine. */
  pattern: 76,
  /**
   * What touching this node adds to its table's `rowBytes`. A field without presence has a value, if only zero,
   * wherever its message does, so it counts with the nullable node above it, or else in its table's `minRowBytes`.
   */
  addedRowBytes: 80,
  minRowBytes: 84,
  /** A table's `rowBytes` if no column is absent. */
  maxRowBytes: 88,
  /** For a message, the address of its `MESSAGE_INFO`. */
  info: 92,
} as const;

/** A node record as generated code sees it: at a constant offset from an address. */
export class NodeRecord {
  readonly #base: I32;
  readonly #offset: number;

  constructor(base: I32, offset = 0) {
    this.#base = base;
    this.#offset = offset;
  }

  get address(): I32 {
    return this.#offset === 0 ? this.#base : i32.add(this.#base, this.#offset);
  }

  word(name: keyof typeof NODE): Word {
    return new Word(this.#base, this.#offset + NODE[name]);
  }

  get(name: keyof typeof NODE): Expr<"i32"> {
    return this.word(name).get();
  }

  set(name: keyof typeof NODE, value: I32): Statement {
    return this.word(name).set(value);
  }

  /** The address of element `index` in one of the node's buffers. */
  at(buffer: "values" | "validity" | "items", index: I32, width: I32): Expr<"i32"> {
    return i32.add(this.get(buffer), scaled(index, width));
  }
}

/** Whether the last row of a sparse table belongs to this row of the table above. The table must have its buffers. */
export function endsWithRow(table: NodeRecord, row: I32): Expr<"i32"> {
  const count = table.get("count");
  return i32.and(i32.ne(count, 0), i32.eq(i32.load(table.at("items", i32.sub(count, 1), 4)), row));
}

/**
 * Word offsets in an entry of a batch's directory. A location is an offset in the block, or `~i` for large buffer i.
 * `present` counts the rows that are not null, or else a list's elements.
 */
export const ENTRY = { node: 0, validity: 1, values: 2, items: 3, replaced: 4, present: 5 } as const;
export const ENTRY_WORDS = 6;
