import protobuf from "protobufjs";
import type { Random } from "./random.ts";
import { CITIES, COUNTRIES, PEOPLE, PRODUCTS, URLS, USER_AGENTS, WORDS } from "./vocabulary.ts";
import { generated, type Workload } from "./workload.ts";

const proto3 = (body: string): string => `syntax = "proto3";\npackage bench;\n${body}\n`;

const EVENT_FIELDS = `
  enum Kind { UNKNOWN = 0; PAGE_VIEW = 1; CLICK = 2; SCROLL = 3; SEARCH = 4; ADD_TO_CART = 5; SIGN_IN = 6; PURCHASE = 7; }
  int64 id = 1; int64 time_ms = 2; uint64 user_id = 3; Kind kind = 4; int32 status = 5; uint32 latency = 6;
  uint32 size = 7; sint32 delta = 8; int32 shard = 9; uint32 retries = 10; bool cached = 11; double latitude = 12;
  double longitude = 13; double price = 14; float score = 15; fixed64 trace = 16; string country = 17;
  string name = 18; string url = 19; string agent = 20; bytes token = 21;`;
/** Six varints of 32 bits, three of 64, an enum, a bool, three doubles, a float, a fixed64, four strings and a bytes. */
export const FLAT_PROTO = proto3(`message Event {${EVENT_FIELDS}\n}`);
export const THREE_FIELDS = ["user_id", "price", "country"];

const FIRST_ID = 4_000_000_000;
const START_MS = 1_767_000_000_000;

/** Rises with `index`, by about `step` each time. */
function rising(random: Random, start: number, step: number, index: number): number {
  return start + index * step + random.between(0, step - 1);
}

/** From 1.00 up to 1,000.00, with two decimals. */
function price(random: Random): number {
  return Math.floor(100 * 1000 ** random.next()) / 100;
}

/** One of `PEOPLE`, whose id and name go together. A few are very active, and most are seldom seen. */
function person(random: Random): { id: number; name: string } {
  const index = random.chance(0.5) ? random.logUniform(PEOPLE.length) : random.between(0, PEOPLE.length - 1);
  return { id: 1 + (((index + 1) * 2_654_435_761) % 2 ** 36), name: PEOPLE[index] };
}

function event(random: Random, index: number): Record<string, unknown> {
  const sometimes = (probability: number, value: unknown): unknown => (random.chance(probability) ? value : undefined);
  const user = person(random);
  return {
    id: rising(random, FIRST_ID, 4, index),
    time_ms: rising(random, START_MS, 20, index),
    user_id: user.id,
    kind: random.logUniform(8),
    status: random.chance(0.8) ? 200 : random.skewed([304, 302, 404, 204, 401, 500, 429, 503]),
    latency: random.logUniform(30_000),
    size: random.logUniform(2 ** 24),
    delta: random.between(-1000, 1000) || 1,
    shard: random.between(1, 100),
    retries: sometimes(0.1, random.logUniform(6)),
    cached: sometimes(0.4, true),
    latitude: random.double(180) - 90,
    longitude: random.double(360) - 180,
    price: price(random),
    score: random.next(),
    trace: random.bits64(),
    country: random.skewed(COUNTRIES),
    name: user.name,
    url: random.skewed(URLS) + (random.chance(0.1) ? `?ref=${random.text(8, 8)}` : ""),
    agent: sometimes(0.7, random.skewed(USER_AGENTS)),
    token: sometimes(0.5, random.bytes(16, 16)),
  };
}

export function flat(bytes?: number): Workload {
  return generated("Flat events", FLAT_PROTO, "bench.Event", event, bytes);
}

