/** What the WebAssembly writer and its host agree on: the map of the memory, and the nodes that describe columns. */
import { ESCAPES, type EscapeName } from "./escapes.ts";

/** The decimal exponents by which a double may need scaling. */
export const MIN_POWER = -292;
export const MAX_POWER = 324;

/** Code points below this have an entry in each escape table: those whose UTF-8 is one byte or starts with 0xC2. */
export const ESCAPE_ENTRIES = 0xc0;
export const ESCAPE_NAMES = Object.keys(ESCAPES) as EscapeName[];

/** Output is handed to the host in chunks of about this size, so that it stays in cache however long a row is. */
const CHUNK_BYTES = 1 << 18;
/** A power of two, more than is written between two checks for room and than any load reads past its data. */
export const SLACK = 1024;

let top = 0;
function reserve(bytes: number): number {
  top += bytes;
  return top - bytes;
}

export const Address = {
  /** How many cells got an apostrophe. */
  guardedCells: reserve(16),
  /** Vector constants, 16 bytes each. */
  vectors: reserve(32 * 16),
  /** The leading 128 bits of each power of ten from `MIN_POWER`, rounded up, low half first. */
  significands: reserve((MAX_POWER - MIN_POWER + 1) * 16),
  /** The digits of 0000 to 9999, one a byte. */
  fourDigits: reserve(10_000 * 4),
  escapes: reserve(ESCAPE_NAMES.length * ESCAPE_ENTRIES * 8),
  output: reserve(CHUNK_BYTES),
  outputLimit: reserve(SLACK),
  /** The nodes and buffers of the current batch. */
  batch: reserve(0),
} as const;

export function escapeTable(name: EscapeName): number {
  return Address.escapes + ESCAPE_NAMES.indexOf(name) * ESCAPE_ENTRIES * 8;
}

/** What a node writes between its prefix and its suffix. */
export const NODE_KINDS = [
  "nothing",
  "bool",
  "int32",
  "uint32",
  "int64",
  "uint64",
  "float32",
  "float64",
  "timestamp",
  "duration",
  "text",
  "name",
  "bytes",
  "struct",
  "list",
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
  /** 0 where no row is null. */
  validity: 4,
  values: 8,
  offsets: 12,
  /** The range of the child nodes, or of the entries of a name table. For a time, `first` holds the nanos. */
  first: 16,
  last: 20,
  prefix: 24,
  prefixLength: 28,
  /** Short texts: what follows a value; what stands for a null, prefix and suffix included; what quotes a NaN. */
  suffix: 32,
  ifNull: 40,
  quote: 48,
  escapes: 56,
} as const;

export const NODE_BYTES = 64;

/** An entry of a name table, which is sorted by number. `start` and `end` count from the start of the table. */
export const NameEntry = { number: 0, start: 4, end: 8 } as const;
export const NAME_ENTRY_BYTES = 12;
