import assert from "node:assert/strict";
import { expect, test } from "vitest";
import { compile } from "../../src/decoder/compile.ts";
import type { CompileOptions, Decoder } from "../../src/decoder/types.ts";
import { WirecolError } from "../../src/errors.ts";
import { Schema } from "../../src/schema/schema.ts";
import { rowsOf } from "../decoder/support/cells.ts";
import { range, times } from "../support/lists.ts";
import { mutate, Random } from "../support/random.ts";
import { int, join, len } from "../support/wire.ts";
import { ExpressionMaker } from "./support/generate.ts";
import { randomRecords, schema } from "./support/records.ts";
import { scopeOf } from "./support/scopes.ts";
import { print } from "./support/tree.ts";

const RUNS = Number(process.env.WIRECOL_FUZZ_RUNS ?? 3000);
const timeout = 60_000 + RUNS * 20;

const TOKEN = /\w+(?:\.\d\w*)?|'[^']*'|[<>!=]=|\s+|./gsu;
const ODDITIES = [
  ...[
    "\0",
    "\ud800",
    "😀",
    "\\",
    '"',
    "'",
    "`",
    "``",
    "@",
    "*",
    "/",
    "(",
    ")",
    "[",
    "]",
    ",",
    ".",
    "--",
    " as ",
    "null",
  ],
  ...["1e999", "1e-999", "0x1", "1.", ".5", "9".repeat(30), "-0", '"\\ud800"', "''", "_index", "c0", "__proto__"],
  ...["constructor", "toString(", " escape ", "'2027-02-30'", "'1e9999s'", "(t.Point)", "(t.Item)"],
];

const RECORDS = randomRecords(new Random(0), 12).map(({ bytes }) => bytes);

type Texts = Pick<CompileOptions, "fields" | "where" | "rows">;

/** A decoder that works, or null for a refusal. That must be one of ours, and point into one of the texts. */
function attempt(options: Texts): Decoder | null {
  let decoder: Decoder | undefined;
  try {
    decoder = compile({ schema, message: "t.Record", onError: "skip", ...options });
    rowsOf(decoder.decode(RECORDS));
    return decoder;
  } catch (cause) {
    const isOurs = !decoder && cause instanceof WirecolError;
    if (isOurs && (cause.kind === "limit" || (cause.kind === "argument" && pointsInto(cause, options)))) return null;
    throw new Error(`${String(cause).slice(0, 1000)}\n${JSON.stringify(options).slice(0, 1000)}`, { cause });
  }
}

function pointsInto({ reason }: WirecolError, { fields = [], where = [] }: Texts): boolean {
  const [, shown, indent] = /\n {2}(.*)\n {2}( *)\^$/.exec(reason) ?? [];
  if (shown === undefined) return false;
  // A long text may be shown in part.
  const part = shown.replace(/^…|…$/g, "");
  const texts = [...fields, ...[where].flat()].map((text) => text.replace(/\s/g, " "));
  return indent.length <= [...shown].length && texts.some((text) => text.includes(part));
}

