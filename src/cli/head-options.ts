import { WirecolError } from "../errors.ts";
import { guessModel, ROOT_NAME } from "../explore/guess.ts";
import { mainList } from "../explore/main-list.ts";
import { isWide, occurringPaths, tallyAt } from "../explore/narrow.ts";
import { protoText } from "../explore/proto-text.ts";
import { Tally } from "../explore/tally.ts";
import { listInputs } from "../node/list-inputs.ts";
import type { ReadOptions } from "../node/options.ts";
import { type MessageModel, modelOf } from "../schema/model.ts";
import { Schema } from "../schema/schema.ts";
import type { HeadFlags } from "./head.ts";
import { shellWord } from "./layout.ts";
import { loadType, type RecordType, Survey } from "./survey.ts";
import { note } from "./terminal.ts";

const PLAIN_PATH = /^\w+(\.\w+)*$/;

/** What the start of the first file says of the flags that were left out: the type, the rows and the columns. */
export async function fillIn(patterns: string[], flags: HeadFlags): Promise<ReadOptions> {
  const inputs = await listInputs(patterns);
  const [first] = inputs;
  if (first.size === null || (flags.message && !flags.schema)) return {};
  const type = await loadType(flags);
  if (type && flags.field) return type;
  const survey = new Survey(flags, type);
  try {
    await survey.add(first);
  } catch (error) {
    // With a schema, reading it gives the better explanation.
    if (type && error instanceof WirecolError) return type;
    throw error;
  }
  await survey.recognizeExamples();
  if (survey.recognized) return {};

  const [{ framing, confluent }] = survey.layouts;
  if (type && framing === "text") return type;
  const { schema, message } = type ?? (await guessType(survey, flags.lines));
  const shape = survey.shape ?? modelOf(schema, message);
  let { rows, field: fields } = flags;
  if (framing === "message" && !rows && !fields) {
    rows = mainList(shape, await survey.sample());
    if (rows) note(`The file is one message, so this shows --rows ${shellWord(rows)}`);
  }
  if (!fields && !flags.prune && isWide(shape) && (!rows || PLAIN_PATH.test(rows))) {
    const { paths, count } = await findOccurring(survey, shape, rows, flags.lines);
    // Rows from further files could hold other fields.
    if (paths.length > 0 && (count >= flags.lines || inputs.length === 1)) fields = paths;
  }
  return { schema, message, rows, fields, ...(type ? {} : { framing, confluent }) };
}

async function guessType(survey: Survey, records: number): Promise<RecordType> {
  const sample = await survey.sample(records);
  const { root } = await guessModel(async (visit) => sample.forEach(visit));
  const schema = Schema.fromProto(protoText(root));
  note("No schema: the types are guessed from the first records.");
  return { schema, message: schema.message(ROOT_NAME) };
}

/** The paths that the first rows have. Compiling all of a wide type would take far longer than finding them. */
async function findOccurring(
  survey: Survey,
  shape: MessageModel,
  rows: string | undefined,
  wanted: number,
): Promise<{ paths: string[]; count: number }> {
  const tally = new Tally(shape);
  let count = 0;
  let faults = 0;
  await survey.pass((record) => {
    if (!rows && !record.continues && count++ >= wanted) return false;
    if (tally.add(record)) faults++;
    if (rows) count = tallyAt(tally.root, rows)?.count ?? 0;
    return !rows || count < wanted;
  });
  const row = rows ? tallyAt(tally.root, rows)?.inner : tally.root;
  const isSound = faults + survey.damage.count === 0;
  return { paths: row?.ancestors && isSound && isWide(row.model) ? occurringPaths(row) : [], count };
}
