import { expect, test } from "vitest";
import { runCommand } from "../support/command.ts";
import { folderOf } from "../support/folders.ts";

const DEEP = `syntax = "proto3"; package deep;
  message Trace { repeated Scope instrumentation_scopes = 1; int32 id = 2; }
  message Scope { repeated Span recorded_spans_of_the_scope = 1; }
  message Span { Attribute attribute_of_the_span = 1; map<string, Attribute> more_attributes_by_their_name = 2; }
  message Attribute { string key = 1; oneof value { string string_value = 2; Span recursive_span_value = 3; } }`;

function schema(args, columns = 80) {
  const options = { cwd: folderOf({ "deep.proto": DEEP }), env: { COLUMNS: String(columns) } };
  return runCommand(["schema", "deep.proto", ...args.split(" ")], options);
}

const pathsIn = (nodes) => nodes.flatMap(({ path, children }) => [path, ...pathsIn(children)]);

test.each([60, 80, 100, 200])("the tree fits %i columns, and every path can be read from it", (columns) => {
  const lines = schema("-m Trace", columns).stdout.split("\n");
  expect(lines.filter((line) => line.length > columns)).toEqual([]);
  const above = [];
  const shown = lines.slice(1, lines.indexOf("")).map((line) => {
    const [, guide, label] = /^([│├└ ]*)(\S+)/.exec(line);
    const level = guide.length / 2;
    above[level] = /^[.[]/.test(label) ? above[level - 1] + label : label;
    return above[level];
  });
  expect(shown).toEqual(pathsIn(JSON.parse(schema("-m Trace --json").stdout).columns));
});

test("--find lists whole paths, however long", () => {
  const span = "instrumentation_scopes.recorded_spans_of_the_scope";
  const wanted = [`${span}.attribute_of_the_span`, `${span}.more_attributes_by_their_name["key"]`].map(
    (path) => `${path}.string_value`,
  );
  expect(schema("-m Trace --find String_V").stdout.match(/^instr\S+/gm)).toEqual(wanted);
  expect(pathsIn(JSON.parse(schema("-m Trace --find String_V --json").stdout).columns)).toEqual(wanted);
  expect(schema("-m Trace --find zzz")).toMatchObject({
    stdout: "",
    stderr: 'No path of deep.Trace contains "zzz".\n',
  });
});

test("--find with no -m lists types", () => {
  expect(schema("--find P.S").stdout.match(/deep\.\w+/g)).toEqual(["deep.Scope", "deep.Span"]);
  expect(schema("--find zzz").stderr).toMatch(/No type's name contains "zzz"/);
});
