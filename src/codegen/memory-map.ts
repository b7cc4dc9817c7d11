/**
 * The map of the scratch memory, which the runtime, the generated code and the decoder all rely on:
 *
 *     globals | constant tables | unknown fields | record bounds | input | the plan's image | arena
 */
import type { Expr, I32, Statement } from "../wasm/code.ts";
import { i32 } from "../wasm/numeric.ts";

/**
 * Spare bytes after the input and after every buffer. Loads and stores may overrun by this much, so one check of the
 * position after each field replaces a check for each byte.
 */
export const SLACK = 128;

/** How much input is copied in at a time: with its columns it stays in the second-level cache. */
export const CHUNK_BYTES = 128 * 1024;
export const CHUNK_RECORDS = 4096;

export const TABLES_ADDRESS = 256;
/** The distinct unknown fields of the batch, and a hash index of one byte a position into that list. */
export const UNKNOWN_LIST_ADDRESS = 12 * 1024;
export const UNKNOWN_INDEX_ADDRESS = 14 * 1024;
/** The start and the end address of each record of the chunk. */
export const STARTS_ADDRESS = 16 * 1024;
export const ENDS_ADDRESS = STARTS_ADDRESS + CHUNK_RECORDS * 4;
export const INPUT_ADDRESS = ENDS_ADDRESS + CHUNK_RECORDS * 4;
/** The node records come first in the image, and the first of them is the list of records. */
export const IMAGE_ADDRESS = INPUT_ADDRESS + CHUNK_BYTES + SLACK;

/** A 32-bit word in memory. */
export class Word {
  readonly base: I32;
  readonly offset: number;

  constructor(base: I32, offset: number) {
    this.base = base;
    this.offset = offset;
  }

  get(): Expr<"i32"> {
    return i32.load(this.base, this.offset);
  }

  set(value: I32): Statement {
    return i32.store(this.base, value, this.offset);
  }

  add(step: I32): Statement {
    return this.set(i32.add(this.get(), step));
  }
}

/** Byte addresses of the globals. */
export const GLOBAL = {
  /** The arena's first free address, and the end of the memory less the slack. */
  top: 0,
  limit: 4,
  /** The nodes that have buffers, as a linked list, and their number. */
  touched: 8,
  touchedCount: 12,
  /** What the last batch's sizes are multiplied by to guess this one's, in 256ths. */
  hintScale: 16,
  /** The size of the batch's input so far, which no string column can pass. */
  inputBytes: 20,
  unknownBytes: 24,
  /** What this call of `run` has added to the columns by large rows, and by nodes that earlier rows lacked. */
  wideBytes: 28,
  fault: 32,
  faultAddress: 36,
  /** Second results: how much longer than necessary a tag was, and where a group's end tag starts. */
  tagPadding: 40,
  groupEnd: 44,
  /** Results of `finish`: the block of small buffers, and the (address, length) pairs of the large ones. */
  block: 48,
  largeBuffers: 52,
  largeCount: 56,
  hasDuplicates: 60,
  /** Eight bytes each: the random seed of the hash, and a numeric key being looked up. */
  seed: 64,
  key: 72,
  /** An `UnknownPolicy`, and the length of the list of unknown fields. */
  unknownPolicy: 80,
  unknownCount: 84,
  /** After `Fault.WIRE_TYPE`: the address of the `MESSAGE_INFO`, and the tag that was met. */
  faultMessage: 88,
  faultTag: 92,
  /** How many more bytes newly touched nodes may take for slots: of the rows so far, and of rows still to come. */
  slotRoom: 96,
  spareSlotRoom: 100,
} as const;

export function global(name: keyof typeof GLOBAL): Word {
  return new Word(0, GLOBAL[name]);
}

/** What is done with a field that has no handler. Each policy includes those before it. */
export const UnknownPolicy = {
  /** Count its bytes. */
  COUNT: 0,
  /** List its message and tag. */
  LIST: 1,
  /** Fail if a selected field has its number. */
  STRICT: 2,
} as const;
export type UnknownPolicy = (typeof UnknownPolicy)[keyof typeof UnknownPolicy];

/** Byte offsets in an entry of the list of unknown fields. `records` is the batch's count of them when it was added. */
export const UNKNOWN_ENTRY = { message: 0, tag: 4, records: 8 } as const;
export const UNKNOWN_ENTRY_BYTES = 16;
export const MAX_UNKNOWN_ENTRIES = 128;
export const UNKNOWN_INDEX_BITS = 11;

/** Byte offsets in the image's data on a message. */
export const MESSAGE_INFO = {
  /** Bit `b >>> 3` is set if the tag of a declared field, padded or not, can start with the byte `b`. */
  tagStarts: 0,
  /** How many numbers follow: 0, and then those of the selected fields, ascending. */
  count: 4,
  selected: 8,
} as const;

/** Byte offsets in the image's data on a mask. */
export const MASK_STATE = {
  /** The address of the chunk's part of the mask's `starts`, or 0 to read all elements. */
  starts: 0,
  /** What is added to one of those to give the address of that byte of the mask. */
  wanted: 4,
  /** For the current record: what is added to an element's index to give its byte's address, and where its bytes end. */
  origin: 8,
  end: 12,
} as const;
export const MASK_STATE_BYTES = 16;

export function scaled(index: I32, width: I32): I32 {
  if (typeof width !== "number") return i32.mul(index, width);
  return width === 1 ? index : i32.shl(index, Math.log2(width));
}
