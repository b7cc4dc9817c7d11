import * as arrow from "#flechette";
import { concatBytes, totalLength } from "../../bytes.ts";
import { WirecolError } from "../../errors.ts";
import { outOfMemory } from "../../out-of-memory.ts";
import { explainReservation } from "../../wasm/host.ts";
import { batchMessage, endOfStream, schemaMessage } from "../arrow/ipc.ts";
import { arrowChildren } from "../arrow/schema.ts";
import { type ArrowArray, arrowWidth } from "../arrow/wrap.ts";
import type { CodecChoice } from "../choices.ts";
import { type ColumnChunk, extractChunk } from "./footer.ts";

export type Library = typeof import("parquet-wasm");

/** Those that all common readers know. fastparquet knows no delta lengths or byte stream split. */
export type ValueEncoding = "plain" | "dictionary" | "delta";

export interface WriteSettings {
  readonly encoding: ValueEncoding;
  readonly codec: CodecChoice;
  /** Whether the library finds the bounds. Default: no. */
  readonly statistics?: boolean;
  /** Whether the chunk is one data page, however large. Default: only for deltas. */
  readonly onePage?: boolean;
}

const COMPRESSION_NAMES = { snappy: "SNAPPY", zstd: "ZSTD", none: "UNCOMPRESSED" } as const;

/** Past this size of dictionary, the library writes the rest of a chunk's values plain. */
export const MAX_DICTIONARY_BYTES = 2 ** 22;
const MAX_INT32 = 2 ** 31 - 1;

/** Reused for each IPC stream that is passed to the library, to spare the garbage collector. */
let scratch = new Uint8Array(0);
const MAX_SCRATCH_BYTES = 2 ** 25;

/** Schema messages by their one field. The thousands of leaves of a wide schema have few different ones. */
const leafSchemas = new Map<string, Uint8Array[]>();
const MAX_LEAF_SCHEMAS = 1024;

/** Loads parquet-wasm. Its build for Node is ready at once; the one for browsers exports a function to start it. */
export async function loadLibrary(wasm?: string | object): Promise<Library> {
  const library = await import("parquet-wasm").catch((error: unknown) => {
    throw explainReservation(error);
  });
  const start: unknown = library.default;
  try {
    if (typeof start === "function") await start({ module_or_path: wasm });
  } catch (cause) {
    const remedy =
      "Serve parquet-wasm/esm/parquet_wasm_bg.wasm beside the bundle, or give its address as options.wasm.";
    throw new WirecolError("argument", `The Parquet writer's WebAssembly did not load. ${remedy}`, {}, { cause });
  }
  return library;
}

/** The chunk of a top-level column that has one leaf. */
export function encodeChunk(
  library: Library,
  array: ArrowArray,
  nullable: boolean,
  settings: WriteSettings,
): ColumnChunk {
  const field = arrow.field("", array.type, nullable);
  const key = leafKey(field);
  const schema = leafSchemas.get(key) ?? schemaMessage([field]);
  if (leafSchemas.size === MAX_LEAF_SCHEMAS) leafSchemas.clear();
  leafSchemas.set(key, schema);
  return extractChunk(writeFile(library, [...schema, ...batchMessage([array], array.length)], settings));
}

function leafKey({ type, nullable }: arrow.Field): string {
  const [child] = arrowChildren(type);
  return `${type.typeId}${nullable ? "?" : "!"}${child ? leafKey(child) : arrowWidth(type)}`;
}

/** A file with no rows, and with `metadata` in its footer. */
export function emptyFile(library: Library, fields: arrow.Field[], metadata?: Map<string, string>): Uint8Array {
  return writeFile(library, schemaMessage(fields), { encoding: "plain", codec: "none" }, metadata);
}

function writeFile(
  library: Library,
  messages: readonly Uint8Array[],
  // fastparquet can crash on a page of deltas that has only nulls.
  { encoding, statistics, codec, onePage = encoding === "delta" }: WriteSettings,
  metadata?: Map<string, string>,
): Uint8Array {
  const { Compression, EnabledStatistics, Encoding, Table, WriterPropertiesBuilder } = library;
  const chunks = [...messages, endOfStream()];
  const size = totalLength(chunks);
  // V8 counts even untouched buffers towards its next collection, so this one grows only as needed.
  if (size > scratch.length && size <= MAX_SCRATCH_BYTES)
    scratch = new Uint8Array(Math.min(2 * size, MAX_SCRATCH_BYTES));
  const stream = concatBytes(chunks, scratch);
  let properties = new WriterPropertiesBuilder()
    .setCompression(Compression[COMPRESSION_NAMES[codec]])
    .setDictionaryEnabled(encoding === "dictionary")
    .setDictionaryPageSizeLimit(MAX_DICTIONARY_BYTES)
    .setEncoding(encoding === "delta" ? Encoding.DELTA_BINARY_PACKED : Encoding.PLAIN)
    .setStatisticsEnabled(statistics ? EnabledStatistics.Chunk : EnabledStatistics.None)
    .setMaxRowGroupSize(MAX_INT32);
  if (onePage) properties = properties.setWriteBatchSize(MAX_INT32).setDataPageSizeLimit(MAX_INT32);
  try {
    const built = (metadata ? properties.setKeyValueMetadata(metadata) : properties).build();
    return library.writeParquet(Table.fromIPCStream(stream), built);
  } catch (error) {
    // Rust aborts when an allocation fails, which in WebAssembly is a trap. Bad arguments are thrown as plain errors.
    throw error instanceof WebAssembly.RuntimeError ? outOfMemory(error) : error;
  }
}
