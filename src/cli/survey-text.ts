import { describePlace } from "../errors.ts";
import { Faults, type InputFault } from "../explore/fault.ts";
import type { Layout } from "../explore/read-records.ts";
import { wrap } from "./layout.ts";
import type { Survey } from "./survey.ts";
import { escapeText, paint, terminalWidth } from "./terminal.ts";
import { countOf, formatBytes } from "./units.ts";

const LISTED_INPUTS = 5;

/** For each input its name, and under that how it is put together. */
export function inputLines({ inputs, layouts, recognized }: Survey): string[] {
  const lines = layouts.slice(0, LISTED_INPUTS).flatMap((layout, index) => {
    const { name, size } = inputs[index];
    const stored = formatBytes(size ?? 0);
    const parts = [
      layout.compression ? `${stored} ${layout.compression}, ${formatBytes(layout.bytes)} unpacked` : stored,
      framingText(layout),
      ...(recognized ? [recognized] : []),
    ];
    return [paint("bold", escapeText(name)), ...wrap(parts.join(" · "), terminalWidth())];
  });
  const rest = layouts.slice(LISTED_INPUTS);
  const records = rest.reduce((sum, layout) => sum + layout.records, 0);
  return rest.length > 0
    ? [...lines, `and ${countOf(rest.length, "more file")}, ${countOf(records, "record")}`]
    : lines;
}

function framingText({ framing, confluent, records }: Layout): string {
  const header = confluent ? " with a Confluent header" : "";
  if (framing === "text") return "one message in the text format";
  return framing === "message" ? `one message${header}` : `${countOf(records, "record")}${header} · ${framing}`;
}

/** The inputs as `--json` gives them. */
export function inputData({ inputs, layouts }: Survey): object[] {
  return layouts.map((layout, index) => ({ ...layout, storedBytes: inputs[index].size }));
}

/** The damage to the framing and to the records as one list, in the order of each input. */
export function allFaults({ damage, layouts }: Survey, records: Faults): Pick<Faults, "count" | "first"> {
  const place = ({ file }: InputFault): number => layouts.findIndex((layout) => layout.file === file);
  const first = [...damage.first, ...records.first];
  first.sort((a, b) => place(a) - place(b) || a.record - b.record || a.offset - b.offset);
  return { count: damage.count + records.count, first: first.slice(0, Faults.KEPT) };
}

export function faultData({ within, ...fault }: InputFault): object {
  return fault;
}

/** A fault as a sentence. It names the file only among several, and the record only where there are records. */
export function faultText({ layouts }: Survey, { file, record, offset, path, reason, lost }: InputFault): string {
  const framed = layouts.find((layout) => layout.file === file)?.framing !== "message";
  const place = { file: layouts.length > 1 ? file : undefined, record: framed ? record : undefined, offset, path };
  const sentence = reason.endsWith(".") ? reason : `${reason[0].toUpperCase()}${reason.slice(1)}.`;
  const extent = lost && !reason.includes("cut off") ? ` That loses ${countOf(lost, "byte")}.` : "";
  return escapeText(`${describePlace(place)}: ${sentence}${extent}`);
}
