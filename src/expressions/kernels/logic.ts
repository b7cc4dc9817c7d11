/** SQL's three-valued logic, eight rows at a time. A null row's value is 0, so a set bit always means true. */
import { andBits, invertBits, setBit } from "../../columns/bitmap.ts";
import { sparseRows } from "../../columns/sparse.ts";
import type { Column } from "../../columns/types.ts";
import type { Call, Kernel } from "./kernel.ts";
import { allocateBits, BOOL, columnOf, NO_NULLS, nullsOf, strict } from "./strict.ts";

export const and: Kernel = (call, left, right) => {
  const values = andBits(allocateBits(call), left.values as Uint8Array, right.values as Uint8Array);
  if (!left.validity && !right.validity) return columnOf(BOOL, call.length, NO_NULLS, { values });
  return withFalses(call, values, orBits(call, falses(call, left), falses(call, right)));
};

export const or: Kernel = (call, left, right) => {
  const values = orBits(call, left.values as Uint8Array, right.values as Uint8Array);
  if (!left.validity && !right.validity) return columnOf(BOOL, call.length, NO_NULLS, { values });
  const bits = falses(call, left);
  return withFalses(call, values, andBits(bits, bits, falses(call, right)));
};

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

function orBits(call: Call, left: Uint8Array, right: Uint8Array): Uint8Array {
  const bits = allocateBits(call);
  for (let at = 0; at < bits.length; at++) bits[at] = left[at] | right[at];
  return bits;
}

/** The column that is null where it is neither true nor false. */
function withFalses(call: Call, values: Uint8Array, falseBits: Uint8Array): Column {
  return columnOf(BOOL, call.length, nullsOf(orBits(call, values, falseBits), call.length), { values });
}
