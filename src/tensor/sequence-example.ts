import { ANYTHING, BOOLEAN, checkOptions, type Rules } from "../check-options.ts";
import { getBit } from "../columns/bitmap.ts";
import { WirecolError } from "../errors.ts";
import { reportingOutOfMemory } from "../out-of-memory.ts";
import type { Records } from "../records.ts";
import { longestRow, rowsOf } from "./dense.ts";
import { type ByShape, type FeatureSpecs, featureTensors, type ParsedFeatures, resolveFeatures } from "./example.ts";
import { SEQUENCE_EXAMPLE } from "./example-schema.ts";
import {
  type FeatureColumns,
  type FeatureDtype,
  type FeatureRequest,
  FeatureValues,
  type Ragged,
  readFeatures,
  requestsOf,
} from "./features.ts";
import { checkShape, shapeText, type Tensor, zeroElement } from "./tensor.ts";

export interface FeatureListSpec {
  readonly dtype: FeatureDtype;
  /** The shape of one step's values; steps are padded with zeros. With no shape the result is ragged twice. */
  readonly shape?: readonly number[];
  /** With a shape: whether an absent list counts as one of no steps. Default: false, a data error. */
  readonly allowMissing?: boolean;
}

export type FeatureListSpecs = Readonly<Record<string, FeatureListSpec>>;

export interface ParseSequenceExampleOptions<
  C extends FeatureSpecs = FeatureSpecs,
  L extends FeatureListSpecs = FeatureListSpecs,
> {
  /** Serialized `tensorflow.SequenceExample` messages. */
  readonly bytes: Records;
  readonly context?: C;
  readonly featureLists?: L;
}

export interface ParsedSequenceExample<C extends FeatureSpecs, L extends FeatureListSpecs> {
  context: ParsedFeatures<C>;
  featureLists: {
    -readonly [Name in keyof L]: ByShape<L[Name], Tensor<L[Name]["dtype"]>, Ragged<Ragged<Tensor<L[Name]["dtype"]>>>>;
  };
  /** For each feature list, the number of steps in each record. */
  lengths: { -readonly [Name in keyof L]: Tensor<"int32"> };
}

const RULES: Rules<ParseSequenceExampleOptions> = { bytes: ANYTHING, context: ANYTHING, featureLists: ANYTHING };
const LIST_RULES: Rules<FeatureListSpec> = { dtype: ANYTHING, shape: ANYTHING, allowMissing: BOOLEAN };

/** TensorFlow's `tf.io.parse_sequence_example`. */
export function parseSequenceExample<const C extends FeatureSpecs, const L extends FeatureListSpecs>(
  options: ParseSequenceExampleOptions<C, L>,
): ParsedSequenceExample<C, L> {
  checkOptions<ParseSequenceExampleOptions>("parseSequenceExample", options, RULES);
  const features = resolveFeatures(options.context ?? {}, "context");
  const lists = requestsOf<FeatureListSpec>(options.featureLists ?? {}, "feature_lists", LIST_RULES);
  const strides = lists.map(({ name, spec }) =>
    spec.shape === undefined ? 1 : checkShape(spec.shape, `The shape of ${name}`),
  );
  const columns = readFeatures(SEQUENCE_EXAMPLE, [...features, ...lists], options.bytes);
  const listColumns = columns.slice(features.length);
  const budget = { bytes: 0 };
  return reportingOutOfMemory(() => ({
    context: featureTensors(features, columns, budget),
    featureLists: Object.fromEntries(
      lists.map((list, index) => [list.name, tensorOf(list, strides[index], listColumns[index], budget)]),
    ),
    lengths: Object.fromEntries(lists.map(({ name }, index) => [name, lengthsOf(listColumns[index])])),
  })) as ParsedSequenceExample<C, L>;
}

function lengthsOf({ lists }: FeatureColumns): Tensor<"int32"> {
  const { starts, ends } = rowsOf(lists.offsets as Int32Array);
  return { dtype: "int32", shape: [lists.length], data: ends.map((end, record) => end - starts[record]) };
}

function tensorOf(
  request: FeatureRequest<FeatureListSpec>,
  stride: number,
  { lists, kinds }: FeatureColumns,
  budget: { bytes: number },
): Tensor | Ragged<Ragged<Tensor>> {
  const { dtype, shape, allowMissing } = request.spec;
  const steps = lists.offsets as Int32Array;
  const recordOf = (step: number): number => steps.findIndex((start) => start > step) - 1;
  const values = new FeatureValues(request, { lists: lists.children[0], kinds: kinds.children[0] }, recordOf);
  if (shape === undefined) return { values: values.ragged(), rowSplits: steps.slice() };
  for (let record = 0; !allowMissing && record < lists.length; record++) {
    if (getBit(lists.validity as Uint8Array, record)) continue;
    throw new WirecolError("data", "The feature list is absent, and allowMissing is not set.", {
      record,
      path: request.name,
    });
  }
  const { offsets } = values;
  for (let step = 0; step + 1 < offsets.length; step++) {
    const count = offsets[step + 1] - offsets[step];
    if (count === stride) continue;
    const place = step - steps[recordOf(step)];
    throw values.error(step, `The ${count} values of step ${place} do not fit the shape ${shapeText(shape)}.`);
  }
  const rows = rowsOf(steps.map((step) => offsets[step]));
  return values.dense(rows, [lists.length, longestRow(rowsOf(steps)), ...shape], zeroElement(dtype), budget);
}
