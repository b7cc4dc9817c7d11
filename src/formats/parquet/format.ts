import { take } from "../../columns/take.ts";
import type { Column, Field } from "../../columns/types.ts";
import { WirecolError } from "../../errors.ts";
import { ArrayConverter } from "../arrow/arrays.ts";
import { arrowFields, type TypeOptions } from "../arrow/schema.ts";
import { joinSmallChunks } from "../chunks.ts";
import type { Assembler, BatchEncoder, Format } from "../format.ts";
import { type ColumnChunk, Footer, magic, type RowGroupInfo } from "./footer.ts";
import { type Library, loadLibrary, writeFile } from "./library.ts";
import { encodeRowGroup } from "./row-group.ts";

/** A piece holds the pages of a row group, and its index what the footer must say of them. */
export const parquet: Format = {
  batchBytes: 32 * 2 ** 20,
  encoder: async (fields, options) => parquetEncoder(await loadLibrary(), fields, options),
  assembler: async (fields, options) => parquetAssembler(await loadLibrary(), fields, options),
};

interface RowGroup {
  readonly numRows: number;
  readonly chunks: readonly ColumnChunk[];
  readonly escapedStrings: number;
}

export function parquetEncoder(library: Library, fields: readonly Field[], options: TypeOptions): BatchEncoder {
  const schema = arrowFields(fields, options, "parquet");

  /** One row group, unless a column is too large for the library: then each half of the rows is tried. */
  function encode(columns: readonly Column[], numRows: number): RowGroup[] {
    const converter = new ArrayConverter(options);
    try {
      const chunks = encodeRowGroup(library, converter, schema, columns);
      return [{ numRows, chunks, escapedStrings: converter.escapedStrings }];
    } catch (error) {
      if (numRows === 1 || !(error instanceof WirecolError) || error.kind !== "limit") throw error;
      const rows = new Int32Array(numRows).map((_, row) => row);
      return [rows.subarray(0, numRows >>> 1), rows.subarray(numRows >>> 1)].flatMap((half) => {
        const taken = columns.map((column) => take(column, half, () => {}));
        return encode(taken, half.length);
      });
    }
  }

  return (batch) => {
    const groups = batch.numRows > 0 ? encode(batch.columns, batch.numRows) : [];
    return {
      chunks: joinSmallChunks(groups.flatMap(({ chunks }) => chunks.map(({ pages }) => pages))),
      index: groups.map(({ numRows, chunks }): RowGroupInfo => ({ numRows, chunks: chunks.map(({ info }) => info) })),
      escapedStrings: groups.reduce((sum, group) => sum + group.escapedStrings, 0),
      guardedCells: 0,
    };
  };
}

export function parquetAssembler(library: Library, fields: readonly Field[], options: TypeOptions): Assembler {
  const schema = arrowFields(fields, options, "parquet");
  const footer = new Footer(writeFile(library, schema, [], { encoding: "plain", statistics: false }));
  return {
    begin: () => [magic()],
    add({ chunks, index }) {
      for (const group of index as RowGroupInfo[]) footer.add(group);
      return chunks;
    },
    end: () => joinSmallChunks(footer.finish()),
  };
}
