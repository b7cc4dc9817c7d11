import { expect, test } from "vitest";
// Workers run the built files.
import { readBatches } from "../../dist/node/index.js";
import { OF_RECORDS } from "../compression/vectors.ts";
import { hex } from "../support/wire.ts";
import { workspace } from "./fixtures.ts";

const IDS = Array(10).fill([1, 2, 3]).flat();
const ZEROS = Buffer.alloc(2 ** 23);
/** What makes a file large enough for the decompression thread. */
const PADDING = {
  bzip2: ZEROS,
  xz: ZEROS,
  lz4: Buffer.concat([hex("50 2a 4d 18 00 00 80 00"), ZEROS]),
  snappy: Buffer.concat([hex("fe 00 00 80"), ZEROS]),
};

async function idsOf(data, options) {
  const { at, event } = workspace({ data });
  const ids = [];
  for await (const batch of readBatches(at("data"), { ...event, ...options })) ids.push(...batch.column("id").values);
  return ids;
}

test.each(Object.keys(PADDING))("%s is read on the decompression thread, up to a cut", async (name) => {
  const large = Buffer.concat([OF_RECORDS[name], PADDING[name], OF_RECORDS[name]]);
  expect(await idsOf(large, { threads: 2 })).toEqual([...IDS, ...IDS]);
  await expect(idsOf(large.subarray(0, -1), { threads: 2 })).rejects.toThrow(`The ${name} data is cut off.`);
});

test("a bare Snappy block is read when it is named, as the error advises", async () => {
  expect(await idsOf(OF_RECORDS.bare, { compression: "snappy" })).toEqual(IDS);
  for (const framing of ["auto", "delimited", "message"])
    await expect(idsOf(OF_RECORDS.bare, { framing })).rejects.toThrow('compression: "snappy"');
});

test("a named compression is the only one tried", async () => {
  await expect(idsOf(OF_RECORDS.xz, { compression: "lz4" })).rejects.toThrow("The lz4 data is corrupt");
  await expect(idsOf(OF_RECORDS.xz, { compression: "none" })).rejects.toThrow("No framing");
});
