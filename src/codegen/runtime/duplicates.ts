import type { I32, Label, Local, Statement } from "../../wasm/code.ts";
import { block, br, brIf, forRange, increment, select, when, whileLoop } from "../../wasm/control.ts";
import type { Func, ModuleBuilder } from "../../wasm/module.ts";
import { i32 } from "../../wasm/numeric.ts";
import { hashKey, maxU, minU, requireEqual } from "../bytes.ts";
import { global, scaled } from "../memory-map.ts";
import { NodeRecord, StorageKind } from "../node-record.ts";
import type { Arena } from "./arena.ts";
import type { Buffers } from "./buffers.ts";

/** The least size of the hash table, so that keys seldom collide. A batch with few entries gets a smaller one. */
const ROOMY_SLOTS = 1024;

/**
 * Marks the entries of a map that a later entry of the same row replaces. It runs over the finished key column, so the
 * generated code treats a map as a plain list. A slot holds an entry's number plus one and its key's address; one of
 * an earlier row counts as empty, so the hash table is never cleared.
 */
export function defineDuplicates(module: ModuleBuilder, arena: Arena, buffers: Buffers): Func<{ node: "i32" }, "void"> {
  return module.func("markReplaced", { node: "i32" }, "void", ({ node }, local) => {
    const word = (): Local<"i32"> => local("i32");
    const [row, entry, first, end, key, length, isText] = Array.from({ length: 7 }, word);
    const [slots, size, hash, slot, other] = Array.from({ length: 5 }, word);
    const map = new NodeRecord(node);
    const keys = new NodeRecord(map.get("key"));
    const lengthOf = (index: I32): I32 =>
      select("i32", isText, i32.load(keys.at("values", index, isTextWidth)), keys.get("width"));
    const isTextWidth = i32.shl(isText, 2);

    // Rows often have the same keys as the row before. If those were distinct, two comparisons replace all hashing.
    const [count, last] = [word(), { key: word(), count: word(), bytes: word() }];
    const skipIfSameKeys = (next: Label): Statement =>
      block((unlike) => [
        brIf(unlike, i32.ne(count, last.count)),
        when(
          isText,
          requireEqual(
            local,
            keys.at("values", first, 4),
            keys.at("values", i32.sub(first, count), 4),
            scaled(count, 4),
            br(unlike),
          ),
        ),
        requireEqual(local, key, last.key, last.bytes, br(unlike)),
        [increment(key, last.bytes), br(next)],
      ]);

    const mark: Statement = [
      last.count.set(-1),
      when(
        i32.eqz(map.get("marks")),
        map.set("marks", arena.allocateZeroed.call({ count: map.get("count"), width: 1 })),
      ),
      [i32.store8(i32.add(map.get("marks"), i32.sub(other, 1)), 1), global("hasDuplicates").set(1)],
    ];
    const slotAddress = i32.add(slots, scaled(i32.and(hash, i32.sub(size, 1)), 8));
    const insert: Statement = [
      hashKey(local, hash, key, length),
      whileLoop(i32.gtU(other.tee(i32.load(slot.tee(slotAddress))), first), (found) => [
        block((different) => [
          when(i32.ne(lengthOf(i32.sub(other, 1)), length), br(different)),
          requireEqual(local, key, i32.load(slot, 4), length, br(different)),
          [mark, br(found)],
        ]),
        increment(hash),
      ]),
      [i32.store(slot, i32.add(entry, 1)), i32.store(slot, key, 4)],
    ];
    const wanted = maxU(i32.shl(i32.sub(end, first), 1), minU(i32.shl(map.get("count"), 2), ROOMY_SLOTS));
    const makeRoom = when(i32.gtU(i32.shl(i32.sub(end, first), 1), size), [
      size.set(i32.shl(1, i32.sub(32, i32.clz(i32.sub(wanted, 1))))),
      slots.set(arena.allocateZeroed.call({ count: size, width: 8 })),
    ]);

    return [
      // Entries may all have left out their key.
      when(i32.eqz(keys.get("values")), buffers.touch.call({ node: keys.address })),
      isText.set(i32.eq(keys.get("kind"), StorageKind.BYTES)),
      key.set(select("i32", isText, keys.get("items"), keys.get("values"))),
      forRange(row, 0, new NodeRecord(map.get("table")).get("count"), 1, [
        [first.set(end), increment(end, count.tee(i32.load(map.at("values", row, 4))))],
        block((next) => [
          skipIfSameKeys(next),
          [makeRoom, last.key.set(key), last.count.set(count)],
          forRange(entry, first, end, 1, [length.set(lengthOf(entry)), insert, increment(key, length)]),
          last.bytes.set(i32.sub(key, last.key)),
        ]),
      ]),
    ];
  });
}
