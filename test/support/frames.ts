/** Writers of each framing. They share no code with the product. */
import crc32 from "crc-32";
import crc32c from "crc-32/crc32c.js";
import { times } from "./lists.ts";
import { random } from "./random.ts";
import { delimited, hex, int, join, len, toHex, u32 } from "./wire.ts";

function maskedCrc(bytes) {
  const crc = crc32c.buf(bytes);
  return u32((((crc >>> 15) | (crc << 17)) + 0xa282ead8) >>> 0, true);
}

export function tfHeader(length) {
  const bytes = join(u32(length % 2 ** 32, true), u32(length / 2 ** 32, true));
  return join(bytes, maskedCrc(bytes));
}

export const FRAME = {
  delimited,
  tfrecord: (record) => join(tfHeader(record.length), record, maskedCrc(record)),
  u32be: (record) => join(u32(record.length), record),
  u32le: (record) => join(u32(record.length, true), record),
  grpc: (record) => join(hex("00"), u32(record.length), record),
  base64: (record) => join(`${Buffer.from(record).toString("base64")}\n`),
  hex: (record) => join(`${toHex(record)}\n`),
};
export const RECORD_FRAMINGS = Object.keys(FRAME);
export const frame = (framing, records) => join(records.map(FRAME[framing]));
export const tfrecord = (records) => frame("tfrecord", records);

const base64 = (bytes) => Buffer.from(bytes).toString("base64");
export const control = (type, ...fields) => join(u32(0), u32(4 + join(fields).length), u32(type), fields);
export const trailer = (flag, payload) => join([flag], u32(join(payload).length), payload);

/** One frame for each record, with any zeros that then fill up the block. With `head`, it is W&B's variant. */
export function levelDbFrames(records, head = hex("")) {
  const BLOCK = 2 ** 15;
  let offset = head.length;
  return records.map((record) => {
    const parts = [];
    for (let at = 0, isLast = false; !isLast; ) {
      const piece = record.subarray(at, at + BLOCK - (offset % BLOCK) - 7);
      at += piece.length;
      isLast = at === record.length;
      const typed = join([parts.length === 0 ? (isLast ? 1 : 2) : isLast ? 4 : 3], piece);
      const checksum = head.length > 0 ? u32(crc32.buf(typed) >>> 0, true) : maskedCrc(typed);
      parts.push(join(checksum, u32(piece.length, true).subarray(0, 2), typed));
      offset += 7 + piece.length;
    }
    const left = BLOCK - (offset % BLOCK);
    if (left < 7) offset += left;
    return join(parts, new Uint8Array(left < 7 ? left : 0));
  });
}

/** The framings that are met less often. Each gives a frame for each record, and what stands before and after them. */
export const RARE = {
  "delimited-newline": (records) => ({ frames: records.map((record) => join(delimited(record), "\n")) }),
  "field:30": (records) => ({ frames: records.map((record) => len(30, record)) }),
  "base64-delimited": (records) => ({ frames: records.map((record) => FRAME.base64(delimited(record))) }),
  "grpc-web-text": (records) => ({ frames: records.map((record) => FRAME.base64(FRAME.grpc(record))) }),
  leveldb: (records) => ({ frames: levelDbFrames(records) }),
  fstrm: (records) => ({
    head: control(2, u32(1), u32(4), "test"),
    frames: records.filter(({ length }) => length > 0).map(FRAME.u32be),
    tail: control(3),
  }),
};
export const RARE_FRAMINGS = Object.keys(RARE);

/** As `RARE` does, for any framing. */
export function layOut(framing, records) {
  const {
    head = hex(""),
    frames,
    tail = hex(""),
  } = RARE[framing]?.(records) ?? { frames: records.map(FRAME[framing]) };
  return { head, frames, bytes: join(head, frames, tail) };
}

/** A response of gRPC-Web as text, in which each frame is padded apart. */
export const webText = (frames) => join(frames.map(base64));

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

/** Records of `{int32 id = 1; string text = 2; Inner inner = 3}`, whose id is their place plus one. */
export function sampleRecords(count, seed = 1, maxText = 200) {
  const next = random(seed);
  return times(count, (index) =>
    join(int(1, index + 1), len(2, "some text ".repeat(maxText).slice(0, next(maxText))), len(3, int(1, next(1000)))),
  );
}

export const slices = (data, size) =>
  Array.from({ length: Math.ceil(data.length / size) }, (_, index) => data.subarray(index * size, (index + 1) * size));

/** A frame of raw blocks (RFC 8878, 3.1.1), with no checksum. */
export function zstdFrame(data, blockBytes = 50_000, windowLog = 17) {
  const blocks = slices(data, blockBytes).map((block, index) => {
    const header = Buffer.alloc(3);
    header.writeUIntLE(8 * block.length + Number((index + 1) * blockBytes >= data.length), 0, 3);
    return Buffer.concat([header, block]);
  });
  return Buffer.concat([hex("28 b5 2f fd 00"), Uint8Array.of((windowLog - 10) << 3), ...blocks]);
}
