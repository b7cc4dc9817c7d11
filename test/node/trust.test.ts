// Input that could pass for rows, and must not.
import * as fs from "node:fs";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { convert, readBatches } from "../../src/node/index.ts";
import { FRAME, frame } from "../support/frames.ts";
import { collect, range, times } from "../support/lists.ts";
import { fixed, int, join, len } from "../support/wire.ts";
import { events, idsIn, readLines, rowsOf, workspace } from "./fixtures.ts";
import { listening, readers } from "./readers.ts";

const event = (id) => join(int(1, id), len(2, "some text to make up most of it"));
const double = (number) => fixed(number, Float64Array.of(1.5));
const confluent = (schemaId, id) => join([0, 0, 0, 0, schemaId, 0], event(id));

describe.each(readers)("%s", (_, read) => {
  describe("a field with another wire type", () => {
    const proto = `syntax = "proto3";
      message Event {
        int32 id = 1; string text = 2; Inner inner = 3; map<string, int32> counts = 4;
        oneof choice { int32 number = 5; string word = 6; } repeated Inner items = 7;
      }
      message Inner { int32 value = 1; }`;
    const base = { proto, framing: "delimited" };
    const around = (bytes) => frame("delimited", [event(1), join(event(2), bytes), event(3)]);

    test.each([
      ["id", double(1)],
      ["text", int(2, 5)],
      ["inner.value", len(3, double(1))],
      ["counts", len(4, len(1, "k"), double(2))],
      ["number", double(5)],
    ])("in %s makes a bad record", async (path, bytes) => {
      expect((await read(around(bytes), base)).error).toMatch(new RegExp(`data, record 1, byte \\d+, field ${path}`));
      expect((await read(around(bytes), { ...base, onError: "skip" })).ids).toEqual([1, 3]);
    });

    test("is unknown where it is allowed, or not selected", async () => {
      for (const options of [{ allowUnknown: true }, { fields: ["id"] }]) {
        expect((await read(around(int(2, 5)), { ...base, ...options })).ids).toEqual([1, 2, 3]);
      }
    });

    test("makes a bad record under rows, and a bad element of one message", async () => {
      const items = [int(1, 1), double(1), int(1, 3)].map((item) => join(len(7, item), len(2, "x".repeat(20))));
      const options = { proto, rows: "items", fields: ["value as id"] };
      for (const [framing, data] of [
        ["delimited", frame("delimited", items)],
        ["message", join(items)],
      ]) {
        expect((await read(data, { ...options, framing })).error).toMatch(/field items.*value/);
        expect((await read(data, { ...options, framing, onError: "skip" })).ids).toEqual([1, 3]);
      }
    });
  });

  test("three fields of other wire types mean another type, selected or not, if one fits", async () => {
    const own =
      'syntax = "proto3"; message Event { int32 id = 1; string text = 2; int32 a = 3; int32 b = 4; int32 c = 5; }';
    const proto = `${own} message Point { int32 id = 1; string label = 2; double x = 3; double y = 4; double z = 5; }`;
    const points = (numbers) =>
      frame(
        "delimited",
        [1, 2].map((id) => join(event(id), ...numbers.map(double))),
      );
    const options = { framing: "delimited", fields: ["id"] };
    expect((await read(points([3, 4, 5]), { ...options, proto })).error).toMatch(/3 fields have a wire type.*Point/);
    expect((await read(points([3, 4, 5]), { ...options, proto, allowUnknown: true })).ids).toEqual([1, 2]);
    expect((await read(points([3, 4, 5]), { ...options, proto: own })).ids).toEqual([1, 2]);
    expect((await read(points([3, 4]), { ...options, proto })).ids).toEqual([1, 2]);
  });

  test("unknown fields are a warning at any share, with their types and numbers", async () => {
    const odd = join(event(500), int(9, 1), int(77, 1), len(3, int(5, 1)));
    const { ids, warnings } = await read(frame("delimited", [...range(0, 500).map(event), odd]));
    expect(ids).toEqual(range(0, 501));
    expect(warnings).toEqual([
      "Under 1% of the bytes are unknown to the schema and in no column: Detail field 5; Event fields 9, 77.",
    ]);
    expect((await read(events([1, 2]))).warnings).toEqual([]);
  });

  describe.each(["delimited", "u32be", "u32le", "grpc"])("zeros between %s frames", (framing) => {
    const options = { framing, fields: ["id"] };
    const empty = FRAME[framing](join()).length;
    // The next frame of some framings starts with zeros too, which are part of the run.
    const next = FRAME[framing](event(2));
    const most = Math.floor((511 - next.findIndex(Boolean)) / empty);
    const between = (count) => join(FRAME[framing](event(1)), new Uint8Array(count * empty), next);

    test("are records up to 511 bytes, and damage from 512 unless lengths are trusted", async () => {
      expect((await read(between(most), options)).ids).toEqual([1, ...times(most, () => 0), 2]);
      expect((await read(between(most + 1), options)).error).toMatch(/A run of zeros.*(trustLengths|--trust-lengths)/);
      expect((await read(between(most + 1), { ...options, trustLengths: true })).ids).toHaveLength(most + 3);
    });
  });

  test("zeros that end the input are damage from 16, at a multiple of 512 bytes", async () => {
    // A frame of this size, then zeros.
    const padded = (size, zeros) =>
      join(FRAME.delimited(join(int(1, 1), len(2, "x".repeat(size - 7)))), new Uint8Array(zeros));
    const options = { framing: "delimited", fields: ["id"] };
    expect(padded(497, 15)).toHaveLength(512);
    expect((await read(padded(497, 15), options)).ids).toHaveLength(16);
    expect((await read(padded(497, 16), options)).ids).toHaveLength(17);
    expect((await read(padded(496, 16), options)).error).toContain("A run of zeros");
    expect((await read(padded(496, 16), { ...options, onError: "skip" })).ids).toEqual([1]);
  });

  test("zeros are records of a type with no fields", async () => {
    const proto = 'syntax = "proto3"; message Event {}';
    expect((await read(new Uint8Array(1024), { proto, framing: "delimited", withSource: true })).rows).toHaveLength(
      1024,
    );
  });

  test("a second Confluent schema id stops the job, skipping or not, unless the ids are named", async () => {
    const data = frame(
      "u32be",
      [7, 7, 8, 9].map((schemaId, id) => confluent(schemaId, id)),
    );
    const options = { confluent: true, fields: ["id"] };
    for (const onError of ["fail", "skip"]) {
      expect((await read(data, { ...options, onError })).error).toMatch(
        /data, record 2, .*id 8 and earlier ones have 7.*7,8/,
      );
    }
    expect((await read(data, { ...options, schemaId: "7,9" })).ids).toEqual([0, 1, 3]);
    expect((await read(data, { ...options, schemaId: 8 })).rows).toEqual([{ id: 2, _schema_id: 8 }]);
    expect((await read(data, { ...options, schemaId: "any" })).ids).toEqual([0, 1, 2, 3]);
  });
});

