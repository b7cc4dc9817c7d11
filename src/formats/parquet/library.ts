import type { Field } from "#flechette";
import { concatBytes } from "../../bytes.ts";
import { WirecolError } from "../../errors.ts";
import { outOfMemory } from "../../out-of-memory.ts";
import { explainReservation } from "../../wasm/host.ts";
import type { ArrowArray } from "../arrow/arrays.ts";
import { batchMessage, endOfStream, schemaMessage } from "../arrow/ipc.ts";
import type { ValueEncoding } from "./encoding.ts";

export type Library = typeof import("parquet-wasm");

export interface WriteSettings {
  readonly encoding: ValueEncoding;
  readonly statistics: boolean;
  /** For the file's footer. */
  readonly metadata?: Map<string, string>;
}

/** Reused for each IPC stream that is passed to the library, to spare the garbage collector. */
const scratch = new Uint8Array(2 ** 25);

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

/** A whole Parquet file: of one row group, or of none if there are no arrays. */
export function writeFile(
  library: Library,
  fields: Field[],
  arrays: ArrowArray[],
  settings: WriteSettings,
): Uint8Array {
  const { Compression, EnabledStatistics, Encoding, Table, WriterPropertiesBuilder } = library;
  const { encoding, statistics, metadata } = settings;
  const rows = arrays.length > 0 ? batchMessage(arrays, arrays[0].length) : [];
  const stream = concatBytes([...schemaMessage(fields), ...rows, endOfStream()], scratch);
  const properties = new WriterPropertiesBuilder()
    .setCompression(Compression.SNAPPY)
    .setDictionaryEnabled(encoding === "dictionary")
    // With a dictionary, this is for the values that come after it is full.
    .setEncoding(Encoding.PLAIN)
    .setStatisticsEnabled(statistics ? EnabledStatistics.Chunk : EnabledStatistics.None)
    .setMaxRowGroupSize(2 ** 31 - 1);
  try {
    const built = (metadata ? properties.setKeyValueMetadata(metadata) : properties).build();
    return library.writeParquet(Table.fromIPCStream(stream), built);
  } catch (error) {
    // Rust aborts when an allocation fails, which in WebAssembly is a trap. Bad arguments are thrown as plain errors.
    throw error instanceof WebAssembly.RuntimeError ? outOfMemory(error) : error;
  }
}
