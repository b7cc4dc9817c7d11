import { expect, test } from "vitest";
import { unwrap } from "../../src/framing/unwrap.ts";

test("takes no memory to decode a line that was lost for its length", () => {
  const lost = 2 ** 20;
  const data = Buffer.from(`${"A".repeat(lost)}\nCAE=\n`);
  const { records } = unwrap({
    framing: "base64",
    records: { data, starts: Int32Array.of(lost, lost + 1), ends: Int32Array.of(lost, lost + 5) },
    frames: Float64Array.of(0, lost + 1),
    damage: [{ index: 0, offset: 0, length: lost }],
  });
  expect([...records.data.subarray(records.starts[1], records.ends[1])]).toEqual([8, 1]);
  expect(records.data.length).toBeLessThan(16);
});
