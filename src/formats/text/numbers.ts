/** The values of number columns, one at a time and as whole lists. */

import { UNQUOTED_KINDS } from "../../columns/text.ts";
import { NUMBER_ARRAYS, type NumberKind } from "../../columns/types.ts";
import { put, putStored } from "../../spelling/emitters.ts";
import { FLOAT_FORMATS, type FloatKind, type FloatRoutine, floatRoutine } from "../../spelling/floats.ts";
import { putSign, putUnsigned, type UnsignedRoutine } from "../../spelling/integers.ts";
import { putPlainFloat } from "../../spelling/plain-floats.ts";
import type { Expr, I32, Statement } from "../../wasm/code.ts";
import { brIf, loop, ret, when } from "../../wasm/control.ts";
import type { Func, NewLocal } from "../../wasm/module.ts";
import { i32, i64 } from "../../wasm/numeric.ts";
import { Address, NodeField, SMALL_NUMBERS } from "./memory-map.ts";
import type { NodeLocals, WriterModule } from "./output.ts";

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
    if (kind === "float32" || kind === "float64") {
      const general = out.set(this.#floats[kind].call({ out, bits: value, quote: i32.add(node, NodeField.quote) }));
      return [
        value.set(loadNumber(kind, address)),
        putPlainFloat(this.#module, kind, { out, bits: value }, general, local),
      ];
    }
    return [
      value.set(loadNumber(kind, address)),
      (kind === "int32" || kind === "int64") && putSign(out, value, local),
      putUnsigned(this.#unsigned, out, value, local),
    ];
  }

  /** Writes some rows of a node of numbers that has no nulls, in a loop for its kind. There must be at least one. */
  listRoutine(kind: NumberKind): ListRoutine {
    return this.#module.func(`${kind}List`, LIST_PARAMS, "i32", ({ out, node, from, to }, local) => {
      const [at, end, small] = [local("i32"), local("i32"), local("i64")];
      const elements = (value: Statement, more: I32): Statement =>
        loop((again) => [
          this.#module.makeRoom(out),
          punctuate(kind, { out, node }, value),
          when(i32.eq(at.tee(i32.add(at, widthOf(kind))), end), ret(out)),
          brIf(again, more),
        ]);
      const isSmall = i64.ltU(small.tee(loadNumber(kind, at)), SMALL_NUMBERS);
      return [
        at.set(addressOf(kind, node, from)),
        end.set(addressOf(kind, node, to)),
        // Small integers are looked up only until the first large one, so a mixed list mispredicts just once.
        !(kind in FLOAT_FORMATS) &&
          when(isSmall, elements(putStored(out, i32.shl(i32.wrap(small), 3), Address.smallNumbers), isSmall)),
        elements(this.put(kind, { out, node }, at, local), 1),
      ];
    });
  }
}

/** Of the elements of a list, only 64-bit integers have quotation marks. */
function punctuate(kind: NumberKind, { out, node }: NodeLocals, value: Statement): Statement {
  if (UNQUOTED_KINDS.has(kind)) return [value, put(out, ",")];
  return [putStored(out, node, NodeField.quote), value, putStored(out, node, NodeField.suffix)];
}

/** An integer widened to 64 bits, or the bits of a float. */
function loadNumber(kind: NumberKind, address: I32): Expr<"i64"> {
  if (widthOf(kind) === 8) return i64.load(address);
  return kind === "int32" ? i64.load32S(address) : i64.load32U(address);
}

function widthOf(kind: NumberKind): number {
  return NUMBER_ARRAYS[kind].BYTES_PER_ELEMENT;
}

export function addressOf(kind: NumberKind, node: I32, row: I32): Expr<"i32"> {
  return i32.add(i32.load(node, NodeField.values), i32.shl(row, Math.log2(widthOf(kind))));
}
