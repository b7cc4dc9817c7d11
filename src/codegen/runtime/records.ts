import { forRange, ret, when } from "../../wasm/control.ts";
import type { ModuleBuilder } from "../../wasm/module.ts";
import { i32 } from "../../wasm/numeric.ts";
import { ENDS_ADDRESS, INPUT_ADDRESS, STARTS_ADDRESS, scaled } from "../memory-map.ts";

/**
 * Turns the chunk's bounds from positions in the caller's `size` bytes into addresses, with the first record at the
 * start of the input. Gives the index of the first record that is out of order or out of range, or else `count`.
 */
export function definePlaceRecords(module: ModuleBuilder): void {
  const place = module.func("placeRecords", { count: "i32", size: "i32" }, "i32", ({ count, size }, local) => {
    const [at, start, end, previous, shift] = [local("i32"), local("i32"), local("i32"), local("i32"), local("i32")];
    // Compared without their sign, negative positions lie past the end.
    const isBad = i32.or(i32.or(i32.gtU(previous, start), i32.gtU(start, end)), i32.gtU(end, size));
    return [
      shift.set(i32.sub(INPUT_ADDRESS, i32.load(0, STARTS_ADDRESS))),
      forRange(at, 0, scaled(count, 4), 4, [
        [start.set(i32.load(at, STARTS_ADDRESS)), end.set(i32.load(at, ENDS_ADDRESS))],
        when(isBad, ret(i32.shrU(at, 2))),
        [i32.store(at, i32.add(start, shift), STARTS_ADDRESS), i32.store(at, i32.add(end, shift), ENDS_ADDRESS)],
        previous.set(end),
      ]),
      ret(count),
    ];
  });
  module.export(place);
}
