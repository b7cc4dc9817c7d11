import type { WireRecord } from "../../src/explore/fault.ts";
import { guessModel, parseOverrides } from "../../src/explore/guess.ts";

export const hex = (text: string) => Uint8Array.from(Buffer.from(text.replaceAll(" ", ""), "hex"));
export const join = (...parts: Uint8Array[]) => Uint8Array.from(Buffer.concat(parts));
export const times = <T>(count: number, make: (index: number) => T) => Array.from({ length: count }, (_, i) => make(i));

export function varint(value: number | bigint) {
  const bytes = [];
  let rest = BigInt.asUintN(64, BigInt(value));
  for (; rest > 127n; rest >>= 7n) bytes.push(Number(rest & 127n) | 128);
  return Uint8Array.from([...bytes, Number(rest)]);
}

export const bytesOf = (values: ArrayBufferView) => new Uint8Array(values.buffer);
export const framed = (payload: Uint8Array) => join(varint(payload.length), payload);
export const int = (id: number, value: number | bigint) => join(varint(id * 8), varint(value));
export const fixed = (id: number, value: ArrayBufferView) =>
  join(varint(id * 8 + (value.byteLength === 4 ? 5 : 1)), bytesOf(value));
export const len = (id: number, ...parts: Uint8Array[]) => join(varint(id * 8 + 2), framed(join(...parts)));
export const text = (id: number, value: string) => len(id, Buffer.from(value));
export const group = (id: number, ...parts: Uint8Array[]) => join(varint(id * 8 + 3), ...parts, varint(id * 8 + 4));

export const asRecords = (messages: Uint8Array[]): WireRecord[] =>
  messages.map((data, index) => ({ data, start: 0, end: data.length, index, shift: 0, continues: false }));

export const guess = (messages: Uint8Array[], overrides: string[] = []) =>
  guessModel(async (visit) => asRecords(messages).forEach(visit), parseOverrides(overrides));
