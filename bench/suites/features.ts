/** Every other feature, on a small and a large input. They have no peer; they show where time goes. */
import { deflateSync, gzipSync } from "node:zlib";
import { fromBinary } from "@bufbuild/protobuf";
import { toText } from "@bufbuild/protobuf/txtpb";
import crc32c from "crc-32/crc32c.js";
import { type CompileOptions, compile, decodeStream, Schema, type StreamOptions } from "wirecol";
import { decodeProto } from "wirecol/tensor";
import { command, delimitedFile, hasZstd, schemaFlags, zstd } from "../command.ts";
import { measure, type Result, timed } from "../measure.ts";
import { FLAT_PROTO, flat, maps } from "../workloads/generated.ts";
import { otlp } from "../workloads/real.ts";
import { batchesOf, delimited, pack, totalBytes, type Workload } from "../workloads/workload.ts";
import type { Suite } from "./suite.ts";

/** Makes the job for a workload's records. */
type Feature = (workload: Workload) => () => unknown;

const SMALL_BYTES = 20_000;

function framed(records: readonly Uint8Array[], frame: (record: Uint8Array) => (Uint8Array | string)[]): Uint8Array {
  return Buffer.concat(records.flatMap(frame).map((part) => Buffer.from(part)));
}

function bigEndian(value: number): Uint8Array {
  return new Uint8Array(Uint32Array.of(value).buffer).reverse();
}

function tfRecord(record: Uint8Array): Uint8Array[] {
  const checksum = (bytes: Uint8Array): Uint8Array => {
    const crc = crc32c.buf(bytes);
    return new Uint8Array(Uint32Array.of(((crc >>> 15) | (crc << 17)) + 0xa282ead8).buffer);
  };
  const length = new Uint8Array(Uint32Array.of(record.length, 0).buffer);
  return [length, checksum(length), record, checksum(record)];
}

function streamed(framing: StreamOptions["framing"], write: (records: readonly Uint8Array[]) => Uint8Array): Feature {
  return ({ schema, message, records }) => {
    const [decoder, bytes] = [compile({ schema, message }), write(records())];
    return async () => {
      let rows = 0;
      for await (const batch of decodeStream(bytes, decoder, { framing })) rows += batch.numRows;
      if (rows !== records().length) throw new Error(`${framing} gave ${rows} rows of ${records().length}.`);
    };
  };
}

function decoded(
  options: Partial<CompileOptions>,
  alter = (record: Uint8Array, _: number): Uint8Array => record,
): Feature {
  return ({ schema, message, records }) => {
    const decoder = compile({ schema, message, ...options });
    const batches = batchesOf(records().map(alter), 1_000_000).map(pack);
    return () => batches.map((batch) => decoder.decode(batch).numRows);
  };
}

function tensorOp(messageFormat: "binary" | "text"): Feature {
  return ({ schema, message: messageType, records }) => {
    const type = schema.message(messageType);
    const bytes =
      messageFormat === "text"
        ? records().map((record) => Buffer.from(toText(type, fromBinary(type, record))))
        : records();
    const attributes = { messageType, descriptorSource: schema, fieldNames: ["id"], outputTypes: ["int64"] } as const;
    return () => decodeProto({ ...attributes, bytes, messageFormat, sanitize: true });
  };
}

function commandLine(name: string, withSchema: boolean): Feature {
  return (workload) => {
    const args = [name, delimitedFile(workload), ...(withSchema ? schemaFlags(workload) : [])];
    return () => command(...args);
  };
}

/** A `.proto` file half the size of the workload's records. */
function largeProto({ records }: Workload): () => unknown {
  const event = FLAT_PROTO.slice(FLAT_PROTO.indexOf("message"));
  const copies = Array.from({ length: totalBytes(records()) / 2 / event.length }, (_, i) =>
    event.replace("Event", `Event${i}`),
  );
  const text = FLAT_PROTO + copies.join("");
  return () => Schema.fromProto(text);
}

const labels = (count: number): string[] => Array.from({ length: count }, (_, i) => `labels["label_${i + 1}"]`);
const line =
  (encoding: "base64" | "hex") =>
  (record: Uint8Array): string[] => [Buffer.from(record).toString(encoding), "\n"];

type Row = [name: string, make: () => Workload, feature: Feature];

const FEATURES: Row[] = [
  ["delimited", flat, streamed("delimited", delimited)],
  ["delimited, framing found by itself", flat, streamed("auto", delimited)],
  ["delimited, gzip", flat, streamed("delimited", (records) => gzipSync(delimited(records)))],
  ["delimited, zlib", flat, streamed("delimited", (records) => deflateSync(delimited(records)))],
  ...(hasZstd ? [["delimited, zstd", flat, streamed("delimited", (records) => zstd(delimited(records)))] as Row] : []),
  ["tfrecord", flat, streamed("tfrecord", (records) => framed(records, tfRecord))],
  ["u32be", flat, streamed("u32be", (records) => framed(records, (record) => [bigEndian(record.length), record]))],
  [
    "u32le",
    flat,
    streamed("u32le", (records) => framed(records, (record) => [bigEndian(record.length).reverse(), record])),
  ],
  ["grpc", flat, streamed("grpc", (records) => framed(records, (record) => ["\0", bigEndian(record.length), record]))],
  ["base64", flat, streamed("base64", (records) => framed(records, line("base64")))],
  ["hex", flat, streamed("hex", (records) => framed(records, line("hex")))],
  ["rows with an ancestor's field", maps, decoded({ rows: "labels", fields: ["*", '/labels["label_1"] as first'] })],
  ["2 map keys", maps, decoded({ fields: labels(2) })],
  ["200 map keys", maps, decoded({ fields: labels(200) })],
  [
    "skipping, half the records bad",
    flat,
    decoded({ onError: "skip" }, (record, i) => (i % 2 ? record : record.subarray(0, -1))),
  ],
  ["sanitize", flat, tensorOp("binary")],
  ["text format", flat, tensorOp("text")],
  ["parsing a .proto of half that size", flat, largeProto],
  ["wirecol stats", otlp, commandLine("stats", true)],
  ["wirecol inspect", otlp, commandLine("inspect", false)],
];

/** One after the other, since both may write the same scratch files. */
async function smallAndLarge(workload: Workload, feature: Feature): Promise<Result> {
  const [few] = batchesOf(workload.records(), SMALL_BYTES);
  const small = await measure(0, [timed("small", 0, feature({ ...workload, records: () => few }))], 2);
  const large = await measure(0, [timed("large", 0, feature(workload))], 2);
  return { bytes: 0, seconds: new Map([...small.seconds, ...large.seconds]) };
}

export const features: Suite = {
  title: "Other features, on 20 KB and on 8 MB of records (OTLP: 39 MB)",
  rivals: [],
  unit: "ms",
  *races() {
    const workloads = new Map<() => Workload, Workload>();
    for (const [name, make, feature] of FEATURES) {
      const workload = workloads.get(make) ?? make();
      workloads.set(make, workload);
      yield { name, run: () => smallAndLarge(workload, feature) };
    }
  },
};
