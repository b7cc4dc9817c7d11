import { existsSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { decodeProto, encodeProto } from "../../src/node/tensor.ts";
import { DTYPE_ARRAYS } from "../../src/tensor/dtypes.ts";
import { toElements } from "../../src/tensor/tensor.ts";
import { errorOf } from "../support/errors.ts";

const folder = new URL("../../../shared/vectors/decode-proto/", import.meta.url);
const descriptorSource = new URL("schemas.binpb", folder);
const present = existsSync(folder);
const cases = (name) =>
  present
    ? readFileSync(new URL(name, folder), "utf8")
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line))
        .map(({ tensorflow: _differs, why: _why, ...vector }) => vector)
    : [];
const fromBase64 = (text) => Uint8Array.from(Buffer.from(text, "base64"));

function tensorOf({ dtype = "int32", shape, data }) {
  if (dtype === "string") return { ...toElements(dtype, data.map(fromBase64), ""), shape };
  return { dtype, shape, data: DTYPE_ARRAYS[dtype].from(data, dtype.endsWith("int64") ? BigInt : Number) };
}

describe.skipIf(!present)("the vectors taken from TensorFlow", () => {
  test("are all there", () => expect(cases("decode.jsonl").length + cases("encode.jsonl").length).toBe(428));

  test.each(cases("decode.jsonl"))("decode $name", ({ name: _, expect: wanted, bytes, ...options }) => {
    const run = () => decodeProto({ ...options, bytes: bytes.map(fromBase64), descriptorSource });
    if (wanted.error) return expect(errorOf(run).kind).toBe(wanted.error);
    const { sizes, values } = run();
    expect({ sizes, values }).toEqual({ sizes: tensorOf(wanted.sizes), values: wanted.values.map(tensorOf) });
  });

  test.each(cases("encode.jsonl"))("encode $name", ({ name: _, expect: wanted, sizes, values, ...options }) => {
    const run = () =>
      encodeProto({ ...options, sizes: tensorOf(sizes), values: values.map(tensorOf), descriptorSource });
    if (wanted.error) return expect(errorOf(run).kind).toBe(wanted.error);
    expect(run()).toEqual({ shape: wanted.shape, bytes: wanted.bytes.map(fromBase64) });
  });
});
