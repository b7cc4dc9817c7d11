import { isOneMessage } from "../detect/fit.ts";
import { WirecolError } from "../errors.ts";
import { Excerpt, MAX_REPEATS, type RecordOutline } from "../explore/excerpt.ts";
import { Faults, type WireRecord } from "../explore/fault.ts";
import type { Guess } from "../explore/guess.ts";
import { type OutlineLine, type OutlineOptions, outline } from "../explore/outline.ts";
import type { Survey } from "../pipeline/survey.ts";
import type { MessageModel } from "../schema/model.ts";
import type { InspectFlags } from "./command-flags.ts";
import { contentData, contentLines, listContents } from "./inspect-contents.ts";
import { printNextSteps, writeProto } from "./inspect-proto.ts";
import { OutlineText } from "./outline-text.ts";
import { runSurvey, type SurveyRun, throwFirstFault } from "./survey-run.ts";
import { faultData, faultText, inputLines } from "./survey-text.ts";
import { escapeText, paint, terminalWidth } from "./terminal.ts";
import { jsonText, print, wrap } from "./text-layout.ts";
import { countOf } from "./units.ts";

const PAGE_LINES = 40;
const PAGE_RECORDS = 3;
const { POSITIVE_INFINITY: ALL } = Number;

/** The type of the records, given or guessed, and the values that do not fit a guess. */
type Examined = Pick<Guess, "oddities"> & { readonly root: MessageModel };

export async function run(patterns: string[], flags: InspectFlags): Promise<void> {
  const { proto, all, at, records, ...surveyFlags } = flags;
  // In `--proto data.pb` the flag has taken the input for its value.
  if (typeof proto === "string" && !/\.proto$/i.test(proto) && patterns.length === 0) {
    return run([proto], { ...flags, proto: true });
  }
  if (proto && flags.schema) throw new WirecolError("argument", "--proto guesses a schema, so it takes no -s.");
  if (all && (flags.json || at !== undefined))
    throw new WirecolError("argument", "--all goes with neither --json nor --at.");
  if (!proto) return runSurvey(patterns, surveyFlags, (opened) => inspect(opened, patterns, flags), { lists: true });
  const file = proto === true || proto === "-" ? undefined : proto;
  return runSurvey(patterns, surveyFlags, (opened) => writeProto(opened, patterns, file), { recognize: false });
}

async function inspect(opened: SurveyRun, patterns: string[], flags: InspectFlags): Promise<void> {
  if (opened.onlyLists) return listContents(opened, flags);
  const { survey, contents } = opened;
  const { all, at, json, records } = flags;
  const { file, findings } = survey.sample.source ?? {};
  const excerpt = new Excerpt(!!findings && isOneMessage(findings.reading), all ? 0 : (records ?? PAGE_RECORDS), at);
  const examined = await examine(opened, (record) => record.file === file && excerpt.add(record));
  opened.endProgress();
  const { root, oddities } = examined;
  const { inputs, faults, firstError, strictWireTypes } = survey;
  const width = all ? ALL : terminalWidth();
  const valueBytes = all ? ALL : 4 * width;
  const options = { declared: !!survey.type, strictWireTypes, maxDepth: flags.depth ?? ALL, repeats: ALL, valueBytes };
  const outlines = all ? [] : fitPage(excerpt, root, options, records);
  if (at !== undefined && outlines.length === 0) {
    throw new WirecolError("argument", `No record holds byte ${at} or comes after it.`, { file });
  }

  if (json) {
    const shown = outlines.flatMap(({ record, lines }) => lines.map((line) => ({ record: record.index, ...line })));
    const problems = {
      faultCount: faults.count,
      faults: faults.first.map(faultData),
      oddities: oddities.map(faultData),
    };
    await print([jsonText({ inputs, topics: contents?.map(contentData), ...problems, outline: shown })]);
  } else {
    const text = new OutlineText(inputs[0].bytes, width);
    await print([
      ...inputLines(survey),
      ...contentLines(contents),
      ...(all || outlines.length > 0 ? ["", text.heading()] : []),
    ]);
    const damage = [...damageLines(survey, examined, { ...options, repeats: 1 }, text)];
    if (all) await printAll(survey, root, options, text, records ?? ALL);
    else await print(outlines.flatMap((shown) => [...recordLines(survey, shown, text)]));
    await print(damage);
    if (!survey.type && root.fields.length > 0) printNextSteps(patterns, flags);
  }
  throwFirstFault({ firstError, faults });
}

