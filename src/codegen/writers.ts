/** Emitters that put a value into a reader's buffers. */

import type { BytesNode, CaseNode, ListNode, NumberNode, Reader, ValueNode } from "../plan/plan.ts";
import { NUMBER_FORMATS } from "../schema/field-types.ts";
import type { I32, Local, Statement } from "../wasm/code.ts";
import { when } from "../wasm/control.ts";
import { i32, i64 } from "../wasm/numeric.ts";
import { type Copy, copyLonger, copyShort, SHORT_BYTES } from "./bytes.ts";
import { callOrFail, type Frame, recordOf } from "./frame.ts";
import type { Node } from "./image.ts";
import { laterInspectors } from "./inspectors.ts";
import { global, IMAGE_ADDRESS, scaled, Word } from "./memory-map.ts";
import { endsWithRow, type NodeRecord } from "./node-record.ts";

/** Guards are kept apart from code, so that all guards of a field run before any store and the field can be retried. */
export interface GuardedWrite {
  /** Conditions under which `prepare` must run first. Testing them changes nothing. */
  readonly guards: readonly Guard[];
  readonly code: Statement;
}

export interface Guard {
  readonly condition: I32;
  readonly record: NodeRecord;
  readonly need: I32;
}

/** A length-delimited value. */
export interface Payload {
  readonly start: Local<"i32">;
  readonly end: I32;
  /** Whether to set the `nonAscii` temporary while copying it. */
  readonly isText: boolean;
  /** Set for an element of a masked level, which ends at its start unless it is wanted. */
  readonly mask?: { readonly isWanted: I32; readonly whole: Payload };
}

/**
 * An empty element of two bytes can make a row this large, so such rows are counted towards the cap as they are added.
 */
const WIDE_ROW_BYTES = 128;

const MAX_INLINE_BYTES = 512;

/** Joins writes. Guards run in order, so each may assume that those before it have passed. */
export function all(writes: readonly GuardedWrite[]): GuardedWrite {
  return { guards: writes.flatMap(({ guards }) => guards), code: writes.map(({ code }) => code) };
}

/** Emits a write with its calls of `prepare` inline, for code that is not hot or cannot be retried. */
export function prepared(frame: Frame, { guards, code }: GuardedWrite): Statement {
  const prepare = ({ condition, record, need }: Guard): Statement =>
    when(condition, frame.unit.runtime.prepare.call({ node: record.address, row: frame.row, need }));
  return [guards.map(prepare), code];
}

function needSlots(frame: Frame, node: Node): Guard {
  const record = recordOf(frame, node);
  // No buffer lies this low. V8 would turn a test for zero around, and make the usual case the one that jumps.
  return { condition: i32.ltU(record.get("values"), IMAGE_ADDRESS), record, need: 0 };
}

/** A node with no buffers yet has no capacity, so this guard also covers `needSlots`. */
function needRoom(frame: Frame, node: Node, need: I32): Guard {
  const record = recordOf(frame, node);
  return { condition: i32.geU(i32.add(record.get("count"), need), record.get("capacity")), record, need };
}

function markPresent(frame: Frame, node: ValueNode | CaseNode, row: I32): Statement {
  return node.nullable && i32.store8(recordOf(frame, node).at("validity", row, 1), 1);
}

/** Stores the `value32` or `value64` temporary. */
export function storeNumber({ temporaries }: Frame, width: number, address: I32): Statement {
  if (width === 8) return i64.store(address, temporaries.value64);
  return (width === 4 ? i32.store : i32.store8)(address, temporaries.value32);
}

