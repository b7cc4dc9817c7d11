import type { Column } from "../../columns/types.ts";

export type Floats = Float32Array | Float64Array;

export function isFloat({ type }: Column): boolean {
  return type.kind === "float32" || type.kind === "float64";
}

/** The exact product less the rounded one, by Dekker's method: the halves of two floats multiply exactly. */
export function productError(a: number, b: number): number {
  const aHead = headOf(a);
  const bHead = headOf(b);
  return aHead * bHead - a * b + aHead * (b - bHead) + (a - aHead) * bHead + (a - aHead) * (b - bHead);
}

/** Rounds to 26 bits. */
function headOf(value: number): number {
  const scaled = value * (2 ** 27 + 1);
  return scaled - (scaled - value);
}
