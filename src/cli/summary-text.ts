import type { Summary } from "../node/output/summary.ts";
import type { Flags } from "./flags.ts";
import { escapeText } from "./terminal.ts";
import { countOf, formatBytes, formatCount, formatSeconds } from "./units.ts";

/** Fewer are no burden, and not worth a second reading of the input. */
const MIN_EMPTY_COLUMNS = 5;

/** The ledger's report: what was written, what became of the records, and where the bytes went. */
export function summaryText(summary: Summary, { output, rejects, confluent }: Flags): string {
  const { rows, records, elements, rejected, rejectedFiles, outputs } = summary;
  // An archive is one input too, but has headers.
  const isOneMessage = summary.inputFiles === 1 && summary.framingBytes === 0;
  const sources = [
    records > elements && countOf(records - elements, "record"),
    elements > 0 && `${countOf(elements, "element")} of ${isOneMessage ? "one message" : "whole messages"}`,
  ].filter(Boolean);
  const from = sources.length > 0 && (rows !== records || elements > 0) ? ` from ${sources.join(" and ")}` : "";
  const to = outputs.length > 0 ? ` to ${output}` : "";
  const parts = outputs.length > 0 && outputs[0] !== output ? `${countOf(outputs.length, "part")}, ` : "";
  const files = rejectedFiles > 0 ? `, of them ${countOf(rejectedFiles, "file")}` : "";
  const others = confluent ? "other schema ids" : "other types";
  const line = [
    `Wrote ${countOf(rows, "row")}${from}${to} (${parts}${formatBytes(summary.outputBytes)}) in ${formatSeconds(summary.seconds)}`,
    summary.filtered > 0 && `${formatCount(summary.filtered)} filtered out`,
    rejected > 0 && `${formatCount(rejected)} rejected${files}${rejects ? ` (see ${rejects})` : ""}`,
    summary.tombstones > 0 && countOf(summary.tombstones, "tombstone"),
    summary.otherTypes > 0 && `${formatCount(summary.otherTypes)} ${confluent ? "with" : "of"} ${others} left out`,
    summary.emptyRecords > 0 && countOf(summary.emptyRecords, "empty record"),
    summary.reachedLimit
      ? `stopped at -n ${rows} after ${bytesText(summary, others)}, with any further input unread`
      : `read ${countOf(summary.inputFiles, "file")}, ${bytesText(summary, others)}`,
  ];
  return escapeText(line.filter(Boolean).join("; ")) + pruningAdvice(summary);
}

function pruningAdvice({ leafColumns, emptyColumns }: Summary): string {
  if (emptyColumns < MIN_EMPTY_COLUMNS || emptyColumns <= leafColumns / 2) return "";
  return `\n${formatCount(emptyColumns)} of the ${formatCount(leafColumns)} columns are empty. To leave them out: --prune`;
}

function bytesText(summary: Summary, others: string): string {
  const shares = [
    [summary.decodedBytes, "decoded"],
    [summary.framingBytes, "framing"],
    [summary.otherFieldBytes, "other fields"],
    [summary.otherTypeBytes, others],
    [summary.rejectedBytes, "rejected"],
  ] as const;
  const listed = shares.filter(([bytes]) => bytes > 0).map(([bytes, name]) => `${formatBytes(bytes)} ${name}`);
  return formatBytes(summary.inputBytes) + (listed.length > 1 ? ` (${listed.join(", ")})` : "");
}
