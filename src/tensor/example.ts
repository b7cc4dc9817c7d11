import { refuseDetached } from "../bytes.ts";
import { ANYTHING, checkOptions, type Rules } from "../check-options.ts";
import { reportingOutOfMemory } from "../out-of-memory.ts";
import type { Records } from "../records.ts";
import { longestRow, rowsOf } from "./dense.ts";
import { EXAMPLE, type FeatureScope } from "./example-schema.ts";
import {
  type FeatureColumns,
  type FeatureDtype,
  type FeatureRequest,
  FeatureValues,
  type Ragged,
  readFeatures,
  requestsOf,
} from "./features.ts";
import {
  argumentError,
  checkShape,
  type Elements,
  type Scalar,
  shapeText,
  type Tensor,
  toElements,
  zeroElement,
} from "./tensor.ts";

export type DefaultValue = Scalar | Float32Array | BigInt64Array | readonly DefaultValue[];

export interface FeatureSpec {
  readonly dtype: FeatureDtype;
  /**
   * The shape of one record's values, as in `FixedLenFeature`. A first dimension of `null` is padded to the longest
   * in the batch, as in `FixedLenSequenceFeature`. With no shape the result is ragged.
   */
  readonly shape?: readonly (number | null)[];
  /** For a record without the feature: one value for every slot, or one for each. Also the value of padding. */
  readonly defaultValue?: DefaultValue;
}

export type FeatureSpecs = Readonly<Record<string, FeatureSpec>>;

/** `Dense` for a spec with a shape, `Otherwise` for one without, and their union where its type allows both. */
export type ByShape<Spec, Dense, Otherwise> = Spec extends { readonly shape: readonly unknown[] }
  ? Dense
  : "shape" extends keyof Spec
    ? Dense | Otherwise
    : Otherwise;

export type ParsedFeatures<F extends FeatureSpecs> = {
  -readonly [Name in keyof F]: ByShape<F[Name], Tensor<F[Name]["dtype"]>, Ragged<Tensor<F[Name]["dtype"]>>>;
};

export interface ParseExampleOptions<F extends FeatureSpecs = FeatureSpecs> {
  /** Serialized `tensorflow.Example` messages. */
  readonly bytes: Records;
  readonly features: F;
}

const RULES: Rules<ParseExampleOptions> = { bytes: ANYTHING, features: ANYTHING };
const FEATURE_RULES: Rules<FeatureSpec> = { dtype: ANYTHING, shape: ANYTHING, defaultValue: ANYTHING };

/** TensorFlow's `tf.io.parse_example`: a dense or ragged tensor for each named feature. */
export function parseExample<const F extends FeatureSpecs>(options: ParseExampleOptions<F>): ParsedFeatures<F> {
  checkOptions<ParseExampleOptions>("parseExample", options, RULES);
  const features = resolveFeatures(options.features, "features");
  const columns = readFeatures(EXAMPLE, features, options.bytes);
  return reportingOutOfMemory(() => featureTensors(features, columns, { bytes: 0 })) as ParsedFeatures<F>;
}

interface ResolvedFeature extends FeatureRequest<FeatureSpec> {
  /** The number of values in the fixed dimensions. */
  readonly stride: number;
  /** Null where the feature is required. */
  readonly fill: Elements | null;
}

export function resolveFeatures(specs: FeatureSpecs, scope: FeatureScope): ResolvedFeature[] {
  return requestsOf(specs, scope, FEATURE_RULES).map(({ name, spec }) => {
    const { dtype, shape, defaultValue } = spec;
    if (shape === undefined) {
      if (defaultValue !== undefined)
        throw argumentError("A ragged feature takes no defaultValue. Give a shape.", name);
      return { scope, name, spec, stride: 1, fill: null };
    }
    const isPadded = Array.isArray(shape) && shape[0] === null;
    const stride = checkShape((isPadded ? shape.slice(1) : shape) as number[], `The shape of ${name}`);
    if (isPadded && stride === 0) throw argumentError("A padded feature cannot have a dimension of 0.", name);
    if (defaultValue === undefined) return { scope, name, spec, stride, fill: isPadded ? zeroElement(dtype) : null };
    const values = flatten(defaultValue);
    if (values.length !== 1 && (isPadded || values.length !== stride)) {
      throw argumentError(
        `A defaultValue of ${values.length} values does not fit the shape ${shapeText(shape)}.`,
        name,
      );
    }
    return { scope, name, spec, stride, fill: toElements(dtype, values, name) };
  });
}

function flatten(value: DefaultValue): unknown[] {
  if (value instanceof Float32Array || value instanceof BigInt64Array) {
    refuseDetached(value, "A defaultValue");
    return [...value];
  }
  return Array.isArray(value) ? value.flatMap(flatten) : [value];
}

export function featureTensors(
  features: readonly ResolvedFeature[],
  columns: readonly FeatureColumns[],
  budget: { bytes: number },
): Record<string, Tensor | Ragged<Tensor>> {
  return Object.fromEntries(
    features.map((feature, index) => [feature.name, tensorOf(feature, columns[index], budget)]),
  );
}

function tensorOf(
  feature: ResolvedFeature,
  columns: FeatureColumns,
  budget: { bytes: number },
): Tensor | Ragged<Tensor> {
  const values = new FeatureValues(feature, columns, (record) => record);
  const { spec, stride, fill } = feature;
  if (spec.shape === undefined) return values.ragged();
  const { kinds, offsets } = values;
  const isPadded = spec.shape[0] === null;
  const misfit = findMisfit(kinds, offsets, stride, isPadded, fill !== null);
  if (misfit >= 0) {
    const count = offsets[misfit + 1] - offsets[misfit];
    if (kinds[misfit] === 0) throw values.error(misfit, "The feature is absent, and has no defaultValue.");
    throw values.error(misfit, `The feature's ${count} values do not fit the shape ${shapeText(spec.shape)}.`);
  }
  const rows = rowsOf(offsets);
  const shape = [kinds.length, ...spec.shape.map((size) => size ?? longestRow(rows) / stride)];
  return values.dense(rows, shape, fill ?? zeroElement(spec.dtype), budget);
}

function findMisfit(
  kinds: Int32Array,
  offsets: Int32Array,
  stride: number,
  isPadded: boolean,
  mayLack: boolean,
): number {
  for (let record = 0, start = 0; record < kinds.length; record++) {
    const count = offsets[record + 1] - start;
    start += count;
    if (kinds[record] === 0 ? !mayLack : count !== stride && !(isPadded && count % stride === 0)) return record;
  }
  return -1;
}
