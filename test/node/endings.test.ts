// Jobs that end with no rows, and what a job leaves on the disk.
import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { basename } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, test, vi } from "vitest";
import { convert } from "../../src/node/index.ts";
import { MAIN, runCommand } from "../support/command.ts";
import { frame, tfrecord } from "../support/frames.ts";
import { range, times } from "../support/lists.ts";
import { int, len } from "../support/wire.ts";
import { events, idsIn, readLines, workspace } from "./fixtures.ts";

vi.mock("node:fs", async (original) => {
  const real = await original();
  const watched = ["openSync", "fsyncSync", "renameSync", "linkSync", "writeFileSync"];
  return { ...real, ...Object.fromEntries(watched.map((name) => [name, vi.fn(real[name])])) };
});

const CONVERT = "convert -s event.proto -m Event --framing delimited -f id".split(" ");
const run = (cwd, args, input = "") => runCommand([...CONVERT, ...args.split(" ")], { cwd, input });

describe("when every record is rejected", () => {
  const setUp = () => workspace({ data: events([-1, -1, -1]), "out.csv": "old" });

  test.each(["-o out.csv", "--to csv", "-o set/ --to csv"])("%s fails, and says why", (output) => {
    const { at, folder } = setUp();
    const { status, stdout, stderr } = run(folder, `data --on-error skip ${output}`);
    expect([status, stdout]).toEqual([1, ""]);
    expect(stderr).toMatch(/error: data, record 0.*All 3 records were rejected.*--allow-empty/);
    expect(fs.readdirSync(folder).sort()).toEqual(["data", "event.proto", "out.csv"]);
    expect(fs.readFileSync(at("out.csv"), "utf8")).toBe("old");
  });

  test("the rejects are kept", async () => {
    const { at, event } = setUp();
    const job = convert({
      ...event,
      inputs: at("data"),
      framing: "delimited",
      output: at("out.csv"),
      rejects: at("bad"),
    });
    await expect(job).rejects.toMatchObject({ kind: "data", file: at("data") });
    expect(readLines(at("bad")).map(({ record }) => record)).toEqual([0, 1, 2]);
  });

  test("the rejects of a dataset are kept", async () => {
    const { at, event } = setUp();
    const job = convert({ ...event, inputs: at("data"), framing: "delimited", output: at("set/"), rejects: at("bad") });
    await expect(job).rejects.toMatchObject({ kind: "data", file: at("data") });
    expect(readLines(at("bad")).map(({ record }) => record)).toEqual([0, 1, 2]);
    expect(fs.existsSync(at("set"))).toBe(false);
  });

  test.each([
    ["out.csv", "out.csv"],
    ["set/", "set/part-00000-000000.csv"],
  ])("--allow-empty writes %s with no rows", (output, file) => {
    const { at, folder } = setUp();
    expect(run(folder, `data --on-error skip --allow-empty --to csv -o ${output}`).status).toBe(0);
    expect(fs.readFileSync(at(file), "utf8")).toBe("id\n");
  });
});

test("an empty pipe replaces a table only with --allow-empty", () => {
  const { at, folder } = workspace({ "out.csv": "old", "blank.csv": "" });
  const outcome = (name, more = "") => [run(folder, `- -o ${name}${more}`).status, fs.readFileSync(at(name), "utf8")];
  expect(outcome("out.csv")).toEqual([1, "old"]);
  expect(outcome("out.csv", " --prune")).toEqual([1, "old"]);
  expect(outcome("new.csv")).toEqual([0, "id\n"]);
  expect(outcome("blank.csv")).toEqual([0, "id\n"]);
  expect(outcome("out.csv", " --allow-empty")).toEqual([0, "id\n"]);
});

test.each(["-", "/dev/stdout"])("a closed pipe for --rejects %s fails the job", async (rejects) => {
  const { at, folder } = workspace({ "out.csv": "old" });
  const child = spawn(process.execPath, [MAIN, ...CONVERT, "-", "-o", "out.csv", "--rejects", rejects], {
    cwd: folder,
  });
  const errors = text(child.stderr);
  await once(child.stdout.destroy(), "close");
  child.stdin.end(events([1, -1, 2]));
  expect(await once(child, "exit")).toEqual([1, null]);
  expect(await errors).toContain("Cannot write it");
  expect(fs.readFileSync(at("out.csv"), "utf8")).toBe("old");
});

describe("pruning", () => {
  const header = async (data, options) => {
    const { at, event } = workspace({ data });
    await convert({ ...event, inputs: at("data"), output: at("out.csv"), prune: true, ...options });
    return fs.readFileSync(at("out.csv"), "utf8").split("\n")[0];
  };

  test("keeps the columns that are named", async () => {
    expect(await header(events([1, 2]))).toBe("id,text");
    expect(await header(events([1, 2]), { fields: ["id", "flag", "detail.never"] })).toBe("id,flag,detail.never");
    expect(await header("", { fields: ["id", "flag"], framing: "delimited" })).toBe("id,flag");
  });

  test("of an empty input leaves Parquet no column, which is an error", async () => {
    await expect(header("", { framing: "delimited", to: "parquet" })).rejects.toThrow("No column is left");
  });
});

