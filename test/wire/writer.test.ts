import { BinaryWriter } from "@bufbuild/protobuf/wire";
import { expect, test } from "vitest";
import { WireWriter } from "../../src/wire/writer.ts";

test("writes varints of every size as protobuf-es does", () => {
  const ours = new WireWriter(0);
  const theirs = new BinaryWriter();
  for (let bits = 0n; bits < 64n; bits++) {
    for (const value of [2n ** bits, 2n ** bits - 1n, 0xfedcba9876543210n >> bits]) {
      ours.varint64(value);
      theirs.uint64(value);
    }
  }
  expect(ours.finish()).toEqual(theirs.finish());
});

test.each([0, 127, 128, 16_383, 16_384])("fills in the length %i afterwards", (size) => {
  const payload = Uint8Array.from({ length: size }, (_, index) => index + 1);
  const ours = new WireWriter(0);
  const start = ours.open(2 ** 29 - 1);
  ours.raw(payload).close(start);
  expect(ours.finish()).toEqual(
    new BinaryWriter()
      .tag(2 ** 29 - 1, 2)
      .bytes(payload)
      .finish(),
  );
});
