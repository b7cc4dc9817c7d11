import { expect, test } from "vitest";
import { compile } from "../../src/decoder/compile.ts";
import { decodeRun } from "../../src/decoder/run.ts";
import { modelOf } from "../../src/schema/model.ts";
import { Action, checkStructure, Verdict, Walk } from "../../src/schema/walk.ts";
import { proto2 } from "../decoder/support/examples.ts";
import { mutants } from "../decoder/support/random-message.ts";
import { sample } from "../decoder/support/sample.ts";
import { times } from "../support/lists.ts";
import { seeds } from "../support/random.ts";
import { group, hex, int, join, len, tag } from "../support/wire.ts";

test.each(seeds(12))("the walk and the decoder agree on the records of random schema %i", (seed) => {
  const { random, schema, record } = sample(seed);
  const decoder = compile({ schema, message: "t.M0", onError: "skip" });
  const model = modelOf(schema, schema.message("t.M0"));
  const walk = new Walk();
  const originals = times(30, record);
  for (const bytes of [...originals, ...mutants(random, originals, 150)]) {
    const { errors, unknownBytes } = decoder.decode([bytes]);
    const verdict = walk.run(model, bytes);
    const fault = errors.map(({ offset, path, message }) => ({ offset, path, reason: message }))[0];
    expect(
      { verdict, fault: walk.fault, unknownBytes: walk.fault ? 0 : walk.unknownBytes },
      Buffer.from(bytes).toString("hex"),
    ).toEqual({
      verdict: fault ? Verdict.MALFORMED : Verdict.SOUND,
      fault,
      unknownBytes,
    });
  }
});

test.each(seeds(4))("every start of a sound record of random schema %i is incomplete", (seed) => {
  const { schema, record } = sample(seed);
  const model = modelOf(schema, schema.message("t.M0"));
  const walk = new Walk();
  const sound = times(10, record).filter((bytes) => bytes.length < 2000 && walk.run(model, bytes) === Verdict.SOUND);
  const verdicts = sound.flatMap((bytes) =>
    times(bytes.length, (length) => [
      walk.run(model, bytes.subarray(0, length), 0, Number.POSITIVE_INFINITY),
      walk.run(model, bytes, 0, bytes.length, length),
      checkStructure(bytes, 0, bytes.length, length),
    ]),
  );
  expect(new Set(verdicts.flat())).toEqual(new Set([Verdict.INCOMPLETE]));
});

const schema = proto2(`
  enum E { Z = 0; A = 1; }
  message M { optional int32 id = 1; optional M next = 2; repeated E es = 3; map<int32, E> byId = 4; optional Set set = 5; }
  message Set { option message_set_wire_format = true; extensions 4 to max; }
  extend Set { optional M inner = 9; }`);
const model = modelOf(schema, schema.message("M"));

test.each([
  ["a wire type that does not exist", "0801 0f"],
  ["a tag of six bytes", "88 80 80 80 80"],
  ["a varint of eleven bytes", "08 80808080808080808080"],
  ["an end tag with no start", "0c"],
  ["an end tag of another group", "4b 54"],
  ["a length that no input has", "12 ffffffffffffffff7f"],
  ["a length past the end of the message around it", "12 04 12 09"],
])("no further bytes can mend %s", (_, bytes) => {
  expect(new Walk().run(model, hex(bytes), 0, Number.POSITIVE_INFINITY)).toBe(Verdict.MALFORMED);
});

const nest = (depth: number, inner: Uint8Array) => times(depth, () => 0).reduce((bytes) => len(2, bytes), inner);

test.each([
  ["messages that are too deep", nest(101, int(1, 1))],
  ["an empty message that is too deep", join(nest(101, join()), int(1, 1))],
  ["a group that is too deep", nest(100, group(9))],
  ["a cut varint", hex("08 80")],
  ["a cut tag", hex("12 01 88")],
  ["a cut field in a MessageSet", len(5, group(1, int(2, 9), len(3, hex("12 05"))))],
  ["a wrong wire type", len(2, len(1, "x"))],
])("the walk and the decoder say the same of %s, whatever record follows", (_, bytes) => {
  const walk = new Walk(null, { strictWireTypes: true });
  expect(walk.run(model, bytes)).toBe(Verdict.MALFORMED);
  const decoder = compile({ schema, message: "M", onError: "skip" });
  for (const next of [int(1, 1), hex("80".repeat(12))]) {
    const spans = {
      data: join(bytes, next),
      starts: Int32Array.of(0, bytes.length),
      ends: Int32Array.of(bytes.length, bytes.length + next.length),
    };
    const options = { maxBytes: 1e6, stopAtError: false, strictWireTypes: true };
    const [{ offset, path, message }] = decodeRun(decoder, spans, options).errors;
    expect({ offset, path, reason: message }).toEqual(walk.fault);
  }
});

test("the budget counts the fields inside groups too", () => {
  const bytes = join(group(9, int(1, 1), int(1, 1), int(1, 1)), [0]);
  expect(checkStructure(bytes, 0, bytes.length, bytes.length, 3)).toBe(Verdict.STOPPED);
  expect(checkStructure(bytes, 0, bytes.length)).toBe(Verdict.MALFORMED);
});

test("a visitor is told why a field is unknown, and in which type", () => {
  const seen: unknown[] = [];
  const walk = new Walk({
    field: ({ type, number, field, unknown }) => {
      seen.push([type?.typeName, number, field?.name ?? unknown]);
      return Action.READ;
    },
    undeclared: ({ low }) => seen.push(low),
  });
  const items = [9, 10].map((typeId) => group(1, int(2, typeId), len(3, int(1, 5))));
  const fields = [int(7, 0), len(1, "x"), int(3, 2), len(3, [1, 6, 1]), len(4, int(1, 1), int(2, 2)), len(5, ...items)];
  expect(walk.run(model, join(...fields))).toBe(Verdict.SOUND);
  expect(seen).toEqual([
    ["M", 7, "number"],
    ["M", 1, "wireType"],
    ["M", 3, "enumValue"],
    ["M", 3, "es"],
    6,
    ["M", 4, "enumValue"],
    ["M", 5, "set"],
    ["Set", 9, "(inner)"],
    ["M", 1, "id"],
    ["Set", 1, "number"],
  ]);
  expect(walk.unknownBytes).toBe(2 + 3 + 2 + 1 + 6 + 8);
});

test("with strict wire types, a declared field of another wire type is a fault", () => {
  const walk = new Walk(null, { strictWireTypes: true });
  walk.run(model, join(int(7, 0), len(2, tag(1, 5), [0, 0, 0, 0])));
  expect(walk.fault).toEqual({
    offset: 4,
    path: "next.id",
    reason: expect.stringMatching(/M\.id \(field 1\) as int32, but the data has wire type I32/),
  });
});

test("the quick test for a message of no type gives the verdict of the walk", () => {
  const { random, record } = sample(1);
  const originals = times(30, record);
  const odd = [hex("88 80 80 80 00 01"), hex("88 80 80 80 80 00 01"), group(1, group(1)), group(1, group(1, group(1)))];
  const all = [...odd, ...originals, ...mutants(random, originals, 500)];
  const walk = new Walk();
  const verdicts = all.map((bytes) => walk.isMessage(bytes, 0, bytes.length, 98));
  expect(verdicts.slice(0, odd.length)).toEqual([true, false, true, false]);
  expect(verdicts).toEqual(
    all.map((bytes) => walk.run(null, bytes, 0, bytes.length, bytes.length, 98) === Verdict.SOUND),
  );
});
