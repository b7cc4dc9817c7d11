/** What the first phase of a filter tells the second: which records to decode, and which of their elements to read. */
import { gather, sequence } from "../columns/offsets.ts";
import type { LevelMask } from "../plan/plan.ts";
import type { ElementMask } from "./engine.ts";
import type { RowLevels } from "./row-levels.ts";

export interface Choice {
  /** Of the records that the first phase decoded, those that have a row. */
  readonly records: Int32Array;
  readonly masks: readonly ElementMask[];
  /** Which elements of the last level are rows; `null` where the records themselves are. */
  readonly rows: ElementMask | null;
}

/** Some elements of a level, and for each chosen record where its own start among them. */
interface Elements {
  readonly numbers: Int32Array;
  readonly starts: Int32Array;
}

/** An element that is left unread has no children, so each level is numbered anew as the second phase will decode it. */
export function choose(passing: RowLevels, maskable: readonly LevelMask[]): Choice {
  const { lengths, offsets } = passing;
  if (offsets.length === 0) return { records: passing.recordOfRows(), masks: [], rows: null };
  const records = distinct(passing.recordOfRows());
  const masks: ElementMask[] = [];
  let read: Elements = { numbers: records, starts: sequence(0, records.length + 1) };
  let rows: ElementMask | null = null;
  for (let level = 1; level < lengths.length; level++) {
    const decoded = childrenOf(read, offsets[level - 1]);
    rows = { wanted: among(decoded.numbers, passing.ownersAt(level)), starts: decoded.starts };
    const isMasked = maskable.some((mask) => mask.level === level);
    if (isMasked) masks.push(rows);
    read = isMasked && level < offsets.length ? wantedOf(decoded, rows.wanted) : decoded;
  }
  return { records, masks, rows };
}

/** The rows among what the second phase decoded of the `good` ones of the chosen records. */
export function chosenRows({ wanted, starts }: ElementMask, good: Int32Array, levels: RowLevels): RowLevels {
  const rows = new Int32Array(levels.lengths[levels.offsets.length]);
  let [element, count] = [0, 0];
  for (const record of good) {
    for (let at = starts[record]; at < starts[record + 1]; at++, element++) {
      rows[count] = element;
      count += wanted[at];
    }
  }
  if (element !== rows.length)
    throw new Error("The phases of a filter disagree on the rows, which is a bug in wirecol.");
  return levels.with(rows.subarray(0, count));
}

function distinct(sorted: Int32Array): Int32Array {
  const values = new Int32Array(sorted.length);
  let count = 0;
  for (let at = 0; at < sorted.length; at++)
    if (at === 0 || sorted[at] !== sorted[at - 1]) values[count++] = sorted[at];
  return values.subarray(0, count);
}

function childrenOf({ numbers, starts }: Elements, offsets: Int32Array): Elements {
  const children = new Int32Array(offsets[offsets.length - 1]);
  const firsts = new Int32Array(numbers.length + 1);
  for (let at = 0, count = 0; at < numbers.length; at++) {
    for (let child = offsets[numbers[at]], end = offsets[numbers[at] + 1]; child < end; child++)
      children[count++] = child;
    firsts[at + 1] = count;
  }
  return { numbers: children.subarray(0, firsts[numbers.length]), starts: gather(firsts, starts) };
}

/** Marks the numbers that `owners` has too. Both are sorted, and `null` stands for all. */
function among(numbers: Int32Array, owners: Int32Array | null): Uint8Array {
  const marks = new Uint8Array(numbers.length);
  if (!owners) return marks.fill(1);
  for (let at = 0, next = 0; at < numbers.length; at++) {
    for (; next < owners.length && owners[next] === numbers[at]; next++) marks[at] = 1;
  }
  return marks;
}

function wantedOf({ numbers, starts }: Elements, wanted: Uint8Array): Elements {
  const kept = new Int32Array(numbers.length);
  const before = new Int32Array(numbers.length + 1);
  for (let at = 0; at < numbers.length; at++) {
    kept[before[at]] = numbers[at];
    before[at + 1] = before[at] + wanted[at];
  }
  return { numbers: kept.subarray(0, before[numbers.length]), starts: gather(before, starts) };
}
