import { existsSync, readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { compile } from "../../src/decoder/compile.ts";
import { openBytes } from "../../src/detect/compression.ts";
import { detect } from "../../src/detect/detect.ts";
import { decodeStream } from "../../src/pipeline/decode-stream.ts";
import { modelOf } from "../../src/schema/model.ts";
import { Schema } from "../../src/schema/schema.ts";
import { batchesOf, decoderOf, idsOf, rowsOf, upTo } from "../pipeline/decode.ts";
import { chunked, FRAME, frame, RECORD_FRAMINGS, sampleRecords } from "../support/frames.ts";
import { len as field, hex, join, int as number, u32, varint } from "../support/wire.ts";

const decoder = decoderOf("Record");
const records = sampleRecords(100);

async function framingOf(source, by = decoder) {
  const bytes = await openBytes(source);
  const found = await detect(bytes, { type: by && modelOf(by.schema, by.message) });
  await bytes.close();
  return found.reading?.framing ?? found.reason;
}

describe.each(RECORD_FRAMINGS)("auto takes %s", (framing) => {
  test("for one short record, many, and one longer than the sample", async () => {
    const short = upTo(300).map((id) => number(1, id));
    for (const some of [short.slice(0, 1), short, records, [join(number(1, 1), field(2, "x".repeat(100_000)))]]) {
      expect(await framingOf(frame(framing, some))).toBe(framing);
    }
  });

  test("from a source that pauses inside the first frame", async () => {
    const bytes = frame(framing, [hex("08 01"), hex("08 02")]);
    async function* source() {
      for (let at = 0; at < 6; at += 2) {
        yield bytes.subarray(at, at + 2);
        await setTimeout(25);
      }
      yield bytes.subarray(6);
    }
    expect(await idsOf(source(), decoder)).toEqual([1, 2]);
  });

  test("when the first frame is damaged or the last cut off", async () => {
    const bytes = frame(framing, records.slice(0, 10));
    expect(await framingOf(bytes.subarray(0, -4))).toBe(framing);
    expect(await framingOf(bytes.with(0, 0xfe))).toBe(framing);
  });

  test("and suggests it when another was named", async () => {
    const named = framing === "u32le" ? "tfrecord" : "u32le";
    await expect(rowsOf(frame(framing, records), decoder, { framing: named })).rejects.toThrow(
      `fits: framing: "${framing}".`,
    );
  });
});

test("auto takes one message, compressed gRPC messages, and empty input", async () => {
  expect(await framingOf(records[5])).toBe("message");
  expect(await framingOf(join(number(1, 7), field(2, ""), field(3, field(9, "")), field(8, "x".repeat(3))))).toBe(
    "message",
  );
  const zipped = records.map((record) => gzipSync(record));
  expect(await idsOf(join(zipped.map((bytes) => join(hex("01"), u32(bytes.length), bytes))), decoder)).toEqual(
    upTo(100),
  );
  expect(await idsOf(hex(""), decoder)).toEqual([]);
  expect(await idsOf(join("# nothing yet\n\n"), decoder)).toEqual([]);
  expect(await idsOf(hex("00 02 08 05 00"), decoder)).toEqual([0, 5, 0]);
});

test("auto takes delimited for a huge record whose varint also reads as a 32-bit length", async () => {
  const start = join(hex("08 01 12"), varint(1e8));
  const text = new Uint8Array(2 ** 20).fill(0x61);
  expect(await framingOf([varint(1e8 + start.length), start, ...Array(20).fill(text)])).toBe("delimited");
});

test("a tie that would give different rows names the candidates", async () => {
  // The first byte is a length of 16 or the tag of `b`, and what follows is well formed either way.
  const schema = Schema.fromProto('syntax = "proto3"; message T { repeated int32 a = 1; repeated int32 b = 2; }');
  const reading = rowsOf(hex("10 08 0a 08 88 01 08 08 08 08 08 08 08 88 01 08 08"), compile({ schema, message: "T" }));
  await expect(reading).rejects.toThrow(/different rows. Name one: framing: "\w+" or framing: "\w+"/);
});

describe("records joined with no framing", () => {
  test("are never merged by auto", async () => {
    await expect(rowsOf(join(records), decoder)).rejects.toThrow(/"id" occurs again/);
    expect(await idsOf(join(records), decoder, { framing: "message" })).toEqual([100]);
  });

  test("even when each is longer than the sample", async () => {
    const log = join(field(2, "a"), Array(300).fill(join(records.map((record) => field(1, record)))));
    for (const by of [decoderOf("Log"), decoderOf("Log", { rows: "records" })]) {
      await expect(batchesOf(join(log, log), by)).rejects.toThrow(/"source" occurs again/);
    }
  });
});

test("input that no framing fits is refused with what is known of it", async () => {
  await expect(rowsOf(join("%FDP-1.7\n", new Uint8Array(50).fill(0xff)), decoder)).rejects.toThrow(/No framing/);
  await expect(rowsOf(Buffer.from("\ufeffCAU=\r\n", "utf16le"), decoder)).rejects.toThrow(/UTF-16/);
  const wrapped = Buffer.from(field(2, "x".repeat(200)))
    .toString("base64")
    .replace(/.{76}/g, "$&\n");
  await expect(rowsOf(join(wrapped), decoder)).rejects.toThrow(/base64 -d/);
});

describe("a wrong message type", () => {
  const bytes = frame("delimited", records);

  test("is refused before any row, with a likelier one", async () => {
    const first = decodeStream(bytes, decoderOf("Other")).next();
    await expect(first).rejects.toThrow(
      /100% of the bytes are unknown to Other.*Likelier: message: "Record".*allowUnknown: true/,
    );
  });

  test("is refused in an endless stream", async () => {
    function* endless() {
      for (;;) yield bytes;
    }
    await expect(batchesOf(endless(), decoderOf("Other"))).rejects.toThrow(/wrong message type/);
  });

  test("goes on with allowUnknown, and the mismatch is counted", async () => {
    const [batch] = await batchesOf(FRAME.delimited(hex("0a 01 61")), decoder, { allowUnknown: true });
    expect([batch.toRows()[0].id, batch.unknownBytes]).toEqual([0, 3]);
  });

  test("names the container of the chosen type", async () => {
    const log = join(
      field(2, "source"),
      records.map((record) => field(1, record)),
    );
    await expect(rowsOf(chunked(log, 999), decoder)).rejects.toThrow(/Likelier: message: "Log", rows: "records"/);
  });

  const schema = Schema.fromProto(`syntax = "proto3";
    message Record { int32 id = 1; string text = 2; Inner inner = 3; }
    message Inner { int32 n = 1; }
    message Log { repeated Record records = 1; }
    message Bundle { repeated Record records = 20; }
    message Pile { repeated Record items = 21; }
    message Shelf { repeated Pile piles = 22; string name = 23; }`);
  const list = (number) => join(records.map((record) => field(number, record)));
  test.each([
    ["keeps rows that it has too", "Bundle", "records", list(1), { message: "Log" }],
    ["names its own list of the same rows", "Pile", "items", list(1), { message: "Log", rows: "records" }],
    [
      "leads down to the rows",
      "Pile",
      "items",
      join(field(23, "a"), field(22, list(21))),
      { message: "Shelf", rows: "piles.items" },
    ],
    ["drops rows that are its records", "Pile", "items", bytes, { message: "Record", rows: false }],
  ])("gives a likelier one that %s", async (_, message, rows, input, options) => {
    const { advice } = await rowsOf(input, compile({ schema, message, rows })).catch((error) => error);
    const { framing, ...advised } = advice.find(({ purpose }) => purpose === "Likelier").options;
    expect(advised).toEqual(options);
  });

  test("is not suspected when one record is bad", async () => {
    const reading = rowsOf(frame("delimited", records.with(3, hex("1a 02 08 80"))), decoder);
    await expect(reading).rejects.toMatchObject({ record: 3, message: expect.not.stringMatching(/Likelier|fits/) });
  });

  test("is told by invalid text where the decoder accepts it", async () => {
    const schema = Schema.fromProto('syntax = "proto2"; message T { optional string s = 1; }');
    const blobs = frame("delimited", [field(1, new Uint8Array(50).fill(0xff))]);
    await expect(rowsOf(blobs, compile({ schema, message: "T" }))).rejects.toThrow(/wrong message type/);
  });

  test.each([
    [1, [expect.stringMatching(/^2% .*Record field 9/)]],
    [20, [expect.stringMatching(/^18% /)]],
    [400, [expect.stringMatching(/^80% /)]],
  ])("%i unknown bytes beside 100 known give %j", async (count, expected) => {
    const warnings = [];
    const record = join(field(2, "x".repeat(98)), field(9, "y".repeat(count)));
    await rowsOf(FRAME.delimited(record), decoder, { onWarning: (message) => warnings.push(message) });
    expect(warnings).toEqual(expected);
  });
});

const corpus = new URL("../../../shared/corpus/", import.meta.url);
test.skipIf(!existsSync(corpus)).each(["with", "without"])("auto is right on the corpus %s a type", async (typed) => {
  const schemas = new Map();
  const found = [];
  const manifest = JSON.parse(readFileSync(new URL("manifest.json", corpus), "utf8"));
  for (const { file, schema, messageType, containerType } of manifest) {
    if (!schemas.has(schema)) schemas.set(schema, Schema.fromDescriptorSet(readFileSync(new URL(schema, corpus))));
    const by = compile({ schema: schemas.get(schema), message: containerType ?? messageType });
    found.push([file, await framingOf(readFileSync(new URL(file, corpus)), typed === "with" ? by : null)]);
  }
  expect(found).toEqual(
    manifest.map(({ file, framing }) => [
      file,
      framing === "text" && typed === "without"
        ? expect.stringContaining("It is text")
        : framing.replace(/field:.*/, "message"),
    ]),
  );
});
