import { readFileSync } from "node:fs";
import { create, toBinary, toJson } from "@bufbuild/protobuf";
import {
  DescriptorProtoSchema,
  DurationSchema,
  TimestampSchema,
  UninterpretedOptionSchema,
} from "@bufbuild/protobuf/wkt";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { DataType, Field } from "../../src/columns/types.ts";
import { csv } from "../../src/formats/text/csv.ts";
import { jsonl } from "../../src/formats/text/jsonl.ts";
import { takeWriter } from "../../src/formats/text/writer.ts";
import { Schema } from "../../src/schema/schema.ts";
import { range } from "../support/lists.ts";
import { anyTable, batchOf, columnOf, field, list, map, NAMES, struct } from "./tables.ts";
import { parseCsv, spell, write } from "./text.ts";

const one = (type: DataType | DataType["kind"], values: readonly unknown[], nullable = false) =>
  batchOf(
    [field("v", type, nullable)],
    values.map((v) => ({ v })),
  );

/** What `JSON.parse` should give for a cell, with floats as `Math.fround` leaves them. */
function expected(type: DataType, cell: unknown): unknown {
  if (cell === null) return null;
  switch (type.kind) {
    case "struct":
      return expectedObject(type.fields, cell as Record<string, unknown>);
    case "list":
      return (cell as unknown[]).map((item) => expected(type.item.type, item));
    case "map":
      return Object.fromEntries([...(cell as Map<string, unknown>)].map(([k, v]) => [k, expected(type.value.type, v)]));
    case "int64":
    case "uint64":
      return String(cell);
    case "float32":
    case "float64":
      if (!Number.isFinite(cell)) return String(cell);
      return { asymmetricMatch: (n: number) => Object.is(type.kind === "float32" ? Math.fround(n) : n, cell) };
    case "bytes":
    case "message":
      return Buffer.from(cell as Uint8Array).toString("base64");
    case "json":
      return JSON.parse(cell as string);
    default:
      return cell;
  }
}

function expectedObject(fields: readonly Field[], row: Record<string, unknown>) {
  const present = fields.filter(({ name }) => row[name] !== null);
  return Object.fromEntries(present.map(({ name, type }) => [name, expected(type, row[name])]));
}

async function expectToReadBack(fields: readonly Field[], rows: Record<string, unknown>[]) {
  const batch = batchOf(fields, rows);
  const objects = rows.map((row) => expectedObject(fields, row));
  expect((await write(jsonl, batch)).lines.map((line) => JSON.parse(line))).toEqual(objects);

  const [header, ...table] = parseCsv((await write(csv, batch, { rawCsv: true })).text);
  expect(header).toEqual(fields.map(({ name }) => name));
  const wanted = objects.map((object) => fields.map(({ name }) => object[name] ?? (fields.length > 1 ? null : "")));
  const read = table.map((cells, row) =>
    cells.map((cell, at) => (cell === null || typeof wanted[row][at] === "string" ? cell : JSON.parse(cell))),
  );
  expect(read).toEqual(wanted);
}

test("random tables read back from both formats", async () => {
  const property = fc.asyncProperty(anyTable, ({ fields, parts }) => expectToReadBack(fields, parts.flat()));
  await fc.assert(property, { seed: 2, numRuns: 150 });
});

