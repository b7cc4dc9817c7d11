import { fromJson, type JsonObject, toBinary, toJson } from "@bufbuild/protobuf";
import { expect, test } from "vitest";
import { compile } from "../../src/decoder/compile.ts";
import { jsonl } from "../../src/formats/text/jsonl.ts";
import { Schema } from "../../src/schema/schema.ts";
import { write } from "./text.ts";

const schema = Schema.fromProto(`
  syntax = "proto3";
  import "google/protobuf/duration.proto";
  import "google/protobuf/struct.proto";
  import "google/protobuf/timestamp.proto";
  import "google/protobuf/wrappers.proto";
  enum Colour { RED = 0; BLUE = -4; }
  message Tree {
    sint32 small = 1;
    fixed64 large_number = 2;
    optional string text = 3;
    bytes blob = 4;
    repeated double doubles = 5;
    float single = 6;
    repeated Colour colours = 7;
    map<sint64, bool> flags = 8;
    google.protobuf.Timestamp at = 9;
    repeated google.protobuf.Duration laps = 10;
    google.protobuf.Struct extra = 11;
    google.protobuf.Int64Value wrapped = 12;
    oneof choice { bool yes = 13; uint32 count = 14; }
    repeated Tree kids = 15;
    map<bool, Tree> branches = 16;
  }
`);

const full: JsonObject = {
  small: -(2 ** 31),
  large_number: "18446744073709551615",
  text: 'a"\\\n\x7f\x85é😀',
  blob: "AP8=",
  doubles: [0.1, 1e21, 5e-324, "NaN", "-Infinity"],
  single: 0.25,
  colours: ["BLUE", "RED"],
  flags: { "-9007199254740993": true, "0": false },
  at: "1969-12-31T23:59:59.999999Z",
  laps: ["-0.500s", "3s"],
  extra: { list: [1.5, null, "x", { deep: true }] },
  wrapped: "0",
  count: 0,
};

test("decoded records, and the same within a recursive field, are what protobuf-es prints", async () => {
  const message = schema.message("Tree");
  const trees = [{}, full, { text: "", yes: false, kids: [full, { kids: [{}] }], branches: { true: full } }];
  const messages = trees.map((tree) => fromJson(message, tree as JsonObject));
  const batch = compile({ schema, message: "Tree" }).decode(messages.map((each) => toBinary(message, each)));
  const { lines } = await write(jsonl, batch, { schema });
  const wanted = messages.map((each) => toJson(message, each, { useProtoFieldName: true, alwaysEmitImplicit: true }));
  expect(lines.map((line) => JSON.parse(line))).toEqual(wanted);
});
