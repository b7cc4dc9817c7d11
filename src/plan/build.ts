import type { DescMessage } from "@bufbuild/protobuf";
import type { Occurrence } from "../columns/occurrence.ts";
import { WirecolError } from "../errors.ts";
import { MAX_COLUMNS } from "../limits.ts";
import { fieldTypeOf, isNumberType } from "../schema/field-types.ts";
import type { Schema } from "../schema/schema.ts";
import { Expander, inItems, listOf, type TypedView, toField } from "./expand.ts";
import { type Path, parsePath, pathError, type Step } from "./path.ts";
import type { ColumnPlan, FieldPlan, ListNode, Plan, PlanVariant, Split } from "./plan.ts";
import { isScalarLike, listOfSite, PathResolver, type Trail } from "./resolve.ts";
import { type Mapping, type MessageSite, ReaderTree, type Site } from "./tree.ts";

export interface PlanOptions extends PlanVariant {
  readonly fields?: readonly string[];
  readonly rows?: string;
  readonly mapping?: Mapping;
}

interface ColumnRequest {
  readonly name: string;
  readonly trail: Trail;
  readonly isNamed: boolean;
}

export function buildPlan(schema: Schema, message: DescMessage, options: PlanOptions): Plan {
  return new Planner(schema, message, options).plan(options);
}

class Planner {
  readonly #tree: ReaderTree;
  readonly #resolver: PathResolver;
  readonly #expander: Expander;
  readonly #record: Trail;

  constructor(schema: Schema, message: DescMessage, { mapping = "schema", sparseFrom = Infinity }: PlanOptions) {
    this.#tree = new ReaderTree(schema, mapping);
    this.#resolver = new PathResolver(this.#tree);
    this.#expander = new Expander(this.#tree, sparseFrom);
    const site = { readerSet: { readers: [] }, source: null, message, repeated: true, nullable: false };
    this.#record = { site, onElement: true, subject: "value", presence: null, crossings: [], enclosing: [], level: 0 };
  }