describe("columns that few rows have", () => {
  /** Each row is followed by `gap` rows of nulls and empty lists. */
  function thinned(fields: readonly Field[], rows: Record<string, unknown>[], gap: number) {
    const sparse = fields.map((each) => ({ ...each, nullable: each.nullable || each.type.kind !== "list" }));
    const blank = Object.fromEntries(sparse.map(({ name, nullable }) => [name, nullable ? null : []]));
    return [sparse, rows.flatMap((row) => [row, ...Array(gap).fill(blank)])] as const;
  }

  test("read back, also within a struct that few rows have", async () => {
    const property = fc.asyncProperty(anyTable, fc.nat(12), async ({ fields, parts }, gap) => {
      const [inner, rows] = thinned(fields, parts.flat(), gap);
      await expectToReadBack(inner, rows);
      const outer = [field("s", struct(...inner))];
      await expectToReadBack(
        ...thinned(
          outer,
          rows.slice(0, 40).map((s) => ({ s })),
          8,
        ),
      );
    });
    await fc.assert(property, { seed: 3, numRuns: 100 });
  });

  test("keep their places among hundreds, around columns that all rows have", async () => {
    const arm = struct(field("n", "int64"), field("flag", "bool", true), field("tags", list("string")));
    const fields = range(0, 300).map((at) =>
      at % 7 === 3
        ? field(`list${at}`, list("float64"))
        : field(`f${at}`, at % 100 === 50 ? "int32" : arm, at % 100 !== 50),
    );
    const rows = range(0, 130).map((row) => {
      const cell = ({ type, nullable }: Field, at: number) => {
        const isSet = (at * 31) % 200 === row;
        if (type.kind === "list") return isSet ? [row / 4] : [];
        if (!nullable) return row;
        return isSet ? { n: BigInt(at), flag: at % 3 ? at % 2 === 0 : null, tags: [`t${row}`] } : null;
      };
      return Object.fromEntries(fields.map((each, at) => [each.name, cell(each, at)]));
    });
    await expectToReadBack(fields, rows);
  });

  test("hold only their own row of JSON that is never null", async () => {
    const schema = Schema.fromProto("message Tree { optional int32 n = 1; }");
    const entry = struct(
      field("tree", { kind: "message", typeName: "Tree" }),
      field("time", "duration"),
      field("j", "json"),
    );
    const value = { tree: Uint8Array.of(8, 5), time: { seconds: 1n, nanos: -1 }, j: "[]" };
    const cells = range(0, 20).map((row) => (row % 10 === 3 ? value : null));
    const text = '{"v":{"tree":{"n":5},"time":{"seconds":"1","nanos":-1},"j":[]}}';
    const batch = one(entry, cells, true);
    // The decoder spells a `Value` that is not there as null.
    const texts = cells.map((cell) => cell?.j ?? "null");
    Object.assign(batch.columns[0].children[2], columnOf(field("j", "json"), texts));
    const { lines } = await write(jsonl, batch, { schema });
    expect(lines).toEqual(cells.map((cell) => (cell ? text : "{}")));
  });

  test("may end many levels at once where a chunk of output is full", async () => {
    // Each struct ends with the 64 bytes of this empty list, and fewer than an eighth of them have the next level.
    const last = field("n".repeat(58), list("int32"));
    const wrap = (type: DataType) => struct(field("s", type, true), last);
    const others = range(0, 800).map((at) => (at < 8 ? { s: { s: {} } } : at < 80 ? { s: {} } : {}));
    const batchWith = (text: string) => {
      let [type, cell]: [DataType, unknown] = [{ kind: "string", validated: true }, text];
      for (let level = 0; level < 14; level++) {
        [type, cell] = [list(wrap(wrap(wrap(type)))), [...others, { s: { s: { s: cell } } }]];
      }
      return one(type, [cell]);
    };
    const { text, chunks } = await write(jsonl, batchWith("@".repeat(2 ** 19)));
    const first = Buffer.from(chunks.find((chunk) => chunk.includes(64)) as Uint8Array);
    const filling = "@".repeat(first.length - first.indexOf("@") - 1);
    expect((await write(jsonl, batchWith(filling))).text === text.replace(/@+/, filling)).toBe(true);
  });

  test("are not looked into where no row has them", async () => {
    const batch = batchOf([field("s", struct(field("n", "int32")), true), field("l", list("string"))], [{}, {}]);
    for (const column of batch.columns) Object.defineProperty(column, "children", { get: () => expect.unreachable() });
    expect((await write(jsonl, batch)).text).toBe('{"l":[]}\n{"l":[]}\n');
    expect((await write(csv, batch)).text).toBe('s,l\n,"[]"\n,"[]"\n');
    expect(batch.toRows()).toEqual(Array(2).fill({ s: null, l: [] }));
  });
});

