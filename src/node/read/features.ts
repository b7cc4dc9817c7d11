import { describePlace, WirecolError } from "../../errors.ts";
import type { Framing } from "../../framing/types.ts";
import { addCounts, noCounts } from "../../stream/counts.ts";
import { didYouMean } from "../../suggest.ts";
import { EXAMPLE, featurePath, SEQUENCE_EXAMPLE } from "../../tensor/example-schema.ts";
import { runPass } from "./pass.ts";
import type { Session } from "./session.ts";
import { parseShard, sharesOf } from "./shard.ts";
import { compileFeatureRows, type Sighting } from "./sightings.ts";

/** The type and paths that give a column for each feature. */
export interface FeatureSelection {
  readonly message: string;
  readonly fields: readonly string[];
}

interface Feature {
  readonly name: string;
  readonly sequence: boolean;
  /** The first sighting of each kind. */
  readonly kinds: Sighting[];
}

const ASK_FOR_SCHEMA = "Name a schema with -s and a type with -m, or see what the file holds with wirecol inspect.";

/** Real Examples have no unknown bytes. Other types have many, or no features. */
const MAX_UNKNOWN_SHARE = 0.1;

/** Finds the features of tf.Example or tf.SequenceExample records, over all the input. */
export async function discoverFeatures(session: Session): Promise<FeatureSelection> {
  const features = await findFeatures(session);
  const message = features.some(({ sequence }) => sequence) ? SEQUENCE_EXAMPLE : EXAMPLE;
  const listNames = new Set(features.filter(({ sequence }) => sequence).map(({ name }) => name));
  // A feature list keeps its name, and a context feature of the same name gives way.
  const byColumn = new Map(
    features.map((feature) => {
      const shadowed = !feature.sequence && listNames.has(feature.name);
      return [shadowed ? `context.${feature.name}` : feature.name, feature];
    }),
  );
  const wanted = session.options.fields?.length ? session.options.fields : [...byColumn.keys()];
  const fields = wanted.map((text) => {
    const [, name = text, alias = text] = (byColumn.has(text) ? null : /^(.*\S)\s+as\s+"?(.+?)"?$/s.exec(text)) ?? [];
    const feature = byColumn.get(name);
    if (!feature) {
      throw new WirecolError("argument", `No record has a feature "${name}".${didYouMean(name, byColumn.keys())}`);
    }
    const scope = feature.sequence ? "feature_lists" : message === EXAMPLE ? "features" : "context";
    return `${featurePath(feature.name, onlyKind(feature), scope)} as ${JSON.stringify(alias)}`;
  });
  return { message, fields };
}

/** Context features, then feature lists, each by name: the order within records is arbitrary. */
async function findFeatures(session: Session): Promise<Feature[]> {
  const { inputs, options } = session;
  const features = new Map<string, Feature>();
  const total = noCounts();
  let framing: Framing | undefined;
  const notExamples = (file: string | undefined, cause?: unknown): WirecolError =>
    new WirecolError("argument", `It does not hold tf.Example records. ${ASK_FOR_SCHEMA}`, { file }, { cause });
  const isForeign = (): boolean => !options.allowUnknown && total.unknownBytes > MAX_UNKNOWN_SHARE * total.bytes;

  const results = runPass(
    { ...session, options: { ...options, allowUnknown: true } },
    {
      decoder: compileFeatureRows(),
      goal: { kind: "features" },
      shares: sharesOf(inputs, parseShard()),
      onOpen: (opened) => {
        framing = opened.framing;
      },
    },
  );
  try {
    for await (const [task, { sightings = [], reports }] of results) {
      for (const { counts, block } of reports) {
        addCounts(total, counts);
        if (isForeign()) throw notExamples(task.origins[block].file);
      }
      for (const sighting of sightings) {
        const { name, sequence, kind } = sighting;
        const key = `${Number(sequence)}${name}`;
        const feature = features.get(key) ?? { name, sequence, kinds: [] };
        if (kind && !feature.kinds.some((known) => known.kind === kind)) feature.kinds.push(sighting);
        features.set(key, feature);
      }
      if (features.size > 0 && total.records >= (options.discoverRecords ?? Infinity)) break;
    }
  } catch (error) {
    // Before any feature, a fault is more likely another type's bytes than damage, unless a checksum says otherwise.
    const isDoubtful = error instanceof WirecolError && error.kind === "data" && features.size === 0;
    if (!isDoubtful) throw error;
    if (framing !== "tfrecord" && framing !== undefined) throw notExamples(error.file, error);
    const reason = `${error.reason}\nIt was read as tf.Example. If it is another type: ${ASK_FOR_SCHEMA}`;
    throw new WirecolError("data", reason, error.place);
  }
  if (features.size === 0) {
    const file = inputs.length === 1 ? inputs[0].name : undefined;
    throw new WirecolError("argument", `Found no tf.Example features. ${ASK_FOR_SCHEMA}`, { file });
  }
  return [...features].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, feature]) => feature);
}

/** A feature that never has a kind is a list of bytes that is always null. */
function onlyKind({ name, kinds: [first, second] }: Feature): NonNullable<Sighting["kind"]> {
  if (!second) return first?.kind ?? "bytes_list";
  throw new WirecolError(
    "data",
    `The feature "${name}" has the kind ${second.kind} here and ${first.kind} in ${describePlace(first)}, ` +
      "and a column has one type. Name the other features with -f, or give -s and -m to keep each kind apart.",
    second,
  );
}
