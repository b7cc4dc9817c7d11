/** Bytes and `Any` values read as messages, once the record has ended and no later value can replace them. */
import type { CastPlan, SpanNode } from "../plan/plan.ts";
import type { Label, Local, Statement } from "../wasm/code.ts";
import { block, br, brIf, forRange, when } from "../wasm/control.ts";
import { i32 } from "../wasm/numeric.ts";
import { requireEqual } from "./bytes.ts";
import { type Frame, recordOf } from "./frame.ts";
import { NodeRecord } from "./node-record.ts";
import { prepared, withoutCounting, writePayload } from "./writers.ts";

const SLASH = 0x2f;

function tableOf({ unit }: Frame, cast: CastPlan): NodeRecord {
  return new NodeRecord(0, unit.program.image.get(cast, "table"));
}

/**
 * Before a record is read, saves the number of rows in the cast's table, which is where the record's own will start.
 */
export function beginCast(frame: Frame, cast: CastPlan): Statement {
  return recordOf(frame, cast).set("marks", tableOf(frame, cast).get("count"));
}

/** Reads the cast for each of the record's rows, in order, since lists inside it can only be appended to. */
export function finishCast(outer: Frame, cast: CastPlan): Statement {
  const [row, start, end] = [outer.local("i32"), outer.local("i32"), outer.local("i32")];
  const frame = { ...outer, row, depth: -1 };
  const read = block((skip) => [
    cast.typeUrl && [readSpan(frame, cast.typeUrl, start, end), requireTypeName(frame, cast, start, end, skip)],
    readSpan(frame, cast.value, start, end),
    // An `Any` with no value holds an empty message; absent bytes hold none.
    cast.typeUrl === null && brIf(skip, i32.eqz(start)),
    prepared(frame, writePayload(frame, cast.readers, { start, end, isText: false })),
  ]);
  const code = forRange(row, recordOf(frame, cast).get("marks"), tableOf(frame, cast).get("count"), 1, read);
  return frame.unit.program.image.uncountedCasts.has(cast) ? withoutCounting(frame, code) : code;
}

function readSpan(frame: Frame, span: SpanNode, start: Local<"i32">, end: Local<"i32">): Statement {
  const record = recordOf(frame, span);
  const slot = record.at("values", frame.row, 8);
  return when(
    record.get("values"),
    [start.set(i32.load(slot)), end.set(i32.load(slot, 4))],
    [start.set(0), end.set(0)],
  );
}

/** The type is named by what follows the URL's last slash, or by all of it. */
function requireTypeName(
  frame: Frame,
  { typeName }: CastPlan,
  start: Local<"i32">,
  end: Local<"i32">,
  skip: Label,
): Statement {
  const name = new TextEncoder().encode(typeName);
  const tail = i32.sub(end, name.length);
  return [
    brIf(skip, i32.ltU(i32.sub(end, start), name.length)),
    brIf(skip, i32.and(i32.ne(tail, start), i32.ne(i32.load8U(i32.sub(tail, 1)), SLASH))),
    requireEqual(frame.local, tail, frame.unit.program.image.data(name), name.length, br(skip)),
  ];
}
