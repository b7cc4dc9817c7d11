import { readdirSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { tableFromIPC, tableToIPC } from "@uwdata/flechette";
import { Table, writeParquet } from "parquet-wasm";
import { describe, expect, test } from "vitest";
import { convert } from "../../src/node/index.ts";
import { BAD_RECORD, encode, parseLines, readLines, workspace } from "../node/fixtures.ts";
import { runCommand } from "../support/command.ts";
import { range, times } from "../support/lists.ts";
import { int, join, len } from "../support/wire.ts";
import { arrowOf, batchRows, converted, csvOf, event } from "./fixtures.ts";

const column = "payload";
const RECORDS = [1, 2, 3].map((id) => event(id));
const base64 = (record) => Buffer.from(record).toString("base64");
const hex = (record) => Buffer.from(record).toString("hex");
const parquetOf = (records) =>
  writeParquet(Table.fromIPCStream(tableToIPC(tableFromIPC(arrowOf(records)), { format: "stream" })));
const jsonlOf = (records) =>
  records.map((record, row) => `${JSON.stringify({ key: `k${row}`, payload: record && base64(record) })}\n`).join("");

const FORMATS = {
  "an Arrow file": arrowOf,
  "a Parquet file": parquetOf,
  "a CSV file": (records) => csvOf(records.map((record) => (record ? base64(record) : ""))),
  "a JSONL file": jsonlOf,
};

describe.each(Object.entries(FORMATS))("%s", (name, write) => {
  test("gives its records after its other columns, compressed or not", async () => {
    for (const data of [write(RECORDS), gzipSync(write(RECORDS))]) {
      const { rows } = await converted(data, { column });
      expect(rows).toMatchObject([1, 2, 3].map((id) => ({ key: `k${id - 1}`, id, text: `e${id}` })));
      expect(Object.keys(rows[0])[0]).toBe("key");
    }
  });

  test("a null keeps its row", async () => {
    const rows = await batchRows(write([null, event(2), null]), { column, fields: ["@key", "id"] });
    expect(rows).toEqual([
      { key: "k0", id: null },
      { key: "k1", id: 2 },
      { key: "k2", id: null },
    ]);
  });

  test("a pipe loses nothing to the look at its columns", () => {
    const { event: type } = workspace();
    const input = write(range(1, 30_001).map((id) => event(id)));
    for (const more of [[], ["--prune"]]) {
      const flags = ["-s", type.schema, "-m", "Event", "--column", column, "-f", "@key", "-f", "id", ...more];
      const { stdout } = runCommand(["convert", "-", ...flags], { input, maxBuffer: 2 ** 26 });
      expect(stdout).toBe(times(30_000, (row) => `{"key":"k${row}","id":${row + 1}}\n`).join(""));
    }
  });

  test("with no column named, the error names the likely one", async () => {
    const error = await converted(write(RECORDS)).catch((error) => error);
    expect(error.reason).toBe(`It is a table: ${name}.`);
    expect(error.advice.map(({ options }) => options)).toEqual([{ column }]);
  });

  test("a wrong name lists the columns", async () => {
    await expect(converted(write(RECORDS), { column: "paylod" })).rejects.toThrow(/no column "paylod".*key, payload/);
  });

  test("inspect, stats and head read it with no schema", () => {
    const { at } = workspace({ data: write(RECORDS) });
    const run = (command) => runCommand([command, at("data"), "--column", column]).stdout;
    expect(run("inspect")).toContain(`3 records · the column payload of ${name}`);
    expect(run("stats")).toContain("3 records");
    expect(run("head")).toMatch(/k2 .* 3 .* e3/);
  });
});

describe("the spelling of a text column", () => {
  const long = [1, 2, 3].map((id) => event(id, 200));
  test.each(
    Object.entries({
      "URL-safe base64": (record) => record.toString("base64url"),
      "wrapped base64": (record) => `"${base64(record).replace(/.{76}/g, "$&\n")}"`,
      hex,
      PostgreSQL: (record) => `\\x${hex(record)}`,
      "PostgreSQL's COPY": (record) => `\\\\x${hex(record)}`,
      MySQL: (record) => `0x${hex(record).toUpperCase()}`,
      SQLite: (record) => `X'${hex(record).toUpperCase()}'`,
    }),
  )("%s", async (_, spell) => {
    const { rows } = await converted(csvOf(long.map(spell)), { column });
    expect(rows.map(({ text }) => text)).toEqual([1, 2, 3].map((id) => `e${id}${"x".repeat(200)}`));
  });

  test("is chosen once, and a cell in another is a reject with its line", async () => {
    const cells = [hex(event(1)), hex(event(2)), base64(event(3)), hex(event(4))];
    const { ids, rejects } = await converted(csvOf(cells), { column, onError: "skip" });
    expect(ids).toEqual([1, 2, 4]);
    expect(rejects).toMatchObject([{ record: 2, line: 4, bytes: base64(cells[2]) }]);
  });

  test("is chosen after any number of nulls", async () => {
    const cells = [...times(300_000, () => ""), hex(event(7))];
    expect((await converted(csvOf(cells), { column, where: "id = 7" })).rows).toMatchObject([{ key: "k300000" }]);
  });

  test("is asked for where both give messages", async () => {
    // In hex it is field 1, empty. In base64 it is D0 0D 34: field 218, with 52.
    const { at } = workspace({
      "p.proto": 'syntax = "proto2"; message P { optional string a = 1; optional int32 b = 218; }',
    });
    const read = (framing) => converted(csvOf(["0A00"]), { schema: at("p.proto"), column, framing, fields: ["*"] });
    await expect(read("auto")).rejects.toThrow(/both in hex and in base64/);
    expect([(await read("hex")).rows, (await read("base64")).rows]).toEqual([[{ a: "" }], [{ b: 52 }]]);
  });

  test("plain text is neither", async () => {
    await expect(converted(csvOf(["a word!", "more words?"]), { column })).rejects.toThrow(/neither base64 nor hex/);
  });

  test("a CSV file may have no other column", async () => {
    const text = `payload\n${range(1, 50)
      .map((id) => hex(event(id)))
      .join("\n")}\n`;
    expect((await converted(text, { column })).ids).toEqual(range(1, 50));
    expect((await converted(text).catch((error) => error)).advice[0].options).toEqual({ column });
  });
});

describe("carried columns", () => {
  const count = 60_000;
  const isBad = (row) => row % 9973 === 5;
  const large = arrowOf(times(count, (row) => (isBad(row) ? BAD_RECORD : row % 7 === 0 ? null : event(row, 100))));
  const sound = range(0, count).filter((row) => !isBad(row));
  const expected = (row) => ({ key: `k${row}`, n: row, ...(row % 7 === 0 ? {} : { id: row }) });
  const options = { column, fields: ["@*", "id"], onError: "skip" };

  test("stay with their records past rejects", async () => {
    const { rows, rejects, summary } = await converted(large, options);
    expect(rows).toEqual(sound.map(expected));
    expect(rejects.map(({ record }) => record)).toEqual(range(0, count).filter(isBad));
    expect(summary.records).toBe(count);
  });

  test.each([
    [[], sound],
    [["--where", "@n >= 41000 and id < 41100"], sound.filter((row) => row >= 41_000 && row < 41_100 && row % 7)],
    [["-n", "45000"], sound.slice(0, 45_000)],
  ])("on threads: %j", (flags, kept) => {
    const { at, event } = workspace({ data: large });
    const fixed = ["-s", event.schema, "-m", "Event", "--column", column, "-f", "@*", "-f", "id", "--on-error", "skip"];
    const { stdout } = runCommand(["convert", at("data"), ...fixed, "--threads", "3", ...flags], {
      maxBuffer: 2 ** 26,
    });
    expect(parseLines(stdout)).toEqual(kept.map(expected));
  });

  test("shards have each row once", async () => {
    const shards = [];
    for (const shard of ["0/3", "1/3", "2/3"]) shards.push(...(await converted(large, { ...options, shard })).rows);
    expect(shards).toEqual(sound.map(expected));
  });

  test("a dataset goes on where it stopped, even with parts of another size", async () => {
    const { at, event } = workspace({ data: large });
    const job = { ...event, ...options, inputs: at("data"), output: `${at("out")}/`, to: "jsonl", withSource: true };
    const controller = new AbortController();
    const onProgress = ({ rows }) => rows > count / 2 && controller.abort();
    await expect(convert({ ...job, partSize: 1, signal: controller.signal, onProgress })).rejects.toThrow();
    expect(readdirSync(at("out")).filter((name) => name.endsWith(".jsonl")).length).toBeGreaterThan(0);
    const { outputs, records } = await convert({ ...job, partSize: 2 });
    const rows = outputs.flatMap(readLines);
    expect(rows.map(({ key, n, id, _record }) => [key, n, id, _record])).toEqual(
      sound.map((row) => [`k${row}`, row, expected(row).id, String(row)]),
    );
    expect(records).toBe(count);
    await expect(convert({ ...job, column: "key" })).rejects.toThrow(/differs in: column/);
  });

  test("are repeated in the rows of a list, of which a null has none", async () => {
    const logs = [[1, 2], null, [3]].map((ids) => ids && encode("Log", { events: ids.map((id) => ({ id })) }));
    const rows = await batchRows(arrowOf(logs), { column, message: "Log", rows: "events", fields: ["@n", "id"] });
    expect(rows).toEqual([
      { n: 0, id: 1 },
      { n: 0, id: 2 },
      { n: 2, id: 3 },
    ]);
  });

  test("are kept by pruning", async () => {
    expect(Object.keys((await batchRows(arrowOf(RECORDS), { column, prune: true }))[0])).toEqual([
      "key",
      "n",
      "id",
      "text",
    ]);
  });

  test("a null has no Confluent header, and an empty value is a tombstone", async () => {
    const table = arrowOf([join([0, 0, 0, 0, 9, 0], event(1)), null, new Uint8Array(0)]);
    expect(await batchRows(table, { column, confluent: true, fields: ["@n", "id"] })).toEqual([
      { n: 0, id: 1, _schema_id: 9 },
      { n: 1, id: null, _schema_id: null },
    ]);
    const { advice } = await converted(table, { column }).catch((error) => error);
    expect(advice.map(({ options }) => options)).toEqual([{ confluent: true }]);
  });

  test("come before the features of tf.Examples", async () => {
    const example = (value) => len(1, len(1, len(1, [0x61]), len(2, len(3, int(1, value)))));
    const { rows } = await converted(arrowOf([example(5), null]), { column, schema: undefined, scalars: true });
    expect(rows).toEqual([
      { key: "k0", n: 0, a: "5" },
      { key: "k1", n: 1 },
    ]);
  });

  test("must be the same in every input, as far as they are selected", async () => {
    const files = {
      a: arrowOf(RECORDS),
      b: FORMATS["a CSV file"](RECORDS),
      c: arrowOf(RECORDS, { more: { extra: [1, 2, 3] } }),
    };
    await expect(converted({ a: files.a, b: files.b }, { column, fields: ["@n"] })).rejects.toThrow(
      /b: It has no column "n"/,
    );
    await expect(converted({ a: files.a, c: files.c }, { column })).rejects.toThrow(/c: It has a column "extra"/);
    expect((await converted(files, { column, fields: ["@key", "id"] })).ids).toEqual([1, 2, 3, 1, 2, 3, 1, 2, 3]);
  });
});

test("records may be compressed, or start with a header", async () => {
  expect((await converted(arrowOf(RECORDS.map((record) => gzipSync(record))), { column })).ids).toEqual([1, 2, 3]);
  const headed = [join([9, 9, 9], event(1)), null, join([9, 9, 9], event(3))];
  for (const write of Object.values(FORMATS)) {
    expect((await converted(write(headed), { column, skipBytes: 3 })).ids).toEqual([1, undefined, 3]);
  }
  const late = arrowOf([...times(400_000, () => null), headed[0]]);
  expect((await converted(late, { column, skipBytes: 3, where: "id = 1" })).ids).toEqual([1]);
});

test("records of another type are refused before any row", async () => {
  const others = times(50, (row) => encode("Other", { a: row + 0.5, b: 1 }));
  await expect(converted(arrowOf(others), { column })).rejects.toThrow(/wrong message type.*"Other"/);
});

test("an empty file has no rows, and leaves the columns to the next", async () => {
  const { rows } = await converted({ a: "", b: jsonlOf([event(1), null]), c: "" }, { column, fields: ["@*", "id"] });
  expect(rows).toEqual([{ key: "k0", id: 1 }, { key: "k1" }]);
});

test("a column of numbers holds no records", async () => {
  await expect(converted(arrowOf(RECORDS), { column: "n" })).rejects.toThrow(/"n" holds int32 values/);
});

test("an input that is no table is one reject among several", async () => {
  const files = { a: Buffer.from([0, 1, 2, 3]), b: arrowOf(RECORDS) };
  const { rows, summary } = await converted(files, { column, onError: "skip" });
  expect(rows.map(({ key }) => key)).toEqual(["k0", "k1", "k2"]);
  expect(summary.rejectedFiles).toBe(1);
});
