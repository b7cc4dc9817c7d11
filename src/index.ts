export { Batch, type BatchData, type RecordError } from "./columns/batch.ts";
export type { Row, Value } from "./columns/rows.ts";
export type { Column, DataType, Field, Values } from "./columns/types.ts";
export { compile } from "./decoder/compile.ts";
export type { CompileOptions, Decoder, OnError } from "./decoder/types.ts";
export { type ErrorKind, type ErrorPlace, WirecolError } from "./errors.ts";
export type { PackedRecords, Records } from "./records.ts";
export { Schema } from "./schema/schema.ts";
export { decodeStream } from "./stream/decode-stream.ts";
