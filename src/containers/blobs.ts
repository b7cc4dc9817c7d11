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

const [LF, QUOTE, BACKSLASH] = [0x0a, 0x27, 0x5c];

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
    else if (start < end && !(spelling === "hex" ? decodeHex : decodeBase64)(decoder, data, start, end)) {
      const bytes = copyOf(data, start, Math.min(end, start + MAX_DAMAGE_BYTES));
      allBad.push({ row, reason: decoder.complaint.replace("The line", "The value"), bytes });
    }
    decoded[row + 1] = decoder.length;
  }
  const records = { data: decoder.output, starts: decoded.subarray(0, rows), ends: decoded.subarray(1) };
  return { records, bad: allBad };
}

/** The decoder knows `\x`, `0x` and quotes, which leaves one byte of `\\x…` and of `X'…'`. */
function decodeHex(decoder: LineDecoder, data: Uint8Array, start: number, end: number): boolean {
  const isEscaped = data[start] === BACKSLASH && data[start + 1] === BACKSLASH;
  const isLiteral = (data[start] | 0x20) === 0x78 && data[start + 1] === QUOTE;
  return decoder.decode(data, end - start > 2 && (isEscaped || isLiteral) ? start + 1 : start, end);
}

/** PostgreSQL and MySQL wrap base64 in lines, each of whole groups of four digits. */
function decodeBase64(decoder: LineDecoder, data: Uint8Array, start: number, end: number): boolean {
  if (decoder.decode(data, start, end)) return true;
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
