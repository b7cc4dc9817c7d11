import type { Field } from "../../columns/types.ts";
import { ArrayConverter } from "../arrow/arrays.ts";
import { arrowFields, type TypeOptions } from "../arrow/schema.ts";
import { refuseUnfit, timeChecker } from "../arrow/unfit.ts";
import { joinSmallChunks } from "../chunks.ts";
import type { Assembler, BatchEncoder, Format } from "../types.ts";
import { Footer, magic, type RowGroupInfo } from "./footer.ts";
import { type Library, loadLibrary, writeFile } from "./library.ts";
import { encodeRowGroup, MAX_LIBRARY_BYTES } from "./row-group.ts";

/** A piece holds the pages of a row group, and its index what the footer must say of them. */
export const parquet: Format = {
  batchBytes: 32 * 2 ** 20,
  checker: timeChecker,
  encoder: async (fields, options) => parquetEncoder(await loadLibrary(), fields, options),
  assembler: async (fields, options) => parquetAssembler(await loadLibrary(), fields, options),
};

export function parquetEncoder(
  library: Library,
  fields: readonly Field[],
  options: TypeOptions,
  maxLibraryBytes: number = MAX_LIBRARY_BYTES,
): BatchEncoder {
  const schema = arrowFields(fields, options, "parquet");
  const check = timeChecker(fields, options);
  return (batch) => {
    refuseUnfit(check, batch);
    const { columns, numRows } = batch;
    if (numRows === 0) return [];
    const converter = new ArrayConverter(options);
    const chunks = encodeRowGroup(library, converter, schema, columns, maxLibraryBytes);
    const index: RowGroupInfo = { numRows, chunks: chunks.map(({ info }) => info) };
    const pages = joinSmallChunks(chunks.flatMap((chunk) => chunk.pages));
    return [{ chunks: pages, index, escapedStrings: converter.escapedStrings, guardedCells: 0 }];
  };
}

export function parquetAssembler(library: Library, fields: readonly Field[], options: TypeOptions): Assembler {
  const schema = arrowFields(fields, options, "parquet");
  const footer = new Footer(writeFile(library, schema, [], { encoding: "plain", statistics: false }));
  return {
    begin: () => [magic()],
    add({ chunks, index }) {
      footer.add(index as RowGroupInfo);
      return chunks;
    },
    end: () => joinSmallChunks(footer.finish()),
  };
}
