/** Unselected varint fields with consecutive numbers are passed over together. */
import { expect, test } from "vitest";
import { times } from "../support/lists.ts";
import { Random } from "../support/random.ts";
import { int, join, len, tag, varint } from "../support/wire.ts";
import { decode, proto3 } from "./support/examples.ts";

const schema = proto3(`message M { ${times(10, (i) => `int64 f${i} = ${i + 2};`).join(" ")} int32 kept = 12; }`);
const options = { fields: ["kept"], onError: "skip" } as const;

test("any lengths, order and padding lead to the selected field, and unknown ones are counted", () => {
  const random = new Random(3);
  const skipped = () => [
    ...tag(2 + random.below(10), 0, random.chance(0.1) ? 3 : 0),
    ...varint(1, 1 + random.below(10)),
  ];
  const unknown = [int(1, 5), int(13, 5), len(4, "x")];
  let unknownBytes = 0;
  const records = times(500, (row) => {
    const strays = times(random.below(2), () => random.pick(unknown));
    unknownBytes += join(strays).length;
    return random.shuffle([...times(random.below(30), skipped), ...strays, int(12, row)]);
  });
  const batch = decode(schema, options, ...records);
  expect(batch.errors).toEqual([]);
  expect([...batch.column("kept").values]).toEqual(times(500, (row) => row));
  expect(batch.unknownBytes).toBe(unknownBytes);
});

test.each([0, 1, 5, 26, 27, 40])("after %i good fields, a varint that is cut or too long is the fault", (count) => {
  const good = times(count, () => int(3, 1));
  const cut = [...good, [...tag(5, 0), 0x80]];
  const long = [...good, [...tag(5, 0), ...new Array(10).fill(0x80), 0], int(12, 1)];
  const batch = decode(schema, options, cut, [int(2, 1), int(12, 7)], long);
  expect(batch.toRows()).toEqual([{ kept: 7 }]);
  expect(batch.errors).toMatchObject([0, 2].map((record) => ({ record, offset: 2 * count, path: "f3" })));
});