test("the summary counts empty records", async () => {
  const { at, event } = workspace({ data: join(events([1]), [0, 0, 0], events([2])) });
  const summary = await convert({ ...event, inputs: at("data"), output: at("out.jsonl") });
  expect(summary).toMatchObject({ rows: 5, emptyRecords: 3 });
});

describe("Confluent schema ids", () => {
  const topic = (schemaId, ids) =>
    frame(
      "u32be",
      ids.map((id) => confluent(schemaId, id)),
    );
  const setUp = (files) => {
    const { at, event } = workspace(files);
    return { at, job: { ...event, inputs: at("in"), confluent: true, fields: ["id"], to: "jsonl" } };
  };
  const two = { "in/a": topic(7, range(0, 10)), "in/b": topic(8, range(10, 20)) };

  test("must agree across files and shards", async () => {
    const { at, job } = setUp(two);
    for (const shard of ["0/1", "1/2"]) {
      await expect(convert({ ...job, shard, output: at("out") })).rejects.toMatchObject({
        file: at("in/b"),
        record: 0,
      });
    }
    await expect(convert({ ...job, shard: "3/4", output: at("out") })).rejects.toThrow("earlier ones have 7");
  });

  test("must agree with the parts of an earlier run", async () => {
    const { at, job } = setUp({ "in/a": topic(7, range(0, 20_000)), "in/b": topic(8, range(0, 20_000)) });
    const dataset = { ...job, output: at("set/"), partSize: 1 };
    // Leaves a dataset that has all of the first file, as if its run had been killed there.
    await convert({ ...dataset, schemaId: "any" });
    const stored = JSON.parse(fs.readFileSync(at("set/_wirecol/job"), "utf8"));
    delete stored.job["--schema-id"];
    fs.writeFileSync(at("set/_wirecol/job"), JSON.stringify(stored));
    fs.rmSync(at("set/part-00000-000001.jsonl"));
    expect(idsIn(at("set/part-00000-000000.jsonl"))).toEqual(range(0, 20_000));
    await expect(convert(dataset)).rejects.toThrow("earlier ones have 7");
  });

  test("that are left out are counted, with a warning if none is left", async () => {
    const { at, job } = setUp(two);
    const { warnings, onNotice } = listening();
    const count = (schemaId) => convert({ ...job, output: at("out"), schemaId, onNotice });
    expect(await count([8, 3])).toMatchObject({ records: 20, rows: 10, otherTypes: 10, rejected: 0 });
    expect([idsIn(at("out")), warnings]).toEqual([range(10, 20), []]);
    expect(await count(3)).toMatchObject({ rows: 0, otherTypes: 20 });
    expect(warnings).toEqual(["No record has a schema id that was chosen."]);
  });
});

