/** Reads FlatBuffers with every position checked. Flechette's own reader believes the lengths of vectors. */
import { viewOf } from "../../bytes.ts";
import { utf8Text } from "../../columns/text.ts";
import { Fault } from "../../formats/fault.ts";

/** Tables and strings may be shared, so a small buffer could describe a vast tree. This bounds the work. */
const MAX_READS_PER_BYTE = 64;

interface Source {
  readonly view: DataView;
  budget: number;
}

/** The methods take the number of a field. One that is missing gives its default, or is empty. */
export class FlatTable {
  readonly #source: Source;
  readonly #at: number;
  readonly #vtable: number;
  readonly #slots: number;

  static root(bytes: Uint8Array): FlatTable {
    const source = { view: viewOf(bytes), budget: MAX_READS_PER_BYTE * bytes.length };
    return new FlatTable(source, follow(source, 0));
  }

  private constructor(source: Source, at: number) {
    this.#source = source;
    this.#at = at;
    this.#vtable = at - integerAt(source, at, 4);
    this.#slots = (integerAt(source, this.#vtable, 2) & 0xffff) / 2 - 2;
  }

  /** A signed integer of `size` bytes. */
  integer(slot: number, size: number, fallback = 0): number {
    const at = this.#find(slot);
    return at === 0 ? fallback : integerAt(this.#source, at, size);
  }

  flag(slot: number): boolean {
    return this.integer(slot, 1) !== 0;
  }

  table(slot: number): FlatTable | undefined {
    const at = this.#find(slot);
    return at === 0 ? undefined : new FlatTable(this.#source, follow(this.#source, at));
  }

  string(slot: number): string {
    const { buffer, byteOffset } = this.#source.view;
    const [start, length] = this.#vector(slot, 1);
    return utf8Text(new Uint8Array(buffer, byteOffset + start, length));
  }

  tables(slot: number): FlatTable[] {
    const [start, length] = this.#vector(slot, 4);
    return Array.from({ length }, (_, index) => new FlatTable(this.#source, follow(this.#source, start + 4 * index)));
  }

  /** One integer, at `offset` and of `size` bytes, from each struct of a vector. */
  members(slot: number, stride: number, offset: number, size = 8): number[] {
    const [start, length] = this.#vector(slot, stride);
    return Array.from({ length }, (_, index) => integerAt(this.#source, start + stride * index + offset, size));
  }

  #vector(slot: number, stride: number): [start: number, length: number] {
    const field = this.#find(slot);
    if (field === 0) return [0, 0];
    const at = follow(this.#source, field);
    const length = integerAt(this.#source, at, 4) >>> 0;
    claim(this.#source, at + 4, length * stride);
    return [at + 4, length];
  }

  #find(slot: number): number {
    const offset = slot < this.#slots ? integerAt(this.#source, this.#vtable + 4 + 2 * slot, 2) & 0xffff : 0;
    return offset === 0 ? 0 : this.#at + offset;
  }
}

function follow(source: Source, at: number): number {
  return at + (integerAt(source, at, 4) >>> 0);
}

function integerAt(source: Source, at: number, size: number): number {
  claim(source, at, size);
  const { view } = source;
  if (size === 8) return view.getInt32(at + 4, true) * 2 ** 32 + view.getUint32(at, true);
  return size === 4 ? view.getInt32(at, true) : size === 2 ? view.getInt16(at, true) : view.getInt8(at);
}

function claim(source: Source, at: number, size: number): void {
  source.budget -= size;
  if (at < 0 || at + size > source.view.byteLength || source.budget < 0) throw new Fault("its metadata is malformed");
}
