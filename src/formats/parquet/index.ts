import { concatBytes } from "../../bytes.ts";
import { anyOf, checkOptions, OBJECT, oneOf, type Rules, STRING } from "../../check-options.ts";
import type { Batch } from "../../columns/batch.ts";
import { TABLE_RULES, TableChecker, type TableOptions } from "../arrow/table.ts";
import { CODEC_CHOICES, type CodecChoice } from "../choices.ts";
import type { BatchEncoder, Piece } from "../types.ts";
import { parquetAssembler, parquetEncoder } from "./format.ts";
import { loadLibrary } from "./library.ts";

export interface ParquetOptions extends TableOptions {
  /** How pages are compressed. Default: `"snappy"`. */
  readonly codec?: CodecChoice;
  /** In a browser: the address or content of `parquet-wasm/esm/parquet_wasm_bg.wasm`. Default: beside the script. */
  readonly wasm?: string | URL | Response | ArrayBuffer | Uint8Array;
}

const RULES: Rules<ParquetOptions> = {
  ...TABLE_RULES,
  codec: oneOf(CODEC_CHOICES),
  wasm: anyOf("an address, a Response or bytes", STRING, OBJECT),
};

/** The batches as a Parquet file, with a row group for each. */
export async function toParquet(
  batches: Batch | Iterable<Batch> | AsyncIterable<Batch>,
  options: ParquetOptions = {},
): Promise<Uint8Array> {
  checkOptions("toParquet", options, RULES);
  const library = await loadLibrary(options.wasm);
  const many = Symbol.iterator in Object(batches) || Symbol.asyncIterator in Object(batches);
  const pieces: Piece[] = [];
  const table = new TableChecker(options);
  let encode: BatchEncoder | undefined;
  for await (const batch of many ? (batches as AsyncIterable<Batch>) : [batches as Batch]) {
    table.check(batch);
    encode ??= parquetEncoder(library, table.fields, options);
    pieces.push(...encode(batch));
  }
  const assembler = parquetAssembler(library, table.fields, options);
  return concatBytes([...assembler.begin(), ...pieces.flatMap((piece) => assembler.add(piece)), ...assembler.end()]);
}
