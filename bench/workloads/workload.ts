import protobuf from "protobufjs";
import { Schema } from "wirecol";
import { Random } from "./random.ts";

export interface Workload {
  readonly name: string;
  readonly schema: Schema;
  readonly message: string;
  /** Makes them at the first call, so that a race that is not run costs nothing. */
  records(): readonly Uint8Array[];
  /** The schema as source, for the peers that need it. Real files come without. */
  readonly proto?: string;
}

/** Enough that no processor can learn the data's branches by heart. */
export const WORKLOAD_BYTES = 8_000_000;

export function protobufjsType(proto: string, message: string): protobuf.Type {
  return protobuf.parse(proto, { keepCase: true }).root.lookupType(message);
}

export function once<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => (made ??= make());
}

/** Views of one buffer, as from a file. Encoders leave their results far apart. */
export function contiguous(records: readonly Uint8Array[]): Uint8Array[] {
  const { data, offsets } = pack(records);
  return records.map((_, index) => data.subarray(offsets[index], offsets[index + 1]));
}

/** Records written by protobuf.js, up to a size in bytes or a count. `make` gives a message as an object, or its bytes. */
export function generated(
  name: string,
  proto: string,
  message: string,
  make: (random: Random, index: number, type: protobuf.Type) => object,
  bytes = WORKLOAD_BYTES,
  count = Number.POSITIVE_INFINITY,
): Workload {
  const records = once(() => {
    const type = protobufjsType(proto, message);
    const random = new Random(20270102);
    const written: Uint8Array[] = [];
    for (let total = 0; total < bytes && written.length < count; total += written[written.length - 1].length) {
      const made = make(random, written.length, type);
      written.push(made instanceof Uint8Array ? made : type.encode(made).finish());
    }
    return contiguous(written);
  });
  return { name, schema: Schema.fromProto(proto), message, records, proto };
}

export function totalBytes(records: readonly Uint8Array[]): number {
  return records.reduce((total, record) => total + record.length, 0);
}

/** Records in Arrow's binary layout. */
export function pack(records: readonly Uint8Array[]): { data: Uint8Array; offsets: Int32Array } {
  const offsets = new Int32Array(records.length + 1);
  for (const [index, record] of records.entries()) offsets[index + 1] = offsets[index] + record.length;
  return { data: Buffer.concat(records), offsets };
}

/** Cuts records into batches of at least `bytes`, but for the last. */
export function batchesOf(records: readonly Uint8Array[], bytes: number): Uint8Array[][] {
  const batches: Uint8Array[][] = [];
  let filled = bytes;
  for (const record of records) {
    if (filled >= bytes) {
      batches.push([]);
      filled = 0;
    }
    batches[batches.length - 1].push(record);
    filled += record.length;
  }
  return batches;
}

/** The tag of field 1 when it holds a message. */
export const FIELD_1 = 0x0a;

/** Each record behind its length as a varint, and behind `tag` if there is one. */
export function delimited(records: readonly Uint8Array[], tag?: number): Uint8Array {
  const writer = protobuf.Writer.create();
  for (const record of records) (tag === undefined ? writer : writer.uint32(tag)).bytes(record);
  return writer.finish();
}

/** upb is fastest on about this much input at a time. */
export const BATCH_BYTES = 200_000;
