import { isUtf8 } from "node:buffer";
import fc from "fast-check";
import { expect, test } from "vitest";
import { bytesToText, scalarText, validText } from "../../src/columns/text.ts";
import { columnOf, field } from "../formats/tables.ts";

test.each([
  [0.1, "0.1"],
  [-0, "-0"],
  [1 / 3, "0.33333334"],
  [16_777_216, "16777216"],
  [3.4028234663852886e38, "3.4028235e+38"],
  [2 ** -149, "1e-45"],
  [Number.NaN, "NaN"],
  [Number.NEGATIVE_INFINITY, "-Infinity"],
])("float32 %s", (value, text) => {
  expect(scalarText("float32", Math.fround(value))).toBe(text);
});

test("float32 text reads back, and no shorter rounding does", () => {
  const property = fc.property(fc.noBias(fc.float({ noNaN: true, noDefaultInfinity: true })), (value) => {
    const number = Number(scalarText("float32", value));
    const digits = number.toExponential().replace(/e.*|\D/g, "").length;
    expect(Math.fround(number)).toBe(value);
    if (digits > 1) expect(Math.fround(Number(value.toPrecision(digits - 1)))).not.toBe(value);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test.each([
  ["efbbbf61", "\ufeffa"],
  ["61ffc3a9", "a\\xffé"],
  ["eda080", "\\xed\\xa0\\x80"],
  ["f09f9861", "\\xf0\\x9f\\x98a"],
])("bytes %s as text", (hex, text) => {
  expect(bytesToText(Buffer.from(hex, "hex"))).toBe(text);
});

test("exactly the invalid strings of a column are escaped", () => {
  const edges = [0x41, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc1, 0xc2, 0xe0, 0xed, 0xef, 0xf0, 0xf4, 0xf5];
  const anyCell = fc.array(fc.constantFrom(...edges), { maxLength: 4 }).map((bytes) => Buffer.from(bytes));
  const property = fc.property(fc.array(anyCell), (cells) => {
    const { column, escaped } = validText(columnOf(field("s", "string"), cells));
    expect(escaped).toBe(cells.filter((cell) => !isUtf8(cell)).length);
    expect(isUtf8(column.values as Uint8Array)).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("a code point may not straddle two values", () => {
  const { column, escaped } = validText(columnOf(field("s", "string"), [[0xc3], [0xa9], "é"]));
  expect(escaped).toBe(2);
  expect(Buffer.from(column.values as Uint8Array).toString()).toBe("\\xc3\\xa9é");
  expect([...(column.offsets as Int32Array)]).toEqual([0, 4, 8, 10]);
});