test("a row is spelled exactly so", async () => {
  const byNumber: DataType = { kind: "map", key: field("key", "int32"), value: field("value", "int64", true) };
  const byFlag: DataType = { kind: "map", key: field("key", "bool"), value: field("value", "json") };
  const fields = [
    field("id", "int64"),
    field("gone", "int32", true),
    field("empty", "string"),
    field("none", "bytes"),
    field("nan", "float64"),
    field("user", struct(field("name", "string"), field("far", list("float32")))),
    field("ids", byNumber),
    field("flags", byFlag),
    field("doc", "json"),
  ];
  const batch = batchOf(fields, [
    {
      id: 9007199254740993n,
      nan: NaN,
      user: { name: 'a"b', far: [Infinity, 0.1] },
      ids: new Map([[-1, 2n]]).set(3, null as never),
      flags: new Map([[true, '{"a":1}']]),
      doc: '"=x"',
    },
  ]);
  expect((await write(jsonl, batch)).text).toBe(
    '{"id":"9007199254740993","empty":"","none":"","nan":"NaN","user":{"name":"a\\"b","far":["Infinity",0.1]},' +
      '"ids":{"-1":"2","3":null},"flags":{"true":{"a":1}},"doc":"=x"}\n',
  );
  expect((await write(csv, batch)).text).toBe(
    "id,gone,empty,none,nan,user,ids,flags,doc\n" +
      '9007199254740993,,"","",NaN,"{""name"":""a\\""b"",""far"":[""Infinity"",0.1]}",' +
      '"{""-1"":""2"",""3"":null}","{""true"":{""a"":1}}","""=x"""\n',
  );
});

test("a row of nulls is still a row, and no rows leave the header", async () => {
  expect((await write(jsonl, one("int32", [null, 1], true))).text).toBe('{}\n{"v":1}\n');
  expect((await write(csv, one("int32", [null, 1], true))).text).toBe('v\n""\n1\n');
  expect((await write(csv, one("int32", [null], true))).text).toBe('v\n""\n');
  expect((await write(csv, one("int32", []))).text).toBe("v\n");
  expect((await write(jsonl, one("int32", []))).text).toBe("");
});

describe("text", () => {
  const latin1 = String.fromCharCode(...Array(256).keys());
  const shifted = Array.from({ length: 34 }, (_, at) => `${"x".repeat(at)}${latin1}\ufeff€😀`);

  test("no control character reaches JSONL, from values, keys, names or JSON", async () => {
    const fields = [field(latin1, "string"), field("map", map("json"))];
    const rows = shifted.map((text) => ({ [latin1]: text, map: new Map([[text, JSON.stringify(text)]]) }));
    const objects = shifted.map((text) => ({ [latin1]: text, map: { [text]: text } }));
    const { lines } = await write(jsonl, batchOf(fields, rows));
    expect(lines.join("")).not.toMatch(/\p{Cc}/u);
    expect(lines.map((line) => JSON.parse(line))).toEqual(objects);
    const nested = parseCsv((await write(csv, one(struct(...fields), rows))).text);
    expect(nested.slice(1).flat()).toEqual(lines);
  });

  test("a CSV cell keeps every character, and is quoted only where it must be", async () => {
    const { text } = await write(csv, one("string", shifted), { rawCsv: true });
    expect(parseCsv(text).slice(1).flat()).toEqual(shifted);
    const long = "é\\ ".repeat(20);
    expect(await spell("string", [long, ",", `${long};`, 'a"', "a\tb"])).toEqual([
      long,
      '","',
      `"${long};"`,
      '"a"""',
      '"a\tb"',
    ]);
  });

  test("plain cells of every length", async () => {
    const values = Array.from({ length: 1100 }, (_, length) => `${length}abcdefghijk`.repeat(100).slice(0, length + 1));
    expect(await spell("string", values)).toEqual(values);
  });

  test("a rare character is found at any distance into plain text", async () => {
    const cells = range(0, 3000).map((row) => {
      const plain = "x".repeat((row * 7) % 90);
      return row % 61 === 60 ? `${plain.slice(row % 50)}${'",\n\\\x7f\x85'[row % 6]}${plain.slice(0, row % 3)}` : plain;
    });
    const rows = cells.map((v) => ({ v, w: [v] }));
    await expectToReadBack([field("v", "string"), field("w", list("string"))], rows);
    expect((await write(jsonl, one("string", cells))).text).not.toMatch(/[\x7f\x85]/);
  });

  test("invalid UTF-8 is written as \\xNN and counted", async () => {
    const batch = one(list({ kind: "string", validated: false }), [
      [Uint8Array.of(0x61, 0xc2), Uint8Array.of(0x80), "é"],
    ]);
    expect(await write(jsonl, batch)).toMatchObject({ text: '{"v":["a\\\\xc2","\\\\x80","é"]}\n', escapedStrings: 2 });
  });

  test("base64 of every length", async () => {
    const values = Array.from({ length: 300 }, (_, n) => Buffer.from(Array.from({ length: n + 1 }, (_, i) => ~i * n)));
    expect(await spell("bytes", values)).toEqual(values.map((value) => value.toString("base64")));
  });
});