export function writeNumber(frame: Frame, reader: Reader): GuardedWrite {
  if (reader.kind === "check") return all([]);
  const { row, temporaries } = frame;
  const record = recordOf(frame, reader);
  if (reader.kind === "list") {
    const { width } = NUMBER_FORMATS[(reader.item as NumberNode).type];
    const store = storeNumber(frame, width, record.at("items", temporaries.count, width));
    return { guards: [needRoom(frame, reader, 0)], code: [append(frame, reader, 1), store] };
  }
  const node = reader as NumberNode;
  const { width } = NUMBER_FORMATS[node.type];
  const code = [storeNumber(frame, width, record.at("values", row, width)), markPresent(frame, node, row)];
  return { guards: [needSlots(frame, node)], code };
}

/** Adds to a list's count and to this row's length, and leaves the old count in the `count` temporary. */
function append(frame: Frame, list: ListNode, items: I32): Statement {
  const { count, slot } = frame.temporaries;
  const record = recordOf(frame, list);
  return [
    record.set("count", i32.add(count.tee(record.get("count")), items)),
    [slot.set(record.at("values", frame.row, 4)), new Word(slot, 0).add(items)],
  ];
}

/** Leaves in the `count` temporary the row of a sparse table for this row. A second occurrence gets the same, and merges. */
function claimSparseRow(frame: Frame, list: ListNode): Statement {
  const { count } = frame.temporaries;
  const record = recordOf(frame, list);
  return [
    count.set(i32.sub(record.get("count"), endsWithRow(record, frame.row))),
    [i32.store(record.at("items", count, 4), frame.row), record.set("count", i32.add(count, 1))],
  ];
}

/** A packed run of fixed-width numbers is already an array of them. */
export function writeFixedRun(frame: Frame, list: ListNode, { start, end }: Payload): GuardedWrite {
  const { width } = NUMBER_FORMATS[(list.item as NumberNode).type];
  const items = i32.shrU(i32.sub(end, start), Math.log2(width));
  const target = recordOf(frame, list).at("items", frame.temporaries.count, width);
  return {
    guards: [needRoom(frame, list, items)],
    code: [append(frame, list, items), copyValue(frame, target, start, i32.sub(end, start), false)],
  };
}

/** Notes which member of a oneof is set. If another is, `prepare` first clears it. */
export function writeCase(frame: Frame, node: CaseNode, number: I32): GuardedWrite {
  const { row, temporaries } = frame;
  const record = recordOf(frame, node);
  const slot = record.at("values", row, 4);
  const current = temporaries.count;
  const hasRival = i32.and(i32.ne(current.tee(i32.load(slot)), 0), i32.ne(current, number));
  return {
    guards: [needSlots(frame, node), { condition: hasRival, record, need: number }],
    code: [i32.store(slot, number), markPresent(frame, node, row)],
  };
}

export function writePayload(frame: Frame, readers: readonly Reader[], payload: Payload): GuardedWrite {
  const uncounted = laterInspectors(readers);
  return all(
    readers.map((reader) => {
      const write = writeOne(frame, reader, payload);
      return uncounted.has(reader) ? { ...write, code: withoutCounting(frame, write.code) } : write;
    }),
  );
}

/** Runs code that reads bytes whose unknown fields other code counts. */
export function withoutCounting(frame: Frame, code: Statement): Statement {
  const [unknown, saved] = [global("unknownBytes"), frame.local("i32")];
  return [saved.set(unknown.get()), code, unknown.set(saved)];
}

