/** A random choice of columns and conditions, and the table that it should give. */
import type { Field } from "../../../src/columns/types.ts";
import type { Case } from "../../decoder/support/sample.ts";
import { times } from "../../support/lists.ts";
import type { Random } from "../../support/random.ts";
import { cellOf, evaluate } from "./evaluate.ts";
import type { ExpressionMaker } from "./generate.ts";
import type { Sample } from "./records.ts";
import { BAD, UNSPECIFIED } from "./scalars.ts";
import type { Scope } from "./scopes.ts";
import { type Expression, nodesOf, type Row, type Type } from "./tree.ts";

export interface Selection {
  /** They are named c0, c1 and so on. */
  readonly columns: readonly Expression[];
  readonly conditions: readonly Expression[];
}

export function randomSelection(random: Random, maker: ExpressionMaker): Selection {
  maker.aliases = [];
  const columns = times(1 + random.below(3), () => maker.column(random.pick([0, 1, 1, 2, 2, 3, 4])));
  maker.aliases = columns.map((column, index) => {
    const { type, levels, nullable } = column;
    return { op: "alias", args: [column], text: `c${index}`, type, levels, nullable };
  });
  return { columns, conditions: times(random.pick([0, 0, 1, 1, 1, 2]), () => maker.condition(1 + random.below(4))) };
}

export interface Outcome extends Case {
  readonly dropped: number;
}

/** What each record should give. Those for which the docs allow several outcomes are left out. */
export function outcomesOf({ columns, conditions }: Selection, scope: Scope, records: readonly Sample[]): Outcome[] {
  const passes = (row: Row) => {
    let isKnown = true;
    for (const condition of conditions) {
      const value = evaluate(condition, row, []);
      if (value === false) return false;
      isKnown &&= value !== null;
    }
    return isKnown;
  };
  const cellsOf = (row: Row) => Object.fromEntries(columns.map((column, index) => [`c${index}`, cellOf(column, row)]));
  const nodes = [...columns, ...conditions].flatMap((root) => [...nodesOf(root)]);
  const castsAbove = nodes.some(({ op, text = "" }) => op === "path" && /^\/.*\(/.test(text));
  return records.flatMap(({ bytes, message }): Outcome[] => {
    // A cast in an ancestor may be read, and fail, though no row comes of it.
    if (castsAbove && scope.hasDeadEnd(message)) return [];
    try {
      const all = scope.rowsOf(message);
      const rows = all.filter(passes).map(cellsOf);
      return [{ bytes, rows, dropped: all.length - rows.length }];
    } catch (error) {
      if (error === UNSPECIFIED) return [];
      if (error === BAD) return [{ bytes, rows: null, dropped: 0 }];
      throw error;
    }
  });
}

const mark = (text: string, nullable: boolean) => (nullable ? `${text}?` : text);

/** A column's type as text, such as `list<int64?>`. */
export function signatureOfField({ type, nullable }: Field): string {
  if (type.kind === "list") return mark(`list<${signatureOfField(type.item)}>`, nullable);
  if (type.kind === "map") return mark(`map<${signatureOfField(type.key)}, ${signatureOfField(type.value)}>`, nullable);
  return mark(type.kind, nullable);
}

export function signatureOf({ type, nullable, levels }: Expression): string {
  const nameOf = ({ kind, entry }: Type): string =>
    entry ? `map<${nameOf(entry.key)}, ${mark(nameOf(entry.value), entry.nullable)}>` : kind;
  return levels.reduceRight((item, level) => mark(`list<${item}>`, level.nullable), mark(nameOf(type), nullable));
}