describe("the guard against formulas", () => {
  const formulas = [
    "=1+1",
    "+A1",
    "-2+3",
    "@SUM(A1)",
    "\t1",
    "\r1",
    "-",
    "-.",
    "-1e",
    "-e1",
    "+1.2.3",
    "  =1",
    "＝1",
    '=A("b",1)',
    "'=1",
    "''-a",
  ];
  const harmless = ["", "-5", "+1.5e-3", "-.5", "-5.", "1=1", " ", " - a", "'", "''", "'tis", "'-5", "ａ", "a\n=1"];
  const batch = one("string", [...formulas, ...harmless]);
  const cells = (text: string) => parseCsv(text).slice(1).flat();

  test("puts an apostrophe before each, and counts them", async () => {
    const { text, guardedCells } = await write(csv, batch);
    expect(cells(text)).toEqual([...formulas.map((formula) => `'${formula}`), ...harmless]);
    expect(guardedCells).toBe(formulas.length);
  });

  test("is undone by the expression in the docs", async () => {
    const docs = readFileSync(new URL("../../docs/text-formats.md", import.meta.url), "utf8");
    const guard = new RegExp(/^const GUARD = \/(.*)\/;$/m.exec(docs)?.[1] as string);
    const unit = fc.constantFrom(..."'''=+-@＝－ \t\r\n1.ea\"");
    const values = [
      ...formulas,
      ...harmless,
      ...fc.sample(fc.string({ unit, maxLength: 5 }), { seed: 1, numRuns: 5000 }),
    ];
    const { text } = await write(csv, one("string", values));
    expect(cells(text).map((cell) => cell?.replace(guard, ""))).toEqual(values);
  });

  test("is off in raw CSV and in JSONL", async () => {
    const { text, guardedCells } = await write(csv, batch, { rawCsv: true });
    expect([cells(text), guardedCells]).toEqual([[...formulas, ...harmless], 0]);
    expect((await write(jsonl, batch)).lines[0]).toBe('{"v":"=1+1"}');
  });

  test("covers names from the schema, and leaves other types alone", async () => {
    const status: DataType = { kind: "enum", typeName: "E", names: new Map([[0, "=A"]]) };
    const fields = [field("=a,b", status), field("n", "float64"), field("b", "bytes"), field("l", list("string"))];
    const { text } = await write(csv, batchOf(fields, [{ n: -Infinity, b: Uint8Array.of(0xf8), l: ["=1"] }]));
    expect(text).toBe(`"'=a,b",n,b,l\n'=A,-Infinity,+A==,"[""=1""]"\n`);
  });
});

