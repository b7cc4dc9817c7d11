import { PassThrough } from "node:stream";
import { constants, gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { convert } from "../../src/node/index.ts";
import { decodeStream } from "../../src/pipeline/decode-stream.ts";
import { folderOf } from "../support/folders.ts";
import { chunked, FRAME, frame, RECORD_FRAMINGS, sampleRecords } from "../support/frames.ts";
import { len as field, hex, join, int as number, u32 } from "../support/wire.ts";
import { batchesOf, decoderOf, idsOf, rowsOf, upTo } from "./decode.ts";

const decoder = decoderOf("Record");
const records = sampleRecords(50);
const delimited = { framing: "delimited" };
const BAD = hex("08 01 1a 02 08 80");

/** What `convert` counts for the same bytes and options. */
function countsOf(bytes, { options: { schema, message, fields, rows } }, { onReject, ...options }) {
  const inputs = `${folderOf({ data: bytes })}/data`;
  return convert({ schema, message, fields, rows, ...options, inputs, output: "/dev/null", allowEmpty: true });
}

describe("sources", () => {
  test.each(RECORD_FRAMINGS)("%s gives the same rows a byte at a time, and gzipped", async (framing) => {
    const bytes = frame(framing, records);
    const rows = decoder.decode(records).toRows();
    expect(await rowsOf(chunked(bytes, 1), decoder, { framing })).toEqual(rows);
    expect(await rowsOf(new Blob([gzipSync(bytes)]).stream(), decoder, { framing })).toEqual(rows);
  });

  test("batches outlive the buffers of a long stream", async () => {
    const bytes = join(Array(700).fill(frame("delimited", records)));
    const texts = decoder
      .decode(records)
      .toRows()
      .map((row) => row.text);
    const rows = await rowsOf(bytes, decoder, delimited);
    expect(rows.length).toBe(35_000);
    expect(rows.every((row, index) => row.id === (index % 50) + 1 && row.text === texts[index % 50])).toBe(true);
  });

  test("an endless source is read only as far as needed, and is cancelled by a break", async () => {
    const chunk = frame("delimited", records);
    let sent = 0;
    let cancelled = false;
    const source = new ReadableStream({
      pull(controller) {
        sent += chunk.length;
        controller.enqueue(chunk);
      },
      cancel() {
        cancelled = true;
      },
    });
    for await (const _ of decodeStream(source, decoder)) break;
    expect(sent).toBeLessThan(2 ** 21);
    expect(cancelled).toBe(true);
  });

  test.each(RECORD_FRAMINGS)("a live %s source gives each row before the next is sent", async (framing) => {
    for (const named of [framing, "auto"]) {
      const pipe = new PassThrough();
      const batches = decodeStream(pipe, decoder, { framing: named });
      for (const [index, record] of records.slice(0, 2).entries()) {
        pipe.write(FRAME[framing](record));
        expect((await batches.next()).value.toRows()).toMatchObject([{ id: index + 1 }]);
      }
      await batches.return();
      expect(pipe.destroyed).toBe(true);
    }
  });

  test("a live gzip source gives the rows that were flushed", async () => {
    const pipe = new PassThrough();
    pipe.write(gzipSync(frame("delimited", records), { finishFlush: constants.Z_SYNC_FLUSH }));
    const batches = decodeStream(pipe, decoder);
    expect((await batches.next()).value.numRows).toBe(50);
    await batches.return();
  });

  test("an abort ends the wait for a silent source", async () => {
    const controller = new AbortController();
    const pipe = new PassThrough();
    const reading = rowsOf(pipe, decoder, { signal: controller.signal });
    const reason = new Error("enough");
    setTimeout(() => controller.abort(reason));
    await expect(reading).rejects.toBe(reason);
    expect(pipe.destroyed).toBe(true);
    await expect(rowsOf(hex("00"), decoder, { signal: controller.signal })).rejects.toBe(reason);
  });

  test.each([
    ["text", {}],
    [null, {}],
    [["text"], {}],
    [hex("00"), { framing: "csv" }],
    [hex("00"), { compression: "rar" }],
    [hex("00"), { batchRows: 0 }],
  ])("a wrong argument is named: %j %j", async (source, options) => {
    await expect(rowsOf(source, decoder, options)).rejects.toMatchObject({ kind: "argument" });
  });
});

describe("batches", () => {
  test("are capped by rows", async () => {
    const batches = await batchesOf(frame("delimited", records), decoder, { batchRows: 20 });
    expect(batches.map((batch) => batch.numRows)).toEqual([20, 20, 10]);
  });

  test("are capped by expanded size, where empty records grow", async () => {
    const batches = await batchesOf(new Uint8Array(60_000), decoder, {
      ...delimited,
      trustLengths: true,
      batchBytes: 50_000,
    });
    expect(batches.length).toBeGreaterThan(4);
    expect(batches.reduce((sum, batch) => sum + batch.numRows, 0)).toBe(60_000);
  });

  test("are capped in bytes, where records are large", async () => {
    const large = FRAME.delimited(field(2, new Uint8Array(2 ** 20).fill(0x61)));
    const batches = await batchesOf(Array(12).fill(large), decoder, { batchBytes: 2 ** 21 });
    expect(Math.max(...batches.map((batch) => batch.numRows))).toBeLessThanOrEqual(3);
    expect(batches.reduce((sum, batch) => sum + batch.column("text").values.length, 0)).toBe(12 * 2 ** 20);
  });

  test("withSource traces each row to its frame, past skipped records", async () => {
    const bytes = frame("u32be", [hex("08 01"), BAD, hex("08 03")]);
    const rows = await rowsOf(bytes, decoderOf("Record", { fields: ["id", "inner"] }), {
      framing: "u32be",
      onError: "skip",
      withSource: true,
      file: "é.bin",
    });
    expect(rows).toEqual([
      { id: 1, inner: null, _file: "é.bin", _record: 0n, _offset: 0n },
      { id: 3, inner: null, _file: "é.bin", _record: 2n, _offset: 16n },
    ]);
  });

  test("a source column may not hide a selected one", async () => {
    const clashing = decoderOf("Record", { fields: ["id as _file"] });
    await expect(rowsOf(hex("00"), clashing, { withSource: true })).rejects.toThrow(/Two columns are named "_file"/);
  });
});

describe("bad records", () => {
  test("the error has the stream's record number and offset, after the rows before it", async () => {
    const good = join(Array(250).fill(frame("delimited", records)));
    let rows = 0;
    const reading = async () => {
      for await (const batch of decodeStream(join(good, FRAME.delimited(BAD)), decoder, { file: "a" }))
        rows += batch.numRows;
    };
    const place = { file: "a", record: 12_500, offset: good.length + 5, path: "inner.x" };
    await expect(reading()).rejects.toMatchObject({ kind: "data", ...place });
    expect(rows).toBe(12_500);
  });

  test("a record does not read the next one's bytes", async () => {
    expect(await idsOf(hex("03 08 80 80 02 08 05"), decoder, { ...delimited, onError: "skip" })).toEqual([5]);
  });

  test.each(RECORD_FRAMINGS)(
    "%s: with half of them bad, the counts add up and each keeps its bytes",
    async (framing) => {
      const bytes = frame(
        framing,
        records.flatMap((record) => [record, BAD]),
      );
      const rejects = [];
      const options = { onError: "skip", batchRows: 7, onReject: (reject) => rejects.push(reject) };
      const batches = await batchesOf(bytes, decoder, options);
      expect(batches.flatMap((batch) => batch.toRows().map((row) => row.id))).toEqual(upTo(50));
      expect(batches.flatMap((batch) => batch.errors.map((error) => error.record))).toEqual(
        upTo(50).map((n) => 2 * n - 1),
      );
      expect(rejects.map((reject) => reject.bytes)).toEqual(Array(50).fill(BAD));
      expect(await countsOf(bytes, decoder, options)).toMatchObject({
        records: 100,
        decoded: 50,
        rejected: 50,
        tombstones: 0,
      });
    },
  );

  test("a bad record on a line is placed by its line", async () => {
    await expect(rowsOf(join("0801\n\n0880\n"), decoder, { framing: "hex" })).rejects.toMatchObject({
      line: 3,
      record: 1,
      offset: 6,
    });
  });
});

describe("text format", () => {
  test("is one message", async () => {
    const text = join("\ufeff# 注文\r\nid: 5\r\ninner { x: 7 }\r\n");
    expect(await rowsOf(chunked(text, 3), decoder)).toEqual([{ id: 5, text: "", inner: { x: 7 } }]);
  });

  test("a fault has its file and line, or is skipped", async () => {
    const text = join("id: 5\nnope: 1\n");
    await expect(rowsOf(text, decoder, { file: "a" })).rejects.toMatchObject({ file: "a", line: 2, kind: "data" });
    expect(await countsOf(text, decoder, { onError: "skip" })).toMatchObject({ records: 1, rejected: 1 });
  });
});

describe("Confluent headers", () => {
  const options = { framing: "u32be", confluent: true };
  const kafka = (...values) => join(values.map((value) => (value === null ? u32(-1) : FRAME.u32be(hex(value)))));

  test("indexes are zigzag, with a shortcut for the first type", async () => {
    const first = kafka("00 00000007 00 0805", "00 00010000 02 00 0806");
    expect(await rowsOf(first, decoder, { ...options, schemaId: "any" })).toMatchObject([
      { id: 5, _schema_id: 7 },
      { id: 6, _schema_id: 65_536 },
    ]);
    expect(await rowsOf(kafka("00 00000007 02 02 0805"), decoderOf("Inner"), options)).toEqual([
      { x: 5, _schema_id: 7 },
    ]);
  });

  test("a nested type is found whether or not map entries are counted", async () => {
    const bytes = kafka("00 00000007 04 08 02 0805", "00 00000007 04 08 00 0806");
    expect(await idsOf(bytes, decoderOf("Outer.Nested"), options)).toEqual([5, 6]);
  });

  test.each([
    ["00 00000007 02 02 0805", /names message \[1\], which is Inner; Record is \[0\]/],
    ["00 00000007 01 0805", /does not start with a Confluent header/],
    ["08 05", /does not start with a Confluent header.*no option confluent/],
    ["00 000000", /ends inside/],
  ])("%s is refused", async (value, reason) => {
    await expect(rowsOf(kafka(value), decoder, options)).rejects.toThrow(reason);
  });

  test("tombstones give no row, and are counted", async () => {
    const bytes = kafka(null, "00 00000007 00 0805", "", "00 00000008 00", null);
    expect(await rowsOf(bytes, decoder, { confluent: true, schemaId: [7, 8], withSource: true })).toMatchObject([
      { id: 5, _schema_id: 7, _record: 1n },
      { id: 0, _schema_id: 8, _record: 3n },
    ]);
    expect(await countsOf(bytes, decoder, { ...options, schemaId: "any" })).toMatchObject({
      records: 5,
      decoded: 2,
      tombstones: 3,
    });
    expect(await countsOf(kafka(null), decoder, options)).toMatchObject({ records: 1, tombstones: 1 });
  });

  test("a forgotten option is pointed out", async () => {
    await expect(rowsOf(kafka("00 00000007 00 0805"), decoder, { framing: "u32be" })).rejects.toThrow(
      /confluent: true/,
    );
  });
});

describe("one message, by elements", () => {
  const plain = decoderOf("Log", { rows: "records", fields: ["id", "inner", "_index"] });
  const withSource = decoderOf("Log", { rows: "records", fields: ["id", "/source as source", "/head.x as x"] });
  const elements = records.map((record) => field(1, record));
  const message = { framing: "message" };

  test("a parent's field may stand after its children", async () => {
    const rows = await rowsOf(chunked(hex("0a 02 08 01 0a 02 08 02 12 01 61"), 1), withSource);
    expect(rows).toEqual([
      { id: 1, source: "a", x: null },
      { id: 2, source: "a", x: null },
    ]);
  });

  test("the last value of a parent's field reaches every block, with or without a first pass", async () => {
    const bytes = join(field(2, "first"), Array(300).fill(join(elements)), field(2, "last"));
    for (const source of [bytes, chunked(bytes, 70_000)]) {
      const rows = await rowsOf(source, withSource, message);
      expect([rows.length, ...new Set(rows.map((row) => row.source))]).toEqual([15_000, "last"]);
    }
  });

  test("a bad or cut element loses only itself, and indexes stay true", async () => {
    const bytes = join(elements.with(3, field(1, BAD)).with(9, join(hex("0f"), elements[9].subarray(1)))).subarray(
      0,
      -2,
    );
    const rows = await rowsOf(bytes, plain, { onError: "skip", batchRows: 8 });
    expect(rows.map((row) => row.id)).toEqual(upTo(49).filter((id) => id !== 4 && id !== 10));
    expect(rows.every((row) => Number(row._index) === row.id - 1)).toBe(true);
    await expect(rowsOf(bytes, plain, message)).rejects.toMatchObject({ record: 3, path: "records.inner.x" });
  });

  test("a bad parent field is not blamed on an element", async () => {
    const reading = rowsOf(join(elements, field(4, hex("08 80"))), withSource, { ...message, onError: "skip" });
    await expect(reading).rejects.toMatchObject({ path: "head.x", message: expect.not.stringContaining("record 0") });
  });

  test("unknown top-level fields are counted", async () => {
    const bytes = join(number(9, 1), elements, number(10, 1), field(3, "known"));
    expect(await countsOf(bytes, plain, message)).toMatchObject({ rows: 50, bytes: bytes.length, unknownBytes: 4 });
  });
});
