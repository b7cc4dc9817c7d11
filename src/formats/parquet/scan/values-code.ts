/** Emits the reading of one value of the leaf. */
import type { Expr, I32, Local, Statement } from "../../../wasm/code.ts";
import { select } from "../../../wasm/control.ts";
import type { Locals } from "../../../wasm/module.ts";
import { i32, i64 } from "../../../wasm/numeric.ts";
import { LEAF_AT } from "./memory-map.ts";

/** Numbers are `width` bytes each, and have no nulls between them. */
export const NUMBER = { width: "i32" } as const;
/** The addresses of a leaf's offsets and bytes, and of its present rows, or 0 if all are present. */
export const STRINGS = { offsets: "i32", bytes: "i32", rows: "i32" } as const;

/** The bits of the number at a position in the leaf. They are at the top of 64, so one code serves both widths. */
export function numberAt(position: I32, width: I32): Expr<"i64"> {
  return i64.shl(i64.load(position, LEAF_AT), unusedBits(width));
}

export function unusedBits(width: I32): Expr<"i64"> {
  return i64.extendU(i32.sub(64, i32.shl(width, 3)));
}

/** The row of the present value with this index. */
export function rowAt({ rows }: Locals<typeof STRINGS>, index: I32): Expr<"i32"> {
  return select("i32", rows, i32.load(i32.add(rows, i32.shl(index, 2))), index);
}

/** Sets the address and the length of a row's string. */
export function stringAt(
  { offsets, bytes }: Locals<typeof STRINGS>,
  row: I32,
  at: Local<"i32">,
  length: Local<"i32">,
): Statement {
  return [
    at.set(i32.add(offsets, i32.shl(row, 2))),
    length.set(i32.sub(i32.load(at, 4), i32.load(at))),
    at.set(i32.add(bytes, i32.load(at))),
  ];
}
