/** Beginning a batch, measuring it, and turning its buffers into Arrow's layout. */

import { ZERO_BYTES_PER_ROW } from "../../columns/absent.ts";
import type { Expr, I32, Local, Statement } from "../../wasm/code.ts";
import { drop, forRange, increment, ret, select, when } from "../../wasm/control.ts";
import type { ModuleBuilder } from "../../wasm/module.ts";
import { i32, i64 } from "../../wasm/numeric.ts";
import { i8x16, i16x8, i32x4, v128 } from "../../wasm/simd.ts";
import { maxU } from "../bytes.ts";
import { global, IMAGE_ADDRESS, scaled } from "../memory-map.ts";
import { ENTRY, ENTRY_WORDS, NodeRecord, StorageKind } from "../node-record.ts";
import { type Arena, zeroVector } from "./arena.ts";
import { type Buffers, eachLinked } from "./buffers.ts";
import { defineDuplicates } from "./duplicates.ts";

/**
 * A buffer of this size is copied out straight from where it lies. Smaller ones are first gathered in one block,
 * because allocating an ArrayBuffer costs more than copying them twice.
 */
const LARGE_BYTES = 16 * 1024;
/** The most buffers that a node has. */
const BUFFERS_PER_NODE = 4;

const root = new NodeRecord(0, IMAGE_ADDRESS);

export function defineBatch(module: ModuleBuilder, arena: Arena, buffers: Buffers): void {
  module.export(
    module.func("begin", { top: "i32", rows: "i32", hintScale: "i32" }, "void", ({ top, rows, hintScale }) => [
      [global("top").set(top), global("hintScale").set(hintScale)],
      (
        [
          "touched",
          "touchedCount",
          "inputBytes",
          "unknownBytes",
          "unknownCount",
          "largeCount",
          "hasDuplicates",
        ] as const
      ).map((name) => global(name).set(0)),
      // The list of records belongs to no table. One slot, for its length, lets it be appended to as any list is.
      root.set("values", arena.allocateZeroed.call({ count: 1, width: 4 })),
      [root.set("count", 0), root.set("members", 0), root.set("capacity", rows)],
      root.set("rowBytes", root.get("minRowBytes")),
    ]),
  );

  // The size of the touched nodes and of the zeros that stand in for the others, in KiB so that it cannot overflow.
  module.export(
    module.func("measure", {}, "i32", (_, local) => {
      const total = local("i64");
      const add = (record: NodeRecord): Statement => {
        const isTable = i32.geU(record.get("kind"), StorageKind.TABLE);
        const each = select("i32", isTable, maxU(record.get("rowBytes"), ZERO_BYTES_PER_ROW), record.get("itemWidth"));
        return total.set(i64.add(total, i64.mul(i64.extendU(record.get("count")), i64.extendU(each))));
      };
      return [
        add(root),
        eachLinked(local("i32"), global("touched").get(), "nextTouched", add),
        ret(i32.wrap(i64.shrU(i64.add(total, 1023), 10))),
      ];
    }),
  );

  const markReplaced = defineDuplicates(module, arena, buffers);
  const emit = defineEmitters(module, arena);

  // Writes the block: a directory entry for each touched node, then the small buffers. Leaves all nodes untouched.
  module.export(
    module.func("finish", {}, "void", (_, local) => {
      const [node, entry, rows, kind] = [local("i32"), local("i32"), local("i32"), local("i32")];
      const eachTouched = (body: (record: NodeRecord) => Statement): Statement =>
        eachLinked(node, global("touched").get(), "nextTouched", body);
      const locate = (part: keyof typeof ENTRY): I32 => i32.add(entry, ENTRY[part] * 4);
      const elements = (part: "values" | "items", from: I32, count: I32, width: I32): Statement =>
        emit.plain({ location: locate(part), from, count: i32.mul(count, width) });
      const numbers = (part: "values" | "items", from: I32, count: I32, width: I32): Statement =>
        when(
          i32.eq(width, 1),
          drop(emit.bitmap({ location: locate(part), from, count })),
          elements(part, from, count, width),
        );

      const writeEntry = (record: NodeRecord): Statement => {
        const [values, items, count] = [record.get("values"), record.get("items"), record.get("count")];
        return [
          [rows.set(new NodeRecord(record.get("table")).get("count")), kind.set(record.get("kind"))],
          [v128.store(entry, zeroVector(), 4), i32.store(entry, node), i32.store(locate("present"), count)],
          when(
            record.get("nullable"),
            i32.store(
              locate("present"),
              emit.bitmap({ location: locate("validity"), from: record.get("validity"), count: rows }),
            ),
          ),
          when(
            i32.or(i32.eq(kind, StorageKind.NUMBER), i32.and(i32.eq(kind, StorageKind.CASE), record.get("nullable"))),
            numbers("values", values, rows, record.get("width")),
          ),
          when(i32.eq(kind, StorageKind.SPARSE_TABLE), elements("items", items, count, 4)),
          when(i32.and(i32.geU(kind, StorageKind.BYTES), i32.ne(kind, StorageKind.SPARSE_TABLE)), [
            emit.offsets({ location: locate("values"), from: values, count: rows }),
            when(i32.eq(kind, StorageKind.BYTES), elements("items", items, count, 1)),
            when(i32.eq(kind, StorageKind.NUMBER_LIST), numbers("items", items, count, record.get("itemWidth"))),
            when(
              record.get("marks"),
              drop(emit.bitmap({ location: locate("replaced"), from: record.get("marks"), count })),
            ),
          ]),
          increment(entry, ENTRY_WORDS * 4),
        ];
      };
      const reset = (record: NodeRecord): Statement => [
        record.set("hint", record.get("count")),
        (["values", "count", "capacity", "items", "members", "marks"] as const).map((name) => record.set(name, 0)),
      ];

      return [
        eachTouched((record) => when(record.get("key"), markReplaced.call({ node }))),
        global("largeBuffers").set(
          arena.allocate.call({ count: global("touchedCount").get(), width: BUFFERS_PER_NODE * 8 }),
        ),
        global("block").set(entry.tee(global("top").get())),
        arena.advance(alignTo8(i32.mul(global("touchedCount").get(), ENTRY_WORDS * 4))),
        eachTouched(writeEntry),
        eachTouched(reset),
      ];
    }),
  );
}

