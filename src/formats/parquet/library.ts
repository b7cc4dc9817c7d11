import type { Field } from "#flechette";
import { concatBytes } from "../../bytes.ts";
import { WirecolError } from "../../errors.ts";
import type { ArrowArray } from "../arrow/arrays.ts";
import { batchMessage, endOfStream, schemaMessage } from "../arrow/ipc.ts";
import type { ValueEncoding } from "./encoding.ts";

export type Library = typeof import("parquet-wasm");

export interface WriteSettings {
  readonly encoding: ValueEncoding;
  readonly statistics: boolean;
}

/** Holds each stream on its way into the library, so that none is left as garbage. Unused pages cost no memory. */
const scratch = new Uint8Array(2 ** 25);

/** Loads parquet-wasm. Its build for Node is ready at once; the one for browsers exports a function to start it. */
export async function loadLibrary(wasm?: string | object): Promise<Library> {
  const library = await import("parquet-wasm");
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
  const encodings = {
    plain: Encoding.PLAIN,
    delta: Encoding.DELTA_BINARY_PACKED,
    lengths: Encoding.DELTA_LENGTH_BYTE_ARRAY,
    // For the values that come after the dictionary is full.
    dictionary: Encoding.PLAIN,
  };
  const rows = arrays.length > 0 ? batchMessage(arrays, arrays[0].length) : [];
  const table = Table.fromIPCStream(concatBytes([...schemaMessage(fields), ...rows, endOfStream()], scratch));
  const properties = new WriterPropertiesBuilder()
    .setCompression(Compression.SNAPPY)
    .setDictionaryEnabled(settings.encoding === "dictionary")
    .setEncoding(encodings[settings.encoding])
    .setStatisticsEnabled(settings.statistics ? EnabledStatistics.Chunk : EnabledStatistics.None)
    .setMaxRowGroupSize(2 ** 31 - 1)
    .build();
  return library.writeParquet(table, properties);
}
