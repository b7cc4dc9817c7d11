import {
  Expr,
  type I32,
  Label,
  type Local,
  NO_OPERANDS,
  type Operand,
  opcode,
  type Statement,
  toExpr,
  type ValueType,
} from "./code.ts";
import { i32 } from "./numeric.ts";

const NO_RESULT = 0x40;
const BLOCK = opcode("block", [0x02, NO_RESULT], "open");
const LOOP = opcode("loop", [0x03, NO_RESULT], "open");
const IF = opcode("if", [0x04, NO_RESULT], "open");
const BR = opcode("br", [0x0c], "label");
const BR_IF = opcode("br_if", [0x0d], "label");
const BR_TABLE = opcode("br_table", [0x0e], "labels");
const RETURN = opcode("return", [0x0f]);
const DROP = opcode("drop", [0x1a]);
const SELECT = opcode("select", [0x1b]);
const ELSE = new Expr("void", opcode("else", [0x05]), NO_OPERANDS);
const END = new Expr("void", opcode("end", [0x0b], "close"), NO_OPERANDS);

export const unreachable: Expr<"void"> = new Expr("void", opcode("unreachable", [0x00]), NO_OPERANDS);

/** A branch to the label leaves the block. */
export function block(body: (exit: Label) => Statement): Statement {
  const exit = new Label();
  return sections(body(exit), [[exit, false]]);
}

/** Runs once; a branch to the label runs it again. */
export function loop(body: (again: Label) => Statement, again: Label = new Label()): Statement {
  return [new Expr("void", LOOP, NO_OPERANDS, again), body(again), END];
}

/**
 * Labelled sections for forward jumps: `head` and each section may branch to any later section, and fall into the
 * next. The tree stays flat however many there are.
 */
export function sections(head: Statement, labelled: readonly (readonly [Label, Statement])[]): Statement {
  const opens = labelled.map(([label]) => new Expr("void", BLOCK, NO_OPERANDS, label)).reverse();
  return [opens, head, labelled.map(([, body]) => [END, body])];
}

export function when(condition: I32, then: Statement, otherwise: Statement = false): Statement {
  return [new Expr("void", IF, [toExpr("i32", condition)]), then, otherwise && [ELSE, otherwise], END];
}

export function whileLoop(condition: I32, body: (exit: Label, again: Label) => Statement): Statement {
  return block((exit) => loop((again) => [brIf(exit, i32.eqz(condition)), body(exit, again), br(again)]));
}

/** Runs `body` for `counter` from `start` while it is below `end` (unsigned). */
export function forRange(counter: Local<"i32">, start: I32, end: I32, step: I32, body: Statement): Statement {
  return [counter.set(start), whileLoop(i32.ltU(counter, end), () => [body, increment(counter, step)])];
}

export function increment(variable: Local<"i32">, step: I32 = 1): Statement {
  return variable.set(i32.add(variable, step));
}

export function br(label: Label): Statement {
  return new Expr("void", BR, NO_OPERANDS, label);
}

export function brIf(label: Label, condition: I32): Statement {
  return new Expr("void", BR_IF, [toExpr("i32", condition)], label);
}

export function brTable(index: I32, labels: readonly Label[], otherwise: Label): Statement {
  return new Expr("void", BR_TABLE, [toExpr("i32", index)], [...labels, otherwise]);
}

/** Returns from the function. A JavaScript number is an i32. */
export function ret(value?: Expr<ValueType> | number): Statement {
  if (value === undefined) return new Expr("void", RETURN, NO_OPERANDS);
  return new Expr("void", RETURN, [typeof value === "number" ? toExpr("i32", value) : value]);
}

export function drop(value: Expr<ValueType>): Statement {
  return new Expr("void", DROP, [value]);
}

/** Evaluates both values and picks one without a branch. */
export function select<T extends ValueType>(type: T, condition: I32, then: Operand<T>, otherwise: Operand<T>): Expr<T> {
  return new Expr(type, SELECT, [toExpr(type, then), toExpr(type, otherwise), toExpr("i32", condition)]);
}
