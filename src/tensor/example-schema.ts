/** The types of tf.Example and tf.SequenceExample, and the paths to their features. */
import { Schema } from "../schema/schema.ts";

export const EXAMPLE = "tensorflow.Example";
export const SEQUENCE_EXAMPLE = "tensorflow.SequenceExample";

/** The members of `Feature.kind`, in the order of their field numbers from 1. */
export const FEATURE_KINDS = ["bytes_list", "float_list", "int64_list"] as const;
export type FeatureKind = (typeof FEATURE_KINDS)[number];

/** An Example's features, a SequenceExample's context, or its feature lists. */
export type FeatureScope = "features" | "context" | "feature_lists";

const FILE = "tensorflow/example.proto";
const HEADER = 'syntax = "proto3"; package tensorflow;';

const RECORD_FIELDS = {
  [EXAMPLE]: "Features features = 1;",
  [SEQUENCE_EXAMPLE]: "Features context = 1; FeatureLists feature_lists = 2;",
};
export type ExampleType = keyof typeof RECORD_FIELDS;

const PARTS = `
message Features { map<string, Feature> feature = 1; }
message FeatureLists { map<string, FeatureList> feature_list = 1; }
message FeatureList { repeated Feature feature = 1; }
message Feature { oneof kind { BytesList bytes_list = 1; FloatList float_list = 2; Int64List int64_list = 3; } }
message BytesList { repeated bytes value = 1; }
message FloatList { repeated float value = 1; }
message Int64List { repeated int64 value = 1; }
`;

const declare = (type: ExampleType, nested: string = ""): string =>
  `message ${type.split(".")[1]} { ${RECORD_FIELDS[type]} ${nested} }`;

let schema: Schema | undefined;

export function exampleSchema(): Schema {
  schema ??= Schema.fromProto({ [FILE]: HEADER + declare(EXAMPLE) + declare(SEQUENCE_EXAMPLE) + PARTS });
  return schema;
}

/** The built-in type that has this full or short name. */
export function exampleTypeNamed(name: string): ExampleType | undefined {
  return ([EXAMPLE, SEQUENCE_EXAMPLE] as const).find((type) => `.${type}`.endsWith(`.${name}`) || name === `.${type}`);
}

/** A schema with a built-in type added, if `name` is that of one and of none of the schema's own. */
export function withExampleType(own: Schema, name: string): Schema {
  const type = exampleTypeNamed(name);
  if (!type || own.registry.get(type)) return own;
  const names = new Set([...own.messages().map(({ typeName }) => typeName), ...own.unusableMessages()]);
  if ([...names].some((full) => `.${full}`.endsWith(`.${name}`) || full === type)) return own;
  const builtIn = exampleSchema();
  const clashes =
    own.registry.getFile(FILE) ||
    builtIn.messages().some(({ typeName }) => own.registry.get(typeName) || names.has(typeName));
  // Nested, the parts keep clear of the schema's own copies, whatever those hold.
  const added = clashes ? Schema.fromProto({ [`wirecol/${type}.proto`]: HEADER + declare(type, PARTS) }) : builtIn;
  return Schema.fromDescriptorSet([own.toDescriptorSet(), added.toDescriptorSet()]);
}

/**
 * The path to a feature's values, which is null unless it has that kind, or with `"kind"` to the kind that it has.
 * In `feature_lists` either is a list, with an entry for each step. The caller adds `as` to name the column.
 */
export function featurePath(name: string, part: FeatureKind | "kind", scope: FeatureScope = "features"): string {
  const key = `[${JSON.stringify(name)}]`;
  const feature = scope === "feature_lists" ? `${scope}.feature_list${key}.feature` : `${scope}.feature${key}`;
  return part === "kind" ? `${feature}.kind` : `${feature}.${part}.value`;
}
