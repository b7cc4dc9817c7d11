/** The type mapping: the column type of the value at the end of a path, and of the fields inside it. */
import type { DescEnum, DescMessage } from "@bufbuild/protobuf";
import type { Occurrence } from "../columns/occurrence.ts";
import type { DataType, Field } from "../columns/types.ts";
import { MAX_ARROW_DEPTH, MAX_COLUMNS } from "../limits.ts";
import { fieldTypeOf, isNumberType, NUMBER_FORMATS } from "../schema/field-types.ts";
import { type AnyField, declaredDefault, memberName, validatesUtf8 } from "../schema/fields.ts";
import { wellKnown } from "../schema/well-known-types.ts";
import type { ListNode, Presence, ValueNode, View } from "./plan.ts";
import { type MessageSite, presenceAt, type ReaderTree, type Scope, type Site, valueMessage } from "./tree.ts";

/** A column's type and how to make it. */
export interface TypedView {
  readonly type: DataType;
  readonly view: View;
}

/** What decides whether a message is expanded. */
export interface Nesting {
  /** The types that enclose the value. Expanding one of them again would never end. */
  readonly enclosing: readonly DescMessage[];
  /** The Arrow level of the value: 1 for a column, one more inside each list or struct. */
  readonly level: number;
  /** How many more levels of messages the limit on columns allows. */
  readonly depth: number;
  /** When pruning, what occurs inside the value. */
  readonly occurrence?: Occurrence;
}

type Treatment = "timestamp" | "duration" | "wrapper" | "json" | "marker" | "bytes" | "struct";

export class Expander {
  readonly #tree: ReaderTree;
  readonly #enums = new Map<DescEnum, DataType>();
  readonly #levels = new Map<DescMessage, number>();
  readonly #sparseFrom: number;

  constructor(tree: ReaderTree, sparseFrom: number) {
    this.#tree = tree;
    this.#sparseFrom = sparseFrom;
  }

  /** The greatest depth at which these values together stay within the limit on columns. */
  fittingDepth(values: readonly { site: Site; enclosing: Nesting["enclosing"]; level: number }[]): number {
    const fits = (depth: number): boolean => {
      let left = MAX_COLUMNS;
      for (const { site, enclosing, level } of values) {
        left = this.#subtractColumns(site.message, isMap(site), { enclosing, level, depth }, left);
      }
      return left >= 0;
    };
    if (fits(MAX_ARROW_DEPTH)) return MAX_ARROW_DEPTH;
    let depth = 0;
    while (fits(depth + 1)) depth++;
    return depth;
  }

