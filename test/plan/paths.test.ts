/** The path language of docs/paths.md, by example. */
import { describe, expect, test } from "vitest";
import { decode, proto2, proto3, valuesAt } from "../decoder/support/examples.ts";
import { errorOf } from "../support/errors.ts";
import { times } from "../support/lists.ts";
import { hex, int, len } from "../support/wire.ts";

const schema = proto3(`
  enum Kind { NONE = 0; BIG = 1; }
  message Pair { string k = 1; int32 v = 2; repeated int32 r = 3; Kind kind = 4; }
  message Other { int32 v = 2; }
  message Tree { int32 v = 1; repeated Tree kids = 2; }
  message User { int32 id = 1; string country = 2; }
  message M {
    int32 id = 1; User user = 2; repeated Pair items = 3; repeated Pair extras = 4; repeated int32 nums = 5;
    map<string, string> labels = 6; map<int32, User> by_id = 7; oneof payment { string card = 8; User friend = 9; }
    google.protobuf.Any detail = 10; repeated google.protobuf.Any details = 11;
    bytes blob = 12; optional bytes maybe = 13; repeated bytes blobs = 14; Tree tree = 15; repeated double reals = 16;
    repeated google.protobuf.Timestamp times = 17;
  }`);
const at = (path: string, ...records) => valuesAt(schema, path, ...records);
const names = (fields: string[], rows?: string) => decode(schema, { fields, rows }).fields.map(({ name }) => name);
const table = (rows: string, fields: string[] | undefined, ...records) =>
  decode(schema, { rows, fields }, ...records)
    .toRows()
    .map(Object.values);

const user = len(2, int(1, 7), len(2, "NZ"));
const item = (k: string, v: number, ...r: number[]) => len(3, len(1, k), int(2, v), len(3, r));
const label = (key: string, value: string) => len(6, len(1, key), len(2, value));
const any = (number: number, url: string, v: number) => len(number, len(2, int(2, v)), len(1, url));

