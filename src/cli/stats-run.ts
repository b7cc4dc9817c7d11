import { fieldStats } from "../explore/stats.ts";
import type { SurveyFlags } from "./command-flags.ts";
import { statsTable } from "./stats-table.ts";
import { runSurvey, throwFirstFault } from "./survey-run.ts";
import { faultData, inputLines } from "./survey-text.ts";
import { terminalWidth } from "./terminal.ts";
import { jsonText, print, wrap } from "./text-layout.ts";
import { formatBytes, formatShare } from "./units.ts";

export function run(patterns: string[], flags: SurveyFlags): Promise<void> {
  return runSurvey(patterns, flags, async ({ survey, overrides, endProgress }) => {
    const tally = survey.tally(survey.type ?? (await survey.guess(overrides)).root);
    await survey.pass(tally);
    endProgress();
    const { type, inputs, faults } = survey;
    const { bytes, unknownBytes } = tally;
    const fields = fieldStats(tally.root);

    if (flags.json) {
      const records = inputs.reduce((sum, input) => sum + input.records, 0);
      const totals = { message: type?.typeName ?? null, records, bytes, unknownBytes, faultCount: faults.count };
      await print([jsonText({ inputs, ...totals, faults: faults.first.map(faultData), fields })]);
    } else {
      const table = statsTable(fields, bytes, flags.depth ?? Number.POSITIVE_INFINITY, terminalWidth());
      const unknown =
        unknownBytes > 0
          ? `${formatBytes(unknownBytes)} unknown (${formatShare(unknownBytes / bytes)})`
          : "none unknown";
      const total = type
        ? `${formatBytes(bytes)} of ${type.desc.name}, ${unknown}`
        : `${formatBytes(bytes)} of fields, their types guessed`;
      await print([...inputLines(survey), "", ...table, "", ...wrap(total, terminalWidth())]);
    }
    throwFirstFault(survey, " A bad record is counted up to its fault, and wirecol inspect shows more.");
  });
}
