/** Map keys and `[field=value]`: find an element's key, then read the element into that key's columns. */

import type { LookupNode } from "../plan/plan.ts";
import { isNumberType, NUMBER_FORMATS } from "../schema/field-types.ts";
import { type I32, Label, type Local, type Statement } from "../wasm/code.ts";
import { block, br, brIf, brTable, increment, loop, ret, sections, when } from "../wasm/control.ts";
import type { Locals, NewLocal } from "../wasm/module.ts";
import { i32, i64 } from "../wasm/numeric.ts";
import { hashKey, requireEqual } from "./bytes.ts";
import type { Handler } from "./dispatch.ts";
import { FieldLoop } from "./field-loop.ts";
import { readNumber, readPayload, skipValue } from "./fields.ts";
import { type Frame, newFrame, type ROUTINE_PARAMS, type Routine, recordOf, type Unit } from "./frame.ts";
import { type Node, nodesOf } from "./image.ts";
import { KEY_SLOT, KEY_SLOT_BYTES, type KeyTable } from "./key-table.ts";
import { GLOBAL, scaled } from "./memory-map.ts";
import { NodeRecord } from "./node-record.ts";
import { prepared, storeNumber, writePayload } from "./writers.ts";

/** Where the key's bytes are; 0 while the element has no key. */
interface KeyBytes {
  readonly address: Local<"i32">;
  readonly length: Local<"i32">;
}

export function lookupRoutine({ unit }: Frame, lookup: LookupNode): Routine {
  return {
    name: `lookup.${lookup.element.typeName}.${unit.program.patterns.ofReader(lookup)}`,
    body: (writer, params, local) => lookupBody(writer, lookup, params, local),
  };
}

function lookupBody(unit: Unit, lookup: LookupNode, params: Locals<typeof ROUTINE_PARAMS>, local: NewLocal): Statement {
  const { pos, end, row, base } = params;
  const { program } = unit;
  const depth = new NodeRecord(base).get("depth");
  const frame = newFrame(unit, local, { base, origin: program.image.address(lookup), row, depth });
  const key = { address: local("i32"), length: local("i32") };
  const [slot, target] = [local("i32"), local("i32")];
  const table = program.keyTable(lookup);
  const cases = table.variants.map((example) => {
    const inTarget = { ...frame, base: target, origin: program.image.address(nodesOf(example)[0]) };
    const write = writePayload(inTarget, example.readers, { start: pos, end, isText: false });
    const code = [nodesOf(example).map((node) => clearEarlierMatch(inTarget, node)), prepared(inTarget, write), ret(1)];
    return [new Label(), code] as const;
  });
  const labels = cases.map(([label]) => label);

  return [
    findKey({ ...frame, depth: i32.add(depth, 1) }, lookup, pos, end, key),
    findSlot(local, lookup, table, key, slot),
    target.set(i32.add(base, i32.load(slot, KEY_SLOT.target))),
    sections(brTable(i32.load(slot, KEY_SLOT.variant), labels.slice(0, -1), labels[labels.length - 1]), cases),
  ];
}

/** The key may stand after the value, or twice, so the whole element is passed over first. */
function findKey(frame: Frame, lookup: LookupNode, start: I32, end: Local<"i32">, key: KeyBytes): Statement {
  const { type } = lookup.key;
  const width = isNumberType(type) ? NUMBER_FORMATS[type].width : 0;
  const fields = new FieldLoop(frame, frame.local("i32"), end, {
    message: frame.unit.program.infoOf(lookup.element),
    countsBytes: false,
  });
  const handle = (handler: Handler): Statement => {
    if (handler.field !== lookup.key) {
      const isRival = lookup.rivals.includes(handler.field.number);
      const pass = isRival && handler.field.closedEnum ? readNumber : skipValue;
      return [pass(fields, handler), isRival && key.address.set(0)];
    }
    if (width > 0)
      return [readNumber(fields, handler), storeNumber(frame, width, GLOBAL.key), key.address.set(GLOBAL.key)];
    const { read, payload } = readPayload(fields, handler);
    return [read, key.address.set(payload.start), key.length.set(i32.sub(payload.end, payload.start))];
  };
  return [
    [fields.pos.set(start), key.length.set(width)],
    lookup.defaultsKey && [width > 0 && i64.store(GLOBAL.key, 0), key.address.set(GLOBAL.key)],
    fields.over(lookup.element.fields, handle),
    !lookup.defaultsKey && when(i32.eqz(key.address), ret(1)),
  ];
}

/** Sets `slot` to the key's slot, or returns from the function if no column wants the key. */
function findSlot(
  local: NewLocal,
  { targets }: LookupNode,
  table: KeyTable,
  key: KeyBytes,
  slot: Local<"i32">,
): Statement {
  const hash = local("i32");
  // Most unwanted keys differ in length from all wanted ones. The shift takes the length modulo 64.
  const lengths = targets.reduce((bits, { key }) => bits | (1n << BigInt(key.length % 64)), 0n);
  return [
    when(i64.eqz(i64.and(i64.shrU(lengths, i64.extendU(key.length)), 1)), ret(1)),
    hashKey(local, hash, key.address, key.length),
    block((found) =>
      loop((probe) => [
        slot.set(i32.add(scaled(i32.and(hash, table.mask), KEY_SLOT_BYTES), table.address)),
        [when(i32.eqz(i32.load(slot, KEY_SLOT.key)), ret(1)), increment(hash)],
        brIf(probe, i32.ne(i32.load(slot, KEY_SLOT.length), key.length)),
        requireEqual(local, key.address, i32.load(slot, KEY_SLOT.key), key.length, br(probe)),
        br(found),
      ]),
    ),
  ];
}

function clearEarlierMatch(frame: Frame, node: Node): Statement {
  const { row, unit } = frame;
  const record = recordOf(frame, node);
  const clear = unit.runtime.clear.call({ node: record.address, row });
  return when(record.get("values"), when(i32.load8U(record.at("validity", row, 1)), clear));
}
