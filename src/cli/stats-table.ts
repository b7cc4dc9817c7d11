import { stripVTControlCharacters } from "node:util";
import type { FieldStats } from "../explore/stats.ts";
import { likelyTime } from "../explore/value-text.ts";
import { cell, clipStart, widest, widthOf, withGuides } from "./layout.ts";
import { escapeText, paint } from "./terminal.ts";
import { formatBytes, formatCount, formatShare } from "./units.ts";

const BAR_CELLS = 6;
const BAR_EIGHTHS = " ▏▎▍▌▋▊▉";
const SPARKS = "▁▂▃▄▅▆▇█";
const SPARK_CELLS = 8;
const RANGE_CELLS = 17;
/** Names give up room down to this before the range does. */
const NAME_CELLS = 16;

/** The figures as a tree. Wider terminals also get each field's type and size, and more of its values. */
export function statsTable(fields: readonly FieldStats[], total: number, maxDepth: number, width: number): string[] {
  const childrenOf = (field: FieldStats, depth: number): readonly FieldStats[] =>
    depth + 1 < maxDepth ? (field.keys?.map(joinedWithOnlyChild) ?? field.fields ?? []) : [];
  const rows = Array.from(withGuides(fields, childrenOf), ({ node, guide }) => ({
    node,
    guide,
    name: escapeText(node.name) + (node.folded ? " ↻" : ""),
    type: node.type + (node.repeated && node.type !== "map" ? "[]" : ""),
    count: formatCount(node.count),
  }));
  if (rows.length === 0) return ["No fields."];

  const countWidth = widest(["count", ...rows.map(({ count }) => count)]);
  const wantedName = widest(["field", ...rows.map(({ guide, name }) => guide + name)]);
  let spare = width - (countWidth + 1) - (6 + 1 + BAR_CELLS + 1) - (RANGE_CELLS + 1) - (SPARK_CELLS + 1);
  const nameWidth = Math.min(wantedName, Math.max(spare, NAME_CELLS));
  spare -= nameWidth;
  const take = (cells: number): number => {
    if (spare <= cells) return 0;
    spare -= cells + 1;
    return cells;
  };
  const typeWidth = take(widest(["type", ...rows.map(({ type }) => type)]));
  const sizeWidth = take(7);
  const valuesWidth = Math.max(RANGE_CELLS + 1 + SPARK_CELLS + spare, 1);

  const line = (name: string, type: string, count: string, size: string, share: string, values: string): string =>
    [
      name,
      typeWidth && cell(type, typeWidth, "left", "dim"),
      cell(count, countWidth, "right"),
      sizeWidth && cell(size, sizeWidth, "right"),
      share,
      values,
    ]
      .filter(Boolean)
      .join(" ");
  const heading = line(cell("field", nameWidth), "type", "count", "size", cell(" share", 7 + BAR_CELLS), "values");
  return [
    paint("bold", stripVTControlCharacters(heading)),
    ...rows.map(({ node, guide, name, type, count }) => {
      const stem = clipStart(guide, nameWidth - 8);
      const label =
        paint("dim", stem) + cell(name, nameWidth - widthOf(stem), "left", node.unknown ? "yellow" : undefined);
      const share = `${cell(formatShare(node.bytes / total), 6, "right")} ${cell(bar(node.bytes / total), BAR_CELLS, "left", "cyan")}`;
      return line(label, type, count, formatBytes(node.bytes), share, valuesText(node, valuesWidth));
    }),
  ];
}

/** Under a map's key, wrappers that hold one thing would triple the lines: tf.Example has two for each feature. */
function joinedWithOnlyChild(field: FieldStats): FieldStats {
  if (field.fields?.length !== 1 || field.fields[0].unknown) return field;
  return joinedWithOnlyChild({ ...field.fields[0], name: field.name, bytes: field.bytes });
}

function bar(share: number): string {
  const eighths = Math.round(share * BAR_CELLS * 8);
  return ("█".repeat(eighths >> 3) + BAR_EIGHTHS[eighths & 7]).trimEnd();
}

/** What the values are like, in one cell: a histogram where they vary, then the range or the commonest. */
function valuesText(field: FieldStats, width: number): string {
  const { min, max, histogram, values, example, measure, count } = field;
  if (field.unknown) return cell(`unknown, ${field.type}`, width, "left", "yellow");
  if (values) {
    const shares = values.map((entry) => `${entry.value} ${formatShare(entry.count / count).replace(/\.\d/, "")}`);
    return cell(escapeText(values.length === 1 ? values[0].value : shares.join(", ")), width);
  }
  if (min === undefined || max === undefined || !histogram)
    return field.nonFinite ? cell("NaN or infinite", width) : "";
  const varies = min !== max && width > 2 * SPARK_CELLS;
  const room = varies ? width - SPARK_CELLS - 1 : width;
  const spark = varies ? `${cell(sparkline(histogram.counts), SPARK_CELLS, "left", "green")} ` : "";
  if (measure === "value") return spark + cell(rangeText(field, min, max, room), room);
  const lengths = `${min === max ? formatCount(Number(min)) : `${formatCount(Number(min))}–${formatCount(Number(max))}`} B`;
  return spark + cell(escapeText(`${lengths} ${example ?? ""}`).trimEnd(), room, "left", example ? undefined : "dim");
}

function sparkline(counts: readonly number[]): string {
  const most = Math.max(...counts);
  return counts.map((count) => (count === 0 ? " " : SPARKS[Math.ceil((count / most) * SPARKS.length) - 1])).join("");
}

/** The most exact spelling that fits. */
function rangeText({ type, name }: FieldStats, min: number | bigint, max: number | bigint, width: number): string {
  const span = (spell: (end: number | bigint) => string): string =>
    spell(min) === spell(max) ? spell(min) : `${spell(min)} … ${spell(max)}`;
  const rounded = (digits: number): string => span((end) => roundedText(Number(end), digits));
  const [first, last] =
    type.includes("64") || type === "double" || /time|date/i.test(name) ? [min, max].map(likelyTime) : [];
  const dates =
    first && last
      ? [dateRange(first, last, 19), dateRange(first, last, 16), dateRange(first, last, 10), dateRange(first, last, 7)]
      : [];
  const choices = [
    ...dates.map((text) => `${span(String)} (${text})`).slice(0, 1),
    ...dates,
    span(String),
    ...[6, 4, 3].map(rounded),
  ];
  return choices.find((text) => text.length <= width) ?? rounded(2);
}

function dateRange(first: string, last: string, length: number): string {
  const [from, to] = [first, last].map((time) => time.slice(0, length).replace("T", " "));
  if (from === to) return `~${from}`;
  return `~${from}…${from.slice(0, 11) === to.slice(0, 11) ? to.slice(11) : to}`;
}

function roundedText(value: number, digits: number): string {
  const short = Number(value.toPrecision(digits));
  const plain = String(Number.isInteger(value) ? value : short);
  const scientific = short.toExponential().replace("e+", "e");
  return plain.length <= Math.max(scientific.length, digits + 2) ? plain : scientific;
}
