import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { fromJson, toBinary } from "@bufbuild/protobuf";
import { ValueSchema } from "@bufbuild/protobuf/wkt";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { printJsonl, printStructs } from "../../src/reflect/json-column.ts";
import { sanitize } from "../../src/reflect/sanitize.ts";
import { textToBinary } from "../../src/reflect/text-format.ts";
import { modelOf } from "../../src/schema/model.ts";
import { Schema } from "../../src/schema/schema.ts";
import { WireWriter } from "../../src/wire/writer.ts";
import { errorOf } from "../support/errors.ts";
import { hex } from "../support/wire.ts";

const folder = fileURLToPath(new URL(".", import.meta.url));
const schema = Schema.fromProto(readFileSync(`${folder}sample.proto`, "utf8"));
const desc = schema.message("r.M");
const fromText = (text) => textToBinary(modelOf(schema, desc), Buffer.from(text));

function protocEncode(input, ...flags) {
  const protoc = fileURLToPath(new URL("../../node_modules/.bin/protoc", import.meta.url));
  const { stdout, stderr, status } = spawnSync(protoc, flags, { input, cwd: folder, maxBuffer: 2 ** 24 });
  expect(status, String(stderr)).toBe(0);
  return stdout.toString("hex");
}

describe("text format", () => {
  const text = String.raw`# every kind of token
    [r.extra]: -0x10, n: - 017; u: 18446744073709551615 z: -9223372036854775808 plain: 0
    reals: [1, .5, 2., -1E+3, 1.5f, -0, inf, -Infinity, 1e999] f: 0.1 flags: [t, False, 1]
    s: "é\303\251" '\u00e9\U0001F980"#' raw: "\377\x0\a\?é"
    suits: [HEARTS, -2] suits: [] gone: [1, "a"] gone { x: <y: -inf> }
    child < child: { n: 1 } > Part { n: 2 } counts: [{ value: 1 }, { key: "a" }]
    any { [type.googleapis.com/r.M] { u: 1 n: 2 } }`;

  test("gives protoc's bytes, however the file was saved", () => {
    const wanted = protocEncode(text, "--encode=r.M", "sample.proto");
    for (const saved of [text, `\ufeff${text.replaceAll("\n", "\r\n")}`, text.replaceAll("\n", "\r")]) {
      expect(Buffer.from(fromText(saved)).toString("hex")).toBe(wanted);
    }
  });

  test.each([
    ["n: 1\r\n  chidl {}", 2, 3, "Nearest: child"],
    ['\ufeffs: "é" n: 2147483648', 1, 11, "out of range"],
    ["u: -0", 1, 4, "out of range"],
    ["n: 1.0", 1, 4, "an integer"],
    ["f: 0x1", 1, 4, "a decimal number"],
    ["n: 1 n: 1", 1, 6, "twice"],
    ["left: 1 right: 1", 1, 9, "oneof"],
    ["n: [1]", 1, 4, "not repeated"],
    ["n 1", 1, 3, '":"'],
    ["suits: 7", 1, 8, "closed enum"],
    ["suits: HARTS", 1, 8, "HEARTS"],
    ["child {\n n: 1", 1, 7, "ends before"],
    ["child { n: 1 >", 1, 14, '">"'],
    ['s: "a\nb"', 1, 4, "not closed"],
    ['s: "\\q"', 1, 4, "escape"],
    ['s: "\\377"', 1, 4, "UTF-8"],
    ['raw: "\\ud800"', 1, 6, "escape"],
    ['s: "\\ud83d\\ude00"', 1, 4, "escape"],
    ["any { [a%z/r.M] {} }", 1, 7, "hex digits"],
    ["s: “a”", 1, 4, "U+201C"],
    ["any { [a/r.No] {} }", 1, 7, "r.No"],
    ["child{".repeat(101), 1, 606, "100 deep"],
    [hex("ff fe 6e 00"), 1, 1, "UTF-16"],
  ])("places the fault in case %#", (text, line, column, reason) => {
    expect(errorOf(() => fromText(text))).toMatchObject({
      kind: "data",
      line,
      column,
      reason: expect.stringContaining(reason),
    });
  });

  const corpus = fileURLToPath(new URL("../../../shared/corpus/text/", import.meta.url));
  test.skipIf(!existsSync(corpus)).each([
    ["tf-schema", "taxi-schema.pbtxt", "tensorflow.metadata.v0.Schema"],
    ["tf-graph", "taxi-graph.pbtxt", "tensorflow.GraphDef"],
    ["languages", "ja_Jpan.textproto", "google.languages_public.LanguageProto"],
    ["languages", "ff_Adlm.textproto", "google.languages_public.LanguageProto"],
  ])("gives protoc's bytes for %s/%s", (group, file, type) => {
    const set = `${corpus}${group}/schema.binpb`;
    const real = Schema.fromDescriptorSet(readFileSync(set));
    const input = readFileSync(`${corpus}${group}/${file}`);
    const ours = Buffer.from(textToBinary(modelOf(real, real.message(type)), input)).toString("hex");
    expect(ours === protocEncode(input, `--encode=${type}`, `--descriptor_set_in=${set}`)).toBe(true);
  });
});

