import { create, mergeFromBinary } from "@bufbuild/protobuf";
import { type FileDescriptorProto, FileDescriptorProtoSchema, FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";
import { concatBytes } from "../bytes.ts";
import { InflateCodec } from "../compression/inflate.ts";
import { startsGzip } from "../compression/signatures.ts";
import { WirecolError } from "../errors.ts";
import { WireType } from "../wire/constants.ts";
import type { Budget } from "./budget.ts";
import { modelOf } from "./model.ts";
import type { SchemaFile } from "./schema-file.ts";
import { Action, Walk } from "./walk.ts";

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
    const files = findFiles(bytes, () => budget.spendDeclaration(path)).map((spans) => ({
      proto: readFile(bytes, spans),
      path,
    }));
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

/**
 * For each file, the start and end of each range to parse. Its `source_code_info`, often most of the set, is left out.
 * `count` is called for each value that parsing will allocate, since two bytes of input can cost hundreds in memory.
 */
function findFiles(bytes: Uint8Array, count: () => void): number[][] {
  const files: number[][] = [];
  const isCounted = bytes.length >= COUNTED_FROM_BYTES;
  const visit = ({ field, unknown, number, depth, fieldStart, fieldEnd, start, end }: Walk): Action => {
    if (depth === 0 && field) {
      count();
      files.push([start, end]);
      return Action.READ;
    }
    if (depth === 1 && field && number === SOURCE_CODE_INFO) {
      files[files.length - 1].splice(-1, 0, fieldStart, fieldEnd);
      return Action.SKIP;
    }
    if (isCounted && depth > 0 && (field ? field.repeated || field.message : unknown === "number")) count();
    return field?.message && !isCounted ? Action.SKIP : Action.READ;
  };
  // protobuf-es reads a declared field by its type whatever its tag says, and would lose its place in the bytes.
  const walk = new Walk({ field: visit }, { strictWireTypes: true });
  walk.run(modelOf(null, FileDescriptorSetSchema), bytes);
  const { fault } = walk;
  if (fault) throw new Error(`at byte ${fault.offset}, ${fault.reason[0].toLowerCase()}${fault.reason.slice(1, -1)}`);
  return files;
}

function readFile(bytes: Uint8Array, spans: readonly number[]): FileDescriptorProto {
  const file = create(FileDescriptorProtoSchema);
  for (let index = 0; index < spans.length; index += 2) {
    if (spans[index] === spans[index + 1]) continue;
    // A copy, because unknown fields stay views of the bytes that they were read from.
    mergeFromBinary(FileDescriptorProtoSchema, file, new Uint8Array(bytes.subarray(spans[index], spans[index + 1])));
  }
  if (!file.name) throw new Error("a file in it has no name");
  return file;
}
