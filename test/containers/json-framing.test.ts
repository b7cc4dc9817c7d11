import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { workspace } from "../node/fixtures.ts";
import { readers } from "../node/readers.ts";
import { runCommand } from "../support/command.ts";
import { converted } from "./fixtures.ts";

const LINES = '{"id":1,"text":"a"}\n{"id":2,"tags":[4]}\n';

describe.each(readers)("%s", (_, read) => {
  test("reads ProtoJSON by its content or by name", async () => {
    expect((await read(Buffer.from(LINES))).ids).toEqual([1, 2]);
    expect((await read(gzipSync(LINES), { framing: "json" })).ids).toEqual([1, 2]);
  });

  test("places a bad value by its line", async () => {
    const data = Buffer.from(`${LINES}\n{"id":"x"}\n{"id":5}\n`);
    expect((await read(data)).error).toMatch(/data:4, record 2/);
    expect((await read(data, { onError: "skip" })).ids).toEqual([1, 2, 5]);
  });
});

test("a bytes field that holds a message does not make a table of ProtoJSON", async () => {
  const { at } = workspace({ "p.proto": 'syntax = "proto3"; message P { int32 id = 1; bytes inner = 2; }' });
  const { rows } = await converted('{"id":1,"inner":"CAI="}\n', { schema: at("p.proto") });
  expect(rows).toEqual([{ id: 1, inner: "CAI=" }]);
});

test("with no schema, the error asks for one", async () => {
  await expect(converted(LINES, { schema: undefined })).rejects.toThrow("There is no schema");
});

test("under another framing, the error names this one", async () => {
  const { advice } = await converted(LINES, { framing: "delimited" }).catch((error) => error);
  expect(advice.map(({ options }) => options)).toEqual([{ framing: "json" }]);
});

test("inspect reads it by its schema, and asks for one if there is none", () => {
  const { at, event } = workspace({ data: LINES });
  expect(runCommand(["inspect", at("data"), "-s", event.schema, "-m", "Event"]).stdout).toContain("2 records · json");
  expect(runCommand(["inspect", at("data")]).stderr).toMatch(/It is JSON.*ProtoJSON, name its type/s);
});
