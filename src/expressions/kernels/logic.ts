/** SQL's three-valued logic, eight rows at a time. A null row's value is 0, so a set bit always means true. */
import { andBits, fullBitmap, invertBits, setBit } from "../../columns/bitmap.ts";
import { sparseRows } from "../../columns/sparse.ts";
import type { Column } from "../../columns/types.ts";
import type { Call, Kernel } from "./kernel.ts";
import { allocateBits, BOOL, columnOf, NO_NULLS, nullsOf, strict } from "./strict.ts";

export const and: Kernel = connective(false);
export const or: Kernel = connective(true);

/** An operand that has the `decisive` value gives the result, even if the other is null. */
function connective(decisive: boolean): Kernel {
  const flip = decisive ? 0 : -1;
  return (call, left, right) => {
    const [a, b, values] = [left.values as Uint8Array, right.values as Uint8Array, allocateBits(call)];
    if (decisive) for (let at = 0; at < values.length; at++) values[at] = a[at] | b[at];
    else andBits(values, a, b);
    if (!left.validity && !right.validity) return columnOf(BOOL, call.length, NO_NULLS, { values });
    const [aKnown, bKnown] = [left, right].map(({ validity }) => validity ?? fullBitmap(call.length));
    const known = allocateBits(call);
    for (let at = 0; at < known.length; at++) {
      known[at] = (aKnown[at] & (bKnown[at] | (a[at] ^ flip))) | (bKnown[at] & (b[at] ^ flip));
    }
    return columnOf(BOOL, call.length, nullsOf(known, call.length), { values });
  };
}

export const not: Kernel = strict(BOOL, (call, operand) => ({ values: falses(call, operand) }));

export const isNull: Kernel = (call, operand) => {
  const { length } = call;
  if (operand.nullCount === 0) return call.memory.zeros.rows(length).column(BOOL, false);
  const values = allocateBits(call);
  for (const row of sparseRows(operand) ?? []) setBit(values, row);
  return columnOf(BOOL, length, NO_NULLS, { values: invertBits(values, operand.validity ?? values, length) });
};

/** A new bitmap of the rows of a bool column that are false, and so not null. */
export function falses(call: Call, { length, validity, values }: Column): Uint8Array {
  const bits = invertBits(allocateBits(call, length), values as Uint8Array, length);
  return validity ? andBits(bits, bits, validity) : bits;
}
