import { WirecolError } from "../errors.ts";
import { Excerpt, MAX_REPEATS, type RecordOutline } from "../explore/excerpt.ts";
import { Faults, type InputFault, type WireRecord } from "../explore/fault.ts";
import { type OutlineLine, type OutlineOptions, outline } from "../explore/outline.ts";
import type { Visitor } from "../explore/read-records.ts";
import { Tally } from "../explore/tally.ts";
import type { MessageModel } from "../schema/model.ts";
import type { InspectFlags } from "./inspect.ts";
import { printNextSteps, writeProto } from "./inspect-proto.ts";
import { jsonText, print, wrap } from "./layout.ts";
import { OutlineText } from "./outline-text.ts";
import { Survey } from "./survey.ts";
import { allFaults, faultData, faultText, inputData, inputLines } from "./survey-text.ts";
import { escapeText, paint, terminalWidth } from "./terminal.ts";
import { countOf } from "./units.ts";

const PAGE_LINES = 40;
const PAGE_RECORDS = 3;
const { POSITIVE_INFINITY: ALL } = Number;

/** What a walk over all the input found. */
interface Findings {
  readonly shape: MessageModel;
  readonly faults: Pick<Faults, "count" | "first">;
  readonly oddities: readonly InputFault[];
}

export async function run(patterns: string[], flags: InspectFlags): Promise<void> {
  const { proto, all, at, json, records } = flags;
  // In `--proto data.pb` the flag has taken the input for its value.
  if (typeof proto === "string" && !/\.proto$/i.test(proto) && patterns.length === 0) {
    return run([proto], { ...flags, proto: true });
  }
  if (proto && flags.schema) throw new WirecolError("argument", "--proto guesses a schema, so it takes no -s.");
  if (all && (json || at !== undefined)) throw new WirecolError("argument", "--all goes with neither --json nor --at.");

  return Survey.run(patterns, flags, async (survey) => {
    if (proto) return writeProto(survey, patterns, proto === true || proto === "-" ? undefined : proto);
    await survey.recognizeExamples();
    const [{ file, framing, confluent }] = survey.layouts;
    const excerpt = new Excerpt(framing === "message" && !confluent, all ? 0 : (records ?? PAGE_RECORDS), at);
    const findings = await examine(survey, (record) => record.file === file && excerpt.add(record));
    const { shape, faults, oddities } = findings;
    const width = all ? ALL : terminalWidth();
    const options = {
      declared: !!survey.shape,
      maxDepth: flags.depth ?? ALL,
      repeats: ALL,
      valueBytes: all ? ALL : 4 * width,
    };
    const outlines = all ? [] : fitPage(excerpt, shape, options, records);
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
      await print([jsonText({ inputs: inputData(survey), ...problems, outline: shown })]);
    } else {
      const text = new OutlineText(survey.layouts[0].bytes, width);
      await print([...inputLines(survey), ...(all || outlines.length > 0 ? ["", text.heading()] : [])]);
      if (all) await printAll(survey, shape, options, text, records ?? ALL);
      else await print(outlines.flatMap((shown) => [...recordLines(survey, shown, text)]));
      await print(damageLines(survey, findings, { ...options, repeats: 1 }, text));
      if (!survey.shape && shape.fields.length > 0) printNextSteps(patterns, flags);
    }
    if (faults.count > 0) process.exitCode = 1;
  });
}

async function examine(survey: Survey, watch: Visitor): Promise<Findings> {
  if (!survey.shape) {
    const { root, faults, oddities } = await survey.guess(watch);
    return { shape: root, faults: allFaults(survey, faults), oddities };
  }
  const faults = new Faults();
  const tally = new Tally(survey.shape);
  await survey.pass((record) => {
    watch(record);
    faults.add(tally.add(record));
  });
  return { shape: survey.shape, faults: allFaults(survey, faults), oddities: [] };
}

/** As many records, and then as many occurrences of each field, as fit a page; one of each if nothing does. */
function fitPage(excerpt: Excerpt, shape: MessageModel, options: OutlineOptions, records?: number): RecordOutline[] {
  let outlines: RecordOutline[] = [];
  const tries = [
    [1, 1],
    [2, 1],
    [2, 2],
    [MAX_REPEATS, 2],
    [MAX_REPEATS, PAGE_RECORDS],
  ];
  for (const [repeats, count] of tries) {
    const larger = excerpt.outlines(shape, { ...options, repeats }, records ?? count);
    const length = larger.reduce((sum, { lines }) => sum + lines.length, 0);
    if (outlines.length > 0 && length > PAGE_LINES * (records ?? 1)) break;
    outlines = larger;
  }
  return outlines;
}

function* recordLines(
  { layouts }: Survey,
  { record, lines }: { record: WireRecord; lines: Iterable<OutlineLine> },
  text: OutlineText,
): Generator<string> {
  const framed = layouts.find(({ file }) => file === record.file)?.framing !== "message";
  if (framed) yield text.record(record);
  for (const line of lines) yield text.line(line, framed ? 1 : 0);
}

/** Prints a block at a time, so that a slow reader holds up the walk. */
async function printAll(
  survey: Survey,
  shape: MessageModel,
  options: OutlineOptions,
  text: OutlineText,
  limit: number,
): Promise<void> {
  const waiting: WireRecord[] = [];
  let left = limit;
  const flush = async (): Promise<void> => {
    function* lines(): Generator<string> {
      for (const record of waiting.splice(0)) {
        if (survey.layouts.length > 1 && record.index === 0 && !record.continues)
          yield paint("bold", escapeText(record.file ?? ""));
        yield* recordLines(survey, { record, lines: outline(record, shape, options) }, text);
      }
    }
    await print(lines());
  };
  await survey.pass((record) => (record.continues || left-- > 0) && waiting.push(record), flush);
  await flush();
}

function* damageLines(
  survey: Survey,
  { shape, faults, oddities }: Findings,
  options: OutlineOptions,
  text: OutlineText,
): Generator<string> {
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
        ...recordLines(survey, { record, lines: outline(record, shape, { ...options, maxDepth: ALL, at }) }, text),
      ];
  }
}
