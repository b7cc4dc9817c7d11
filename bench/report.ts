import type { Result } from "./measure.ts";
import type { Race, Suite } from "./suites/suite.ts";

export type Row = Omit<Race, "run"> & Result;

/** The rival with the best time, if any ran. */
function fastestRival({ rivals }: Suite, { seconds }: Row): string | undefined {
  const time = (name: string): number => seconds.get(name) as number;
  return rivals.filter((name) => seconds.has(name)).sort((a, b) => time(a) - time(b))[0];
}

/** The subject's figure in the suite's unit, divided by the fastest rival's. */
function ratioOf(suite: Suite, row: Row): number | undefined {
  const [ours, theirs] = [suite.subject ?? "wirecol", fastestRival(suite, row)].map((name) =>
    measured(suite, row, name),
  );
  return ours && theirs && ours / theirs;
}

function measured({ unit }: Suite, { bytes, seconds }: Row, name = ""): number | undefined {
  const time = seconds.get(name);
  return time && (unit === "ms" ? time * 1000 : bytes / time / 1e6);
}

export function figure(value: number | undefined): string {
  if (value === undefined) return "";
  return value.toLocaleString("en-US", value < 100 ? { maximumSignificantDigits: 2 } : { maximumFractionDigits: 0 });
}

function geometricMean(values: readonly number[]): number {
  return values.reduce((a, b) => a * b) ** (1 / values.length);
}

function distinct<T>(items: readonly T[]): T[] {
  return [...new Set(items)];
}

/** A suite's results as a Markdown table. */
export function table(suite: Suite, rows: readonly Row[]): string {
  const names = distinct(rows.flatMap(({ seconds }) => [...seconds.keys()]));
  const notes = distinct(rows.flatMap((row) => Object.keys(row.notes ?? {})));
  const rivals = suite.rivals.filter((name) => names.includes(name));
  const ratio = `${suite.subject ?? "wirecol"} ÷ ${rivals.length === 1 ? rivals[0] : "fastest peer"}`;
  const columns = [...names, ...(rivals.length > 0 ? [ratio] : []), ...notes];
  const line = (name: string, cells: Record<string, string | undefined>): string =>
    `| ${[name, ...columns.map((column) => cells[column] ?? "")].join(" | ")} |`;
  const each = (keys: readonly string[], cell: (key: string) => string): Record<string, string> =>
    Object.fromEntries(keys.map((key) => [key, cell(key)]));

  const lines = [
    line(suite.unit ?? "MB/s", each(columns, String)),
    line(
      "---",
      each(columns, () => "--:"),
    ),
  ];
  for (const group of distinct(rows.map((row) => row.group))) {
    const members = rows.filter((row) => row.group === group);
    for (const row of members) {
      const figures = each(names, (name) => figure(measured(suite, row, name)));
      lines.push(line(row.name, { ...figures, [ratio]: ratioOf(suite, row)?.toFixed(2), ...row.notes }));
    }
    const ratios = members.flatMap((row) => ratioOf(suite, row) ?? []);
    if (group && members.length > 1 && ratios.length === members.length) {
      lines.push(line(`Geometric mean, ${group}`, { [ratio]: `**${geometricMean(ratios).toFixed(2)}**` }));
    }
  }
  return `### ${suite.title}\n\n${lines.join("\n")}\n`;
}

/** An SVG of wirecol's speed beside the fastest rival's, a pair of bars for each race of the first group. */
export function chart(suite: Suite, all: readonly Row[]): string {
  const [left, width, top, rowHeight] = [170, 420, 52, 38];
  const colours = ["#2a6fdb", "#9aa4b2"];
  const { group } = all[0];
  const rows = all.filter((row) => row.group === group);
  const pairOf = (row: Row): { name?: string; speed: number }[] =>
    ["wirecol", fastestRival(suite, row)].map((name) => ({ name, speed: measured(suite, row, name) as number }));
  const fastest = Math.max(...rows.flatMap(pairOf).map(({ speed }) => speed));
  const text = (x: number, y: number, content: string, extra = ""): string =>
    `<text x="${x.toFixed(0)}" y="${y}"${extra}>${content}</text>`;
  const bars = rows.flatMap((row, place) => [
    text(left - 8, top + place * rowHeight + 18, row.name.replace(`, ${group}`, ""), ' text-anchor="end"'),
    ...pairOf(row).map(({ name, speed }, index) => {
      const [y, length] = [top + place * rowHeight + index * 15, (speed / fastest) * width];
      const label = `${name} ${figure(speed)}${index === 0 ? ` (${ratioOf(suite, row)?.toFixed(1)}×)` : ""}`;
      return `<rect x="${left}" y="${y}" width="${length.toFixed(0)}" height="13" fill="${colours[index]}"/>${text(left + length + 6, y + 11, label)}`;
    }),
  ]);
  const size = `width="740" height="${top + rows.length * rowHeight + 6}"`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="sans-serif" font-size="12" fill="#1c2430" role="img">`,
    `<title>wirecol beside the fastest peer</title><rect ${size} fill="#fff"/>`,
    text(16, 28, `${suite.title}: MB/s on one thread, ${group} a batch`, ' font-size="15" font-weight="bold"'),
    ...bars,
    "</svg>\n",
  ].join("\n");
}
