import { compile } from "../../src/decoder/compile.ts";
import { decodeStream } from "../../src/pipeline/decode-stream.ts";
import { Schema } from "../../src/schema/schema.ts";
import { collect } from "../support/lists.ts";

export const schema = Schema.fromProto(`
  syntax = "proto3";
  message Record { int32 id = 1; string text = 2; Inner inner = 3; }
  message Inner { int32 x = 1; }
  message Log { repeated Record records = 1; string source = 2; bytes blob = 3; Inner head = 4; }
  message Other { fixed64 stamp = 1; double value = 2; }
  message Outer { map<string, int32> m = 1; message Nested { int32 id = 1; } }
`);

export const decoderOf = (message, options = {}) => compile({ schema, message, ...options });
export const batchesOf = (...args) => collect(decodeStream(...args));
export const rowsOf = async (...args) => (await batchesOf(...args)).flatMap((batch) => batch.toRows());
export const idsOf = async (...args) => (await rowsOf(...args)).map((row) => row.id);
export const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);