describe("a path", () => {
  test("to a message is one nested column", () => {
    expect(at("user", [user], [])).toEqual([{ id: 7, country: "NZ" }, null]);
  });

  test("to a leaf is null where a message on the way is absent", () => {
    expect(at("user.country", [user], [len(2)], [])).toEqual(["NZ", "", null]);
  });

  test("gains a list level for each repeated field", () => {
    const record = [item("a", 1, 5, 6), item("b", 2)];
    expect(at("items.v", record, [])).toEqual([[1, 2], []]);
    expect(at("items.r", record)).toEqual([[[5, 6], []]]);
    expect(at("items._index", record)).toEqual([[0, 1]]);
    expect(at("labels.value", [label("a", "1"), label("b", "2"), label("a", "3")])).toEqual([["2", "3"]]);
  });

  test("takes a map's last value for a key, which may stand after the value", () => {
    const records = [[label("env", "a"), label("env", "b")], [len(6, len(2, "c"), len(1, "env"))], [label("en", "d")]];
    expect(at('labels["env"]', ...records)).toEqual(["b", "c", null]);
    expect(at("labels['']", [len(6)])).toEqual([""]);
    expect(at('labels["\\u00e9\\"]"]', [label('é"]', "x")])).toEqual(["x"]);
  });

  test("goes on into a map's value, and a later entry replaces it whole", () => {
    const entry = (...fields: Uint8Array[]) => len(7, int(1, 7), len(2, ...fields));
    expect(at("by_id[7].country", [entry(len(2, "NZ"))], [entry(len(2, "NZ")), entry()], [])).toEqual(["NZ", "", null]);
  });

  test.each([
    ["int32", "-1", "08 ffffffffffffffffff01"],
    ["uint32", "4294967295", "08 ffffffff0f"],
    ["sint32", "-2", "08 03"],
    ["fixed32", "258", "0d 02010000"],
    ["sfixed32", "-2", "0d feffffff"],
    ["int64", "4294967296", "08 8080808010"],
    ["uint64", "18446744073709551615", "08 ffffffffffffffffff01"],
    ["sint64", "-9223372036854775808", "08 ffffffffffffffffff01"],
    ["fixed64", "4294967296", "09 0000000001000000"],
    ["sfixed64", "-2", "09 feffffffffffffff"],
    ["bool", "true", "08 02"],
  ])("takes a key of type %s", (type, literal, key) => {
    const keyed = proto3(`message M { map<${type}, int32> m = 1; }`);
    const zeroKey = len(1, int(2, 6));
    expect(valuesAt(keyed, `m[${literal}]`, [len(1, [...hex(key)], int(2, 5)), zeroKey], [zeroKey])).toEqual([5, null]);
  });

  test("may be one of hundreds into the same map", () => {
    const keys = times(300, (index) => `key${index}`);
    const record = keys.toReversed().map((key) => label(key, key));
    const [row] = decode(schema, { fields: keys.map((key) => `labels["${key}"]`) }, record).toRows();
    expect(Object.values(row)).toEqual(keys);
  });

  test("takes the last element whose field has a value", () => {
    expect(at('items[k="a"].r', [item("a", 1, 5), item("a", 2, 6), item("b", 3, 7)], [])).toEqual([[6], null]);
    const kinds = [len(3, len(1, "big"), int(4, 1)), item("plain", 0)];
    expect([at("items[kind=BIG].k", kinds), at("items[kind=0].k", kinds)]).toEqual([["big"], ["plain"]]);
  });

  test("does not match an absent field that has presence with zero", () => {
    const optional = proto2("message P { optional int32 k = 1; } message M { repeated P p = 1; }");
    expect(valuesAt(optional, "p[k=0]", "0a00", "0a020800")).toEqual([null, { k: 0 }]);
  });

  test("takes an element by its index", () => {
    expect(at("nums[1]", [int(5, 4), len(5, [0, 6])], [int(5, 4)])).toEqual([0, null]);
    expect(at("items.r[0]", [item("a", 1), item("b", 2, 9)])).toEqual([[null, 9]]);
    expect(at("nums[4294967296]", [int(5, 4)])).toEqual([null]);
  });

  test("names an extension in full", () => {
    const extended = proto2(`package p; message M { optional Trip trip = 1; } message Trip { extensions 9; }
      message Nyct { optional string id = 1; extend Trip { optional Nyct nyct = 9; } }`);
    expect(valuesAt(extended, "trip.(p.Nyct.nyct).id", [len(1, len(9, len(1, "A")))], [len(1)])).toEqual(["A", null]);
  });

  test("goes into an Any that holds the type", () => {
    const urls = ["example.com/a/Pair", "x/Other", "x/NoPair"];
    expect(at("detail.(Pair).v", ...urls.map((url) => [any(10, url, 3)]), [])).toEqual([3, null, null, null]);
    expect(at("detail.(Pair).v", [len(10, len(1, "x/Pair"))])).toEqual([0]);
    expect(at("detail.(Pair).v", [any(10, "x/Pair", 3), len(10, len(1, "x/Other"))])).toEqual([null]);
  });

  test("reads the last value of bytes as a type", () => {
    expect(at("blob.(Pair).r", [len(12, [0xff]), len(12, int(3, 1)), len(12, int(3, 2))])).toEqual([[2]]);
    expect(at("blobs.(Pair).v", [len(14, int(2, 1)), len(14)])).toEqual([[1, 0]]);
    expect(errorOf(() => at("blob.(Pair).v", [len(12, [0x10])]))).toMatchObject({ kind: "data", path: "blob" });
  });

  test("reads absent bytes as an empty message, unless they have presence", () => {
    expect(at("blob.(Pair).v", [len(12)], [])).toEqual([0, 0]);
    expect(at("maybe.(Pair).v", [len(13)], [])).toEqual([0, null]);
  });

  test("to a oneof names its last member", () => {
    expect(at("payment", [len(9), len(8)], [len(8), len(9)], [])).toEqual(["card", "friend", null]);
  });

  test("goes as deep into a recursive type as it says", () => {
    const tree = len(15, len(2, len(2, int(1, 1), len(2, int(1, 2)))));
    expect(at("tree.kids.kids.v", [tree])).toEqual([[[1]]]);
    expect(at("tree.kids.kids.kids", [tree])).toEqual([[[[hex("0802")]]]]);
  });

  test("names its column, unless as does, and * gives one for each field", () => {
    const fields = ["user.*", " labels['a b'] ", "id as n", 'id as "a \\" b"', "id as é.x"];
    expect(names(fields)).toEqual(["user.id", "user.country", "labels['a b']", "n", 'a " b', "é.x"]);
    expect(names(["*"], "items")).toEqual(["k", "v", "r", "kind"]);
  });
});

