/** Emits the code that numbers the distinct strings of a leaf, in the order of their first use. */
import { block, br, brIf, forRange, increment, loop, ret, when } from "../../../wasm/control.ts";
import type { ModuleBuilder } from "../../../wasm/module.ts";
import { i32, memory } from "../../../wasm/numeric.ts";
import { countSame, hashString, newSpan, rowAt, STRINGS, shortHash, stringAt } from "./values-code.ts";

/** Strings that are made to collide would take quadratic time. It gives up after this many extra probes a string. */
const MAX_PROBES = 4;

const PARAMS = {
  count: "i32",
  ...STRINGS,
  /** Takes a word for each row. */
  indexes: "i32",
  /** A hash table of `2 ** slotBits` words, each 0 or 1 more than an index. It is filled to half at most. */
  table: "i32",
  slotBits: "i32",
  /** These take the offsets and the bytes of the distinct strings. */
  ends: "i32",
  text: "i32",
  maxTextBytes: "i32",
} as const;

/** The function gives the number of distinct strings, or 0 if they do not fit. */
export function emitIntern(module: ModuleBuilder): void {
  const intern = module.func("intern", PARAMS, "i32", (params, local) => {
    const { count, indexes, table, slotBits, ends, text, maxTextBytes } = params;
    const [at, row, slot, entry, entries, used, probes, same] = Array.from({ length: 8 }, () => local("i32"));
    const [value, known, hash] = [newSpan(local), newSpan(local), local("i64")];
    const slotAt = i32.add(table, i32.shl(slot, 2));
    const addEntry = [
      when(i32.or(i32.shrU(entries, i32.sub(slotBits, 1)), i32.gtU(i32.add(used, value.length), maxTextBytes)), ret(0)),
      memory.copy(i32.add(text, used), value.at, value.length),
      increment(used, value.length),
      increment(entries),
      i32.store(i32.add(ends, i32.shl(entries, 2)), used),
      i32.store(slotAt, entry.tee(entries)),
    ];
    const findEntry = block((found) =>
      loop((again) => [
        when(i32.eqz(entry.tee(i32.load(slotAt))), [addEntry, br(found)]),
        stringAt({ offsets: ends, bytes: text }, i32.sub(entry, 1), known),
        when(i32.eq(known.length, value.length), [
          countSame(value, known, value.length, same, local),
          brIf(found, i32.geU(same, value.length)),
        ]),
        when(i32.gtU(probes.tee(i32.add(probes, 1)), i32.mul(count, MAX_PROBES)), ret(0)),
        slot.set(i32.and(i32.add(slot, 1), i32.sub(i32.shl(1, slotBits), 1))),
        br(again),
      ]),
    );
    return [
      memory.fill(table, 0, i32.shl(4, slotBits)),
      i32.store(ends, 0),
      forRange(at, 0, count, 1, [
        row.set(rowAt(params, at)),
        stringAt(params, row, value),
        hashString(value, 8, hash, local),
        slot.set(i32.shrU(shortHash(hash), i32.sub(32, slotBits))),
        findEntry,
        i32.store(i32.add(indexes, i32.shl(row, 2)), i32.sub(entry, 1)),
      ]),
      ret(entries),
    ];
  });
  module.export(intern);
}
