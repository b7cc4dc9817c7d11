// Arrow has no short form for an absent column: a file holds all of its zeros. In memory they are there only once.
import * as arrow from "#flechette";
import { ZERO_BYTES_PER_ROW } from "../../columns/absent.ts";
import { childFields, type DataType } from "../../columns/types.ts";
import { arrowChildren, indexType } from "./schema.ts";
import { type ArrowArray, arrowWidth, wrapColumn } from "./wrap.ts";

/** A piece has its long runs of zeros as views of one block of at most this size. */
const ZERO_BLOCK_BYTES = 2 ** 18;
/** Buffers are padded to a multiple of this. */
const ALIGNMENT = 8;

/** Makes the arrays of absent columns. It keeps the last for each field, since slices and lists often have one length. */
export class ZeroArrays {
  readonly #last = new Map<arrow.Field, ArrowArray>();
  readonly #buffers = new WeakSet<ArrayBufferLike>();
  #buffer = new ArrayBuffer(0);

  /** All null if the field is nullable, and else all zero or empty. */
  array(field: arrow.Field, length: number): ArrowArray {
    const last = this.#last.get(field);
    const array = last?.length === length ? last : this.#make(field, length);
    this.#last.set(field, array);
    return array;
  }

  /** The same bytes, with these zeros replaced by few views of new memory, which may be transferred. */
  replaceIn(chunks: readonly Uint8Array[]): Uint8Array[] {
    const runs: (Uint8Array | number)[] = [];
    let longest = 0;
    for (const chunk of chunks) {
      const run = runs.at(-1);
      const isPadding =
        typeof run === "number" && chunk.buffer.byteLength < ALIGNMENT && chunk.every((byte) => byte === 0);
      if (!isPadding && !this.#buffers.has(chunk.buffer)) runs.push(chunk);
      else {
        const length = chunk.length + (typeof run === "number" ? (runs.pop() as number) : 0);
        longest = Math.max(longest, length);
        runs.push(length);
      }
    }
    const block = new Uint8Array(Math.min(longest, ZERO_BLOCK_BYTES));
    return runs.flatMap((run) => {
      if (typeof run !== "number") return run;
      return [...Array<Uint8Array>(Math.floor(run / block.length)).fill(block), block.subarray(0, run % block.length)];
    });
  }

  #make({ type, nullable }: arrow.Field, length: number): ArrowArray {
    const bytes = (length + 1) * Math.max(ZERO_BYTES_PER_ROW, arrowWidth(type));
    if (bytes > this.#buffer.byteLength) this.#buffer = new ArrayBuffer(2 * bytes);
    const buffer = this.#buffer;
    this.#buffers.add(buffer);
    const validity = new Uint8Array(buffer);
    const offsets = "offsets" in type ? new Int32Array(buffer) : null;
    const fields = arrowChildren(type);
    const values = fields.length > 0 ? null : new Uint8Array(buffer);
    const childLength = offsets ? 0 : length * (type.typeId === arrow.Type.FixedSizeList ? type.stride : 1);
    const children = fields.map((child) => this.array(child, childLength));
    return wrapColumn(
      indexType(type),
      { length, nullCount: nullable ? length : 0, validity, offsets, values },
      children,
    );
  }
}

const rowSizes = new WeakMap<DataType, number>();

/** About how many bytes a row of an absent column takes in a file. */
export function zeroRowSize(type: DataType): number {
  const size = rowSizes.get(type) ?? 1 / 8 + zeroValueSize(type);
  rowSizes.set(type, size);
  return size;
}

function zeroValueSize(type: DataType): number {
  switch (type.kind) {
    case "struct":
    case "timestamp":
    case "duration":
      return childFields(type).reduce((sum, child) => sum + zeroRowSize(child.type), 0);
    case "bool":
      return 1 / 8;
    case "int64":
    case "uint64":
    case "float64":
      return 8;
    default:
      return 4;
  }
}
