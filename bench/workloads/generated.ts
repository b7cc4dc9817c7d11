import type { Random } from "./random.ts";
import { generated, type Workload } from "./workload.ts";

const proto3 = (body: string): string => `syntax = "proto3";\npackage bench;\n${body}\n`;

const EVENT_FIELDS = `
  int64 id = 1; int64 time_ms = 2; uint64 user_id = 3; uint32 kind = 4; int32 status = 5; uint32 latency = 6;
  uint32 size = 7; sint32 delta = 8; int32 shard = 9; uint32 retries = 10; bool cached = 11; double latitude = 12;
  double longitude = 13; double price = 14; float score = 15; fixed64 trace = 16; string country = 17;
  string name = 18; string url = 19; string agent = 20; bytes token = 21;`;
/** Seven varints of 32 bits, three of 64, a bool, three doubles, a float, a fixed64, four strings and a bytes. */
export const FLAT_PROTO = proto3(`message Event {${EVENT_FIELDS}\n}`);
export const THREE_FIELDS = ["user_id", "price", "country"];

const COUNTRIES = ["US", "DE", "JP", "BR", "IN", "FR", "GB", "NG", "MX", "ID"];

function event(random: Random): Record<string, unknown> {
  const sometimes = (value: unknown): unknown => (random.chance(0.5) ? value : undefined);
  return {
    id: random.between(1, 2 ** 32) * 256,
    time_ms: 1_767_000_000_000 + random.between(0, 1e9),
    user_id: random.logUniform(2 ** 40),
    kind: random.between(1, 12),
    status: random.pick([200, 200, 200, 304, 404, 500]),
    latency: random.logUniform(30_000),
    size: random.logUniform(2 ** 24),
    delta: random.between(-1000, 1000) || 1,
    shard: random.between(1, 100),
    retries: sometimes(random.between(1, 5)),
    cached: sometimes(true),
    latitude: random.double(90),
    longitude: random.double(180),
    price: random.double(1000),
    score: random.next(),
    trace: random.bits64(),
    country: random.pick(COUNTRIES),
    name: random.text(5, 20),
    url: random.text(15, 70),
    agent: sometimes(random.text(8, 24)),
    token: sometimes(random.bytes(8, 24)),
  };
}

export function flat(bytes?: number): Workload {
  return generated("Flat events", FLAT_PROTO, "bench.Event", event, bytes);
}

export function packed(bytes?: number): Workload {
  const proto = proto3("message Features { int64 id = 1; repeated float embedding = 2; repeated int32 tokens = 3; }");
  const features = (random: Random): object => ({
    id: random.between(1, 2 ** 30),
    embedding: random.list(64, 64, () => random.double(2) - 1),
    tokens: random.list(40, 120, () => random.logUniform(30_000)),
  });
  return generated("Packed numbers", proto, "bench.Features", features, bytes);
}

export function nonAscii(): Workload {
  const scripts = ["aeiounrst éüñçø", "абвгдежзиклмно ", "日本語中文字漢한국어", "ok 😀🎉🚀"].map((letters) => [
    ...letters,
  ]);
  const proto = proto3("message Post { int64 id = 1; string author = 2; string title = 3; string body = 4; }");
  return generated("Non-ASCII strings", proto, "bench.Post", (random) => {
    const script = random.pick(scripts);
    const [author, title, body] = [
      random.text(3, 12, script),
      random.text(8, 40, script),
      random.text(20, 200, script),
    ];
    return { id: random.between(1, 2 ** 30), author, title, body };
  });
}

export function blobs(): Workload {
  const proto = proto3("message Image { int64 id = 1; string name = 2; bytes data = 3; }");
  const image = (random: Random): object => ({
    id: random.between(1, 2 ** 30),
    name: random.text(8, 24),
    data: random.bytes(10_000, 200_000),
  });
  return generated("Large blobs", proto, "bench.Image", image);
}

export function maps(): Workload {
  const proto = proto3("message Sample { map<string, string> labels = 1; map<int32, double> weights = 2; }");
  return generated("Maps", proto, "bench.Sample", (random) => ({
    labels: Object.fromEntries(random.list(2, 12, () => [`label_${random.between(1, 200)}`, random.text(2, 20)])),
    weights: Object.fromEntries(random.list(0, 10, () => [random.logUniform(100_000), random.double(1)])),
  }));
}

export function shuffled(): Workload {
  return generated("Shuffled field order", FLAT_PROTO, "bench.Event", (random, type) => {
    const fields = Object.entries(event(random)).map(([name, value]) => type.encode({ [name]: value }).finish());
    return Buffer.concat(random.shuffled(fields));
  });
}

export function mostlyUnknown(): Workload {
  const trimmed = proto3("message Event { uint64 user_id = 3; double price = 14; string country = 17; }");
  return { ...generated("Mostly unknown fields", trimmed, "bench.Event", event, 0), records: flat().records };
}

export function thousandFields(): Workload {
  const types = ["int32", "double", "string", "int64", "float", "bool", "uint32", "fixed64"];
  const fields = Array.from(
    { length: 1000 },
    (_, index) => `${types[index % types.length]} f${index + 1} = ${index + 1};`,
  );
  const proto = proto3(`message Wide { ${fields.join(" ")} }`);
  return generated("1,000 fields", proto, "bench.Wide", (random, type) => random.message(type, 0.5, 0));
}
