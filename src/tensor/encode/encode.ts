import { refuseDetached } from "../../bytes.ts";
import { ANYTHING, checkOptions, type Rules } from "../../check-options.ts";
import { reportingOutOfMemory } from "../../out-of-memory.ts";
import type { DeclaredField } from "../../schema/model.ts";
import { checkPerField, SELECTION_RULES, type SelectionOptions, select } from "../selection.ts";
import { argumentError, checkShape, shapeText } from "../tensor.ts";
import { checkTensor, fieldTensorOf, type InputTensor } from "./field-tensor.ts";
import { writeRecords } from "./records.ts";

export interface EncodeProtoOptions extends SelectionOptions {
  /** `[...shape, number of fields]`: how many values to write from each row of each tensor. */
  readonly sizes: { readonly dtype?: "int32"; readonly shape: readonly number[]; readonly data: Int32Array };
  /** `[...shape, width]` for each field. */
  readonly values: readonly InputTensor[];
}

export interface EncodedProto {
  shape: number[];
  /** One record each, in row-major order. They are views, and neighbours share a buffer. */
  bytes: Uint8Array[];
}

/** Callers spread the options and the result of `decodeProto` into this call. These then come along, with no effect. */
type FromDecoding = Partial<Record<"outputTypes" | "maxCounts" | "missingValues" | "truncated", unknown>>;

const RULES: Rules<EncodeProtoOptions & FromDecoding> = {
  ...SELECTION_RULES,
  sizes: ANYTHING,
  values: ANYTHING,
  outputTypes: ANYTHING,
  maxCounts: ANYTHING,
  missingValues: ANYTHING,
  truncated: ANYTHING,
};

/** TensorFlow's `EncodeProto`, the inverse of `decodeProto`. */
export function encodeProto(options: EncodeProtoOptions): EncodedProto {
  checkOptions("encodeProto", options, RULES);
  return reportingOutOfMemory(() => encodeTensors(options));
}

function encodeTensors(options: EncodeProtoOptions): EncodedProto {
  const selection = select(options);
  const { fields } = selection;
  const { sizes, values } = options;
  checkPerField(values, "values", selection);
  if (!(sizes?.data instanceof Int32Array)) throw argumentError("sizes must be a tensor whose data is an Int32Array.");
  refuseDetached(sizes.data, "The data of sizes");
  if (checkShape(sizes.shape, "The shape of sizes") !== sizes.data.length || sizes.shape.at(-1) !== fields.length) {
    const given = `${sizes.data.length} elements and the shape ${shapeText(sizes.shape)}`;
    throw argumentError(`sizes must be full, with a last dimension of ${fields.length}. It has ${given}.`);
  }
  const shape = sizes.shape.slice(0, -1);
  const count = checkShape(shape, "The shape of sizes");
  for (const [index, field] of fields.entries()) checkTensor(field, values[index], shape);
  checkSizes(sizes.data, fields, values);
  const inputs = fields.map((field, index) =>
    fieldTensorOf(field, values[index], index, (record) => sizes.data[record * fields.length + index]),
  );
  inputs.sort((a, b) => a.field.number - b.field.number);
  return { shape, bytes: writeRecords(inputs, sizes.data, count) };
}

function checkSizes(sizes: Int32Array, fields: readonly DeclaredField[], values: readonly InputTensor[]): void {
  const widths = Int32Array.from(values, ({ shape }) => Math.min(shape[shape.length - 1], 2 ** 31 - 1));
  for (let at = 0, record = 0; at < sizes.length; record++) {
    for (let index = 0; index < widths.length; index++) {
      const size = sizes[at++];
      if (size >= 0 && size <= widths[index]) continue;
      const reason = `The size in record ${record} is ${size}, but must be from 0 to the width, ${widths[index]}.`;
      throw argumentError(reason, fields[index].name);
    }
  }
}
