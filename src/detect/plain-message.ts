import { signatureAt } from "../compression/codecs.ts";
import { uint32BE, uint32LE } from "../framing/bytes.ts";
import { type FieldModel, fieldFor, type MessageModel } from "../schema/model.ts";
import { checkStructure, Verdict } from "../schema/walk.ts";
import { FieldCursor, Status } from "../wire/cursor.ts";
import { FieldCounter } from "./field-counter.ts";
import { findForeignFormat } from "./foreign-formats.ts";
import { startsAsText } from "./text.ts";
import { PLAIN_MESSAGE } from "./thresholds.ts";

/** Shorter than this, a length of 32 bits leaves room for nothing. */
const LENGTH_BYTES = 4;

/**
 * A quick test, for a whole file that follows others that were each one message, of whether it plainly is one too.
 * It says no at any doubt, which leaves the file to `detect`.
 */
export function plainMessageTest(type: MessageModel): (data: Uint8Array) => boolean {
  const counter = new FieldCounter(type);
  return (data) => {
    const { length } = data;
    if (length <= LENGTH_BYTES || Math.min(uint32LE(data, 0), uint32BE(data, 0)) <= length) return false;
    if (!hasDeclaredFields(data, type) || isDelimited(data) || startsAsText(data)) return false;
    if (signatureAt(data, 0, length) || findForeignFormat({ data, complete: true })) return false;
    counter.restart(PLAIN_MESSAGE.fields);
    const isSound = counter.count(data, 0, length, length) && counter.misfits.size === 0 && !counter.hasBadText;
    return isSound && counter.unfit <= PLAIN_MESSAGE.unfitShare * (counter.known + counter.unknown);
  };
}

/** Whether the top-level fields reach the end, are all declared, and have no singular one twice. */
function hasDeclaredFields(data: Uint8Array, type: MessageModel): boolean {
  const cursor = new FieldCursor(data);
  const singular: object[] = [];
  let field: FieldModel | null | undefined;
  for (let [number, wireType] = [0, 0]; ; ) {
    const status = cursor.skipField();
    if (status !== Status.OK) return status === Status.DONE;
    if (cursor.id !== number || cursor.wireType !== wireType) {
      number = cursor.id;
      wireType = cursor.wireType;
      field = fieldFor(type, number, wireType);
    }
    if (!field) return false;
    if (field.repeated) continue;
    if (singular.includes(field.oneof ?? field)) return false;
    singular.push(field.oneof ?? field);
  }
}

/** Whether it also reads as well-formed records, each after its length. */
function isDelimited(data: Uint8Array): boolean {
  let at = 0;
  while (at < data.length) {
    let length = 0;
    for (let scale = 1, more = true; more; scale *= 0x80) {
      more = data[at] >= 0x80;
      length += (data[at++] & 0x7f) * scale;
    }
    if (!(at + length <= data.length) || checkStructure(data, at, at + length, at + length) === Verdict.MALFORMED)
      return false;
    at += length;
  }
  return true;
}
