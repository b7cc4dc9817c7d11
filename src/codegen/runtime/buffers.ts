/** Gives nodes their buffers when they are first written, and larger ones when those are full. */
import { MAX_BATCH_BYTES } from "../../limits.ts";
import type { Expr, I32, Local, Statement } from "../../wasm/code.ts";
import { ret, select, when, whileLoop } from "../../wasm/control.ts";
import type { Func, ModuleBuilder } from "../../wasm/module.ts";
import { i32, i64 } from "../../wasm/numeric.ts";
import { maxU, minU } from "../bytes.ts";
import { global, type Word } from "../memory-map.ts";
import { NodeRecord, StorageKind } from "../node-record.ts";
import type { Arena } from "./arena.ts";
import type { RuntimeFunctions } from "./interface.ts";

export interface Buffers {
  readonly touch: Func<{ node: "i32" }, "void">;
  readonly resizeTable: Func<{ node: "i32"; capacity: "i32" }, "void">;
}

/** Added to every guess of a size, so that the smallest batches never grow. */
const SPARE_ITEMS = 8;

/** Runs `body` with `node` on each record of a linked list. */
export function eachLinked(
  node: Local<"i32">,
  first: I32,
  link: "nextMember" | "nextTouched",
  body: (record: NodeRecord) => Statement,
): Statement {
  const record = new NodeRecord(node);
  return [node.set(first), whileLoop(node, () => [body(record), node.set(record.get(link))])];
}

/** The size to try first: what the last batch needed, scaled to this one. */
function hinted(record: NodeRecord): Expr<"i32"> {
  const guess = i64.shrU(i64.mul(i64.extendU(record.get("hint")), i64.extendU(global("hintScale").get())), 8);
  return i32.add(i32.wrap(guess), SPARE_ITEMS);
}

export function defineBuffers(module: ModuleBuilder, runtime: RuntimeFunctions, arena: Arena): Buffers {
  /** Replaces one of a node's buffers with a larger one that starts with the same `used` elements. */
  const enlarge = (
    record: NodeRecord,
    buffer: "values" | "validity" | "items",
    to: Local<"i32">,
    sizes: { used: I32; capacity: I32; width: I32 },
  ): Statement => {
    const { used, capacity, width } = sizes;
    const allocate = buffer === "items" ? arena.allocate : arena.allocateZeroed;
    return [
      to.set(allocate.call({ count: capacity, width })),
      when(used, arena.copy.call({ to, from: record.get(buffer), length: i32.mul(used, width) })),
      record.set(buffer, to),
    ];
  };

  const enlargeSlots = (record: NodeRecord, to: Local<"i32">, used: I32, capacity: I32): Statement => [
    when(record.get("nullable"), enlarge(record, "validity", to, { used, capacity, width: 1 })),
    when(
      record.get("width"),
      enlarge(record, "values", to, { used, capacity, width: record.get("width") }),
      // `values` tells every kind of node that it has its buffers.
      record.set("values", i32.or(to, 1)),
    ),
  ];

  // A node has a slot for each earlier row too, so a few bytes of input can ask for much memory here. A table's
  // capacity is a guess from the thread's last batch, so it must not decide where this batch ends: it is cut instead.
  const touch = module.func("touch", { node: "i32" }, "void", ({ node }, local) => {
    const record = new NodeRecord(node);
    const table = new NodeRecord(record.get("table"));
    const bytes = local("i64");
    const [added, count, capacity] = [record.get("addedRowBytes"), table.get("count"), table.get("capacity")];
    const reserve = (room: Word, rows: I32, otherwise: Statement): Statement => [
      bytes.set(i64.mul(i64.extendU(rows), i64.extendU(added))),
      when(i64.gtU(bytes, i64.extendU(room.get())), otherwise, room.add(i32.sub(0, i32.wrap(bytes)))),
    ];
    const dropGuess = [table.set("capacity", minU(capacity, i32.add(count, SPARE_ITEMS))), table.set("hint", 0)];
    return [
      reserve(global("slotRoom"), count, arena.overflow.call({})),
      reserve(global("spareSlotRoom"), i32.sub(capacity, count), dropGuess),
      [table.word("rowBytes").add(added), global("wideBytes").add(i32.mul(count, added))],
      record.set("rowBytes", record.get("minRowBytes")),
      enlargeSlots(record, local("i32"), 0, capacity),
      [record.set("nextMember", table.get("members")), table.set("members", node)],
      [record.set("nextTouched", global("touched").get()), global("touched").set(node), global("touchedCount").add(1)],
    ];
  });

  // All touched nodes of a table grow together, so writing a slot needs no check of the row.
  const resizeTable = module.func(
    "resizeTable",
    { node: "i32", capacity: "i32" },
    "void",
    ({ node, capacity }, local) => {
      const table = new NodeRecord(node);
      const to = local("i32");
      const expanded = i64.mul(i64.extendU(table.get("count")), i64.extendU(table.get("rowBytes")));
      return [
        when(i64.gtU(expanded, MAX_BATCH_BYTES), arena.overflow.call({})),
        eachLinked(local("i32"), table.get("members"), "nextMember", (member) =>
          enlargeSlots(member, to, table.get("count"), capacity),
        ),
        when(table.get("itemWidth"), enlarge(table, "items", to, { used: table.get("count"), capacity, width: 4 })),
        table.set("capacity", capacity),
      ];
    },
  );

  const growItems = module.func("growItems", { node: "i32", needed: "i32" }, "void", ({ node, needed }, local) => {
    const record = new NodeRecord(node);
    const [capacity, most] = [local("i32"), local("i32")];
    const width = record.get("itemWidth");
    // Items are not zeroed, so spare room costs no pages. The buffer grows fourfold, up to the size of the input.
    const generous = select("i32", i32.ltU(needed, 1 << 29), i32.shl(needed, 2), -1);
    const ample = minU(generous, maxU(global("inputBytes").get(), i32.add(needed, i32.shrU(needed, 1))));
    return [
      most.set(i32.divU(MAX_BATCH_BYTES, width)),
      capacity.set(maxU(i32.add(ample, SPARE_ITEMS), i32.add(hinted(record), i32.shrU(hinted(record), 1)))),
      capacity.set(maxU(minU(capacity, most), i32.add(needed, 1))),
      enlarge(record, "items", local("i32"), { used: record.get("count"), capacity, width }),
      record.set("capacity", capacity),
    ];
  });

  runtime.prepare.define(({ node, row, need }, local) => {
    const record = new NodeRecord(node);
    const [kind, current, needed] = [local("i32"), local("i32"), local("i32")];
    return [
      when(i32.eqz(record.get("values")), touch.call({ node })),
      when(i32.eq(kind.tee(record.get("kind")), StorageKind.CASE), [
        current.set(i32.load(record.at("values", row, 4))),
        when(i32.and(i32.ne(current, 0), i32.ne(current, need)), runtime.clear.call({ node, row })),
      ]),
      when(i32.ltU(kind, StorageKind.BYTES), ret()),
      when(i32.ltU(needed.tee(i32.add(record.get("count"), need)), record.get("capacity")), ret()),
      when(
        i32.geU(kind, StorageKind.TABLE),
        resizeTable.call({ node, capacity: maxU(i32.shl(needed, 1), hinted(record)) }),
        growItems.call({ node, needed }),
      ),
    ];
  });

  return { touch, resizeTable };
}
