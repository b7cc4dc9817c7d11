import { type Batch, type Column, compile, type Records } from "wirecol";
import { batchDigest, sum } from "../digest.ts";
import { type Contender, measure, type Result, timed } from "../measure.ts";
import { type PbfLoop, pbfFlat, pbfPacked, pbfThreeFields } from "../peers/javascript.ts";
import { pythonPeer } from "../peers/python.ts";
import * as generated from "../workloads/generated.ts";
import * as real from "../workloads/real.ts";
import { BATCH_BYTES, batchesOf, pack, totalBytes, type Workload } from "../workloads/workload.ts";
import type { Race, Suite } from "./suite.ts";

const BATCH_SIZES = { "200 KB": BATCH_BYTES, "4 MB": 4_000_000 };
/** upb only parses, and pbf's loops fill arrays. The makers of objects are the rivals of `toRows`. */
const RIVALS = ["upb", "pbf"];

/** Columns are made on demand, so this asks for every buffer of every column that holds data, as a user would. */
function look(columns: readonly Column[]): number {
  let seen = 0;
  for (const column of columns) {
    if (column.nullCount === column.length) continue;
    const { validity, offsets, values, children } = column;
    seen += (validity?.length ?? 0) + (offsets?.length ?? 0) + (values?.length ?? 0) + look(children);
  }
  return seen;
}

/** Decodes each batch and looks at its columns. */
export function decoding(
  name: string,
  { schema, message }: Workload,
  batches: readonly Records[],
  fields?: string[],
): Contender {
  const decoder = compile({ schema, message, fields });
  const over = (use: (batch: Batch) => number): number => sum(batches, (records) => use(decoder.decode(records)));
  return timed(
    name,
    over((batch) => batchDigest(schema, batch)),
    () => over((batch) => look(batch.columns)),
  );
}

async function againstPeers(workload: Workload, batches: readonly Uint8Array[][], pbf?: PbfLoop): Promise<Result> {
  const packed = batches.map(pack);
  return measure(totalBytes(workload.records()), [
    decoding("wirecol", workload, packed),
    decoding("wirecol, arrays", workload, batches),
    ...(await pythonPeer("upb", { do: "upb" }, workload, batches)),
    ...(pbf ? [pbf(packed)] : []),
  ]);
}

function inBothSizes(workload: Workload, pbf?: PbfLoop): Race[] {
  return Object.entries(BATCH_SIZES).map(([group, bytes]) => ({
    name: `${workload.name}, ${group}`,
    group,
    run: () => againstPeers(workload, batchesOf(workload.records(), bytes), pbf),
  }));
}

export const decode: Suite = {
  title: "decode and a look at the columns",
  rivals: RIVALS,
  *races() {
    yield* inBothSizes(generated.flat(), pbfFlat);
    yield* inBothSizes(generated.packed(), pbfPacked);
    const { nested, oneByteVarints, longExamples } = generated;
    const { taxi, gtfs, otlp, googleMessage, vectorTile, chrome, ftrace } = real;
    for (const make of [
      nested,
      oneByteVarints,
      longExamples,
      taxi,
      gtfs,
      otlp,
      googleMessage,
      vectorTile,
      chrome,
      ftrace,
    ]) {
      yield* inBothSizes(make());
    }
  },
};

export const unusual: Suite = {
  title: "decode and a look at the columns, unusual records",
  rivals: RIVALS,
  *races() {
    const { nonAscii, blobs, maps, shuffled, mostlyUnknown, thousandFields } = generated;
    for (const make of [nonAscii, blobs, maps, shuffled, mostlyUnknown, thousandFields]) yield* inBothSizes(make());
  },
};

export const selection: Suite = {
  title: "decode and a look at 3 fields of 21",
  rivals: RIVALS,
  *races() {
    const workload = generated.flat();
    const run = async (): Promise<Result> => {
      const batches = batchesOf(workload.records(), BATCH_BYTES);
      const packed = batches.map(pack);
      return measure(totalBytes(workload.records()), [
        decoding("wirecol", workload, packed, generated.THREE_FIELDS),
        ...(await pythonPeer("upb", { do: "upb" }, generated.mostlyUnknown(), batches)),
        pbfThreeFields(packed),
      ]);
    };
    yield { name: `${workload.name}, 3 fields`, run };
  },
};

export const small: Suite = {
  title: "decode and a look at the columns, small batches",
  rivals: RIVALS,
  *races() {
    const workload = generated.flat(1_000_000);
    for (const [size, bytes] of Object.entries({ "6 KB": 6000, "one record": 1 })) {
      yield {
        name: `${workload.name}, ${size}`,
        run: () => againstPeers(workload, batchesOf(workload.records(), bytes), pbfFlat),
      };
    }
  },
};
