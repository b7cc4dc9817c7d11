/**
 * Members that few rows have, such as the arms of a oneof. Testing each in every row would cost by the width of the
 * schema. So a run of them is one node, which has for each row a linked list of the members that are not blank.
 */
import type { I32, Statement } from "../../wasm/code.ts";
import { forRange, increment, ret, when, whileLoop } from "../../wasm/control.ts";
import type { NewLocal } from "../../wasm/module.ts";
import { i32, i64 } from "../../wasm/numeric.ts";
import { LINK_BYTES, LinkField, NodeField } from "./memory-map.ts";
import type { ValueLocals, WriteRoutine, WriterModule } from "./output.ts";

const LINK_PARAMS = { heads: "i32", node: "i32", bitmap: "i32", rows: "i32", links: "i32" } as const;

/**
 * Exports `link`, which puts `node` at the head of the list of each row whose bit is set. It fills `links` in order of
 * row, and returns how many it made.
 */
export function exportLink(module: WriterModule): void {
  const link = module.func("link", LINK_PARAMS, "i32", ({ heads, node, bitmap, rows, links }, local) => {
    const [first, row, head, count, bits] = [local("i32"), local("i32"), local("i32"), local("i32"), local("i64")];
    const addLink = [
      head.set(i32.add(heads, i32.shl(row, 2))),
      i32.store(links, node, LinkField.node),
      i32.store(links, count, LinkField.index),
      i32.store(links, row, LinkField.row),
      i32.store(links, i32.load(head), LinkField.next),
      i32.store(head, links),
      increment(links, LINK_BYTES),
      increment(count),
    ];
    return [
      forRange(first, 0, rows, 64, [
        bits.set(i64.load(i32.add(bitmap, i32.shrU(first, 3)))),
        whileLoop(i64.ne(bits, 0), () => [
          row.set(i32.add(first, i32.wrap(i64.ctz(bits)))),
          when(i32.geU(row, rows), ret(count)),
          addLink,
          bits.set(i64.and(bits, i64.sub(bits, 1))),
        ]),
      ]),
      ret(count),
    ];
  });
  module.export(link);
}

/** Writes the members that a row has, and between them the blanks of the others. */
export function putLinked(module: WriterModule, write: WriteRoutine, locals: ValueLocals, local: NewLocal): Statement {
  const { out, node, row } = locals;
  const [link, member, blank, length] = Array.from({ length: 4 }, () => local("i32"));
  const index = i32.load(link, LinkField.index);
  const putBlanks = (end: I32): Statement => [length.set(i32.sub(end, blank)), module.putBytes(out, blank, length)];
  return [
    link.set(i32.load(i32.add(i32.load(node, NodeField.values), i32.shl(row, 2)))),
    blank.set(i32.load(node, NodeField.blank)),
    whileLoop(link, () => [
      member.set(i32.load(link, LinkField.node)),
      putBlanks(i32.load(member, NodeField.blank)),
      blank.set(i32.load(member, NodeField.blankEnd)),
      out.set(write.call({ out, first: member, from: index, to: i32.add(index, 1) })),
      link.set(i32.load(link, LinkField.next)),
    ]),
    // Many nested runs can end in a row, with no node between them to check for room.
    module.makeRoom(out),
    putBlanks(i32.load(node, NodeField.blankEnd)),
  ];
}