async function examine({ survey, overrides }: SurveyRun, watch: (record: WireRecord) => void): Promise<Examined> {
  if (!survey.type) return survey.guess(overrides, watch);
  await survey.pass(survey.checker(survey.type), { watch });
  return { root: survey.type, oddities: [] };
}

/** As many records, and then as many occurrences of each field, as fit a page; one of each if nothing does. */
function fitPage(excerpt: Excerpt, model: MessageModel, options: OutlineOptions, records?: number): RecordOutline[] {
  let outlines: RecordOutline[] = [];
  const tries = [
    [1, 1],
    [2, 1],
    [2, 2],
    [MAX_REPEATS, 2],
    [MAX_REPEATS, PAGE_RECORDS],
  ];
  for (const [repeats, count] of tries) {
    const larger = excerpt.outlines(model, { ...options, repeats }, records ?? count);
    const length = larger.reduce((sum, { lines }) => sum + lines.length, 0);
    if (outlines.length > 0 && length > PAGE_LINES * (records ?? 1)) break;
    outlines = larger;
  }
  return outlines;
}

function* recordLines(
  { inputs }: Survey,
  { record, lines }: { record: WireRecord; lines: Iterable<OutlineLine> },
  text: OutlineText,
): Generator<string> {
  const framed = inputs.find(({ file }) => file === record.file)?.framing !== "message";
  if (framed) yield text.record(record);
  for (const line of lines) yield text.line(line, framed ? 1 : 0);
}

/** Prints a block at a time, so that a slow reader holds up the walk. */
async function printAll(
  survey: Survey,
  model: MessageModel,
  options: OutlineOptions,
  text: OutlineText,
  limit: number,
): Promise<void> {
  const waiting: WireRecord[] = [];
  let left = limit;
  const flush = async (): Promise<void> => {
    function* lines(): Generator<string> {
      for (const record of waiting.splice(0)) {
        if (survey.inputs.length > 1 && record.index === 0 && !record.continues)
          yield paint("bold", escapeText(record.file ?? ""));
        yield* recordLines(survey, { record, lines: outline(record, model, options) }, text);
      }
    }
    await print(lines());
  };
  const add = (record: WireRecord): undefined => {
    if (!record.continues) left--;
    if (left >= 0) waiting.push(record);
  };
  await survey.pass({ add }, { pause: () => flush().then(() => left >= 0) });
}

function* damageLines(
  survey: Survey,
  { root: model, oddities }: Examined,
  options: OutlineOptions,
  text: OutlineText,
): Generator<string> {
  const { faults } = survey;
  const lists = [
    { title: `Damaged in ${countOf(faults.count, "place")}`, listed: faults.first, count: faults.count },
    {
      title: "Perhaps damaged: these values do not parse as the others of their field do",
      listed: oddities.slice(0, Faults.KEPT),
      count: oddities.length,
    },
  ];
  for (const { title, listed, count } of lists.filter(({ count }) => count > 0)) {
    yield* ["", ...wrap(title, terminalWidth()).map((line) => paint(["bold", "red"], line))];
    for (const fault of listed) yield* wrap(`- ${faultText(survey, fault)}`, terminalWidth(), "  ");
    if (count > listed.length) yield `- and ${countOf(count - listed.length, "other")}`;
    const [{ within: record, offset: at }] = listed;
    if (record)
      yield* [
        "",
        ...recordLines(survey, { record, lines: outline(record, model, { ...options, maxDepth: ALL, at }) }, text),
      ];
  }
}