describe("rows", () => {
  const first = [item("a", 1, 5, 6), item("b", 2), item("c", 3, 7), int(1, 10)];

  test("are elements, and an empty list gives none", () => {
    expect(table("items", ["k", "_index"], first, [int(1, 11)], [item("d", 4)])).toEqual([
      ["a", 0],
      ["b", 1],
      ["c", 2],
      ["d", 0],
    ]);
  });

  test("take values from their ancestors at every level", () => {
    expect(table("items.r", ["value", "_index", "/items.k", "/items._index", "/id"], first)).toEqual([
      [5, 0, "a", 0, 10],
      [6, 1, "a", 0, 10],
      [7, 0, "c", 2, 10],
    ]);
  });

  test("call a scalar or a time value, and a map's parts key and value", () => {
    expect([names(["*"], "nums"), names(["*"], "times")]).toEqual([["value"], ["value"]]);
    expect(table("labels", undefined, [label("a", "1"), label("b", "2"), label("a", "3")])).toEqual([
      ["b", "2"],
      ["a", "3"],
    ]);
  });

  test("may lie below singular messages and a matched element", () => {
    expect(table("tree.kids", ["v", "/tree.v"], [len(15, len(2, int(1, 2)), int(1, 1))], [])).toEqual([[2, 1]]);
    expect(table('items[k="c"].r', undefined, first)).toEqual([[7]]);
  });

  test("may end in a cast, where an Any of another type is a row of nulls", () => {
    expect(table("blobs.(Pair)", ["v", "_index"], [len(14), len(14, int(2, 4))])).toEqual([
      [0, 0],
      [4, 1],
    ]);
    expect(table("details.(Pair)", ["v", "_index"], [any(11, "x/Other", 3), any(11, "x/Pair", 4)])).toEqual([
      [null, 0],
      [4, 1],
    ]);
    const time = len(11, len(1, "x/google.protobuf.Timestamp"), len(2, int(1, 9)));
    expect(table("details.(google.protobuf.Timestamp)", undefined, [time])).toEqual([[{ seconds: 9n, nanos: 0 }]]);
  });

  test("get an unrelated list whole, and are never paired with its elements", () => {
    const record = [item("a", 1), item("b", 2), len(4, int(2, 8)), len(4, int(2, 9))];
    expect(table("items", ["k", "/extras.v", "/extras[1].v"], record)).toEqual([
      ["a", [8, 9], 9],
      ["b", [8, 9], 9],
    ]);
  });

  test("are left out of an ancestor's *", () => {
    expect(names(["/items.*"], "items.r")).toEqual(["/items.k", "/items.v", "/items.kind"]);
  });
});

