/** The syntax, the names and the type rules of expressions, by example. */
import { describe, expect, test } from "vitest";
import { compile, compileVariant } from "../../src/decoder/compile.ts";
import { typeText } from "../../src/explore/column-tree.ts";
import { bytesOf, decode, proto2, proto3, valuesAt } from "../decoder/support/examples.ts";
import { errorOf } from "../support/errors.ts";
import { fixed, hex, int, len } from "../support/wire.ts";

const schema = proto3(`
  enum Kind { option allow_alias = true; NONE = 0; BIG = 1; LARGE = 1; }
  message Item { string sku = 1; int32 count = 2; repeated int32 sizes = 3; optional int32 spare = 4; }
  message Attribute { string key = 1; oneof value { string s = 2; int64 i = 3; Item item = 4; bytes raw = 5; } }
  message M {
    int32 id = 1; uint64 big = 2; float ratio = 3; string user_name = 4; bytes blob = 5; Kind kind = 6;
    repeated Item items = 7; repeated Attribute attributes = 8; map<string, Item> by_name = 9; Item first = 10;
    google.protobuf.Timestamp at = 11; oneof pay { int32 card = 12; int32 cash = 13; }
    bool not = 14; int32 hex = 15; repeated string tags = 16;
  }`);

const item = (sku: string, count: number, ...sizes: number[]) => [
  len(1, sku),
  int(2, count),
  sizes.map((n) => int(3, n)),
];
const record = [
  [int(1, 7), int(2, 2n ** 64n - 1n), fixed(3, Float32Array.of(0.1)), len(4, "it's 100%"), len(5, hex("00ff"))],
  [int(6, 1), len(7, item("tea", 2, 1, 9)), len(7, item("mug", 3, 8)), len(9, len(1, "a"), len(2, item("x", 1)))],
  [len(8, len(1, "s"), len(2, "text")), len(8, len(1, "i"), int(3, -5)), len(8, len(1, "m"), len(4, item("x", 0)))],
  [len(8, len(1, "r"), len(5, hex("ff"))), len(8, len(1, "none")), len(11, int(1, -1), int(2, 500_000_000))],
  [int(13, 4), int(14, 1), int(15, 255)],
];

test.each([
  ["1 + 2 * id - -1", 16n],
  ["(1 + 2) * id / 2", 10.5],
  ["id / /id", 1],
  ["-(id)", -7n],
  ["big - 18446744073709551614", 1n],
  ["ratio = 0.1", true],
  ["float64(ratio) = 0.1", false],
  ["big < 18446744073709551615.5 AND id > 6.999999999999999999999 AND id <> 7.5 AND id == 70e-1", true],
  ["id < 1e300 and id > -1e300", true],
  ["id in (7.0, 8.5, 99999999999)", true],
  ["id not in (1, hex)", true],
  ["kind = 'LARGE' and kind > 0 and kind like 'B%' and kind in ('NONE', 1)", true],
  ["pay = 'cash'", true],
  ["userName like 'it''s ___!%' escape '!'", true],
  ["not id = 8", true],
  ["not", true],
  ["`not` and hex(hex) = '000000ff'", true],
  ["first is null and first.count is null and not (id is null)", true],
  ["first.count > 1 or id = 7", true],
  ["first.count > 1 and id = 7", null],
  ["at = '1970-01-01T00:59:59.5+01:00' and at + '0.5s' = '1970-01-01' and date(at) = '1969-12-31'", true],
  ["at - '1969-12-31'", { seconds: 86_399n, nanos: 500_000_000 }],
  ["text(timestamp(-1500, 'ms'))", "1969-12-31T23:59:58.500Z"],
  ["items.count * id", [14n, 21n]],
  ["items.sizes + items.count", [[3n, 11n], [11n]]],
  ["items.sizes[1]", [9, null]],
  ["items.sku[1]", "mug"],
  ["(items.count + 1)[0]", 3n],
  ["length(items.sizes)", [2n, 1n]],
  ["length(items) + length(by_name) + length(blob) + length(items.sku)", 7n],
  ["any(items.sizes > 8)", true],
  ["any(all(items.sizes > 7))", true],
  ["all(any(items.sizes > 8))", false],
  ["all(tags = 'x') and not any(tags = 'x')", true],
  ["any(items.spare = 1)", null],
  ["first.sizes is null", true],
  ["unpack(blob, 'int8')", [0, -1]],
  ["only(by_name.key)", "a"],
  ["member(pay)", 4],
  ["member(attributes.value)", ["text", "-5", '{"sku":"x"}', "/w==", null]],
  ["int64(member(attributes[key='i'].value))", -5n],
  [
    "map(items.sku, items.sizes)",
    new Map([
      ["tea", [1, 9]],
      ["mug", [8]],
    ]),
  ],
  ["json(by_name)", '{"a":{"sku":"x","count":1}}'],
  ["json(map(items.sku, items.count + 0))", '{"tea":"2","mug":"3"}'],
  ["json(items[1])", '{"sku":"mug","count":3,"sizes":[8]}'],
  ["hex(items[1])", "0a036d756710031808"],
  ["coalesce(card, first.count, -1)", -1],
  ["coalesce(first, items[0]).sizes[1]", 9],
  ["coalesce(first, first).count", null],
  ["json(coalesce(map(items.sku, items.count), map(items.sku, items.count)))", '{"tea":2,"mug":3}'],
  ["default(first.sku)", ""],
  ["round(ratio * 25)", 3],
])("%s", (text, value) => {
  expect(valuesAt(schema, text, record)).toEqual([value]);
});

