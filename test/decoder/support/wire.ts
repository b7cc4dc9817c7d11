/** Writes wire bytes by hand, as arrays of numbers. */

export function varint(value: number | bigint, size = 0): number[] {
  const bytes: number[] = [];
  let rest = BigInt.asUintN(64, BigInt(value));
  for (; rest > 127n || bytes.length + 1 < size; rest >>= 7n) bytes.push(Number(rest & 127n) | 128);
  bytes.push(Number(rest));
  return bytes;
}

export function tag(number: number, wireType: number, size = 0): number[] {
  return varint(number * 8 + wireType, size);
}

/** A varint field. */
export function int(number: number, value: number | bigint): number[] {
  return [...tag(number, 0), ...varint(value)];
}

/** A length-delimited field of these parts. */
export function len(number: number, ...parts: (string | readonly number[])[]): number[] {
  const payload = parts.flatMap((part) => (typeof part === "string" ? [...Buffer.from(part)] : part));
  return tag(number, 2).concat(varint(payload.length), payload);
}

export function group(number: number, ...parts: (readonly number[])[]): number[] {
  return tag(number, 3).concat(...parts, tag(number, 4));
}

export function record(...fields: (readonly number[])[]): Uint8Array {
  return Uint8Array.from(fields.flat());
}

export function hex(text: string): Uint8Array {
  return Uint8Array.from(Buffer.from(text.replaceAll(" ", ""), "hex"));
}

/** Records in Arrow's binary layout. */
export function pack(records: readonly Uint8Array[]): { data: Uint8Array; offsets: Int32Array } {
  const offsets = new Int32Array(records.length + 1);
  for (const [index, { length }] of records.entries()) offsets[index + 1] = offsets[index] + length;
  return { data: Buffer.concat(records), offsets };
}
