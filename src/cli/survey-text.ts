import { describePlace } from "../errors.ts";
import type { InputFault } from "../explore/fault.ts";
import type { Survey, SurveyedInput } from "../pipeline/survey.ts";
import { escapeText, paint, terminalWidth } from "./terminal.ts";
import { wrap } from "./text-layout.ts";
import { countOf, formatBytes } from "./units.ts";

const LISTED_INPUTS = 5;

/** For each input its name, and under that how it is put together. */
export function inputLines({ inputs, type, isRecognized }: Survey): string[] {
  const lines = inputs.slice(0, LISTED_INPUTS).flatMap((input) => {
    const { file: name = "", storedBytes: size } = input;
    const stored = formatBytes(size ?? input.bytes);
    const parts = [
      input.compression
        ? `${size === null ? "" : `${stored} `}${input.compression}, ${formatBytes(input.bytes)} unpacked`
        : stored,
      framingText(input),
      ...(isRecognized && type ? [type.typeName] : []),
    ];
    return [paint("bold", escapeText(name)), ...wrap(parts.join(" · "), terminalWidth())];
  });
  const rest = inputs.slice(LISTED_INPUTS);
  const records = rest.reduce((sum, input) => sum + input.records, 0);
  const files = rest.reduce((sum, input) => sum + (input.files ?? 1), 0);
  return rest.length > 0 ? [...lines, `and ${countOf(files, "more file")}, ${countOf(records, "record")}`] : lines;
}

function framingText({ framing, confluent, records, container }: SurveyedInput): string {
  const header = confluent ? " with a Confluent header" : "";
  if (framing === "text") return "one message in the text format";
  return framing === "message"
    ? `one message${header}`
    : `${countOf(records, "record")}${header} · ${escapeText(container ?? framing)}`;
}

export function faultData({ within, ...fault }: InputFault): object {
  return fault;
}

/** A fault as a sentence. It names the file only among several, and the record only where there are records. */
export function faultText({ inputs }: Survey, { file, record, offset, path, reason, lost }: InputFault): string {
  const framed = inputs.find((input) => input.file === file)?.framing !== "message";
  const place = {
    file: inputs.length > 1 || file !== inputs[0]?.file ? file : undefined,
    record: framed ? record : undefined,
    offset,
    path,
  };
  const sentence = reason.endsWith(".") ? reason : `${reason[0].toUpperCase()}${reason.slice(1)}.`;
  const extent = lost && !reason.includes("cut off") ? ` That loses ${countOf(lost, "byte")}.` : "";
  return escapeText(`${describePlace(place)}: ${sentence}${extent}`);
}
