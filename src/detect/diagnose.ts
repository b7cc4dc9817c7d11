/** What to try when an input does not read well: another framing, or another message type. Loaded only then. */
import type { Advice } from "../advice.ts";
import { isSnappyBlock } from "../compression/snappy-block.ts";
import type { Sample } from "../framing/types.ts";
import { endOfZeros } from "../framing/zeros.ts";
import type { DeclaredMessage } from "../schema/model.ts";
import { chooseReading, type Question } from "./choose.ts";
import { Fit, isFlawless, type Reading } from "./fit.ts";
import { refuseHeader } from "./headers.ts";
import { type LikelyType, likelyTypes, rowsIn } from "./likely-types.ts";
import { countLineFeeds, LINE_FEEDS } from "./line-feeds.ts";
import { fieldOfRecords } from "./rare-framings.ts";
import { startOf } from "./sample.ts";
import { isWrappedBase64, startsAsText } from "./text.ts";
import { AMPLE_BYTES } from "./thresholds.ts";
import type { Refusal } from "./wrong-type.ts";

type TypedQuestion = Question & { readonly type: DeclaredMessage | null; readonly rows?: string };

const SHOWN_BYTES = 12;

/**
 * Adds to a reason and its advice whatever reads the start of the input better than `used` does. `likely` spares the
 * search for a better type, if the caller has made it.
 */
export function withDiagnosis(
  given: Refusal,
  whole: Sample,
  used: Reading | null,
  question: TypedQuestion,
  likely?: readonly LikelyType[],
): Refusal {
  if (isSnappyBlock(whole.data, whole.complete)) {
    const advice = [
      { purpose: "To read it as the Snappy block that it seems to be", options: { compression: "snappy" } },
    ];
    return { reason: given.reason, advice };
  }
  const { reason, advice } = diagnose(startOf(whole, AMPLE_BYTES), used, { ...question, framing: "auto" }, likely);
  return { reason: `${given.reason} ${reason}`.trimEnd(), advice: [...advice, ...given.advice] };
}

/** The refusal of an input in which several fields have the wrong wire type, if another type fits it better. */
export function refuseMisfits(
  misfits: number,
  sample: Sample,
  reading: Reading,
  question: TypedQuestion & { readonly type: DeclaredMessage },
): Refusal | undefined {
  const { type } = question;
  const likely = likelyTypes(sample, [reading], type.schema, type, question.skipBytes);
  if (likely.length === 0) return undefined;
  const refusal = {
    reason: `${misfits} fields have a wire type that ${type.typeName} does not allow. That is probably the wrong message type.`,
    advice: [{ purpose: "To read them as unknown fields", options: { allowUnknown: true } }],
  };
  return withDiagnosis(refusal, sample, reading, question, likely);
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
  const reason = `No framing makes ${records} of it. ${startsAsText(data) ? "It is text." : `It starts with ${hex}.`}`;
  const explained = withDiagnosis({ reason, advice: [] }, sample, null, question);
  if (explained.advice.length > 0 || explained.reason !== reason) return explained;
  return { reason, advice: [{ purpose: "To see where one fails, name it", options: { framing: null } }] };
}

function diagnose(
  sample: Sample,
  used: Reading | null,
  question: TypedQuestion,
  likely?: readonly LikelyType[],
): Refusal {
  const { type } = question;
  const confluent = used?.confluent ?? question.confluent ?? false;
  const fits = (options: readonly Advice["options"][]): Refusal => ({
    reason: "",
    advice: options.map((options) => ({ purpose: "The input fits", options })),
  });
  const choice = chooseReading(sample, { ...question, confluent });
  const header = !choice.clean && refuseHeader(sample, question);
  if (header) return header;
  if (choice.clean && used && !choice.readings.some(({ framing }) => framing === used.framing)) {
    return fits(choice.readings.map(({ framing }) => ({ framing })));
  }
  if (!type || used?.framing === "text") return fits([]);
  if (!choice.clean) {
    const toggled = chooseReading(sample, { ...question, confluent: !confluent });
    if (toggled.clean && toggled.readings[0].framing !== "tfrecord") return fits([{ ...toggled.readings[0] }]);
    // `auto` wants two records to believe in a line feed after each.
    const fed = new Fit(sample, { framing: "delimited-newline", confluent }, question);
    if (isFlawless(fed) && fed.records === 1 && used?.framing !== fed.framing) return fits([{ framing: fed.framing }]);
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
  const advice = (likely ?? likelyTypes(sample, readings, type.schema, type, question.skipBytes)).map(
    ({ reading: { framing }, type: other }) => {
      const rows = rowsIn(other, type, question.rows);
      const options = {
        ...(framing === used?.framing ? {} : { framing }),
        message: other.typeName,
        ...(rows === question.rows ? {} : { rows: rows ?? false }),
      };
      return { purpose: "Likelier", options };
    },
  );
  const field =
    advice.length === 0 &&
    !used?.framing.startsWith("field:") &&
    fieldOfRecords(sample, { ...question, type, confluent });
  return field
    ? {
        reason: "",
        advice: [{ purpose: "To read the one field that holds such records", options: { framing: field } }],
      }
    : { reason: "", advice };
}
