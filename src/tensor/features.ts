/** What `parseExample` and `parseSequenceExample` share: the decoder, and the checks on a feature's columns. */
import { checkOptions, type Rules } from "../check-options.ts";
import type { Column } from "../columns/types.ts";
import { compile } from "../decoder/compile.ts";
import type { Decoder } from "../decoder/types.ts";
import { WirecolError } from "../errors.ts";
import { MAX_COLUMNS } from "../limits.ts";
import type { Records } from "../records.ts";
import { elementsOf, paddedSize, padRows } from "./dense.ts";
import { exampleSchema, FEATURE_KINDS, type FeatureKind, type FeatureScope, featurePath } from "./example-schema.ts";
import type { Rows } from "./padding.ts";
import { RecentCache } from "./recent-cache.ts";
import { argumentError, checkResultSize, type Elements, type Tensor, withShape } from "./tensor.ts";

const KINDS = { string: "bytes_list", float32: "float_list", int64: "int64_list" } as const satisfies Record<
  string,
  FeatureKind
>;

export type FeatureDtype = keyof typeof KINDS;

/** Rows of different lengths, as in `tf.RaggedTensor`: row `i` is `values` from `rowSplits[i]` up to the next split. */
export interface Ragged<Values> {
  values: Values;
  rowSplits: Int32Array;
}

export interface FeatureRequest<Spec extends { readonly dtype: FeatureDtype } = { readonly dtype: FeatureDtype }> {
  readonly scope: FeatureScope;
  readonly name: string;
  readonly spec: Spec;
}

/** The lists of values and their kinds: one of each for a record, or under `feature_lists` a list of them. */
export interface FeatureColumns {
  readonly lists: Column;
  readonly kinds: Column;
}

export function requestsOf<Spec extends { readonly dtype: FeatureDtype }>(
  specs: Readonly<Record<string, Spec>>,
  scope: FeatureScope,
  rules: Rules<Spec>,
): FeatureRequest<Spec>[] {
  if (typeof specs !== "object" || specs === null || Symbol.iterator in specs) {
    throw argumentError('Features are given as an object, such as { age: { dtype: "int64", shape: [] } }.');
  }
  return Object.entries(specs).map(([name, spec]) => {
    if (!Object.hasOwn(KINDS, spec?.dtype)) throw argumentError('dtype must be "float32", "int64" or "string".', name);
    checkOptions(`The feature ${JSON.stringify(name)}`, spec, rules);
    return { scope, name, spec };
  });
}

/** Each takes two columns. */
const MAX_FEATURES = MAX_COLUMNS / 2;
const decoders = new RecentCache<Decoder>();

export function readFeatures(message: string, requests: readonly FeatureRequest[], records: Records): FeatureColumns[] {
  if (requests.length === 0) throw argumentError("Name at least one feature.");
  if (requests.length > MAX_FEATURES) {
    throw new WirecolError("limit", `${requests.length} features were asked for, and the limit is ${MAX_FEATURES}.`);
  }
  const key = JSON.stringify([message, requests.map(({ scope, name, spec }) => [scope, name, spec.dtype])]);
  const decoder = decoders.get(key, () => {
    const fields = requests.flatMap(({ scope, name, spec }, index) => [
      `${featurePath(name, KINDS[spec.dtype], scope)} as lists${index}`,
      `${featurePath(name, "kind", scope)} as kinds${index}`,
    ]);
    return compile({ schema: exampleSchema(), message, fields });
  });
  const { columns } = decoder.decode(records);
  return requests.map((_, index) => ({ lists: columns[2 * index], kinds: columns[2 * index + 1] }));
}

/** Checks one feature's lists and makes its tensors. */
export class FeatureValues {
  /** For each list, the field number of its kind, or 0. */
  readonly kinds: Int32Array;
  readonly offsets: Int32Array;
  readonly elements: Elements;
  readonly #name: string;
  readonly #recordOf: (list: number) => number;

  constructor({ name, spec }: FeatureRequest, { lists, kinds }: FeatureColumns, recordOf: (list: number) => number) {
    this.kinds = kinds.values as Int32Array;
    this.offsets = lists.offsets as Int32Array;
    this.elements = elementsOf(lists.children[0], spec.dtype);
    this.#name = name;
    this.#recordOf = recordOf;
    const wanted = KINDS[spec.dtype];
    const wrong = findOther(this.kinds, FEATURE_KINDS.indexOf(wanted) + 1);
    if (wrong < 0) return;
    const found = FEATURE_KINDS[this.kinds[wrong] - 1];
    throw this.error(wrong, `The feature holds ${found}, but the dtype ${spec.dtype} needs ${wanted}.`);
  }

  error(list: number, reason: string): WirecolError {
    return new WirecolError("data", reason, { record: this.#recordOf(list), path: this.#name });
  }

  ragged(): Ragged<Tensor> {
    // The offsets of features that no record has may be one shared buffer.
    const count = this.offsets[this.offsets.length - 1];
    return { values: withShape(this.elements, [count]), rowSplits: count > 0 ? this.offsets : this.offsets.slice() };
  }

  /** `budget` counts the bytes of all the dense tensors of one call. */
  dense(rows: Rows, shape: number[], fill: Elements, budget: { bytes: number }): Tensor {
    const width = shape.slice(1).reduce((product, size) => product * size, 1);
    budget.bytes += paddedSize(this.elements, rows, width, fill);
    checkResultSize(budget.bytes, this.#name, "Leave out the shape to get it ragged, or parse fewer records.");
    return withShape(padRows(this.elements, rows, width, fill), shape);
  }
}

function findOther(kinds: Int32Array, kind: number): number {
  for (let index = 0; index < kinds.length; index++) if (kinds[index] !== kind && kinds[index] !== 0) return index;
  return -1;
}
