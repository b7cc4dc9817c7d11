import type { Sample } from "../framing/types.ts";
import { parsePath } from "../plan/path.ts";
import { type FieldModel, type MessageModel, modelOf, type SchemaTypes } from "../schema/model.ts";
import { Fit, frameFor, type Reading } from "./fit.ts";
import { startOf } from "./sample.ts";
import { AMPLE_BYTES, LIKELY_TYPE_SHARE } from "./thresholds.ts";

const FIELDS_PER_TYPE = 500;
const MAX_TYPES = 3;
const MAX_PATH_STEPS = 3;

export interface LikelyType {
  readonly reading: Reading;
  readonly type: MessageModel;
}

/** The few types of a schema that fit a sample best, and better than the `chosen` one. */
export function likelyTypes(
  whole: Sample,
  readings: readonly Reading[],
  schema: SchemaTypes | null,
  chosen?: MessageModel,
  skipBytes?: number,
): LikelyType[] {
  const sample = startOf(whole, AMPLE_BYTES);
  const types = (schema?.messages() ?? []).map((desc) => modelOf(schema, desc));
  const tried = readings.flatMap((reading) => {
    const framed = frameFor(sample, reading, { type: null });
    return [...new Set(chosen ? [chosen, ...types] : types)].map((type) => {
      const { variety, unknownShare, bad } = new Fit(
        sample,
        reading,
        { type, skipBytes, maxFields: FIELDS_PER_TYPE },
        framed,
      );
      // The chosen type is not blamed for bad records, or every type that looks less closely would beat it.
      const isPossible = type === chosen || (bad === framed.damage.length && unknownShare < LIKELY_TYPE_SHARE);
      // A type of one `bytes` field fits much, but one that accounts for many different fields is no accident.
      return { reading, type, score: isPossible ? variety * (1 - unknownShare) ** 4 : 0 };
    });
  });
  const own = Math.max(0, ...tried.filter(({ type }) => type === chosen).map(({ score }) => score));
  const ranked = tried
    .filter(({ score }) => score > own)
    .map((found) => ({ ...found, holdsChosen: !!chosen && pathToList(found.type, chosen) !== undefined }))
    .sort((a, b) => b.score - a.score || Number(b.holdsChosen) - Number(a.holdsChosen));
  return ranked.filter(({ score }) => score >= ranked[0].score / 2).slice(0, MAX_TYPES);
}

/** The path in `type` to the rows that were wanted of `chosen`, if there is one. With none, a record is a row. */
export function rowsIn(type: MessageModel, chosen: MessageModel, rows: string | undefined): string | undefined {
  const toChosen = pathToList(type, chosen);
  if (rows === undefined) return toChosen;
  if (fieldAt(type, rows)) return rows;
  if (toChosen) return `${toChosen}.${parsePath(rows).text.replace(/^\//, "")}`;
  const element = fieldAt(chosen, rows)?.message;
  return element && element !== type ? pathToList(type, element) : undefined;
}

/** The field that a path leads to, as far as its steps are plain names. */
function fieldAt(type: MessageModel, path: string): FieldModel | undefined {
  let field: FieldModel | undefined;
  for (const step of parsePath(path).steps) {
    if (step.kind !== "name") break;
    field = (field ? field.message : type)?.fields.find(({ name }) => name === step.name);
    if (!field) break;
  }
  return field;
}

/** The path from a container down to a list of this type, if there is a short one. */
function pathToList(container: MessageModel, element: MessageModel): string | undefined {
  let level = [{ type: container, path: "" }];
  const seen = new Set([container]);
  for (let depth = 0; depth < MAX_PATH_STEPS; depth++) {
    const next: typeof level = [];
    for (const { type, path } of level) {
      for (const { name, message, repeated, isMap } of type.fields) {
        if (!message || isMap) continue;
        if (repeated && message === element) return path + name;
        if (!seen.has(message)) next.push({ type: message, path: `${path}${name}.` });
        seen.add(message);
      }
    }
    level = next;
  }
  return undefined;
}