describe("a wrong path gets a caret", () => {
  /** `marked` has a ^ before the fault. */
  const expectCaret = (marked: string, reason: string, optionsOf) => {
    const path = marked.replace("^", "");
    const error = errorOf(() => decode(schema, optionsOf(path)));
    const [first, ...rest] = error.reason.split("\n");
    expect(first).toContain(reason);
    expect([error.kind, ...rest]).toEqual(["argument", `  ${path}`, `  ${" ".repeat(marked.indexOf("^"))}^`]);
  };

  test.each([
    ["user.^contry", 'User has no field "contry". Possible here, nearest first: country, id.'],
    ["items.^index", "nearest first: _index, kind,"],
    ["^paymnt", "nearest first: payment,"],
    ["user.^(ext)", 'no field "(ext)"'],
    ["items[^key=1]", 'Pair has no field "key"'],
    ["id.^x", "has type int32, which has no fields"],
    ["nums.^x", "Possible here: value, _index."],
    ["payment.^card", "cannot go on"],
    ["detail.^(Pear)", "Nearest: Pair"],
    ["user[^0]", "Only a map or a repeated field"],
    ["nums[^-1]", "an index from 0"],
    ["nums[^a=1]", "not messages"],
    ["labels[^env]", 'write "env" in quotes'],
    ['labels[^value="a"]', "by its key alone"],
    ['labels[^"\\ud800"]', "half of a surrogate pair"],
    ['by_id[^"7"]', "write an integer"],
    ["by_id[^2147483648]", "out of range"],
    ["items[^kind=BUG]", "Nearest: BIG"],
    ["items[^r=1]", "not a single scalar"],
    ["^", "Expected a field name"],
    ["user.^", "Expected a field name"],
    ['labels["a"^', 'Expected "]"'],
    ['labels[^"a]', "never closed"],
    ['labels[^"\\x"]', "JSON does not allow"],
    ["id^, user", "Give each on its own"],
    ["id as^", "Expected a column name"],
    ["*^.id", "or the end"],
    ["user.^* as u", 'takes no "as"'],
  ])("in %s", (marked, reason) => expectCaret(marked, reason, (path) => ({ fields: [path] })));

  test("in a long path, of which only the part around the fault is shown", () => {
    const { reason } = errorOf(() => decode(schema, { fields: [`tree${".kids".repeat(49)}.v`] }));
    expect(reason).toBe(`A path can have at most 50 steps.\n  …${"kids.".repeat(40)}v\n  ${" ".repeat(201)}^`);
  });

  test.each([
    ["^id", "must end in a repeated field"],
    ["items.^k", "must end in a repeated field"],
    ["^payment", "Name one, such as card."],
    ["items[0].^r", "cannot have a list index"],
    ["items.^*", "not *"],
    ["items ^as i", 'takes no "as"'],
  ])("in the rows %s", (marked, reason) => expectCaret(marked, reason, (rows) => ({ rows })));

  test.each([
    ["items", "^extras.v", '"extras" is a field of M, not of the row. Write its path from the record'],
    ["items", "^payment", '"payment" is a field of M'],
    ["items.r", "^k", '"k" is a field of Pair, not of the row'],
    ["items", "/^k", 'M has no field "k"'],
  ])("under the rows %s, in %s", (rows, marked, reason) => {
    expectCaret(marked, reason, (path) => ({ rows, fields: [path] }));
  });
});

test("two columns of one name are refused", () => {
  for (const fields of [
    ["id", "*"],
    ["id as n", "user.id as n"],
  ]) {
    expect(errorOf(() => names(fields))).toMatchObject({
      kind: "argument",
      message: expect.stringContaining("Two columns"),
    });
  }
});

describe("a name in the wrong place", () => {
  const deep = proto3(`
    message Span { string name = 1; Span parent = 2; Status status = 3; } message Status { int32 code = 1; }
    message Scope { string name = 1; repeated Span spans = 2; map<string, Tag> tags = 3; } message Tag { int32 weight = 1; }
    message M { repeated Scope scopes = 1; int32 version = 2; }`);
  const adviceFor = (options) => errorOf(() => decode(deep, options)).advice.map((advice) => advice.options);

  test.each([
    [{ rows: "spans" }, { rows: "scopes.spans" }],
    [{ fields: ["status.code as c"] }, { fields: ["scopes.spans.status.code as c"] }],
    [{ fields: ["scopes.code"] }, { fields: ["scopes.spans.status.code"] }],
    [{ fields: ["weight"] }, { fields: ["scopes.tags.value.weight"] }],
    [{ rows: "scopes.spans", fields: ["code"] }, { fields: ["status.code"] }],
    [{ rows: "scopes.spans", fields: ["version"] }, { fields: ["/version"] }],
    [{ rows: "scopes.spans", fields: ["weight"] }, { fields: ["/scopes.tags.value.weight"] }],
  ])("in %j gets the one path that ends so", (options, advised) => {
    expect(adviceFor(options)).toEqual([advised]);
    expect(decode(deep, { ...options, ...advised }).numRows).toBe(0);
  });

  test.each(["name", "nothing"])("gets no advice where there is not just one %s", (name) => {
    expect(adviceFor({ fields: [name] })).toEqual([]);
  });
});

test("a selection may have 20,000 columns and no more, however it comes by them", () => {
  const keys = (count: number) => times(count, (index) => `labels["${index}"]`);
  expect(names(keys(20_000))).toHaveLength(20_000);
  const flat = proto3(`message M { ${times(20_001, (index) => `int32 f${index} = ${index + 20_000};`).join(" ")} }`);
  for (const refused of [() => names(keys(20_001)), () => names([...keys(19_999), "user.*"]), () => decode(flat, {})]) {
    expect(errorOf(refused)).toMatchObject({ kind: "limit", advice: [{ options: { fields: null } }] });
  }
});
