import { WirecolError } from "../errors.ts";
import { guessShape, ROOT_NAME } from "../explore/guess.ts";
import { mainList } from "../explore/main-list.ts";
import { Preview } from "../explore/preview.ts";
import { protoText } from "../explore/proto-text.ts";
import { declaredShape } from "../explore/shape.ts";
import { listInputs } from "../node/inputs.ts";
import type { ReadOptions } from "../node/options.ts";
import { readBatches } from "../node/read-batches.ts";
import { Schema } from "../schema/schema.ts";
import { type InputFlags, toOptions } from "./flags.ts";
import type { HeadFlags } from "./head.ts";
import { expandedLines, tableLines } from "./head-table.ts";
import { print, shellWord } from "./layout.ts";
import { loadType, Survey } from "./survey.ts";
import type { SurveyFlags } from "./survey-flags.ts";
import { note, terminalWidth, warn } from "./terminal.ts";

export async function run(inputs: string[], { lines, expanded, ...flags }: HeadFlags): Promise<void> {
  const width = terminalWidth();
  const selected = flags.field !== undefined;
  const preview = new Preview(expanded ? 8 * width : width, selected);
  const options: ReadOptions = {
    ...toOptions(flags),
    ...(await fillIn(inputs, flags)),
    threads: 1,
    // A bad record after the last row that is shown must not matter.
    batchRows: Math.max(lines, 1),
    discoverRecords: selected ? undefined : Math.max(lines, 1),
    onNotice: ({ level, message }) => level === "warning" && warn(message),
  };
  const show = (): Promise<void> => print((expanded ? expandedLines : tableLines)(preview, width, selected));
  try {
    for await (const batch of readBatches(inputs, options)) {
      for (const { record, message } of batch.errors) warn(`Skipped record ${record}: ${message}`);
      preview.add(batch, Math.min(batch.numRows, lines - preview.rowCount));
      if (preview.rowCount >= lines) break;
    }
  } catch (error) {
    if (preview.rowCount > 0) await show();
    throw error;
  }
  await show();
}

/** What the first bytes of a file say of the flags that were left out: the type, and the list that makes the rows. */
async function fillIn(patterns: string[], flags: InputFlags): Promise<ReadOptions> {
  const [first] = await listInputs(patterns);
  if (first.size === null || (flags.message && !flags.schema)) return {};
  const type = await loadType(flags as SurveyFlags);
  if (type && (flags.field || flags.rows)) return type;
  const survey = new Survey({ framing: flags.framing, confluent: flags.confluent }, type);
  try {
    await survey.add(first);
  } catch (error) {
    // With a schema, reading it gives the better explanation.
    if (type && error instanceof WirecolError) return type;
    throw error;
  }
  const [{ framing, confluent }] = survey.layouts;
  if (type && framing !== "message") return type;
  await survey.recognizeExamples();
  if (survey.recognized) return {};

  const sample = await survey.sample();
  let options: ReadOptions = { ...type };
  let shape = survey.shape;
  if (!shape) {
    const { root } = await guessShape(async (visit) => sample.forEach(visit));
    const schema = Schema.fromProto(protoText(root));
    options = { schema, message: ROOT_NAME, framing, confluent };
    shape = declaredShape(schema, schema.message(ROOT_NAME));
    note("No schema: the types are guessed from the first records.");
  }
  const rows = framing === "message" && !flags.field && !flags.rows ? mainList(shape, sample) : undefined;
  if (!rows) return options;
  note(`The file is one message, so this shows --rows ${shellWord(rows)}`);
  return { ...options, rows };
}
