/** Passing over several unselected varint fields at once. */

import type { FieldPlan } from "../plan/plan.ts";
import { isNumberType, NUMBER_FORMATS } from "../schema/field-types.ts";
import type { Statement } from "../wasm/code.ts";
import { block, br, brIf, loop } from "../wasm/control.ts";
import { i32, i64 } from "../wasm/numeric.ts";
import { i8x16, v128 } from "../wasm/simd.ts";
import { WireType } from "../wire/cursor.ts";
import { minU } from "./bytes.ts";
import type { FieldLoop } from "./field-loop.ts";

/** Shorter runs do not repay the vector loads. */
const MIN_RUN = 4;
const WINDOW_BYTES = 64;
/** A tag of one byte and the longest varint. */
const MAX_FIELD_BYTES = 11;

/** The runs of fields with consecutive numbers and one-byte tags whose varints nothing reads. */
export function unreadRuns(fields: readonly FieldPlan[]): FieldPlan[][] {
  const isUnread = ({ number, type, repeated, readers, oneof }: FieldPlan): boolean =>
    number < 16 &&
    !repeated &&
    readers.length === 0 &&
    !oneof &&
    isNumberType(type) &&
    NUMBER_FORMATS[type].wireType === WireType.VARINT;
  const runs: FieldPlan[][] = [];
  for (const field of fields.filter(isUnread).sort((a, b) => a.number - b.number)) {
    const run = runs.at(-1);
    if (run?.at(-1)?.number === field.number - 1) run.push(field);
    else runs.push([field]);
  }
  return runs.filter(({ length }) => length >= MIN_RUN);
}

/**
 * Skips the field at `pos` and those of its run that follow. Tags are varints too, so each field ends at the second
 * byte with no continuation bit. One mask of those finds all ends, where otherwise each would wait for a load.
 */
export function skipRun(fields: FieldLoop, run: readonly FieldPlan[]): Statement {
  const { pos, end, next, start: window, frame } = fields;
  const { stops, length: limit } = frame.temporaries;
  const masks = [0, 16, 32, 48].map((at) => i64.shl(i64.extendU(i8x16.bitmask(v128.load(pos, at))), at));
  const dropStop = stops.set(i64.and(stops, i64.sub(stops, 1)));
  // Rotating moves the wire type to the top, so one comparison tests it and the number.
  const placeInRun = i32.rotl(i32.sub(i32.load8U(next), run[0].number * 8), 32 - 3);
  return [
    [stops.set(i64.xor(masks.reduce(i64.or), -1)), window.set(i32.add(pos, 1))],
    limit.set(minU(end, i32.add(pos, WINDOW_BYTES - MAX_FIELD_BYTES))),
    block((done) =>
      loop((again) => [
        [dropStop, next.set(i32.add(window, i32.wrap(i64.ctz(stops)))), dropStop],
        brIf(fields.exit("longVarint"), i32.gtU(i32.sub(next, pos), MAX_FIELD_BYTES)),
        [brIf(done, i32.geU(next, limit)), brIf(done, i32.geU(placeInRun, run.length))],
        [pos.set(next), br(again)],
      ]),
    ),
  ];
}
