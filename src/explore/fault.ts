import type { LocatedFault } from "../schema/walk.ts";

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

/** A fault in a record, or damage to the framing, with its place in the input. */
export interface InputFault {
  readonly file?: string;
  readonly record: number;
  readonly offset: number;
  /** The path of the faulty field; empty if the fault is in the framing or in a top-level tag. */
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
  readonly first: InputFault[] = [];

  add(fault: InputFault | undefined): void {
    if (fault && this.count++ < Faults.KEPT) this.first.push(fault);
  }
}

export function faultIn(record: WireRecord, { offset, path, reason }: LocatedFault): InputFault {
  return { file: record.file, record: record.index, offset: record.shift + offset, path, reason, within: record };
}
