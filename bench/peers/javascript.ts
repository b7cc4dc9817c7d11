import { fromBinary } from "@bufbuild/protobuf";
import { PbfReader } from "pbf";
import { compile } from "pbf/compile";
import { resolve } from "pbf/resolve";
import { save } from "../command.ts";
import { objectDigest, realDigest, sum } from "../digest.ts";
import { type Contender, timed } from "../measure.ts";
import { protobufjsType, type Workload } from "../workloads/workload.ts";

/** Keeps each result alive for a moment, so that the compiler cannot leave it unmade. */
const sink: unknown[] = [];

function objectDecoder(
  name: string,
  { schema, message }: Workload,
  records: readonly Uint8Array[],
  decode: (record: Uint8Array) => object,
): Contender {
  const type = schema.message(message);
  return timed(
    name,
    sum(records, (record) => objectDigest(type, decode(record))),
    () => {
      for (const record of records) sink[0] = decode(record);
    },
  );
}

/** Node's Buffers take the faster path for strings. */
function buffers({ records }: Workload): Buffer[] {
  return records().map(({ buffer, byteOffset, length }) => Buffer.from(buffer, byteOffset, length));
}

export function protobufjs(workload: Workload): Contender {
  const type = protobufjsType(workload.proto as string, workload.message);
  return objectDecoder("protobuf.js", workload, buffers(workload), (record) => type.decode(record));
}

export function pbfObjects(workload: Workload): Contender {
  const readers = compile(resolve(save("bench.proto", workload.proto)));
  const read: (reader: PbfReader) => object = readers[`read${workload.message.split(".").pop()}`];
  return objectDecoder("pbf", workload, buffers(workload), (record) => read(new PbfReader(record)));
}

export function protobufEs(workload: Workload): Contender {
  const type = workload.schema.message(workload.message);
  return objectDecoder("protobuf-es", workload, workload.records(), (record) =>
    fromBinary(type, record, { readUnknownFields: false }),
  );
}

interface Arrays {
  readonly numbers: Float64Array;
  readonly reals: Float64Array;
  readonly texts: (string | Uint8Array)[];
}

export type PbfLoop = (batches: Parameters<typeof pbfLoop>[0]) => Contender;

/** A loop over the records of each batch with one reader, into arrays that are made anew for the batch. */
function pbfLoop(
  batches: readonly { data: Uint8Array; offsets: Int32Array }[],
  read: (reader: PbfReader, offsets: Int32Array) => Arrays,
): Contender {
  const decode = ({ data, offsets }: (typeof batches)[number]): Arrays => read(new PbfReader(data), offsets);
  const digest = ({ numbers, reals, texts }: Arrays): number =>
    sum(numbers, (value) => value % 2 ** 32) +
    sum(reals, realDigest) +
    sum(texts, (text) => (text ? Buffer.byteLength(text) : 0));
  return timed("pbf", sum(batches.map(decode), digest), () => {
    for (const batch of batches) sink[0] = decode(batch);
  });
}

export function pbfThreeFields(batches: Parameters<typeof pbfLoop>[0]): Contender {
  return pbfLoop(batches, (reader, offsets) => {
    const rows = offsets.length - 1;
    const [numbers, reals, texts] = [new Float64Array(rows), new Float64Array(rows), new Array<string>(rows)];
    for (let row = 0; row < rows; row++) {
      for (const end = offsets[row + 1]; reader.pos < end; ) {
        const tag = reader.readVarint();
        if (tag === 3 * 8) numbers[row] = reader.readVarint();
        else if (tag === 14 * 8 + 1) reals[row] = reader.readDouble();
        else if (tag === 17 * 8 + 2) texts[row] = reader.readString();
        else reader.skip(tag);
      }
    }
    return { numbers, reals, texts };
  });
}

export function pbfFlat(batches: Parameters<typeof pbfLoop>[0]): Contender {
  return pbfLoop(batches, (reader, offsets) => {
    const rows = offsets.length - 1;
    const [numbers, reals] = [new Float64Array(rows * 11), new Float64Array(rows * 4)];
    const [flags, highHalves, texts] = [
      new Uint8Array(rows),
      new Uint32Array(rows),
      new Array<string | Uint8Array>(rows * 5),
    ];
    for (let row = 0; row < rows; row++) {
      for (const end = offsets[row + 1]; reader.pos < end; ) {
        const tag = reader.readVarint();
        const id = tag >>> 3;
        if (id <= 10) numbers[row * 11 + id] = id === 8 ? reader.readSVarint() : reader.readVarint();
        else if (id === 11) flags[row] = reader.readVarint();
        else if (id <= 15) reals[row * 4 + id - 12] = id === 15 ? reader.readFloat() : reader.readDouble();
        else if (id === 16) {
          numbers[row * 11] = reader.readFixed32();
          highHalves[row] = reader.readFixed32();
        } else if (id <= 21) texts[row * 5 + id - 17] = id === 21 ? reader.readBytes() : reader.readString();
        else reader.skip(tag);
      }
    }
    return { numbers, reals, texts };
  });
}

export function pbfPacked(batches: Parameters<typeof pbfLoop>[0]): Contender {
  return pbfLoop(batches, (reader, offsets) => {
    const [numbers, reals] = [new Float64Array(reader.length), new Float64Array(reader.length >>> 2)];
    let [numberCount, realCount] = [0, 0];
    while (reader.pos < offsets[offsets.length - 1]) {
      const id = reader.readVarint() >>> 3;
      const value = reader.readVarint();
      const end = reader.pos + value;
      if (id === 1) numbers[numberCount++] = value;
      else if (id === 2) while (reader.pos < end) reals[realCount++] = reader.readFloat();
      else while (reader.pos < end) numbers[numberCount++] = reader.readVarint();
    }
    return { numbers: numbers.subarray(0, numberCount), reals: reals.subarray(0, realCount), texts: [] };
  });
}
