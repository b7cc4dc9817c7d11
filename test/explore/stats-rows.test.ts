import protobuf from "protobufjs";
import { expect, test } from "vitest";
import { example, ints } from "../node/examples.ts";
import { BAD_RECORD, encode, workspace } from "../node/fixtures.ts";
import { runCommand } from "../support/command.ts";
import { frame, tfrecord } from "../support/frames.ts";
import { int, join, len } from "../support/wire.ts";

const typed = (message) => ["-s", "event.proto", "-m", message];

function statsOf(files, ...flags) {
  const { stdout, stderr, status } = runCommand(["stats", "data", "--json", ...flags], {
    cwd: workspace(files).folder,
  });
  return { ...JSON.parse(stdout), stderr, status };
}

const EVENTS = [
  { id: 1, text: "a" },
  { id: 2, tags: [5, 6], detail: { rare: 3 } },
  { id: 3, text: "ccc" },
];
const delimitedEvents = (events) =>
  frame(
    "delimited",
    events.map((event) => encode("Event", event)),
  );

test("the figures are those of a file that holds only the rows that pass", () => {
  const { fields, bytes } = statsOf({ data: delimitedEvents(EVENTS.slice(1)) }, ...typed("Event"));
  const expected = { fields, bytes, rows: 2, filtered: 1, status: 0 };
  expect(statsOf({ data: delimitedEvents(EVENTS) }, ...typed("Event"), "--where", "id > 1")).toMatchObject(expected);
  const log = { data: encode("Log", { events: EVENTS, source: "s" }) };
  expect(statsOf(log, ...typed("Log"), "--rows", "events", "--where", "id > 1")).toMatchObject(expected);
});

test.each([
  ["int32", [-5, 300]],
  ["uint32", [1, 2 ** 32 - 1]],
  ["sint32", [-(2 ** 31), 70]],
  ["sint64", [-(2 ** 40), 2 ** 31]],
  ["int64", [-1, 2 ** 40]],
  ["fixed32", [1, 2 ** 32 - 1]],
  ["double", [-0.5, 3]],
  ["bool", [true, false, true]],
  ["string", ["", "abc"]],
])("rows of %s have the figures of their field", (type, values) => {
  const proto = `syntax = "proto2"; message Event { repeated ${type} value = 4; }`;
  const data = protobuf.parse(proto).root.lookupType("Event").encode({ value: values }).finish();
  const stats = (...flags) =>
    statsOf({ "event.proto": proto, data }, ...typed("Event"), "--framing", "message", ...flags);
  expect(stats("--rows", "value").fields).toEqual([{ ...stats().fields[0], repeated: false }]);
});

test("a map's rows have a key and a value", () => {
  const proto = 'syntax = "proto3"; message Event { map<string, int32> sizes = 1; }';
  const data = join(["a", "b", "c"].map((key, value) => len(1, len(1, key), int(2, value))));
  const { fields } = statsOf(
    { "event.proto": proto, data },
    ...typed("Event"),
    "--rows",
    "sizes",
    "--where",
    "key > 'a'",
  );
  expect(fields).toMatchObject([
    { path: "key", count: 2 },
    { path: "value", min: 1, max: 2 },
  ]);
});

test.each([
  ["id = 1", 0],
  ["id = 2", 1],
  ["int32(text) = 1", 1],
])("with --where %j, it ends as convert does, with %i", (where, expected) => {
  const data = frame("delimited", [encode("Event", EVENTS[0]), join(int(1, 2), len(3, BAD_RECORD))]);
  const cwd = workspace({ data }).folder;
  const [stats, convert] = ["stats", "convert"].map((name) =>
    runCommand([name, "data", ...typed("Event"), "--framing", "delimited", "--where", where], { cwd }),
  );
  const placeIn = ({ stderr }) => /^error: [^:]*/.exec(stderr)?.[0];
  expect([stats.status, convert.status, placeIn(stats)]).toEqual([expected, expected, placeIn(convert)]);
});

test("tf.Example records are filtered by their features", () => {
  const records = [1, 2, 3].map((n) => example({ n: ints(n) }));
  const { fields } = statsOf({ data: tfrecord(records.slice(1)) });
  expect(statsOf({ data: tfrecord(records) }, "--where", "any(n > 1)")).toMatchObject({ fields, rows: 2, filtered: 1 });
});
