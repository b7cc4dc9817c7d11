import { McapWriter, TempBuffer } from "@mcap/core";
import { binary, int32, tableFromArrays, tableToIPC, utf8 } from "@uwdata/flechette";
import { Schema } from "../../src/index.ts";
import { convert, readBatches } from "../../src/node/index.ts";
import { encode, PROTO, readLines, rowsOf, workspace } from "../node/fixtures.ts";
import { zstdFrame } from "../support/frames.ts";

export const event = (id, padding = 0) => encode("Event", { id, text: `e${id}${"x".repeat(padding)}` });

/** An Arrow file, written by Flechette, with these payloads between a `key` and a number `n`. */
export function arrowOf(payloads, { maxBatchRows = 1000, more = {} } = {}) {
  const columns = {
    key: payloads.map((_, row) => `k${row}`),
    payload: payloads,
    n: payloads.map((_, row) => row),
    ...more,
  };
  const types = { key: utf8(), payload: binary(), n: int32() };
  return tableToIPC(tableFromArrays(columns, { types, maxBatchRows }), { format: "file" });
}

export const csvOf = (cells) => `key,payload\n${cells.map((cell, row) => `k${row},${cell}\n`).join("")}`;

export const ZSTD = (data) => ({ compression: "zstd", compressedData: zstdFrame(data) });
const DESCRIPTOR_SET = Schema.fromProto(PROTO).toDescriptorSet();

/** An MCAP file, written by its own library. Each message is `{ topic, type, encoding, data, logTime, publishTime }`. */
export async function mcapOf(messages, { attachment, ...options } = {}) {
  const writable = new TempBuffer();
  const writer = new McapWriter({ writable, ...options });
  await writer.start({ profile: "", library: "test" });
  if (attachment)
    await writer.addAttachment({ name: "a", mediaType: "", logTime: 0n, createTime: 0n, data: attachment });
  const channels = new Map();
  for (const [sequence, message] of messages.entries()) {
    const {
      topic = "/events",
      type = "Event",
      encoding = "protobuf",
      data,
      logTime = 0n,
      publishTime = logTime,
    } = message;
    if (!channels.has(topic)) {
      const schemaId = await writer.registerSchema({ name: type, encoding, data: DESCRIPTOR_SET });
      channels.set(
        topic,
        await writer.registerChannel({ schemaId, topic, messageEncoding: encoding, metadata: new Map() }),
      );
    }
    await writer.addMessage({ channelId: channels.get(topic), sequence, logTime, publishTime, data });
  }
  await writer.end();
  return Buffer.from(writable.get());
}

/** Converts one input, or several by name, to JSONL. Without a schema only if `options` say `schema: undefined`. */
export async function converted(input, options = {}) {
  const files = typeof input === "string" || input instanceof Uint8Array ? { data: input } : input;
  const { at, event } = workspace(files);
  const rejects = options.onError === "skip" ? at("rejects.jsonl") : undefined;
  const type = "schema" in options ? {} : event;
  const output = at("out.jsonl");
  const summary = await convert({ ...type, inputs: Object.keys(files).map(at), output, rejects, ...options });
  const rows = readLines(output);
  return { summary, rows, ids: rows.map(({ id }) => id), rejects: rejects && readLines(rejects) };
}

export function batchRows(data, options = {}) {
  const { at, event } = workspace({ data });
  return rowsOf(readBatches(at("data"), { ...event, ...options }));
}
