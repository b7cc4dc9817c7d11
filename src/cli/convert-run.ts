import { setFlagsFromString } from "node:v8";
import { convert } from "../node/convert.ts";
import type { Notice, Summary } from "../node/options.ts";
import type { ConvertFlags } from "./convert.ts";
import { toOptions } from "./flags.ts";
import { ProgressLine } from "./progress.ts";
import { escapeText, note, printNotice, warn } from "./terminal.ts";
import { countOf, formatBytes, formatCount, formatSeconds, formatShare } from "./units.ts";

export async function run(inputs: string[], { quiet, ...flags }: ConvertFlags): Promise<void> {
  // V8 counts buffers against the heap's room to grow. With a heap this small it would collect all of it every few
  // blocks, which takes a fifth of the processor time, on the core that a worker needs. With `rows`, buffers that only
  // a collection frees would pile up instead.
  if (flags.rows === undefined) setFlagsFromString("--heap-growing-percent=400");
  // Rows that go to the terminal are their own sign of progress.
  const showsRows = process.stdout.isTTY && (flags.output === undefined || /^(-|\/dev\/stdout)$/.test(flags.output));
  const progress = process.stderr.isTTY && !quiet && !showsRows ? new ProgressLine(process.stderr) : undefined;
  const onNotice = (notice: Notice): void => {
    progress?.clear();
    if (!quiet || notice.level === "warning") printNotice(notice);
  };
  const summary = await convert({
    ...toOptions(flags),
    inputs,
    onNotice,
    onProgress: progress && ((state) => progress.update(state)),
  }).finally(() => progress?.clear());
  if (flags.explain || flags.schemaOnly) return;
  if (!quiet) note(summarize(summary, flags));
  else if (summary.rejected > 0) warn(summarize(summary, flags));
}

function summarize(summary: Summary, { output, rejects }: ConvertFlags): string {
  const { rows, records, rejected, tombstones, unknownBytes, bytes, escapedStrings, guardedCells, outputs } = summary;
  const source = rows !== records ? ` from ${countOf(records, "record")}` : "";
  const target = outputs.length > 0 ? ` to ${output}` : "";
  const parts = outputs.length > 0 && outputs[0] !== output ? `${countOf(outputs.length, "part")}, ` : "";
  const remarks = [
    rejected > 0 && `${formatCount(rejected)} rejected${rejects ? ` (see ${rejects})` : ""}`,
    tombstones > 0 && countOf(tombstones, "tombstone"),
    unknownBytes > 0 && `${formatShare(unknownBytes / bytes)} of bytes unknown to the schema`,
    escapedStrings > 0 && `${countOf(escapedStrings, "string")} with invalid UTF-8 escaped`,
    guardedCells > 0 && `${countOf(guardedCells, "cell")} guarded against formulas (--raw-csv turns this off)`,
  ];
  const done = `Wrote ${countOf(rows, "row")}${source}${target} (${parts}${formatBytes(summary.outputBytes)})`;
  return escapeText([`${done} in ${formatSeconds(summary.seconds)}`, ...remarks].filter(Boolean).join("; "));
}
