import { totalLength } from "../../bytes.ts";
import type { Field } from "../../columns/types.ts";
import { joinSmallChunks } from "../chunks.ts";
import { withMemoryErrors } from "../memory-errors.ts";
import type { Assembler, BatchEncoder, Format } from "../types.ts";
import { ArrayConverter } from "./arrays.ts";
import { batchMessage, endOfStream, type FileBlock, fileEnding, schemaMessage } from "./ipc.ts";
import { arrowFields, type TypeOptions } from "./schema.ts";
import { type LoadMeasure, namesLoad, splitRows } from "./split.ts";
import { refuseUnfit, timeChecker } from "./unfit.ts";
import { ZeroArrays, zeroRowSize } from "./zeros.ts";

/** The most that the names of enums may take in one record batch. Other columns share the memory of the batch. */
const MAX_NAME_BYTES = 16 * 2 ** 20;

/** The most that absent columns may take in one record batch. They cost no memory here, but a reader holds them. */
const MAX_ZERO_BYTES = 64 * 2 ** 20;

/** Arrow's IPC stream format. */
export const arrowStream: Format = arrowFormat(streamAssembler);

/** Arrow's IPC file format: a stream between a magic and a footer that lists its record batches. */
export const arrowFile: Format = arrowFormat(fileAssembler);

function arrowFormat(assembler: (fields: readonly Field[], options: TypeOptions) => Assembler): Format {
  return {
    batchBytes: 16 * 2 ** 20,
    checker: timeChecker,
    encoder: async (fields, options) => batchEncoder(fields, options),
    assembler: async (fields, options) => assembler(fields, options),
  };
}

/** A piece is one record batch, and its index the length of the metadata. */
export function batchEncoder(fields: readonly Field[], options: TypeOptions): BatchEncoder {
  const schema = arrowFields(fields, options, "arrow");
  const check = timeChecker(fields, options);
  const zeros = new ZeroArrays();
  const load: LoadMeasure = (leaves, absent) => {
    const zeroBytes = absent.reduce((sum, { column, start, end }) => sum + (end - start) * zeroRowSize(column.type), 0);
    return Math.max(namesLoad(leaves, options, MAX_NAME_BYTES), zeroBytes / MAX_ZERO_BYTES);
  };
  return withMemoryErrors(function* (batch) {
    refuseUnfit(check, batch);
    for (const { columns, numRows } of splitRows(batch, load)) {
      const converter = new ArrayConverter(options, zeros);
      const arrays = schema.map((field, index) => converter.convert(field, columns[index], field.name));
      const chunks = joinSmallChunks(zeros.replaceIn(batchMessage(arrays, numRows)));
      const index = 8 + new DataView(chunks[0].buffer, chunks[0].byteOffset).getInt32(4, true);
      yield { chunks, index, escapedStrings: converter.escapedStrings, guardedCells: 0 };
    }
  });
}

export function streamAssembler(fields: readonly Field[], options: TypeOptions): Assembler {
  return {
    begin: () => schemaMessage(arrowFields(fields, options, "arrow")),
    add: (piece) => piece.chunks,
    end: () => [endOfStream()],
  };
}

export function fileAssembler(fields: readonly Field[], options: TypeOptions): Assembler {
  const schema = arrowFields(fields, options, "arrow");
  const head = [new TextEncoder().encode("ARROW1\0\0"), ...schemaMessage(schema)];
  const blocks: FileBlock[] = [];
  let offset = totalLength(head);
  return {
    begin: () => head,
    add({ chunks, index }) {
      const length = totalLength(chunks);
      const metadataLength = index as number;
      blocks.push({ offset, metadataLength, bodyLength: length - metadataLength });
      offset += length;
      return chunks;
    },
    end: () => [endOfStream(), ...fileEnding(schema, blocks)],
  };
}
