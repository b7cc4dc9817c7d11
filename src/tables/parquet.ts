/** Parquet, through parquet-wasm and Arrow. It holds the whole file in memory. */
import { loadLibrary } from "../formats/parquet/library.ts";
import { SourceStream } from "../framing/source-stream.ts";
import { openArrow } from "./arrow.ts";
import { readAt } from "./byte-cursor.ts";
import type { ReaderInput, TableOptions, TableReader } from "./types.ts";

export async function openParquet(input: ReaderInput, options: TableOptions): Promise<TableReader> {
  const [library, file] = [await loadLibrary(), await input.seekable()];
  const stream = library.readParquet(await readAt(file, 0, file.size), { batchSize: 65_536 }).intoIPCStream();
  return openArrow({ ...input, bytes: new SourceStream(stream, { file: input.bytes.file }) }, options);
}
