/** Factories for the typed functions that build instructions, one for each shape of operands. */
import {
  Expr,
  type I32,
  type ImmediateKind,
  type Opcode,
  type Operand,
  opcode,
  toExpr,
  type ValueType,
} from "./code.ts";

export type Unary<A extends ValueType, R extends ValueType> = (a: Operand<A>) => Expr<R>;
export type Binary<A extends ValueType, B extends ValueType, R extends ValueType> = (
  a: Operand<A>,
  b: Operand<B>,
) => Expr<R>;
/** `offset` is a constant that is added to the address; it cannot be negative. */
export type Load<T extends ValueType> = (address: I32, offset?: number) => Expr<T>;
export type Store<T extends ValueType> = (address: I32, value: Operand<T>, offset?: number) => Expr<"void">;

/** Added to the number of a SIMD instruction, which the binary format writes after a prefix. */
export const SIMD = 0x100;

export function numbered(name: string, code: number, immediate: ImmediateKind = "none"): Opcode {
  if (code < SIMD) return opcode(name, [code], immediate);
  return opcode(name, code < SIMD + 0x80 ? [0xfd, code - SIMD] : [0xfd, code - SIMD, 1], immediate);
}

export function unary<A extends ValueType, R extends ValueType>(name: string, code: number, a: A, r: R): Unary<A, R> {
  const op = numbered(name, code);
  return (x) => new Expr(r, op, [toExpr(a, x)]);
}

export function binary<A extends ValueType, B extends ValueType, R extends ValueType>(
  name: string,
  code: number,
  a: A,
  b: B,
  r: R,
): Binary<A, B, R> {
  const op = numbered(name, code);
  return (x, y) => new Expr(r, op, [toExpr(a, x), toExpr(b, y)]);
}

export function load<T extends ValueType>(name: string, code: number, type: T): Load<T> {
  const op = numbered(name, code, "memory");
  return (address, offset = 0) => new Expr(type, op, [toExpr("i32", address)], offset);
}

export function store<T extends ValueType>(name: string, code: number, type: T): Store<T> {
  const op = numbered(name, code, "memory");
  return (address, value, offset = 0) => new Expr("void", op, [toExpr("i32", address), toExpr(type, value)], offset);
}