test.each([
  ["id + 1", "int64"],
  ["ratio * id", "float32"],
  ["ratio + 0.5", "float32"],
  ["id + 0.5", "float64"],
  ["ratio / 2", "float64"],
  ["coalesce(card, 1)", "int32"],
  ["coalesce(card, 5000000000)", "int64"],
  ["coalesce(card, big)", "int64"],
  ["coalesce(card, cash)", "int32?"],
  ["coalesce(first, items[0])", "struct?"],
  ["date(at)", "date?"],
  ["at - at", "duration?"],
  ["json(items)", "json[]"],
  ["unpack(first.sku, 'float16')", "float32[]?"],
  ["map(attributes.key, member(attributes.value))", "map<string, string>"],
])("%s is %s", (text, type) => {
  const [field] = compile({ schema, message: "M", fields: [text] }).fields;
  expect(typeText(field.type) + (field.nullable ? "?" : "")).toBe(type);
});

test("a column is called as it was written, unless it has an alias or is one name in backticks", () => {
  const fields = [" id + 1 ", "id as `a b`", "hex(blob) AS h", "`user_name`", "userName", "not as n"];
  const names = compile({ schema, message: "M", fields }).fields.map(({ name }) => name);
  expect(names).toEqual(["id + 1", "a b", "h", "user_name", "userName", "n"]);
});

test("the row itself can be given as bytes or JSON", () => {
  const batch = decode(schema, { fields: ["bytes(*) as b", "json(*) as j"] }, "0807 2201 61", "");
  expect(batch.toRows()).toEqual([
    { b: hex("0807 2201 61"), j: '{"id":7,"userName":"a"}' },
    { b: hex(""), j: "{}" },
  ]);
});

describe("proto2", () => {
  const old = proto2(`
    package p;
    enum E { FIVE = 5; SIX = 6; }
    message Inner { optional int32 x = 1; }
    message M {
      optional Inner p = 1; optional float f = 2 [default = 1.5]; optional E e = 3; optional bytes b = 4 [default = "\\377"];
      extensions 10 to 20;
    }
    extend M { optional int32 ext = 10; }`);

  test("parentheses hold an extension if the schema has one", () => {
    expect(valuesAt(old, "(p.ext) + (p.x)", [len(1, int(1, 2)), int(10, 40)])).toEqual([42n]);
  });

  test("default() is the declared default, or an enum's first value", () => {
    const fields = ["default(f) as f", "default(e) as e", "default(b) as b", "default(p.x) as x"];
    expect(decode(old, { fields }, "").toRows()).toEqual([{ f: 1.5, e: 5, b: hex("ff"), x: 0 }]);
  });
});

describe("an alias in a condition", () => {
  const kept = (fields: string[], where: string) => decode(schema, { fields, where }, record).numRows;

  test("wins over a field where it stands alone", () => expect(kept(["id + 1 as id"], "id = 8")).toBe(1));
  test("gives way at the start of a longer path", () =>
    expect(kept(["id as items"], "items[0].count = 2 and items = 7")).toBe(1));
  test("starts a longer path where no field has its name", () => {
    expect(kept(["items[1] as second", "items.count + 1 as more"], "second.sku = 'mug' and more[0] = 3")).toBe(1);
  });
});