function writeOne(frame: Frame, reader: Reader, payload: Payload): GuardedWrite {
  const { unit, row, temporaries } = frame;
  const { start, end } = payload;
  switch (reader.kind) {
    case "bytes":
      return writeBytes(frame, reader, payload, row, reader.merges ? "append" : "replace");
    case "struct":
      return {
        guards: reader.nullable ? [needSlots(frame, reader)] : [],
        code: [markPresent(frame, reader, row), unit.routines.readMessage(frame, reader, start, end, row)],
      };
    case "list":
      return writeElement(frame, reader, payload);
    case "span": {
      const { slot } = temporaries;
      const code = [i32.store(slot.tee(recordOf(frame, reader).at("values", row, 8)), start), i32.store(slot, end, 4)];
      return { guards: [needSlots(frame, reader)], code };
    }
    case "lookup": {
      // A lookup belongs to the parent, which is wanted.
      const args = { pos: start, end: payload.mask?.whole.end ?? end, row, base: recordOf(frame, reader).address };
      return { guards: [], code: callOrFail(frame, unit.routines.lookupRoutine(frame, reader), args) };
    }
    case "check": {
      const message = reader.typeName && unit.program.plan.checks.get(reader.typeName);
      if (!message)
        return { guards: [], code: payload.isText && temporaries.nonAscii.set(payload.mask?.isWanted ?? 1) };
      const args = { pos: start, end, row: i32.add(frame.depth, 1), base: 0 };
      return { guards: [], code: callOrFail(frame, unit.routines.checkRoutine(message), args) };
    }
    case "number":
      return writeNumber(frame, reader);
  }
}

/** The element's row is counted before it is read, so that `clear` finds whatever a fault leaves behind. */
function writeElement(frame: Frame, list: ListNode, payload: Payload): GuardedWrite {
  const { unit, temporaries } = frame;
  const canBeWide = (list.sparse && frame.isShared) || unit.program.image.get(list, "maxRowBytes") >= WIDE_ROW_BYTES;
  const addRow = {
    guards: [needRoom(frame, list, 0)],
    code: [
      list.sparse ? claimSparseRow(frame, list) : append(frame, list, 1),
      canBeWide && global("wideBytes").add(recordOf(frame, list).get("rowBytes")),
    ],
  };
  const { item } = list;
  if (item.kind === "bytes") return all([addRow, writeBytes(frame, item, payload, temporaries.count, "new")]);
  if (item.kind !== "struct") return addRow;
  const { start, end, mask } = payload;
  const read = unit.routines.readMessage(frame, item, start, end, temporaries.count);
  // An unwanted entry still replaces an earlier one with the same key.
  const code =
    mask && list.key
      ? when(mask.isWanted, read, unit.routines.readKey(frame, item, start, mask.whole.end, temporaries.count))
      : read;
  return all([addRow, { guards: [], code }]);
}

/** This row's bytes are the last in the column, so a second value replaces the first by rewinding over it. */
function writeBytes(
  frame: Frame,
  node: BytesNode,
  { start, end, isText }: Payload,
  row: I32,
  mode: "new" | "replace" | "append",
): GuardedWrite {
  const { temporaries } = frame;
  const { slot, length, value32: used } = temporaries;
  const record = recordOf(frame, node);
  const rowLength = new Word(slot, 0);
  return {
    guards: [needRoom(frame, node, i32.sub(end, start))],
    code: [
      [length.set(i32.sub(end, start)), slot.set(i32.add(record.get("values"), scaled(row, 4)))],
      used.set(mode === "replace" ? i32.sub(record.get("count"), rowLength.get()) : record.get("count")),
      mode === "append" ? rowLength.add(length) : rowLength.set(length),
      [record.set("count", i32.add(used, length)), markPresent(frame, node, row)],
      copyValue(frame, record.at("items", used, 1), start, length, isText),
    ],
  };
}

/** A call costs as much as copying a hundred bytes, so only long values make one. For text, sets `nonAscii`. */
function copyValue({ unit, temporaries }: Frame, target: I32, from: I32, length: I32, isText: boolean): Statement {
  const { slot: to, nonAscii } = temporaries;
  const args = { to, from, length };
  const inline = ({ copy, anyHighBit }: Copy): Statement => [copy, isText && nonAscii.set(anyHighBit)];
  const byCall = isText ? nonAscii.set(unit.runtime.copyText.call(args)) : unit.runtime.copyBytes.call(args);
  const longer = when(i32.leU(length, MAX_INLINE_BYTES), inline(copyLonger(temporaries, args, isText)), byCall);
  return [to.set(target), when(i32.leU(length, SHORT_BYTES), inline(copyShort(temporaries, args)), longer)];
}
