import { columnBuffers } from "../columns/batch.ts";
import type { Column } from "../columns/types.ts";
import type { RecordRun } from "../containers/types.ts";
import type { Reading } from "../detect/fit.ts";
import type { Block, Boundary } from "../framing/types.ts";

export type RunPlace = Pick<Boundary, "offset" | "record">;

interface RunSettings {
  readonly file: string | undefined;
  readonly reading: Reading;
  /** The records before the one with this number are left out. */
  readonly from: number;
  /** For each column of the run, its place in the decoder's layout, if the decoder has one. */
  readonly places?: readonly number[];
}

/** Makes a block of a container's run, which starts at `place`. */
export function runToBlock(run: RecordRun, place: RunPlace, { file, reading, from, places }: RunSettings): Block {
  const { data, starts, ends } = run.records;
  const count = starts.length;
  const frames = new Float64Array(count);
  const end = place.offset + layEndToEnd(starts, ends, place.offset, frames);
  const skipped = Math.max(0, Math.min(from - place.record, count));
  const rest = <T extends Int32Array | Float64Array>(array: T): T => array.subarray(skipped) as T;
  // With no gaps between the records, a place in `data` is a place in the input.
  const isPacked = count > 0 && ends[count - 1] - starts[0] === end - place.offset;
  const damage = run.bad
    .filter(({ row }) => row >= skipped)
    .map(({ row, reason, bytes }) => {
      const where = { index: row - skipped, offset: frames[row], line: run.lines?.[row] };
      return { kind: "data" as const, reason, bytes, length: 0, ...where };
    });
  return {
    ...reading,
    file,
    records: { data, starts: rest(starts), ends: rest(ends) },
    frames: rest(frames),
    firstRecord: place.record + skipped,
    offset: isPacked ? place.offset - starts[0] : null,
    lines: run.lines && rest(run.lines),
    start: frames[skipped] ?? end,
    end: { offset: end, record: place.record + count },
    framingBytes: 0,
    damage,
    others: run.others,
    carried: places && carriedOf(run, places, skipped),
  };
}

/** Fills in each record's offset, and returns the size of them all. */
function layEndToEnd(starts: Int32Array, ends: Int32Array, offset: number, frames: Float64Array): number {
  let size = 0;
  for (let index = 0; index < starts.length; index++) {
    frames[index] = offset + size;
    size += ends[index] - starts[index];
  }
  return size;
}

function carriedOf({ carried, records }: RecordRun, places: readonly number[], firstRow: number): Block["carried"] {
  const columns: Column[] = [];
  for (const [index, column] of carried?.columns.entries() ?? []) columns[places[index]] = column;
  const buffers = columnBuffers(columns).filter((buffer) => buffer !== records.data.buffer);
  return { columns, validity: carried?.validity ?? null, firstRow, buffers };
}
