import { expect, test } from "vitest";
import { compile } from "../../src/decoder/compile.ts";
import { checkBatch } from "../decoder/support/sample.ts";
import { errorOf } from "../support/errors.ts";
import { times } from "../support/lists.ts";
import { Random, seeds } from "../support/random.ts";
import { pack } from "../support/wire.ts";
import { ExpressionMaker } from "./support/generate.ts";
import { randomRecords, schema } from "./support/records.ts";
import { scopeOf } from "./support/scopes.ts";
import { type Outcome, outcomesOf, randomSelection, signatureOf, signatureOfField } from "./support/selection.ts";
import { COMPARISONS, nodesOf, print } from "./support/tree.ts";

const ROWS = [
  undefined,
  "groups",
  "groups.items",
  "named",
  "inner",
  "inner.items",
  "chosen",
  'groups[tag="a"]',
  'groups[tag="a"].items',
  'groups.items[tag="b"]',
  "groups.ints",
];

const OPERATIONS = [
  ...["or", "and", "not", "is null", "is not null", ...COMPARISONS, "in", "not in", "like", "not like", "+", "-", "*"],
  ...["/", "negate", "index", "text", "hex", "bytes", "json", "int32", "int64", "float32", "float64", "floor", "round"],
  ...["timestamp", "date", "unpack", "coalesce", "default", "member", "length", "map", "only", "any", "all", "alias"],
  ...["path", "literal"],
];

interface Options {
  readonly fields: string[];
  readonly where: string[];
  readonly rows: string | undefined;
}

function checkDecoding(random: Random, options: Options, signatures: string[], cases: Outcome[]) {
  const input = cases.map(({ bytes }) => bytes);
  const onError = random.chance(0.7) ? "skip" : "fail";
  const decoder = compile({ schema, message: "t.Record", ...options, onError });
  expect(decoder.fields.map(signatureOfField)).toEqual(signatures);

  if (onError === "skip") checkBatch(decoder.decode(input), cases);
  else {
    const good = cases.filter(({ rows }) => rows);
    checkBatch(decoder.decode(good.map(({ bytes }) => bytes)), good);
    const record = cases.findIndex(({ rows }) => !rows);
    if (record >= 0) expect(errorOf(() => decoder.decode(input))).toMatchObject({ kind: "data", record });
  }

  const maxBytes = random.pick([1, 300, 3000]);
  const parts = random.chance(0.5) ? input : pack(input);
  const end = maxBytes === 1 ? Math.min(cases.length, 8) : cases.length;
  for (let start = 0; start < end; ) {
    const { batch, next, recordOfRows } = decoder.decodePart(parts, { start, maxBytes, onError: "skip" });
    expect(next).toBeGreaterThan(start);
    const own = cases.slice(start, next);
    checkBatch(batch, own, start);
    expect([...recordOfRows()]).toEqual(own.flatMap(({ rows }, index) => rows?.map(() => start + index) ?? []));
    start = next;
  }

  if (onError === "skip" && cases.length > 0 && random.chance(0.1)) {
    // Mostly one record, so that nearly all rows are kept, dropped or bad.
    const usual = random.pick(cases);
    const many = times(1000, () => (random.chance(0.03) ? random.pick(cases) : usual));
    checkBatch(decoder.decode(pack(many.map(({ bytes }) => bytes))), many);
  }
}

const timeout = 60_000 * seeds(2).length;

test.each(ROWS)("random expressions with the rows %s equal a plain evaluation", { timeout }, (rows) => {
  const scope = scopeOf(rows);
  const seen = { kept: 0, dropped: 0, bad: 0, judged: 0, records: 0, operations: new Set<string>() };
  for (const seed of seeds(rows ? 1 : 6)) {
    const random = new Random(seed * ROWS.length + ROWS.indexOf(rows));
    const records = randomRecords(random, 40);
    const maker = new ExpressionMaker(random, scope.paths);
    for (let round = 0; round < 25; round++) {
      const selection = randomSelection(random, maker);
      const { columns, conditions } = selection;
      const style = random.chance(0.5) ? random : undefined;
      const fields = columns.map((column, index) => `${print(column, style)} as c${index}`);
      const options = { fields, where: conditions.map((condition) => print(condition, style)), rows };
      const cases = outcomesOf(selection, scope, records);
      try {
        checkDecoding(random, options, columns.map(signatureOf), cases);
      } catch (cause) {
        throw new Error(`${(cause as Error).message}\n${JSON.stringify({ seed, ...options })}`, { cause });
      }
      for (const root of [...columns, ...conditions]) for (const { op } of nodesOf(root)) seen.operations.add(op);
      seen.records += records.length;
      seen.judged += cases.length;
      for (const { rows, dropped } of cases) {
        if (!rows) seen.bad++;
        else if (conditions.length > 0) seen.kept += rows.length;
        seen.dropped += dropped;
      }
    }
  }
  expect(Math.min(seen.kept, seen.dropped, seen.bad)).toBeGreaterThan(5);
  expect(seen.judged / seen.records).toBeGreaterThan(0.9);
  if (!rows) expect(seen.operations).toEqual(new Set(OPERATIONS));
});
