import type { Statement } from "../../wasm/code.ts";
import { br, increment, when, whileLoop } from "../../wasm/control.ts";
import { i32, i64 } from "../../wasm/numeric.ts";
import { endsWithRow, NODE_BYTES, NodeRecord, StorageKind } from "../node-record.ts";
import type { RuntimeFunctions } from "./interface.ts";

/**
 * Undoes a row, for a second oneof member, a later match of a key or a bad record. What a row appended lies
 * at the end of each list, since nothing is written to a later row before an earlier one is done.
 */
export function defineClear(runtime: RuntimeFunctions): void {
  runtime.clear.define(({ node, row }, local) => {
    const record = new NodeRecord(node);
    const [end, kind, width, slot, length] = [local("i32"), local("i32"), local("i32"), local("i32"), local("i32")];

    const dropRows = whileLoop(length, () => [
      [increment(length, -1), record.word("count").add(-1)],
      runtime.clear.call({ node: i32.add(node, NODE_BYTES), row: record.get("count") }),
    ]);
    const dropItems = record.word("count").add(i32.sub(0, length));
    const zeroSlot = when(
      i32.eq(width, 4),
      i32.store(slot, 0),
      when(i32.eq(width, 8), i64.store(slot, 0), i32.store8(slot, 0)),
    );

    return [
      end.set(record.get("end")),
      whileLoop(i32.ltU(node, end), (_, next) => {
        const skipSubtree: Statement = [node.set(record.get("end")), br(next)];
        return [
          [kind.set(record.get("kind")), width.set(record.get("width"))],
          when(i32.or(width, record.get("nullable")), when(i32.eqz(record.get("values")), skipSubtree)),
          when(record.get("nullable"), [
            when(i32.eqz(i32.load8U(slot.tee(record.at("validity", row, 1)))), skipSubtree),
            i32.store8(slot, 0),
          ]),
          when(width, [length.set(i32.load(slot.tee(record.at("values", row, width)))), zeroSlot]),
          when(i32.and(i32.eq(kind, StorageKind.CASE), i32.eqz(length)), skipSubtree),
          when(i32.eq(kind, StorageKind.SPARSE_TABLE), [
            length.set(0),
            when(record.get("count"), length.set(endsWithRow(record, row))),
          ]),
          when(i32.geU(kind, StorageKind.BYTES), [
            when(i32.geU(kind, StorageKind.TABLE), dropRows, dropItems),
            skipSubtree,
          ]),
          increment(node, NODE_BYTES),
        ];
      }),
    ];
  });
}
