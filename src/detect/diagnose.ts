/** What to try when an input does not read well: another framing, or another message type. Loaded only then. */
import type { Advice } from "../advice.ts";
import type { Sample } from "../framing/types.ts";
import { endOfZeros } from "../framing/zeros.ts";
import type { DeclaredMessage } from "../schema/model.ts";
import { chooseReading, type Question } from "./choose.ts";
import type { Reading } from "./fit.ts";
import { likelyTypes } from "./likely-types.ts";
import { countLineFeeds, LINE_FEEDS } from "./line-feeds.ts";
import { startOf } from "./sample.ts";
import { isText, isWrappedBase64 } from "./text.ts";
import { AMPLE_BYTES } from "./thresholds.ts";
import type { Refusal } from "./wrong-type.ts";

type TypedQuestion = Question & { readonly type: DeclaredMessage | null };

const SHOWN_BYTES = 12;

/** Adds to a reason and its advice whatever reads the start of the input better than `used` does. */
export function explain(given: Refusal, whole: Sample, used: Reading | null, question: TypedQuestion): Refusal {
  const { reason, advice } = diagnose(startOf(whole, AMPLE_BYTES), used, { ...question, framing: "auto" });
  return { reason: `${given.reason} ${reason}`.trimEnd(), advice: [...advice, ...given.advice] };
}

/** The refusal of an input in which several fields have the wrong wire type, if another type fits it better. */
export function refuseMisfits(
  misfits: number,
  sample: Sample,
  reading: Reading,
  type: DeclaredMessage,
): Refusal | undefined {
  if (likelyTypes(sample, [reading], type.schema, type).length === 0) return undefined;
  return {
    reason: `${misfits} fields have a wire type that ${type.typeName} does not allow. That is probably the wrong message type.`,
    advice: [{ purpose: "To read them as unknown fields", options: { allowUnknown: true } }],
  };
}

export function explainNoFraming(sample: Sample, question: TypedQuestion): Refusal {
  const { data } = sample;
  if (endOfZeros(data, 0, data.length) === data.length) {
    const advice = [
      { purpose: "To read them as empty records", options: { framing: "delimited", trustLengths: true } },
    ];
    return { reason: `It ${sample.complete ? "holds only" : "starts with nothing but"} zeros.`, advice };
  }
  const hex = Array.from(data.subarray(0, SHOWN_BYTES), (byte) => byte.toString(16).padStart(2, "0")).join(" ");
  const records = question.type ? `${question.type.typeName} records` : "Protocol Buffers";
  const reason = `No framing makes ${records} of it. ${isText(data) ? "It is text." : `It starts with ${hex}.`}`;
  const explained = explain({ reason, advice: [] }, sample, null, question);
  if (explained.advice.length > 0 || explained.reason !== reason) return explained;
  return { reason, advice: [{ purpose: "To see where one fails, name it", options: { framing: null } }] };
}

function diagnose(sample: Sample, used: Reading | null, question: TypedQuestion): Refusal {
  const { type } = question;
  const confluent = used?.confluent ?? question.confluent ?? false;
  const fits = (options: readonly Advice["options"][]): Refusal => ({
    reason: "",
    advice: options.map((options) => ({ purpose: "The input fits", options })),
  });
  const choice = chooseReading(sample, { ...question, confluent });
  if (choice.clean && used && !choice.readings.some(({ framing }) => framing === used.framing)) {
    return fits(choice.readings.map(({ framing }) => ({ framing })));
  }
  if (!type || used?.framing === "text") return fits([]);
  if (!choice.clean) {
    const toggled = chooseReading(sample, { ...question, confluent: !confluent });
    if (toggled.clean && toggled.readings[0].framing !== "tfrecord") return fits([{ ...toggled.readings[0] }]);
    if (countLineFeeds(sample, type) > 0) return { reason: LINE_FEEDS, advice: [] };
    if (isWrappedBase64(sample.data)) {
      return {
        reason: 'If this is one message in base64, wrapped over lines, pipe it through "base64 -d".',
        advice: [],
      };
    }
  }

  const framings = new Set([...(used ? [used] : []), ...choice.readings].map(({ framing }) => framing)).add("message");
  const readings = Array.from(framings, (framing) => ({ framing, confluent }));
  const advice = likelyTypes(sample, readings, type.schema, type).map(({ reading: { framing }, typeName, rows }) => ({
    purpose: "Likelier",
    options: { ...(framing === used?.framing ? {} : { framing }), message: typeName, ...(rows ? { rows } : {}) },
  }));
  return { reason: "", advice };
}
