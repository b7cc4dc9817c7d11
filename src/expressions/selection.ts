/** From `fields`, `rows` and `where` to what must be decoded, and what must then be computed. */
import type { DescMessage } from "@bufbuild/protobuf";
import type { Field } from "../columns/types.ts";
import { WirecolError } from "../errors.ts";
import { MAX_COLUMNS } from "../limits.ts";
import { type ColumnRequest, Planner, type PlannerOptions } from "../plan/build.ts";
import type { Plan, PlanVariant } from "../plan/plan.ts";
import type { RowMatch, Trail } from "../plan/resolve.ts";
import { errorAt } from "../plan/scanner.ts";
import type { Schema } from "../schema/schema.ts";
import { Binder } from "./bind.ts";
import { comparison, junction } from "./conditions.ts";
import { constant } from "./constants.ts";
import { columnType, type Expression } from "./expression.ts";
import { isA, STRINGS } from "./kinds.ts";
import { besideCarried, definedNames, rowNames, withAliases } from "./names.ts";
import { type FieldSyntax, type Names, parseCondition, parseField } from "./parse.ts";
import { type BytesDecoder, isRowItself, Place, Places } from "./places.ts";
import type { CarriedSyntax, Syntax } from "./syntax.ts";

export interface SelectionOptions extends PlannerOptions, PlanVariant {
  readonly fields?: readonly string[];
  readonly where?: string | readonly string[];
}

/** A plan, and the columns that are made from what it decodes. */
export interface Selection {
  readonly plan: Plan;
  readonly outputs: readonly Output[];
}

export interface Output {
  readonly field: Field;
  /** The index in the plan's `levels` of the list that has one value of this column for each element. */
  readonly level: number;
  /** The index of one of the plan's columns, or how to compute it from them. */
  readonly source: number | Expression;
  /** Whether it was asked for by name, as opposed to by `*`. */
  readonly isNamed: boolean;
  /** Where it lies, if it is a plain path. */
  readonly path?: { readonly text: string; readonly trail: Trail };
}

/** Its outputs are a bool for each match on the path of the rows, and a last one for whether a row is kept. */
export interface Filter extends Selection {
  /** Each match as written, with the path up to it. */
  readonly matches: readonly string[];
}

export interface Query extends Selection {
  readonly filter: Filter | null;
  /** The keys and matches in all of it, each once. */
  readonly keys: readonly { readonly text: string; readonly isInFilter: boolean }[];
  readonly row: Trail;
  readonly variant: PlanVariant;
  /** The places in the variant's layout of the carried columns that it reads, rising. */
  readonly usedCarried: readonly number[];
}

type Request = { readonly name: string; readonly isNamed: boolean } & (
  | { readonly trail: Trail; readonly text: string }
  | { readonly expression: Expression }
);

export function planQuery(
  schema: Schema,
  message: DescMessage,
  options: SelectionOptions,
  decoder: BytesDecoder,
): Query {
  const { fields = ["@*", "*"], where = [], definitions, occurrence, sparseFrom, carried } = options;
  if (fields.length > MAX_COLUMNS) throw tooManyColumns();
  const planner = new Planner(schema, message, options);
  const own = definitions ? definedNames(rowNames(planner), definitions) : rowNames(planner);
  const names = besideCarried(own, carried?.fields ?? []);
  const parsed = fields.map((text) => parseField(text, names));
  const binder = new Binder(schema, new Places(planner, "fields", decoder));
  const requests: Request[] = [];
  for (const field of parsed) {
    const { syntax } = field;
    const more =
      syntax.kind === "carried"
        ? carriedRequests({ ...field, syntax }, planner, binder, names)
        : requestsOf(field, planner, binder);
    if (requests.length + more.length > MAX_COLUMNS) throw tooManyColumns();
    requests.push(...more);
  }
  refuseDuplicates(requests);

  const aliases = new Map(parsed.filter(({ hasAlias }) => hasAlias).map(({ name, syntax }) => [name, syntax]));
  const conditions = [where].flat().map((text) => parseCondition(text, withAliases(names, aliases)));
  const isFiltered = conditions.length > 0 || planner.resolver.rowMatches.length > 0;
  const filterPlanner = isFiltered ? new Planner(schema, message, options) : null;
  const filter = filterPlanner && planFilter(filterPlanner, conditions, decoder);
  const usedCarried = [...new Set([...planner.usedCarried, ...(filterPlanner?.usedCarried ?? [])])].sort(
    (a, b) => a - b,
  );

  const occurrenceOf = (index: number): ColumnRequest["occurrence"] => occurrence && (occurrence[index] ?? null);
  const paths = requests.flatMap((each, index) =>
    "trail" in each ? { ...each, occurrence: occurrenceOf(index) } : [],
  );
  const plan = planner.plan(paths, { sparseFrom, isMasked: isFiltered });
  let next = planner.inputCount;
  const outputs = requests.flatMap((request, index): Output | [] => {
    if ("expression" in request) return computed(request.name, request.expression, carried);
    if (occurrenceOf(index) === null) return [];
    const { field, level } = plan.columns[next];
    return { field, level, source: next++, isNamed: request.isNamed, path: request };
  });
  const keys = definitions ? [] : keysOf(plan, filter);
  return {
    plan,
    outputs,
    filter,
    keys,
    usedCarried,
    row: planner.row,
    variant: { occurrence, sparseFrom, definitions, carried },
  };
}

