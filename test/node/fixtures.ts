import { readFileSync } from "node:fs";
import { join } from "node:path";
import protobuf from "protobufjs";
import { folderOf } from "../support/folders.ts";
import { delimited } from "../support/wire.ts";

export const PROTO = `
syntax = "proto3";
message Event { int32 id = 1; string text = 2; Detail detail = 3; repeated int32 tags = 4; optional bool flag = 5; }
message Detail { int32 rare = 1; int32 never = 2; }
message Log { repeated Event events = 1; string source = 2; }
message Other { double a = 11; double b = 12; }
`;

// protobuf.js writes the records, so that nothing of ours is on both sides of a test.
const { root } = protobuf.parse(PROTO);
export const encode = (type, value) => Buffer.from(root.lookupType(type).encode(value).finish());

/** Delimited events with these ids. A negative one stands for a record that is cut off inside a field. */
export function events(ids, padding = 0) {
  const text = "x".repeat(padding);
  return Buffer.concat(
    ids.map((id) => delimited(id < 0 ? BAD_RECORD : encode("Event", { id, text: `e${id}${text}` }))),
  );
}

export const BAD_RECORD = Buffer.from("08011205", "hex");

/** A folder that lasts for one test, with the schema in it. */
export function workspace(files = {}) {
  const folder = folderOf({ "event.proto": PROTO, ...files });
  const at = (name) => join(folder, name);
  return { folder, at, event: { schema: at("event.proto"), message: "Event" } };
}

export const parseLines = (text) =>
  String(text)
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
export const readLines = (path) => parseLines(readFileSync(path));
export const idsIn = (paths) => [paths].flat().flatMap((path) => readLines(path).map(({ id }) => id));

export async function rowsOf(batches) {
  const rows = [];
  for await (const batch of batches) for (const row of batch.toRows()) rows.push(row);
  return rows;
}
