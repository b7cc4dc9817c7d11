/** Emits the reading, hashing and comparing of single values of the leaf. */
import type { Expr, I32, Local, Statement } from "../../../wasm/code.ts";
import { brIf, increment, loop, select, when, whileLoop } from "../../../wasm/control.ts";
import type { Locals, NewLocal } from "../../../wasm/module.ts";
import { i32, i64 } from "../../../wasm/numeric.ts";
import { i8x16, v128 } from "../../../wasm/simd.ts";
import { LEAF_AT } from "./memory-map.ts";

/** Numbers are `width` bytes each, and have no nulls between them. */
export const NUMBER = { width: "i32" } as const;
/** The addresses of a leaf's offsets and bytes, and of its present rows, or 0 if all are present. */
export const STRINGS = { offsets: "i32", bytes: "i32", rows: "i32" } as const;

const GOLDEN_RATIO = 0x9e3779b97f4a7c15n;

/** The address and the length of a string. */
export interface Span {
  readonly at: Local<"i32">;
  readonly length: Local<"i32">;
}

export function newSpan(local: NewLocal): Span {
  return { at: local("i32"), length: local("i32") };
}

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

/** Sets a span to a row's string. */
export function stringAt({ offsets, bytes }: { offsets: I32; bytes: I32 }, row: I32, { at, length }: Span): Statement {
  return [
    at.set(i32.add(offsets, i32.shl(row, 2))),
    length.set(i32.sub(i32.load(at, 4), i32.load(at))),
    at.set(i32.add(bytes, i32.load(at))),
  ];
}

/** Sets `hash` from the length of a string and from 8 bytes in every `step`. */
export function hashString(span: Span, step: I32, hash: Local<"i64">, local: NewLocal): Statement {
  const [at, end] = [local("i32"), local("i32")];
  const mix = (word: Expr<"i64">): Statement => hash.set(i64.rotl(i64.mul(i64.xor(hash, word), GOLDEN_RATIO), 29));
  return [
    end.set(i32.add(at.tee(span.at), span.length)),
    hash.set(i64.extendU(span.length)),
    whileLoop(i32.ltU(i32.add(at, 8), end), () => [mix(i64.load(at)), increment(at, step)]),
    // The shift drops the bytes that follow the string.
    when(i32.ltU(at, end), mix(i64.shl(i64.load(at), i64.extendU(i32.shl(i32.sub(at, end), 3))))),
  ];
}

/** A hash of 64 bits as one word, whose top bits are the best mixed. */
export function shortHash(bits: Expr<"i64">): Expr<"i32"> {
  return i32.wrap(i64.shrU(i64.mul(bits, GOLDEN_RATIO), 32));
}

/** Sets `same` to the number of equal bytes that two strings start with, or to `limit` or more if that many are. */
export function countSame(a: Span, b: Span, limit: I32, same: Local<"i32">, local: NewLocal): Statement {
  const equal = local("i32");
  const mask = i8x16.bitmask(i8x16.eq(v128.load(i32.add(a.at, same)), v128.load(i32.add(b.at, same))));
  return [
    same.set(0),
    loop((again) => [
      // The mask has 16 bits, so this finds a zero at the 17th at the latest.
      increment(same, equal.tee(i32.ctz(i32.xor(mask, -1)))),
      brIf(again, i32.and(i32.eq(equal, 16), i32.ltU(same, limit))),
    ]),
  ];
}
