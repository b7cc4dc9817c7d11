/** A TFRecord frame is a 64-bit length, its checksum, the payload and the payload's checksum. */

import { checksumModule, INPUT_AT, INPUT_BYTES, masked } from "../compression/checksum-module.ts";
import type { RecordSpans } from "../records.ts";
import { uint32LE } from "./bytes.ts";

export const TFRECORD_HEADER_BYTES = 12;
export const TFRECORD_TRAILER_BYTES = 4;

/** Each header needs them, so they are looked up once. */
let crcTables: Int32Array | undefined;

/** Whether the 12 bytes at `at` are a length and its checksum. */
export function isTfRecordHeader(data: Uint8Array, at: number): boolean {
  crcTables ??= checksumModule().crcTables;
  let crc = 0;
  for (let index = 0; index < 8; index++)
    crc ^= crcTables[(7 - index) * 256 + (data[at + index] ^ (index < 4 ? 0xff : 0))];
  return masked(crc) === uint32LE(data, at + 8);
}

/** No length reaches 2^48, and testing that first spares most other inputs the making of the checksum module. */
export function startsAsTfRecord(data: Uint8Array): boolean {
  return data.length >= TFRECORD_HEADER_BYTES && (data[6] | data[7]) === 0 && isTfRecordHeader(data, 0);
}

/** The records whose payload does not match the checksum after it. */
export function corruptPayloads({ data, starts, ends }: RecordSpans): number[] {
  const { memory, update } = checksumModule();
  const corrupt: number[] = [];
  // The part of `data` that is in the module's memory.
  let from = 0;
  let to = 0;
  for (let index = 0; index < starts.length; index++) {
    const end = ends[index];
    let crc = -1;
    for (let at = starts[index]; at < end; at = to) {
      if (at >= to) {
        from = at;
        to = Math.min(at + INPUT_BYTES, data.length);
        memory.set(data.subarray(from, to), INPUT_AT);
      }
      crc = update(crc, INPUT_AT + at - from, INPUT_AT + Math.min(end, to) - from);
    }
    if (masked(crc) !== uint32LE(data, end)) corrupt.push(index);
  }
  return corrupt;
}
