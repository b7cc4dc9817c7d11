/**
 * Evaluates expressions with wirecol and with DuckDB on the same rows. Each value must be the same, and DuckDB must
 * raise an error for the rows that wirecol calls bad. A condition must also keep the same rows as a filter.
 */
import { execFileSync } from "node:child_process";
import { inspect, isDeepStrictEqual, parseArgs } from "node:util";
import { compile } from "../../src/decoder/compile.ts";
import { rowsOf } from "../../test/decoder/support/cells.ts";
import { ExpressionMaker } from "../../test/expressions/support/generate.ts";
import { randomRecords, schema } from "../../test/expressions/support/records.ts";
import { scopeOf } from "../../test/expressions/support/scopes.ts";
import { type Expression, nodesOf, print, type Row } from "../../test/expressions/support/tree.ts";
import { times } from "../../test/support/lists.ts";
import { Random } from "../../test/support/random.ts";
import { CHOSEN } from "./chosen.ts";
import { asText, canonical, fromText, NOT_SQL, SQL_TYPES, toSql, valueToSql } from "./sql.ts";

const { values: options } = parseArgs({
  options: {
    python: { type: "string" },
    judge: { type: "string" },
    runs: { type: "string", default: "1000" },
    seed: { type: "string", default: "0" },
  },
});

const ROWS = 400;
/** An error ends a query, so each bad row takes one of its own. */
const BAD_ROWS_EACH = 8;

const random = new Random(Number(options.seed));
const records = randomRecords(random, ROWS, true);
const scope = scopeOf();
const columns = scope.paths.filter(({ text, type }) => SQL_TYPES[type.kind] && /^[\w`]+$/.test(text as string));

function cellToSql(column: Expression, row: Row): string {
  const valueAt = (...at: number[]) => valueToSql(column.read?.(row, at), column.type);
  if (column.levels.length === 0) return valueAt();
  return `[${times(column.levels[0].size(row, []) as number, (index) => valueAt(index))}]`;
}

function createTable(): string {
  const rows = records.map(({ message }, id) => [
    id,
    ...columns.map((each) => cellToSql(each, scope.rowsOf(message)[0])),
  ]);
  return `CREATE TABLE t AS FROM (VALUES ${rows.map((row) => `(${row})`)}) AS _(id, ${columns.map(toSql)})`;
}

function* randomExpressions(count: number): Generator<readonly [string, string]> {
  const maker = new ExpressionMaker(
    random,
    columns.filter(({ levels }) => levels.length === 0),
  );
  const seen = new Set<string>();
  while (seen.size < count) {
    const depth = 1 + random.below(3);
    const node = random.chance(0.5) ? maker.condition(depth) : maker.column(depth, Object.keys(SQL_TYPES));
    const text = print(node);
    if (seen.has(text) || [...nodesOf(node)].some(({ levels }) => levels.length > 0)) continue;
    try {
      yield [text, toSql(node)];
      seen.add(text);
    } catch (error) {
      if (error !== NOT_SQL) throw error;
    }
  }
}

interface Answer {
  readonly rows?: [number, string | null][];
  readonly error?: string;
  readonly isData?: boolean;
}

interface Question {
  readonly text: string;
  readonly statement: string;
  /** What is wrong with the answer, if anything. */
  fault(answer: Answer): string | undefined;
}

const totals = { values: 0, errors: 0, filters: 0 };

function questionsFor(text: string, sql: string): Question[] {
  const input = records.map(({ bytes }) => bytes);
  const common = { schema, message: "t.Record", onError: "skip" } as const;
  const batch = compile({ ...common, fields: [`${text} as value`] }).decode(input);
  const { kind } = batch.fields[0].type;
  const bad = batch.errors.map(({ record }) => record);
  const good = times(ROWS, (id) => id).filter((id) => !bad.includes(id));
  const ours = rowsOf(batch).map(({ value }) => canonical(value, kind));
  const select = (condition: string) => `SELECT id, ${asText(sql, kind)} FROM t WHERE ${condition} ORDER BY id`;
  const describe = (id: number) => {
    const row = scope.rowsOf(records[id].message)[0];
    const used = columns.filter((column) => text.includes(column.text as string));
    return used.map((column) => `${column.text} = ${cellToSql(column, row)}`).join(", ");
  };

  const fault = ({ rows, error }: Answer) => {
    if (!rows) return `DuckDB fails where wirecol does not: ${error}`;
    const theirs = rows.map(([, value]) => fromText(value, kind));
    const at = good.findIndex((_, index) => !Object.is(ours[index], theirs[index]));
    if (at >= 0) return `${inspect(ours[at])} where DuckDB has ${inspect(theirs[at])}, for ${describe(good[at])}`;
    totals.values += good.length;
    if (kind !== "bool") return undefined;
    totals.filters++;
    const kept = compile({ ...common, fields: ["i32"], where: text }).decodePart(good.map((id) => input[id]));
    const wanted = theirs.flatMap((value, index) => (value === "true" ? [index] : []));
    return isDeepStrictEqual([...kept.recordOfRows()], wanted) ? undefined : "As a filter it keeps other rows.";
  };
  const failures = random.shuffle([...bad]).slice(0, BAD_ROWS_EACH);
  totals.errors += failures.length;
  return [
    { text, statement: select(`NOT list_contains([${bad}]::INTEGER[], id)`), fault },
    ...failures.map((id) => ({
      text,
      statement: select(`id = ${id}`),
      fault: ({ isData, rows, error }: Answer) =>
        isData ? undefined : `A bad record where DuckDB has ${error ?? rows?.[0][1]}, for ${describe(id)}`,
    })),
  ];
}

const expressions = [...CHOSEN, ...randomExpressions(Number(options.runs))];
const questions: Question[] = [
  { text: "The table", statement: createTable(), fault: ({ error }) => error },
  ...expressions.flatMap(([text, sql]) => questionsFor(text, sql)),
];
const input = JSON.stringify(questions.map(({ statement }) => statement));
const output = execFileSync(options.python as string, [options.judge as string], { input, maxBuffer: 2 ** 30 });
const answers: Answer[] = JSON.parse(output.toString());

const failed = new Set<string>();
for (const [index, { text, fault }] of questions.entries()) {
  const found = failed.has(text) ? undefined : fault(answers[index]);
  if (found === undefined) continue;
  failed.add(text);
  console.log(`FAIL ${text}\n     ${found}`);
}
console.log(
  `${expressions.length - failed.size} of ${expressions.length} expressions agree with DuckDB:`,
  `${totals.values} values, ${totals.errors} errors and ${totals.filters} filters.`,
);
process.exitCode = failed.size > 0 || Object.values(totals).includes(0) ? 1 : 0;
