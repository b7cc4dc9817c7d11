/** WebAssembly code as a typed tree, so that the type checker rejects what the validator would. */

export type ValueType = "i32" | "i64" | "f32" | "f64" | "v128";
export type ResultType = ValueType | "void";

/** What follows an opcode in the binary format. */
export type ImmediateKind =
  | "none"
  | "signed"
  | "float"
  | "bytes"
  | "lane"
  | "index"
  | "memory"
  | "open"
  | "close"
  | "label"
  | "labels"
  | "function"
  | "type";

export interface Opcode {
  readonly name: string;
  readonly bytes: readonly number[];
  readonly immediate: ImmediateKind;
}

/** The target of a branch: the end of a block or the start of a loop. */
export class Label {
  /** How many blocks enclose it; set while its function is encoded or printed. */
  depth = -1;
}

/** What `call` needs to know of a function. */
export interface Callee {
  readonly name: string;
  index: number;
}

export type Immediate = number | bigint | readonly number[] | Label | readonly Label[] | Callee | null;

/** An instruction with the instructions that compute its operands. */
export class Expr<T extends ResultType = ResultType> {
  declare readonly type: T;
  declare readonly opcode: Opcode;
  declare readonly operands: readonly Expr[];
  declare readonly immediate: Immediate;

  constructor(type: T, opcode: Opcode, operands: readonly Expr[], immediate: Immediate = null) {
    this.type = type;
    this.opcode = opcode;
    this.operands = operands;
    this.immediate = immediate;
  }
}

/** Instructions that leave nothing on the stack. A falsy value emits nothing, for `condition && statement`. */
export type Statement = Expr<"void"> | false | null | undefined | readonly Statement[];

/** An operand of type `T`. JavaScript numbers and bigints stand for constants. */
export type Operand<T extends ValueType> =
  Expr<T> | (T extends "i64" ? bigint | number : T extends "v128" ? never : number);
export type I32 = Operand<"i32">;
export type I64 = Operand<"i64">;
export type V128 = Operand<"v128">;

export function opcode(name: string, bytes: readonly number[], immediate: ImmediateKind = "none"): Opcode {
  return { name, bytes, immediate };
}

export const NO_OPERANDS: readonly Expr[] = [];

const CONSTANT: Record<ValueType, Opcode> = {
  i32: opcode("i32.const", [0x41], "signed"),
  i64: opcode("i64.const", [0x42], "signed"),
  f32: opcode("f32.const", [0x43], "float"),
  f64: opcode("f64.const", [0x44], "float"),
  v128: opcode("v128.const", [0xfd, 0x0c], "bytes"),
};

export function toExpr<T extends ValueType>(type: T, operand: Operand<T>): Expr<T> {
  if (typeof operand === "object") return operand;
  const value = type === "i64" ? BigInt.asIntN(64, BigInt(operand)) : type === "i32" ? Number(operand) | 0 : operand;
  return new Expr(type, CONSTANT[type], NO_OPERANDS, value);
}

export function vectorConstant(bytes: readonly number[]): Expr<"v128"> {
  return new Expr("v128", CONSTANT.v128, NO_OPERANDS, bytes);
}

const LOCAL_GET = opcode("local.get", [0x20], "index");
const LOCAL_SET = opcode("local.set", [0x21], "index");
const LOCAL_TEE = opcode("local.tee", [0x22], "index");

/** A parameter or local variable. As an operand it stands for its value. */
export class Local<T extends ValueType> extends Expr<T> {
  constructor(type: T, index: number) {
    super(type, LOCAL_GET, NO_OPERANDS, index);
  }

  set(value: Operand<T>): Expr<"void"> {
    return new Expr("void", LOCAL_SET, [toExpr(this.type, value)], this.immediate);
  }

  /** Sets the variable and gives the value. */
  tee(value: Operand<T>): Expr<T> {
    return new Expr(this.type, LOCAL_TEE, [toExpr(this.type, value)], this.immediate);
  }
}

/** Calls `visit` on each top-level instruction, in order. */
export function eachInstruction(statement: Statement, visit: (instruction: Expr) => void): void {
  if (statement instanceof Expr) visit(statement);
  else if (statement) for (const part of statement) eachInstruction(part, visit);
}
