import { isOneMessage } from "../detect/fit.ts";
import { isDataError } from "../errors.ts";
import { guessModel, ROOT_NAME } from "../explore/guess.ts";
import { mainList } from "../explore/main-list.ts";
import { isWide, occurringPaths, tallyAt } from "../explore/narrow.ts";
import { protoText } from "../explore/proto-text.ts";
import { openJob } from "../node/file-job.ts";
import { loadType, type RecordType } from "../node/selection.ts";
import type { Job } from "../pipeline/job.ts";
import type { ReadOptions } from "../pipeline/options.ts";
import { type RecordSample, Survey } from "../pipeline/survey.ts";
import { type MessageModel, modelOf } from "../schema/model.ts";
import { Schema } from "../schema/schema.ts";
import type { Flags } from "./flags.ts";
import { shellWord } from "./shell.ts";
import { note } from "./terminal.ts";

const PLAIN_PATH = /^\w+(\.\w+)*$/;

/** What the first records say of the options that were left out: the type, the rows and the columns. */
export async function fillIn(patterns: string[], options: Flags, lines: number): Promise<ReadOptions> {
  const job = await openJob(patterns, { ...options, threads: 1 });
  try {
    const hasPipe = job.inputs.some(({ size }) => size === null);
    const needsNoSample = hasPipe || options.scalars || (options.message && !options.schema);
    const found: ReadOptions = needsNoSample ? {} : await fromSample(job, lines);
    // With no type, given or guessed, the records are read as tf.Example.
    return options.schema || found.schema ? found : { scalars: true };
  } finally {
    job.close();
  }
}

async function fromSample(job: Job, lines: number): Promise<ReadOptions> {
  const type = await loadType(job);
  // The rows are read with this loaded schema, and so will not tell of its defects.
  for (const text of type?.schema.notices ?? []) note(text);
  let { rows, fields } = job.options;
  if (type && fields) return type;
  let survey: Survey;
  try {
    survey = await Survey.open(job, type ? modelOf(type.schema, type.message) : null, { records: lines });
  } catch (error) {
    // Reading it with the schema gives the same error, after any rows that come before.
    if (type && isDataError(error)) return type;
    throw error;
  }
  const { sample } = survey;
  const reading = sample.source?.findings?.reading;
  if (survey.isRecognized || !reading || reading.framing === "text") return type ?? {};

  const { schema, message } = type ?? (await guessType(sample));
  const model = modelOf(schema, message);
  if (isOneMessage(reading) && !rows && !fields) {
    rows = mainList(
      model,
      sample.records.filter(({ file }) => file === sample.source?.file),
    );
    if (rows) note(`The file is one message, so this shows --rows ${shellWord(rows)}`);
  }
  // The rows that pass a filter may have other fields than the first ones.
  if (!fields && !job.options.prune && !job.options.where && isWide(model) && (!rows || PLAIN_PATH.test(rows))) {
    fields = findOccurring(survey, model, rows, lines);
    if (fields && sample.source?.container) fields = ["@*", ...fields];
  }
  // A guess from a few records must not make later ones bad.
  const framing = sample.source?.container ? job.options.framing : reading.framing;
  const guessed = { ...reading, framing, allowUnknown: true, schemaId: reading.confluent ? "any" : undefined };
  return { schema, message, rows, fields, ...(type ? {} : guessed) };
}

async function guessType({ records }: RecordSample): Promise<RecordType> {
  const { root } = await guessModel(async (visit) => records.forEach(visit));
  const schema = Schema.fromProto(protoText(root));
  note("No schema: the types are guessed from the first records.");
  return { schema, message: schema.message(ROOT_NAME) };
}

/** The paths that the first rows have, if the sample holds those. Compiling all of a wide type takes far longer. */
function findOccurring(
  survey: Survey,
  model: MessageModel,
  rows: string | undefined,
  wanted: number,
): string[] | undefined {
  const { records, isAll, isSound } = survey.sample;
  const tally = survey.tally(model);
  let count = 0;
  for (const record of records) {
    if (count >= wanted && (rows || !record.continues)) break;
    if (tally.add(record)) return undefined;
    count = rows ? (tallyAt(tally.root, rows)?.count ?? 0) : count + Number(!record.continues);
  }
  const row = rows ? tallyAt(tally.root, rows)?.inner : tally.root;
  // Without `rows`, the last row may be a message of which the sample has only the start.
  const hasAllRows = isAll || (count >= wanted && (rows !== undefined || !records[records.length - 1].continues));
  const paths = row?.ancestors && isSound && hasAllRows && isWide(row.model) ? occurringPaths(row) : [];
  return paths.length > 0 ? paths : undefined;
}
