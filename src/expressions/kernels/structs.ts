import { getBit } from "../../columns/bitmap.ts";
import { take } from "../../columns/take.ts";
import type { Kernel } from "./kernel.ts";

/** One field of a struct, which is null where the struct is. */
export function child(index: number): Kernel {
  return ({ length, memory }, { validity, children }) => {
    if (!validity) return children[index];
    const rows = new Int32Array(length);
    for (let row = 0; row < length; row++) rows[row] = getBit(validity, row) ? row : -1;
    return take(children[index], rows, memory, true);
  };
}
