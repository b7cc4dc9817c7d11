// A column chunk of one uncompressed page, for a leaf that is too large for the library's memory.

import { totalLength } from "../../bytes.ts";
import { getBit, newBitmap, setBit } from "../../columns/bitmap.ts";
import type { Values } from "../../columns/types.ts";
import { WirecolError } from "../../errors.ts";
import { WireWriter } from "../../wire/writer.ts";
import type { ColumnChunk } from "./footer.ts";
import { PageCodec } from "./ids.ts";
import { PLAIN, pageHeader, RLE } from "./page-header.ts";
import { isRepeated, lineage, type SchemaNode } from "./schema-tree.ts";
import { Thrift } from "./thrift.ts";

/** A page's size and number of values are signed 32-bit numbers. */
const MAX_PAGE_SIZE = 2 ** 31 - 1;

/** From this length a value is not copied: the page takes a view of the column's memory. */
const MIN_VIEW_BYTES = 2 ** 16;

export function plainChunk(leaf: SchemaNode): ColumnChunk {
  const nodes = lineage(leaf);
  const [repetitions, definitions, values] = [new LevelRuns(), new LevelRuns(), plainValues(leaf)];
  let numValues = 0;

  function addLevels(repetition: number, definition: number): void {
    repetitions.add(repetition);
    definitions.add(definition);
    numValues++;
  }

  function visit(depth: number, row: number, repetition: number): void {
    const node = nodes[depth];
    const { validity, offsets } = node.column;
    if (node.field.nullable && validity && !getBit(validity, row)) {
      addLevels(repetition, node.parent?.definition ?? 0);
    } else if (node === leaf) {
      addLevels(repetition, node.definition);
      values.add(row);
    } else if (offsets && isRepeated(node.field)) {
      const [start, end] = [offsets[row], offsets[row + 1]];
      if (start === end) addLevels(repetition, node.definition - 1);
      for (let at = start; at < end; at++) visit(depth + 1, at, at === start ? repetition : node.repetition);
    } else visit(depth + 1, row, repetition);
  }

  for (let row = 0; row < nodes[0].column.length; row++) visit(0, row, 0);
  const body = [
    ...(leaf.repetition > 0 ? repetitions.finish() : []),
    ...(leaf.definition > 0 ? definitions.finish() : []),
    ...values.finish(),
  ];
  const bodySize = totalLength(body);
  if (Math.max(bodySize, numValues) > MAX_PAGE_SIZE) {
    const reason = "One batch of this column would pass 2 GiB in Parquet.";
    const advice = [{ purpose: "To write it as Arrow", options: { to: "arrow" } }];
    throw new WirecolError("limit", reason, { path: leaf.path }, { advice });
  }
  const pages = [pageHeader("data", { uncompressed: bodySize, compressed: bodySize }, numValues), ...body];
  const size = totalLength(pages);
  const encodings = Uint8Array.of((2 << 4) | Thrift.I32, 2 * PLAIN, 2 * RLE);
  const sizes = { uncompressedSize: size, compressedSize: size, dictionarySize: 0 };
  return { pages, info: { codec: PageCodec.UNCOMPRESSED, numValues, ...sizes, encodings, statistics: undefined } };
}

/** Run-length encodes levels. Each takes one byte, and the limit on nesting keeps it below 128, so it is a varint too. */
class LevelRuns {
  readonly #out = new WireWriter();
  #level = 0;
  #count = 0;

  add(level: number): void {
    if (level !== this.#level) this.#endRun();
    this.#level = level;
    this.#count++;
  }

  /** The runs, after their length. */
  finish(): Uint8Array[] {
    this.#endRun();
    return [new WireWriter(4).fixed32(this.#out.length).finish(), this.#out.finish()];
  }

  #endRun(): void {
    if (this.#count > 0) this.#out.varint(2 * this.#count).varint(this.#level);
    this.#count = 0;
  }
}

/** Gathers the values of the rows that are not null. */
function plainValues({ column, width: fixedWidth }: SchemaNode): { add(row: number): void; finish(): Uint8Array[] } {
  const { type, length, offsets } = column;
  const values = column.values as Values;
  const bytes = new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
  if (type.kind === "bool") {
    const bits = newBitmap(length);
    let count = 0;
    return {
      add(row: number): void {
        if (getBit(bytes, row)) setBit(bits, count);
        count++;
      },
      finish: () => [bits.subarray(0, (count + 7) >>> 3)],
    };
  }
  const width = fixedWidth ?? values.BYTES_PER_ELEMENT;
  const out = new WireWriter(offsets ? copiedSize(offsets, length) : width * length);
  const chunks: Uint8Array[] = [];
  let taken = 0;
  return {
    add(row: number): void {
      const [start, end] = offsets ? [offsets[row], offsets[row + 1]] : [width * row, width * (row + 1)];
      if (offsets) out.fixed32(end - start);
      if (end - start < MIN_VIEW_BYTES) out.raw(bytes, start, end);
      else {
        chunks.push(out.finish().subarray(taken), bytes.subarray(start, end));
        taken = out.length;
      }
    },
    finish: () => [...chunks, out.finish().subarray(taken)],
  };
}

/** The lengths of all values, and the bytes of the short ones. */
function copiedSize(offsets: Int32Array, length: number): number {
  let size = 4 * length;
  for (let row = 0; row < length; row++) {
    const bytes = offsets[row + 1] - offsets[row];
    if (bytes < MIN_VIEW_BYTES) size += bytes;
  }
  return size;
}
