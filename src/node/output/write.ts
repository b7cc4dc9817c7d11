import { countColumns } from "../../columns/occurrence.ts";
import type { Decoder } from "../../decoder/types.ts";
import { isTextFormat } from "../../formats/choices.ts";
import { notice } from "../../pipeline/notice.ts";
import type { JobOptions } from "../../pipeline/options.ts";
import type { FileJob } from "../file-job.ts";
import { settleFileTable } from "../first-pass-file.ts";
import { compileSelection } from "../selection.ts";
import { writeFile } from "./file.ts";
import { type Destination, openSink, writeWhole } from "./sink.ts";
import { noTotals, type Totals, type Written } from "./summary.ts";
import { checkTarget, findTarget } from "./target.ts";

/** Writes a job's table where its options say. */
export async function writeOutput(given: FileJob): Promise<Written> {
  const target = findTarget(given.options);
  const { format, output, rejects } = target;
  const options = { ...given.options, sparseColumns: isTextFormat(format) };
  const job = { ...given, options };
  const schemaFiles: string[] = [];
  const selected = await compileSelection(job, (path) => schemaFiles.push(path));
  checkTarget(target, job.files, options.firstPass ? [...schemaFiles, options.firstPass] : schemaFiles);

  let written: Written;
  if (typeof output === "string") {
    written = await (await import("./dataset.ts")).writeDataset(job, selected, { format, output, rejects });
  } else if (options.explain) {
    const decoder = (!options.prune && selected) || (await settleFileTable(job, selected)).decoder;
    await explain(output, decoder);
    written = {
      ...noTotals(),
      format,
      columns: decoder.fields.length,
      leafColumns: countColumns(decoder.fields),
      emptyColumns: 0,
      outputs: [],
    };
  } else written = await writeFile(job, selected, { ...target, output });
  warnOfChanges(written, options);
  return written;
}

function explain(output: Destination, decoder: Decoder): Promise<void> {
  return writeWhole(openSink(output, "text"), `${decoder.printPlan().trimEnd()}\n\n${decoder.printCode().trimEnd()}\n`);
}

/** Tells of whatever makes the table differ from the data, beyond the rejects. */
function warnOfChanges(
  { escapedStrings, guardedCells, decoded, otherTypes }: Totals,
  { onNotice, confluent }: JobOptions,
): void {
  if (escapedStrings > 0) {
    onNotice?.(
      notice("warning", `Strings with invalid UTF-8, whose bad bytes are escaped as \\xNN: ${escapedStrings}.`),
    );
  }
  if (guardedCells > 0) {
    const reason = `Cells guarded with an apostrophe, so that a spreadsheet runs no formula: ${guardedCells}.`;
    onNotice?.(notice("warning", reason, [{ purpose: "To write them as they are", options: { rawCsv: true } }]));
  }
  if (decoded === 0 && otherTypes > 0) {
    onNotice?.(notice("warning", `No record has ${confluent ? "a schema id" : "the type"} that was chosen.`));
  }
}
