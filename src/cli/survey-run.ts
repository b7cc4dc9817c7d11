import type { Content } from "../containers/types.ts";
import { isDataError, toError, WirecolError } from "../errors.ts";
import type { Overrides } from "../explore/evidence.ts";
import { parseOverrides } from "../explore/guess.ts";
import { openJob } from "../node/file-job.ts";
import { contentsOf } from "../pipeline/first-input.ts";
import { type Job, withRereadableInputs } from "../pipeline/job.ts";
import { checkCallOptions } from "../pipeline/option-table.ts";
import { hasOneType } from "../pipeline/stored-type.ts";
import { Survey } from "../pipeline/survey.ts";
import { modelOf } from "../schema/model.ts";
import type { SurveyFlags } from "./command-flags.ts";
import type { Flags } from "./flags.ts";
import { ProgressLine } from "./progress.ts";
import { printNotice } from "./terminal.ts";
import { countOf } from "./units.ts";

export interface SurveyRun {
  readonly survey: Survey;
  readonly job: Job;
  readonly overrides: Overrides;
  /** What the first input holds, if it names its types. */
  readonly contents: readonly Content[] | undefined;
  /** Set if that is not one type, and none was chosen. The survey is then of all records, with no type. */
  readonly onlyLists: boolean;
  /** Takes the progress line away, and keeps it away, before anything is printed. */
  endProgress(): void;
}

interface SurveyManner {
  /** Whether a type is taken from the input, if it names one or holds tf.Examples. Default: true. */
  readonly recognize?: boolean;
  /** Whether an input of several types is listed, and is no error. */
  readonly lists?: boolean;
}

/** Opens the inputs for `work`, and afterwards gives the warning that `convert` would. */
export async function runSurvey(
  patterns: string[],
  { as, depth, json, ...options }: SurveyFlags,
  work: (run: SurveyRun) => Promise<void>,
  { recognize = true, lists = false }: SurveyManner = {},
): Promise<void> {
  if (as && options.schema) throw new WirecolError("argument", "--as overrules a guess, so it takes no -s.");
  checkCallOptions("readBatches", options satisfies Flags);
  const overrides = parseOverrides(as ?? []);
  let line = process.stderr.isTTY ? new ProgressLine(process.stderr) : undefined;
  const endProgress = (): void => {
    line = void line?.clear();
  };
  const opened = await openJob(patterns, {
    ...options,
    onNotice: printNotice,
    onProgress: (progress) => line?.update(progress),
  });
  try {
    const rereadable = await withRereadableInputs(opened);
    const [first] = rereadable.inputs;
    // Damage is for the survey to report.
    const contents =
      first &&
      (await contentsOf(rereadable, first).catch((error: unknown) => {
        if (!isDataError(error)) throw error;
        return undefined;
      }));
    const isStored = contents !== undefined && recognize && !as;
    const isTyped = options.schema !== undefined || options.message !== undefined || isStored;
    const onlyLists = lists && isStored && options.message === undefined && !hasOneType(contents);
    const type = isTyped && !onlyLists ? await (await import("../node/selection.ts")).loadType(rereadable) : undefined;
    const job = type ? { ...rereadable, options: { ...rereadable.options, ...type } } : rereadable;
    const survey = await Survey.open(job, type ? modelOf(type.schema, type.message) : null, {
      recognize: recognize && !as && !onlyLists,
    });
    await work({ survey, job, overrides, contents, onlyLists, endProgress }).finally(() =>
      survey.warnings.forEach(printNotice),
    );
  } finally {
    endProgress();
    opened.close();
  }
}

/** Ends with the error at which `convert` would stop, if there is one. */
export function throwFirstFault(
  { firstError, faults }: Pick<Survey, "firstError" | "faults">,
  remark: string = "",
): void {
  if (!firstError) return;
  const count = faults.count > 1 ? ` It is the first of ${countOf(faults.count, "place")} that could not be read.` : "";
  throw toError({ ...firstError, reason: firstError.reason + count + remark });
}
