import { stripVTControlCharacters } from "node:util";
import type { FieldStats } from "../explore/stats.ts";
import { likelyTime } from "../explore/value-text.ts";
import { escapeText, paint } from "./terminal.ts";
import { cell, clipStart, widest, widthOf, withGuides } from "./text-layout.ts";
import { formatBytes, formatCount, formatShare } from "./units.ts";

const BAR_CELLS = 6;
const BAR_EIGHTHS = " ▏▎▍▌▋▊▉";
const SPARKS = "▁▂▃▄▅▆▇█";
const SPARK_CELLS = 8;
const RANGE_CELLS = 17;
/** Names give up room down to this before the range does. */
const NAME_CELLS = 16;
/** In a deep tree, guides are cut to leave a name this much. */
const NAME_CELLS_AFTER_GUIDE = 8;
const LISTED_UNKNOWN = 8;
/** Names under which a number in the right range is shown as a time. Guessed names say nothing against it. */
const TIME_NAME = /time|date|sec|nano|micro|milli|start|end|_at$|^ts$|^f\d+$/i;

/** The figures as a tree. Wider terminals also get each field's type and size, and more of its values. */
export function statsTable(fields: readonly FieldStats[], total: number, maxDepth: number, width: number): string[] {
  const childrenOf = (field: FieldStats, depth: number): readonly FieldStats[] =>
    depth + 1 < maxDepth ? (field.keys?.map(joinedWithOnlyChild) ?? withFewUnknown(field.fields ?? [])) : [];
  const rows = Array.from(withGuides(withFewUnknown(fields), childrenOf), ({ node, guide }) => ({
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
      const stem = clipStart(guide, nameWidth - Math.min(widthOf(name), NAME_CELLS_AFTER_GUIDE));
      const label =
        paint("dim", stem) + cell(name, nameWidth - widthOf(stem), "left", node.unknown ? "yellow" : undefined);
      const share = `${cell(formatShare(node.bytes / total), 6, "right")} ${cell(bar(node.bytes / total), BAR_CELLS, "left", "cyan")}`;
      return line(label, type, count, formatBytes(node.bytes), share, valuesText(node, valuesWidth));
    }),
  ];
}

/** Joins the smaller unknown fields of a message, of which a wrong type can have thousands. */
function withFewUnknown(fields: readonly FieldStats[]): readonly FieldStats[] {
  const rest = new Set(fields.filter(({ unknown }) => unknown).slice(LISTED_UNKNOWN));
  const [first] = rest;
  if (rest.size < 2) return fields;
  const sum = (key: "count" | "bytes"): number => [...rest].reduce((total, field) => total + field[key], 0);
  const others = {
    ...first,
    name: `${formatCount(rest.size)} others`,
    number: 0,
    count: sum("count"),
    bytes: sum("bytes"),
  };
  return [...fields.filter((field) => !rest.has(field)), others];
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
  if (field.unknown) return cell(field.number === 0 ? "unknown" : `unknown, ${field.type}`, width, "left", "yellow");
  if (values) return cell(escapeText(sharesText(values, count, width)), width);
  if (min === undefined || max === undefined || !histogram)
    return field.nonFinite ? cell("NaN or infinite", width) : "";
  const varies = min !== max && width > 2 * SPARK_CELLS;
  const room = varies ? width - SPARK_CELLS - 1 : width;
  const spark = varies ? `${cell(sparkline(histogram.counts), SPARK_CELLS, "left", "green")} ` : "";
  if (measure === "value") return spark + cell(rangeText(field, min, max, room), room);
  const lengths = `${min === max ? formatCount(Number(min)) : `${formatCount(Number(min))}–${formatCount(Number(max))}`} B`;
  return spark + cell(escapeText(`${lengths} ${example ?? ""}`).trimEnd(), room, "left", example ? undefined : "dim");
}

function sharesText(values: NonNullable<FieldStats["values"]>, total: number, width: number): string {
  if (values.length === 1) return values[0].value;
  const spell = (skip: number): string =>
    values
      .map(({ value, count }) => `${value.slice(skip)} ${formatShare(count / total).replace(/(?<=\d\d)\.\d/, "")}`)
      .join(", ");
  // The names of an enum mostly begin with its own.
  const prefixes = Array.from(values[0].value.matchAll(/_/g), ({ index }) => values[0].value.slice(0, index + 1));
  const shared = prefixes.findLast((prefix) => values.every(({ value }) => value.startsWith(prefix)));
  return spell(spell(0).length > width ? (shared?.length ?? 0) : 0);
}

function sparkline(counts: readonly number[]): string {
  const most = Math.max(...counts);
  return counts.map((count) => (count === 0 ? " " : SPARKS[Math.ceil((count / most) * SPARKS.length) - 1])).join("");
}

/** The most exact spelling that fits. */
function rangeText({ name }: FieldStats, min: number | bigint, max: number | bigint, width: number): string {
  const exact = min === max ? String(min) : `${min} … ${max}`;
  const rounded = [6, 4, 3, 2].map((digits) => {
    const [from, to] = [min, max].map((end) => roundedText(Number(end), digits));
    return from === to ? `~${from}` : `${from} … ${to}`;
  });
  const [first, last] = TIME_NAME.test(name) ? [min, max].map(likelyTime) : [];
  const dates = first && last ? [19, 16, 10, 7].map((length) => dateRange(first, last, length)) : [];
  const choices = [...dates.slice(0, 1).map((text) => `${exact} (${text})`), ...dates, exact, ...rounded];
  return choices.find((text) => text.length <= width) ?? rounded[3];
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
