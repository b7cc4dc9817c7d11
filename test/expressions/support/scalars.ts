/**
 * What the operators and functions do to single values. An integer is a bigint, text and bytes are Latin-1 text with a
 * character for each byte, an enum, a oneof and a date are numbers, and a decimal literal is its own text.
 */
import { isUtf8 } from "node:buffer";
import type { Message } from "../../decoder/support/reference.ts";
import { FIRST_SECOND, LAST_SECOND, LONGEST_SECONDS } from "./records.ts";
import { isFloat, isInteger, type Type } from "./tree.ts";

/** Thrown for a value that makes its record bad. */
export const BAD = new Error("The record is bad.");
/** Thrown where the docs allow more than one outcome. */
export const UNSPECIFIED = new Error("The docs do not say.");

export function demand(condition: boolean, error = BAD): void {
  if (!condition) throw error;
}

export interface Time {
  readonly seconds: bigint;
  readonly nanos: number;
}

export const toLatin1 = (text: string) => Buffer.from(text).toString("latin1");
export const isText = (bytes: string) => isUtf8(Buffer.from(bytes, "latin1"));
const fromLatin1 = (bytes: string) => Buffer.from(bytes, "latin1").toString();
const order = <T>(a: T, b: T) => (a < b ? -1 : a > b ? 1 : 0);
const abs = (value: bigint) => (value < 0n ? -value : value);
const floorDivide = (a: bigint, b: bigint) => a / b - (a % b < 0n ? 1n : 0n);

type Ratio = readonly [numerator: bigint, denominator: bigint];

const DECIMAL = /^(-?\d+)(?:\.(\d+))?(?:[eE]([+-]?\d+))?$/;

function ratioOfText(text: string): Ratio {
  const [, whole, fraction = "", exponent = "0"] = DECIMAL.exec(text) ?? [];
  demand(whole !== undefined);
  const [digits, power] = [BigInt(whole + fraction), BigInt(Number(exponent) - fraction.length)];
  return power < 0n ? [digits, 10n ** -power] : [digits * 10n ** power, 1n];
}

function ratioOf(value: unknown): Ratio {
  if (typeof value === "string") return ratioOfText(value);
  if (typeof value !== "number") return [BigInt(value as bigint | boolean), 1n];
  demand(Number.isFinite(value));
  let [scaled, denominator] = [value, 1n];
  for (; !Number.isInteger(scaled); scaled *= 2) denominator *= 2n;
  return [BigInt(scaled), denominator];
}

/** Rounds once: the quotient is cut to about 40 bits, of which the last says whether anything was cut. */
function ratioToFloat32([numerator, denominator]: Ratio): number {
  const shift = 40 - abs(numerator).toString(2).length + denominator.toString(2).length;
  const [a, b] = [abs(numerator) << BigInt(Math.max(shift, 0)), denominator << BigInt(Math.max(-shift, 0))];
  return Math.fround(Number((a / b) | (a % b === 0n ? 0n : 1n)) * 2 ** -shift) * (numerator < 0n ? -1 : 1);
}

/** The nearest value of a float type. */
export function toFloat(value: unknown, kind: string): number {
  const double = Number(value);
  if (kind === "float64" || double === 0 || !Number.isFinite(double)) return double;
  return typeof value === "number" ? Math.fround(value) : ratioToFloat32(ratioOf(value));
}

export const isWithin = (value: bigint, kind: string) =>
  value === (kind.startsWith("u") ? BigInt.asUintN : BigInt.asIntN)(Number(kind.slice(-2)), value);

/** The functions `int32`, `int64`, `float32` and `float64`. */
export function convert(value: unknown, kind: string): bigint | number {
  if (kind.startsWith("float")) {
    if (typeof value === "string") demand(DECIMAL.test(value) || /^(NaN|-?Infinity)$/.test(value));
    const float = toFloat(value, kind);
    demand(Number.isFinite(float) || !Number.isFinite(Number(value)));
    return float;
  }
  const [numerator, denominator] = ratioOf(value);
  const whole = numerator / denominator;
  demand(numerator % denominator === 0n && isWithin(whole, kind));
  return whole;
}