const ORDER_PROTO = proto3(`message Order {
  enum Status { UNKNOWN = 0; DELIVERED = 1; SHIPPED = 2; PAID = 3; PLACED = 4; CANCELLED = 5; RETURNED = 6; }
  message Address { string country = 1; string city = 2; string street = 3; uint32 postcode = 4; }
  message Customer { uint64 id = 1; string name = 2; Address address = 3; }
  message Payment { string currency = 1; double total = 2; double risk = 3; bool captured = 4; }
  message Item { uint32 sku = 1; string title = 2; uint32 quantity = 3; double price = 4; }
  int64 id = 1; int64 time_ms = 2; Status status = 3; Customer customer = 4; Payment payment = 5;
  repeated Item items = 6; repeated string tags = 7;
}`);

export function nested(bytes?: number): Workload {
  const tags = WORDS.slice(0, 200);
  const order = (random: Random, index: number): object => {
    const count = random.logUniform(10);
    const items = random.list(count, count, () => {
      const product = random.logUniform(PRODUCTS.length);
      const cents = 99 + ((product * 7919) % 400) * 50;
      return { sku: 100_000 + product, title: PRODUCTS[product], quantity: random.logUniform(5), price: cents / 100 };
    });
    const total = Math.round(100 * items.reduce((sum, item) => sum + item.quantity * item.price, 0)) / 100;
    const address = {
      country: random.skewed(COUNTRIES),
      city: random.skewed(CITIES),
      street: `${random.logUniform(500)} ${random.pick(CITIES)} ${random.skewed(["Street", "Road", "Avenue", "Lane"])}`,
      postcode: random.between(10_000, 99_999),
    };
    const currency = random.skewed(["USD", "EUR", "INR", "BRL", "GBP", "JPY"]);
    return {
      id: rising(random, FIRST_ID, 4, index),
      time_ms: rising(random, START_MS, 500, index),
      status: random.logUniform(7),
      customer: { ...person(random), address },
      payment: { currency, total, risk: random.double(1), captured: random.chance(0.9) || undefined },
      items,
      tags: random.list(0, 4, () => random.skewed(tags)),
    };
  };
  return generated("Nested orders", ORDER_PROTO, "bench.Order", order, bytes);
}

export function oneByteVarints(bytes?: number): Workload {
  const proto = proto3("message Readings { int64 id = 1; repeated int32 levels = 2; repeated int64 counts = 3; }");
  const readings = (random: Random, index: number): object => ({
    id: rising(random, FIRST_ID, 4, index),
    levels: random.list(50, 250, () => random.between(0, 127)),
    counts: random.list(20, 100, () => random.logUniform(129) - 1),
  });
  return generated("One-byte varints", proto, "bench.Readings", readings, bytes);
}

export function packed(bytes?: number): Workload {
  const proto = proto3("message Features { int64 id = 1; repeated float embedding = 2; repeated int32 tokens = 3; }");
  const features = (random: Random, index: number): object => ({
    id: rising(random, FIRST_ID, 4, index),
    embedding: random.list(64, 64, () => random.double(2) - 1),
    tokens: random.list(40, 120, () => random.logUniform(30_000)),
  });
  return generated("Packed numbers", proto, "bench.Features", features, bytes);
}

export const EXAMPLE_PROTO = `syntax = "proto3"; package tensorflow;
  message Example { Features features = 1; }
  message Features { map<string, Feature> feature = 1; }
  message Feature { oneof kind { BytesList bytes_list = 1; FloatList float_list = 2; Int64List int64_list = 3; } }
  message BytesList { repeated bytes value = 1; }
  message FloatList { repeated float value = 1; }
  message Int64List { repeated int64 value = 1; }`;

/** As for a model that reads 512 characters. Each example is padded with zeros. */
export function longExamples(): Workload {
  const int64s = (value: number[]): object => ({ int64_list: { value } });
  return generated("tf.Example, lists of 512", EXAMPLE_PROTO, "tensorflow.Example", (random) => {
    const used = random.between(100, 512);
    const padded = (value: () => number): object =>
      int64s(random.list(512, 512, (index) => (index < used ? value() : 0)));
    const feature = {
      input_ids: padded(() => random.logUniform(128)),
      input_mask: padded(() => 1),
      label: int64s([random.between(0, 9)]),
    };
    return { features: { feature } };
  });
}

