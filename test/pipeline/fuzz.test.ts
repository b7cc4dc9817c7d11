/** Mutation fuzzing. WIRECOL_FUZZ_RUNS sets the number of inputs for each test, and WIRECOL_FUZZ_SEED the first seed. */
import assert from "node:assert/strict";
import { deflateSync, gzipSync } from "node:zlib";
import { test } from "vitest";
import { WirecolError } from "../../src/errors.ts";
import { FieldCursor, Status } from "../../src/wire/cursor.ts";
import { read } from "../framing/read.ts";
import {
  chunked,
  FRAME,
  frame,
  layOut,
  RARE_FRAMINGS,
  RECORD_FRAMINGS,
  sampleRecords,
  trailer,
  webText,
} from "../support/frames.ts";
import { random } from "../support/random.ts";
import { len as field, hex, join, int as number, toHex } from "../support/wire.ts";
import { decoderOf, rowsOf } from "./decode.ts";

const RUNS = Number(process.env.WIRECOL_FUZZ_RUNS ?? 1000);
const FIRST = Number(process.env.WIRECOL_FUZZ_SEED ?? 0);
const TELLING = [0, 1, 0x0a, 0x0b, 0x0c, 0x0d, 0x7f, 0x80, 0xff];

function mutate(original, next) {
  let bytes = Array.from(original);
  for (let count = 1 + next(4); count > 0; count--) {
    const at = next(bytes.length);
    const from = next(bytes.length);
    const kind = next(7);
    if (kind === 0) bytes = bytes.slice(0, at);
    else if (kind === 1) bytes.splice(at, 1 + next(8));
    else if (kind === 2) bytes.splice(at, 0, ...bytes.slice(from, from + next(20)));
    else if (kind === 3) bytes.splice(at, 0, ...Array(1 + next(11)).fill(TELLING[next(TELLING.length)]));
    else bytes[at] = [bytes[at] ^ (1 << next(8)), next(256), TELLING[next(TELLING.length)]][kind - 4];
  }
  return Uint8Array.from(bytes);
}

function fuzz(name, check) {
  test(name, { timeout: 60_000 + 10 * RUNS }, async () => {
    for (let seed = FIRST; seed < FIRST + RUNS; seed++) {
      try {
        await check(random(seed));
      } catch (cause) {
        throw new Error(`Seed ${seed}: ${cause.message}`, { cause });
      }
    }
  });
}

/** A result, or the message of a `WirecolError`. Any other error is a fault. */
const outcome = (promise) =>
  promise.catch((error) => (error instanceof WirecolError ? error.message : Promise.reject(error)));

const lists = [1, 2, 5, 9].map((count) => sampleRecords(count, count, count === 2 ? 200 : 12));
const ZSTD = Buffer.from(
  "KLUv/QRYVQUAMskbHkCNcg1gmOwyDMMwREgREp7HpIT8VvarIv+Rf+AjGskgB2evwR+DI7fgqym4S/DDEFytA28GblSBp0TgDCn+BhwdAV/mBLgD8PMmrtzeJG5axBODOFv6ezhSDl+p4Y7hBy1cHYU3Yx6WCIhFJeEBHAAga0AIKBoQDQgBRQOiASGgaEA0IBoQAooGpIBMQNGAaEAIKBoQDYgGhICiAdGAEFA0IBoQcwnOkuHZ",
  "base64",
);
const seeds = lists.flatMap((records) => [
  ...RECORD_FRAMINGS.map((framing) => ({ framing, records, bytes: frame(framing, records) })),
  {
    framing: "message",
    bytes: join(
      field(2, "a"),
      records.map((record) => field(1, record)),
      hex("4b 08 01 4c"),
    ),
  },
]);
const archives = [gzipSync(seeds[16].bytes), deflateSync(seeds[16].bytes), ZSTD];
seeds.push(...archives.map((bytes) => ({ framing: "delimited", bytes, packed: true })));
for (const records of lists) {
  const response = [...records.map(FRAME.grpc), trailer(0x80, "grpc-status: 0\r\n")];
  const others = [
    ...RARE_FRAMINGS.map((framing) => ({ framing, bytes: layOut(framing, records).bytes })),
    ...["u32be", "base64"].map((framing) => ({
      framing,
      bytes: frame(
        framing,
        records.map((record) => gzipSync(record)),
      ),
    })),
    { framing: "u32be", bytes: join(records.map((record) => join(FRAME.u32be(record), hex("ff ff ff ff")))) },
    { framing: "grpc", bytes: join(response, response) },
    { framing: "grpc", bytes: join(frame("grpc", records), trailer(3, gzipSync("{}"))) },
    { framing: "grpc-web-text", bytes: webText(response) },
    {
      framing: "base64-delimited",
      bytes: frame(
        "base64",
        [records, records].map((line) => frame("delimited", line)),
      ),
    },
  ];
  seeds.push(...others.map((seed) => ({ ...seed, isWrapped: true })));
}
seeds.push({
  framing: "leveldb",
  bytes: layOut("leveldb", [lists[2][0], field(2, "x".repeat(33_000)), lists[2][1]]).bytes,
  isWrapped: true,
});
const elements = { roleOf: (id) => ["unknown", "element", "context"][id] ?? "unknown", messages: true };

