import type { Race } from "./measure.ts";
import type { Suite } from "./suites/suite.ts";

/** How many times as fast as the rival wirecol is, if the rival ran. */
export function ratioOf({ seconds }: Race, rival: string): number | undefined {
  const [ours, theirs] = [seconds.get("wirecol"), seconds.get(rival)];
  return ours && theirs && theirs / ours;
}

function figure(value: number): string {
  return value.toLocaleString("en-US", value < 100 ? { maximumSignificantDigits: 2 } : { maximumFractionDigits: 0 });
}

/** A suite's results as a Markdown table. */
export function table({ title, rival, mean, unit }: Suite, races: readonly Race[]): string {
  const names = [...new Set(races.flatMap(({ seconds }) => [...seconds.keys()]))];
  const ratios = races.map((race) => ratioOf(race, rival));
  const cell = ({ bytes, seconds }: Race, name: string): string => {
    const time = seconds.get(name);
    return time === undefined ? "" : figure(unit === "ms" ? time * 1000 : bytes / time / 1e6);
  };
  const ratioText = (ratio: number | undefined): string =>
    ratio ? (unit === "ms" ? 1 / ratio : ratio).toFixed(2) : "";
  const lines = [
    [unit ?? "MB/s", ...names, `wirecol ÷ ${rival}`],
    ["---", ...names.map(() => "--:"), "--:"],
    ...races.map((race, index) => [race.name, ...names.map((name) => cell(race, name)), ratioText(ratios[index])]),
  ];
  if (mean && ratios.every(Boolean)) {
    const product = (ratios as number[]).reduce((a, b) => a * b);
    lines.push(["Geometric mean", ...names.map(() => ""), `**${ratioText(product ** (1 / ratios.length))}**`]);
  }
  const shown = names.includes(rival) ? lines : lines.map((line) => line.slice(0, -1));
  return `### ${title}\n\n${shown.map((line) => `| ${line.join(" | ")} |`).join("\n")}\n`;
}

/** An SVG of wirecol's speed beside the rival's, a pair of bars for each race. */
export function chart({ title, rival }: Suite, races: readonly Race[]): string {
  const [left, width, top, rowHeight] = [150, 440, 52, 38];
  const speed = ({ bytes, seconds }: Race, name: string): number => bytes / (seconds.get(name) as number) / 1e6;
  const series = [
    ["wirecol", "#2a6fdb"],
    [rival, "#9aa4b2"],
  ];
  const fastest = Math.max(...races.flatMap((race) => series.map(([name]) => speed(race, name))));
  const text = (x: number, y: number, content: string, extra = ""): string =>
    `<text x="${x.toFixed(0)}" y="${y}"${extra}>${content}</text>`;
  const rows = races.flatMap((race, row) => [
    text(left - 8, top + row * rowHeight + 18, race.name, ' text-anchor="end"'),
    ...series.map(([name, colour], index) => {
      const [y, length] = [top + row * rowHeight + index * 15, (speed(race, name) / fastest) * width];
      const label = `${name} ${figure(speed(race, name))}${index === 0 ? ` (${ratioOf(race, rival)?.toFixed(1)}×)` : ""}`;
      return `<rect x="${left}" y="${y}" width="${length.toFixed(0)}" height="13" fill="${colour}"/>${text(left + length + 6, y + 11, label)}`;
    }),
  ]);
  const size = `width="740" height="${top + races.length * rowHeight + 6}"`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="sans-serif" font-size="12" fill="#1c2430" role="img">`,
    `<title>wirecol beside ${rival}</title><rect ${size} fill="#fff"/>`,
    text(16, 28, `${title}: MB/s of input on one thread`, ' font-size="15" font-weight="bold"'),
    ...rows,
    "</svg>\n",
  ].join("\n");
}
