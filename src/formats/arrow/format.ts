import { totalLength } from "../../bytes.ts";
import type { Field } from "../../columns/types.ts";
import { joinSmallChunks } from "../chunks.ts";
import { withMemoryErrors } from "../memory-errors.ts";
import type { Assembler, BatchEncoder, Format } from "../types.ts";
import { ArrayConverter } from "./arrays.ts";
import { type BatchDictionary, dictionaryTypes, MergedDictionary } from "./dictionaries.ts";
import {
  batchMessage,
  dictionaryMessages,
  endOfStream,
  type FileBlock,
  fileEnding,
  metadataLength,
  NO_ENTRIES,
  schemaMessage,
} from "./ipc.ts";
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

/** A piece is one record batch, and its index lists its dictionaries. */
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
      const message = zeros.replaceIn(batchMessage(arrays, numRows));
      const index = Array.from(converter.dictionaries, ([id, { entries, indexes }]): BatchDictionary => {
        const before = message.slice(
          0,
          message.findIndex(({ buffer }) => buffer === indexes.buffer),
        );
        return { id, entries, offset: totalLength(before), count: indexes.length };
      });
      const chunks = joinSmallChunks(message);
      yield { chunks, index, escapedStrings: converter.escapedStrings, guardedCells: 0 };
    }
  });
}

export function streamAssembler(fields: readonly Field[], options: TypeOptions): Assembler {
  const schema = arrowFields(fields, options, "arrow");
  const types = dictionaryTypes(schema);
  return {
    begin: () => schemaMessage(schema),
    add({ chunks, index }) {
      const entries = types.map(() => NO_ENTRIES);
      for (const dictionary of index as BatchDictionary[]) entries[dictionary.id] = dictionary.entries;
      return [...dictionaryMessages(types, entries), ...chunks];
    },
    end: () => [endOfStream()],
  };
}

export function fileAssembler(fields: readonly Field[], options: TypeOptions): Assembler {
  const schema = arrowFields(fields, options, "arrow");
  const head = [new TextEncoder().encode("ARROW1\0\0"), ...schemaMessage(schema)];
  const types = dictionaryTypes(schema);
  const merged = types.map(() => new MergedDictionary());
  const blocks: FileBlock[] = [];
  let end = totalLength(head);
  function place(chunks: readonly Uint8Array[]): FileBlock {
    const [offset, metadata] = [end, metadataLength(chunks[0])];
    end += totalLength(chunks);
    return { offset, metadataLength: metadata, bodyLength: end - offset - metadata };
  }
  return {
    begin: () => head,
    add({ chunks, index }) {
      for (const dictionary of index as BatchDictionary[]) merged[dictionary.id].add(dictionary, chunks);
      blocks.push(place(chunks));
      return chunks;
    },
    end() {
      const messages = dictionaryMessages(
        types,
        merged.map(({ entries }) => entries),
      );
      const dictionaries = messages.map((message, id) => ({ ...place([message]), type: types[id] }));
      return [...messages, endOfStream(), ...fileEnding(schema, blocks, dictionaries)];
    },
  };
}
