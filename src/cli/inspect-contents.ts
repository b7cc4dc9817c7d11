/** What `inspect` says of an input that names the types in it, such as MCAP. */
import type { Content } from "../containers/types.ts";
import type { InspectFlags } from "./command-flags.ts";
import { type SurveyRun, throwFirstFault } from "./survey-run.ts";
import { faultData, inputLines } from "./survey-text.ts";
import { escapeText, note, paint } from "./terminal.ts";
import { jsonText, print } from "./text-layout.ts";
import { formatCount } from "./units.ts";

export function contentData({ name, typeName, encoding, records }: Content): object {
  return { topic: name, type: typeName, encoding, records };
}

export function contentLines(contents: readonly Content[] = []): string[] {
  if (contents.length === 0) return [];
  const rows = contents.map(({ name, typeName, encoding, records = 0 }) => [
    escapeText(name),
    formatCount(records),
    escapeText(encoding === "protobuf" ? typeName : `${typeName} (${encoding}, not read)`.trim()),
  ]);
  const table = [["topic", "messages", "type"], ...rows];
  const [left, middle] = [0, 1].map((column) => table.reduce((most, row) => Math.max(most, row[column].length), 0));
  const [heading, ...lines] = table.map(
    ([topic, count, type]) => `${topic.padEnd(left)}  ${count.padStart(middle)}  ${type}`,
  );
  return ["", paint("bold", heading), ...lines];
}

/** With no one type there is no outline, but all of the input is still checked. */
export async function listContents(
  { survey, contents = [], endProgress }: SurveyRun,
  { json }: InspectFlags,
): Promise<void> {
  await survey.pass({ add: () => undefined, keepsOnlyFaults: true });
  endProgress();
  const { inputs, faults } = survey;
  if (json) {
    const problems = { faultCount: faults.count, faults: faults.first.map(faultData), oddities: [] };
    await print([jsonText({ inputs, topics: contents.map(contentData), ...problems, outline: [] })]);
  } else {
    await print([...inputLines(survey), ...contentLines(contents)]);
    if (contents.some(({ type }) => type)) note("\nTo see the records of one type, add -m <type>");
  }
  throwFirstFault(survey);
}
