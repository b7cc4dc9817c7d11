import { fieldStats } from "../explore/stats.ts";
import type { RowTally } from "../pipeline/row-survey.ts";
import type { SurveyFlags } from "./command-flags.ts";
import { statsTable } from "./stats-table.ts";
import { runSurvey, type SurveyRun, throwFirstFault } from "./survey-run.ts";
import { faultData, inputLines } from "./survey-text.ts";
import { terminalWidth } from "./terminal.ts";
import { jsonText, print, wrap } from "./text-layout.ts";
import { countOf, formatBytes, formatCount, formatShare } from "./units.ts";

type Tallied = Pick<RowTally, "tally"> & Partial<RowTally>;

export function run(patterns: string[], flags: SurveyFlags): Promise<void> {
  return runSurvey(patterns, flags, async (opened) => {
    const { survey, endProgress } = opened;
    const byRows = flags.rows !== undefined || flags.where !== undefined;
    const { tally, rows, filtered } = await (byRows ? ofRows(opened) : ofRecords(opened));
    endProgress();
    const { type, inputs, faults } = survey;
    const { bytes, unknownBytes } = tally;
    const fields = fieldStats(tally.root);

    if (flags.json) {
      const records = inputs.reduce((sum, input) => sum + input.records, 0);
      const totals = {
        message: type?.typeName ?? null,
        records,
        rows,
        filtered,
        bytes,
        unknownBytes,
        faultCount: faults.count,
      };
      await print([jsonText({ inputs, ...totals, faults: faults.first.map(faultData), fields })]);
    } else {
      const table = statsTable(fields, bytes, flags.depth ?? Number.POSITIVE_INFINITY, terminalWidth());
      const unknown =
        unknownBytes > 0
          ? `${formatBytes(unknownBytes)} unknown (${formatShare(unknownBytes / bytes)})`
          : "none unknown";
      const name = tally.root.model.typeName.split(".").at(-1);
      const total =
        type || byRows
          ? `${formatBytes(bytes)} of ${name}${rowsText(rows, filtered)}, ${unknown}`
          : `${formatBytes(bytes)} of fields, their types guessed`;
      await print([...inputLines(survey), "", ...table, "", ...wrap(total, terminalWidth())]);
    }
    const counted = byRows ? "The rows of a bad record are not counted" : "A bad record is counted up to its fault";
    throwFirstFault(survey, ` ${counted}, and wirecol inspect shows more.`);
  });
}

async function ofRecords({ survey, overrides }: SurveyRun): Promise<Tallied> {
  const tally = survey.tally(survey.type ?? (await survey.guess(overrides)).root);
  await survey.pass(tally);
  return { tally };
}

/** Only this needs the engine, which takes time to load. */
async function ofRows({ survey, job }: SurveyRun): Promise<Tallied> {
  const { compileSelection } = await import("../node/selection.ts");
  const { tallyRows } = await import("../pipeline/row-survey.ts");
  return tallyRows(survey, job, await compileSelection(job));
}

function rowsText(rows: number | undefined, filtered: number | undefined): string {
  if (rows === undefined) return "";
  return ` in ${countOf(rows, "row")}${filtered ? ` (${formatCount(filtered)} filtered out)` : ""}`;
}