/** Lists of seven types, each with `fewest` to `most` elements. */
export function shortLists(fewest: number, most: number): Workload {
  const proto = proto3(`message Lists {
    repeated int32 counts = 1; repeated int64 ids = 2; repeated sint32 deltas = 3; repeated float weights = 4;
    repeated double amounts = 5; repeated bool flags = 6; repeated fixed64 hashes = 7;
  }`);
  const name = `Short packed lists of ${fewest === most ? most : `${fewest} to ${most}`}`;
  return generated(name, proto, "bench.Lists", (random) => {
    const short = <T>(item: () => T): T[] => random.list(fewest, most, item);
    return {
      counts: short(() => random.logUniform(30_000)),
      ids: short(() => random.logUniform(2 ** 40)),
      deltas: short(() => random.between(-1000, 1000)),
      weights: short(() => random.next()),
      amounts: short(() => price(random)),
      flags: short(() => random.chance(0.5)),
      hashes: short(() => random.bits64()),
    };
  });
}

/** Each arm has a type of its own. `occurring` arms, spread over the oneof, are equally likely. Only the arm depends on either number. */
export function oneofArms(arms: number, occurring: number, count: number): Workload {
  const name = (arm: number): string => `arm_${String(arm).padStart(3, "0")}`;
  const each = (line: (arm: number) => string): string =>
    Array.from({ length: arms }, (_, arm) => line(arm)).join("\n");
  const proto = proto3(`${each((arm) => `message Arm${arm} { int32 code = 1; int64 amount = 2; string text = 3; }`)}
    message Envelope { int64 time_ms = 1; oneof event { ${each((arm) => `Arm${arm} ${name(arm)} = ${arm + 2};`)} } }`);
  const envelope = (random: Random, index: number, type: protobuf.Type): object => {
    const arm = Math.floor((random.between(0, occurring - 1) * arms) / occurring);
    const payload = { code: random.logUniform(1000), amount: random.logUniform(2 ** 32), text: random.skewed(WORDS) };
    // protobuf.js takes 100 µs for an envelope of 500 arms, so it is given only the payload.
    const writer = protobuf.Writer.create()
      .uint32(1 * 8)
      .int64(rising(random, START_MS, 20, index));
    const field = type.fields[name(arm)].resolve();
    return writer
      .uint32(field.id * 8 + 2)
      .bytes((field.resolvedType as protobuf.Type).encode(payload).finish())
      .finish();
  };
  return generated(`${arms} arms`, proto, "bench.Envelope", envelope, Number.POSITIVE_INFINITY, count);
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
    labels: Object.fromEntries(random.list(2, 12, () => [`label_${random.between(1, 200)}`, random.skewed(WORDS)])),
    weights: Object.fromEntries(random.list(0, 10, () => [random.logUniform(100_000), random.double(1)])),
  }));
}

export function shuffled(): Workload {
  return generated("Shuffled field order", FLAT_PROTO, "bench.Event", (random, index, type) => {
    const fields = Object.entries(event(random, index)).map(([name, value]) => type.encode({ [name]: value }).finish());
    return Buffer.concat(random.shuffled(fields));
  });
}

export function mostlyUnknown(): Workload {
  const trimmed = proto3("message Event { uint64 user_id = 3; double price = 14; string country = 17; }");
  return { ...generated("Mostly unknown fields", trimmed, "bench.Event", event), records: flat().records };
}

export function thousandFields(): Workload {
  const types = ["int32", "double", "string", "int64", "float", "bool", "uint32", "fixed64"];
  const fields = Array.from(
    { length: 1000 },
    (_, index) => `${types[index % types.length]} f${index + 1} = ${index + 1};`,
  );
  const proto = proto3(`message Wide { ${fields.join(" ")} }`);
  return generated("1,000 fields", proto, "bench.Wide", (random, _, type) => random.message(type, 0.5, 0));
}
