/** Vector instructions, named as in the specification but in camel case. */
import { Expr, type V128, vectorConstant } from "./code.ts";
import { type Binary, binary, load, numbered, SIMD, store, type Unary, unary } from "./instruction.ts";

const lanewise = (name: string, code: number): Binary<"v128", "v128", "v128"> =>
  binary(name, SIMD + code, "v128", "v128", "v128");
const shift = (name: string, code: number): Binary<"v128", "i32", "v128"> =>
  binary(name, SIMD + code, "v128", "i32", "v128");
const transform = (name: string, code: number): Unary<"v128", "v128"> => unary(name, SIMD + code, "v128", "v128");
const reduce = (name: string, code: number): Unary<"v128", "i32"> => unary(name, SIMD + code, "v128", "i32");

const SHUFFLE = numbered("i8x16.shuffle", SIMD + 0x0d, "bytes");
const EXTRACT_32 = numbered("i32x4.extract_lane", SIMD + 0x1b, "lane");
const EXTRACT_64 = numbered("i64x2.extract_lane", SIMD + 0x1d, "lane");
const REPLACE_64 = numbered("i64x2.replace_lane", SIMD + 0x1e, "lane");

export const v128 = {
  /** V8 rebuilds a constant at every use; in a loop, load it from memory beforehand instead. */
  const: vectorConstant,
  load: load("v128.load", SIMD + 0x00, "v128"),
  load32Splat: load("v128.load32_splat", SIMD + 0x09, "v128"),
  load64Zero: load("v128.load64_zero", SIMD + 0x5d, "v128"),
  store: store("v128.store", SIMD + 0x0b, "v128"),
  not: transform("v128.not", 0x4d),
  and: lanewise("v128.and", 0x4e),
  /** `a & ~b` */
  andnot: lanewise("v128.andnot", 0x4f),
  or: lanewise("v128.or", 0x50),
  xor: lanewise("v128.xor", 0x51),
  anyTrue: reduce("v128.any_true", 0x53),
};

export const i8x16 = {
  splat: unary("i8x16.splat", SIMD + 0x0f, "i32", "v128"),
  /** Lanes 0 to 15 come from `a`, 16 to 31 from `b`. */
  shuffle: (a: V128, b: V128, lanes: readonly number[]): Expr<"v128"> => new Expr("v128", SHUFFLE, [a, b], lanes),
  swizzle: lanewise("i8x16.swizzle", 0x0e),
  eq: lanewise("i8x16.eq", 0x23),
  ltS: lanewise("i8x16.lt_s", 0x25),
  ltU: lanewise("i8x16.lt_u", 0x26),
  gtS: lanewise("i8x16.gt_s", 0x27),
  bitmask: reduce("i8x16.bitmask", 0x64),
  add: lanewise("i8x16.add", 0x6e),
  sub: lanewise("i8x16.sub", 0x71),
  subSatU: lanewise("i8x16.sub_sat_u", 0x73),
};

export const i16x8 = {
  extendLowS: transform("i16x8.extend_low_i8x16_s", 0x87),
  extendHighS: transform("i16x8.extend_high_i8x16_s", 0x88),
  shl: shift("i16x8.shl", 0x8b),
  shrU: shift("i16x8.shr_u", 0x8d),
  add: lanewise("i16x8.add", 0x8e),
  mul: lanewise("i16x8.mul", 0x95),
};

export const i32x4 = {
  extendLowS: transform("i32x4.extend_low_i16x8_s", 0xa7),
  extendHighS: transform("i32x4.extend_high_i16x8_s", 0xa8),
  splat: unary("i32x4.splat", SIMD + 0x11, "i32", "v128"),
  extractLane: (a: V128, lane: number): Expr<"i32"> => new Expr("i32", EXTRACT_32, [a], lane),
  eq: lanewise("i32x4.eq", 0x37),
  bitmask: reduce("i32x4.bitmask", 0xa4),
  shl: shift("i32x4.shl", 0xab),
  shrS: shift("i32x4.shr_s", 0xac),
  shrU: shift("i32x4.shr_u", 0xad),
  add: lanewise("i32x4.add", 0xae),
  sub: lanewise("i32x4.sub", 0xb1),
  dot: lanewise("i32x4.dot_i16x8_s", 0xba),
};

export const i64x2 = {
  splat: unary("i64x2.splat", SIMD + 0x12, "i64", "v128"),
  extractLane: (a: V128, lane: number): Expr<"i64"> => new Expr("i64", EXTRACT_64, [a], lane),
  replaceLane: (a: V128, lane: number, value: Expr<"i64">): Expr<"v128"> =>
    new Expr("v128", REPLACE_64, [a, value], lane),
  extendLowS: transform("i64x2.extend_low_i32x4_s", 0xc7),
  extendHighS: transform("i64x2.extend_high_i32x4_s", 0xc8),
};
