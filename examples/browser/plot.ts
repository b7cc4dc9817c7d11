import type { Column } from "wirecol";
import { element } from "./dom.ts";

const MAX_BINS = 60;

/** A histogram of the numbers in these columns, which must have some, read straight from their typed arrays. */
export function histogram(columns: readonly Column[]): HTMLElement[] {
  let [low, high, total, whole] = [Infinity, -Infinity, 0, true];
  eachNumber(columns, (value) => {
    low = Math.min(low, value);
    high = Math.max(high, value);
    whole &&= Number.isInteger(value);
    total++;
  });

  // Whole numbers get bins of a whole width, or some bins would hold more of them than others.
  const step = high / MAX_BINS - low / MAX_BINS;
  const width = whole ? Math.floor(step) + 1 : step || 1;
  const binOf = (value: number): number => Math.min(Math.floor(value / width - low / width), MAX_BINS - 1);
  const counts = new Array<number>(binOf(high) + 1).fill(0);
  eachNumber(columns, (value) => counts[binOf(value)]++);

  const most = Math.max(...counts);
  const bars = counts.map((count, bin) => {
    const bar = element("div", { title: `From ${spell(low + bin * width)}: ${spell(count)}` });
    bar.style.height = count > 0 ? `max(1px, ${(100 * count) / most}%)` : "0";
    return bar;
  });
  const labels = [spell(low), `${spell(total)} values, ${spell(most)} in the tallest bar`, spell(high)];
  const axis = labels.map((label) => element("span", {}, [label]));
  return [element("div", { className: "bins" }, bars), element("div", { className: "axis" }, axis)];
}

export function hasNumbers(columns: readonly Column[]): boolean {
  let count = 0;
  eachNumber(columns, () => count++);
  return count > 0;
}

/** Visits the finite numbers that are not null. Those of a list lie end to end in its child. */
function eachNumber(columns: readonly Column[], visit: (value: number) => void): void {
  for (const { values, validity, length, children } of columns) {
    eachNumber(children, visit);
    for (let row = 0; values && row < length; row++) {
      const value = Number(values[row]);
      if (Number.isFinite(value) && (!validity || validity[row >> 3] & (1 << (row & 7)))) visit(value);
    }
  }
}

function spell(value: number): string {
  return value.toLocaleString("en", Number.isInteger(value) ? {} : { maximumSignificantDigits: 6 });
}