fuzz("framing accounts for every byte, however the input is split", async (next) => {
  const { framing, records, bytes: original, packed, isWrapped } = seeds[next(seeds.length)];
  const bytes = mutate(original, next);
  const options = {
    onError: next(4) ? "skip" : "fail",
    elements,
    compression: packed ? "auto" : "none",
    blockBytes: 4096,
  };
  const whole = await outcome(read(bytes, framing, options));
  const split = await outcome(read(chunked(bytes, 1 + next(60)), framing, { ...options, blockBytes: 1 + next(100) }));
  // When failing, the lost range is only what had been read.
  const comparable = (found) =>
    options.onError === "skip" || !found.map ? found : found.map((entry) => ({ ...entry, lost: 0 }));
  assert.deepEqual(comparable(split), comparable(whole));
  if (packed || isWrapped || framing === "message" || framing === "base64" || framing === "hex") return;
  let offset = 0;
  for (const [index, entry] of whole.entries()) {
    assert.deepEqual([entry.record, entry.frame], [index, offset]);
    if (entry.lost) offset += entry.lost;
    else {
      const header =
        { tfrecord: 12, grpc: 5, delimited: 1 + bytes.subarray(offset).findIndex((byte) => byte < 0x80) }[framing] ?? 4;
      const end = offset + header + entry.hex.length / 2;
      assert.equal(entry.hex, toHex(bytes.subarray(offset + header, end)));
      if (framing === "tfrecord") assert.ok(records.map(toHex).includes(entry.hex));
      offset = end + (framing === "tfrecord" ? 4 : 0);
    }
  }
  assert.equal(offset, bytes.length);
});

const decoders = {
  Record: decoderOf("Record"),
  Log: decoderOf("Log", { rows: "records", fields: ["*", "/source as s"] }),
};
fuzz("a stream gives rows or a WirecolError, whatever the options", async (next) => {
  const { framing, bytes } = seeds[next(seeds.length)];
  const options = {
    framing: next(2) ? "auto" : framing,
    onError: next(2) ? "skip" : "fail",
    confluent: next(10) === 0,
    skipBytes: next(10) === 0 ? next(20) : 0,
    withSource: true,
  };
  await outcome(rowsOf(mutate(bytes, next), decoders[framing === "message" ? "Log" : "Record"], options));
});

/** The wire format, read slowly with bigints: the fields as `[id, wireType, value]`, then whether all was sound. */
function referenceFields(bytes) {
  let at = 0;
  const varint = () => {
    let value = 0n;
    for (let count = 0n; count < 10n && at < bytes.length; count++) {
      value |= BigInt(bytes[at] & 0x7f) << (7n * count);
      if (bytes[at++] < 0x80) return BigInt.asUintN(64, value);
    }
    throw "malformed";
  };
  const take = (length) => {
    if (length > bytes.length - at) throw "malformed";
    at += Number(length);
    return toHex(bytes.subarray(at - Number(length), at));
  };
  const one = (group) => {
    const tag = varint();
    const [id, wireType] = [Number(tag >> 3n), Number(tag & 7n)];
    if (id === 0 || tag >= 2n ** 32n || wireType > 5 || (wireType === 4 && id !== group)) throw "malformed";
    if (wireType === 4) return null;
    if (wireType === 0) return [id, 0, varint()];
    if (wireType !== 3) return [id, wireType, take(wireType === 2 ? varint() : wireType === 1 ? 8 : 4)];
    const start = at;
    let end = at;
    while (one(id)) end = at;
    return [id, 3, toHex(bytes.subarray(start, end))];
  };
  const fields = [];
  try {
    while (at < bytes.length) fields.push(one(0));
  } catch (error) {
    if (error !== "malformed") throw error;
    return [fields, false];
  }
  return [fields, true];
}

const MESSAGE = join(
  lists[2][0],
  number(300, 2 ** 53 - 1),
  hex("08 ff ff ff ff ff ff ff ff ff 01 1d 00 00 80 3f 0b 13 08 01 14 0c 21 01 02 03 04 05 06 07 08 f8 ff ff ff 0f 05"),
);
fuzz("the field cursor agrees with a reference and stays in its range", (next) => {
  const bytes = mutate(MESSAGE, next);
  const cursor = new FieldCursor(join(hex("08"), bytes, hex("01 0c 01 01 01 01 01 01")), 1, 1 + bytes.length);
  const fields = [];
  while (cursor.parseField() === Status.OK) {
    fields.push([cursor.id, cursor.wireType, cursor.wireType === 0 ? cursor.integer64 : toHex(cursor.payload)]);
  }
  assert.deepEqual([fields, cursor.status === Status.DONE], referenceFields(bytes));
});
