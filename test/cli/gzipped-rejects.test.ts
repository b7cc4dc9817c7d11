import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { runCommand } from "../support/command.ts";
import { folderOf } from "../support/folders.ts";

const FILES = {
  "a.proto": 'syntax = "proto3"; message Point { int32 x = 1; }',
  // The second record ends inside a varint.
  "a.bin": Buffer.from("020807020880020807020807", "hex"),
};
const convert = (cwd, output, rejects) =>
  runCommand(
    `convert a.bin -s a.proto --framing delimited --on-error skip -o ${output} --rejects ${rejects}`.split(" "),
    { cwd },
  );

test.each(["out.csv", "out/"])("the rejects of %s are gzipped if their name says so", (output) => {
  const [plain, packed] = ["bad.jsonl", "bad.jsonl.gz"].map((name) => {
    const cwd = folderOf(FILES);
    convert(cwd, output, name);
    return readFileSync(join(cwd, name));
  });
  expect(JSON.parse(String(plain))).toMatchObject({ record: 1 });
  expect(gunzipSync(packed)).toEqual(plain);
});

test("another compressed extension is refused", () => {
  expect(convert(folderOf(FILES), "out.csv", "bad.zst")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("only with gzip"),
  });
});
