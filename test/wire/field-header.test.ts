import { expect, test } from "vitest";
import { FieldCursor, Status, WireType } from "../../src/wire/cursor.ts";
import { FieldHeader, INCOMPLETE, MALFORMED } from "../../src/wire/field-header.ts";
import { isWholeRun } from "../../src/wire/runs.ts";
import { times } from "../support/lists.ts";
import { Random } from "../support/random.ts";
import { hex, varint } from "../support/wire.ts";

const header = new FieldHeader();
const BYTES = [0, 1, 2, 8, 9, 10, 13, 0x7f, 0x80, 0x80, 0x81, 0x88, 0x8a, 0xff, 0xff];

test.each([0n, 127n, 128n, 2n ** 28n, 2n ** 31n, 2n ** 32n, 2n ** 53n - 1n, 2n ** 63n, 2n ** 64n - 1n])(
  "reads the varint %d, and calls each start of it incomplete",
  (value) => {
    const bytes = varint(value);
    expect(times(bytes.length, (end) => header.varint(bytes, 0, end))).toEqual(times(bytes.length, () => INCOMPLETE));
    expect(header.varint(bytes, 0, bytes.length)).toBe(bytes.length);
    expect((BigInt(header.high >>> 0) << 32n) + BigInt(header.low >>> 0)).toBe(value);
    expect(header.value).toBe(Number(value));
  },
);

test.each([
  ["a payload that has not arrived", "0a ac 02", 303],
  ["a cut tag", "88 80 80 80", INCOMPLETE],
  ["a tag of five bytes", "88 80 80 80 00 01", 6],
  ["a longer tag", "88 80 80 80 80", MALFORMED],
  ["a tag of 33 bits", "88 80 80 80 10 01", MALFORMED],
  ["field number 0", "02 00", MALFORMED],
  ["wire type 6", "0e", MALFORMED],
  ["a varint of more than ten bytes", "08 80 80 80 80 80 80 80 80 80 80", MALFORMED],
])("reads %s", (_, text, wanted) => expect(header.read(hex(text), 0, hex(text).length)).toBe(wanted));

test("the public cursor reads the same fields, and the same packed runs", () => {
  const random = new Random(1);
  for (let run = 0; run < 3000; run++) {
    const bytes = Uint8Array.from(
      times(run % 30, () => random.pick(run % 3 === 0 ? [1, ...times(5, () => 0x80)] : BYTES)),
    );
    const cursor = new FieldCursor(bytes);
    const next = header.read(bytes, 0, bytes.length);
    const hasLongTag = bytes.subarray(0, 5).every((byte) => byte > 0x7f);
    if (next > 0 && next <= bytes.length) {
      expect([cursor.parseField(), cursor.position, cursor.id, cursor.start, cursor.int32]).toEqual([
        Status.OK,
        next,
        header.id,
        header.start,
        header.low,
      ]);
    } else if (!hasLongTag) expect(cursor.parseField()).toBe(Status.ERROR);
    for (cursor.reset(bytes); cursor.parseValue(WireType.VARINT) === Status.OK; );
    expect(isWholeRun(bytes, 0, bytes.length, WireType.VARINT)).toBe(cursor.status === Status.DONE);
  }
});
