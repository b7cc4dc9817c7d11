import fc from "fast-check";
import { expect, test } from "vitest";
import { timesToInt64, timeText } from "../../src/columns/time.ts";
import { columnOf, field } from "../formats/tables.ts";

test.each([
  [0n, 0, "1970-01-01T00:00:00Z"],
  [-1n, 999_999_999, "1969-12-31T23:59:59.999999999Z"],
  [951_782_400n, 10_000_000, "2000-02-29T00:00:00.010Z"],
  [-62_135_596_800n, 1000, "0001-01-01T00:00:00.000001Z"],
  [253_402_300_800n, 0, "+010000-01-01T00:00:00Z"],
  [1n, -1, '{"seconds":"1","nanos":-1}'],
  [2n ** 63n - 1n, 0, "+292277026596-12-04T15:30:07Z"],
  [-(2n ** 63n), 0, "-292277022657-01-27T08:29:52Z"],
])("timestamp %s, %s", (seconds, nanos, text) => {
  expect(timeText("timestamp", seconds, nanos)).toBe(text);
});

test("timestamps agree with Date over its whole range", () => {
  const property = fc.property(fc.date({ noInvalidDate: true }), (date) => {
    const text = timeText("timestamp", BigInt(Math.floor(date.getTime() / 1000)), date.getUTCMilliseconds() * 1e6);
    expect(text).toBe(date.toISOString().replace(".000Z", "Z"));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test.each([
  [0n, 0, "0s"],
  [0n, -500_000_000, "-0.500s"],
  [-1n, 1, '{"seconds":"-1","nanos":1}'],
  [3n, 1000, "3.000001s"],
  [-(2n ** 63n), -1, "-9223372036854775808.000000001s"],
])("duration %s, %s", (seconds, nanos, text) => {
  expect(timeText("duration", seconds, nanos)).toBe(text);
});

test.each([
  ["ns", 1n],
  ["us", 1000n],
] as const)("times in %s are rounded down", (unit, nanosPerUnit) => {
  const edge = (2n ** 63n * nanosPerUnit) / 10n ** 9n;
  const anySeconds = fc.oneof(fc.bigInt(-edge, edge), fc.bigInt(-9n, 9n), fc.constantFrom(edge, -edge));
  const property = fc.property(anySeconds, fc.integer(), (seconds, nanos) => {
    const total = seconds * 10n ** 9n + BigInt(nanos);
    const exact = total / nanosPerUnit - (total % nanosPerUnit < 0n ? 1n : 0n);
    fc.pre(exact === BigInt.asIntN(64, exact));
    expect(timesToInt64(columnOf(field("t", "timestamp"), [{ seconds, nanos }]), unit).values?.[0]).toBe(exact);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