  plan({ fields, rows, occurrence, sparseFrom }: PlanOptions): Plan {
    if (fields && fields.length > MAX_COLUMNS) throw tooManyColumns();
    const { row, lists } = rows === undefined ? { row: this.#record, lists: [] } : this.#rows(parsePath(rows));
    const everything = lists.length > 0 && isScalarLike(row.site) ? "value" : "*";
    const requests: ColumnRequest[] = [];
    for (const text of fields ?? ["*"]) {
      const path = parsePath(text.trim() === "*" ? everything : text);
      const more = this.#requests(path, path.absolute ? this.#record : row);
      if (requests.length + more.length > MAX_COLUMNS) throw tooManyColumns();
      for (const request of more)
        requests.push({ ...request, isNamed: text.trim() !== "*" && path.steps.at(-1)?.kind !== "star" });
    }
    refuseDuplicates(requests);

    const values = requests.map(({ trail }) => trail).filter(({ subject }) => subject === "value");
    const depth = this.#expander.fittingDepth(
      values.map((trail) => ({ ...trail, level: arrowLevel(trail) + (isWholeList(trail) ? 1 : 0) })),
    );
    const columns = requests.flatMap((request, index) => {
      const isKept = !occurrence || occurrence[index];
      if (!isKept && this.#tree.checkIfUnread(request.trail.site)) return [];
      const column = this.#column(request, depth, occurrence && (occurrence[index] ?? []));
      return isKept ? column : [];
    });
    const levels = [this.#record.site, ...lists].map((site) => this.#list(site));
    return {
      root: levels[0],
      checks: this.#tree.checks,
      levels,
      masks: [],
      columns,
      split: splitOf(levels, columns),
      variant: { occurrence, sparseFrom },
    };
  }

  /** Follows `rows`, to give the trail that relative paths start from and the lists on the way to it. */
  #rows(path: Path): { row: Trail; lists: Site[] } {
    const last = path.steps.at(-1) as Step;
    if (path.alias !== null) throw pathError(last, 'The path of the rows takes no "as".');
    const end = this.#resolver.follow(this.#record, path.steps, "rows");
    const row = this.#resolver.elements(end);
    const endsInCast = last.kind === "fullName" && end.site.source?.field.kind !== "extension";
    const endsInList = end.subject === "value" && (isWholeList(end) || endsInCast);
    if (!endsInList || row.crossings.length === 0) {
      throw pathError(last, "The path of the rows must end in a repeated field or a map, or in a cast below one.");
    }
    if (row.crossings.some(({ index }) => index !== null)) {
      throw pathError(last, "The path of the rows cannot have a list index; select _index and filter on it.");
    }
    return { row: this.#resolver.startRows(row), lists: row.crossings.map(({ site }) => site) };
  }

  #requests({ text, steps, alias, absolute }: Path, start: Trail): Omit<ColumnRequest, "isNamed">[] {
    const last = steps.at(-1) as Step;
    if (last.kind !== "star") {
      const trail = this.#resolver.follow(start, steps);
      // From the record, a list of `rows` means the row's own element of it.
      const ancestor = absolute && trail.subject === "value" && this.#resolver.isRowList(trail);
      return [{ name: alias ?? text, trail: ancestor ? this.#resolver.elements(trail) : trail }];
    }
    if (alias !== null) throw pathError(last, '* gives many columns, so it takes no "as".');
    return (
      this.#resolver
        .spread(this.#resolver.follow(start, steps.slice(0, -1)), last)
        // The list that holds the row would be repeated whole in each of its rows.
        .filter(({ trail }) => !this.#resolver.isRowList(trail))
        .map(({ name, trail }) => ({ name: text.slice(0, -1) + name, trail }))
    );
  }

  #column({ name, trail, isNamed }: ColumnRequest, depth: number, occurrence?: Occurrence): ColumnPlan {
    const inner = trail.crossings.filter(({ index }) => index === null).reduce(inItems, occurrence);
    const typed = trail.crossings.reduceRight<TypedView>(
      (item, { site, presence, index }) => {
        const node = this.#list(site);
        if (index === null) return listOf(node, item, presence);
        return { type: item.type, view: { kind: "element", node, item: item.view, index, presence: null } };
      },
      this.#innermost(trail, depth, inner),
    );
    const source = trail.subject === "value" ? trail.site.source?.field : undefined;
    return { field: toField(name, typed, source), view: typed.view, level: trail.level, isNamed };
  }

  #innermost(trail: Trail, depth: number, occurrence: Occurrence | undefined): TypedView {
    const { site, subject, presence, enclosing } = trail;
    if (subject === "index") {
      return { type: { kind: "int32" }, view: { kind: "index", node: this.#list(site), presence: null } };
    }
    if (subject !== "value") {
      const node = this.#tree.readCase(subject.scope, subject.oneof);
      node.nullable = true;
      const names = new Map(subject.oneof.fields.map(({ number, name }) => [number, name]));
      return { type: { kind: "oneof", names }, view: { kind: "values", node, presence: node } };
    }
    const nesting = { enclosing, level: arrowLevel(trail), depth, occurrence };
    if (trail.onElement) return this.#expander.value(site, presence, nesting);
    return this.#expander[trail.crossings.length === 0 ? "member" : "whole"](site, presence, nesting);
  }

  /** A list reader for the site. If only its length is needed and nothing reads it yet, the cheapest is added. */
  #list(site: Site): ListNode {
    const existing = listOfSite(site);
    if (existing) return existing;
    if (site.message || !site.source) return this.#tree.enter(site as MessageSite).list as ListNode;
    const type = fieldTypeOf(site.source.field);
    return (isNumberType(type) ? this.#tree.readNumber(site, type) : this.#tree.readBytes(site)).list as ListNode;
  }
}

function isWholeList({ site, onElement }: Trail): boolean {
  return site.repeated && !onElement;
}

function arrowLevel({ crossings }: Trail): number {
  return 1 + crossings.filter(({ index }) => index === null).length;
}

function tooManyColumns(): WirecolError {
  const reason = `The selection has more than ${MAX_COLUMNS} columns, which is the limit.`;
  return new WirecolError("limit", reason, {}, { advice: [{ purpose: "To select fewer", options: { fields: null } }] });
}

function refuseDuplicates(requests: readonly ColumnRequest[]): void {
  const names = new Set<string>();
  for (const { name } of requests) {
    if (names.has(name)) throw new WirecolError("argument", `Two columns are called "${name}". Rename one with "as".`);
    names.add(name);
  }
}

/**
 * A message can be split where `rows` starts at a top-level list of which each occurrence is one whole element, and no
 * column of the record looks into that list.
 */
function splitOf([root, first]: readonly ListNode[], columns: readonly ColumnPlan[]): Split | null {
  if (!first || first.key || first.item.kind === "number" || root.item.kind !== "struct") return null;
  const { fields } = root.item.message;
  const field = fields.find(({ readers }) => readers.includes(first));
  if (!field || field.type === "group" || field.readers.some(({ kind }) => kind === "lookup")) return null;
  if (columns.some(({ level, view }) => level === 0 && view.kind === "element" && view.node === first)) return null;
  const isContext = (other: FieldPlan): boolean =>
    other !== field && (other.readers.length > 0 || other.oneof !== null);
  return { fieldNumber: field.number, contextFields: fields.filter(isContext).map(({ number }) => number) };
}
