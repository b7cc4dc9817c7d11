/** Short ways to write a schema and decode a few records, for tests by example. */
import { compile } from "../../../src/decoder/compile.ts";
import type { CompileOptions } from "../../../src/decoder/types.ts";
import { Schema } from "../../../src/schema/schema.ts";
import { type Bytes, hex, join } from "../../support/wire.ts";
import { rowsOf } from "./cells.ts";

const IMPORTS = ["any", "duration", "empty", "struct", "timestamp", "wrappers"]
  .map((name) => `import "google/protobuf/${name}.proto";`)
  .join(" ");

export const proto2 = (text: string) => Schema.fromProto(`syntax = "proto2"; ${IMPORTS} ${text}`);
export const proto3 = (text: string) => Schema.fromProto(`syntax = "proto3"; ${IMPORTS} ${text}`);

/** A record, in hexadecimal or as a list of fields. */
type Given = string | readonly Bytes[];

export const bytesOf = (given: Given) => (typeof given === "string" ? hex(given) : join(given));

/** Decodes records of the type M. */
export function decode(schema: Schema, options: Partial<CompileOptions>, ...records: Given[]) {
  const batch = compile({ schema, message: "M", ...options }).decode(records.map(bytesOf));
  // For its checks of the buffers.
  rowsOf(batch);
  return batch;
}

/** The value of one path in each record. */
export function valuesAt(schema: Schema, path: string, ...records: Given[]) {
  return decode(schema, { fields: [path] }, ...records)
    .toRows()
    .map((row) => row[path]);
}
