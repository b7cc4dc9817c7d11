/** What the first phase of a filter tells the second: which records to decode, and which of their elements to read. */
import { gather, sequence } from "../columns/positions.ts";
import type { LevelMask } from "../plan/plan.ts";
import type { ElementMask, EngineSettings } from "./engine.ts";
import type { RowLevels } from "./row-levels.ts";

export interface SecondPhase {
  /** Of the records that the first phase decoded, those that have a row. */
  readonly records: Int32Array;
  readonly masks: EngineSettings["masks"];
  /** Which elements of the last level are rows; `null` for all of them. */
  readonly rows: ElementMask | null;
}

/** Some elements of a level, and for each record with a row where its own start among them. */
interface Elements {
  readonly numbers: Int32Array;
  readonly starts: Int32Array;
}

/** An element that is left unread has no children, so each level is numbered anew as the second phase will decode it. */
export function secondPhaseOf(passing: RowLevels, maskable: readonly LevelMask[]): SecondPhase {
  const { offsets } = passing;
  if (offsets.length === 0) return { records: passing.recordOfRows(), masks: [], rows: null };
  // For each level, the elements that are rows or hold some.
  const needed = [passing.rows];
  for (const ends of offsets.toReversed()) needed.unshift(holdersOf(needed[0], ends));
  const records = needed[0] as Int32Array;
  const byLevel: ElementMask[] = [];
  let read: Elements = { numbers: records, starts: sequence(0, records.length + 1) };
  for (let level = 1; level < needed.length && needed[level]; level++) {
    const decoded = childrenOf(read, offsets[level - 1]);
    const wanted = among(decoded.numbers, needed[level] as Int32Array);
    byLevel[level] = { wanted, starts: decoded.starts };
    const isMasked = level < offsets.length && maskable.some((mask) => mask.level === level);
    read = isMasked ? wantedOf(decoded, wanted) : decoded;
  }
  return { records, masks: maskable.map(({ level }) => byLevel[level]), rows: byLevel[offsets.length] ?? null };
}

/** The rows among what the second phase decoded of the records that it found `good`. */
export function passingRows({ wanted, starts }: ElementMask, good: Int32Array, levels: RowLevels): RowLevels {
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

/** The rows of a list that hold any of these elements, which rise. `null` stands for all elements. */
function holdersOf(elements: Int32Array | null, offsets: Int32Array): Int32Array {
  const holders = new Int32Array(offsets.length - 1);
  let count = 0;
  for (let row = 0, next = 0; row < holders.length; row++) {
    const [first, end] = [next, offsets[row + 1]];
    if (elements) while (next < elements.length && elements[next] < end) next++;
    else next = end;
    if (next > first) holders[count++] = row;
  }
  return holders.subarray(0, count);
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

/** Marks the numbers that are also among `some` of them. Both rise. */
function among(numbers: Int32Array, some: Int32Array): Uint8Array {
  const marks = new Uint8Array(numbers.length);
  for (let at = 0, next = 0; next < some.length; at++) {
    marks[at] = +(numbers[at] === some[next]);
    next += marks[at];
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
