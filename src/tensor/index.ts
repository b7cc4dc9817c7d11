export { type ErrorKind, WirecolError } from "../errors.ts";
export {
  type InferredShapes,
  type InferShapesOptions,
  inferShapes,
  type MissingValue,
  type PartialShape,
} from "./attributes.ts";
export { type DecodedProto, type DecodeProtoOptions, decodeProto } from "./decode.ts";
export { type Dtype, isCompatibleType } from "./dtypes.ts";
export { type EncodedProto, type EncodeProtoOptions, encodeProto } from "./encode/encode.ts";
export type { InputTensor } from "./encode/field-tensor.ts";
export { type FeatureSpec, type ParseExampleOptions, parseExample } from "./example.ts";
export type { Ragged } from "./features.ts";
export { type FeatureListSpec, type ParseSequenceExampleOptions, parseSequenceExample } from "./sequence-example.ts";
export { type DescriptorSource, registerTypes } from "./sources.ts";
export type { Tensor } from "./tensor.ts";
