import { create, mergeFromBinary } from "@bufbuild/protobuf";
import { type FileDescriptorProto, FileDescriptorProtoSchema, FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";
import { concatBytes } from "../bytes.ts";
import type { Codec } from "../compression/codec.ts";
import { InflateCodec } from "../compression/inflate.ts";
import { startsGzip, startsZstd } from "../compression/signatures.ts";
import { WirecolError } from "../errors.ts";
import { WireType } from "../wire/constants.ts";
import type { Budget } from "./budget.ts";
import { readJsonFiles, startsJsonObject } from "./descriptor-json.ts";
import { modelOf } from "./model.ts";
import type { SchemaFile } from "./schema-file.ts";
import { Action, Walk } from "./walk.ts";

const FILE = 1;
const SOURCE_CODE_INFO = 9;

/** Below this size a set cannot hold enough to strain memory, and counting would only slow the start. */
const COUNTED_FROM_BYTES = 2 ** 19;

/** Makes a codec for zstd, which is too large to be loaded with every schema. */
export type ZstdMaker = () => Codec;

/** Loads zstd if one of these sets needs it. */
export async function zstdFor(sets: readonly Uint8Array[]): Promise<ZstdMaker | undefined> {
  if (!sets.some((set) => startsZstd(set))) return undefined;
  const { ZstdCodec } = await import("../compression/zstd.ts");
  return () => new ZstdCodec();
}

/** Tells a descriptor set from .proto text. */
export function looksLikeDescriptorSet(bytes: Uint8Array): boolean {
  return startsGzip(bytes) || startsZstd(bytes) || startsBinarySet(bytes) || startsJsonObject(bytes);
}

/** Text may also start with a line feed, but has no control characters. */
function startsBinarySet(bytes: Uint8Array): boolean {
  const isControl = (byte: number): boolean => byte < 9 || (byte > 13 && byte < 26);
  return bytes[0] === FILE * 8 + WireType.DELIMITED && bytes.subarray(0, 1024).some(isControl);
}

/** The files of a FileDescriptorSet or a buf image: binary or JSON, and plain or compressed. */
export function readDescriptorSet(input: Uint8Array, budget: Budget, zstd?: ZstdMaker, path?: string): SchemaFile[] {
  try {
    const codec = codecFor(input, zstd);
    const bytes = codec ? expand(input, codec, budget, path) : input;
    budget.spendBytes(bytes.length, path);
    const count = (): void => budget.spendDeclaration(path);
    const protos =
      !startsBinarySet(bytes) && startsJsonObject(bytes)
        ? readJsonFiles(bytes, count, path)
        : findFiles(bytes, count).map((spans) => readFile(bytes, spans));
    if (protos.length === 0) throw new Error("it holds no file");
    if (protos.some(({ name }) => !name)) throw new Error("a file in it has no name");
    return protos.map((proto) => ({ proto, path }));
  } catch (cause) {
    if (cause instanceof WirecolError) throw cause;
    const reason = `This is not a descriptor set, or it is damaged: ${(cause as Error).message}. Make one with protoc --include_imports -o, or with buf build -o.`;
    throw new WirecolError("schema", reason, { file: path }, { cause });
  }
}

function codecFor(input: Uint8Array, zstd: ZstdMaker | undefined): Codec | undefined {
  if (startsGzip(input)) return new InflateCodec("gzip");
  if (!startsZstd(input)) return undefined;
  if (zstd) return zstd();
  const reason = "This descriptor set is compressed with zstd. Read it with Schema.loadDescriptorSet or loadSchema.";
  throw new WirecolError("argument", reason);
}

function expand(input: Uint8Array, codec: Codec, budget: Budget, path: string | undefined): Uint8Array {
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
  return file;
}
