/**
 * Answers the conformance runner. A binary, text or JSON payload is decoded to columns, and the answer is written from those columns
 * alone. Where the runner wants JSON or text, protobuf-es prints what was written.
 */
import { readFileSync, readSync, writeSync } from "node:fs";
import { join } from "node:path";
import { create, fromBinary, toBinary, toJsonString } from "@bufbuild/protobuf";
import { toText } from "@bufbuild/protobuf/txtpb";
import { JsonParser } from "../../src/containers/json-parser.ts";
import { WirecolError } from "../../src/errors.ts";
import { textToBinary } from "../../src/reflect/text-format.ts";
import { type DeclaredMessage, modelOf } from "../../src/schema/model.ts";
import { Schema } from "../../src/schema/schema.ts";
import { END, JsonFault, JsonScanner } from "../../src/tables/json-scanner.ts";
import { WireWriter } from "../../src/wire/writer.ts";
import { Rewriter } from "./rewriter.ts";

interface Request {
  readonly payload: { readonly case: string; readonly value: Uint8Array | string };
  readonly requestedOutputFormat: number;
  readonly messageType: string;
  readonly testCategory: number;
}

type Result = { case: "protobufPayload"; value: Uint8Array } | { case: string; value: string };

const FORMAT = { PROTOBUF: 1, JSON: 2, TEXT_FORMAT: 4 };
const JSON_IGNORE_UNKNOWN = 3;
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

/** The runner wants exactly one value, where a file may hold several. */
function jsonToBinary(model: DeclaredMessage, text: Uint8Array, allowUnknown: boolean): Uint8Array {
  const [scanner, out] = [new JsonScanner(), new WireWriter()];
  scanner.reset(text, 0, text.length);
  new JsonParser(model, out, allowUnknown).parse(scanner);
  if (scanner.peek() !== END) throw scanner.unexpected("the end");
  return out.finish();
}

function answer({ payload, requestedOutputFormat: format, messageType, testCategory }: Request): Result {
  if (messageType === "conformance.FailureSet") return { case: "protobufPayload", value: new Uint8Array() };
  if (payload.case === "jspbPayload") return { case: "skipped", value: "JSPB is no input." };
  const desc = schema.message(messageType);
  let bytes: Uint8Array;
  try {
    const given = Buffer.from(payload.value);
    const model = modelOf(schema, desc);
    if (payload.case === "jsonPayload") bytes = jsonToBinary(model, given, testCategory === JSON_IGNORE_UNKNOWN);
    else bytes = payload.case === "textPayload" ? textToBinary(model, given) : given;
    bytes = rewriter.rewrite(messageType, bytes);
  } catch (error) {
    if (error instanceof JsonFault) return { case: "parseError", value: error.reason };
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
