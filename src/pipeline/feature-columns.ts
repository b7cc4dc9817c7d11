/** From the features that tf.Example records have, and the fields and conditions that name them, to a decoder. */
import { distance } from "fastest-levenshtein";
import type { CarriedLayout } from "../columns/carried.ts";
import { compile, compileVariant } from "../decoder/compile.ts";
import type { Decoder } from "../decoder/types.ts";
import { type ErrorData, toError, WirecolError } from "../errors.ts";
import { type Names, parseCondition, parseField } from "../expressions/parse.ts";
import type { PathSyntax } from "../expressions/syntax.ts";
import { quoteName } from "../plan/scanner.ts";
import { didYouMean } from "../suggest.ts";
import { exampleSchema } from "../tensor/example-schema.ts";
import type { JobOptions } from "./options.ts";
import { conditionsOf } from "./rules.ts";

/** What discovery found. It does not depend on `where`, so that jobs with different conditions can share it. */
export interface FeatureFindings {
  /**
   * The type, and the job's fields with each feature's name replaced by its definition. Earlier releases compile this as
   * it stands, and refuse any other key in it.
   */
  readonly features: { readonly message: string; readonly fields: readonly string[] };
  /** Each feature's name, and the expression that gives its column. Files of earlier releases have none. */
  readonly definitions?: readonly (readonly [name: string, expression: string])[];
  /** The features that have two kinds, each with the error that using it gives. */
  readonly conflicts?: readonly (readonly [name: string, error: ErrorData])[];
}

type Definitions = ReadonlyMap<string, string>;

/** Only conditions can be checked before the features are known: any text in `fields` may be the name of one. */
export function checkConditionSyntax(options: JobOptions): void {
  for (const condition of conditionsOf(options))
    parseCondition(condition, { has: () => false, expand: (path) => path });
}

/** The job's fields, with `*` or none standing for all features, and `spell` applied to each that is just a feature's name. */
export function featureFields(
  definitions: Definitions,
  { fields }: JobOptions,
  spell: (name: string) => string,
): string[] {
  const column = (name: string, alias: string): string => `${spell(name)} as ${JSON.stringify(alias)}`;
  const all = (): string[] => Array.from(definitions.keys(), (name) => column(name, name));
  if (!fields?.length) return all();
  return fields.flatMap((text) => {
    const { name, alias } = asFeature(text, definitions);
    if (definitions.has(name)) return column(name, alias);
    return text.trim() === "*" ? all() : text;
  });
}

/** Reads a field as a feature's name, however odd, with an optional alias. */
function asFeature(text: string, definitions: Definitions): { name: string; alias: string } {
  const match = definitions.has(text) ? null : /^(.*\S)\s+as\s+(?:`(.+)`|"?(.+?)"?)$/s.exec(text);
  if (!match) return { name: text, alias: text };
  const [, name, inBackticks, alias] = match;
  return { name, alias: alias ?? inBackticks.replaceAll("``", "`") };
}

export function compileFeatures(
  { features, definitions, conflicts }: FeatureFindings,
  options: JobOptions,
  carried?: CarriedLayout,
): Decoder {
  const schema = exampleSchema();
  if (!definitions) return compile({ schema, ...features });

  const byName = new Map(definitions);
  const selected = featureFields(byName, options, quoteName);
  const fields = carried && !options.fields?.length ? ["@*", ...selected] : selected;
  const unknown = fields.find((text) => isMistypedName(text, byName));
  if (unknown !== undefined) {
    const { name } = asFeature(unknown, byName);
    throw new WirecolError("argument", `No record has a feature "${name}".${didYouMean(name, byName.keys())}`);
  }
  const used = namesUsed(fields, conditionsOf(options), byName);
  for (const [name, error] of conflicts ?? []) if (used.has(name)) throw toError(error);
  try {
    return compileVariant(
      { schema, message: features.message, fields, where: options.where },
      { definitions, carried },
    );
  } catch (error) {
    throw options.scalars ? error : withScalarsAdvice(error);
  }
}

/** The names that paths start with, but for aliases that stand alone in a condition. */
function namesUsed(fields: readonly string[], conditions: readonly string[], definitions: Definitions): Set<string> {
  const used = new Set<string>();
  const noting = (aliases: ReadonlySet<string>): Names => ({
    has: (name) => definitions.has(name) || aliases.has(name),
    expand(path: PathSyntax): PathSyntax {
      const [first, second] = path.steps;
      if (first.kind === "name" && (second || !aliases.has(first.name))) used.add(first.name);
      return path;
    },
  });
  const inFields = noting(new Set());
  const parsed = fields.map((text) => parseField(text, inFields));
  const inConditions = noting(new Set(parsed.filter(({ hasAlias }) => hasAlias).map(({ name }) => name)));
  for (const text of conditions) parseCondition(text, inConditions);
  return used;
}

/** Read as an expression, a slip in a name such as `image/label` would get a complaint about `image`. */
function isMistypedName(text: string, definitions: Definitions): boolean {
  try {
    if ([...namesUsed([text], [], definitions)].every((name) => definitions.has(name))) return false;
  } catch (error) {
    if (!(error instanceof WirecolError)) throw error;
  }
  const { name } = asFeature(text, definitions);
  const isOdd = (word: string): boolean => quoteName(word) !== word;
  // Two edits of a plain name are as likely an unfinished expression, such as `fare +`.
  return isOdd(name) && [...definitions.keys()].some((key) => distance(key, name) <= (isOdd(key) ? 2 : 1));
}

/** Every feature is a list until `scalars` says otherwise, which is the likely cause of a complaint about a list. */
function withScalarsAdvice(error: unknown): unknown {
  if (!(error instanceof WirecolError) || error.kind !== "argument" || !error.reason.includes(" is a list. "))
    return error;
  const advice = { purpose: "To make plain columns of features that have one value", options: { scalars: true } };
  return toError({ ...error, place: error.place, advice: [...error.advice, advice] });
}
