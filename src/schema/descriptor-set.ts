import { create, type DescField, type DescMessage, mergeFromBinary, ScalarType } from "@bufbuild/protobuf";
import { type FileDescriptorProto, FileDescriptorProtoSchema } from "@bufbuild/protobuf/wkt";
import { concatBytes } from "../bytes.ts";
import { InflateCodec } from "../compression/inflate.ts";
import { startsGzip } from "../compression/signatures.ts";
import { WirecolError } from "../errors.ts";
import { MAX_DEPTH } from "../limits.ts";
import { FieldCursor, Status, WireType } from "../wire/cursor.ts";
import type { Budget } from "./budget.ts";
import type { SchemaFile } from "./schema-file.ts";

const FILE = 1;
const SOURCE_CODE_INFO = 9;

/** Below this size a set cannot hold enough to strain memory, and counting would only slow the start. */
const COUNTED_FROM_BYTES = 2 ** 19;

/** Tells a descriptor set from .proto text, which may also start with a line feed but has no control characters. */
export function looksLikeDescriptorSet(bytes: Uint8Array): boolean {
  const isControl = (byte: number): boolean => byte < 9 || (byte > 13 && byte < 26);
  if (startsGzip(bytes)) return true;
  return bytes[0] === FILE * 8 + WireType.DELIMITED && bytes.subarray(0, 1024).some(isControl);
}

/** The files of a serialised FileDescriptorSet, plain or gzipped. */
export function readDescriptorSet(input: Uint8Array, budget: Budget, path?: string): SchemaFile[] {
  try {
    const bytes = startsGzip(input) ? gunzip(input, budget, path) : input;
    budget.spendBytes(bytes.length, path);
    const count = bytes.length < COUNTED_FROM_BYTES ? undefined : (): void => budget.spendDeclaration(path);
    const files: SchemaFile[] = [];
    for (const cursor = new FieldCursor(bytes); nextField(cursor); ) {
      if (cursor.id !== FILE) continue;
      if (cursor.wireType !== WireType.DELIMITED) throw new Error("its first field is not a file");
      budget.spendDeclaration(path);
      files.push({ proto: readFile(bytes.subarray(cursor.start, cursor.start + cursor.length), count), path });
    }
    if (files.length === 0) throw new Error("it holds no file");
    return files;
  } catch (cause) {
    if (cause instanceof WirecolError) throw cause;
    const reason = `This is not a descriptor set, or it is damaged: ${(cause as Error).message}. Make one with protoc --include_imports -o.`;
    throw new WirecolError("schema", reason, { file: path }, { cause });
  }
}

function gunzip(input: Uint8Array, budget: Budget, path: string | undefined): Uint8Array {
  const codec = new InflateCodec("gzip");
  const chunks: Uint8Array[] = [];
  let size = 0;
  for (const chunk of codec.push(input)) {
    size += chunk.length;
    budget.checkBytes(size, path);
    chunks.push(chunk.slice());
  }
  codec.finish();
  return concatBytes(chunks);
}

function nextField(cursor: FieldCursor): boolean {
  const status = cursor.parseField();
  if (status === Status.ERROR) throw new Error("a field is malformed or cut short");
  return status === Status.OK;
}

/** Reads around the comments and positions, which are most of a set that has them. */
function readFile(bytes: Uint8Array, count: (() => void) | undefined): FileDescriptorProto {
  const file = create(FileDescriptorProtoSchema);
  const read = (start: number, end: number): void => {
    // A copy, because unknown fields stay views of the bytes that they were read from.
    const part = new Uint8Array(bytes.subarray(start, end));
    if (count) countMessages(FileDescriptorProtoSchema, part, 0, part.length, 0, count);
    mergeFromBinary(FileDescriptorProtoSchema, file, part);
  };
  let unread = 0;
  let fieldStart = 0;
  for (const cursor = new FieldCursor(bytes); nextField(cursor); fieldStart = cursor.position) {
    declaredField(FileDescriptorProtoSchema, cursor);
    if (cursor.id !== SOURCE_CODE_INFO) continue;
    if (fieldStart > unread) read(unread, fieldStart);
    unread = cursor.position;
  }
  read(unread, bytes.length);
  if (!file.name) throw new Error("a file in it has no name");
  return file;
}

/** protobuf-es reads a declared field by its type whatever its tag says, and would lose its place in the bytes. */
function declaredField(type: DescMessage, { id, wireType }: FieldCursor): DescField | undefined {
  const field = type.fields.find(({ number }) => number === id);
  if (!field) return undefined;
  const { message, scalar, fieldKind } = field;
  const isDelimited = message !== undefined || scalar === ScalarType.STRING || scalar === ScalarType.BYTES;
  const single = isDelimited ? WireType.DELIMITED : scalar === ScalarType.DOUBLE ? WireType.FIXED64 : WireType.VARINT;
  if (wireType === single || (fieldKind === "list" && wireType === WireType.DELIMITED)) return field;
  throw new Error(`${field} has the wrong wire type`);
}

/** Counts what will become an object before any is made: two bytes of input can cost hundreds in memory. */
function countMessages(
  type: DescMessage,
  bytes: Uint8Array,
  start: number,
  end: number,
  depth: number,
  count: () => void,
): void {
  for (const cursor = new FieldCursor(bytes, start, end); depth < MAX_DEPTH && nextField(cursor); ) {
    const field = declaredField(type, cursor);
    if (field?.fieldKind !== "scalar" && field?.fieldKind !== "enum") count();
    if (!field?.message) continue;
    countMessages(field.message, bytes, cursor.start, cursor.start + cursor.length, depth + 1, count);
  }
}
