/** Headers that some writers put before each message. They are named, with how much to skip, and never skipped unasked. */
import type { Advice } from "../advice.ts";
import { has } from "../compression/signatures.ts";
import { GLUE } from "../framing/compressed.ts";
import type { Framing } from "../framing/names.ts";
import { frameSample } from "../framing/sample.ts";
import type { Sample } from "../framing/types.ts";
import type { DeclaredMessage } from "../schema/model.ts";
import type { Question } from "./choose.ts";
import { Fit } from "./fit.ts";
import { startOf } from "./sample.ts";
import { AMPLE_BYTES } from "./thresholds.ts";
import type { Refusal } from "./wrong-type.ts";

const KUBERNETES_MAGIC = "k8s\0";
const KUBERNETES_WRAPPER = "k8s.io.apimachinery.pkg.runtime.Unknown";
const FRAMINGS: readonly Framing[] = ["hex", "base64", "u32be", "u32le", "delimited", "tfrecord", "message"];

type TypedQuestion = Question & { readonly type: DeclaredMessage | null };

/** For an input that does not read cleanly as it is, or whose header may have been skipped for the wrong type. */
export function refuseHeader(whole: Sample, question: TypedQuestion): Refusal | undefined {
  const sample = startOf(whole, AMPLE_BYTES);
  for (const framing of FRAMINGS) {
    const { records, partial } = frameSample(sample, framing);
    const [start, end] = [records.starts[0], records.ends[0]];
    const first = start === undefined ? partial?.data : records.data.subarray(start, end);
    const refusal = first && (kubernetes(first, question.type) ?? glue(first));
    if (!refusal) continue;
    const { skipBytes, message } = refusal.advice[0].options as { skipBytes: number; message?: string };
    // Whoever gave a size may know better.
    if (question.skipBytes && !(message && skipBytes === question.skipBytes)) continue;
    const fit = new Fit(sample, { framing, confluent: false }, { type: null, skipBytes });
    if (fit.known > 0 && fit.bad <= fit.records) return refusal;
  }
  return undefined;
}

function kubernetes(record: Uint8Array, type: DeclaredMessage | null): Refusal | undefined {
  if (!has(record, 0, KUBERNETES_MAGIC)) return undefined;
  const options: Record<string, Advice["options"][string]> = { skipBytes: KUBERNETES_MAGIC.length };
  const hasWrapper = type?.schema?.messages().some(({ typeName }) => typeName === KUBERNETES_WRAPPER);
  if (type && hasWrapper && type.typeName !== KUBERNETES_WRAPPER)
    Object.assign(options, { message: KUBERNETES_WRAPPER, rows: `raw.(${type.typeName})` });
  return {
    reason:
      'It starts with "k8s" and a zero, which Kubernetes puts before a runtime.Unknown whose field raw holds the object.',
    advice: [{ purpose: "To read what follows", options }],
  };
}

/** After the header comes a varint, the index of the message's type. If there is compression, that is inside it. */
function glue(record: Uint8Array): Refusal | undefined {
  const isHeader = record[0] === GLUE.version && (record[1] === GLUE.plain || record[1] === GLUE.zlib);
  if (!isHeader || record.length <= GLUE.headerBytes) return undefined;
  const indexBytes = record[1] === GLUE.plain && record[GLUE.headerBytes] > 0x7f ? 2 : 1;
  return {
    reason: "Its records seem to start with the header of the AWS Glue Schema Registry.",
    advice: [{ purpose: "To read what follows", options: { skipBytes: GLUE.headerBytes + indexBytes } }],
  };
}
