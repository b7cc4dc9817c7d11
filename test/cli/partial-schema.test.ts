import { expect, test } from "vitest";
import { Schema } from "../../src/schema/schema.ts";
import { runCommand } from "../support/command.ts";
import { folderOf } from "../support/folders.ts";
import { zstdFrame } from "../support/frames.ts";

const P3 = 'syntax = "proto3";';
const LACKING = `${P3} import "gone.proto"; message Needy { Gone gone = 1; }`;
const SHOP = `${LACKING} message Point { int32 x = 1 [(gone.rule) = 1]; }`;
/** Delimited records with x = 7. */
const points = (count) => Buffer.alloc(3 * count, "020807", "hex");

const FILES = {
  "protos/shop.proto": SHOP,
  "protos/one.proto": "message Twin {}",
  "protos/two.proto": "\nmessage Twin {}",
  "protos/cut.proto": "message Cut {",
  "lacking.proto": LACKING,
  "example.proto": `${P3} package own; import "gone.proto"; message Example { Gone gone = 1; }`,
  "image.zst": zstdFrame(Schema.fromProto(SHOP).toDescriptorSet()),
  "few.bin": points(3),
};
const run = (line, more = {}) =>
  runCommand(line.split(" "), { cwd: folderOf({ ...FILES, ...more }), maxBuffer: 2 ** 26 });

test("threads convert with a schema that has defects, and each is told once", () => {
  const { status, stdout, stderr } = run("convert many.bin -s protos -m Point --framing delimited --threads 2", {
    "many.bin": points(2 ** 21),
  });
  expect(status).toBe(0);
  expect(stdout === '{"x":7}\n'.repeat(2 ** 21)).toBe(true);
  for (const defect of ['"gone.proto"', '"Twin" is defined', "cut.proto:1:14"])
    expect(stderr.split(defect)).toHaveLength(2);
});

test("a dataset is resumed with it, but not once the missing import is there", () => {
  const folder = folderOf({ "shop.proto": SHOP, "few.bin": points(3) });
  const convert = (...more) =>
    runCommand(["convert", "few.bin", "-s", "shop.proto", "-m", "Point", "-o", "out/", ...more], { cwd: folder });
  expect([convert().status, convert().status]).toEqual([0, 0]);
  const gone = `package gone; import "google/protobuf/descriptor.proto"; import public "more.proto";
    extend google.protobuf.FieldOptions { optional int32 rule = 5000; }`;
  const lib = folderOf({ "gone.proto": gone, "more.proto": "message Gone {}" });
  expect(convert("-I", lib)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/differ.*schema|schema.*differ/s),
  });
});

test.each(["few.bin", "-"])("head %s tells each defect once", (input) => {
  const line = `head ${input} -s protos -m Point --framing delimited`;
  const { status, stderr } = runCommand(line.split(" "), { cwd: folderOf(FILES), input: points(3) });
  expect(status).toBe(0);
  for (const defect of ['"gone.proto"', '"Twin" is defined', "cut.proto:1:14"])
    expect(stderr.split(defect)).toHaveLength(2);
});

test("the command reads zstd", () => {
  expect(run("convert few.bin -s image.zst -m Point -q")).toMatchObject({ stdout: '{"x":7}\n'.repeat(3), stderr: "" });
});

test.each([
  ["convert few.bin -s protos", /Point, Twin \(unusable\).*The data fits: -m Point/],
  ["convert few.bin -s protos/shop.proto", /has: Point, Needy \(unusable\)/],
  ["convert few.bin -s lacking.proto", /Needy cannot be used.*buf build.*-I </],
  ["convert few.bin -s example.proto -m Example", /own.Example cannot be used/],
  ["stats few.bin -s protos -m Twin", /one.proto:1:9 and again at .*two.proto:2:9/],
  ["schema protos -m Cut", /cut.proto:1:14: Expected/],
])("%s fails", (line, message) => {
  expect(run(line)).toMatchObject({ status: 2, stdout: "", stderr: expect.stringMatching(message) });
});

test("the list of types has the usable ones, and a note names the others", () => {
  const { stdout, stderr } = run("schema protos --json");
  expect(JSON.parse(stdout).map(({ name }) => name)).toEqual(["Point"]);
  expect(stderr).toMatch(/3 types cannot be used.*Twin, Needy, Cut/);
});
