// What the command says when it refuses, warns and sums up.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { compile, decodeStream, Schema } from "../../src/index.ts";
import { encode, events, PROTO, workspace } from "../node/fixtures.ts";
import { MAIN, runCommand } from "../support/command.ts";
import { frame, tfrecord } from "../support/frames.ts";
import { collect, times } from "../support/lists.ts";
import { int, join, len } from "../support/wire.ts";

function run(args, files = { data: events([1, 2]) }) {
  const { folder } = workspace(files);
  return { ...runCommand(args.split(" "), { cwd: folder }), folder };
}
const EVENT = "-s event.proto -m Event";

describe("arguments", () => {
  test.each([
    ["convert", "--rows tags --rows detail", "--rows"],
    ["convert", "-o a.csv --output b.csv", "--output"],
    ["convert", "-m Other", "--message"],
    ["convert", "--threads=1 --threads=2", "--threads"],
    ["head", "--framing u32be --framing delimited", "--framing"],
    ["stats", "-m Other", "--message"],
  ])("%s %s is refused for its repeat", (command, args, flag) => {
    expect(run(`${command} data ${EVENT} ${args}`)).toMatchObject({
      status: 2,
      stdout: "",
      stderr: expect.stringContaining(flag),
    });
  });

  test.each([
    "-o http://127.0.0.1/out.csv",
    "-o s3://bucket/set/",
    "--rejects gs://bucket/bad",
    "--prune --first-pass s3://bucket/found",
  ])("%s is refused, and makes no folder", (args) => {
    const { status, stderr, folder } = run(`convert data ${EVENT} ${args}`);
    expect([status, readdirSync(folder).sort()]).toEqual([2, ["data", "event.proto"]]);
    expect(stderr).toMatch(/Cannot write \w+:\/\/ addresses/);
  });

  test.each([
    [{ onErorr: "skip" }, "onError"],
    [{ trustLength: true }, "trustLengths"],
    [{ framing: "delimted" }, "delimited"],
    [{ threads: 2 }, "threads"],
  ])("decodeStream refuses %j", async (options, named) => {
    const decoder = compile({ schema: Schema.fromProto(PROTO), message: "Event" });
    await expect(collect(decodeStream(events([1]), decoder, options))).rejects.toMatchObject({
      kind: "argument",
      message: expect.stringContaining(named),
    });
  });
});

describe("errors advise", () => {
  test("--rows for a message that overflows a batch", () => {
    const members = times(400, (index) => `int64 f${index} = ${index + 1};`).join(" ");
    const proto = `syntax = "proto3"; message Trace { repeated Packet packet = 1; } message Packet { ${members} }`;
    const packet = len(1, int(1, 1));
    const files = { "trace.proto": proto, data: Buffer.alloc(1_500_000 * packet.length, packet) };
    const { status, stderr } = run("convert data -s trace.proto -m Trace -o out.arrow", files);
    expect([status, stderr]).toEqual([1, expect.stringContaining("--rows packet")]);
  });

  test("the types that fit, with no -m", () => {
    const { status, stderr } = run("convert data -s event.proto");
    expect([status, stderr]).toEqual([2, expect.stringMatching(/The data fits: (-m|--message) Event\.\n$/)]);
  });

  test("a schema, with no word of tf.Example's fields, when there is no -s", () => {
    const { status, stderr } = run("convert data");
    expect([status, stderr]).toEqual([2, expect.stringMatching(/^error: data: There is no schema.*(-s|--schema)/)]);
    expect(stderr).not.toMatch(/features|context/);
  });

  test("the one path that ends as --rows does", () => {
    const proto = `syntax = "proto3"; message Export { repeated Resource resources = 1; }
      message Resource { repeated Span spans = 1; } message Span { int32 id = 1; }`;
    const { status, stderr } = run("convert data -s t.proto -m Export --rows spans", { "t.proto": proto, data: "" });
    expect([status, stderr]).toEqual([2, expect.stringContaining("resources.spans")]);
  });

  test("choosing features, when there are more than can be columns", () => {
    const example = (index) => len(1, len(1, len(1, `f${index}`), len(2, len(3, len(1, [1])))));
    const files = { data: tfrecord(times(30_000, example)) };
    expect(run("convert data", files)).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/more features than the limit.*(-f|--field)/),
    });
    expect(run("convert data -f f29999 --to csv", files).stdout.endsWith('"[""1""]"\n')).toBe(true);
  });
});

describe("the summary", () => {
  test("counts files", () => {
    const { stderr } = run(`convert in ${EVENT}`, { "in/a": events([1, 2]), "in/b": events([3, 4]) });
    expect(stderr).toMatch(/Wrote 4 rows .*read 2 files/);
  });

  test("calls the elements of one message elements", () => {
    const data = encode("Log", { events: times(3, (id) => ({ id, text: "text" })) });
    const { stderr } = run("convert data -s event.proto -m Log --rows events", { data });
    expect(stderr).toContain("Wrote 3 rows from 3 elements of one message");
  });
});

test.each([
  ["nothing", len(2, "text"), /^$/],
  ["a guarded cell", len(2, "=x"), /^warning: Cells guarded.*: 1\..*--raw-csv/],
  ["an escaped string", len(2, [97, 255]), /^warning: Strings with invalid UTF-8.*: 1\./],
  ["an unknown field", int(9, 1), /^warning: .*Event field 9/],
  ["a reject", join([18, 5]), /^warning: skipped data, record 1.*\nwarning: .*1 rejected/],
])("-q leaves the warning of %s", (_, bytes, expected) => {
  const data = join(events([1], 100), frame("delimited", [join(int(1, 2), bytes)]));
  // Only proto2 lets a string hold bytes that are not UTF-8.
  const proto = 'syntax = "proto2"; message Event { optional int32 id = 1; optional string text = 2; }';
  expect(run(`convert data ${EVENT} -q --to csv --on-error skip`, { data, "event.proto": proto })).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(expected),
  });
});

test("convert --help has its flags in groups, shows paths, and fits 80 columns", () => {
  const { stdout } = run("convert --help");
  for (const group of ["Schema", "Rows and columns", "Input", "Bad data", "Output", "Large jobs", "Paths"]) {
    expect(stdout).toMatch(new RegExp(`^${group}\\b.*:$`, "m"));
  }
  expect(stdout.split("\n").filter((line) => line.length > 80)).toEqual([]);
});

test.each(["-x.bin", "it's a.bin"])("the command that inspect prints runs for %s", (name) => {
  const { folder } = workspace({ [name]: events([1, 2, 3]) });
  const { stdout, stderr } = runCommand(["inspect", "--proto", "guess.proto", "--", name], { cwd: folder });
  const [, args] = /wirecol ((?:convert|head) .*)/.exec(stdout + stderr);
  const followed = spawnSync("sh", ["-c", `"$0" "$1" ${args}`, process.execPath, MAIN], {
    cwd: folder,
    encoding: "utf8",
  });
  expect(followed.status, followed.stderr).toBe(0);
});
