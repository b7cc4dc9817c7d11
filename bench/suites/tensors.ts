import { compile, type DataType } from "wirecol";
import { type Dtype, decodeProto, encodeProto, parseExample, type Tensor } from "wirecol/tensor";
import { sum, valuesDigest } from "../digest.ts";
import { measure, type Result, timed } from "../measure.ts";
import { pythonPeer } from "../peers/python.ts";
import { flat, longExamples, packed, shortLists } from "../workloads/generated.ts";
import { taxi, taxiTransformed } from "../workloads/real.ts";
import { batchesOf, pack, totalBytes, type Workload } from "../workloads/workload.ts";
import type { Suite } from "./suite.ts";

/** Large enough that the cost of calling into TensorFlow does not count against it. */
const BATCH_BYTES = 1_000_000;

function tensorDigest({ dtype, data }: Tensor): number {
  return dtype === "bool" ? 0 : valuesDigest(data);
}

function dtypeOf(type: DataType): Dtype {
  if (type.kind === "list") return dtypeOf(type.item.type);
  return type.kind.replace("bytes", "string").replace("enum", "int32") as Dtype;
}

async function protoRace(op: "decode" | "encode", workload: Workload): Promise<Result> {
  const [{ schema, message }, records] = [workload, workload.records()];
  const { fields } = compile({ schema, message });
  const fieldNames = fields.map(({ name }) => name);
  const outputTypes = fields.map(({ type }) => dtypeOf(type));
  const attributes = { messageType: message, fieldNames, descriptorSource: schema };
  const batches = batchesOf(records, BATCH_BYTES);
  const inputs = batches.map(pack);
  const decode = (bytes: (typeof inputs)[number]): ReturnType<typeof decodeProto> =>
    decodeProto({ ...attributes, outputTypes, bytes });
  const decoded = inputs.map(decode);
  const encode = ({ sizes, values }: (typeof decoded)[number]): Uint8Array[] =>
    encodeProto({ ...attributes, sizes, values }).bytes;
  const ours =
    op === "decode"
      ? timed(
          "wirecol",
          sum(decoded, ({ sizes, values }) => sum([sizes, ...values], tensorDigest)),
          () => inputs.map((input) => decode(input).sizes.shape),
        )
      : timed("wirecol", sum(decoded.map(encode), totalBytes), () => decoded.map((tensors) => encode(tensors).length));
  const theirs = await pythonPeer("TensorFlow", { do: "tensorflow", op, fieldNames, outputTypes }, workload, batches);
  return measure(totalBytes(records), [ours, ...theirs]);
}

const FEATURE_DTYPES = { bytes_list: "string", float_list: "float32", int64_list: "int64" } as const;

async function exampleRace(workload: Workload): Promise<Result> {
  const [{ schema, message }, records] = [workload, workload.records()];
  const kinds = compile({ schema, message, rows: "features.feature", fields: ["key", "value.kind as kind"] }).decode(
    records,
  );
  const found = kinds.toRows().filter(({ kind }) => kind !== null);
  const features = Object.fromEntries(
    found.map(({ key, kind }) => [key as string, { dtype: FEATURE_DTYPES[kind as keyof typeof FEATURE_DTYPES] }]),
  );
  const batches = batchesOf(records, BATCH_BYTES);
  const inputs = batches.map(pack);
  const parse = (bytes: (typeof inputs)[number]): { values: Tensor }[] =>
    Object.values(parseExample({ bytes, features }));
  const digest = sum(inputs.flatMap(parse), ({ values }) => tensorDigest(values));
  const task = {
    do: "tensorflow",
    op: "example",
    fieldNames: Object.keys(features),
    outputTypes: Object.values(features).map(({ dtype }) => dtype),
  };
  return measure(totalBytes(records), [
    timed("wirecol", digest, () => inputs.map((input) => parse(input).length)),
    ...(await pythonPeer("TensorFlow", task, workload, batches)),
  ]);
}

export const tensors: Suite = {
  title: "Tensors",
  rivals: ["TensorFlow"],
  *races() {
    for (const op of ["decode", "encode"] as const) {
      for (const make of [flat, packed, () => shortLists(4, 4), () => shortLists(0, 8)]) {
        const workload = make();
        yield { name: `${op}Proto: ${workload.name}`, run: () => protoRace(op, workload) };
      }
    }
    for (const make of [taxi, taxiTransformed, longExamples]) {
      const workload = make();
      yield { name: `parseExample: ${workload.name}`, run: () => exampleRace(workload) };
    }
  },
};
