/** Loaded only once something has gone wrong. */
import type { Decoder } from "../decoder/types.ts";
import type { Findings } from "../detect/detect.ts";
import { withDiagnosis } from "../detect/diagnose.ts";
import type { ErrorData } from "../errors.ts";
import { mainList } from "../explore/main-list.ts";
import { isLines } from "../framing/line-codecs.ts";
import type { DeclaredMessage } from "../schema/model.ts";
import type { JobOptions } from "./options.ts";
import { chosenIds } from "./schema-ids.ts";

/** The header of a CSV file with one column, which is otherwise lines of base64 or hex. */
const HEADING = /^("?)([a-z][a-z_]*\d?)\1\r?\n/i;

/** Adds to an error what the start of its input suggests. */
export function explainError(
  error: ErrorData,
  { sample, reading }: Findings,
  { type, decoder }: { readonly type: DeclaredMessage | null; readonly decoder?: Decoder },
  options: JobOptions,
): ErrorData {
  const { kind, reason, place } = error;
  if (
    kind === "limit" &&
    reading.framing === "message" &&
    !options.skipBytes &&
    type &&
    decoder?.options.rows === undefined
  ) {
    const { data } = sample;
    // The sample may end inside a field, and what comes before that is enough.
    const rows = mainList(type, [{ data, start: 0, end: data.length, index: 0, shift: 0, continues: false }]) ?? null;
    return { kind, reason, place, advice: [{ purpose: "To read it an element at a time", options: { rows } }] };
  }
  const heading =
    isLines(reading.framing) && place.line === 1 && HEADING.exec(new TextDecoder().decode(sample.data.subarray(0, 80)));
  if (heading) {
    const advice = { purpose: "If that line names a column", options: { column: heading[2] } };
    return { kind, reason, place, advice: [advice, ...error.advice] };
  }
  const question = { type, schemaIds: chosenIds(options), skipBytes: options.skipBytes, rows: decoder?.options.rows };
  return { kind, place, ...withDiagnosis(error, sample, reading, question) };
}
