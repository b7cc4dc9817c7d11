/** Tensors as plain data, and the checks on what callers pass for them. */
import { refuseDetached } from "../bytes.ts";
import { WirecolError } from "../errors.ts";
import { MAX_BATCH_BYTES } from "../limits.ts";
import { DTYPE_ARRAYS, type Dtype, type DtypeArrays } from "./dtypes.ts";

/** Elements in row-major order, with no shape. Element `i` of strings is `data[offsets[i]]` up to the next offset. */
export type Elements<D extends Dtype = Dtype> = D extends "string"
  ? { dtype: D; data: DtypeArrays[D]; offsets: Int32Array }
  : { dtype: D; data: DtypeArrays[D] };

export type Tensor<D extends Dtype = Dtype> = Elements<D> & { shape: number[] };

/** One element as a caller gives it. A string is taken as UTF-8. */
export type Scalar = number | bigint | boolean | string | Uint8Array;

const utf8 = new TextEncoder();

export function argumentError(reason: string, path?: string): WirecolError {
  return new WirecolError("argument", reason, { path });
}

export function isDimension(size: unknown): size is number {
  return Number.isSafeInteger(size) && (size as number) >= 0;
}

/** The number of elements of a shape. */
export function checkShape(shape: readonly number[], what: string): number {
  if (!Array.isArray(shape) || !shape.every(isDimension)) {
    throw argumentError(`${what} must be an array of integers, none negative.`);
  }
  return shape.reduce((product, size) => product * size, 1);
}

export function shapeText(shape: readonly (number | null)[]): string {
  return `[${shape.map(String).join(", ")}]`;
}

/** Refuses, before anything is allocated, a result that padding would blow up. */
export function checkResultSize(bytes: number, path: string | undefined, advice: string): void {
  if (bytes <= MAX_BATCH_BYTES) return;
  const reason = `The tensors would take ${bytes} bytes, and the limit is ${MAX_BATCH_BYTES}. ${advice}`;
  throw new WirecolError("limit", reason, { path });
}

/** Callers' values as elements. Throws for one that the dtype cannot hold. */
export function toElements(dtype: Dtype, values: readonly unknown[], path: string): Elements {
  const refuse = (value: unknown): never => {
    throw argumentError(`The ${typeof value} ${String(value)} is not a value of dtype ${dtype}.`, path);
  };
  if (dtype === "string") {
    const parts = values.map((value) => (typeof value === "string" ? utf8.encode(value) : value));
    const offsets = new Int32Array(values.length + 1);
    parts.forEach((part, index) => {
      if (part instanceof Uint8Array) refuseDetached(part, "A value", { path });
      offsets[index + 1] = offsets[index] + (part instanceof Uint8Array ? part.length : refuse(part));
    });
    const data = new Uint8Array(offsets[values.length]);
    for (const [index, part] of parts.entries()) data.set(part as Uint8Array, offsets[index]);
    return { dtype, data, offsets };
  }
  const data = new DTYPE_ARRAYS[dtype](values.length);
  values.forEach((value, index) => {
    if (dtype === "float32" || dtype === "float64") {
      data[index] = typeof value === "number" ? value : refuse(value);
      return;
    }
    const isInteger = typeof value === "bigint" || Number.isSafeInteger(value);
    const fits = dtype === "bool" ? typeof value === "boolean" || value === 0 || value === 1 : isInteger;
    const exact = fits ? BigInt(value as number) : refuse(value);
    data[index] = data.BYTES_PER_ELEMENT === 8 ? exact : Number(exact);
    if (BigInt(data[index]) !== exact) refuse(value);
  });
  return { dtype, data } as Elements;
}

/** Spelled out, because object spread would be most of the cost of a small batch. */
export function withShape(elements: Elements, shape: number[]): Tensor {
  if (elements.dtype === "string") return { dtype: "string", shape, data: elements.data, offsets: elements.offsets };
  return { dtype: elements.dtype, shape, data: elements.data } as Tensor;
}

/** One element that is zero, false or empty. */
export function zeroElement(dtype: Dtype): Elements {
  return toElements(dtype, [dtype === "string" ? "" : 0], "");
}

export function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}
