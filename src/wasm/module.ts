import {
  type Callee,
  Expr,
  Local,
  type Operand,
  opcode,
  type ResultType,
  type Statement,
  toExpr,
  type ValueType,
} from "./code.ts";

/** Parameter names and types, in order. */
export type Params = Readonly<Record<string, ValueType>>;
export type Locals<P extends Params> = { readonly [Name in keyof P]: Local<P[Name]> };
export type Arguments<P extends Params> = { readonly [Name in keyof P]: Operand<P[Name]> };
/** Declares a local variable, which starts as zero. */
export type NewLocal = <T extends ValueType>(type: T) => Local<T>;
export type Body<P extends Params> = (params: Locals<P>, local: NewLocal) => Statement;

const CALL = opcode("call", [0x10], "function");
const CALL_INDIRECT = opcode("call_indirect", [0x11], "type");

/** A function of a module. One that has a result must `ret` it on every path. */
export class Func<P extends Params = Params, R extends ResultType = ResultType> implements Callee {
  readonly name: string;
  readonly params: P;
  readonly result: R;
  readonly locals: ValueType[] = [];
  body: Statement = false;
  /** Set when the module is encoded. */
  index = -1;

  constructor(name: string, params: P, result: R) {
    this.name = name;
    this.params = params;
    this.result = result;
  }

  define(body: Body<P>): this {
    const params = Object.entries(this.params).map(([name, type], index) => [name, new Local(type, index)]);
    const local: NewLocal = (type) => new Local(type, params.length + this.locals.push(type) - 1);
    this.body = body(Object.fromEntries(params), local);
    return this;
  }

  call(args: Arguments<P>): Expr<R> {
    return new Expr(this.result, CALL, this.#operands(args), this);
  }

  /** Calls the function at `slot` of the module's table, which must have this one's type. */
  callThroughTable(slot: Operand<"i32">, args: Arguments<P>): Expr<R> {
    return new Expr(this.result, CALL_INDIRECT, [...this.#operands(args), toExpr("i32", slot)], this);
  }

  #operands(args: Arguments<P>): Expr[] {
    return Object.keys(this.params).map((name) => toExpr<ValueType>(this.params[name], args[name]));
  }
}

/** A module under construction. It imports its memory as `env.memory` and its functions from `env` too. */
export class ModuleBuilder {
  readonly imports: Func[] = [];
  readonly functions: Func[] = [];
  readonly exports: Func[] = [];
  /** Whether it also imports a table of functions, as `env.table`. */
  importsTable = false;

  import<const P extends Params, R extends ResultType>(name: string, params: P, result: R): Func<P, R> {
    return add(this.imports, new Func(name, params, result));
  }

  /** Adds a function whose body comes later, through `define`, so that it can be called recursively. */
  declare<const P extends Params, R extends ResultType>(name: string, params: P, result: R): Func<P, R> {
    return add(this.functions, new Func(name, params, result));
  }

  func<const P extends Params, R extends ResultType>(name: string, params: P, result: R, body: Body<P>): Func<P, R> {
    return this.declare(name, params, result).define(body);
  }

  /** Exports a function under its own name. */
  export<P extends Params, R extends ResultType>(func: Func<P, R>): Func<P, R> {
    return add(this.exports, func);
  }
}

function add<P extends Params, R extends ResultType>(list: Func[], func: Func<P, R>): Func<P, R> {
  list.push(func as Func);
  return func;
}
