import { type Batch, compile, type Records } from "wirecol";

import { batchDigest, objectDigest, sum } from "../digest.ts";
import { type Contender, joined, type Race, race, timed } from "../measure.ts";
import { pbfFlat, pbfPacked, pbfThreeFields, protobufEs, protobufjs } from "../peers/javascript.ts";
import { pythonPeer } from "../peers/python.ts";
import * as generated from "../workloads/generated.ts";
import * as real from "../workloads/real.ts";
import { BATCH_BYTES, batchesOf, pack, totalBytes, type Workload } from "../workloads/workload.ts";
import type { Suite } from "./suite.ts";

function wirecol(
  name: string,
  { schema, message }: Workload,
  batches: readonly Records[],
  options: object = {},
  use?: (batch: Batch) => unknown,
): Contender {
  const decoder = compile({ schema, message, ...options });
  const digest = sum(batches, (records) => batchDigest(schema, decoder.decode(records)));
  return timed(name, digest, () => {
    for (const records of batches) {
      const batch = decoder.decode(records);
      use?.(batch);
    }
  });
}

async function allFields(workload: Workload, pbf?: typeof pbfFlat): Promise<Race> {
  const batches = batchesOf(workload.records, BATCH_BYTES);
  const packed = batches.map(pack);
  const bytes = totalBytes(workload.records);
  const inBatches = await race(workload.name, bytes, [
    wirecol("wirecol", workload, packed),
    wirecol("wirecol, arrays", workload, batches),

    ...(await pythonPeer("upb", { do: "upb" }, workload, batches)),
    ...(workload.proto ? [protobufjs(workload), protobufEs(workload)] : []),
    ...(pbf ? [pbf(packed)] : []),
  ]);
  // Apart, because collecting its large buffers would fall into the others' turns.
  const whole = await race(workload.name, bytes, [wirecol("wirecol, one batch", workload, [pack(workload.records)])]);
  return joined(inBatches, whole);
}

export const decode: Suite = {
  title: "decode, all fields",
  rival: "upb",
  mean: true,
  async *races() {
    yield allFields(generated.flat(), pbfFlat);
    yield allFields(generated.packed(), pbfPacked);
    for (const make of [real.taxi, real.gtfs, real.otlp, real.googleMessage, real.vectorTile, real.chrome]) {
      yield allFields(make());
    }
  },
};

export const unusual: Suite = {
  title: "decode, unusual records",
  rival: "upb",
  async *races() {
    const { nonAscii, blobs, maps, shuffled, mostlyUnknown, thousandFields } = generated;
    for (const make of [nonAscii, blobs, maps, shuffled, mostlyUnknown, thousandFields]) yield allFields(make());
  },
};

export const selection: Suite = {
  title: "decode, 3 fields of 20",
  rival: "pbf",
  async *races() {
    const workload = generated.flat();
    const batches = batchesOf(workload.records, BATCH_BYTES).map(pack);
    const ours = wirecol("wirecol", workload, batches, { fields: generated.THREE_FIELDS });
    yield race(workload.name, totalBytes(workload.records), [ours, pbfThreeFields(batches)]);
  },
};

export const small: Suite = {
  title: "decode, small batches of flat events",
  rival: "protobuf.js",
  async *races() {
    const workload = generated.flat(1_000_000);
    const { records } = workload;
    for (const size of [32, 1]) {
      const batches = Array.from({ length: Math.ceil(records.length / size) }, (_, i) =>
        records.slice(i * size, (i + 1) * size),
      );
      yield race(`Batches of ${size}`, totalBytes(records), [
        wirecol("wirecol", workload, batches),
        wirecol("wirecol, with every column's view", workload, batches, {}, (batch) => batch.columns),
        protobufjs(workload),
      ]);
    }
  },
};

export const rows: Suite = {
  title: "decode, then toRows()",
  rival: "protobuf-es",
  async *races() {
    for (const make of [generated.flat, generated.packed, generated.maps, generated.nonAscii]) {
      const workload = make();
      const { schema, message, records } = workload;
      const decoder = compile({ schema, message });
      const batches = batchesOf(records, BATCH_BYTES);
      const toRows = (batch: Uint8Array[]): object[] => decoder.decode(batch).toRows();
      const digest = sum(batches.flatMap(toRows), (row) => objectDigest(decoder.message, row));
      const ours = timed("wirecol", digest, () => batches.map((batch) => toRows(batch).length));
      yield race(workload.name, totalBytes(records), [ours, protobufEs(workload), protobufjs(workload)]);
    }
  },
};
