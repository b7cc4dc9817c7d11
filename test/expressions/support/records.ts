/** The schema that random expressions are written for, and records of it that are rich in edge cases. */
import { Schema } from "../../../src/schema/schema.ts";
import { type Member, type MessageType, modelOf } from "../../decoder/support/model.ts";
import { type Message, parse } from "../../decoder/support/reference.ts";
import { times } from "../../support/lists.ts";
import type { Random } from "../../support/random.ts";
import { type Bytes, bytesOf, fixed, hex, int, join, len } from "../../support/wire.ts";

const PLAIN = "[features.field_presence = IMPLICIT]";

/** Each level of list has all of these, so that any expression can be written at any level. */
const FIELDS = `
  int32 i32 = 1 ${PLAIN}; sint64 i64 = 2 ${PLAIN}; uint32 u32 = 3; fixed64 u64 = 4; int64 big = 5 [default = -7];
  float f32 = 6 [default = 1.5]; double f64 = 7; double real = 8 ${PLAIN}; bool flag = 9 [default = true];
  bool not = 10 ${PLAIN}; string tag = 11 ${PLAIN}; string digits = 12 [default = "42"];
  string loose = 13 [features.utf8_validation = NONE]; bytes blob = 14; Kind kind = 15 ${PLAIN}; Size size = 16;
  google.protobuf.Timestamp start = 17; google.protobuf.Timestamp stop = 18; google.protobuf.Duration wait = 19;
  google.protobuf.UInt64Value boxed = 20; Point point = 21; bytes payload = 22;
  oneof same { int64 left = 23; sint64 right = 24; }
  oneof mixed { string word = 25; int64 count = 26; double ratio = 27; bool yes = 28; bytes raw = 29; Point spot = 30; }
  repeated int64 ints = 31; repeated float floats = 32; repeated string words = 33; map<string, int32> counts = 34;`;

export const DEFAULTS: Record<string, unknown> = { big: -7n, f32: 1.5, flag: true, digits: "42" };

export const schema = Schema.fromProto(`edition = "2023"; package t;
  import "google/protobuf/duration.proto"; import "google/protobuf/timestamp.proto";
  import "google/protobuf/wrappers.proto";
  enum Kind { NONE = 0; TEA = 1; TEAPOT = 2; MUG = -3; }
  enum Size { option features.enum_type = CLOSED; SMALL = 3; LARGE = 1; }
  message Point { int32 x = 1; string label = 2; }
  message Item { ${FIELDS} }
  message Group { ${FIELDS} repeated Item items = 40; }
  message Record {
    ${FIELDS}
    repeated Group groups = 40; Group inner = 41; map<string, Item> named = 42;
    oneof choice { Item chosen = 43; int32 other = 44; }
  }`);

export const [RECORD, POINT] = modelOf(schema, "t.Record", "t.Point");

export const FIRST_SECOND = -62_135_596_800n;
export const LAST_SECOND = 253_402_300_799n;
export const LONGEST_SECONDS = 315_576_000_000n;

const around = (...values: bigint[]) => values.flatMap((value) => [value - 1n, value, value + 1n]);

/** Usual values, then those at an edge. */
type Pool<T> = readonly [readonly T[], readonly T[]];

export const INTEGERS: Pool<bigint> = [
  [0n, 1n, 2n, 3n, -1n, -2n, 7n, 42n, 1000n, -86_401n],
  [
    ...around(2n ** 24n, 2n ** 31n, -(2n ** 31n), 2n ** 32n, 2n ** 53n, -(2n ** 53n), 2n ** 63n, 3_037_000_499n),
    ...around(1n - 2n ** 63n, 2n ** 64n - 2n, FIRST_SECOND, LAST_SECOND, FIRST_SECOND * 1000n),
    // Rounding this to a float64 first gives another float32.
    2n ** 60n + 2n ** 36n + 1n,
    1_798_761_600_123_456_789n,
  ],
];

const FLOATS: Pool<number> = [
  [0, 1, 2, -1, 0.1, 0.5, 1.5, -2.5, 3, 42, -0.3, 1000.25],
  [
    ...[NaN, Infinity, -Infinity, -0, 5e-324, 1e-45, 1e-7, 0.49999999999999994, 1e21, 3.4028234663852886e38, 3.5e38],
    ...[2 ** 24, 2 ** 31, -(2 ** 31), 2 ** 31 - 1, 2 ** 52 + 1, 2 ** 53, 2 ** 63, -(2 ** 63), 2 ** 64, 8388609, -1e308],
    ...[1_798_761_600.123456, -1e-10, -0.9999999999, 253_402_300_800, -62_135_596_800],
  ],
];

export const WORDS: Pool<string> = [
  ["a", "b", "", "tea", "teapot"],
  [
    "it's",
    'a"\\b',
    "100%",
    "a_b",
    "é",
    "té",
    "日本",
    "😀",
    "\uffff",
    "a\nb",
    "a\0",
    "A",
    `${"tea".repeat(12)}pot`,
    "a!",
  ],
];