/** The type in which numbers of these types are added. */
export function commonKind(types: readonly Type[]): string {
  const has = (kind: string) => types.some((type) => type.kind === kind);
  return has("float64") ? "float64" : has("float32") ? "float32" : has("decimal") ? "float64" : "int64";
}

const BILLION = 1_000_000_000n;

function hasValidNanos({ seconds, nanos }: Time, kind: string): boolean {
  if (kind === "timestamp") return nanos >= 0 && nanos < 1e9;
  return Math.abs(nanos) < 1e9 && Number(seconds) * nanos >= 0;
}

export function nanosOf(time: Time, kind: string): bigint {
  demand(hasValidNanos(time, kind));
  return time.seconds * BILLION + BigInt(time.nanos);
}

export function timeOf(nanos: bigint, kind: string): Time {
  const seconds = kind === "timestamp" ? floorDivide(nanos, BILLION) : nanos / BILLION;
  demand(kind === "timestamp" ? seconds >= FIRST_SECOND && seconds <= LAST_SECOND : abs(seconds) <= LONGEST_SECONDS);
  return { seconds, nanos: Number(nanos - seconds * BILLION) };
}

/** The nanoseconds of a time that must be in range. */
export const validNanos = (time: Time, kind: string) => nanosOf(timeOf(nanosOf(time, kind), kind), kind);

export const UNITS: Record<string, bigint> = { s: BILLION, ms: 1_000_000n, us: 1000n, ns: 1n };

export function timestamp(value: unknown, unit: string): Time {
  const [numerator, denominator] = ratioOf(value);
  const twice = 2n * numerator * UNITS[unit] + denominator;
  demand(twice % (2n * denominator) !== 0n, UNSPECIFIED);
  return timeOf(floorDivide(twice, 2n * denominator), "timestamp");
}

export const date = (time: Time) => Number(floorDivide(validNanos(time, "timestamp"), 86_400n * BILLION));

export function compare(a: unknown, b: unknown, left: Type, right: Type): number {
  if (isFloat(left) || isFloat(right)) {
    const [x, y] = [a, b].map((value) => toFloat(value, commonKind([left, right])));
    return Number.isNaN(x) || Number.isNaN(y) ? Number(Number.isNaN(x)) - Number(Number.isNaN(y)) : order(x, y);
  }
  if (isInteger(left) || isInteger(right)) {
    const [x, y] = [ratioOf(a), ratioOf(b)];
    return order(x[0] * y[1], y[0] * x[1]);
  }
  return typeof a === "object" ? order(nanosOf(a as Time, left.kind), nanosOf(b as Time, right.kind)) : order(a, b);
}

export function like(bytes: string, pattern: string, escapeCharacter = ""): boolean {
  let source = "";
  let isEscaped = false;
  for (const character of pattern) {
    if (!isEscaped && character === escapeCharacter) {
      isEscaped = true;
      continue;
    }
    // What a character is in bytes that are not UTF-8.
    demand(isEscaped || character !== "_" || isText(bytes), UNSPECIFIED);
    source += (!isEscaped && { "%": ".*", _: "." }[character]) || `\\u{${character.codePointAt(0)?.toString(16)}}`;
    isEscaped = false;
  }
  return new RegExp(`^${source}$`, "su").test(fromLatin1(bytes));
}

function spellFloat(value: number, kind: string): string {
  if (Object.is(value, -0)) return "-0";
  if (kind === "float64" || !Number.isFinite(value)) return String(value);
  for (let digits = 1; ; digits++) {
    const text = value.toPrecision(digits);
    if (Math.fround(Number(text)) !== value || toFloat(text, kind) !== value) continue;
    // Halfway between two shortest spellings, either will do.
    demand(!new RegExp(`^-?\\d\\.\\d{${digits - 1}}50*e`).test(value.toExponential(60)), UNSPECIFIED);
    return String(Number(text));
  }
}

function spellSecond(seconds: bigint): string {
  // The calendar repeats every 400 years, which brings any time within the range of Date.
  const cycle = 146_097n * 86_400n;
  const cycles = floorDivide(seconds, cycle);
  const text = new Date(Number(seconds - cycles * cycle) * 1000).toISOString();
  const year = BigInt(text.slice(0, 4)) + 400n * cycles;
  const sign = year < 0n ? "-" : year > 9999n ? "+" : "";
  return sign + String(abs(year)).padStart(sign ? 6 : 4, "0") + text.slice(4, 19);
}

