import { openBytes } from "../../src/detect/compression.ts";
import { readBlocks } from "../../src/framing/blocks.ts";
import { expand } from "../../src/framing/expand.ts";
import { unwrap } from "../../src/framing/unwrap.ts";
import { collect } from "../support/lists.ts";
import { toHex } from "../support/wire.ts";

export async function blocksOf(source, framing, options = {}) {
  return collect(readBlocks(await openBytes(source, options), framing, options));
}

/** Each record as `{ record, frame, hex }`, or as `{ record, frame, lost, reason }`. */
export async function read(source, framing, options = {}) {
  return (await blocksOf(source, framing, options))
    .flatMap((block) => [...expand(block)])
    .map((block) => unwrap(block))
    .flatMap(({ records, frames, firstRecord, damage }) => {
      const damaged = new Map(damage.map((entry) => [entry.index, entry]));
      return Array.from(frames, (frame, index) => {
        const place = { record: firstRecord + index, frame };
        const entry = damaged.get(index);
        if (entry) return { ...place, lost: entry.length, reason: entry.reason, kind: entry.kind, line: entry.line };
        return { ...place, hex: toHex(records.data.subarray(records.starts[index], records.ends[index])) };
      });
    });
}

export const payloads = async (...args) => (await read(...args)).map((entry) => entry.hex ?? null);
