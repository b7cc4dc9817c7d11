/** The routines that read or check a whole message. */
import { MAX_DEPTH } from "../limits.ts";
import type { MessagePlan, Reader, StructNode } from "../plan/plan.ts";
import type { I32, Local, Statement } from "../wasm/code.ts";
import { ret, when } from "../wasm/control.ts";
import { i32 } from "../wasm/numeric.ts";
import { Fault } from "../wire/fault.ts";
import type { Handler } from "./dispatch.ts";
import { FieldLoop } from "./field-loop.ts";
import { handleField, isDeclared, readNumber, skipValue } from "./fields.ts";
import { callOrFail, type Frame, newFrame, type Routine, recordOf } from "./frame.ts";
import { NodeRecord } from "./node-record.ts";
import type { Program } from "./program.ts";
import { fail } from "./runtime/interface.ts";
import { skipRun, unreadRuns } from "./varint-runs.ts";

/** A message with up to this many fields, those of its sub-messages included, is inlined in its parent. */
const INLINE_FIELDS = 12;
/** A message with more fields than this inlines none of its sub-messages, since most never occur. */
const MAX_INLINING_FIELDS = 32;

type Bounds = Record<"pos" | "end", Local<"i32">>;

/** Reads the fields of a message from `start` to `end` into `row`, inline or by a call. */
export function readMessage(frame: Frame, node: StructNode, start: I32, end: I32, row: I32): Statement {
  const { message } = node;
  const { program } = frame.unit;
  const record = recordOf(frame, node);
  if (node === program.plan.root.item || (frame.inlines && inlineSize(message, INLINE_FIELDS) <= INLINE_FIELDS)) {
    const own = { pos: frame.local("i32"), end: frame.local("i32"), row: frame.local("i32") };
    const inner = { ...frame, row: own.row, depth: record.get("depth"), inlines: inlinesChildren(message) };
    return [
      own.row.set(row),
      own.pos.set(start),
      own.end.set(end),
      readFields(inner, own, message, record.get("info")),
    ];
  }
  const args = { pos: start, end, row, base: record.address };
  return callOrFail(frame, readRoutine(program, node), args, frame.isShared ? record.get("pattern") : undefined);
}

/** Reads only the key of a map entry into `row`. */
export function readKey(frame: Frame, entry: StructNode, start: I32, end: I32, row: I32): Statement {
  const { fields } = entry.message;
  const own = { pos: frame.local("i32"), end: frame.local("i32"), row: frame.local("i32") };
  const inner = { ...frame, row: own.row, depth: recordOf(frame, entry).get("depth") };
  const unknown = { message: frame.unit.program.infoOf(entry.message), countsBytes: false };
  const loop = new FieldLoop(inner, own.pos, own.end, unknown);
  const handle = (handler: Handler): Statement =>
    (handler.field === fields[0] ? handleField : skipValue)(loop, handler);
  return [own.row.set(row), own.pos.set(start), own.end.set(end), loop.over(fields, handle)];
}

/** The routine for all nodes of this one's pattern. */
export function readRoutine({ patterns, image }: Program, like: StructNode): Routine {
  const pattern = patterns.ofStruct(like);
  const node = patterns.structs[pattern];
  const { message } = node;
  return {
    name: `read.${message.typeName}.${pattern}`,
    body: (unit, { pos, end, row, base }, local) => {
      const place = { base, origin: image.address(node), row, depth: new NodeRecord(base).get("depth") };
      const inner = { ...newFrame(unit, local, place), inlines: inlinesChildren(message) };
      return [readFields(inner, { pos, end }, message, new NodeRecord(base).get("info")), ret(1)];
    },
  };
}

export function checkRoutine(message: MessagePlan): Routine {
  return checker(`check.${message.typeName}`, (frame, bounds) => [
    readFields(frame, bounds, message, frame.unit.program.infoOf(message)),
    ret(1),
  ]);
}

/** Checks a map entry. Returns 2 if its closed enum does not declare its value. */
export function entryRoutine(entry: MessagePlan): Routine {
  const [key, value] = entry.fields;
  return checker(`entry.${entry.typeName}`, (frame, { pos, end }) => {
    const loop = new FieldLoop(frame, pos, end, { message: frame.unit.program.infoOf(entry), countsBytes: false });
    const verdict = frame.local("i32");
    const judge = when(i32.eqz(isDeclared(frame, value.closedEnum ?? [], frame.temporaries.value32)), verdict.set(2));
    const open = { ...value, closedEnum: null };
    const handle = (handler: Handler): Statement =>
      handler.field === open ? [readNumber(loop, handler), judge] : handleField(loop, handler);
    return [verdict.set(1), loop.over([key, open], handle), ret(verdict)];
  });
}

/** A routine with no nodes to write to. It takes its depth in place of a row. */
function checker(name: string, body: (frame: Frame, bounds: Bounds) => Statement): Routine {
  return {
    name,
    body: (unit, { pos, end, row: depth }, local) => [
      when(i32.gtS(depth, MAX_DEPTH), fail(Fault.DEPTH, pos)),
      body(newFrame(unit, local, { base: 0, origin: 0, row: 0, depth }), { pos, end }),
    ],
  };
}

/** `info` is the address of the message's `MESSAGE_INFO`. */
function readFields(frame: Frame, { pos, end }: Bounds, message: MessagePlan, info: I32): Statement {
  const { program } = frame.unit;
  const loop = new FieldLoop(frame, pos, end, { message: info, countsBytes: true });
  const table = program.fieldTable(message);
  const fields = table?.own ?? message.fields;
  const runs = unreadRuns(fields);
  const handle = (handler: Handler): Statement => {
    const run = runs.find((run) => run.includes(handler.field));
    if (!run) return handleField(loop, handler);
    // The code stands with the last field, so that the guesses after it are for what follows the run.
    const last = run[run.length - 1];
    return handler.field === last ? skipRun(loop, run) : loop.continueAs(last);
  };
  return loop.over(fields, handle, table);
}

function inlinesChildren({ fields }: MessagePlan): boolean {
  return fields.length <= MAX_INLINING_FIELDS;
}

/** The fields of a message and of those read inside it. Counting stops soon after `limit`. */
function inlineSize({ fields }: MessagePlan, limit: number): number {
  const sizeOf = (reader: Reader, left: number): number => {
    const node = reader.kind === "list" ? reader.item : reader;
    return node.kind === "struct" && left >= 0 ? inlineSize(node.message, left) : 0;
  };
  let size = fields.length;
  for (const { readers } of fields) for (const reader of readers) size += sizeOf(reader, limit - size);
  return size;
}
