import { FieldCursor, Status, WireType } from "../wire/cursor.ts";

/** A record, or one top-level field of a file that is a single message. */
export interface WireRecord {
  readonly file?: string;
  readonly data: Uint8Array;
  readonly start: number;
  readonly end: number;
  /** The record's number, from 0. */
  readonly index: number;
  /** What to add to a position in `data` to get its offset: in the input, or in a record that was written as text. */
  readonly shift: number;
  /** Whether it goes on with the message that the one before it began. */
  readonly continues: boolean;
}

/** A place where the bytes stop making sense. */
export interface Fault {
  readonly file?: string;
  readonly record: number;
  readonly offset: number;
  /** The message or field that it lies in; empty at the top of a record. */
  readonly path: string;
  readonly reason: string;
  /** How many bytes gave no record, if the framing itself is damaged. */
  readonly lost?: number;
  /** The record around it, if the framing gave one. */
  readonly within?: WireRecord;
}

/** Counts faults and keeps the first few. */
export class Faults {
  static readonly KEPT = 5;
  count = 0;
  readonly first: Fault[] = [];

  add(describe: () => Fault): void {
    if (this.count++ < Faults.KEPT) this.first.push(describe());
  }
}

export function faultIn(record: WireRecord, position: number, path: string, reason: string): Fault {
  return { file: record.file, record: record.index, offset: record.shift + position, path, reason, within: record };
}

const probe = new FieldCursor(new Uint8Array());

/** Where the first malformed field of a message starts, or -1. It does not look inside length-delimited fields. */
export function findMalformed(bytes: Uint8Array, start: number, end: number): number {
  probe.reset(bytes, start, end);
  while (probe.skipField() === Status.OK);
  return probe.status === Status.DONE ? -1 : probe.position;
}

/** Why the cursor refuses the field at `position`. */
export function explainMalformed(bytes: Uint8Array, position: number, end: number): string {
  const tag = readVarint(bytes, position, end);
  if (!tag || tag.value >= 2 ** 32) return "a tag is cut off or too long";
  const number = tag.value >>> 3;
  const wireType = tag.value & 7;
  if (number === 0) return "a tag has field number 0";
  if (wireType > WireType.FIXED32) return `a tag has wire type ${wireType}, which does not exist`;
  if (wireType === WireType.START_GROUP) return `group ${number} is malformed or never ends`;
  if (wireType === WireType.END_GROUP) return `group ${number} ends but never began`;
  const length = wireType === WireType.DELIMITED && readVarint(bytes, tag.next, end);
  if (!length) return `the value of field ${number} is cut off or too long`;
  return `field ${number} claims ${length.value} bytes, with ${end - length.next} left`;
}

function readVarint(bytes: Uint8Array, start: number, end: number): { value: number; next: number } | null {
  for (let at = start, value = 0; at < Math.min(end, start + 10); at++) {
    value += (bytes[at] & 0x7f) * 128 ** (at - start);
    if (bytes[at] < 0x80) return { value, next: at + 1 };
  }
  return null;
}
