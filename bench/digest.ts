/**
 * A sum that all decoders must agree on before they are timed, whatever form their results take: the low 32 bits of
 * each integer, the float32 bits of each real, and the length in bytes of each string, modulo 2 ** 32. Zeros add
 * nothing, so absent and default values count alike.
 */
import { readFileSync } from "node:fs";
import { crc32 } from "node:zlib";
import { type DescEnum, type DescMessage, fromBinary, ScalarType } from "@bufbuild/protobuf";
import { tableFromIPC } from "@uwdata/flechette";
import { readParquet } from "parquet-wasm";
import type { Batch, Column, Schema, Values } from "wirecol";

const real = new Float32Array(1);
const realBits = new Uint32Array(real.buffer);

export function sum<T>(items: Iterable<T>, digest: (item: T) => number): number {
  let total = 0;
  for (const item of items) total = (total + digest(item)) >>> 0;
  return total;
}

export function realDigest(value: number): number {
  real[0] = value;
  return realBits[0];
}

/** Bytes count as text. */
export function valuesDigest(values: Values): number {
  if (values instanceof Uint8Array) return values.length;
  const { buffer, byteOffset, byteLength, BYTES_PER_ELEMENT } =
    values instanceof Float64Array ? new Float32Array(values) : values;
  const words = new Int32Array(buffer, byteOffset, byteLength / 4);
  let total = 0;
  for (let at = 0; at < words.length; at += BYTES_PER_ELEMENT / 4) total = (total + words[at]) | 0;
  return total >>> 0;
}

/** An integer may also come as digits, or as protobuf.js's two halves. */
function scalarDigest(value: unknown): number {
  if (typeof value === "object") return (value as { low: number }).low;
  return Number(BigInt.asUintN(32, BigInt(value as number | bigint | string)));
}

export function batchDigest(schema: Schema, batch: Batch): number {
  const digest = (column: Column): number => {
    if (column.nullCount === column.length || column.type.kind === "bool") return 0;
    const { type, values, offsets, children } = column;
    if (type.kind !== "message" || !offsets) return (values ? valuesDigest(values) : 0) + sum(children, digest);
    if (values?.length === 0) return 0;
    const message = schema.message(type.typeName);
    const bytes = (row: number): Uint8Array => (values as Uint8Array).subarray(offsets[row], offsets[row + 1]);
    return sum(offsets.subarray(1).keys(), (row) => objectDigest(message, fromBinary(message, bytes(row))));
  };
  return sum(batch.columns, digest);
}

/** `toRows` gives the value of an enum by name. */
function enumNumber(type: DescEnum | undefined, value: unknown): unknown {
  return type?.values.find(({ name }) => name === value)?.number ?? value;
}

/** For outputs that must be the same to the byte. */
export function fileChecksum(path: string): number {
  return crc32(readFileSync(path));
}

/** Of a JSONL, Arrow or Parquet file, to compare with another of its format. Column names, nulls and empty lists add nothing. */
export function tableDigest(path: string): number {
  const digest = (value: unknown): number => {
    if (typeof value === "number") return realDigest(value);
    if (typeof value === "bigint") return scalarDigest(value);
    if (typeof value === "string" || value instanceof Uint8Array) return crc32(value);
    return value && typeof value === "object" ? sum(Object.values(value), digest) : 0;
  };
  const bytes = readFileSync(path);
  if (path.endsWith(".jsonl")) return sum(String(bytes).trimEnd().split("\n"), (line) => digest(JSON.parse(line)));
  const ipc = path.endsWith(".arrow") ? bytes : readParquet(bytes).intoIPCStream();
  return sum(tableFromIPC(ipc, { useBigInt: true }), digest);
}

/** A message as pbf, protobuf-es, protobuf.js or `toRows` gives it. */
export function objectDigest(message: DescMessage, object: object): number {
  const own = (holder: object, key: string): unknown => (Object.hasOwn(holder, key) ? Reflect.get(holder, key) : null);
  const leaf = (scalar: ScalarType | undefined, inner: DescMessage | undefined, value: unknown): number => {
    if (value === null || value === undefined || scalar === ScalarType.BOOL) return 0;
    if (inner) return objectDigest(inner, value);
    if (scalar === ScalarType.STRING || scalar === ScalarType.BYTES) return Buffer.byteLength(value as string);
    return scalar === ScalarType.FLOAT || scalar === ScalarType.DOUBLE
      ? realDigest(value as number)
      : scalarDigest(value);
  };
  return sum(message.fields, (field) => {
    const chosen = field.oneof && (own(object, field.oneof.localName) as { case?: string; value?: unknown } | null);
    const value =
      chosen?.case === field.localName ? chosen.value : (own(object, field.name) ?? own(object, field.localName));
    const one = (item: unknown): number => leaf(field.scalar, field.message, enumNumber(field.enum, item));
    if (!value || field.fieldKind === "list") return sum((value || []) as unknown[], one);
    if (field.fieldKind !== "map") return one(value);
    const entries = value instanceof Map ? value : Object.entries(value);
    return sum<[unknown, unknown]>(entries, ([key, item]) => leaf(field.mapKey, undefined, key) + one(item));
  });
}
