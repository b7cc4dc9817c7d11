import { expect, test } from "vitest";
import { compile } from "../../src/decoder/compile.ts";
import { Schema } from "../../src/schema/schema.ts";
import { times } from "../support/lists.ts";
import { Random } from "../support/random.ts";
import { modelOf } from "./support/model.ts";
import { MessageWriter, mutate } from "./support/random-message.ts";
import { checkBatch, wholeCase } from "./support/sample.ts";

const KINDS = [
  "optional sint32",
  "optional string",
  "repeated int64",
  "optional Kind",
  "repeated Payload",
  "optional M0",
];

/** Plain fields on both sides of each tag size, a oneof whose members all differ, and fields that share nothing. */
function wideSchema(count: number): Schema {
  const numbers = times(count, (index) => (index % 5 === 4 ? 2040 + index : 1 + index));
  return Schema.fromProto(`syntax = "proto2"; package t;
    enum Kind { A = 0; B = 1; C = 5; }
    message Payload { optional bytes data = 1; }
    ${times(40, (i) => `message E${i} { ${KINDS[i % 5]} a = ${1 + i}; optional double b = 50; }`).join("\n")}
    message M0 {
      ${numbers.map((number, i) => `${KINDS[i === 7 ? 5 : (i % 4) + (i % 9 === 0 ? 1 : 0)]} f${i} = ${number};`).join("\n")}
      oneof event { ${times(40, (i) => `E${i} e${i} = ${1500 + i};`).join(" ")} string note = 1600; int32 code = 1601; }
      map<string, Kind> kinds = 1700;
      optional group Extra = 1701 { optional int32 x = 1; }
      optional int32 far = 100000;
    }`);
}

test("a message of 350 fields equals the reference decoder's", () => {
  const random = new Random(1);
  const schema = wideSchema(300);
  const [type, payload] = modelOf(schema, "t.M0", "t.Payload");
  const good = [0, 0.3].flatMap((odd) => {
    const writer = new MessageWriter(random, payload, { odd, upbOnly: true });
    return times(40, () => writer.record(type));
  });
  const damaged = times(40, () => mutate(random, random.pick(good), random.pick(good)));
  const cases = random.shuffle([...good, ...damaged]).map((bytes) => wholeCase(type, bytes));
  const decoder = compile({ schema, message: "t.M0", onError: "skip" });
  checkBatch(decoder.decode(cases.map(({ bytes }) => bytes)), cases);
});

test("the code of a wide message does not grow with its fields", () => {
  const [some, many] = [300, 1200].map((count) => compile({ schema: wideSchema(count), message: "t.M0" }).printCode());
  expect(some).toContain("read.t.E39");
  expect(many.length).toBeLessThan(1.2 * some.length);
});
