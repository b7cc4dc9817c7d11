// A huge record is moved into the decoder's memory, and its columns stay there.
import { readFileSync } from "node:fs";
import { tableFromIPC } from "@uwdata/flechette";
import { expect, test } from "vitest";
import { HUGE_RECORD_BYTES } from "../../src/limits.ts";
import { runCommand } from "../support/command.ts";
import { hex, int, join, len, tag, varint } from "../support/wire.ts";
import { workspace } from "./fixtures.ts";

const PROTO = `syntax = "proto3"; import "google/protobuf/timestamp.proto";
message Row { bytes blob = 1; google.protobuf.Timestamp at = 2; }`;
const BLOB = Buffer.alloc(HUGE_RECORD_BYTES, "abcdefg");
const SMALL = join(varint(3), len(1, "x"));
const HEAD = join(tag(1, 2), varint(BLOB.length));

function convert(tail) {
  const length = varint(HEAD.length + BLOB.length + tail.length);
  const { at } = workspace({ "row.proto": PROTO, data: Buffer.concat([SMALL, length, HEAD, BLOB, tail, SMALL]) });
  const args = ["convert", at("data"), "-s", at("row.proto"), "-m", "Row", "--threads", "2", "-o", at("out.arrow")];
  return { ...runCommand(args), output: at("out.arrow") };
}

test("it converts whole, also when a far time makes the job start over", () => {
  const { status, stderr, output } = convert(len(2, int(1, 253_402_300_799)));
  expect([status, stderr]).toEqual([0, expect.stringContaining("in microseconds")]);
  const rows = tableFromIPC(readFileSync(output)).toArray();
  expect(rows.map(({ blob }) => blob.length)).toEqual([1, BLOB.length, 1]);
  expect(BLOB.equals(rows[1].blob)).toBe(true);
  expect(rows[1].at).toBe(253_402_300_799_000);
}, 30_000);

test("a fault in it is placed", () => {
  const { status, stderr } = convert(len(2, hex("08 80")));
  expect(status).toBe(1);
  expect(stderr).toMatch(/record 1, .*at\.seconds/);
}, 30_000);
