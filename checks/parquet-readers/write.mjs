// Usage: node write.mjs <wirecol's folder> <output> <codec>, with lists of base64 records as JSON on standard input.
// Each list becomes a row group.
import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";

const [build, output, codec] = process.argv.slice(2);
const load = (file) => import(pathToFileURL(resolve(build, "dist", file)).href);
const { compile, Schema } = await load("index.js");
const { toParquet } = await load("formats/parquet/index.js");

const schema = Schema.fromProto(readFileSync(new URL("row.proto", import.meta.url), "utf8"));
const decoder = compile({ schema, message: "Row" });
const groups = JSON.parse(readFileSync(0, "utf8"));
const batches = groups.map((records) => decoder.decode(records.map((record) => Buffer.from(record, "base64"))));
writeFileSync(output, await toParquet(batches, { codec }));