function spellTime(time: Time, kind: string): string {
  const { seconds, nanos } = time;
  if (!hasValidNanos(time, kind)) return JSON.stringify({ seconds: String(seconds), nanos });
  const fraction = `.${String(Math.abs(nanos)).padStart(9, "0")}`.replace(/(000)+$/, "").replace(/\.$/, "");
  if (kind === "timestamp") return `${spellSecond(seconds)}${fraction}Z`;
  return `${seconds < 0n || nanos < 0 ? "-" : ""}${abs(seconds)}${fraction}s`;
}

/** The function `text`. */
export function spell(value: unknown, type: Type): string {
  const { kind, names } = type;
  if (names) return names.get(value as number) ?? String(value);
  if (isFloat(type)) return spellFloat(value as number, kind);
  if (kind === "timestamp" || kind === "duration") return spellTime(value as Time, kind);
  if (kind === "date") return spellSecond(BigInt(value as number) * 86_400n).slice(0, 10);
  if (kind === "string" || kind === "bytes") demand(isText(value as string));
  return String(value);
}

/** ProtoJSON, as `JSON.parse` would give it. The only messages are points. */
export function protoJson(value: unknown, type: Type): unknown {
  const { kind, entry } = type;
  if (entry) {
    const pair = (each: { key: unknown; value: unknown }) => [
      protoJson(each.key, entry.key),
      protoJson(each.value, entry.value),
    ];
    return Object.fromEntries((value as never[]).map(pair));
  }
  if (kind === "message") {
    const { type, values } = value as Message;
    const present = type.members.filter((member) => values.has(member));
    return Object.fromEntries(present.map((each) => [each.name, protoJson(values.get(each), { kind: each.type })]));
  }
  if (kind === "bool") return value;
  if (kind === "bytes") return btoa(value as string);
  if (kind === "timestamp" || kind === "duration") validNanos(value as Time, kind);
  const text = spell(value, type);
  const isNumber = /int32|float/.test(kind) || (kind === "enum" && !type.names?.has(value as number));
  return isNumber && Number.isFinite(Number(text)) ? Number(text) : fromLatin1(text);
}

function float16(bits: number): number {
  const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, bits & 1023];
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? 1024 + fraction : 2 * fraction) * 2 ** (exponent - 25);
}

/** For each type of `unpack`, the kind that it gives and how a value is read. */
export const PACKINGS: Record<string, readonly [string, (bytes: Buffer) => bigint | number]> = {
  int8: ["int32", (bytes) => BigInt(bytes.readInt8())],
  int16: ["int32", (bytes) => BigInt(bytes.readInt16LE())],
  int32: ["int32", (bytes) => BigInt(bytes.readInt32LE())],
  int64: ["int64", (bytes) => bytes.readBigInt64LE()],
  uint8: ["uint32", (bytes) => BigInt(bytes.readUInt8())],
  uint16: ["uint32", (bytes) => BigInt(bytes.readUInt16LE())],
  uint32: ["uint32", (bytes) => BigInt(bytes.readUInt32LE())],
  uint64: ["uint64", (bytes) => bytes.readBigUInt64LE()],
  float16: ["float32", (bytes) => float16(bytes.readUInt16LE())],
  bfloat16: ["float32", (bytes) => Buffer.of(0, 0, bytes[0], bytes[1]).readFloatLE()],
  float32: ["float32", (bytes) => bytes.readFloatLE()],
  float64: ["float64", (bytes) => bytes.readDoubleLE()],
};

const sizeOf = (packing: string) => Number(packing.replace(/\D/g, "")) / 8;

export function packedCount(bytes: string, packing: string): number {
  demand(bytes.length % sizeOf(packing) === 0);
  return bytes.length / sizeOf(packing);
}

export function packedValue(bytes: string, packing: string, index: number): bigint | number {
  return PACKINGS[packing][1](Buffer.from(bytes.slice(index * sizeOf(packing)).slice(0, 8), "latin1"));
}
