import { readFileSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { readBatches } from "../../src/node/index.ts";
import { tfrecord } from "../support/frames.ts";
import { range } from "../support/lists.ts";
import { bytes, example, floats, ints } from "./examples.ts";
import { encode, events, rowsOf, workspace } from "./fixtures.ts";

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

const trips = tfrecord([
  example({ fare: floats(5), "trip/miles": ints(1), tags: bytes("a", "b"), paid: bytes("Cash") }),
  example({ fare: floats(20), "trip/miles": ints(8), tags: bytes(), paid: bytes("Card") }),
  example({ fare: floats(), "trip/miles": ints(3) }),
]);

describe("expressions", () => {
  test("name features, with backticks for odd names", async () => {
    const fields = ["fare[0] / `trip/miles`[0] as rate", "length(tags)"];
    expect(await read(trips, { fields, where: "any(paid like 'Ca%')" })).toEqual([
      { rate: 5, "length(tags)": 2n },
      { rate: 2.5, "length(tags)": 0n },
    ]);
  });

  test("* is every feature", async () => {
    const [row] = await read(trips, { fields: ["fare * 2 as twice", "*"], scalars: true });
    expect(row).toEqual({ twice: 10, fare: 5, paid: "Cash", tags: ["a", "b"], "trip/miles": 1n });
  });

  test("a condition may name an alias, or a feature that is no column", async () => {
    const options = { fields: ["only(fare) as f"], where: ["f > 1", "any(`trip/miles` > 2)"] };
    expect(await read(trips, options)).toEqual([{ f: 20 }]);
    expect(await read(trips, { fields: ["trip/miles"], where: "paid is null" })).toEqual([{ "trip/miles": [3n] }]);
  });

  test.each(["image/label", "a-b", "a b", "not", "1", "`", "a as b", "length(a)", "*", " a", "é", "features", ""])(
    "the field %j is the feature of that name",
    async (name) => {
      const data = tfrecord([example({ [name]: ints(7), a: ints(1), b: ints(2) })]);
      expect(await read(data)).toEqual([{ [name]: [7n], a: [1n], b: [2n] }]);
      expect(await read(data, { fields: [name, "a"] })).toEqual([{ [name]: [7n], a: [1n] }]);
      for (const alias of name ? ['"x `y"', "`x ``y`"] : [])
        expect(await read(data, { fields: [`${name} as ${alias}`], scalars: true })).toEqual([{ "x `y": 7n }]);
    },
  );

  test.each([
    [{ where: "any(fair > 1)" }, /No record has a feature "fair". Nearest: fare.*\n.*\n +\^/],
    [{ fields: ["trip/mile"] }, /No record has a feature "trip\/mile". Nearest: trip\/miles/],
    [{ where: "any(trip/miles > 1)" }, /needs backticks: `trip\/miles`/],
    [{ fields: ["pa id"] }, /No record has a feature "pa id". Nearest: paid/],
    [{ fields: ["fare +"] }, /Expected a field name/],
    [{ where: "fare > 1" }, /any.*scalars: true/s],
    [{ where: "tags = 'a'", scalars: true }, /^(?!.*scalars).*any/s],
  ])("%j is refused", async (options, message) => {
    await expect(read(trips, options)).rejects.toMatchObject({
      kind: "argument",
      message: expect.stringMatching(message),
    });
  });

  test("a condition's syntax is checked before anything is read", async () => {
    const phases = [];
    const options = { where: "fare >", onProgress: ({ phase }) => phases.push(phase) };
    await expect(read(trips, options)).rejects.toThrow("Expected a field name");
    expect(phases).toEqual([]);
  });

  test("a feature with two kinds is an error only where it is used", async () => {
    const data = tfrecord([example({ a: ints(1), b: ints(1) }), example({ a: ints(2), b: floats(1) })]);
    await expect(read(data, { fields: ["a"], where: "b is null" })).rejects.toThrow('The feature "b" has the kind');
    await expect(read(data, { fields: ["length(b)"] })).rejects.toThrow('The feature "b" has the kind');
    expect(await read(data, { fields: ["a[0] as b"], where: "b > 1" })).toEqual([{ b: 2n }]);
  });

  test("pruning keeps the features and the filter", async () => {
    const options = { fields: ["paid", "trip/miles"], where: "fare is null or `trip/miles` = 3", scalars: true };
    expect(await read(trips, { ...options, prune: true })).toEqual([{ paid: null, "trip/miles": 3n }]);
  });
});

describe("scalars", () => {
  const scalars = true;

  test("narrows each feature as far as all its values allow", async () => {
    const data = tfrecord([
      example({ one: ints(1), many: floats(1), text: bytes("é"), texts: bytes("a"), raw: bytes("a"), none: {} }),
      example({ one: ints(), many: floats(1, 2), text: bytes(""), texts: bytes("b", "c"), raw: bytes([255]) }),
      // Together these two would be an "é".
      example({ halves: bytes([0xc3], [0xa9]) }),
    ]);
    const nulls = { one: null, many: null, text: null, texts: null, raw: null, none: null, halves: null };
    expect(await read(data, { scalars })).toEqual([
      { ...nulls, one: 1n, many: [1], text: "é", texts: ["a"], raw: Uint8Array.of(97) },
      { ...nulls, many: [1, 2], text: "", texts: ["b", "c"], raw: Uint8Array.of(255) },
      { ...nulls, halves: [Uint8Array.of(0xc3), Uint8Array.of(0xa9)] },
    ]);
  });

  test("narrows the steps of a feature list", async () => {
    const steps = (...feature) => ({ feature });
    const lists = {
      word: steps(bytes("a"), {}, bytes("b")),
      pair: steps(ints(1), ints(2, 3)),
      raw: steps(bytes([128])),
    };
    expect(await read(tfrecord([example({ word: ints(1) }, lists)]), { scalars })).toEqual([
      { "context.word": 1n, word: ["a", null, "b"], pair: [[1n], [2n, 3n]], raw: [Uint8Array.of(128)] },
    ]);
  });

  test.each([
    ["two values", bytes("a", "b")],
    ["bytes that are no text", bytes([255])],
  ])("a record with %s after the sample is bad, and is not cut to fit", async (_, late) => {
    // A sample ends with a block, and these records are too large to share one.
    const pad = bytes(Buffer.alloc(2 ** 20));
    const data = tfrecord([bytes("a"), bytes("b"), late].map((x) => example({ x, pad })));
    const options = { scalars, fields: ["x"], discoverRecords: 2 };
    await expect(read(data, options)).rejects.toMatchObject({ kind: "data", record: 2 });
    expect(await read(data, { ...options, onError: "skip" })).toEqual([{ x: "a" }, { x: "b" }]);
  });

  test("beside a schema, it takes tf.Example's features and nothing else", async () => {
    const { event } = workspace();
    await expect(read(events([1]), { ...event, scalars })).rejects.toThrow("the types of Event come from its schema");
    const beside = { ...event, message: "tensorflow.Example", scalars };
    expect(await read(trips, beside)).toEqual(await read(trips, { scalars }));
    await expect(read(trips, { ...beside, fields: ["fare"] })).rejects.toThrow("paths, not features");
  });
});

describe("a first-pass file", () => {
  async function withFile(options) {
    const { at } = workspace({ data: trips });
    const firstPass = at("found.json");
    async function run(more) {
      const phases = new Set();
      const onProgress = ({ phase }) => phases.add(phase);
      const rows = await rowsOf(readBatches(at("data"), { ...options, firstPass, onProgress, ...more }));
      return { rows, scanned: phases.has("scanning") };
    }
    await run({});
    return { firstPass, run };
  }

  test("serves any condition, but not another choice of scalars", async () => {
    const { run } = await withFile({ fields: ["paid"], scalars: true, where: "fare < 10" });
    expect(await run({ where: "`trip/miles` = 8" })).toEqual({ rows: [{ paid: "Card" }], scanned: false });
    await expect(run({ scalars: false })).rejects.toThrow("differs in: scalars");
  });

  test("of a pruned job serves only its own condition", async () => {
    const { run } = await withFile({ prune: true, where: "paid is null" });
    await expect(run({ where: "paid is not null" })).rejects.toThrow("differs in: where");
  });

  test("needs only the keys that format 1 began with, unless there is a condition", async () => {
    const { firstPass, run } = await withFile({ fields: ["fare as f"] });
    const content = JSON.parse(readFileSync(firstPass, "utf8"));
    const features = { message: "tensorflow.Example", fields: ['features.feature["fare"].float_list.value as "f"'] };
    expect(content.findings.features).toEqual(features);
    writeFileSync(firstPass, JSON.stringify({ ...content, findings: { features } }));
    expect(await run({})).toEqual({ rows: [{ f: [5] }, { f: [20] }, { f: [] }], scanned: false });
    expect(await run({ where: "paid is null" })).toEqual({ rows: [{ f: [] }], scanned: true });
  });
});

describe("the built-in types beside a schema", () => {
  const data = tfrecord([example({ blob: bytes(encode("Event", { id: 7 })) })]);
  const cast = '.feature["blob"].bytes_list.value[0].(Event).id as id';
  const tensorflow = (text) => `syntax = "proto3"; package tensorflow; ${text}`;

  test.each([
    ["that has none of them", {}],
    [
      "that has other types by the names of their parts",
      { "own.proto": tensorflow("message Feature { int32 x = 1; }") },
    ],
    ["that has a file by their name", { "tensorflow/example.proto": tensorflow("message Unrelated {}") }],
  ])("%s", async (_, files) => {
    const { folder: schema } = workspace(files);
    for (const [message, field] of [
      ["tensorflow.Example", "features"],
      ["SequenceExample", "context"],
    ]) {
      expect(await read(data, { schema, message, fields: [field + cast] })).toEqual([{ id: 7 }]);
    }
  });

  test.each([
    ["tensorflow", "tensorflow.Example"],
    ["mine", "Example"],
  ])("give way to the schema's own %s.Example", async (name, message) => {
    const { folder: schema } = workspace({
      "own.proto": `syntax = "proto3"; package ${name}; message Example { bytes own = 1; }`,
    });
    expect(Object.keys((await read(data, { schema, message }))[0])).toEqual(["own"]);
  });
});
