/** Reads the list of unknown fields that the runtime keeps in the scratch memory. */
import {
  GLOBAL,
  IMAGE_ADDRESS,
  UNKNOWN_ENTRY,
  UNKNOWN_ENTRY_BYTES,
  UNKNOWN_LIST_ADDRESS,
} from "../codegen/memory-map.ts";
import { NODE } from "../codegen/node-record.ts";
import type { Program } from "../codegen/program.ts";
import type { UnknownField } from "../schema/model.ts";
import type { Scratch } from "./scratch.ts";

/** The most distinct unknown fields that one run reports. */
const MAX_UNKNOWN_FIELDS = 64;
const NONE: readonly UnknownField[] = Object.freeze([]);

function entryWord(scratch: Scratch, position: number, name: keyof typeof UNKNOWN_ENTRY): number {
  return scratch.word(UNKNOWN_LIST_ADDRESS + position * UNKNOWN_ENTRY_BYTES + UNKNOWN_ENTRY[name]);
}

/** Drops the fields that were first met in the record that has just been undone. */
export function forgetUndoneFields(scratch: Scratch): void {
  const records = scratch.word(IMAGE_ADDRESS + NODE.count);
  let count = scratch.word(GLOBAL.unknownCount);
  while (count > 0 && entryWord(scratch, count - 1, "records") > records) count--;
  scratch.words[GLOBAL.unknownCount >>> 2] = count;
}

/** The list may hold a field more than once: with two wire types, or from two places where its message is read. */
export function readUnknownFields(scratch: Scratch, program: Program): readonly UnknownField[] {
  const count = scratch.word(GLOBAL.unknownCount);
  if (count === 0) return NONE;
  const fields = new Map<string, UnknownField>();
  for (let position = 0; position < count && fields.size < MAX_UNKNOWN_FIELDS; position++) {
    const { typeName } = program.messageAt(entryWord(scratch, position, "message"));
    const number = entryWord(scratch, position, "tag") >>> 3;
    fields.set(`${typeName} ${number}`, { typeName, number });
  }
  return [...fields.values()];
}
