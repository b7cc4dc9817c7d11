// Each runs in the browser and gives back what it saw, for library.test.ts to judge.
import { compile, decodeStream, Schema, WirecolError } from "wirecol";
import { toArrow, toIPC } from "wirecol/arrow";
import { toParquet } from "wirecol/parquet";
import { decodeProto, encodeProto, parseExample } from "wirecol/tensor";
import { FieldCursor } from "wirecol/wire";

const decoderOf = (proto, message = "Event") => compile({ schema: Schema.fromProto(proto), message });

export function evaluate() {
  try {
    return new Function("return 'allowed'")();
  } catch (error) {
    return error.name;
  }
}

export function cursor(bytes) {
  return Array.from(new FieldCursor(bytes), (field) => [field.id, field.wireType]);
}

export function decode({ proto, records }) {
  return decoderOf(proto).decode(records);
}

export function fromDescriptorSet({ set, records }) {
  return compile({ schema: Schema.fromDescriptorSet(set), message: "Event" }).decode(records);
}

export function fault(input) {
  try {
    decode(input);
  } catch (error) {
    return { isOurs: error instanceof WirecolError, kind: error.kind, ...error.place };
  }
}

export async function stream({ proto, url, options, afterFirst }) {
  const rows = [];
  for await (const batch of decodeStream((await fetch(url)).body, decoderOf(proto), options)) {
    if (afterFirst && rows.length === 0) await fetch(afterFirst);
    for (const row of batch.toRows()) rows.push(row);
  }
  return JSON.stringify(rows, (_, value) => (typeof value === "bigint" ? `${value}n` : value));
}

/** Decodes one record at a time, and counts the modules that each made the browser compile. */
export function lazy({ proto, records }) {
  const { Module } = WebAssembly;
  let modules = 0;
  WebAssembly.Module = function Counted(bytes) {
    modules++;
    return new Module(bytes);
  };
  const decoder = decoderOf(proto);
  const seen = records.map((record) => {
    modules = 0;
    const [row] = decoder.decode([record]).toRows();
    return { row, modules };
  });
  WebAssembly.Module = Module;
  return seen;
}

export function tensors({ proto, records }) {
  const selection = { descriptorSource: Schema.fromProto(proto), messageType: "Event", fieldNames: ["id", "scores"] };
  const decoded = decodeProto({ ...selection, bytes: records, outputTypes: ["int64", "float32"] });
  return { ...decoded, again: encodeProto({ ...selection, ...decoded }).bytes };
}

export function example(record) {
  return parseExample({ bytes: [record], features: { ids: { dtype: "int64", shape: [2] } } }).ids.data;
}

export async function files({ wasm, ...input }) {
  const batch = decode(input);
  return { table: toArrow(batch).toArray(), ipc: toIPC(batch), parquet: await toParquet(batch, { wasm }) };
}
