/** Turns the code and offset that the generated code reports into a message and a field path. */
import type { DescMessage } from "@bufbuild/protobuf";
import { Fault } from "../codegen/layout.ts";
import type { RecordError } from "../columns/batch.ts";
import { MAX_DEPTH } from "../limits.ts";
import { valueMessage } from "../plan/tree.ts";
import type { AnyField } from "../schema/fields.ts";
import { memberName } from "../schema/fields.ts";
import type { Schema } from "../schema/schema.ts";
import { FieldCursor, Status, WireType } from "../wire/cursor.ts";

export interface RecordFault {
  readonly record: number;
  readonly fault: Fault;
  readonly offset: number;
}

const REASONS: Record<Fault, string> = {
  [Fault.TRUNCATED]: "The field is truncated: it runs past the end of its message.",
  [Fault.LONG_VARINT]: "A varint is longer than 10 bytes.",
  [Fault.BAD_TAG]: "Invalid tag: its field number is 0 or too large, or its wire type does not exist.",
  [Fault.BAD_GROUP]: "A group's start and end tags do not match.",
  [Fault.UTF8]: "The string is not valid UTF-8.",
  [Fault.PACKED]: "A packed run ends in the middle of a value, or holds a varint longer than 10 bytes.",
  [Fault.DEPTH]: `Messages are nested more than ${MAX_DEPTH} deep.`,
};

/** Longer paths lose their middle. */
const MAX_STEPS = 16;

export function describeFault(
  schema: Schema,
  message: DescMessage,
  bytes: Uint8Array,
  { record, fault, offset }: RecordFault,
): RecordError {
  return { record, ...locateField(schema, message, bytes, offset), message: REASONS[fault] };
}

/** The start and the path of the field that the generated code stopped at. */
export function locateField(
  schema: Schema,
  message: DescMessage,
  bytes: Uint8Array,
  offset: number,
): Pick<RecordError, "offset" | "path"> {
  const { steps, start } = locate(schema, message, bytes, offset);
  if (steps.length > MAX_STEPS) steps.splice(MAX_STEPS / 2, steps.length - MAX_STEPS, "…");
  return { offset: start, path: steps.join(".") };
}

/**
 * The names of the fields that enclose `offset`, an unknown one by its number, and where the faulty one starts: the
 * generated code points past the padding of a tag.
 */
function locate(
  schema: Schema,
  root: DescMessage,
  bytes: Uint8Array,
  offset: number,
): { steps: string[]; start: number } {
  const steps: string[] = [];
  const cursor = new FieldCursor(bytes);
  for (let message: DescMessage | undefined = root; message && cursor.position <= offset; ) {
    const start = cursor.position;
    const status = cursor.parseField();
    if (status === Status.DONE) break;
    if (status === Status.OK && cursor.position <= offset) continue;
    const { number, wireType, end } = tagAt(bytes, start, cursor.end);
    if (number === 0) return { steps, start };
    const field: AnyField | undefined = [...message.fields, ...schema.extensionsOf(message)].find(
      (field) => field.number === number,
    );
    steps.push(field ? memberName(field) : String(number));
    if (offset < end) return { steps, start };
    message = field && valueMessage(field);
    // A broken group has no end, so its contents reach as far as its parent's.
    if (wireType === WireType.START_GROUP) cursor.reset(bytes, end, cursor.end);
    else if (status === Status.OK && wireType === WireType.DELIMITED) cursor.nested(cursor);
    else break;
  }
  return { steps, start: offset };
}

/** The tag of a field that the cursor may have refused. Its number is 0 if the tag itself is at fault. */
function tagAt(bytes: Uint8Array, start: number, limit: number): { number: number; wireType: number; end: number } {
  let tag = 0;
  for (let end = start; end < Math.min(start + 5, limit); end++) {
    tag += (bytes[end] & 0x7f) * 128 ** (end - start);
    if (bytes[end] < 0x80) return { number: tag < 2 ** 32 ? tag >>> 3 : 0, wireType: tag & 7, end: end + 1 };
  }
  return { number: 0, wireType: 0, end: limit };
}
