import { compile } from "wirecol";
import { objectDigest, sum } from "../digest.ts";
import { measure, type Result, timed } from "../measure.ts";
import { pbfObjects, protobufEs, protobufjs } from "../peers/javascript.ts";
import { flat, maps, nested, nonAscii, packed } from "../workloads/generated.ts";
import { BATCH_BYTES, batchesOf, totalBytes, type Workload } from "../workloads/workload.ts";
import type { Suite } from "./suite.ts";

function toObjects(workload: Workload, batchBytes: number): Promise<Result> {
  const decoder = compile({ schema: workload.schema, message: workload.message });
  const batches = batchesOf(workload.records(), batchBytes);
  const toRows = (batch: Uint8Array[]): object[] => decoder.decode(batch).toRows();
  const digest = sum(batches, (batch) => sum(toRows(batch), (row) => objectDigest(decoder.message, row)));
  // pbf rounds a number of more than 53 bits, so it cannot do the job where there are some.
  const pbf = workload.proto?.includes("fixed64") ? [] : [pbfObjects(workload)];
  return measure(totalBytes(workload.records()), [
    timed("wirecol", digest, () => sum(batches, (batch) => toRows(batch).length)),
    protobufjs(workload),
    protobufEs(workload),
    ...pbf,
  ]);
}

export const rows: Suite = {
  title: "decode, then toRows()",
  rivals: ["protobuf.js", "protobuf-es", "pbf"],
  *races() {
    for (const make of [flat, packed, nested, maps, nonAscii]) {
      const workload = make();
      yield { name: `${workload.name} to objects`, run: () => toObjects(workload, BATCH_BYTES) };
    }
    const few = flat(1_000_000);
    yield { name: `${few.name} to objects, one record a call`, run: () => toObjects(few, 1) };
  },
};
