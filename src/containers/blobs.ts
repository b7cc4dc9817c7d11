/** The cells of a table as records: binary ones as they are, and text from base64 or hex. */
import type { Column, DataType } from "../columns/types.ts";
import { copyOf } from "../framing/bytes.ts";
import { MAX_DAMAGE_BYTES } from "../framing/limits.ts";
import { LineDecoder, type LineFraming } from "../framing/line-codecs.ts";
import type { RecordSpans } from "../records.ts";
import type { BadRow } from "../tables/types.ts";

export type Spelling = LineFraming | "binary";

export interface Blobs {
  readonly records: RecordSpans;
  readonly bad: readonly BadRow[];
}

const LF = 0x0a;

export function holdsBlobs({ kind }: DataType): boolean {
  return kind === "bytes" || kind === "message" || kind === "string";
}

/** The first `rows` cells. Those of the rows in `bad`, whose values mean nothing, come out empty. */
export function readBlobs(column: Column, spelling: Spelling, bad: readonly BadRow[], rows = column.length): Blobs {
  const [data, offsets] = [column.values as Uint8Array, column.offsets as Int32Array];
  if (spelling === "binary") {
    const ends = offsets.slice(1, rows + 1);
    for (const { row } of bad) ends[row] = offsets[row];
    return { records: { data, starts: offsets.subarray(0, rows), ends }, bad };
  }

  const decoder = new LineDecoder(spelling, offsets[rows]);
  const decoded = new Int32Array(rows + 1);
  const allBad: BadRow[] = [];
  for (let row = 0, nextBad = 0; row < rows; row++) {
    const start = offsets[row];
    const end = offsets[row + 1];
    if (nextBad < bad.length && bad[nextBad].row === row) allBad.push(bad[nextBad++]);
    else if (
      start < end &&
      !decoder.decode(data, start, end) &&
      !(spelling === "base64" && decodeWrapped(decoder, data, start, end))
    ) {
      const bytes = copyOf(data, start, Math.min(end, start + MAX_DAMAGE_BYTES));
      allBad.push({ row, reason: decoder.complaint.replace("The line", "The value"), bytes });
    }
    decoded[row + 1] = decoder.length;
  }
  const records = { data: decoder.output, starts: decoded.subarray(0, rows), ends: decoded.subarray(1) };
  return { records, bad: allBad };
}

/** PostgreSQL and MySQL wrap base64 in lines, each of whole groups of four digits. */
function decodeWrapped(decoder: LineDecoder, data: Uint8Array, start: number, end: number): boolean {
  const { length, complaint } = decoder;
  for (let from = start, at = start; at <= end; at++) {
    if (at < end && data[at] !== LF) continue;
    const before = decoder.length;
    if (!decoder.decode(data, from, at) || (at + 1 < end && (decoder.length - before) % 3 !== 0)) {
      [decoder.length, decoder.complaint] = [length, complaint];
      return false;
    }
    from = at + 1;
  }
  return true;
}
