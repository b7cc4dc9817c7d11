/** Emits the code that sets the values of a leaf apart from its nulls. */
import { forRange, increment, when, whileLoop } from "../../../wasm/control.ts";
import type { ModuleBuilder } from "../../../wasm/module.ts";
import { i32, i64 } from "../../../wasm/numeric.ts";
import { LEAF_AT } from "./memory-map.ts";
import { NUMBER } from "./values-code.ts";

export function emitPresent(module: ModuleBuilder): void {
  emitListRows(module);
  emitGather(module);
}

/** Writes at `rows` the numbers of the first `count` bits that are set. */
function emitListRows(module: ModuleBuilder): void {
  const params = { validity: "i32", rows: "i32", count: "i32" } as const;
  const list = module.func("listRows", params, "void", ({ validity, rows, count }, local) => {
    const [first, end, bits] = [local("i32"), local("i32"), local("i64")];
    const isWanted = i32.ltU(rows, end);
    return [
      end.set(i32.add(rows, i32.shl(count, 2))),
      whileLoop(isWanted, () => [
        bits.set(i64.load(i32.add(validity, i32.shrU(first, 3)))),
        whileLoop(i32.and(i64.ne(bits, 0), isWanted), () => [
          i32.store(rows, i32.add(first, i32.wrap(i64.ctz(bits)))),
          increment(rows, 4),
          bits.set(i64.and(bits, i64.sub(bits, 1))),
        ]),
        increment(first, 64),
      ]),
    ];
  });
  module.export(list);
}

/** Moves the numbers of some rows, which must rise, to the start of the leaf. */
function emitGather(module: ModuleBuilder): void {
  const params = { rows: "i32", count: "i32", ...NUMBER } as const;
  const gather = module.func("gather", params, "void", ({ rows, count, width }, local) => {
    const index = local("i32");
    const from = i32.mul(i32.load(i32.add(rows, i32.shl(index, 2))), width);
    const to = i32.mul(index, width);
    return when(
      i32.eq(width, 4),
      forRange(index, 0, count, 1, i32.store(to, i32.load(from, LEAF_AT), LEAF_AT)),
      forRange(index, 0, count, 1, i64.store(to, i64.load(from, LEAF_AT), LEAF_AT)),
    );
  });
  module.export(gather);
}