describe.each([
  ["emptied", (path) => fs.truncateSync(path), "to 0 bytes"],
  ["grown", (path) => fs.appendFileSync(path, events([1])), "its size went from"],
  ["rewritten", (path) => fs.writeFileSync(path, fs.readFileSync(path)), "it was written to"],
  ["removed", (path) => fs.rmSync(path), "no such file"],
])("an input that is %s after it was listed", (how, change, reason) => {
  const data = events(range(0, 6000), 1000);
  const setUp = (changed) => {
    const { at, event } = workspace({ a: data, b: data });
    fs.utimesSync(at(changed), 1000, 1000);
    let isDue = true;
    const onProgress = () => {
      if (isDue) change(at(changed));
      isDue = false;
    };
    return { at, inputs: [at("a"), at("b")], options: { ...event, threads: 1, onProgress } };
  };

  // A file that is open can still be read to its end once it has been removed.
  test.each(how === "removed" ? ["b"] : ["a", "b"])("is an error, skipping or not: %s", async (changed) => {
    const first = setUp(changed);
    const job = convert({ ...first.options, inputs: first.inputs, output: first.at("out.csv"), onError: "skip" });
    await expect(job).rejects.toMatchObject({ file: first.at(changed), reason: expect.stringContaining(reason) });
    expect(fs.existsSync(first.at("out.csv"))).toBe(false);
    const second = setUp(changed);
    await expect(collect(readBatches(second.inputs, second.options))).rejects.toThrow(reason);
  });
});

describe.each([
  [
    "another type",
    frame(
      "delimited",
      times(3, () => join(double(11), double(12), int(13, 1))),
    ),
  ],
  ["text", "These files were exported on Monday.\nAsk the data team.\n"],
  ["junk", Uint8Array.from(times(300, (index) => 255 - (index % 7)))],
  ["a PDF", `%PDF-1.7\n${"1 0 obj\n<< >>\nendobj\n".repeat(20)}%%EOF\n`],
  ["gzip that is cut in its header", gzipSync(events([7])).subarray(0, 12)],
])("a small file of %s in a folder", (_, odd) => {
  const setUp = () => {
    const files = { "in/a": events(range(0, 1500), 1000), "in/b": odd, "in/c": events(range(1500, 3000), 1000) };
    const { at, event } = workspace(files);
    return { at, event, job: { ...event, inputs: at("in"), fields: ["id"], to: "jsonl" } };
  };

  test("is named by the error", async () => {
    const { at, event, job } = setUp();
    await expect(convert({ ...job, output: at("out") })).rejects.toMatchObject({ kind: "data", file: at("in/b") });
    await expect(rowsOf(readBatches(at("in"), event))).rejects.toMatchObject({ kind: "data", file: at("in/b") });
  });

  test.each([1, 2, 5])("is one reject among %i shards, and a warning", async (count) => {
    const { at, job } = setUp();
    const { warnings, onNotice } = listening();
    const names = range(0, count).map((index) => at(`${index}`));
    for (const [index, output] of names.entries()) {
      await convert({ ...job, shard: `${index}/${count}`, output, rejects: `${output}.bad`, onNotice });
    }
    expect(idsIn(names)).toEqual(range(0, 3000));
    expect(names.flatMap((name) => readLines(`${name}.bad`))).toMatchObject([{ file: at("in/b"), start: 0 }]);
    expect(warnings).toEqual([expect.stringContaining(`skipped ${at("in/b")}: `)]);
  });

  test("is one reject of a dataset, whichever part it is resumed from", async () => {
    const { at, job } = setUp();
    const run = () => convert({ ...job, output: at("set/"), partSize: 1, rejects: at("bad") });
    for (const part of (await run()).outputs) {
      fs.rmSync(part);
      const summary = await run();
      expect(summary).toMatchObject({ rejected: 1, rejectedFiles: 1 });
      expect([idsIn(summary.outputs), readLines(at("bad")).length]).toEqual([range(0, 3000), 1]);
    }
  });
});

