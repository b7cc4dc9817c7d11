// Apart from the framers, so that threads can be started before those are loaded.
import { HUGE_RECORD_BYTES } from "../limits.ts";
import type { Block } from "./types.ts";

/** Whether a block is one huge record and nothing else. */
export function isHuge({ records: { starts, ends }, damage }: Block): boolean {
  return starts.length === 1 && damage.length === 0 && ends[0] - starts[0] >= HUGE_RECORD_BYTES;
}

/** The memory behind a block, to transfer along with it. */
export function blockBuffers({ records: { data, starts, ends }, frames }: Block): ArrayBuffer[] {
  return [data, starts, ends, frames].map(({ buffer }) => buffer).filter((buffer) => buffer instanceof ArrayBuffer);
}