  /** One value of a site: for a repeated site, one element, with the list that it is in. */
  value(site: Site, inherited: Presence, nesting: Nesting): TypedView & { readonly list: ListNode | null } {
    const presenceOf = (node: ValueNode): Presence => presenceAt(site, node, inherited);
    if (!site.message) {
      const field = site.source?.field as AnyField;
      const type = fieldTypeOf(field);
      const { node, list } = isNumberType(type) ? this.#tree.readNumber(site, type) : this.#tree.readBytes(site);
      return { type: this.#scalarType(field), view: { kind: "values", node, presence: presenceOf(node) }, list };
    }
    const { typeName } = site.message;
    const treatment = this.#treatment(site.message, isMap(site), nesting);
    if (treatment === "bytes" || treatment === "json") {
      const { node, list } = this.#tree.readBytes(site);
      const presence = presenceOf(node);
      return treatment === "json"
        ? { type: { kind: "json" }, view: { kind: "json", node, typeName, presence }, list }
        : { type: { kind: "message", typeName }, view: { kind: "values", node, presence }, list };
    }
    const { node, list, scope } = this.#tree.enter(site as MessageSite);
    return { ...this.#expanded(scope, treatment, presenceOf(node), inside(site.message, isMap(site), nesting)), list };
  }

  /** One message of a site, unexpanded: its bytes, or only whether it is there. */
  unexpanded(site: MessageSite, inherited: Presence, reading: "bytes" | "presence"): TypedView {
    if (reading === "presence") {
      const presence = presenceAt(site, this.#tree.enter(site).node, inherited);
      return { type: { kind: "bool" }, view: { kind: "marker", presence } };
    }
    const { node } = this.#tree.readBytes(site);
    const presence = presenceAt(site, node, inherited);
    return { type: { kind: "message", typeName: site.message.typeName }, view: { kind: "values", node, presence } };
  }

  /** All values of a site: for a repeated site, its list or map. */
  whole(site: Site, inherited: Presence, nesting: Nesting): TypedView {
    if (!site.repeated) return this.value(site, inherited, nesting);
    const inner = inItems(nesting.occurrence);
    // A map always keeps its keys and its values.
    const occurrence = inner && isMap(site) ? [inner[0] ?? [], inner[1] ?? []] : inner;
    const { list, ...item } = this.value(site, null, { ...nesting, level: nesting.level + 1, occurrence });
    const typed = listOf(list as ListNode, item, inherited);
    if (!isMap(site) || item.type.kind !== "struct") return typed;
    const [key, value] = item.type.fields;
    return { ...typed, type: { kind: "map", key, value } };
  }

  /** As `whole`, for a column or a field of a struct, either of which can be sparse. */
  member(site: Site, inherited: Presence, nesting: Nesting): TypedView {
    if (!this.#isSparse(site, nesting)) return this.whole(site, inherited, nesting);
    const { type, view, list } = this.value({ ...site, nullable: false, sparse: true }, null, nesting);
    return { type, view: { kind: "sparse", node: list as ListNode, item: view, presence: null } };
  }

  #isSparse({ source, message, readerSet }: Site, nesting: Nesting): boolean {
    if (!message || (source?.field.oneof?.fields.length ?? 0) < this.#sparseFrom) return false;
    // A path into the message needs its fields by row, and a second reader would not count its unknown fields.
    if (readerSet.readers.some(({ kind }) => kind !== "list")) return false;
    return this.#treatment(message, false, nesting) === "struct" && (nesting.occurrence?.some(Boolean) ?? true);
  }

  #expanded(
    scope: Scope,
    treatment: Exclude<Treatment, "bytes" | "json">,
    presence: Presence,
    nesting: Nesting,
  ): TypedView {
    // The parts of a time or a wrapper are no columns of their own.
    const occurrence = treatment === "struct" ? nesting.occurrence : undefined;
    const members: AnyField[] = [];
    const children: TypedView[] = [];
    for (const [index, field] of this.#tree.members(scope.message).entries()) {
      const site = this.#tree.site(scope, field);
      const isKept = !occurrence || occurrence[index];
      if (!isKept && this.#tree.checkIfUnread(site)) continue;
      const child = this.member(site, null, occurrence ? { ...nesting, occurrence: occurrence[index] ?? [] } : nesting);
      if (!isKept) continue;
      members.push(field);
      children.push(child);
    }
    if (treatment === "marker" || children.length === 0)
      return { type: { kind: "bool" }, view: { kind: "marker", presence } };
    const views = children.map(({ view }) => view);
    if (treatment === "wrapper") return { type: children[0].type, view: { ...views[0], presence } };
    if (treatment !== "struct") {
      const parts = views.map((view) => ({ ...view, presence: null }));
      return { type: { kind: treatment }, view: { kind: "struct", children: parts, presence } };
    }
    const fields = children.map((child, index) => toField(memberName(members[index]), child, members[index]));
    return { type: { kind: "struct", fields }, view: { kind: "struct", children: views, presence } };
  }

  #treatment(message: DescMessage, isMapEntry: boolean, { enclosing, level, depth }: Nesting): Treatment {
    if (this.#tree.mapping === "wire") return "bytes";
    if (isMapEntry) return "struct";
    const known = wellKnown(message);
    if (known && known !== "any") return known;
    if (this.#tree.members(message).length === 0) return "marker";
    const fits = depth > 0 && level + this.#levelsBelow(message) <= MAX_ARROW_DEPTH;
    return fits && !enclosing.includes(message) ? "struct" : "bytes";
  }

  /** The Arrow levels that a message needs for its fields even if all its sub-messages stay as bytes. */
  #levelsBelow(message: DescMessage): number {
    let levels = this.#levels.get(message);
    if (levels === undefined) {
      levels = 0;
      for (const field of this.#tree.members(message)) {
        const known = field.message && wellKnown(field.message);
        const time = known === "timestamp" || known === "duration" ? 1 : 0;
        levels = Math.max(levels, time + (field.fieldKind === "map" ? 3 : field.fieldKind === "list" ? 2 : 1));
      }
      this.#levels.set(message, levels);
    }
    return levels;
  }

  /** Takes a value's leaf columns from `left`, and stops early once that is negative. */
  #subtractColumns(message: DescMessage | undefined, isMapEntry: boolean, nesting: Nesting, left: number): number {
    if (left < 0 || !message || this.#treatment(message, isMapEntry, nesting) !== "struct") return left - 1;
    const inner = inside(message, isMapEntry, nesting);
    const inList = { ...inner, level: inner.level + 1 };
    return this.#tree.members(message).reduce((rest, field) => {
      const repeated = field.fieldKind === "list" || field.fieldKind === "map";
      return this.#subtractColumns(valueMessage(field), field.fieldKind === "map", repeated ? inList : inner, rest);
    }, left);
  }

  #scalarType(field: AnyField): DataType {
    const type = fieldTypeOf(field);
    if (field.enum) {
      const { typeName, values } = field.enum;
      const known = this.#enums.get(field.enum) ?? {
        kind: "enum",
        typeName,
        // Reversed, so that the first name of a number replaces its aliases.
        names: new Map(values.toReversed().map(({ number, name }) => [number, name])),
      };
      this.#enums.set(field.enum, known);
      return known;
    }
    if (isNumberType(type)) return { kind: NUMBER_FORMATS[type].column };
    return type === "string" ? { kind: "string", validated: validatesUtf8(field) } : { kind: "bytes" };
  }
}

function isMap({ source }: Site): boolean {
  return source?.field.fieldKind === "map";
}

/** The nesting of a message's fields. A map entry only wraps its value, so it does not count against `depth`. */
function inside(message: DescMessage, isMapEntry: boolean, { enclosing, level, depth, occurrence }: Nesting): Nesting {
  return isMapEntry
    ? { enclosing, level: level + 1, depth, occurrence }
    : { enclosing: [...enclosing, message], level: level + 1, depth: depth - 1, occurrence };
}

/** What occurs in the items of a list, from what occurs in the list. */
export function inItems(occurrence: Occurrence | undefined): Occurrence | undefined {
  return occurrence && (occurrence[0] ?? []);
}

export function listOf(node: ListNode, item: TypedView, presence: Presence): TypedView {
  return {
    type: { kind: "list", item: toField("item", item) },
    view: { kind: "list", node, item: item.view, presence },
  };
}

/** Makes the field of a column. `source` is the field that it shows, whose number and default go in the metadata. */
export function toField(name: string, { type, view }: TypedView, source?: AnyField): Field {
  const nullable = view.presence !== null || view.kind === "element" || view.kind === "sparse";
  if (!source) return { name, type, nullable };
  const metadata: Record<string, string> = { "protobuf.field_number": String(source.number) };
  if (declaredDefault(source) !== undefined) metadata["protobuf.default"] = source.proto.defaultValue;
  return { name, type, nullable, metadata };
}
