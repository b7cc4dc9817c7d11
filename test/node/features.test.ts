import protobuf from "protobufjs";
import { expect, test } from "vitest";
import { readBatches } from "../../src/node/index.ts";
import { tfrecord } from "../support/frames.ts";
import { range } from "../support/lists.ts";
import { encode, events, rowsOf, workspace } from "./fixtures.ts";

const SequenceExample = protobuf
  .parse(`syntax = "proto3";
    message SequenceExample { Features context = 1; Lists lists = 2; }
    message Features { map<string, Feature> feature = 1; }
    message Lists { map<string, List> list = 1; }
    message List { repeated Feature feature = 1; }
    message Feature { oneof kind { Bytes bytes = 1; Floats floats = 2; Ints ints = 3; } }
    message Bytes { repeated bytes value = 1; }
    message Floats { repeated float value = 1; }
    message Ints { repeated int64 value = 1; }`)
  .root.lookupType("SequenceExample");

const ints = (...value) => ({ ints: { value } });
const floats = (...value) => ({ floats: { value } });
const example = (feature, list) => SequenceExample.encode({ context: { feature }, lists: list && { list } }).finish();
const read = (data, options) => rowsOf(readBatches(workspace({ data }).at("data"), options));

test("each feature is a list column, even one that only the last record has", async () => {
  const records = [
    example({ n: ints(1, 2), 'a."b" as\\': floats(0.5), none: {} }),
    example({ n: ints() }),
    example({ n: {}, late: { bytes: { value: [Uint8Array.of(255)] } } }),
  ];
  expect(await read(tfrecord(records))).toEqual([
    { 'a."b" as\\': [0.5], late: null, n: [1n, 2n], none: null },
    { 'a."b" as\\': null, late: null, n: [], none: null },
    { 'a."b" as\\': null, late: [Uint8Array.of(255)], n: null, none: null },
  ]);
});

test("a feature list is a list of lists, beside a context feature of the same name", async () => {
  const records = [example({ x: ints(1) }, { x: { feature: [floats(1, 2), {}, floats()] } }), example({ x: ints(2) })];
  expect(await read(tfrecord(records))).toEqual([
    { "context.x": [1n], x: [[1, 2], null, []] },
    { "context.x": [2n], x: null },
  ]);
});

test("conflicting kinds are an error that names both records, unless the feature is left out", async () => {
  const data = tfrecord([example({ a: ints(1) }), example({ a: ints(2), b: ints(1) }), example({ b: floats(1) })]);
  await expect(read(data)).rejects.toThrow(
    /record 2: The feature "b" has the kind float_list .* int64_list .* record 1/,
  );
  expect(await read(data, { fields: ["a as first"] })).toEqual([{ first: [1n] }, { first: [2n] }, { first: null }]);
  await expect(read(data, { fields: ["aa"] })).rejects.toThrow('No record has a feature "aa". Nearest: a');
});

test.each([
  ["TFRecords of another type", tfrecord(range(0, 9).map((a) => encode("Other", { a })))],
  ["TFRecords with no features", tfrecord([new Uint8Array(0)])],
  ["delimited records of another type", events(range(0, 9))],
])("%s get a request for the schema", async (_, data) => {
  await expect(read(data)).rejects.toMatchObject({
    kind: "argument",
    message: expect.stringContaining("the option schema"),
  });
});
