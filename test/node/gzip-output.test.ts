import { readdirSync, readFileSync } from "node:fs";
import { gunzipSync, inflateRawSync } from "node:zlib";
import { expect, test } from "vitest";
// Workers run the built files.
import { convert } from "../../dist/node/index.js";
import { GzipSink } from "../../src/node/output/gzip-sink.ts";
import { range } from "../support/lists.ts";
import { events, workspace } from "./fixtures.ts";

const data = events(range(0, 6000), 1000);

test.each(["jsonl", "csv"])("%s is gzipped by its name, to the same bytes on any number of threads", async (format) => {
  const { at, event } = workspace({ data });
  const write = async (name, threads) => {
    const summary = await convert({ ...event, inputs: at("data"), output: at(name), threads });
    const bytes = readFileSync(at(name));
    expect(summary).toMatchObject({ format, rows: 6000, outputBytes: bytes.length });
    return bytes;
  };
  const plain = await write(`out.${format}`, 1);
  const gzipped = await write(`one.${format}.gz`, 1);
  expect(plain.length).toBeGreaterThan(4 * 2 ** 20);
  expect(gunzipSync(gzipped).equals(plain)).toBe(true);
  // It is one member.
  expect(inflateRawSync(gzipped.subarray(10)).length).toBe(plain.length);
  expect((await write(`three.${format}.GZ`, 3)).equals(gzipped)).toBe(true);
});

test("a named format is gzipped too, and so is a table with no rows", async () => {
  const { at, event } = workspace({ data: events([1, 2]) });
  const job = { ...event, inputs: at("data"), framing: "delimited", fields: ["id"] };
  await convert({ ...job, output: at("a.gz"), to: "csv" });
  expect(`${gunzipSync(readFileSync(at("a.gz")))}`).toMatch(/^id\r?\n1\r?\n2\r?\n$/);
  await convert({ ...job, output: at("b.jsonl.gz"), schemaOnly: true });
  expect(gunzipSync(readFileSync(at("b.jsonl.gz")))).toHaveLength(0);
});

test("a job that fails leaves the earlier file, and no other", async () => {
  const { at, folder, event } = workspace({ data: data.subarray(0, -5), "out.jsonl.gz": "earlier" });
  await expect(convert({ ...event, inputs: at("data"), output: at("out.jsonl.gz") })).rejects.toMatchObject({
    kind: "data",
  });
  expect(readFileSync(at("out.jsonl.gz"), "utf8")).toBe("earlier");
  expect(readdirSync(folder).sort()).toEqual(["data", "event.proto", "out.jsonl.gz"]);
});

test("text that ends exactly with a slice is whole", async () => {
  const stored = [];
  const sink = new GzipSink({ write: (chunks) => void stored.push(...chunks), close() {} }, 2);
  const text = data.subarray(0, 2 ** 21);
  await sink.write([text]);
  await sink.close();
  expect(gunzipSync(Buffer.concat(stored)).equals(text)).toBe(true);
});
