/** Writers of each framing and readers of blocks, for tests. They share no code with the product. */
import { readBlocks } from "../../src/framing/blocks.ts";
import { openBytes } from "../../src/framing/open.ts";
import { unwrap } from "../../src/framing/unwrap.ts";

export const hex = (text) => new Uint8Array(Buffer.from(text.replaceAll(" ", ""), "hex"));
export const toHex = (bytes) => Buffer.from(bytes).toString("hex");
export const join = (...parts) => new Uint8Array(Buffer.concat(parts.flat().map((part) => Buffer.from(part))));

export function varint(value) {
  const bytes = [];
  for (let rest = value; bytes.length === 0 || rest > 0; rest = Math.floor(rest / 128)) {
    bytes.push((rest % 128) | (rest >= 128 ? 128 : 0));
  }
  return Uint8Array.from(bytes);
}

export const number = (id, value) => join(varint(id * 8), varint(value));
export const field = (id, payload) => join(varint(id * 8 + 2), varint(Buffer.from(payload).length), payload);

export function u32(value, littleEndian = false) {
  const bytes = new Uint8Array(4);
  new DataView(bytes.buffer).setUint32(0, value, littleEndian);
  return bytes;
}

function maskedCrc(bytes) {
  let crc = -1;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? (crc >>> 1) ^ 0x82f63b78 : crc >>> 1;
  }
  crc = ~crc;
  return u32((((crc >>> 15) | (crc << 17)) + 0xa282ead8) >>> 0, true);
}

export function tfHeader(length) {
  const bytes = join(u32(length % 2 ** 32, true), u32(length / 2 ** 32, true));
  return join(bytes, maskedCrc(bytes));
}

export const FRAME = {
  delimited: (record) => join(varint(record.length), record),
  tfrecord: (record) => join(tfHeader(record.length), record, maskedCrc(record)),
  u32be: (record) => join(u32(record.length), record),
  u32le: (record) => join(u32(record.length, true), record),
  grpc: (record) => join(hex("00"), u32(record.length), record),
  base64: (record) => join(`${Buffer.from(record).toString("base64")}\n`),
  hex: (record) => join(`${toHex(record)}\n`),
};
export const RECORD_FRAMINGS = Object.keys(FRAME);
export const frame = (framing, records) => join(records.map(FRAME[framing]));

/** Gives every chunk in one buffer, at an offset, and spoils it afterwards, as a thrifty producer may. */
export async function* chunked(bytes, size) {
  const buffer = new Uint8Array(size + 3);
  for (let at = 0; at < bytes.length; at += size) {
    const piece = bytes.subarray(at, at + size);
    buffer.set(piece, 3);
    yield buffer.subarray(3, 3 + piece.length);
    buffer.fill(0xee);
  }
}

export async function collect(iterable) {
  const all = [];
  for await (const item of iterable) all.push(item);
  return all;
}

export async function blocksOf(source, framing, options = {}) {
  return collect(readBlocks(await openBytes(source, options), framing, options));
}

/** Each record as `{ record, frame, hex }`, or as `{ record, frame, lost, reason }`. */
export async function read(source, framing, options = {}) {
  return (await blocksOf(source, framing, options)).map(unwrap).flatMap(({ records, frames, firstRecord, damage }) => {
    const damaged = new Map(damage.map((entry) => [entry.index, entry]));
    return Array.from(frames, (frame, index) => {
      const place = { record: firstRecord + index, frame };
      const entry = damaged.get(index);
      if (entry) return { ...place, lost: entry.length, reason: entry.reason, kind: entry.kind, line: entry.line };
      return { ...place, hex: toHex(records.data.subarray(records.starts[index], records.ends[index])) };
    });
  });
}

export const payloads = async (...args) => (await read(...args)).map((entry) => entry.hex ?? null);

/** A seeded source of whole numbers below a bound. */
export function random(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b9) | 1;
  return (bound) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return Math.floor(((state >>> 0) / 2 ** 32) * bound);
  };
}

/** Records of `{int32 id = 1; string text = 2; Inner inner = 3}`, whose id is their place plus one. */
export function sampleRecords(count, seed = 1, maxText = 200) {
  const next = random(seed);
  return Array.from({ length: count }, (_, index) =>
    join(
      number(1, index + 1),
      field(2, "some text ".repeat(maxText).slice(0, next(maxText))),
      field(3, number(1, next(1000))),
    ),
  );
}