const NUMERIC_TEXT: Pool<string> = [
  ["0", "1", "-2", "42", "1000"],
  [
    ...["1.5", "-0", "0.1", "007", "1e3", "2.0", "-1.25E-2", "NaN", "Infinity", "-Infinity", "1e39", "16777217"],
    ...["2147483647", "2147483648", "-2147483649", "9007199254740993", "9223372036854775807", "9223372036854775808"],
    ...["-9223372036854775808", "18446744073709551616", "1.00000005960464477539062501", "", "-", "1x", "1e", "tea"],
  ],
];

const NOT_UTF8 = ["ff", "61c3", "c080", "eda080", "f4908080", "0000c07f", "007c00fc0100ff7b", "ffffffffffffffff"].map(
  hex,
);

const SECONDS: Pool<bigint> = [
  [0n, 1n, -1n, 86_399n, -86_400n, -86_401n, 1_799_055_000n, 951_782_400n, -2_208_988_800n],
  [...around(FIRST_SECOND, LAST_SECOND, 9_223_372_036n, -9_223_372_037n), 2n ** 63n - 1n, -(2n ** 63n)],
];

const SPANS: Pool<bigint> = [
  [0n, 0n, 1n, -1n, 90n, 86_400n, -86_400n],
  [...around(LONGEST_SECONDS, -LONGEST_SECONDS, 9_223_372_036n), 2n ** 63n - 1n, -(2n ** 63n)],
];

export interface Sample {
  readonly bytes: Uint8Array;
  readonly message: Message;
}

/** With `forSql`, all text is UTF-8, and all times are valid and whole microseconds. */
export function randomRecords(random: Random, count: number, forSql = false): Sample[] {
  return times(count, () => {
    // One failure makes a whole record bad, so some records must have few edges.
    const bytes = join(
      new Writer(random, random.pick(forSql ? [0.1, 0.6] : [0, 0.03, 0.2, 0.6]), forSql).fields(RECORD),
    );
    return { bytes, message: parse(RECORD, bytes)?.message as Message };
  });
}

class Writer {
  constructor(
    readonly random: Random,
    readonly edges: number,
    readonly forSql: boolean,
  ) {}

  fields(type: MessageType): Bytes[] {
    const { random } = this;
    const countOf = ({ repeated, oneof }: Member) =>
      repeated ? random.pick([0, 1, 1, 2, 3]) : Number(random.chance(oneof ? 0.35 : 0.8));
    return random.shuffle(type.members.flatMap((member) => times(countOf(member), () => this.field(member))));
  }

  pick<T>(pool: Pool<T>, fits: (value: T) => boolean = () => true): T {
    return this.random.pick(pool[Number(this.random.chance(this.edges))].filter(fits));
  }

  field(member: Member): Bytes {
    const { number, type, name, message } = member;
    const { random } = this;
    if (message)
      return len(number, /Timestamp|Duration/.test(message.name) ? this.time(message) : this.fields(message));
    if (name === "payload") return len(number, random.chance(this.edges) ? [0x08] : this.fields(POINT));
    if (member.enum) {
      const numbers = member.enum.values.map((value) => value.number);
      return int(number, this.pick([numbers, member.enum.open ? [7, -(2 ** 31)] : numbers]));
    }
    if (type === "bool") return int(number, random.below(2));
    if (type === "float") return fixed(number, Float32Array.of(this.pick(FLOATS)));
    if (type === "double") return fixed(number, Float64Array.of(this.pick(FLOATS)));
    if (type === "string" || type === "bytes") return len(number, this.text(member));

    const [bits, isSigned] = [Number(type.slice(-2)), !/^[uf]/.test(type)];
    const value = this.pick(INTEGERS, (each) => each === (isSigned ? BigInt.asIntN : BigInt.asUintN)(bits, each));
    if (type === "fixed64") return fixed(number, BigUint64Array.of(value));
    return int(number, type === "sint64" ? (value << 1n) ^ (value >> 63n) : value);
  }

  text({ name, type, validated }: Member): Bytes {
    const { random } = this;
    const isFree = type === "bytes" || !(validated || this.forSql);
    if (isFree && random.chance(this.edges / 2)) return random.pick(NOT_UTF8);
    if (name === "blob" && random.chance(0.7))
      return random.chance(0.5)
        ? random.pick(["", "teapot 1", "0123456789abcdef"])
        : bytesOf(BigUint64Array.of(random.bits(63) & 0x7f7f7f7f7f7f7f7fn));
    return this.pick(name === "digits" || (name === "word" && random.chance(0.5)) ? NUMERIC_TEXT : WORDS);
  }

  time({ name }: MessageType): Bytes {
    const { random, forSql } = this;
    const isSpan = name.endsWith("Duration");
    const [least, most] = isSpan ? [1n - LONGEST_SECONDS, LONGEST_SECONDS - 1n] : [FIRST_SECOND, LAST_SECOND];
    const seconds = this.pick(isSpan ? SPANS : SECONDS, (each) => !forSql || (each >= least && each <= most));
    const size = random.pick([0, 0, 500_000_000, 1000, 999_999_000, ...(forSql ? [] : [1, 999_999_999])]);
    const isNegative = isSpan && (seconds < 0n || (seconds === 0n && random.chance(0.5)));
    const nanos =
      !forSql && random.chance(this.edges / 4) ? random.pick([-5, 5, 1e9, -1e9]) : isNegative ? -size : size;
    return [int(1, seconds), int(2, nanos)];
  }
}
