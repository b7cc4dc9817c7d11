/** The code for one field: read its value, then give it to the field's readers. */

import type { FieldPlan, MessagePlan } from "../plan/plan.ts";
import { isNumberType, NUMBER_FORMATS, type NumberFormat } from "../schema/field-types.ts";
import type { I32, Statement } from "../wasm/code.ts";
import { br, brIf, ret, when } from "../wasm/control.ts";
import { i32, i64 } from "../wasm/numeric.ts";
import { WireType } from "../wire/cursor.ts";
import type { Handler } from "./dispatch.ts";
import type { FieldLoop } from "./field-loop.ts";
import { type Frame, recordOf } from "./frame.ts";
import { testMask } from "./masks.ts";
import { global } from "./memory-map.ts";
import { readLength } from "./runtime/skip.ts";
import {
  isOneVarint,
  readVarint32,
  readVarint64,
  skipVarint,
  unzigzag32,
  unzigzag64,
  type VarintSource,
} from "./varint.ts";
import {
  all,
  type GuardedWrite,
  type Payload,
  writeCase,
  writeFixedRun,
  writeNumber,
  writePayload,
} from "./writers.ts";

/** A closed enum with up to this many runs of consecutive numbers is tested in place. */
const FEW_RUNS = 6;

export function handleField(loop: FieldLoop, handler: Handler): Statement {
  const frame = loop.frameOf(handler);
  const { field, packed } = handler;
  const { readers, oneof, type } = field;
  const write = (...writes: GuardedWrite[]): Statement =>
    loop.write(handler, all(oneof ? [writeCase(loop.frame, oneof, loop.numberOf(handler)), ...writes] : writes));

  if (isNumberType(type) && !packed) {
    // An undeclared number must not clear a oneof, so a closed enum is read even where nothing keeps it.
    const needed = readers.some(({ kind }) => kind !== "check") || (field.closedEnum && (oneof || readers.length > 0));
    return [
      needed ? readNumber(loop, handler) : skipValue(loop, handler),
      write(...readers.map((reader) => writeNumber(frame, reader))),
    ];
  }
  const { read, payload } = readPayload(loop, handler);
  if (packed) return [read, readers.length > 0 && packedRun(loop, handler, payload)];
  const mask = frame.unit.program.maskOf(field);
  const masked = mask && testMask(frame, mask, payload);
  return [
    read,
    field.closedEntry && dropUndeclaredEntry(loop, handler, field.closedEntry, payload),
    masked?.test,
    write(writePayload(frame, readers, masked?.payload ?? payload)),
    payload.isText && brIf(loop.exit("nonAscii"), frame.temporaries.nonAscii),
  ];
}

function valueSource(loop: FieldLoop, { tagBytes }: Handler): VarintSource {
  const { frame, pos, next } = loop;
  return { ...frame.temporaries, address: pos, offset: tagBytes.length, next, onTooLong: br(loop.exit("longVarint")) };
}

/** Sets `next` without decoding the value. */
export function skipValue(loop: FieldLoop, handler: Handler): Statement {
  const { field, packed, tagBytes } = handler;
  if (!isNumberType(field.type) || packed) return readPayload(loop, handler).read;
  const { wireType, width } = NUMBER_FORMATS[field.type];
  if (wireType === WireType.VARINT) return skipVarint(valueSource(loop, handler));
  return loop.next.set(i32.add(loop.pos, tagBytes.length + width));
}

/** Sets `value32`, or `value64` for a type of eight bytes. An undeclared number of a closed enum is unknown. */
export function readNumber(loop: FieldLoop, handler: Handler): Statement {
  const { frame, pos } = loop;
  const { value32, value64 } = frame.temporaries;
  const { closedEnum } = handler.field;
  const { wireType, width } = formatOf(handler.field);
  if (wireType !== WireType.VARINT) {
    const offset = handler.tagBytes.length;
    return [
      width === 8 ? value64.set(i64.load(pos, offset)) : value32.set(i32.load(pos, offset)),
      skipValue(loop, handler),
    ];
  }
  return [
    readVarint(frame, handler.field, valueSource(loop, handler)),
    closedEnum && loop.leaveIfUndeclared(handler, i32.eqz(isDeclared(frame, closedEnum, value32))),
  ];
}

function readVarint({ temporaries: { value32, value64 } }: Frame, field: FieldPlan, source: VarintSource): Statement {
  const { width, zigzag } = formatOf(field);
  if (field.type === "bool") return [readVarint64(source, value64), value32.set(i64.ne(value64, 0))];
  if (width === 8) return [readVarint64(source, value64), zigzag && value64.set(unzigzag64(value64))];
  return [readVarint32(source, value32), zigzag && value32.set(unzigzag32(value32))];
}