function alignTo8(bytes: I32): Expr<"i32"> {
  return i32.and(i32.add(bytes, 7), -8);
}

/** Finishes the `count` elements at `from` as one buffer, and stores at `location` where that is. */
type Emitter<Result = Statement> = (args: { location: I32; from: I32; count: I32 }) => Result;

interface Emitters {
  readonly plain: Emitter;
  /** Gives the number of bits that are set. */
  readonly bitmap: Emitter<Expr<"i32">>;
  readonly offsets: Emitter;
}

function defineEmitters(module: ModuleBuilder, arena: Arena): Emitters {
  const params = { location: "i32", from: "i32", count: "i32" } as const;

  /** Sets `to` to where a finished buffer goes: `inPlace` if it is large, else the end of the block. */
  const place = (to: Local<"i32">, location: I32, inPlace: I32, bytes: I32): Statement => {
    const pair = i32.add(global("largeBuffers").get(), scaled(global("largeCount").get(), 8));
    return when(
      i32.geU(bytes, LARGE_BYTES),
      [
        [to.set(inPlace), i32.store(pair, to), i32.store(pair, bytes, 4)],
        [i32.store(location, i32.xor(global("largeCount").get(), -1)), global("largeCount").add(1)],
      ],
      [
        to.set(global("top").get()),
        i32.store(location, i32.sub(to, global("block").get())),
        arena.advance(alignTo8(bytes)),
      ],
    );
  };
  /** Zeroes the padding after a buffer, where overruns may have left bytes of other records. */
  const seal = (end: I32): Statement => v128.store(end, zeroVector());

  const plain = module.func("emitPlain", params, "void", ({ location, from, count }, local) => {
    const to = local("i32");
    return [place(to, location, from, count), when(i32.ne(to, from), arena.copy.call({ to, from, length: count }))];
  });

  // Bytes of 0 or 1 become bits, 16 a step.
  const bitmap = module.func("emitBitmap", params, "i32", ({ location, from, count }, local) => {
    const [to, bytes, done] = [local("i32"), local("i32"), local("i32")];
    const [word, set] = [local("i32"), local("i32")];
    const bits = i8x16.bitmask(i16x8.shl(v128.load(i32.add(from, done)), 7));
    return [
      when(count, seal(i32.add(from, count))),
      [bytes.set(i32.shrU(i32.add(count, 7), 3)), place(to, location, from, bytes)],
      forRange(done, 0, count, 16, [
        i32.store16(i32.add(to, i32.shrU(done, 3)), word.tee(bits)),
        increment(set, i32.popcnt(word)),
      ]),
      seal(i32.add(to, bytes)),
      ret(set),
    ];
  });

  // Lengths become their running sums behind a zero, four a step.
  const offsets = module.func("emitOffsets", params, "void", ({ location, from, count }, local) => {
    const [to, bytes, done] = [local("i32"), local("i32"), local("i32")];
    const [sums, carry, zero] = [local("v128"), local("v128"), local("v128")];
    const lanes = (lane: (index: number) => number): number[] => Array.from({ length: 16 }, (_, index) => lane(index));
    const addShifted = (shift: number): Statement =>
      sums.set(
        i32x4.add(
          sums,
          i8x16.shuffle(
            zero,
            sums,
            lanes((index) => 16 + index - shift),
          ),
        ),
      );
    return [
      [bytes.set(scaled(count, 4)), place(to, location, i32.sub(from, 4), i32.add(bytes, 4)), i32.store(to, 0)],
      forRange(done, 0, bytes, 16, [
        [sums.set(v128.load(i32.add(from, done))), addShifted(4), addShifted(8)],
        v128.store(i32.add(to, done), i32x4.add(sums, carry), 4),
        carry.set(
          i32x4.add(
            carry,
            i8x16.shuffle(
              sums,
              sums,
              lanes((index) => 12 + (index % 4)),
            ),
          ),
        ),
      ]),
      seal(i32.add(i32.add(to, bytes), 4)),
    ];
  });

  return {
    plain: (args) => plain.call(args),
    bitmap: (args) => bitmap.call(args),
    offsets: (args) => offsets.call(args),
  };
}
