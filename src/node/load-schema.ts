import { ZstdCodec } from "../compression/zstd.ts";
import type { Schema } from "../schema/schema.ts";
import { buildSchema } from "./schema-loader.ts";
import { findSources, type LoadSchemaOptions } from "./schema-sources.ts";

/** Loads .proto files, folders of them and descriptor sets, in any mix, with the files that they import. */
export function loadSchema(paths: string | readonly string[], options: LoadSchemaOptions = {}): Schema {
  return buildSchema(findSources(paths, options), options, () => new ZstdCodec());
}
