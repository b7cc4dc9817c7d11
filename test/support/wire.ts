/** Writes wire bytes by hand. It shares no code with the product. */

/** Bytes, text as UTF-8, or a list of bytes and of these. */
export type Bytes = Uint8Array | string | readonly (number | Bytes)[];

export const hex = (text: string) => new Uint8Array(Buffer.from(text.replaceAll(" ", ""), "hex"));
export const toHex = (bytes: Bytes) => Buffer.from(join(bytes)).toString("hex");
export const bytesOf = (values: ArrayBufferView) => new Uint8Array(values.buffer);

export const join = (...parts: Bytes[]) => new Uint8Array(flatten(parts));

function flatten(part: number | Bytes): Uint8Array {
  if (typeof part === "number") return Uint8Array.of(part);
  if (typeof part === "string") return Buffer.from(part);
  return Array.isArray(part) ? Buffer.concat(part.map(flatten)) : (part as Uint8Array);
}

/** Padded to `size` bytes if it is shorter. */
export function varint(value: number | bigint, size = 0): Uint8Array {
  const bytes: number[] = [];
  let rest = BigInt.asUintN(64, BigInt(value));
  for (; rest > 127n || bytes.length + 1 < size; rest >>= 7n) bytes.push(Number(rest & 127n) | 128);
  return Uint8Array.of(...bytes, Number(rest));
}

export function u32(value: number, littleEndian = false): Uint8Array {
  const bytes = new Uint8Array(4);
  new DataView(bytes.buffer).setUint32(0, value, littleEndian);
  return bytes;
}

export const tag = (number: number, wireType: number, size = 0) => varint(number * 8 + wireType, size);

/** A varint field. */
export const int = (number: number, value: number | bigint) => join(tag(number, 0), varint(value));

/** A field of four or eight bytes. */
export const fixed = (number: number, value: ArrayBufferView) =>
  join(tag(number, value.byteLength === 4 ? 5 : 1), bytesOf(value));

/** A length-delimited field of these parts. */
export const len = (number: number, ...parts: Bytes[]) => join(tag(number, 2), delimited(join(parts)));

export const group = (number: number, ...parts: Bytes[]) => join(tag(number, 3), parts, tag(number, 4));

/** A payload after its length. */
export const delimited = (payload: Uint8Array) => join(varint(payload.length), payload);

/** Records in Arrow's binary layout. */
export function pack(records: readonly Uint8Array[]): { data: Uint8Array; offsets: Int32Array } {
  const offsets = new Int32Array(records.length + 1);
  for (const [index, { length }] of records.entries()) offsets[index + 1] = offsets[index] + length;
  return { data: Buffer.concat(records), offsets };
}
