import { countNulls, newBitmap } from "../columns/bitmap.ts";
import { arrayTypeOf, type Column, childFields, type DataType, type Values } from "../columns/types.ts";
import { WireWriter } from "../wire/writer.ts";

const FIRST_ROWS = 16;

/** Builds a nullable column row by row: of text, 64-bit numbers, bools, lists or structs. */
export class ColumnBuilder {
  readonly type: DataType;
  readonly children: readonly ColumnBuilder[];
  length = 0;
  /** A row's text or number is written here before `add`. A bool is a byte. */
  readonly values = new WireWriter(0);
  /** The bytes of a value, where that is fixed. */
  private readonly width: number;
  /** A byte for each row. */
  private valid = new Uint8Array(FIRST_ROWS);
  private offsets: Int32Array | null;
  private readonly item: ColumnBuilder | null;

  constructor(type: DataType) {
    const { kind } = type;
    this.type = type;
    this.children = childFields(type).map((field) => new ColumnBuilder(field.type));
    this.width = kind === "int64" || kind === "uint64" || kind === "float64" ? 8 : Number(kind === "bool");
    this.offsets = this.width === 0 && kind !== "struct" ? new Int32Array(FIRST_ROWS + 1) : null;
    this.item = kind === "list" ? this.children[0] : null;
  }

  /** Ends a row, whose value or children have been written. */
  add(): void {
    this.endRow(1);
  }

  addNull(): void {
    if (this.width === 8) this.values.double(0);
    else if (this.width === 1) this.values.varint(0);
    else if (this.offsets === null) for (const child of this.children) child.addNull();
    this.endRow(0);
  }

  /** Takes back the rows from `length` on, and any part of one. */
  truncate(length: number): void {
    this.length = length;
    if (this.item) this.item.truncate((this.offsets as Int32Array)[length]);
    else this.values.length = this.offsets ? this.offsets[length] : length * this.width;
    if (!this.item) for (const child of this.children) child.truncate(length);
  }

  /** Gives a copy of the rows, and starts afresh. */
  finish(): Column {
    const { type, length } = this;
    const validity = packBits(this.valid, length);
    const column = {
      type,
      length,
      nullCount: countNulls(validity, length),
      validity,
      offsets: this.offsets?.slice(0, length + 1) ?? null,
      values: this.copyValues(),
      children: this.children.map((child) => child.finish()),
    };
    this.length = 0;
    this.values.length = 0;
    return column;
  }

  private copyValues(): Values | null {
    if (this.children.length > 0) return null;
    if (this.width === 1) return packBits(this.values.bytes, this.length);
    const bytes = this.values.finish().slice();
    return this.width === 0 ? bytes : new (arrayTypeOf(this.type))(bytes.buffer, 0, this.length);
  }

  private endRow(valid: number): void {
    if (this.length === this.valid.length) this.grow();
    this.valid[this.length++] = valid;
    if (this.offsets !== null) this.offsets[this.length] = this.item === null ? this.values.length : this.item.length;
  }

  private grow(): void {
    const { valid, offsets } = this;
    this.valid = new Uint8Array(2 * valid.length);
    this.valid.set(valid);
    if (!offsets) return;
    this.offsets = new Int32Array(2 * valid.length + 1);
    this.offsets.set(offsets);
  }
}

function packBits(bytes: Uint8Array, length: number): Uint8Array {
  const bitmap = newBitmap(length);
  for (let row = 0; row < length; row++) bitmap[row >>> 3] |= bytes[row] << (row & 7);
  return bitmap;
}
