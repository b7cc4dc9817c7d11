/** Public files from a corpus folder, or where there is none, generated records of the same build. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import protobuf from "protobufjs";
import { Schema } from "wirecol";
import { FieldCursor } from "wirecol/wire";
import { EXAMPLE_PROTO } from "./generated.ts";
import type { Random } from "./random.ts";
import { variedCopies } from "./varied.ts";
import { contiguous, generated, once, totalBytes, WORKLOAD_BYTES, type Workload } from "./workload.ts";

interface ManifestEntry {
  readonly file: string;
  readonly schema: string;
  readonly messageType: string;
  readonly framing: string;
  readonly compression: string;
}

export const CORPUS = process.env.WIRECOL_CORPUS ?? "../shared/corpus";

/** A smaller file is varied instead of repeated. */
const LEAST_REPEATED_BYTES = 1_000_000;

function real(name: string, file: string, standIn: (name: string) => Workload): () => Workload {
  return () => {
    if (!existsSync(CORPUS)) return standIn(`${name} (stand-in)`);
    const read = (path: string): Buffer => readFileSync(join(CORPUS, path));
    const entry = (JSON.parse(String(read("manifest.json"))) as ManifestEntry[]).find((entry) => entry.file === file);
    if (!entry) throw new Error(`The manifest in ${CORPUS} does not list ${file}.`);
    const [schema, message] = [Schema.fromDescriptorSet(read(entry.schema)), entry.messageType];
    const records = once(() => {
      const all = split(entry.compression === "gzip" ? gunzipSync(read(file)) : read(file), entry.framing);
      const bytes = totalBytes(all);
      if (bytes < LEAST_REPEATED_BYTES) return contiguous(variedCopies(schema.message(message), all, WORKLOAD_BYTES));
      return contiguous(Array.from({ length: Math.ceil(WORKLOAD_BYTES / bytes) }, () => all).flat());
    });
    return { name, schema, message, records };
  };
}

function split(bytes: Buffer, framing: string): Uint8Array[] {
  const records: Uint8Array[] = [];
  if (framing === "tfrecord") {
    for (let at = 0; at < bytes.length; at += 16 + bytes.readUInt32LE(at)) {
      records.push(bytes.subarray(at + 12, at + 12 + bytes.readUInt32LE(at)));
    }
  } else if (framing === "delimited") {
    for (const reader = protobuf.Reader.create(bytes); reader.pos < reader.len; ) records.push(reader.bytes());
  } else {
    for (const field of new FieldCursor(bytes)) if (framing === `field:${field.id}`) records.push(field.payload);
  }
  return records;
}

/** Random records of the message `Root` in `body`. As in Perfetto, a `Trace` is a list of them. */
function randomOf(body: string, density: number, longestList: number): (name: string) => Workload {
  const proto = `syntax = "proto2"; package bench; message Trace { repeated Root packet = 1; } ${body.replaceAll("? ", "optional ").replaceAll("* ", "repeated ")}`;
  return (name) =>
    generated(name, proto, "bench.Root", (random, _, type) => random.message(type, density, longestList));
}

function numbered(count: number, field: (number: number) => string): string {
  return Array.from({ length: count }, (_, index) => `${field(index + 1)} f${index + 1} = ${index + 1};`).join(" ");
}

function examples(shuffle: boolean): (name: string) => Workload {
  const feature = (random: Random, index: number): object =>
    [
      { bytes_list: { value: [Buffer.from(random.text(4, 24))] } },
      { float_list: { value: [random.double(100)] } },
      { int64_list: { value: [random.logUniform(2 ** 31)] } },
    ][index % 3];
  return (name) =>
    generated(name, EXAMPLE_PROTO, "tensorflow.Example", (random) => {
      const entries = random.list(18, 18, (index) => [`trip_feature_${index}`, feature(random, index)]);
      return { features: { feature: Object.fromEntries(shuffle ? random.shuffled(entries) : entries) } };
    });
}

const MIXED = ["int32", "string", "bool", "int64", "uint32", "fixed64"];

export const taxi = real("tf.Example, taxi", "tf-example/taxi.tfrecord.gz", examples(false));
export const taxiTransformed = real(
  "tf.Example, keys in any order",
  "tf-example/taxi-transformed.tfrecord.gz",
  examples(true),
);
export const gtfs = real(
  "GTFS-realtime",
  "gtfs-realtime-nyct/a-division.gtfsrt",
  randomOf(
    `message Root { ? string id = 1; ? Trip trip = 3; }
     message Trip { ? string route = 1; * Stop stops = 2; }
     message Stop { ? Time arrival = 2; ? Time departure = 3; ? string id = 4; ? Track track = 1001; }
     message Time { ? int32 delay = 1; ? int64 time = 2; }
     message Track { ? string name = 1; }`,
    0.9,
    30,
  ),
);
export const otlp = real(
  "OTLP traces",
  "otlp/astronomy-traces.delimited.gz",
  randomOf(
    `message Root { * Attribute resource = 1; * Span spans = 2; }
     message Span { ? bytes trace = 1; ? bytes id = 2; ? string name = 5; ? fixed64 start = 7; ? fixed64 end = 8; * Attribute attributes = 9; }
     message Attribute { ? string key = 1; ? Value value = 2; }
     message Value { oneof value { string text = 1; int64 integer = 3; double real = 4; } }`,
    0.95,
    20,
  ),
);
export const googleMessage = real(
  "Google's message 1",
  "google-benchmarks/google_message1_proto2.pb",
  randomOf(`message Root { ${numbered(40, (number) => `? ${MIXED[number % MIXED.length]}`)} }`, 0.5, 0),
);
export const vectorTile = real(
  "Vector tile",
  "vector-tile/14-8801-5371.pbf",
  randomOf(
    `message Root { ? string name = 1; * Feature features = 2; * string keys = 3; }
     message Feature { ? uint64 id = 1; * uint32 tags = 2 [packed = true]; * uint32 geometry = 4 [packed = true]; }`,
    0.95,
    40,
  ),
);
export const chrome = real(
  "Chrome trace",
  "perfetto/chrome.pftrace",
  randomOf(
    `message Root { ? uint64 time = 100; oneof data { ${numbered(12, () => "Payload")} } }
     message Payload { ${numbered(16, (number) => `? ${MIXED[number % MIXED.length]}`)} }`,
    0.3,
    0,
  ),
);
export const ftrace = real(
  "Android ftrace",
  "perfetto/android-ftrace.perfetto-trace",
  randomOf(
    `    message Root { ? Bundle events = 1; }
    message Bundle { ? uint32 cpu = 1; * Event event = 2; }
    message Event { ? uint64 timestamp = 1; ? uint32 pid = 2; ? Print print = 3; }
    message Print { ? uint64 ip = 1; ? string buf = 2; }`,
    0.9,
    40,
  ),
);