test("gzip that is cut midway gives the rows before the cut and one reject, and the next file is read", async () => {
  const whole = gzipSync(events(range(0, 3000), 1000), { level: 0 });
  const { at, event } = workspace({ "in/a.gz": whole.subarray(0, whole.length / 2), "in/b": events([9000, 9001]) });
  const job = { ...event, inputs: at("in"), output: at("out.jsonl") };
  await expect(convert(job)).rejects.toMatchObject({ kind: "data", file: at("in/a.gz") });
  const { rows, rejected, rejectedFiles } = await convert({ ...job, onError: "skip" });
  expect([rejected, rejectedFiles, rows > 1000]).toEqual([1, 1, true]);
  expect(idsIn(at("out.jsonl"))).toEqual([...range(0, rows - 2), 9000, 9001]);
});

test("the errors of a batch name their files", async () => {
  const { at, event } = workspace({ "in/a": events([1, -1, 2]), "in/b": events([3, 4, -1]) });
  const batches = await collect(readBatches(at("in"), { ...event, framing: "delimited", onError: "skip" }));
  expect(batches.flatMap(({ errors }) => errors)).toMatchObject([
    { file: at("in/a"), record: 1, path: "text" },
    { file: at("in/b"), record: 2, path: "text" },
  ]);
});

test("a chosen schema id is read though nearly all records are of another type", async () => {
  const other = join([0, 0, 0, 0, 8, 0], double(11), double(12));
  const { at, event: type } = workspace({
    data: frame("u32be", [confluent(7, 1), ...times(500, () => other), confluent(7, 2)]),
  });
  const read = (options) => rowsOf(readBatches(at("data"), { ...type, confluent: true, ...options }));
  for (const onError of ["fail", "skip"]) {
    expect((await read({ schemaId: 7, onError })).map(({ id }) => id)).toEqual([1, 2]);
    await expect(read({ onError })).rejects.toThrow("schema id 8");
  }
});

test("a file that turns into another type stops the shard that has that part", async () => {
  const data = frame("delimited", [...range(0, 200).map(event), ...times(5000, () => join(double(11), double(12)))]);
  const { at, event: type } = workspace({ data });
  await expect(rowsOf(readBatches(at("data"), { ...type, shard: "1/2" }))).rejects.toThrow("wrong message type");
});

test("a file that is one bad message is named as a skipped file", async () => {
  const { at, event: type } = workspace({ "in/a": event(1), "in/b": event(2).subarray(0, -3) });
  const { warnings, onNotice } = listening();
  const summary = await convert({ ...type, inputs: at("in"), output: at("o.jsonl"), rejects: at("bad"), onNotice });
  expect([summary.rows, summary.rejectedFiles, warnings]).toEqual([1, 1, [expect.stringContaining(at("in/b"))]]);
});

test("shards that hold only junk do not fail a dataset, unless all do", async () => {
  const junk = `<!DOCTYPE html><html>${"x".repeat(500)}</html>`;
  const { at, event: type } = workspace({ "in/a": junk, "in/b": events([1, 2]), "bad/a": junk, "bad/b": junk });
  const run = (name, shard) =>
    convert({ ...type, inputs: at(name), output: at(`${name}.out/`), to: "jsonl", onError: "skip", shard });
  const outputs = [...(await run("in", "0/2")).outputs, ...(await run("in", "1/2")).outputs];
  expect([idsIn(outputs), fs.existsSync(at("in.out/_SUCCESS"))]).toEqual([[1, 2], true]);
  await run("bad", "0/2");
  await expect(run("bad", "1/2")).rejects.toThrow("rejected");
  expect(fs.existsSync(at("bad.out/_SUCCESS"))).toBe(false);
});

test("a dataset resumes after an empty message without doubling its row", async () => {
  // A task takes at most 1,024 files, and the large one after them starts the second part.
  const names = range(0, 1025).map((index) => `in/${String(index).padStart(4, "0")}`);
  const content = (index) => (index === 1023 ? "" : len(2, "x".repeat(index === 1024 ? 2 ** 21 : 1)));
  const { at, event: type } = workspace(Object.fromEntries(names.map((name, index) => [name, content(index)])));
  const job = {
    ...type,
    inputs: at("in"),
    framing: "message",
    fields: ["id"],
    output: at("set/"),
    to: "jsonl",
    partSize: 1,
  };
  const { outputs } = await convert(job);
  fs.rmSync(outputs[1]);
  expect(idsIn((await convert(job)).outputs).length).toBe(1025);
});

test("a file with many unknown bytes is named, however small a part of the job it is", async () => {
  const odd = frame("delimited", [join(event(1), len(9, "x".repeat(40)))]);
  const { at, event: type } = workspace({ good: frame("delimited", range(0, 500).map(event)), odd });
  const { warnings, onNotice } = listening();
  await convert({ ...type, inputs: [at("good"), at("odd")], output: at("out.csv"), onNotice });
  expect(warnings).toEqual([expect.stringContaining(`Event field 9. In ${at("odd")} it is 54%.`)]);
});