describe("definitions", () => {
  const definitions = [
    ["a/b", "only(tags)"],
    ["n", "items.count"],
  ] as const;
  const compileWith = (fields: string[], where?: string) =>
    compileVariant({ schema, message: "M", fields, where }, { definitions });

  test("stand for their expressions", () => {
    const batch = compileWith(["`a/b`", "n[1] + 1 as m"], "any(n = 2)").decode([bytesOf(record), bytesOf("")]);
    expect(batch.toRows()).toEqual([{ "a/b": null, m: 4n }]);
  });

  test("are the only names", () => {
    expect(errorOf(() => compileWith(["id"])).reason).toContain('No record has a feature "id"');
    expect(errorOf(() => compileWith(["n"], "a/b = 'x'")).reason).toContain("needs backticks: `a/b`");
  });
});

test.each([
  ["\"user_name\" ^= 'x'", "compares two literals"],
  ["user_name = ^tea", "write 'tea' in quotes"],
  ["kind = ^'BUG'", "Nearest: BIG"],
  ["pay = ^'cart'", "Nearest: card"],
  ["pay ^< 'card'", "no order"],
  ["id ^= '7'", "Write a number with no quotes"],
  ["at ^> 5", "timestamp(x, unit)"],
  ["at > ^'2027-01-04 10:00:00'", "with its zone"],
  ["date(at) = ^'2027-02-30'", "no date"],
  ["first ^= 1", "Name a field"],
  ["card = ^null", 'write "is null"'],
  ["^items.count > 1", "Write any(items.count > 1) or all(items.count > 1)"],
  ["^items is null", "length()"],
  ["^any(id > 1)", "condition on a list"],
  ["any(items.sku ^= tags)", "different lists"],
  ["any(items[0].sizes ^= items[1].sizes)", "different lists"],
  ["^id", "A condition is wanted here"],
  ["id > 1 ^&& id < 9", 'Write "and"'],
  ["1 < id ^< 9", "do not chain"],
  ["'x' in ^tags", "any(list = value)"],
  ["^lenght(tags) > 1", "Nearest: length"],
  ["^timestamp(id) > at", "Write timestamp(x, unit)"],
  ["timestamp(id, ^'sec') > at", "Expected one of 's', 'ms', 'us', 'ns'"],
  ["text(^first) = 'x'", "json()"],
  ["member(^card) = 1", "path of a oneof"],
  ["^user_name + 1 > 0", "takes numbers"],
  ["id > ^18446744073709551616", "does not fit 64 bits"],
  ["id > ^int32('x')", 'The text "x" is not an int32'],
  ["ratio > ^1e39", "float32"],
  ["user_name like ^'a!' escape '!'", "ends in its escape"],
  ["(id > 1^", 'Expected ")"'],
  ["id > ^1st", "no number"],
  ['^"card" is null', "For the field, write card"],
  [`^"first.sku" not like 'a%'`, "For the field, write first.sku"],
  ['length(^"tags") > 1', "For the field, write tags"],
  ["id ^=== 1", 'Write "="'],
  ["id ^!== 1", 'Write "!="'],
  ["id ^=> 1", 'Write ">="'],
  ["tags ^| length > 1", "no pipes"],
  ["card ^?? 'x'", "coalesce"],
  ["card is not ^'x'", 'write "!="'],
  ["^count(tags) > 1", "length(x)"],
  ["items.^length > 1", "length(x)"],
  ["at ^> 2027-01-04", "in quotes: '2027-01-04'"],
  ["'x' = any(^tags)", "any(tags = value)"],
  ["items[count^>1].sku = 'x'", "one field=value"],
  ["any(items[^].sku = 'x')", "leave the brackets out"],
])("the mistake in %s", (marked, reason) => {
  const where = marked.replace("^", "");
  const error = errorOf(() => compile({ schema, message: "M", where }));
  const [first, ...rest] = error.reason.split("\n");
  expect(first).toContain(reason);
  expect([error.kind, ...rest]).toEqual(["argument", `  ${where}`, `  ${" ".repeat(marked.indexOf("^"))}^`]);
});
