// A user's program, which needs nothing of Node's. Each @ts-expect-error fails if a type has decayed to `any`.
import { type Batch, compile, decodeStream, type Framing, type Row, Schema, WirecolError } from "wirecol";
import { toArrow, toIPC } from "wirecol/arrow";
import { toParquet } from "wirecol/parquet";
import { decodeProto, type Tensor } from "wirecol/tensor";
import { FieldCursor, Status } from "wirecol/wire";

const schema = Schema.fromProto('syntax = "proto3"; message Point { int32 x = 1; }');
const record = Uint8Array.of(8, 3);
const decoder = compile({ schema, message: "Point" });
const batch: Batch = decoder.decode([record]);

const framing: Framing = "delimited";
const streamed: Row[] = [];
for await (const part of decodeStream(new Blob([Uint8Array.of(2), record]).stream(), decoder, { framing }))
  streamed.push(...part.toRows());

const cursor = new FieldCursor(record);
const selection = { descriptorSource: schema, messageType: "Point", fieldNames: ["x"] };
const tensor: Tensor<"int32"> = decodeProto({ ...selection, bytes: [record], outputTypes: ["int32"] }).values[0];

let kind: string | undefined;
try {
  decoder.decode([Uint8Array.of(8)]);
} catch (error) {
  if (error instanceof WirecolError) kind = error.kind;
}

console.log(
  JSON.stringify({
    rows: batch.toRows(),
    streamed,
    kind,
    cursor: cursor.parseField() === Status.OK && cursor.integer32,
    tensor: [...tensor.data],
    arrow: toArrow(batch).toArray(),
    ipc: String.fromCharCode(...toIPC(batch, { format: "file" }).subarray(0, 6)),
    parquet: String.fromCharCode(...(await toParquet(batch)).subarray(0, 4)),
  }),
);

export function mistakes(): void {
  // @ts-expect-error
  compile({ schema, message: "Point", onError: "ignore" });
  // @ts-expect-error
  decoder.message.typeName satisfies number;
  // @ts-expect-error
  cursor.integer64 satisfies number;
  // @ts-expect-error
  tensor.data satisfies Float32Array;
  // @ts-expect-error
  toArrow(batch).numRows satisfies string;
  // @ts-expect-error
  toParquet(batch, { timestamps: "ms" });
}
