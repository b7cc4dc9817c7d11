import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { WirecolError } from "../errors.ts";
import { ROOT_NAME } from "../explore/guess.ts";
import { mainList } from "../explore/main-list.ts";
import { losses, PROTO_HEADER, protoText } from "../explore/proto-text.ts";
import { attempt } from "../node/files.ts";
import { modelOf } from "../schema/model.ts";
import type { InspectFlags } from "./command-flags.ts";
import { pathWord, shellWord } from "./shell.ts";
import type { SurveyRun } from "./survey-run.ts";
import { faultText } from "./survey-text.ts";
import { note, warn } from "./terminal.ts";
import { commandText, print } from "./text-layout.ts";
import { countOf } from "./units.ts";

const DEFAULT_FILE = "guess.proto";

/** Writes a schema guessed from all of the input, and says how to use it. */
export async function writeProto(
  { survey, job, overrides, endProgress }: SurveyRun,
  patterns: string[],
  file: string | undefined,
): Promise<void> {
  if (file) checkTarget(file);
  const { root, oddities } = await survey.guess(overrides);
  endProgress();
  const text = protoText(root);
  if (file) attempt("write", file, () => writeFileSync(file, text));
  else await print([text]);

  const { faults, sample } = survey;
  if (faults.count > 0)
    warn(`The input is damaged in ${countOf(faults.count, "place")}. ${faultText(survey, faults.first[0])}`);
  for (const oddity of oddities.slice(0, 1)) {
    warn(
      `${faultText(survey, oddity)}\nSo field ${oddity.path} is declared as bytes, unless you add --as ${oddity.path}=message.`,
    );
  }
  const [{ framing, confluent, skipBytes }] = survey.inputs;
  const schema = (await import("../schema/schema.ts")).Schema.fromProto(text);
  const model = modelOf(schema, schema.message(ROOT_NAME));
  const isDamaged = faults.count > 0;
  // Read whole, a damaged message is one bad record, so however small it is only its elements give rows.
  const list = framing === "message" ? mainList(model, sample.records, isDamaged ? 0 : undefined) : undefined;
  const convert = [
    ["wirecol convert", ...patterns.map(pathWord)].join(" "),
    `-s ${pathWord(file ?? DEFAULT_FILE)} -m ${ROOT_NAME}`,
    job.options.column !== undefined && `--column ${shellWord(job.options.column)}`,
    framing !== "column" && survey.inputs.every((input) => input.framing === framing) && `--framing ${framing}`,
    !!skipBytes && `--skip-bytes ${skipBytes}`,
    confluent && "--confluent --schema-id any",
    isDamaged && list !== undefined && `--rows ${list}`,
    isDamaged && "--on-error skip",
    "-o out.parquet",
  ];
  note(`${file ? `Wrote ${file}. Next` : `Save this as ${DEFAULT_FILE}, then`}:\n${commandText(convert)}`);
  if (list && !isDamaged) note(`That gives one row. Add --rows ${list} for a row for each element of that list.`);

  const [loss] = losses(root);
  if (loss) {
    const remedy =
      "Are records of several types mixed? With --allow-unknown, convert counts the rest as unknown bytes.";
    throw new WirecolError("data", `No one schema describes all of the input: ${loss}. ${remedy}`);
  }
}

export function printNextSteps(patterns: string[], { framing, column, skipBytes, as = [] }: InspectFlags): void {
  const words = [
    ...patterns.map(pathWord),
    ...(framing ? ["--framing", framing] : []),
    ...(column === undefined ? [] : ["--column", shellWord(column)]),
    ...(skipBytes ? [`--skip-bytes ${skipBytes}`] : []),
    ...as.flatMap((text) => ["--as", shellWord(text)]),
  ];
  const command = (name: string, rest?: string): string => commandText([`wirecol ${name}`, words.join(" "), rest]);
  note(`\nTypes are guesses. To see all fields, or to write a schema for convert:`);
  note(`${command("stats")}\n${command("inspect", `--proto ${DEFAULT_FILE}`)}`);
}

/** Someone who takes `--proto` for the flag that reads a schema must not lose theirs. */
function checkTarget(file: string): void {
  if (!/\.proto$/i.test(file)) throw new WirecolError("argument", "The file for --proto must end in .proto.", { file });
  const text = existsSync(file) ? attempt("read", file, () => readFileSync(file, "utf8")) : "";
  if (text === "" || text.startsWith(PROTO_HEADER)) return;
  const reason = "It is not a guessed schema, so --proto will not replace it. To read with a schema, use -s.";
  throw new WirecolError("argument", reason, { file });
}