/** Finds a length-delimited value, or the contents of a group, which is then read as if it had had a length. */
export function readPayload(loop: FieldLoop, handler: Handler): { read: Statement; payload: Payload } {
  const { frame, pos, end, start, next } = loop;
  const { field, tag, tagBytes } = handler;
  const { runtime } = frame.unit;
  const isText = field.validatesUtf8 && field.readers.some(({ kind }) => kind !== "span");
  if (field.type !== "group") {
    const { length } = frame.temporaries;
    const source = { ...valueSource(loop, handler), next: start };
    const read = [
      readLength(runtime, source, length, end, br(loop.exit("truncated"))),
      next.set(i32.add(start, length)),
    ];
    return { read, payload: { start, end: next, isText } };
  }
  const contentsEnd = frame.local("i32");
  const endTag = tag - WireType.START_GROUP + WireType.END_GROUP;
  const skip = runtime.skipGroup.call({ field: pos, pos: start, end, endTag, depth: i32.add(frame.depth, 1) });
  const read = [
    start.set(i32.add(pos, tagBytes.length)),
    when(i32.eqz(next.tee(skip)), ret(0)),
    contentsEnd.set(global("groupEnd").get()),
  ];
  return { read, payload: { start, end: contentsEnd, isText } };
}

function formatOf({ type }: FieldPlan): NumberFormat {
  return NUMBER_FORMATS[isNumberType(type) ? type : "int32"];
}

function packedRun(loop: FieldLoop, handler: Handler, payload: Payload): Statement {
  const frame = loop.frameOf(handler);
  const { runtime } = frame.unit;
  const { readers, closedEnum } = handler.field;
  const { wireType, width, zigzag } = formatOf(handler.field);
  const { start, end } = payload;
  const list = readers.find((reader) => reader.kind === "list");
  const require = (condition: I32): Statement => brIf(loop.exit("badRun"), i32.eqz(condition));

  if (wireType !== WireType.VARINT) {
    const whole = require(i32.eqz(i32.and(i32.sub(end, start), width - 1)));
    return [whole, list && loop.write(handler, writeFixedRun(frame, list, payload))];
  }
  const declared = closedEnum && {
    numbers: frame.unit.program.declaredNumbers(closedEnum),
    count: closedEnum.length,
    ...loop.identify(handler),
  };
  if (!list) {
    return require(
      declared ? runtime.checkEnums.call({ start, end, ...declared }) : runtime.checkVarints.call({ start, end }),
    );
  }
  const record = recordOf(frame, list);
  const target = { node: record.address, row: frame.row };
  const append =
    width === 1 ? runtime.appendBools : runtime[`append${zigzag ? "Zigzags" : "Varints"}${width === 4 ? 32 : 64}`];
  const appendAll = require(append.call({ ...target, start, end }));
  if (!declared) {
    // A list of one number, as in most tf.Example features, is not worth a call.
    const source = { ...valueSource(loop, handler), address: start, offset: 0 };
    const appendOne = [readVarint(frame, handler.field, source), loop.write(handler, writeNumber(frame, list))];
    return when(isOneVarint(start, end), appendOne, appendAll);
  }
  const first = frame.temporaries.count;
  return [first.set(record.get("count")), appendAll, runtime.dropUndeclared.call({ ...target, first, ...declared })];
}

export function isDeclared({ unit }: Frame, numbers: readonly number[], value: I32): I32 {
  const firsts = numbers.filter((number, index) => numbers[index - 1] !== number - 1);
  const lasts = numbers.filter((number, index) => numbers[index + 1] !== number + 1);
  if (firsts.length > FEW_RUNS) {
    return unit.runtime.isDeclared.call({
      value,
      numbers: unit.program.declaredNumbers(numbers),
      count: numbers.length,
    });
  }
  const inRuns = firsts.map((first, run) => i32.leU(i32.sub(value, first), lasts[run] - first));
  return inRuns.reduce(i32.or);
}

function dropUndeclaredEntry(
  loop: FieldLoop,
  handler: Handler,
  entry: MessagePlan,
  { start, end }: Payload,
): Statement {
  const { unit, depth, temporaries } = loop.frame;
  const verdict = temporaries.count;
  const args = { pos: start, end, row: i32.add(depth, 1), base: 0 };
  return [
    when(i32.eqz(verdict.tee(unit.call(unit.routines.entryRoutine(entry), args))), ret(0)),
    loop.leaveIfUndeclared(handler, i32.ne(verdict, 1)),
  ];
}
