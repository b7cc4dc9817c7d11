/** Expected values, and which inputs are errors, are those of TensorFlow 2.19. */
import { fromJson, toBinary } from "@bufbuild/protobuf";
import { describe, expect, test } from "vitest";
import { exampleSchema } from "../../src/tensor/example-schema.ts";
import { parseExample, parseSequenceExample } from "../../src/tensor/index.ts";
import { errorOf } from "../support/errors.ts";
import { listOf } from "./list-of.ts";

const serialize = (type, json) => {
  const desc = exampleSchema().message(type);
  return toBinary(desc, fromJson(desc, json));
};
const ints = (...value) => ({ int64List: { value } });
const floats = (...value) => ({ floatList: { value } });
const texts = (...value) => ({ bytesList: { value: value.map(btoa) } });
const example = (feature) => serialize("Example", { features: { feature } });
const plain = (result) =>
  result.rowSplits ? [[...result.rowSplits], plain(result.values)] : [result.shape, listOf(result)];

describe("parseExample", () => {
  const parse = (spec, ...features) =>
    plain(
      parseExample({
        bytes: features.map((a) => example(a ? { a } : {})),
        features: { a: { dtype: "int64", ...spec } },
      }).a,
    );

  test("ragged", () => {
    expect(parse({}, ints(1, 2), null, {}, ints(), ints(-3))).toEqual([
      [0, 2, 2, 2, 2, 3],
      [[3], [1n, 2n, -3n]],
    ]);
  });

  test("fixed length, where a feature with no kind counts as absent", () => {
    expect(parse({ shape: [2, 1], defaultValue: [[7], [8]] }, null, ints(1, 2), {})).toEqual([
      [3, 2, 1],
      [7n, 8n, 1n, 2n, 7n, 8n],
    ]);
    expect(parse({ dtype: "float32", shape: [] }, floats(1.5), floats(2))).toEqual([[2], [1.5, 2]]);
    expect(parse({ dtype: "string", shape: [2], defaultValue: ["x", "yz"] }, null, texts("a", ""))).toEqual([
      [2, 2],
      ["x", "yz", "a", ""],
    ]);
    expect(parse({ shape: [0] }, ints())).toEqual([[1, 0], []]);
    expect(parse({ shape: [2] })).toEqual([[0, 2], []]);
  });

  test("padded", () => {
    expect(parse({ shape: [null, 2], defaultValue: 9 }, ints(1, 2), null)).toEqual([
      [2, 1, 2],
      [1n, 2n, 9n, 9n],
    ]);
    expect(parse({ shape: [null, 2] }, ints())).toEqual([[1, 0, 2], []]);
  });

  test.each([
    [{ shape: [2] }, null, "absent"],
    [{ shape: [2] }, {}, "absent"],
    [{ shape: [2], defaultValue: [7, 8] }, ints(), "0 values"],
    [{ shape: [2] }, ints(1, 2, 3, 4), "4 values"],
    [{ shape: [null, 2] }, ints(1, 2, 3), "3 values"],
    [{ shape: [2], defaultValue: [7, 8] }, floats(), "float_list"],
    [{}, floats(), "float_list"],
  ])("%j refuses %j", (spec, feature, reason) => {
    expect(errorOf(() => parse(spec, ints(1, 2), feature))).toMatchObject({
      kind: "data",
      record: 1,
      path: "a",
      reason: expect.stringContaining(reason),
    });
  });

  test.each([
    { dtype: "int32" },
    { shape: [-1] },
    { shape: [2, null] },
    { shape: 2 },
    { default: 1 },
    { defaultValue: 1 },
    { shape: [3], defaultValue: [1, 2] },
    { shape: [], defaultValue: "1" },
  ])("refuses the spec %j", (spec) => expect(errorOf(() => parse(spec)).kind).toBe("argument"));

  test("takes any name, and the last of a duplicate", () => {
    const names = ["", 'a"] as b', "größe/x.y", "constructor"];
    const record = (value) => example(Object.fromEntries(names.map((name, index) => [name, ints(value + index)])));
    const features = Object.fromEntries(names.map((name) => [name, { dtype: "int64", shape: [] }]));
    const result = parseExample({ bytes: [Buffer.concat([record(0), record(5)])], features });
    expect(names.map((name) => result[name].data[0])).toEqual([5n, 6n, 7n, 8n]);
  });
});

describe("parseSequenceExample", () => {
  const parse = (spec, ...lists) =>
    parseSequenceExample({
      bytes: lists.map((feature, index) =>
        serialize("SequenceExample", {
          context: { feature: { a: floats(index) } },
          featureLists: { featureList: feature ? { a: { feature } } : {} },
        }),
      ),
      context: { a: { dtype: "float32", shape: [] } },
      featureLists: { a: { dtype: "int64", ...spec } },
    });

  test("pads steps", () => {
    const { context, featureLists, lengths } = parse({ shape: [2], allowMissing: true }, [ints(1, 2)], null, [
      ints(3, 4),
      ints(5, 6),
    ]);
    expect(plain(context.a)).toEqual([[3], [0, 1, 2]]);
    expect(plain(featureLists.a)).toEqual([[3, 2, 2], [1, 2, 0, 0, 0, 0, 0, 0, 3, 4, 5, 6].map(BigInt)]);
    expect(plain(lengths.a)).toEqual([[3], [1, 0, 2]]);
    expect(plain(parse({ shape: [2] }, []).featureLists.a)).toEqual([[1, 0, 2], []]);
  });

  test("ragged", () => {
    expect(plain(parse({}, [ints(1), {}], null, [ints(2, 3)]).featureLists.a)).toEqual([
      [0, 2, 2, 3],
      [
        [0, 1, 1, 3],
        [[3], [1n, 2n, 3n]],
      ],
    ]);
  });

  test.each([
    [null, "absent"],
    [[{}], "0 values of step 0"],
    [[ints(1, 2), ints(1, 2, 3, 4)], "4 values of step 1"],
    [[floats(1, 2)], "float_list"],
  ])("refuses %j", (list, reason) => {
    expect(errorOf(() => parse({ shape: [2] }, [ints(1, 2), ints(3, 4)], list))).toMatchObject({
      kind: "data",
      record: 1,
      path: "a",
      reason: expect.stringContaining(reason),
    });
  });
});
