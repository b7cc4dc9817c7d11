import { RecordLoader } from "../decoder/record-loader.ts";
import { WirecolError } from "../errors.ts";
import type { Records } from "../records.ts";
import { sanitize } from "../reflect/sanitize.ts";
import type { DeclaredMessage } from "../schema/model.ts";
import { WireWriter } from "../wire/writer.ts";
import { checkResultSize } from "./tensor.ts";

const utf8 = new TextEncoder();

/** Each record parsed in full and written out again in binary. Text may come as JavaScript strings. */
export function sanitizeRecords(message: DeclaredMessage, records: Records, format: "binary" | "text"): Records {
  const loader = new RecordLoader(records);
  const offsets = new Int32Array(loader.count + 1);
  const out = new WireWriter();
  for (let record = 0; record < loader.count; record++) {
    const text: unknown = format === "text" && Array.isArray(records) && records[record];
    const bytes = typeof text === "string" ? utf8.encode(text) : loader.record(record);
    try {
      sanitize(out, message, bytes, format);
    } catch (error) {
      throw error instanceof WirecolError
        ? new WirecolError(error.kind, error.reason, { ...error.place, record }, { advice: error.advice })
        : error;
    }
    checkResultSize(out.length, undefined, "Decode fewer records at a time.");
    offsets[record + 1] = out.length;
  }
  return { data: out.finish(), offsets };
}