function keysOf(plan: Plan, filter: Filter | null): Query["keys"] {
  const textsOf = ({ keys }: Plan): string[] => keys.map(({ text }) => text);
  const inFilter = new Set(filter ? [...filter.matches, ...textsOf(filter.plan)] : []);
  return Array.from(new Set([...inFilter, ...textsOf(plan)]), (text) => ({ text, isInFilter: inFilter.has(text) }));
}

function requestsOf({ syntax, name, hasAlias }: FieldSyntax, planner: Planner, binder: Binder): Request[] {
  if (syntax.kind !== "path") return [{ name, isNamed: true, expression: binder.value(syntax) }];
  const last = syntax.steps[syntax.steps.length - 1];
  if (last.kind !== "star")
    return [{ name, isNamed: true, text: syntax.text, trail: planner.follow(syntax, "fields") }];
  if (hasAlias) throw errorAt(last, '* gives many columns, so it takes no "as".');
  const columns =
    isRowItself(syntax) && planner.hasScalarRows ? [{ name: "value", trail: planner.row }] : planner.spread(syntax);
  return columns.map((column) => ({ ...column, isNamed: false, text: column.name }));
}

/** A carried column goes by its own name, or by `@name` if a field has that. */
function carriedRequests(
  { syntax, name: alias, hasAlias }: FieldSyntax & { readonly syntax: CarriedSyntax },
  { carried }: Planner,
  binder: Binder,
  fields: Names,
): Request[] {
  if (syntax.name === null && hasAlias) throw errorAt(syntax, '@* gives many columns, so it takes no "as".');
  const names = syntax.name === null ? (carried?.fields ?? []).map(({ name }) => name) : [syntax.name];
  return names.map((name) => ({
    name: hasAlias ? alias : fields.has(name) ? `@${name}` : name,
    isNamed: true,
    expression: binder.value({ ...syntax, name }),
  }));
}

function planFilter(planner: Planner, conditions: readonly Syntax[], decoder: BytesDecoder): Filter {
  const { schema } = planner;
  const { rowMatches } = planner.resolver;
  const tests = rowMatches.map((match) => bindMatch(match, planner));
  const outputs = tests.map((test) => computed(test.written.text, test));
  const binder = new Binder(schema, new Places(planner, "where", decoder));
  for (const syntax of conditions) tests.push(binder.with({ isGuarded: tests.length > 0 }).condition(syntax));
  const [first] = tests;
  outputs.push(computed("where", tests.length === 1 ? first : junction(first.written, "and", tests)));
  return { plan: planner.plan([]), outputs, matches: rowMatches.map(({ step }) => step.text) };
}

function bindMatch(match: RowMatch, planner: Planner): Expression {
  const { step, key } = match;
  const field = new Place(step, planner.resolver.matchedField(match), planner).read();
  return comparison(step, "=", [field, constant(step, field.type, keyValue(field, key))], planner.schema);
}

/** A key as `encodeKey` gives it, as a value. The constant's typed array gives a number its sign back. */
function keyValue(field: Expression, key: Uint8Array): Uint8Array | boolean | bigint {
  if (isA(STRINGS, field)) return key;
  const number = key.reduceRight((high, byte) => (high << 8n) | BigInt(byte), 0n);
  return field.type.kind === "bool" ? number !== 0n : number;
}

/** A carried column that is passed on as it is keeps all that its field says of it. */
function computed(name: string, expression: Expression, carried?: PlanVariant["carried"]): Output {
  const { operation, level } = expression;
  const field = (operation.kind === "carried" && carried?.fields[operation.index]) || columnType(expression);
  return { field: { ...field, name }, level, source: expression, isNamed: true };
}

function tooManyColumns(): WirecolError {
  const reason = `The selection has more than ${MAX_COLUMNS} columns, which is the limit.`;
  return new WirecolError("limit", reason, {}, { advice: [{ purpose: "To select fewer", options: { fields: null } }] });
}

function refuseDuplicates(requests: readonly Request[]): void {
  const names = new Set<string>();
  for (const { name } of requests) {
    if (names.has(name)) throw new WirecolError("argument", `Two columns are called "${name}". Rename one with "as".`);
    names.add(name);
  }
}