describe("a dataset", () => {
  const ids = range(0, 3500);
  const setUp = () => {
    const { at, event } = workspace({ data: events(ids, 1000) });
    return { at, job: { ...event, inputs: at("data"), output: at("set/"), to: "jsonl", fields: ["id"], partSize: 1 } };
  };

  test.each(["set/", "out"])("or file, %s, has its data synced before it takes a name", async (output) => {
    const { at, job } = setUp();
    vi.clearAllMocks();
    await convert({ ...job, output: at(output), rejects: at("bad") });
    const calls = Object.entries(fs)
      .filter(([, value]) => vi.isMockFunction(value))
      .flatMap(([name, { mock }]) =>
        mock.calls.map((args, i) => ({
          name,
          args,
          result: mock.results[i].value,
          order: mock.invocationCallOrder[i],
        })),
      )
      .sort((a, b) => a.order - b.order);
    const [paths, synced, named] = [new Map(), new Set(), []];
    for (const { name, args, result } of calls) {
      if (name === "openSync") paths.set(result, args[0]);
      else if (name === "fsyncSync") synced.add(paths.get(args[0]));
      else if (name === "writeFileSync") args[2]?.flush && synced.add(args[0]);
      else named.push([basename(args[1]), synced.delete(args[0])]);
    }
    expect(named.filter(([, isSynced]) => !isSynced)).toEqual([]);
    const expected = output === "out" ? ["bad", "out"] : ["bad", "job", "0.log", "part-00000-000003.jsonl"];
    expect(named.map(([name]) => name)).toEqual(expect.arrayContaining(expected));
  });

  test.each([0, 0.5])("gets back a part that holds zeros from %d of its length", async (share) => {
    const { job } = setUp();
    const { outputs } = await convert(job);
    const part = fs.readFileSync(outputs[1]);
    fs.writeFileSync(outputs[1], part.fill(0, Math.floor(share * part.length)));
    expect(idsIn((await convert(job)).outputs)).toEqual(ids);
  });

  test("is left to the newer of two jobs, and the older says so", async () => {
    const { at, job } = setUp();
    const newer = [];
    const onProgress = ({ rows }) => {
      if (rows > 1500 && newer.length === 0) newer.push(run(at(""), "data -o set/ --to jsonl --part-size 1"));
    };
    await expect(convert({ ...job, framing: "delimited", onProgress })).rejects.toThrow("has taken the dataset over");
    expect(newer).toMatchObject([{ status: 0 }]);
    expect(idsIn((await convert({ ...job, framing: "delimited" })).outputs)).toEqual(ids);
  });

  test("or first-pass file made with discoverRecords is of no use without", async () => {
    const example = (name) => len(1, len(1, len(1, name), len(2, len(3, len(1, [1])))));
    const { at } = workspace({ data: tfrecord([...times(5, () => example("early")), example("late")]) });
    for (const outputs of [{ output: at("set/") }, { output: at("out.csv"), firstPass: at("found") }]) {
      await convert({ inputs: at("data"), ...outputs, discoverRecords: 1 });
      await expect(convert({ inputs: at("data"), ...outputs })).rejects.toThrow("differs in: discover-records");
    }
  });
});

test("rejects beside a record that has no rows are no table either", async () => {
  const proto = 'syntax = "proto3"; message Event { int32 id = 1; repeated Event parts = 2; }';
  const records = [int(1, 1), len(2, [0x08]), len(2, [0x08])];
  const { at, event } = workspace({ data: frame("delimited", records), "event.proto": proto });
  const job = { ...event, inputs: at("data"), framing: "delimited", rows: "parts", fields: ["id"], onError: "skip" };
  await expect(convert({ ...job, output: at("out.csv") })).rejects.toThrow(
    "2 records were rejected, and the others have no rows",
  );
});

test("an output that is not compressed is not named like an archive, unless it is Parquet", async () => {
  const { at, event } = workspace({ data: events([1]) });
  const job = { ...event, inputs: at("data"), framing: "delimited" };
  for (const [name, to] of [["out.csv.zst", "csv"], ["out.jsonl.xz"], ["out.arrow.gz"], ["out.parquet.gz"], ["out.gz"]])
    await expect(convert({ ...job, output: at(name), to })).rejects.toThrow("pipe that to a compressor");
  expect(await convert({ ...job, output: at("out.parquet.gz"), to: "parquet" })).toMatchObject({ rows: 1 });
});