describe("sanitize", () => {
  const run = (bytes) => {
    const out = new WireWriter();
    sanitize(out, modelOf(schema, desc), bytes, "binary");
    return out.finish();
  };

  test.each([
    ["orders fields, unknown ones last", "f8 07 01 10 01 08 02", "08 02 10 01 f8 07 01"],
    ["sign-extends and shortens", "08 ff ff ff ff 0f 10 81 00", "08 ff ff ff ff ff ff ff ff ff 01 10 01"],
    ["merges messages", "5a 02 10 01 5a 02 08 02", "5a 04 08 02 10 01"],
    ["keeps a oneof's last member", "78 01 70 02", "70 02"],
    ["packs, and sets undeclared numbers aside", "50 03 52 03 07 03 03", "52 03 03 03 03 50 07"],
    ["shortens within a packed run", "52 03 83 00 03", "52 02 03 03"],
    ["shortens unknown fields", "0b 88 00 81 00 12 80 00 0c", "0b 08 01 12 00 0c"],
    ["completes a map entry", "6a 02 18 01", "6a 04 0a 00 10 00"],
    ["takes an entry with an undeclared number for unknown", "b2 01 02 10 07", "b2 01 02 10 07"],
    ["takes a wrong wire type for unknown", "0a 01 61 10 01", "10 01 0a 01 61"],
    ["drops a zero without presence", "20 05 20 00", ""],
  ])("%s", (_, input, output) => expect(run(hex(input))).toEqual(hex(output)));

  test.each([
    ["5a 01 08 10 01", 2, "child.n"],
    ["5a 03 42 01 ff", 2, "child.s"],
    ["08 01 2a 03 00 00 00", 2, "reals"],
    ["b2 01 05 0a 01 80 10 07", 3, "trumps.key"],
    ["52 01 80", 0, "suits"],
    ["88 80 80 80 80 00 01", 0, ""],
  ])("places the fault in %s", (input, offset, path) => {
    expect(errorOf(() => run(hex(input)))).toMatchObject({ kind: "data", offset, path });
  });

  test("counts unknown groups against the depth", () => {
    const nested = (groups) => hex(`5a ${(2 * groups).toString(16)} 01 ${"0b".repeat(groups)}${"0c".repeat(groups)}`);
    expect(run(nested(99))).toEqual(nested(99));
    expect(errorOf(() => run(nested(100))).reason).toContain("100 deep");
  });
});

describe("JSON", () => {
  const oneRow = (values) => ({
    length: 1,
    nullCount: 0,
    validity: null,
    offsets: Int32Array.of(0, values.length),
    values,
  });
  const textOf = ({ values }) => Buffer.from(values).toString();

  test("counts the strings that it escapes, and not those that only look so", () => {
    const loose = Schema.fromProto('syntax = "proto2"; message M { repeated string s = 1; }');
    const { column, escaped } = printJsonl(
      oneRow(hex("0a 01 ff 0a 04 5c 78 66 66")),
      modelOf(loose, loose.message("M")),
    );
    expect(JSON.parse(textOf(column))).toEqual({ s: ["\\xff", "\\xff"] });
    expect(escaped).toBe(1);
  });

  const json = (text, enums) => textOf(printJsonl(oneRow(fromText(text)), modelOf(schema, desc), enums).column);
  const EMPTY = { plain: 0, reals: [], flags: [], suits: [], counts: {}, trumps: {} };

  test("spells values as ProtoJSON does, and leaves out only nulls", () => {
    const text = String.raw`n: 0 u: 18446744073709551615 z: -1 reals: [nan, -inf, -0, 0.1] f: 0.1 flags: true s: "\"\n" raw: "\377"
      suits: SPADES child {} counts [{ key: "__proto__" value: 1 }, { key: "__proto__" }] [r.extra]: 4 loose: "a\377"
      at { seconds: -1 nanos: 5000000 } wrapped {} nothing {} any { type_url: "a/b" } data { fields { key: "k" value {} } }`;
    expect(JSON.parse(json(text))).toEqual({
      n: 0,
      u: "18446744073709551615",
      z: "-1",
      plain: 0,
      reals: ["NaN", "-Infinity", -0, 0.1],
      f: 0.1,
      flags: [true],
      s: '"\n',
      raw: "/w==",
      suits: ["SPADES"],
      child: EMPTY,
      counts: { ["__proto__"]: 0 },
      trumps: {},
      "(r.extra)": 4,
      loose: "a\\xff",
      at: "1969-12-31T23:59:59.005Z",
      wrapped: "0",
      nothing: true,
      any: { type_url: "a/b", value: "" },
      data: { k: null },
    });
    expect(JSON.parse(json("suits: SPADES", "number"))).toEqual({ ...EMPTY, suits: [-2] });
  });

  test("a Value gives back the JSON that protobuf-es made it from", () => {
    const property = fc.property(fc.json(), (text) => {
      const bytes = toBinary(ValueSchema, fromJson(ValueSchema, JSON.parse(text)));
      expect(JSON.parse(textOf(printStructs(oneRow(bytes), "google.protobuf.Value")))).toEqual(JSON.parse(text));
    });
    fc.assert(property, { seed: 1 });
  });

  test.each([
    ["Value", "", "null"],
    ["Value", "11 00 00 00 00 00 00 f0 7f", '"Infinity"'],
    ["Struct", "0a 00", '{"":null}'],
    ["ListValue", "", "[]"],
  ])("%s %j is %s", (type, bytes, wanted) =>
    expect(textOf(printStructs(oneRow(hex(bytes)), `google.protobuf.${type}`))).toBe(wanted),
  );
});
