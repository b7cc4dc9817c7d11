import { describe, expect, test } from "vitest";
import { BlockDecoder } from "../../src/pipeline/decode-block.ts";
import { REJECTS_PER_RUN } from "../../src/pipeline/stage.ts";
import { frame } from "../support/frames.ts";
import { hex, int, join, len } from "../support/wire.ts";
import { batchesOf, decoderOf, upTo } from "./decode.ts";

const ids = upTo(12 * REJECTS_PER_RUN);
/** A dense stretch of bad records, a clean one, and one with nothing else. */
const isBad = (id) => (id < ids.length / 2 ? id % 5 > 0 : id > 0.7 * ids.length);
const UNKNOWN = int(15, 1);
const good = (id) => join(int(1, id), len(2, "7"), UNKNOWN);
const malformed = (id) => join(int(1, id), len(2, "7"), hex("1a 02 08 80"));
const notANumber = (id) => join(int(1, id), len(2, "x"));
const either = (id) => (id % 2 ? malformed(id) : notANumber(id));
const streamOf = (bad) =>
  frame(
    "delimited",
    ids.map((id) => (isBad(id) ? bad(id) : good(id))),
  );

describe("a block with many bad records", () => {
  test.each([
    ["malformed records", malformed, {}],
    ["a column that fails", notANumber, { fields: ["id", "int64(text)"] }],
    ["a filter that fails", notANumber, { where: "int64(text) > 0" }],
    ["faults in both phases of a filter", either, { fields: ["id", "inner"], where: "int64(text) > 0" }],
  ])("%s: each batch has few of the rejects, and none is lost", async (_, bad, options) => {
    const batches = await batchesOf(streamOf(bad), decoderOf("Record", options), {
      framing: "delimited",
      onError: "skip",
    });
    expect(Math.max(...batches.map(({ errors }) => errors.length))).toBeLessThanOrEqual(REJECTS_PER_RUN);
    expect(batches.length).toBeLessThan(20);
    const kept = ids.filter((id) => !isBad(id));
    expect(batches.flatMap(({ errors }) => errors.map(({ record }) => record + 1))).toEqual(ids.filter(isBad));
    expect(batches.flatMap((batch) => batch.toRows().map(({ id }) => id))).toEqual(kept);
    expect(batches.reduce((sum, { unknownBytes }) => sum + unknownBytes, 0)).toBe(kept.length * UNKNOWN.length);
  });

  test("values that the output cannot hold are rejected a few at a time too", () => {
    const records = ids.map(good);
    const ends = new Int32Array(records.length);
    for (const [index, { length }] of records.entries()) ends[index] = (ends[index - 1] ?? 0) + length;
    const starts = ends.map((end, index) => end - records[index].length);
    const data = new Uint8Array(Buffer.concat(records));
    const place = { start: 0, offset: 0, firstRecord: 0, frames: starts, end: { offset: data.length } };
    const block = { ...place, records: { data, starts, ends }, damage: [], framingBytes: 0 };
    const check = (batch) =>
      batch.toRows().flatMap(({ id }, row) => (isBad(id) ? { row, path: "id", reason: "" } : []));
    const options = { onError: "skip", batchBytes: 2 ** 25, batchRows: 2 ** 20 };
    const decoded = [...new BlockDecoder(decoderOf("Record"), options, { check }).decode(block)];
    const rejected = decoded.map(({ entry }) => entry.rejects.map(({ place }) => place.record + 1));
    expect(Math.max(...rejected.map(({ length }) => length))).toBeLessThanOrEqual(REJECTS_PER_RUN);
    expect(rejected.flat()).toEqual(ids.filter(isBad));
    expect(decoded.flatMap(({ batch }) => batch.toRows().map(({ id }) => id))).toEqual(ids.filter((id) => !isBad(id)));
  });
});
