import { createFileRegistry, createRegistry, type FileRegistry, type Registry } from "@bufbuild/protobuf";
import {
  file_google_protobuf_any,
  file_google_protobuf_api,
  file_google_protobuf_compiler_plugin,
  file_google_protobuf_cpp_features,
  file_google_protobuf_descriptor,
  file_google_protobuf_duration,
  file_google_protobuf_empty,
  file_google_protobuf_field_mask,
  file_google_protobuf_go_features,
  file_google_protobuf_java_features,
  file_google_protobuf_source_context,
  file_google_protobuf_struct,
  file_google_protobuf_timestamp,
  file_google_protobuf_type,
  file_google_protobuf_wrappers,
} from "@bufbuild/protobuf/wkt";
import { file_google_protobuf_c_sharp_features } from "@bufbuild/protobuf/wkt/google/protobuf/c_sharp_features_pb.js";
import { file_google_protobuf_cpp_file_options } from "@bufbuild/protobuf/wkt/google/protobuf/cpp_file_options_pb.js";
import { file_google_protobuf_cpp_options } from "@bufbuild/protobuf/wkt/google/protobuf/cpp_options_pb.js";
import { file_google_protobuf_json_enumvalue_options } from "@bufbuild/protobuf/wkt/google/protobuf/json_enumvalue_options_pb.js";
import { file_google_protobuf_json_options } from "@bufbuild/protobuf/wkt/google/protobuf/json_options_pb.js";
import type { SchemaFile } from "./schema-file.ts";

const TYPE_FILES = [
  file_google_protobuf_any,
  file_google_protobuf_api,
  file_google_protobuf_compiler_plugin,
  file_google_protobuf_descriptor,
  file_google_protobuf_duration,
  file_google_protobuf_empty,
  file_google_protobuf_field_mask,
  file_google_protobuf_source_context,
  file_google_protobuf_struct,
  file_google_protobuf_timestamp,
  file_google_protobuf_type,
  file_google_protobuf_wrappers,
];

/** These extend descriptor.proto, so they join a schema only when it imports them. */
const OPTION_FILES = [
  file_google_protobuf_c_sharp_features,
  file_google_protobuf_cpp_features,
  file_google_protobuf_cpp_file_options,
  file_google_protobuf_cpp_options,
  file_google_protobuf_go_features,
  file_google_protobuf_java_features,
  file_google_protobuf_json_enumvalue_options,
  file_google_protobuf_json_options,
];

/** The files that come with protoc, by the name that imports them. */
export const WELL_KNOWN_FILES: ReadonlyMap<string, SchemaFile> = new Map(
  [...TYPE_FILES, ...OPTION_FILES].map(({ proto }) => [proto.name, { proto }]),
);

/** The custom options that come with protoc. */
export function wellKnownOptions(): Registry {
  return createRegistry(...OPTION_FILES);
}

/** Adds the well-known types to a registry. Where it has its own version of one, that stays. */
export function withWellKnownTypes(registry: FileRegistry): FileRegistry {
  return createFileRegistry({ ...registry, files: TYPE_FILES } as FileRegistry, registry);
}
