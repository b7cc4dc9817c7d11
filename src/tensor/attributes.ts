/** The attributes of `decodeProto`, checked, and the shapes that follow from them. */

import { ANYTHING, BOOLEAN, checkOptions, oneOf, type Rules } from "../check-options.ts";
import { declaredDefault } from "../schema/fields.ts";
import type { DeclaredField } from "../schema/model.ts";
import { checkDtype, type Dtype } from "./dtypes.ts";
import { checkPerField, SELECTION_RULES, type Selection, type SelectionOptions, select } from "./selection.ts";
import { argumentError, type Elements, isDimension, type Scalar, toElements } from "./tensor.ts";

/** What an empty slot holds in place of the declared default, or that a record without the field is a data error. */
export type MissingValue = { readonly value: Scalar } | { readonly error: true };

export interface DecodeAttributes<T extends readonly Dtype[] = readonly Dtype[]> extends SelectionOptions {
  readonly outputTypes: T;
  /** Default: `"binary"`. */
  readonly messageFormat?: "binary" | "text";
  /** Parses each message in full and writes it out again first. Default: false. */
  readonly sanitize?: boolean;
  /** For each repeated field, its tensor's last dimension, or null for the longest row. Longer rows are cut. */
  readonly maxCounts?: readonly (number | null | undefined)[] | null;
  /** For each field; null for its declared default. */
  readonly missingValues?: readonly (MissingValue | null | undefined)[] | null;
}

/** These and the shape are all that `inferShapes` takes. */
export const ATTRIBUTE_RULES: Rules<InferShapesOptions> = {
  ...SELECTION_RULES,
  outputTypes: ANYTHING,
  messageFormat: oneOf(["binary", "text"]),
  sanitize: BOOLEAN,
  maxCounts: ANYTHING,
  missingValues: ANYTHING,
  shape: ANYTHING,
};

/** One tensor to make. */
export interface Output {
  readonly field: DeclaredField;
  readonly dtype: Dtype;
  /** The last dimension, unless it depends on the data. */
  readonly width: number | null;
  readonly fill: Elements;
  readonly required: boolean;
}

export function resolveAttributes(attributes: DecodeAttributes): { selection: Selection; outputs: Output[] } {
  const { outputTypes, maxCounts, missingValues } = attributes;
  const selection = select(attributes);
  checkPerField(outputTypes, "outputTypes", selection);
  if (maxCounts != null) checkPerField(maxCounts, "maxCounts", selection);
  if (missingValues != null) checkPerField(missingValues, "missingValues", selection);
  const outputs = selection.fields.map((field, index): Output => {
    const dtype = outputTypes[index];
    checkDtype(field, dtype);
    const missing = missingValues?.[index];
    const required = missing != null && isRequired(field, missing);
    const fill =
      missing != null && "value" in missing
        ? toElements(dtype, [missing.value], field.name)
        : defaultFill(field, dtype);
    return { field, dtype, width: widthOf(field, maxCounts?.[index]), fill, required };
  });
  return { selection, outputs };
}

function widthOf({ repeated, name }: DeclaredField, maxCount: number | null | undefined): number | null {
  if (maxCount == null) return repeated ? null : 1;
  if (!isDimension(maxCount) || maxCount < 1)
    throw argumentError("A max count must be an integer from 1, or null.", name);
  if (!repeated && maxCount > 1)
    throw argumentError("A singular field has one slot. Give null for its max count.", name);
  return maxCount;
}

function isRequired({ implicit, name }: DeclaredField, missing: MissingValue): boolean {
  const keys = typeof missing === "object" ? Object.keys(missing).join() : "";
  if (keys === "value") return false;
  if (keys !== "error" || (missing as { error: unknown }).error !== true) {
    throw argumentError("A missing value must be null, { value } or { error: true }.", name);
  }
  if (implicit) throw argumentError("{ error: true } needs a field with presence; here absent only means zero.", name);
  return true;
}

const defaultFills = new WeakMap<DeclaredField, Partial<Record<Dtype, Elements>>>();

function defaultFill(field: DeclaredField, dtype: Dtype): Elements {
  let fills = defaultFills.get(field);
  if (!fills) {
    fills = {};
    defaultFills.set(field, fills);
  }
  fills[dtype] ??= toElements(
    dtype,
    [declaredDefault(field.desc) ?? (dtype === "string" ? "" : (field.enum?.first ?? 0))],
    field.name,
  );
  return fills[dtype];
}

/** `null` stands for an unknown dimension, or in place of the array for an unknown rank. */
export type PartialShape = (number | null)[] | null;

export interface InferShapesOptions extends DecodeAttributes {
  readonly shape: readonly (number | null)[] | null;
}

export interface InferredShapes {
  sizes: PartialShape;
  values: PartialShape[];
}

/** The shapes that `decodeProto` would return, with no data. It refuses the attributes that `decodeProto` refuses. */
export function inferShapes(options: InferShapesOptions): InferredShapes {
  checkOptions("inferShapes", options, ATTRIBUTE_RULES);
  const { outputs } = resolveAttributes(options);
  const { shape } = options;
  if (shape === null) return { sizes: null, values: outputs.map(() => null) };
  if (!Array.isArray(shape) || !shape.every((size) => size === null || isDimension(size))) {
    throw argumentError("shape must be null, or an array of dimensions, each null or an integer from 0.");
  }
  return { sizes: [...shape, outputs.length], values: outputs.map(({ width }) => [...shape, width]) };
}
