/** The values of number columns, one at a time and as whole lists. */

import { NUMBER_ARRAYS, type NumberKind } from "../../columns/types.ts";
import type { Expr, I32, Statement } from "../../wasm/code.ts";
import { brIf, increment, loop, ret } from "../../wasm/control.ts";
import type { Func, NewLocal } from "../../wasm/module.ts";
import { i32, i64 } from "../../wasm/numeric.ts";
import { type FloatKind, type FloatRoutine, floatRoutine } from "./floats.ts";
import { putFraction } from "./fractions.ts";
import { putSign, putUnsigned, type UnsignedRoutine } from "./integers.ts";
import { NodeField } from "./memory-map.ts";
import { type NodeLocals, put, putStored, type WriterModule } from "./output.ts";

const LIST_PARAMS = { out: "i32", node: "i32", from: "i32", to: "i32" } as const;
export type ListRoutine = Func<typeof LIST_PARAMS, "i32">;

/** Emits the usual cases in place, and calls for the others. */
export class NumberWriter {
  readonly #module: WriterModule;
  readonly #unsigned: UnsignedRoutine;
  readonly #floats: Record<FloatKind, FloatRoutine>;

  constructor(module: WriterModule, unsigned: UnsignedRoutine) {
    this.#module = module;
    this.#unsigned = unsigned;
    this.#floats = {
      float32: floatRoutine(module, unsigned, "float32"),
      float64: floatRoutine(module, unsigned, "float64"),
    };
  }

  /** Writes the number at an address. */
  put(kind: NumberKind, { out, node }: NodeLocals, address: I32, local: NewLocal): Statement {
    const value = local("i64");
    const load = widthOf(kind) === 8 ? i64.load : kind === "int32" ? i64.load32S : i64.load32U;
    if (kind === "float32" || kind === "float64") {
      const general = out.set(this.#floats[kind].call({ out, bits: value, node }));
      return [value.set(load(address)), putFraction(this.#module, kind, { out, bits: value }, general, local)];
    }
    return [
      value.set(load(address)),
      (kind === "int32" || kind === "int64") && putSign(out, value, local),
      putUnsigned(this.#unsigned, out, value, local),
    ];
  }

  /** Writes some rows of a node of numbers that has no nulls, in a loop for its kind. There must be at least one. */
  listRoutine(kind: NumberKind): ListRoutine {
    return this.#module.func(`${kind}List`, LIST_PARAMS, "i32", ({ out, node, from, to }, local) => {
      const [at, end] = [local("i32"), local("i32")];
      return [
        at.set(addressOf(kind, node, from)),
        end.set(addressOf(kind, node, to)),
        loop((again) => [
          this.#module.makeRoom(out),
          // Only 64-bit integers have quotation marks.
          kind.endsWith("int64") && [
            i64.store(out, i64.load(node, NodeField.prefix)),
            increment(out, i32.load(node, NodeField.prefixLength)),
          ],
          this.put(kind, { out, node }, at, local),
          kind.endsWith("int64") ? putStored(out, node, NodeField.suffix) : put(out, ","),
          brIf(again, i32.ltU(at.tee(i32.add(at, widthOf(kind))), end)),
        ]),
        ret(out),
      ];
    });
  }
}

function widthOf(kind: NumberKind): number {
  return NUMBER_ARRAYS[kind].BYTES_PER_ELEMENT;
}

export function addressOf(kind: NumberKind, node: I32, row: I32): Expr<"i32"> {
  return i32.add(i32.load(node, NodeField.values), i32.shl(row, Math.log2(widthOf(kind))));
}
