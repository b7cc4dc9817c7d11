/** What the kernels share whose result is null wherever an operand is. SQL calls such functions strict. */
import { wordsOf } from "../../bytes.ts";
import { andBits, countNulls, fullBitmap, getBit, lowestBit } from "../../columns/bitmap.ts";
import { type ArrayType, type Column, type DataType, NO_CHILDREN, type Values } from "../../columns/types.ts";
import type { Call, Explain, Kernel } from "./kernel.ts";

export const BOOL: DataType = { kind: "bool" };
export const INT64: DataType = { kind: "int64" };

export type Nulls = Pick<Column, "validity" | "nullCount">;
export const NO_NULLS: Nulls = { validity: null, nullCount: 0 };

/** The buffers of a result. */
export type Contents = Partial<Pick<Column, "offsets" | "values" | "children">>;

export function columnOf(type: DataType, length: number, { validity, nullCount }: Nulls, contents: Contents): Column {
  const { offsets = null, values = null, children = NO_CHILDREN } = contents;
  return { type, length, nullCount, validity, offsets, values, children };
}

export function nullsOf(validity: Uint8Array | null, length: number): Nulls {
  return { validity, nullCount: countNulls(validity, length) };
}

/** A call as the body of a strict kernel sees it. `fail` ignores null rows, so a loop need not tell them apart. */
export class StrictCall implements Call {
  readonly length: number;
  readonly memory: Call["memory"];
  readonly validity: Uint8Array | null;
  readonly nullCount: number;
  readonly #call: Call;

  constructor(call: Call, { validity, nullCount }: Nulls) {
    this.length = call.length;
    this.memory = call.memory;
    this.validity = validity;
    this.nullCount = nullCount;
    this.#call = call;
  }

  fail(row: number, explain: Explain): void {
    if (!this.validity || getBit(this.validity, row)) this.#call.fail(row, explain);
  }

  /** Clears the null rows of a new bitmap. */
  maskBits(bits: Uint8Array): Uint8Array {
    return this.nullCount === 0 ? bits : andBits(bits, bits, this.validity as Uint8Array);
  }

  /** Clears the null rows of a new array of numbers. */
  maskNumbers(values: Values): Values {
    const { length, validity } = this;
    if (!validity || this.nullCount === 0) return values;
    const words = wordsOf(values);
    const shift = values.BYTES_PER_ELEMENT >>> 3;
    for (let first = 0; first < length; first += 8) {
      for (let nulls = validity[first >>> 3] ^ 0xff; nulls !== 0; nulls &= nulls - 1) {
        const row = first + lowestBit(nulls);
        if (row >= length) break;
        words[row << shift] = 0;
        words[(row << shift) + shift] = 0;
      }
    }
    return values;
  }
}

/** A kernel whose `body` runs only if some row is not null. The body leaves null rows zero or empty. */
export function strict(
  typeOf: DataType | ((...operands: readonly Column[]) => DataType),
  body: (call: StrictCall, ...operands: readonly Column[]) => Contents,
): Kernel {
  return (call, ...operands) => {
    const { length } = call;
    const type = typeof typeOf === "function" ? typeOf(...operands) : typeOf;
    const nulls = joinNulls(call, operands);
    if (nulls.nullCount === length) return call.memory.zeros.rows(length).column(type, nulls.validity !== null);
    return columnOf(type, length, nulls, body(new StrictCall(call, nulls), ...operands));
  };
}

function joinNulls(call: Call, operands: readonly Column[]): Nulls {
  const { length } = call;
  const nullable = operands.filter(({ validity }) => validity);
  if (nullable.length === 0) return NO_NULLS;
  const withNulls: Nulls[] = nullable.filter(({ nullCount }) => nullCount > 0);
  if (withNulls.length === 0) {
    return nullable.find((operand) => operand.length === length) ?? { validity: fullBitmap(length), nullCount: 0 };
  }
  return (
    withNulls.find(({ nullCount }) => nullCount === length) ??
    withNulls.reduce((left, right) =>
      nullsOf(andBits(allocateBits(call), left.validity as Uint8Array, right.validity as Uint8Array), length),
    )
  );
}

/** A charged array of zeros, by default with one for each row. */
export function allocate<T extends Values>(call: Call, arrayType: ArrayType<T>, count: number = call.length): T {
  const bytes = count * arrayType.BYTES_PER_ELEMENT;
  call.memory.charge(bytes);
  return new arrayType(new ArrayBuffer(bytes), 0, count);
}

/** A charged bitmap of zeros. Its buffer has a whole number of 32-bit words. */
export function allocateBits(call: Call, length: number = call.length): Uint8Array {
  return new Uint8Array(allocate(call, Int32Array, (length + 31) >>> 5).buffer, 0, (length + 7) >>> 3);
}

/** `row & rowMask(operand)` is the row to read, also in a constant. */
export function rowMask({ length }: Column): number {
  return length === 1 ? 0 : -1;
}
