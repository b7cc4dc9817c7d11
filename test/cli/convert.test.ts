import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { createReadStream, readdirSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { tableFromIPC } from "@uwdata/flechette";
import { expect, test, vi } from "vitest";
import { describeProgress } from "../../src/cli/progress.ts";
import { escapeLines } from "../../src/node/escape.ts";
import { encode, events, parseLines, workspace } from "../node/fixtures.ts";
import { MAIN } from "../support/command.ts";
import { range } from "../support/lists.ts";

const command = (args) => [
  MAIN,
  "convert",
  "-s",
  "event.proto",
  ...(args.includes("-m ") ? [] : ["-m", "Event"]),
  ...args.split(" "),
];
const settings = (cwd) => ({ cwd, env: { ...process.env, TMPDIR: cwd } });
const run = (cwd, args, input) => spawnSync(process.execPath, command(args), { ...settings(cwd), input });
const start = (cwd, args) => spawn(process.execPath, command(args), settings(cwd));
const shell = (cwd, script, args) => spawnSync("sh", ["-c", script, process.execPath, ...command(args)], { cwd });

test("rows go to standard output, and all else to standard error", () => {
  const { folder } = workspace({ data: events([1, 2, -1]) });
  const { stdout, stderr, status } = run(folder, "data -f id --on-error skip");
  expect([status, String(stdout)]).toEqual([0, '{"id":1}\n{"id":2}\n']);
  expect(String(stderr)).toMatch(
    /delimited.\nwarning: skipped data, record 2.*\nWrote 2 rows from 3 .*; 1 rejected; read 1 file, 19 B \(12 B decoded, 3 B framing, 4 B rejected\)\n$/,
  );
});

test.each([
  ["spoilt --framing delimited -o out.csv", 1, "spoilt, record 1, byte 10, field text"],
  ["data -m Other --framing delimited --to csv", 1, "--allow-unknown"],
  ["data -f txet", 2, "text"],
  ["data --threads two", 2, "whole number"],
])("%s ends with status %i, no rows and no stack trace", (args, status, message) => {
  const result = run(workspace({ data: events([1, 2]), spoilt: events([1, -1]) }).folder, args);
  expect([result.status, String(result.stdout)]).toEqual([status, ""]);
  expect(String(result.stderr)).toContain(message);
  expect(String(result.stderr)).not.toContain("    at ");
});

test("standard input is spooled for a first pass, and Arrow leaves as a stream", () => {
  const { folder } = workspace();
  const { stdout } = run(folder, "- --prune --to arrow -o /dev/stdout", events([1, 2]));
  expect(stdout.readInt32LE(0)).toBe(-1);
  expect(tableFromIPC(new Uint8Array(stdout)).toArray()).toEqual([
    { id: 1, text: "e1" },
    { id: 2, text: "e2" },
  ]);
  expect(readdirSync(folder)).toEqual(["event.proto"]);
});

test("a piped message gives its rows the field that follows them", () => {
  const log = encode("Log", { events: range(0, 3000).map((id) => ({ id, text: "x".repeat(1000) })), source: "s" });
  const { stdout } = run(workspace().folder, "- -m Log --rows events -f id -f /source", log);
  expect(parseLines(stdout)).toEqual(range(0, 3000).map((id) => ({ id, "/source": "s" })));
});

test("rows from a live pipe come at once, and a closed output ends the job quietly", async () => {
  const child = start(workspace().folder, "- --framing delimited -f id");
  const errors = text(child.stderr);
  child.stdin.write(events([1]));
  expect(String(await once(child.stdout, "data"))).toBe('{"id":1}\n');
  child.stdout.destroy();
  child.stdin.write(events([2]));
  expect(await once(child, "exit")).toEqual([0, null]);
  expect(await errors).toBe("");
});

test.each(["SIGINT", "SIGTERM"])("%s leaves the old output and no temporary file", async (signal) => {
  const { folder, at } = workspace({ "out.csv": "old" });
  const child = start(folder, "- --prune -o out.csv --rejects bad");
  await vi.waitFor(() => expect(readdirSync(folder)).toHaveLength(5), { timeout: 30_000 });
  child.kill(signal);
  expect(await once(child, "exit")).toEqual([null, signal]);
  expect(readdirSync(folder).sort()).toEqual(["event.proto", "out.csv"]);
  expect(readFileSync(at("out.csv"), "utf8")).toBe("old");
});

test("a write that runs out of room leaves the old output", () => {
  const { folder, at } = workspace({ data: events(range(0, 100), 100), "out.csv": "old" });
  const { status, stderr } = shell(folder, 'ulimit -f 4; exec "$0" "$@"', "data -o out.csv");
  expect([status, readFileSync(at("out.csv"), "utf8")]).toEqual([1, "old"]);
  expect(String(stderr)).toContain("out.csv: Cannot write it");
  expect(readdirSync(folder)).toHaveLength(3);
});

test("/dev/stdout is appended to, not replaced", () => {
  const { folder, at } = workspace({ data: events([1, 2]), log: "old\n" });
  shell(folder, '"$0" "$@" >> log', "data -f id -o /dev/stdout");
  expect(readFileSync(at("log"), "utf8")).toBe('old\n{"id":1}\n{"id":2}\n');
});

test("a FIFO is written to", async () => {
  const { folder, at } = workspace({ data: events([1, 2]) });
  execFileSync("mkfifo", [at("fifo")]);
  const exit = once(start(folder, "data -f id -o fifo"), "exit");
  expect(await text(createReadStream(at("fifo")))).toBe('{"id":1}\n{"id":2}\n');
  expect(await exit).toEqual([0, null]);
});

test("the command finds its worker, which returns rows", async () => {
  const watch = `process.on("worker", (worker) => worker.on("message", ({ kind }) => console.error(kind)));`;
  const { folder, at } = workspace({ "watch.cjs": watch });
  const args = ["-r", at("watch.cjs"), ...command("- --framing delimited -f id --threads 2 -q")];
  const child = spawn(process.execPath, args, settings(folder));
  const [rows, exit] = [text(child.stdout), once(child, "exit")];
  child.stdin.write(events(range(0, 9000), 1000));
  const replies = [];
  for await (const reply of createInterface(child.stderr)) {
    if (reply === "ready") child.stdin.end(events([9000]));
    replies.push(reply);
  }
  expect([await exit, new Set(replies)]).toEqual([[0, null], new Set(["ready", "result", "done"])]);
  expect(parseLines(await rows).map(({ id }) => id)).toEqual(range(0, 9001));
});

test("text for a terminal has its control characters spelt out", () => {
  expect(escapeLines("a\x1b[2J\x9b\rb\u202e\r\né")).toBe("a\\u001b[2J\\u009b\\rb\\u202e\né");
});

test("progress gives the share done, the speed and the time left", () => {
  const progress = { phase: "reading", bytes: 1e9, totalBytes: 4e9, rows: 1200 };
  expect(describeProgress(progress, 40)).toBe("████░░░░░░░░░░░░  25%  25.0 MB/s  2 min 0 s left  1,200 rows");
});

test("the summary suggests --prune when most columns are empty", () => {
  const numbers = range(1, 12).map((number) => `optional int32 f${number} = ${number};`);
  const { folder } = workspace({ "event.proto": `syntax = "proto3"; message Event { ${numbers.join(" ")} }` });
  const summary = (args, ...set) => {
    const record = set.flatMap((number) => [number * 8, 1]);
    return String(run(folder, `- --framing delimited ${args}`, Buffer.of(record.length, ...record)).stderr);
  };
  expect(summary("-o a.parquet", 1, 2)).toContain(
    `${numbers.length - 2} of the ${numbers.length} columns are empty. To leave them out: --prune`,
  );
  expect(summary("-o b.parquet", 1, 2, 3, 4, 5, 6)).not.toContain("--prune");
  expect(summary("-o c.parquet --prune", 1, 2)).not.toContain("--prune");
});