describe("enums and oneofs", () => {
  test("are named, with digits for an undeclared number", async () => {
    const numbers = [-(2 ** 31), -7, -1, 0, 1, 2, 3, 9, 500, 501, 2 ** 31 - 1];
    for (const declared of [[], [0], [500, 0, -7], [3, 2, 1, 0, 2 ** 31 - 1, -(2 ** 31)]]) {
      const names = new Map(declared.map((number) => [number, `N${number}`]));
      const wanted = numbers.map((number) => names.get(number) ?? String(number));
      expect(await spell({ kind: "enum", typeName: "E", names }, numbers)).toEqual(wanted);
    }
  });

  test("only enums can be numbers", async () => {
    const fields = [
      field("e", list({ kind: "enum", typeName: "E", names: NAMES })),
      field("o", { kind: "oneof", names: NAMES }),
    ];
    const batch = batchOf(fields, [{ e: [-1, 7], o: 0 }]);
    expect((await write(jsonl, batch)).text).toBe('{"e":["MINUS","7"],"o":"ZERO"}\n');
    expect((await write(jsonl, batch, { enums: "number" })).text).toBe('{"e":[-1,7],"o":"ZERO"}\n');
  });
});

describe("times", () => {
  const nanos = fc.tuple(fc.nat(999_999_999), fc.constantFrom(1, 1e3, 1e6, 1e9)).map(([n, unit]) => n - (n % unit));
  const sample = (min: bigint, max: bigint) =>
    fc.sample(fc.record({ seconds: fc.bigInt(min, max), nanos }), { seed: 3, numRuns: 2000 });

  test("timestamps are as in protobuf-es", async () => {
    const days = ["1899-12-25", "1999-12-25", "2023-12-25"].flatMap((start) =>
      Array.from({ length: 400 }, (_, day) => ({ seconds: BigInt(Date.parse(start) / 1000 + day * 86_400), nanos: 0 })),
    );
    const ends = [-62_135_596_800n, 253_402_300_799n, -1n].map((seconds) => ({ seconds, nanos: 999_999_999 }));
    const times = [...sample(-62_135_596_800n, 253_402_300_799n), ...days, ...ends];
    const wanted = times.map((time) => toJson(TimestampSchema, create(TimestampSchema, time)));
    expect(await spell("timestamp", times)).toEqual(wanted);
  });

  test("durations are as in protobuf-es", async () => {
    const positive = [...sample(0n, 315_576_000_000n), { seconds: 0n, nanos: 5 }];
    const times = positive.flatMap((time) => [time, { seconds: -time.seconds, nanos: 0 - time.nanos }]);
    const wanted = times.map((time) => toJson(DurationSchema, create(DurationSchema, time)));
    expect(await spell("duration", times)).toEqual(wanted);
  });

  test.each([
    ["timestamp", 253_402_300_800n, 0, "+010000-01-01T00:00:00Z"],
    ["timestamp", -62_135_596_801n, 0, "0000-12-31T23:59:59Z"],
    ["duration", -(2n ** 63n), 0, "-9223372036854775808s"],
  ] as const)("a %s of %i s and %i ns is exact, and is no formula", async (kind, seconds, nanos, text) => {
    expect(await spell(kind, [{ seconds, nanos }])).toEqual([text]);
    expect((await write(jsonl, one(kind, [{ seconds, nanos }, null], true))).text).toBe(`{"v":"${text}"}\n{}\n`);
  });

  test.each([
    ["timestamp", 0n, -1, "1970-01-01T00:00:01Z"],
    ["timestamp", 0n, 1e9, "1970-01-01T00:00:01Z"],
    ["duration", -2n, 5e8, "1s"],
    ["duration", 0n, -1e9, "1s"],
  ] as const)("a %s of %i s and %i ns keeps both fields", async (kind, seconds, nanos, oneSecond) => {
    const times = [
      { seconds, nanos },
      { seconds: 1n, nanos: 0 },
    ];
    const wanted = [{ seconds: String(seconds), nanos }, oneSecond];
    expect(JSON.parse((await write(jsonl, one(list(kind), [times]))).text)).toEqual({ v: wanted });
    const [, ...cells] = parseCsv((await write(csv, one(kind, times))).text).flat();
    expect(cells).toEqual([JSON.stringify(wanted[0]), oneSecond]);
    expect(parseCsv((await write(csv, one(list(kind), [times]))).text)[1]).toEqual([JSON.stringify(wanted)]);
  });
});

