// Apart from the framers, so that threads can be started before those are loaded.
import { HUGE_RECORD_BYTES } from "../limits.ts";
import type { Block } from "./types.ts";

/** Whether a block is one huge record and nothing else. */
export function isHuge({ records: { starts, ends }, damage, carried }: Block): boolean {
  return starts.length === 1 && damage.length === 0 && !carried && ends[0] - starts[0] >= HUGE_RECORD_BYTES;
}

/** The memory behind a block, to transfer along with it. */
export function blockBuffers({ records: { data, starts, ends }, frames, carried }: Block): ArrayBuffer[] {
  const buffers = [...[data, starts, ends, frames].map(({ buffer }) => buffer), ...(carried?.buffers ?? [])];
  return buffers.filter((buffer) => buffer instanceof ArrayBuffer);
}

/** The size of its records, and of what they carry. */
export function blockSize({ records, carried }: Block): number {
  return carried?.buffers.reduce((sum, { byteLength }) => sum + byteLength, records.data.length) ?? records.data.length;
}
