import type * as arrow from "#flechette";
import type { Field } from "../../columns/types.ts";
import { ArrayConverter } from "../arrow/arrays.ts";
import { arrowChildren, arrowFields, type TypeOptions } from "../arrow/schema.ts";
import { type LoadMeasure, namesLoad, splitRows } from "../arrow/split.ts";
import { countedTimes, refuseUnfit, timeChecker } from "../arrow/unfit.ts";
import { joinSmallChunks } from "../chunks.ts";
import { withMemoryErrors } from "../memory-errors.ts";
import type { Assembler, BatchEncoder, Format, FormatOptions } from "../types.ts";
import { Footer, magic, type RowGroupInfo } from "./footer.ts";
import { emptyFile, type Library, loadLibrary } from "./library.ts";
import { encodeRowGroup, libraryLoad, MAX_LIBRARY_BYTES } from "./row-group.ts";

/** The most that the names of one enum column may take in a row group, once a reader has spelled them out. */
const MAX_NAME_BYTES = 32 * 2 ** 20;

/** A piece holds the pages of a row group, and its index what the footer must say of them. */
export const parquet: Format = {
  // A thread holds a batch up to five times over: the decoder outgrows its buffers, and each column is copied out.
  batchBytes: 16 * 2 ** 20,
  checker: (fields, options) => timeChecker(fields, options, "parquet"),
  encoder: async (fields, options) => parquetEncoder(await loadLibrary(), fields, options),
  assembler: async (fields, options) => parquetAssembler(await loadLibrary(), fields, options),
};

export function parquetEncoder(
  library: Library,
  fields: readonly Field[],
  options: TypeOptions & Pick<FormatOptions, "codec">,
  maxLibraryBytes: number = MAX_LIBRARY_BYTES,
): BatchEncoder {
  const schema = arrowFields(fields, options, "parquet");
  const check = timeChecker(fields, options, "parquet");
  // Leaves are encoded one at a time, so only the largest counts.
  const load: LoadMeasure = (leaves) =>
    leaves.reduce((most, leaf) => Math.max(most, libraryLoad(leaf), namesLoad([leaf], options, MAX_NAME_BYTES)), 0);
  return withMemoryErrors(function* (batch) {
    refuseUnfit(check, batch);
    if (batch.numRows === 0) return;
    for (const { columns, numRows } of splitRows(batch, load)) {
      const converter = new ArrayConverter(options);
      const chunks = encodeRowGroup(library, converter, schema, columns, options.codec ?? "snappy", maxLibraryBytes);
      const index: RowGroupInfo = { numRows, chunks: chunks.map(({ info }) => info) };
      const pages = joinSmallChunks(chunks.flatMap((chunk) => chunk.pages));
      yield { chunks: pages, index, escapedStrings: converter.escapedStrings, guardedCells: 0 };
    }
  });
}

export function parquetAssembler(library: Library, fields: readonly Field[], options: TypeOptions): Assembler {
  const schema = arrowFields(fields, options, "parquet");
  const footer = new Footer(emptyFile(library, schema, durationUnits(fields, options)), schema.flatMap(leafExtensions));
  return {
    begin: () => [magic()],
    add({ chunks, index }) {
      footer.add(index as RowGroupInfo);
      return chunks;
    },
    end: () => joinSmallChunks(footer.finish()),
  };
}

function leafExtensions({ type, metadata }: arrow.Field): (string | undefined)[] {
  const children = arrowChildren(type);
  return children.length > 0 ? children.flatMap(leafExtensions) : [metadata?.get("ARROW:extension:name")];
}

/** Parquet has no type for durations. Readers that ignore the embedded Arrow schema find their units here. */
function durationUnits(fields: readonly Field[], options: TypeOptions): Map<string, string> | undefined {
  const durations = countedTimes(fields, options, "parquet").filter(({ kind }) => kind === "duration");
  if (durations.length === 0 || options.lenient) return undefined;
  const units = Object.fromEntries(durations.map(({ path, unit }) => [path, unit]));
  return new Map([["wirecol.duration_units", JSON.stringify(units)]]);
}
