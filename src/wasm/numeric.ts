/** Scalar and memory instructions, named as in the specification but in camel case. */
import { Expr, type I32, NO_OPERANDS, type Operand, opcode, toExpr } from "./code.ts";
import { type Binary, binary, load, store, type Unary, unary } from "./instruction.ts";

type Comparison = "eq" | "ne" | "ltS" | "ltU" | "gtS" | "gtU" | "leS" | "leU" | "geS" | "geU";
type Arithmetic = "add" | "sub" | "mul" | "divU" | "remU" | "and" | "or" | "xor" | "shl" | "shrS" | "shrU" | "rotl";
type IntegerInstructions<T extends "i32" | "i64"> = Record<Comparison, Binary<T, T, "i32">> &
  Record<Arithmetic, Binary<T, T, T>> &
  Record<"clz" | "ctz" | "popcnt", Unary<T, T>> & { eqz: Unary<T, "i32">; const(value: Operand<T>): Expr<T> };

/** Both integer types number their instructions in the same order, from `eqz` and from `clz`. */
function integerInstructions<T extends "i32" | "i64">(type: T, eqz: number, clz: number): IntegerInstructions<T> {
  const compare = (name: string, code: number): Binary<T, T, "i32"> =>
    binary(`${type}.${name}`, eqz + code, type, type, "i32");
  const count = (name: string, code: number): Unary<T, T> => unary(`${type}.${name}`, clz + code, type, type);
  const compute = (name: string, code: number): Binary<T, T, T> =>
    binary(`${type}.${name}`, clz + code, type, type, type);
  return {
    const: (value) => toExpr(type, value),
    eqz: unary(`${type}.eqz`, eqz, type, "i32"),
    eq: compare("eq", 1),
    ne: compare("ne", 2),
    ltS: compare("lt_s", 3),
    ltU: compare("lt_u", 4),
    gtS: compare("gt_s", 5),
    gtU: compare("gt_u", 6),
    leS: compare("le_s", 7),
    leU: compare("le_u", 8),
    geS: compare("ge_s", 9),
    geU: compare("ge_u", 10),
    clz: count("clz", 0),
    ctz: count("ctz", 1),
    popcnt: count("popcnt", 2),
    add: compute("add", 3),
    sub: compute("sub", 4),
    mul: compute("mul", 5),
    divU: compute("div_u", 7),
    remU: compute("rem_u", 9),
    and: compute("and", 10),
    or: compute("or", 11),
    xor: compute("xor", 12),
    shl: compute("shl", 13),
    shrS: compute("shr_s", 14),
    shrU: compute("shr_u", 15),
    rotl: compute("rotl", 16),
  };
}

export const i32 = {
  ...integerInstructions("i32", 0x45, 0x67),
  load: load("i32.load", 0x28, "i32"),
  load8S: load("i32.load8_s", 0x2c, "i32"),
  load8U: load("i32.load8_u", 0x2d, "i32"),
  load16U: load("i32.load16_u", 0x2f, "i32"),
  store: store("i32.store", 0x36, "i32"),
  store8: store("i32.store8", 0x3a, "i32"),
  store16: store("i32.store16", 0x3b, "i32"),
  wrap: unary("i32.wrap_i64", 0xa7, "i64", "i32"),
};

export const i64 = {
  ...integerInstructions("i64", 0x50, 0x79),
  load: load("i64.load", 0x29, "i64"),
  load8U: load("i64.load8_u", 0x31, "i64"),
  load32S: load("i64.load32_s", 0x34, "i64"),
  load32U: load("i64.load32_u", 0x35, "i64"),
  store: store("i64.store", 0x37, "i64"),
  store8: store("i64.store8", 0x3c, "i64"),
  store32: store("i64.store32", 0x3e, "i64"),
  extendS: unary("i64.extend_i32_s", 0xac, "i32", "i64"),
  extendU: unary("i64.extend_i32_u", 0xad, "i32", "i64"),
};

const MEMORY_SIZE = opcode("memory.size", [0x3f, 0]);
const MEMORY_GROW = opcode("memory.grow", [0x40, 0]);
const MEMORY_COPY = opcode("memory.copy", [0xfc, 0x0a, 0, 0]);
const MEMORY_FILL = opcode("memory.fill", [0xfc, 0x0b, 0]);

function addresses(...operands: readonly I32[]): Expr[] {
  return operands.map((operand) => toExpr("i32", operand));
}

/** In V8, `copy` and `fill` are calls into C: below a few hundred bytes a vector loop is faster. */
export const memory = {
  size: (): Expr<"i32"> => new Expr("i32", MEMORY_SIZE, NO_OPERANDS),
  grow: (pages: I32): Expr<"i32"> => new Expr("i32", MEMORY_GROW, addresses(pages)),
  copy: (to: I32, from: I32, length: I32): Expr<"void"> => new Expr("void", MEMORY_COPY, addresses(to, from, length)),
  fill: (to: I32, byte: I32, length: I32): Expr<"void"> => new Expr("void", MEMORY_FILL, addresses(to, byte, length)),
};
