import { concatBytes } from "../../bytes.ts";
import type { Batch } from "../../columns/batch.ts";
import { checkBatch, checkOptions, type TableOptions } from "../arrow/table.ts";
import type { BatchEncoder, Piece } from "../format.ts";
import { parquetAssembler, parquetEncoder } from "./format.ts";
import { loadLibrary } from "./library.ts";

export interface ParquetOptions extends TableOptions {
  /** In a browser: the address or content of `parquet-wasm/esm/parquet_wasm_bg.wasm`. Default: beside the script. */
  readonly wasm?: string | URL | Response | ArrayBuffer | Uint8Array;
}

/** The batches as a Parquet file, with a row group for each. */
export async function toParquet(
  batches: Batch | Iterable<Batch> | AsyncIterable<Batch>,
  options: ParquetOptions = {},
): Promise<Uint8Array> {
  checkOptions(options);
  const library = await loadLibrary(options.wasm);
  const many = Symbol.iterator in Object(batches) || Symbol.asyncIterator in Object(batches);
  const pieces: Piece[] = [];
  let { fields } = options;
  let encode: BatchEncoder | undefined;
  for await (const batch of many ? (batches as AsyncIterable<Batch>) : [batches as Batch]) {
    fields = checkBatch(batch, fields);
    encode ??= parquetEncoder(library, fields, options);
    pieces.push(...encode(batch));
  }
  const assembler = parquetAssembler(library, fields ?? [], options);
  return concatBytes([...assembler.begin(), ...pieces.flatMap((piece) => assembler.add(piece)), ...assembler.end()]);
}
