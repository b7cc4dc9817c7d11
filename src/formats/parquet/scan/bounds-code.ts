/** Emits the code that reads all of a leaf's values, for their bounds and those of their deltas. */
import type { Expr, Local, Statement } from "../../../wasm/code.ts";
import { forRange, ret, select, when } from "../../../wasm/control.ts";
import type { ModuleBuilder } from "../../../wasm/module.ts";
import { i32, i64 } from "../../../wasm/numeric.ts";
import { MAX_AT, MIN_AT } from "./memory-map.ts";
import {
  countSame,
  NUMBER,
  newSpan,
  numberAt,
  rowAt,
  type Span,
  STRINGS,
  stringAt,
  unusedBits,
} from "./values-code.ts";

const MAX_INT64 = 2n ** 63n - 1n;

export function emitBounds(module: ModuleBuilder): void {
  emitBoundNumbers(module);
  emitBoundStrings(module);
  emitDeltasFit(module);
}

/** Each value is turned into a signed integer of the same order, so one loop serves all types. A NaN sorts to an end. */
function emitBoundNumbers(module: ModuleBuilder): void {
  const params = { size: "i32", ...NUMBER, isFloat: "i32", isUnsigned: "i32" } as const;
  const bound = module.func("boundNumbers", params, "void", ({ size, width, isFloat, isUnsigned }, local) => {
    const at = local("i32");
    const [key, min, max, floatMask, signMask] = Array.from({ length: 5 }, () => local("i64"));
    // The bits of a negative float fall as its value rises. Done twice, this gives back the bits.
    const reorder = (bits: Local<"i64">): Expr<"i64"> =>
      i64.xor(i64.xor(bits, i64.and(i64.shrS(bits, 63), floatMask)), signMask);
    return [
      floatMask.set(select("i64", isFloat, MAX_INT64, 0)),
      signMask.set(select("i64", isUnsigned, ~MAX_INT64, 0)),
      min.set(MAX_INT64),
      max.set(~MAX_INT64),
      forRange(at, 0, size, width, [
        key.set(numberAt(at, width)),
        key.set(reorder(key)),
        min.set(select("i64", i64.ltS(key, min), key, min)),
        max.set(select("i64", i64.gtS(key, max), key, max)),
      ]),
      i64.store(MIN_AT, reorder(min)),
      i64.store(MAX_AT, reorder(max)),
    ];
  });
  module.export(bound);
}

function emitBoundStrings(module: ModuleBuilder): void {
  const bound = module.func("boundStrings", { count: "i32", ...STRINGS }, "void", (params, local) => {
    const [index, row, common, same] = Array.from({ length: 4 }, () => local("i32"));
    const [value, min, max] = Array.from({ length: 3 }, () => newSpan(local));
    const ifLess = (a: Span, b: Span, then: Statement): Statement => {
      const byBytes = i32.ltU(i32.load8U(i32.add(a.at, same)), i32.load8U(i32.add(b.at, same)));
      return [
        common.set(select("i32", i32.ltU(a.length, b.length), a.length, b.length)),
        countSame(a, b, common, same, local),
        when(select("i32", i32.ltU(same, common), byBytes, i32.ltU(a.length, b.length)), then),
      ];
    };
    const keep = (span: Span, address: number): Statement => [stringAt(params, row, span), i32.store(address, row)];
    return [
      row.set(rowAt(params, 0)),
      keep(min, MIN_AT),
      keep(max, MAX_AT),
      forRange(index, 1, params.count, 1, [
        row.set(rowAt(params, index)),
        stringAt(params, row, value),
        ifLess(value, min, keep(min, MIN_AT)),
        ifLess(max, value, keep(max, MAX_AT)),
      ]),
    ];
  });
  module.export(bound);
}

/** Whether each delta is a signed number of so many bits. Deltas wrap around at the integers' width, as in the format. */
function emitDeltasFit(module: ModuleBuilder): void {
  const fit = module.func(
    "deltasFit",
    { size: "i32", ...NUMBER, bits: "i32" },
    "i32",
    ({ size, width, bits }, local) => {
      const at = local("i32");
      const [value, last, half] = [local("i64"), local("i64"), local("i64")];
      const delta = i64.shrS(i64.sub(value.tee(numberAt(at, width)), last), unusedBits(width));
      return [
        half.set(i64.shl(1, i64.extendU(i32.sub(bits, 1)))),
        last.set(numberAt(0, width)),
        forRange(at, width, size, width, [
          when(i64.geU(i64.add(delta, half), i64.shl(half, 1)), ret(0)),
          last.set(value),
        ]),
        ret(1),
      ];
    },
  );
  module.export(fit);
}
