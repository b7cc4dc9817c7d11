/** What to try when an input does not decode: another framing, or another message type. */
import { frameSample } from "../framing/sample.ts";
import type { FramedSample, Framing, Sample } from "../framing/types.ts";
import { type DeclaredMessage, modelOf } from "../schema/model.ts";
import { chooseFraming, type Subject } from "./choose-framing.ts";
import { fitOf, unknownShare } from "./fit.ts";

const HINT_SAMPLE_BYTES = 2 ** 16;
const FIELDS_PER_TYPE = 500;
const MAX_TYPES = 3;

export function startOf({ data, complete }: Sample, length: number): Sample {
  return { data: data.subarray(0, length), complete: complete && data.length <= length };
}

/** Sentences to append to an error; empty if nothing reads the start of the input better. */
export function hintsFor(whole: Sample, framing: Framing | null, subject: Subject): string {
  const sample = startOf(whole, HINT_SAMPLE_BYTES);
  const [first, second] = sample.data;
  if ((first === 0xff && second === 0xfe) || (first === 0xfe && second === 0xff))
    return " The input looks like UTF-16 text; save it as UTF-8.";
  const choice = chooseFraming(sample, subject);
  if (choice.clean && framing && !choice.framings.includes(framing)) {
    return ` The input fits ${choice.framings.map((other) => `--framing ${other}`).join(" or ")}.`;
  }
  if (framing === "text") return "";
  const framings = [...new Set([framing ?? [], choice.framings, "message" as const].flat())];
  if (choice.clean) return likelierTypes(sample, framings, subject, framing);
  const toggled = chooseFraming(sample, { ...subject, confluent: !subject.confluent });
  if (toggled.clean && toggled.framings[0] !== "tfrecord") {
    return ` The input fits --framing ${toggled.framings[0]} ${subject.confluent ? "without" : "with"} --confluent.`;
  }
  if (isWrappedBase64(sample.data))
    return ' If this is one message in base64, wrapped over lines, pipe it through "base64 -d".';
  return likelierTypes(sample, framings, subject, framing);
}

function isWrappedBase64(data: Uint8Array): boolean {
  return /^(?:[\w+/-]{64}|[\w+/-]{76})\r?\n[\w+/-]/.test(new TextDecoder().decode(data.subarray(0, 80)));
}

/** A sentence that names the types that fit better than the chosen one, or nothing. */
function likelierTypes(whole: Sample, framings: readonly Framing[], subject: Subject, used: Framing | null): string {
  const { layout, confluent } = subject;
  const sample = startOf(whole, HINT_SAMPLE_BYTES);
  const measure = (framed: FramedSample, type: DeclaredMessage): number => {
    const fit = fitOf(framed, type, confluent, FIELDS_PER_TYPE);
    // A type of one `bytes` field fits much; one that accounts for many different fields is no accident.
    const score = fit.variety * (1 - unknownShare(fit)) ** 4;
    // The chosen type is not blamed for bad records, or every type that looks less closely would beat it.
    return type === layout || (fit.bad === 0 && unknownShare(fit) < 0.25) ? score : 0;
  };
  const types = (layout.schema?.messages() ?? []).map((desc) => modelOf(layout.schema, desc));
  const tried = framings.map((framing) => ({ framing, framed: frameSample(sample, framing, { confluent }) }));
  const own = Math.max(...tried.map(({ framed }) => measure(framed, layout)));
  const ranked = tried
    .flatMap(({ framing, framed }) => {
      return types
        .map((type) => ({ framing, type, score: measure(framed, type) }))
        .filter(({ score }) => score > own)
        .map((found) => ({ ...found, rows: rowsField(found.type, layout) }));
    })
    .sort((a, b) => b.score - a.score || Number(b.rows !== undefined) - Number(a.rows !== undefined));
  const flags = ranked
    .filter(({ score }) => score >= ranked[0].score / 2)
    .slice(0, MAX_TYPES)
    .map(({ framing, type, rows }) =>
      [framing !== used && `--framing ${framing}`, `-m ${type.desc.typeName}`, rows && `--rows ${rows}`]
        .filter(Boolean)
        .join(" "),
    );
  return flags.length > 0 ? ` Likelier: ${flags.join("; ")}.` : "";
}

/** The path from a container down to a list of this type, if there is a short one. */
function rowsField(container: DeclaredMessage, element: DeclaredMessage): string | undefined {
  let level = [{ type: container, path: "" }];
  const seen = new Set([container]);
  for (let depth = 0; depth < 3; depth++) {
    const next: typeof level = [];
    for (const { type, path } of level) {
      for (const field of type.fields) {
        if (!field.message || field.isMap) continue;
        if (field.repeated && field.message === element) return path + field.name;
        if (!seen.has(field.message)) next.push({ type: field.message, path: `${path}${field.name}.` });
        seen.add(field.message);
      }
    }
    level = next;
  }
  return undefined;
}
