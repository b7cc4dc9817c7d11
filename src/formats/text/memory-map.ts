/** What the WebAssembly writer and its host agree on: the map of the memory, and the nodes that describe columns. */
import { NUMBER_ARRAYS, type NumberKind } from "../../columns/types.ts";
import { ESCAPE_TABLE_BYTES, TableAddress } from "../../spelling/tables.ts";
import { ESCAPES, type EscapeName } from "./escapes.ts";

export const SMALL_NUMBERS = 1000;

export const ESCAPE_NAMES = Object.keys(ESCAPES) as EscapeName[];

/** Output is handed to the host in chunks of about this size, so that it stays in cache however long a row is. */
const CHUNK_BYTES = 1 << 18;
/** A power of two, more than is written between two checks for room and than any load reads past its data. */
export const SLACK = 2048;

let top: number = TableAddress.end;
function reserve(bytes: number): number {
  top += bytes;
  return top - bytes;
}

export const Address = {
  /** How many cells got an apostrophe. */
  guardedCells: reserve(16),
  /** For each byte, -1 if no formula can start with it, and else 0. */
  safeLeads: reserve(256),
  /** The numbers below `SMALL_NUMBERS` as short texts. */
  smallNumbers: reserve(SMALL_NUMBERS * 8),
  escapes: reserve(ESCAPE_NAMES.length * ESCAPE_TABLE_BYTES),
  output: reserve(CHUNK_BYTES),
  outputLimit: reserve(SLACK),
  /** The nodes and buffers of the current batch. */
  batch: reserve(0),
} as const;

export function escapeTable(name: EscapeName): number {
  return Address.escapes + ESCAPE_NAMES.indexOf(name) * ESCAPE_TABLE_BYTES;
}

export const NUMBER_KINDS = Object.keys(NUMBER_ARRAYS) as NumberKind[];

/** What a node writes between its prefix and its suffix. */
export const NODE_KINDS = [
  "nothing",
  "bool",
  ...NUMBER_KINDS,
  "timestamp",
  "duration",
  "date",
  "text",
  "textCell",
  "name",
  "nameCell",
  "bytes",
  "struct",
  "sparse",
  "list",
  ...NUMBER_KINDS.map((kind) => `${kind}List` as const),
] as const;

export type NodeKind = (typeof NODE_KINDS)[number];

/** Values of `escapes` for a node that fills a whole CSV cell, which is quoted only where it must be. */
export const RAW_CELL = 0;
/** Guarded unless it starts with an apostrophe. */
export const LENIENT_CELL = 1;
export const GUARDED_CELL = 2;

/** Byte offsets within a node. Members take 4 bytes, and short texts 8. */
export const NodeField = {
  kind: 0,
  /** The node to write after this one, or 0. */
  next: 4,
  /** 0 where no row is null. */
  validity: 8,
  /** For a sparse run, each row's first link. */
  values: 12,
  offsets: 16,
  /** The first child, or the range of the entries of a name table. For a time, `first` holds the nanos. */
  first: 20,
  last: 24,
  escapes: 28,
  /** Text that ends by this address needs only copying. */
  plainEnd: 32,
  /** Where a sparse member's blank starts and ends, and for a run those of all its members. */
  blank: 36,
  blankEnd: 40,
  prefixLength: 44,
  /** Short texts: what follows a value; what stands for a null, prefix and suffix included; the quotation mark of its dialect. */
  suffix: 48,
  ifNull: 56,
  quote: 64,
  /** The node ends with its prefix, of any length. */
  prefix: 72,
} as const;

/** One value of a sparse member: its `index` in the member's `node`, its `row` in the batch's column, and the row's `next` link. */
export const LinkField = { node: 0, index: 4, row: 8, next: 12 } as const;
export const LINK_BYTES = 16;

/** An entry of a name table, which is sorted by number. `start` and `end` count from the start of the table. */
export const NameEntry = { number: 0, start: 4, end: 8 } as const;
export const NAME_ENTRY_BYTES = 12;
