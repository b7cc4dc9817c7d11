/** The first pass over tf.Example records, which finds their features. */
import type { Advice } from "../advice.ts";
import { exampleTypeOf } from "../detect/examples.ts";
import { describePlace, type ErrorData, isDataError, WirecolError } from "../errors.ts";
import { MAX_COLUMNS } from "../limits.ts";
import { modelOf } from "../schema/model.ts";
import { EXAMPLE, exampleSchema, featurePath, SEQUENCE_EXAMPLE } from "../tensor/example-schema.ts";
import { runDecodingPass } from "./decoding-pass.ts";
import { type FeatureFindings, featureFields } from "./feature-columns.ts";
import { compileFeatureRows, type Sighting, type Trait } from "./feature-stage.ts";
import type { Job } from "./job.ts";
import type { JobOptions } from "./options.ts";
import type { FeatureUse } from "./stage.ts";
import { sampleRecords } from "./survey.ts";

interface Feature {
  readonly name: string;
  readonly sequence: boolean;
  /** The first use of each kind. */
  readonly kinds: FeatureUse[];
  readonly traits: Set<Trait>;
}

const ASK_FOR_SCHEMA = [{ purpose: "To read another type, name it", options: { schema: null, message: null } }];

/** Finds the features of tf.Example or tf.SequenceExample records, over all the input. */
export async function discoverFeatures(job: Job): Promise<FeatureFindings> {
  const { options } = job;
  await requireExamples(job);
  const features = await findFeatures(job);
  const message = features.some(({ sequence }) => sequence) ? SEQUENCE_EXAMPLE : EXAMPLE;
  const listNames = new Set(features.filter(({ sequence }) => sequence).map(({ name }) => name));
  // A feature list keeps its name, and a context feature of the same name gives way.
  const byColumn = new Map(
    features.map((feature) => {
      const shadowed = !feature.sequence && listNames.has(feature.name);
      return [shadowed ? `context.${feature.name}` : feature.name, feature];
    }),
  );
  const definitions = new Map<string, string>();
  const conflicts: [string, ErrorData][] = [];
  for (const [name, feature] of byColumn) {
    definitions.set(name, definitionOf(feature, message, options));
    if (feature.kinds.length > 1) conflicts.push([name, conflictOf(feature)]);
  }
  const fields = featureFields(definitions, options, (name) => definitions.get(name) as string);
  return { features: { message, fields }, definitions: [...definitions], conflicts };
}

/** `only` and `text` refuse a value that a sample did not foresee, so none is lost. */
function definitionOf({ name, sequence, kinds, traits }: Feature, message: string, { scalars }: JobOptions): string {
  // A feature that never has a kind is bytes that are always null.
  const kind = kinds[0]?.kind ?? "bytes_list";
  const path = featurePath(name, kind, sequence ? "feature_lists" : message === EXAMPLE ? "features" : "context");
  if (!scalars) return path;
  const values = traits.has("many") ? path : `only(${path})`;
  return kind === "bytes_list" && !traits.has("binary") ? `text(${values})` : values;
}

/** Records of another type get a request for their schema, and no complaint in tf.Example's terms. */
async function requireExamples(job: Job): Promise<void> {
  if (job.options.allowUnknown) return;
  // The text format is read by the names of fields, so it needs the type. All else can be framed without one.
  const readAs = (type: string | null): ReturnType<typeof sampleRecords> =>
    sampleRecords(job, type ? modelOf(exampleSchema(), exampleSchema().message(type)) : null);
  const { records, source, isSound } = await readAs(SEQUENCE_EXAMPLE).catch((error: unknown) => {
    if (isDataError(error)) return readAs(null);
    throw error;
  });
  // JSON with other keys gives no record at all.
  const isOtherJson = source?.framing === "json" && !isSound && records.length === 0;
  if (!isOtherJson && (records.every(({ start, end }) => start === end) || (await exampleTypeOf(records)))) return;
  const reason = "There is no schema, and it does not hold tf.Example records.";
  throw new WirecolError("argument", reason, { file: source?.file }, { advice: ASK_FOR_SCHEMA });
}

/** Context features, then feature lists, each by name: the order within records is arbitrary. */
async function findFeatures(job: Job): Promise<Feature[]> {
  const { inputs, options } = job;
  const features = new Map<string, Feature>();
  let records = 0;
  const steps = runDecodingPass(job, { decoder: compileFeatureRows(options), product: "features", phase: "scanning" });
  for await (const { result, counts } of steps) {
    const sightings: readonly Sighting[] = result.features ?? [];
    for (const { trait, ...use } of sightings) {
      const { name, sequence, kind, file, record } = use;
      const key = `${Number(sequence)}${name}`;
      const feature = features.get(key) ?? { name, sequence, kinds: [], traits: new Set() };
      if (trait) feature.traits.add(trait);
      if (kind && !feature.kinds.some((known) => known.kind === kind)) feature.kinds.push(use);
      if (features.set(key, feature).size <= MAX_COLUMNS || options.fields?.length) continue;
      const advice = [{ purpose: "To choose some", options: { fields: null } }];
      const reason = `There are more features than the limit of ${MAX_COLUMNS} columns.`;
      throw new WirecolError("limit", reason, { file, record }, { advice });
    }
    records += counts.decoded;
    if (features.size > 0 && records >= (options.discoverRecords ?? Infinity)) break;
  }
  if (features.size === 0) {
    const file = inputs.length === 1 ? inputs[0].name : undefined;
    throw new WirecolError("argument", "Found no tf.Example features.", { file }, { advice: ASK_FOR_SCHEMA });
  }
  return [...features].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, feature]) => feature);
}

function conflictOf({ name, kinds: [first, second] }: Feature): ErrorData {
  const reason = `The feature "${name}" has the kind ${second.kind} here and ${first.kind} in ${describePlace(first)}, and a column has one type.`;
  const advice: Advice[] = [
    { purpose: "To leave it out, name the other features", options: { fields: null } },
    { purpose: "To keep each kind apart, read it by its schema", options: { schema: null, message: null } },
  ];
  return { kind: "data", reason, place: { file: second.file, record: second.record }, advice };
}
