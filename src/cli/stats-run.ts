import { WirecolError } from "../errors.ts";
import { Faults } from "../explore/fault.ts";
import { fieldStats } from "../explore/stats.ts";
import { Tally } from "../explore/tally.ts";
import { jsonText, print, wrap } from "./layout.ts";
import { statsTable } from "./stats-table.ts";
import { Survey } from "./survey.ts";
import type { SurveyFlags } from "./survey-flags.ts";
import { allFaults, faultData, faultText, inputData, inputLines } from "./survey-text.ts";
import { terminalWidth, warn } from "./terminal.ts";
import { countOf, formatBytes, formatShare } from "./units.ts";

export function run(inputs: string[], flags: SurveyFlags): Promise<void> {
  return Survey.run(inputs, flags, async (survey) => {
    await survey.recognizeExamples();
    const shape = survey.shape ?? (await survey.guess()).root;
    const tally = new Tally(shape);
    const bad = new Faults();
    await survey.pass((record) => bad.add(tally.add(record)));
    const { bytes, unknownBytes } = tally;
    const fields = fieldStats(tally.root);
    const faults = allFaults(survey, bad);
    const guessed = !survey.shape;

    if (flags.json) {
      const records = survey.layouts.reduce((sum, layout) => sum + layout.records, 0);
      const totals = {
        message: guessed ? null : shape.typeName,
        records,
        bytes,
        unknownBytes,
        faultCount: faults.count,
      };
      await print([jsonText({ inputs: inputData(survey), ...totals, faults: faults.first.map(faultData), fields })]);
    } else {
      const table = statsTable(fields, bytes, flags.depth ?? Number.POSITIVE_INFINITY, terminalWidth());
      const unknown =
        unknownBytes > 0
          ? `${formatBytes(unknownBytes)} unknown (${formatShare(unknownBytes / bytes)})`
          : "none unknown";
      const total = guessed
        ? `${formatBytes(bytes)} of fields, their types guessed`
        : `${formatBytes(bytes)} of ${shape.typeName.split(".").at(-1)}, ${unknown}`;
      await print([...inputLines(survey), "", ...table, "", ...wrap(total, terminalWidth())]);
    }
    if (unknownBytes > bytes / 2 && !guessed)
      warn(`Most bytes are unknown to ${shape.typeName}. Is that the right -m?`);
    if (faults.count === 0) return;
    const counted = `${countOf(faults.count, "place")} could not be read. A bad record is counted up to its fault.`;
    throw new WirecolError("data", `${faultText(survey, faults.first[0])}\n${counted}\nwirecol inspect shows more.`);
  });
}