test("a message kept as bytes is printed in full", async () => {
  const schema = Schema.fromDescriptors(DescriptorProtoSchema);
  const name = `\x9b${"é".repeat(2000)}`;
  const bytes = toBinary(DescriptorProtoSchema, create(DescriptorProtoSchema, { nestedType: [{ name }] }));
  const batch = one({ kind: "message", typeName: DescriptorProtoSchema.typeName }, [bytes, null], true);
  const { lines } = await write(jsonl, batch, { schema });
  expect(JSON.parse(lines[0])).toMatchObject({ v: { nested_type: [{ name }] } });
  expect(lines[0]).toContain("\\u009b");
  expect(lines[1]).toBe("{}");
  const [, [cell]] = parseCsv((await write(csv, batch, { schema })).text);
  expect(JSON.parse(cell as string)).toEqual(JSON.parse(lines[0]).v);
});

test("invalid text within a kept message is counted, and text that only looks escaped is not", async () => {
  const schema = Schema.fromProto("message Tree { repeated string names = 1; repeated Tree kids = 2; }");
  const trees = ["0a01ff 0a0161 1204 0a02c328", "0a04 5c786666"].map((hex) =>
    Buffer.from(hex.replaceAll(" ", ""), "hex"),
  );
  const { lines, escapedStrings } = await write(jsonl, one({ kind: "message", typeName: "Tree" }, trees), { schema });
  expect(JSON.parse(lines[0]).v).toEqual({ names: ["\\xff", "a"], kids: [{ names: ["\\xc3("], kids: [] }] });
  expect(escapedStrings).toBe(2);
});

describe("large output", () => {
  test("of small columns comes in pieces of whole rows, near the size of a batch", async () => {
    const name = "n".repeat(1000);
    const rows = Array.from({ length: 15_001 }, (_, index) => ({ [name]: index }));
    const { pieces, text } = await write(jsonl, batchOf([field(name, "int32")], rows));
    expect(text === rows.map((row) => `${JSON.stringify(row)}\n`).join("")).toBe(true);
    for (const { chunks } of pieces) {
      expect(Buffer.concat(chunks).length).toBeLessThan(1.1 * jsonl.batchBytes);
      expect(Buffer.concat(chunks).at(-1)).toBe(10);
    }
  });

  test("has long bytes within a kept message whole", async () => {
    const stringValue = Buffer.from(Array.from({ length: 100_000 }, (_, index) => index * 7));
    const bytes = toBinary(UninterpretedOptionSchema, create(UninterpretedOptionSchema, { stringValue }));
    const batch = one({ kind: "message", typeName: UninterpretedOptionSchema.typeName }, [bytes]);
    const { text } = await write(jsonl, batch, { schema: Schema.fromDescriptors(UninterpretedOptionSchema) });
    expect(JSON.parse(text).v.string_value).toBe(stringValue.toString("base64"));
  });

  test("may be cut into chunks anywhere", async () => {
    const name = "n".repeat(300_000);
    const value = { [name]: '"\x01'.repeat(100_000), lists: Array(300_000).fill([]), bytes: Buffer.alloc(600_001, 7) };
    const type = struct(field(name, "string"), field("lists", list(list("int32"))), field("bytes", "bytes"));
    const { lines, chunks } = await write(jsonl, one(type, [value]));
    expect(lines[0] === JSON.stringify({ v: { ...value, bytes: value.bytes.toString("base64") } })).toBe(true);
    expect(new Set(chunks.map((chunk) => chunk.buffer)).size).toBeGreaterThan(5);
  });

  test("does not leave a large memory behind", async () => {
    const batch = one("bytes", [Buffer.alloc(66 * 2 ** 20)]);
    const [{ chunks }, ...rest] = (await jsonl.encoder(batch.fields, {}))(batch);
    expect(chunks.reduce((size, chunk) => size + chunk.length, 0)).toBe(88 * 2 ** 20 + '{"v":""}\n'.length);
    expect(rest).toEqual([]);
    expect(takeWriter().memoryBytes).toBeLessThan(2 ** 20);
  });
});
