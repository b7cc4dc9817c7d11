/** Reads the buffers that some columns of a record batch have, and passes over the others. */
import { Type } from "#flechette";
import { viewOf } from "../../bytes.ts";
import type { Codec } from "../../compression/codec.ts";
import { type Compression, loadCodec } from "../../compression/codecs.ts";
import { isView } from "../../formats/arrow/wrap.ts";
import { Fault } from "../../formats/fault.ts";
import { NO_BYTES } from "../../framing/bytes.ts";
import { expand, MAX_STRETCH_BYTES } from "../byte-cursor.ts";
import type { FlatTable } from "./flatbuffer.ts";
import type { Message } from "./messages.ts";
import type { ArrowField } from "./schema.ts";

/** One column of a record batch as the file has it. Nothing in its buffers has been checked. */
export interface StoredArray {
  readonly of: ArrowField;
  readonly length: number;
  readonly hasNulls: boolean;
  readonly buffers: readonly Uint8Array[];
  readonly children: readonly StoredArray[];
}

export interface Body {
  readonly numRows: number;
  readonly arrays: readonly StoredArray[];
  /** The size of their buffers. */
  readonly size: number;
}

/** A buffer's place in the body, and in its array. */
interface Region {
  readonly offset: number;
  readonly length: number;
  readonly buffers: Uint8Array[];
  readonly index: number;
}

const Slot = { LENGTH: 0, NODES: 1, BUFFERS: 2, COMPRESSION: 3, VIEW_BUFFERS: 4 } as const;
const COMPRESSIONS: readonly Compression[] = ["lz4", "zstd"];
/** Buffers that lie within this many bytes are read together. */
const SPAN_BYTES = 2 ** 16;
const MAX_LENGTH = 2 ** 31 - 1;

export class BodyReader {
  readonly #codecs = new Map<Compression, Codec>();

  async read(
    message: Message,
    batch: FlatTable,
    fields: readonly ArrowField[],
    wanted: readonly number[],
  ): Promise<Body> {
    const numRows = batch.integer(Slot.LENGTH, 8);
    const columns = layOut(batch, fields, message.isOld);
    if (numRows < 0 || numRows > MAX_LENGTH || columns.some(({ array }) => array.length !== numRows)) {
      throw new Fault("its columns do not have its number of rows");
    }
    const regions = [...new Set(wanted)]
      .flatMap((index) => columns[index].regions)
      .filter(({ length }) => length !== 0);
    await readRegions(message, regions);
    const codec = await this.#codec(batch.table(Slot.COMPRESSION));
    let size = 0;
    for (const { buffers, index } of regions) {
      if (codec) buffers[index] = decompressBuffer(codec, buffers[index]);
      size += buffers[index].length;
    }
    return { numRows, arrays: wanted.map((index) => columns[index].array), size };
  }

  async #codec(table: FlatTable | undefined): Promise<Codec | undefined> {
    if (!table) return undefined;
    const name = COMPRESSIONS[table.integer(0, 1)];
    if (!name || table.integer(1, 1) !== 0) throw new Fault("its compression is unknown");
    if (!this.#codecs.has(name)) this.#codecs.set(name, await loadCodec(name));
    return this.#codecs.get(name);
  }
}

/** Arrays and buffers are listed depth first. */
function layOut(
  batch: FlatTable,
  fields: readonly ArrowField[],
  isOld: boolean,
): { array: StoredArray; regions: Region[] }[] {
  const [lengths, nullCounts] = [0, 8].map((offset) => batch.members(Slot.NODES, 16, offset));
  const [offsets, sizes] = [0, 8].map((offset) => batch.members(Slot.BUFFERS, 16, offset));
  const viewBuffers = batch.members(Slot.VIEW_BUFFERS, 8, 0);
  const mismatch = "its buffers do not match the schema";
  let [node, buffer, view] = [0, 0, 0];
  function visit(of: ArrowField, regions: Region[]): StoredArray {
    const [length, hasNulls] = [lengths[node], nullCounts[node++] !== 0];
    const more = isView(of) ? viewBuffers[view++] : Number(isOld && of.typeId === Type.Union);
    const count = of.buffers + more;
    if (!(length >= 0 && length <= MAX_LENGTH && more >= 0 && buffer + count <= sizes.length))
      throw new Fault(mismatch);
    const buffers = Array<Uint8Array>(count).fill(NO_BYTES);
    for (let index = 0; index < count; index++, buffer++) {
      regions.push({ offset: offsets[buffer], length: sizes[buffer], buffers, index });
    }
    return { of, length, hasNulls, buffers, children: of.children.map((child) => visit(child, regions)) };
  }
  const columns = fields.map((field) => {
    const regions: Region[] = [];
    return { array: visit(field, regions), regions };
  });
  if (node !== lengths.length || buffer !== sizes.length) throw new Fault(mismatch);
  return columns;
}

async function readRegions({ cursor, bodyLength }: Message, regions: Region[]): Promise<void> {
  const body = cursor.position;
  const endOf = ({ offset, length }: Region): number => offset + length;
  regions.sort((a, b) => a.offset - b.offset);
  for (const [at, region] of regions.entries()) {
    // Null rows are zeroed in place, which must not change another buffer.
    if (region.offset < (at > 0 ? endOf(regions[at - 1]) : 0) || region.length < 0 || endOf(region) > bodyLength) {
      throw new Fault("its buffers overlap, or lie outside it");
    }
    checkSize(region.length);
  }
  for (let first = 0, end = 1; first < regions.length; first = end++) {
    const start = regions[first].offset;
    while (end < regions.length && endOf(regions[end]) - start <= SPAN_BYTES) end++;
    await cursor.skip(body + start - cursor.position);
    const span = await cursor.take(endOf(regions[end - 1]) - start);
    for (const region of regions.slice(first, end)) {
      region.buffers[region.index] = span.subarray(region.offset - start, endOf(region) - start);
    }
  }
}

/** A compressed buffer starts with its full length, or with -1 if it was left as it is. */
function decompressBuffer(codec: Codec, bytes: Uint8Array): Uint8Array {
  const size = bytes.length < 8 ? -2 : Number(viewOf(bytes).getBigInt64(0, true));
  if (size < -1) throw new Fault("a compressed buffer has no length");
  checkSize(size);
  return size === -1 ? bytes.subarray(8) : expand(codec, bytes.subarray(8), size);
}

function checkSize(size: number): void {
  if (size > MAX_STRETCH_BYTES) throw new Fault(`a buffer has ${size} bytes, and the limit is 2 GiB`);
}
