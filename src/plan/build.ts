import type { DescMessage } from "@bufbuild/protobuf";
import type { Occurrence } from "../columns/occurrence.ts";
import type { Schema } from "../schema/schema.ts";
import { Expander, inItems, listOf, type TypedView, toField } from "./expand.ts";
import { maskableLevels, splitOf } from "./levels.ts";
import { type Path, parsePath, type Step } from "./path.ts";
import type { ColumnPlan, ListNode, Plan, PlanVariant, Presence, ValueNode } from "./plan.ts";
import { isScalarLike, isWholeList, listOfSite, PathResolver, type Trail } from "./resolve.ts";
import { errorAt } from "./scanner.ts";
import type { PathOption } from "./suggest-path.ts";
import { type Mapping, type MessageSite, presenceAt, ReaderTree, type Site } from "./tree.ts";

export interface PlannerOptions extends Pick<PlanVariant, "carried"> {
  readonly rows?: string;
  readonly mapping?: Mapping;
}

/** A column that a path selects. */
export interface ColumnRequest {
  readonly name: string;
  readonly trail: Trail;
  /** When pruning, what occurs inside it; `null` leaves it out. */
  readonly occurrence?: Occurrence | null;
}

/** How much of a message an expression needs. */
export type Reading = "value" | "bytes" | "presence";

/** Gathers what paths and expressions ask of one type of record, and makes the plan that reads it. */
export class Planner {
  readonly schema: Schema;
  readonly mapping: Mapping;
  readonly resolver: PathResolver;
  /** Where relative paths start. */
  readonly row: Trail;
  readonly carried: PlanVariant["carried"];
  /** The places in it of the columns that expressions read. */
  readonly usedCarried = new Set<number>();
  /** Whether a row can be a null record. With `rows`, such a record gives none. */
  readonly hasNullRows: boolean;
  readonly #tree: ReaderTree;
  readonly #record: Trail;
  readonly #rowLists: readonly Site[] = [];
  readonly #rowPresence: Presence = null;
  readonly #inputs: ColumnPlan[] = [];
  readonly #inputExpander: Expander;

