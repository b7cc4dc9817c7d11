import type { IHasher } from "hash-wasm";
import { Fault } from "../../formats/fault.ts";
import { uint64LE } from "../../framing/bytes.ts";
import { readAt, type Seekable } from "../../tables/byte-cursor.ts";
import type { Catalog } from "./catalog.ts";
import { holds } from "./chunk.ts";
import { endOfRecord, FOOTER_BYTES, HEADER_BYTES, isMagic, MAGIC, Op } from "./records.ts";

/** Adds to the catalog what the end of the file repeats. A summary is optional, so a damaged one is merely of no use. */
export async function readSummary(file: Seekable, catalog: Catalog, crc: IHasher): Promise<void> {
  try {
    const footerAt = file.size - FOOTER_BYTES - MAGIC.length;
    const footer = await readAt(file, footerAt, FOOTER_BYTES + MAGIC.length);
    const start = uint64LE(footer, HEADER_BYTES);
    if (footer[0] !== Op.FOOTER || !isMagic(footer.subarray(FOOTER_BYTES)) || start === 0) return;
    const summary = await readAt(file, start, footerAt - start);
    const covered = footer.subarray(0, FOOTER_BYTES - 4);
    if (!holds(footer.subarray(covered.length, FOOTER_BYTES), crc.init().update(summary).update(covered))) return;
    // The order of its groups is the writer's choice, and each of these refers to the one before.
    for (const op of [Op.SCHEMA, Op.CHANNEL, Op.STATISTICS]) {
      for (let at = 0, end = 0; at < summary.length; at = end) {
        end = endOfRecord(summary, at);
        if (end > summary.length) return;
        if (summary[at] !== op) continue;
        const content = summary.subarray(at + HEADER_BYTES, end);
        if (op === Op.STATISTICS) catalog.addStatistics(content);
        else catalog.define(op, content);
      }
    }
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    catalog.isCounted = false;
  }
}
