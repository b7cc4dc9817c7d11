import { WirecolError } from "../errors.ts";
import type { Records } from "../records.ts";
import { sanitize } from "../reflect/sanitize.ts";
import type { DeclaredMessage } from "../schema/model.ts";
import { WireWriter } from "../wire/writer.ts";
import { argumentError, checkResultSize, countRecords } from "./tensor.ts";

const utf8 = new TextEncoder();

/** Each record parsed in full and written out again in binary. Text may come as JavaScript strings. */
export function sanitizeRecords(layout: DeclaredMessage, records: Records, format: "binary" | "text"): Records {
  const offsets = new Int32Array(countRecords(records) + 1);
  const out = new WireWriter();
  for (let record = 0; record + 1 < offsets.length; record++) {
    const given: unknown = recordAt(records, record);
    const bytes = format === "text" && typeof given === "string" ? utf8.encode(given) : given;
    if (!(bytes instanceof Uint8Array))
      throw argumentError(`Record ${record} is not a Uint8Array, or not within data.`);
    try {
      sanitize(out, layout, bytes, format);
    } catch (error) {
      throw error instanceof WirecolError
        ? new WirecolError(error.kind, error.reason, { ...error.place, record })
        : error;
    }
    checkResultSize(out.length, undefined, "Decode fewer records at a time.");
    offsets[record + 1] = out.length;
  }
  return { data: out.finish(), offsets };
}

function recordAt(records: Records, index: number): Uint8Array | undefined {
  if (!("data" in records)) return records[index];
  const start = "offsets" in records ? records.offsets[index] : records.starts[index];
  const end = "offsets" in records ? records.offsets[index + 1] : records.ends[index];
  const isWithin = records.data instanceof Uint8Array && start >= 0 && start <= end && end <= records.data.length;
  return isWithin ? records.data.subarray(start, end) : undefined;
}
