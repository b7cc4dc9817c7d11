/**
 * Answers the conformance runner. A binary or text payload is decoded to columns, and the answer is written from those columns
 * alone. Where the runner wants JSON or text, protobuf-es prints what was written.
 */
import { readFileSync, readSync, writeSync } from "node:fs";
import { join } from "node:path";
import { create, fromBinary, toBinary, toJsonString } from "@bufbuild/protobuf";
import { toText } from "@bufbuild/protobuf/txtpb";
import { WirecolError } from "../../src/errors.ts";
import { textToBinary } from "../../src/reflect/text-format.ts";
import { modelOf } from "../../src/schema/model.ts";
import { Schema } from "../../src/schema/schema.ts";
import { Rewriter } from "./rewriter.ts";

interface Request {
  readonly payload: { readonly case: string; readonly value: Uint8Array | string };
  readonly requestedOutputFormat: number;
  readonly messageType: string;
}

type Result = { case: "protobufPayload"; value: Uint8Array } | { case: string; value: string };

const FORMAT = { PROTOBUF: 1, JSON: 2, TEXT_FORMAT: 4 };
const FILES = [
  "conformance/conformance.proto",
  ...["proto2", "proto3", "proto2_editions", "proto3_editions", "edition2023", "edition_unstable"].map(
    (name) => `google/protobuf/test_messages_${name}.proto`,
  ),
];

const schema = Schema.fromProto(
  Object.fromEntries(FILES.map((name) => [name, readFileSync(join(process.argv[2], name), "utf8")])),
);
const rewriter = new Rewriter(schema);

function answer({ payload, requestedOutputFormat: format, messageType }: Request): Result {
  if (messageType === "conformance.FailureSet") return { case: "protobufPayload", value: new Uint8Array() };
  if (!["protobufPayload", "textPayload"].includes(payload.case))
    return { case: "skipped", value: "JSON is no input." };
  const desc = schema.message(messageType);
  let bytes: Uint8Array;
  try {
    const { value } = payload;
    bytes = rewriter.rewrite(
      messageType,
      typeof value === "string" ? textToBinary(modelOf(schema, desc), Buffer.from(value)) : value,
    );
  } catch (error) {
    const isBadData = error instanceof WirecolError && error.kind === "data";
    return { case: isBadData ? "parseError" : "runtimeError", value: String(error) };
  }
  if (format === FORMAT.PROTOBUF) return { case: "protobufPayload", value: bytes };
  const { registry } = schema;
  try {
    const message = fromBinary(desc, bytes);
    return format === FORMAT.JSON
      ? { case: "jsonPayload", value: toJsonString(desc, message, { registry }) }
      : { case: "textPayload", value: toText(desc, message, { registry }) };
  } catch (error) {
    return { case: "serializeError", value: String(error) };
  }
}

/** `null` once the runner has closed the pipe. */
function read(length: number): Buffer | null {
  const bytes = Buffer.alloc(length);
  for (let at = 0; at < length; ) {
    const count = readSync(0, bytes, at, length - at, null);
    if (count === 0) return null;
    at += count;
  }
  return bytes;
}

const [requestType, responseType] = ["Request", "Response"].map((name) =>
  schema.message(`conformance.Conformance${name}`),
);
for (let prefix = read(4); prefix; prefix = read(4)) {
  const request = fromBinary(requestType, read(prefix.readUInt32LE()) as Buffer) as unknown as Request;
  const response = toBinary(responseType, create(responseType, { result: answer(request) }));
  prefix.writeUInt32LE(response.length);
  const frame = Buffer.concat([prefix, response]);
  for (let at = 0; at < frame.length; ) at += writeSync(1, frame, at);
}