  constructor(schema: Schema, message: DescMessage, { rows, mapping = "schema", carried }: PlannerOptions) {
    this.schema = schema;
    this.mapping = mapping;
    this.carried = carried;
    this.hasNullRows = rows === undefined && (carried?.hasNullRecords ?? false);
    this.#tree = new ReaderTree(schema, mapping);
    this.resolver = new PathResolver(this.#tree);
    this.#inputExpander = new Expander(this.#tree, Infinity);
    const site = { readerSet: { readers: [] }, source: null, message, repeated: true, nullable: false };
    this.#record = { site, onElement: true, subject: "value", presence: null, crossings: [], enclosing: [], level: 0 };
    this.row = this.#record;
    if (rows === undefined) return;

    const { end, isSingular } = this.#followRows(parsePath(rows));
    this.#rowLists = end.crossings.map((crossing) => crossing.site);
    if (isSingular) this.#rowPresence = presenceAt(end.site, this.#tree.readLeast(end.site).node, end.presence);
    this.row = this.resolver.startRows(
      isSingular ? { ...end, site: { ...end.site, isRow: true }, presence: null } : end,
    );
  }

  /** Whether a row is a single value, which goes by the name `value`. */
  get hasScalarRows(): boolean {
    return this.row !== this.#record && isScalarLike(this.row.site);
  }

  get inputCount(): number {
    return this.#inputs.length;
  }

  follow({ absolute, steps }: Path, option: PathOption): Trail {
    const trail = this.resolver.follow(absolute ? this.#record : this.row, steps, option);
    // From the record, a list of `rows` means the row's own element of it.
    const isAncestor = absolute && trail.subject === "value" && this.resolver.isRowList(trail);
    return isAncestor ? this.resolver.elements(trail) : trail;
  }

  /** The columns of a path that ends in `*`. */
  spread({ text, absolute, steps }: Path): ColumnRequest[] {
    const parent = this.resolver.follow(absolute ? this.#record : this.row, steps.slice(0, -1), "fields");
    return (
      this.resolver
        .spread(parent, steps.at(-1) as Step)
        // The list that holds the row would be repeated whole in each of its rows.
        .filter(({ trail }) => !this.resolver.isRowList(trail))
        .map(({ name, trail }) => ({ name: text.slice(0, -1) + name, trail }))
    );
  }

  /** Adds a column for an expression to read, and gives its place among the plan's columns. */
  addInput(name: string, trail: Trail, reading: Reading): ColumnPlan & { readonly index: number } {
    const expander = this.#inputExpander;
    const innermost =
      reading === "value" || trail.subject !== "value" || !trail.site.message
        ? this.#innermost(expander, trail, fittingDepth(expander, [trail]), undefined)
        : expander.unexpanded(trail.site as MessageSite, trail.presence, reading);
    const column = this.#column(name, trail, innermost);
    return { ...column, index: this.#inputs.push(column) - 1 };
  }

  /** The plan's columns are the inputs, and then those requests that are not left out. */
  plan(requests: readonly ColumnRequest[], { sparseFrom = Infinity, isMasked = false } = {}): Plan {
    const expander = new Expander(this.#tree, sparseFrom);
    const depth = fittingDepth(
      expander,
      requests.map(({ trail }) => trail),
    );
    const requested = requests.flatMap(({ name, trail, occurrence }) => {
      if (occurrence === null && this.#tree.checkIfUnread(trail.site)) return [];
      const lists = trail.crossings.filter(({ index }) => index === null);
      const inner = lists.reduce(inItems, occurrence === null ? [] : occurrence);
      const column = this.#column(name, trail, this.#innermost(expander, trail, depth, inner));
      return occurrence === null ? [] : column;
    });
    const columns = [...this.#inputs, ...requested];
    const levels = [this.#record.site, ...this.#rowLists].map((site) => this.#list(site));
    const keys = Array.from(this.resolver.lookups).flatMap(([{ readers }, text]) => {
      const node = readers.find((reader): reader is ValueNode => "nullable" in reader);
      return node ? { text, node } : [];
    });
    return {
      root: levels[0],
      checks: this.#tree.checks,
      levels,
      rowPresence: this.#rowPresence,
      masks: isMasked ? maskableLevels(this.#rowLists, columns) : [],
      columns,
      keys,
      split: splitOf(levels, columns),
    };
  }

  #followRows({ steps }: Path): { end: Trail; isSingular: boolean } {
    const last = steps.at(-1) as Step;
    const found = this.resolver.follow(this.#record, steps, "rows");
    const end = this.resolver.elements(found);
    const { message, nullable, repeated, source } = end.site;
    if (found.subject !== "value" || !(message || nullable || repeated || source?.scope.isMapEntry)) {
      const members = this.resolver.members(found).map(({ site }) => site.source?.field.name);
      const remedy = members.length > 0 ? ` Name one, such as ${members[0]}.` : "";
      const reason = "The path of the rows must end in a repeated field, a map, a message or a member of a oneof.";
      throw errorAt(last, reason + remedy);
    }
    if (end.crossings.some(({ index }) => index !== null)) {
      throw errorAt(last, "The path of the rows cannot have a list index; filter on _index instead.");
    }
    // A cast below a list gives a row for each element, which is null where the cast finds nothing.
    const isCastElement = last.kind === "fullName" && source?.field.kind !== "extension" && end.crossings.length > 0;
    return { end, isSingular: !repeated && !isCastElement };
  }

  #column(name: string, trail: Trail, innermost: TypedView): ColumnPlan {
    const typed = trail.crossings.reduceRight<TypedView>((item, { site, presence, index }) => {
      const node = this.#list(site);
      if (index === null) return listOf(node, item, presence);
      return { type: item.type, view: { kind: "element", node, item: item.view, index, presence: null } };
    }, innermost);
    const source = trail.subject === "value" ? trail.site.source?.field : undefined;
    const column = { field: toField(name, typed, source), view: typed.view, level: trail.level };
    // A null record is empty, so what can be null already is.
    if (!this.hasNullRows || column.field.nullable) return column;
    return { ...column, field: { ...column.field, nullable: true }, takesRecordValidity: true };
  }

  #innermost(expander: Expander, trail: Trail, depth: number, occurrence: Occurrence | undefined): TypedView {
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
    if (trail.onElement) return expander.value(site, presence, nesting);
    return expander[trail.crossings.length === 0 ? "member" : "whole"](site, presence, nesting);
  }

  /** A list reader for the site. If only its length is needed and nothing reads it yet, the cheapest is added. */
  #list(site: Site): ListNode {
    return listOfSite(site) ?? (this.#tree.readLeast(site).list as ListNode);
  }
}

function fittingDepth(expander: Expander, trails: readonly Trail[]): number {
  return expander.fittingDepth(
    trails
      .filter(({ subject }) => subject === "value")
      .map((trail) => ({ ...trail, level: arrowLevel(trail) + (isWholeList(trail) ? 1 : 0) })),
  );
}

function arrowLevel({ crossings }: Trail): number {
  return 1 + crossings.filter(({ index }) => index === null).length;
}
