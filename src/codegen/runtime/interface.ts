import type { Expr, I32, ResultType, Statement, ValueType } from "../../wasm/code.ts";
import { ret } from "../../wasm/control.ts";
import type { Arguments, Func, ModuleBuilder, Params } from "../../wasm/module.ts";
import type { Fault } from "../../wire/fault.ts";
import { global } from "../memory-map.ts";

const PACKED_RUN = { node: "i32", row: "i32", start: "i32", end: "i32" } as const;
const CLOSED_ENUM = { numbers: "i32", count: "i32", message: "i32", tag: "i32" } as const;

/** The routines that generated code calls. They are the same for every plan, so they are compiled once. */
const SIGNATURES = {
  /** Makes a failed guard pass: allocates buffers, makes room for `need` items, or clears a oneof for member `need`. */
  prepare: [{ node: "i32", row: "i32", need: "i32" }, "void"],
  /** Takes back all that was written under a node for a row, which must be the last written. */
  clear: [{ node: "i32", row: "i32" }, "void"],
  /** A tag of any length, or 0 if it is invalid. Sets `tagPadding`. */
  longTag: [{ pos: "i32" }, "i32"],
  /** A length of any form in the low half, at most 2 ** 31 - 1, and the address after it in the high half. */
  longLength: [{ pos: "i32" }, "i64"],
  /** Skips one or more unknown fields of `message` under the `UnknownPolicy`. Gives their end, or 0 after a fault. */
  skipUnknown: [{ pos: "i32", end: "i32", depth: "i32", message: "i32" }, "i32"],
  /** The address after the contents and end tag of the group whose field starts at `field`. Sets `groupEnd`. */
  skipGroup: [{ field: "i32", pos: "i32", end: "i32", endTag: "i32", depth: "i32" }, "i32"],
  /** Both may overrun into the slack. `copyText` returns whether any byte is not ASCII. */
  copyBytes: [{ to: "i32", from: "i32", length: "i32" }, "void"],
  copyText: [{ to: "i32", from: "i32", length: "i32" }, "i32"],
  isUtf8: [{ start: "i32", end: "i32" }, "i32"],
  /** Whether a run of varints is well formed; `append` routines also add it to a list. */
  checkVarints: [{ start: "i32", end: "i32" }, "i32"],
  appendBools: [PACKED_RUN, "i32"],
  appendVarints32: [PACKED_RUN, "i32"],
  appendVarints64: [PACKED_RUN, "i32"],
  appendZigzags32: [PACKED_RUN, "i32"],
  appendZigzags64: [PACKED_RUN, "i32"],
  /** Lists a field that counts as unknown because its closed enum does not declare its value. */
  noteUndeclared: [{ message: "i32", tag: "i32" }, "void"],
  /** Whether `value` is among the `count` sorted numbers at `numbers`. */
  isDeclared: [{ value: "i32", numbers: "i32", count: "i32" }, "i32"],
  /** Removes from a list's items after `first` those that are not, and counts them as unknown. */
  dropUndeclared: [{ node: "i32", row: "i32", first: "i32", ...CLOSED_ENUM }, "void"],
  /** Like `checkVarints`, but it also counts the undeclared numbers as unknown. */
  checkEnums: [{ start: "i32", end: "i32", ...CLOSED_ENUM }, "i32"],
} as const;

type Signatures = typeof SIGNATURES;
type FunctionOf<Name extends keyof Signatures> = Func<Signatures[Name][0], Signatures[Name][1]>;
export type RuntimeFunctions = { readonly [Name in keyof Signatures]: FunctionOf<Name> };
export type Runtime = { readonly [Name in keyof Signatures]: Pick<FunctionOf<Name>, "call"> };

const ROUTINES: [string, readonly [Params, ResultType]][] = Object.entries(SIGNATURES);

/** The routines as exports that still need their bodies. */
export function declareRuntime(module: ModuleBuilder): RuntimeFunctions {
  const entries = ROUTINES.map(([name, [params, result]]) => [
    name,
    module.export(module.declare(name, params, result)),
  ]);
  return Object.fromEntries(entries);
}

/**
 * The routines as imports, each added when it is first called. Calls go through a wrapper, because a function that
 * calls an import, however seldom, makes V8 keep two registers for that call in its whole body.
 */
export function importRuntime(module: ModuleBuilder): Runtime {
  const entries = ROUTINES.map(([name, [params, result]]) => {
    let wrapper: Func | undefined;
    const call = (args: Arguments<Params>): Expr => {
      wrapper ??= module.func(`call.${name}`, params, result, (own) => {
        const inner = module.import(name, params, result).call(own);
        return result === "void" ? (inner as Expr<"void">) : ret(inner as Expr<ValueType>);
      });
      return wrapper.call(args);
    };
    return [name, { call }];
  });
  return Object.fromEntries(entries);
}

/** Records why and where a record is bad, and returns 0, as every caller then does. */
export function fail(fault: Fault, address: I32): Statement {
  return [global("fault").set(fault), global("faultAddress").set(address), ret(0)];
}