test("mutated and random texts give a decoder, or an error with a caret", { timeout }, () => {
  const random = new Random(Number(process.env.WIRECOL_SEED ?? 0));
  const maker = new ExpressionMaker(random, scopeOf().paths);
  const tokensOf = (text: string) => text.match(TOKEN) ?? [];
  const columns = times(200, () => tokensOf(print(maker.column(random.below(4)), random)));
  const conditions = times(200, () => tokensOf(print(maker.condition(1 + random.below(3)), random)));
  const words = [...new Set([...columns, ...conditions].flat())];
  const names = words.filter((word) => /^[\w']/.test(word));
  // A name in place of a name mostly parses, and so reaches the checks of types.
  const invent = (old = "") => random.pick(random.chance(0.2) ? ODDITIES : /^[\w']/.test(old) ? names : words);

  let accepted = 0;
  for (let run = 0; run < RUNS; run++) {
    const isCondition = random.chance(0.5);
    const original = random.pick(isCondition === random.chance(0.9) ? conditions : columns);
    const text = random.chance(0.1)
      ? times(random.below(8), () => invent()).join(random.pick(["", " "]))
      : mutate(original, (bound) => random.below(bound), invent).join("");
    if (attempt(isCondition ? { fields: ["ints as c0"], where: text } : { fields: [text] })) accepted++;
  }
  expect(accepted).toBeGreaterThan(RUNS / 20);
  expect(accepted).toBeLessThan(RUNS / 2);
});

const MANY = 100_000;
const chain = (operand: string, operator: string, count = 12_000) => times(count, () => operand).join(operator);
const nest = (open: string, core: string, close: string) => open.repeat(MANY) + core + close.repeat(MANY);

test.each([
  ["parentheses", nest("(", "i32 > 1", ")")],
  ["unclosed parentheses", nest("(", "i32 > 1", "")],
  ["calls", `${nest("floor(", "i32", ")")} > 1`],
  ["quantifiers", nest("any(", "ints > 1", ")")],
  ["not", nest("not ", "flag", "")],
  ["minus signs", `${nest("-", "i32", "")} > 1`],
  ["is null", nest("", "flag", " is null")],
  ["indices", `${nest("", "(ints)", "[0]")} > 1`],
  ["steps", `${chain("inner", ".")} is null`],
  ["or", chain("i32 = 1", " or ")],
  ["and", chain("flag", " and ")],
  ["sums", `${chain("i32", " + ")} > 1`],
  ["products", `${chain("real", " * ")} > 1`],
  ["comparisons", chain("flag", " = ")],
  ["values", `i32 in (${chain("1", ",")})`],
  ["arguments", `coalesce(${chain("big", ", ")}) > 1`],
  ["digits", `i32 > ${"9".repeat(MANY)}`],
  ["digits of a fraction", `f32 > 0.${"3".repeat(MANY)} or i32 > 0.${"3".repeat(MANY)}`],
  ["a huge exponent", "i32 > 1e999999999999 or f32 > 1e999999999999"],
  ["a tiny exponent", "i32 > 1e-999999999999 or f32 > 1e-999999999999"],
  ["digits of an exponent", `u64 > 1e${"9".repeat(MANY)}`],
  ["a huge index", `(ints)[${"9".repeat(400)}] > 1`],
  ["digits of a duration", `wait > '${"9".repeat(MANY)}s'`],
  ["quotes", `tag = '${"''".repeat(MANY)}'`],
  ["escapes", `tag = "${"\\n".repeat(50 * MANY)}"`],
  ["backticks", `\`${"``".repeat(MANY)}\` = 1`],
  ["wildcards", `tag like '${"%_".repeat(MANY)}b'`],
])("a text with too much of %s is taken or refused", (_, text) => {
  for (const options of [{ fields: [`${text} as c`] }, { fields: ["i32"], where: text }])
    expect(() => attempt(options)).not.toThrow();
});

test("long lists and chains, as a program might write them, give the right rows", () => {
  const records = range(0, 50).map((number) => join(int(1, number * 700), len(11, `w${number * 700}`)));
  const kept = (where: string | string[]) =>
    compile({ schema, message: "t.Record", fields: ["i32"], where })
      .decode(records)
      .toRows()
      .map(({ i32 }) => i32);
  const multiples = (count: number) => times(count, (index) => index * 3);
  const expected = (count: number) => times(50, (number) => number * 700).filter((n) => n % 3 === 0 && n < count * 3);

  expect(kept(`i32 in (${multiples(10_000)})`)).toEqual(expected(10_000));
  expect(kept(`tag in (${multiples(10_000).map((each) => `'w${each}'`)})`)).toEqual(expected(10_000));
  expect(
    kept(
      multiples(1000)
        .map((each) => `i32 = ${each}`)
        .join(" or "),
    ),
  ).toEqual(expected(1000));
  expect(kept(range(1, 1000).map((each) => `i32 != ${each}`))).toEqual([0, ...range(2, 50).map((n) => n * 700)]);
  expect(kept(`${chain("i32", " + ", 50)} = 35000`)).toEqual([700]);
});

const KEYWORDS = ["not", "and", "or", "in", "is", "like", "escape", "null", "true", "false", "as", "any", "text", "e5"];

const KEYWORD_SCHEMA = Schema.fromProto(`edition = "2023";
  message Leaves { ${KEYWORDS.map((name, index) => `int32 ${name} = ${index + 1};`).join(" ")} extensions 99; }
  message Lists { ${KEYWORDS.map((name, index) => `repeated Leaves ${name} = ${index + 1};`).join(" ")} }
  message Maps { ${KEYWORDS.map((name, index) => `map<string, Leaves> ${name} = ${index + 1};`).join(" ")} }
  extend Leaves { int32 length = 99; }`);

test("a path keeps its meaning and its name, whatever keywords, spaces and alias it has", () => {
  const random = new Random(1);
  const leaves = join(...KEYWORDS.map((_, index) => int(index + 1, index + 1)), int(99, 99));
  const key = "a' or \\ (";
  const records = {
    Leaves: leaves,
    Lists: join(...KEYWORDS.map((_, index) => len(index + 1, leaves))),
    Maps: join(
      ...KEYWORDS.flatMap((_, index) => [key, "\\"].map((each) => len(index + 1, len(1, each), len(2, leaves)))),
    ),
  };
  // An alias that starts with a backtick is a quoted name, and so is not among these.
  const aliases = [...KEYWORDS, "a+b", "x(1)", "1", "a`b", "a'b", "@k", "é", "a,b", "-", "/"];

  for (let run = 0; run < 600; run++) {
    const message = random.pick(["Leaves", "Lists", "Maps"] as const);
    const [outer, field] = times(2, () => random.pick(KEYWORDS));
    const subscript = {
      Leaves: [],
      Lists: random.pick([["0"], ["-0"], [field, "=", String(KEYWORDS.indexOf(field) + 1)]]),
      Maps: [random.pick([JSON.stringify(key), "'\\'"])],
    }[message];
    const number = random.below(KEYWORDS.length + 1);
    const tokens = [
      ...(random.chance(0.2) ? ["/"] : []),
      ...(message === "Leaves" ? [] : [outer, "[", ...subscript, "]", "."]),
      ...(number < KEYWORDS.length ? [KEYWORDS[number]] : ["(", random.pick(["length", ".length"]), ")"]),
    ];
    const path = tokens.join(random.pick(["", "", " ", "\n", "\u00a0"]));
    const alias = random.pick(aliases);
    const [text, name] = random.pick([
      [` ${path} `, path],
      [`${path} as ${alias}`, alias],
      [`${path}\tas ${JSON.stringify(`${alias} as "x"`)} `, `${alias} as "x"`],
      [`${path} as 'a\\ b'`, "a\\ b"],
    ]);
    const rows = compile({ schema: KEYWORD_SCHEMA, message, fields: [text] })
      .decode([records[message]])
      .toRows();
    assert.deepEqual(rows, [{ [name]: number < KEYWORDS.length ? number + 1 : 99 }], JSON.stringify(text));
  }
});
