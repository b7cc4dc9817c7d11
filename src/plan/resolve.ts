/** Follows the steps of a path through the schema. */
import type { DescField, DescMessage, DescOneof } from "@bufbuild/protobuf";
import type { Advice } from "../advice.ts";
import { WirecolError } from "../errors.ts";
import { fieldTypeOf } from "../schema/field-types.ts";
import type { AnyField } from "../schema/fields.ts";
import { memberName } from "../schema/fields.ts";
import { modelOf } from "../schema/model.ts";
import { wellKnown } from "../schema/well-known-types.ts";
import { nearestNames } from "../suggest.ts";
import { encodeKey } from "./keys.ts";
import { indexOf, MAX_STEPS, type Step } from "./path.ts";
import type { ListNode, Presence, ReaderSet } from "./plan.ts";
import { errorAt, type Token } from "./scanner.ts";
import { adviseOnlyPath, type PathOption, prefixesOf } from "./suggest-path.ts";
import { type MessageSite, presenceAt, type ReaderTree, type Scope, type Site } from "./tree.ts";

/** A list that a path went through. Its column gets a list level, or with `index` one element. */
export interface Crossing {
  readonly site: Site;
  readonly presence: Presence;
  readonly index: number | null;
}

/** The state after some steps of a path. */
export interface Trail {
  readonly site: Site;
  /** Whether it stands on an element of a repeated site rather than on the whole list. */
  readonly onElement: boolean;
  /** What the path selects there: the site's values, a oneof of its message, or the element's place in its list. */
  readonly subject: "value" | "index" | { readonly scope: Scope; readonly oneof: DescOneof };
  readonly presence: Presence;
  readonly crossings: readonly Crossing[];
  /** The message types entered so far. */
  readonly enclosing: readonly DescMessage[];
  /** How many lists of `rows` lie above it. */
  readonly level: number;
}

/** A `[field=value]` on the path of the rows, which takes every element that matches. */
export interface RowMatch {
  readonly step: Step & { kind: "match" };
  /** The elements that it chooses among. */
  readonly elements: Trail;
  readonly field: DescField;
  readonly key: Uint8Array;
}

/** The most names that an error lists. */
const MAX_NAMES = 24;

export class PathResolver {
  readonly rowMatches: RowMatch[] = [];
  /** The targets of the lookups so far, each with the first path that led to it. */
  readonly lookups = new Map<ReaderSet, string>();
  readonly #tree: ReaderTree;
  readonly #membersByName = new Map<DescMessage, Map<string, DescField | DescOneof>>();
  /** The lists that `rows` goes through. A path from the record stays on the row's own element in each. */
  #rowLists: readonly Site[] = [];
  /** Where relative paths start, and the types on the way there from the record. */
  #row: { readonly trail: Trail; readonly ancestors: readonly DescMessage[] } | null = null;

  constructor(tree: ReaderTree) {
    this.#tree = tree;
  }

  /** Makes the elements at `end` the rows, and gives the trail that relative paths start from. */
  startRows(end: Trail): Trail {
    this.#rowLists = end.crossings.map(({ site }) => site);
    this.#row = { trail: { ...atOwnLevel(end), enclosing: [] }, ancestors: end.enclosing };
    return this.#row.trail;
  }

  /** Whether a path from `trail` can start with this name, or with this extension, given in its parentheses. */
  has(trail: Trail, name: string): boolean {
    const { site } = trail;
    if (trail === this.#row?.trail && (name === "_index" || (name === "value" && isScalarLike(site)))) return true;
    if (!site.message) return false;
    if (!name.startsWith("(")) return this.#memberNamed(site.message, name) !== undefined;
    return this.#tree.members(site.message).some((field) => memberName(field) === name);
  }

  /** The field that a match on the path of the rows compares, in the row's own ancestor. */
  matchedField({ elements, field, step }: RowMatch): Trail {
    const { inside, scope } = this.#enter(atOwnLevel(elements), step);
    return this.#field(inside, scope, field);
  }

  /** One trail for each member of the oneof that `trail` stands on. */
  members(trail: Trail): Trail[] {
    const { subject } = trail;
    if (typeof subject === "string") return [];
    return subject.oneof.fields.map((field) => this.#field({ ...trail, subject: "value" }, subject.scope, field));
  }

  follow(start: Trail, steps: readonly Step[], option: PathOption): Trail {
    const tooDeep = steps.at(MAX_STEPS);
    if (tooDeep) throw errorAt(tooDeep, `A path can have at most ${MAX_STEPS} steps.`);
    return steps.reduce((trail, step) => this.#step(trail, step, option), start);
  }

  /** One trail for each field of the message that `trail` stands on. */
  spread(trail: Trail, token: Token): { name: string; trail: Trail }[] {
    const { inside, scope } = this.#enter(trail, token);
    const members = this.#tree.members(scope.message);
    return members.map((field) => ({ name: memberName(field), trail: this.#field(inside, scope, field) }));
  }

  /** Moves from a list to its elements. */
  elements(trail: Trail, index: number | null = null): Trail {
    const { site, presence, crossings, level } = trail;
    if (!site.repeated || trail.onElement) return trail;
    const onElement = { ...trail, onElement: true, presence: null };
    if (index === null && this.isRowList(trail)) return { ...onElement, level: level + 1 };
    return { ...onElement, crossings: [...crossings, { site, presence, index }] };
  }

  isRowList({ site, crossings, level, onElement }: Trail): boolean {
    return !onElement && crossings.length === 0 && site.readerSet === this.#rowLists[level]?.readerSet;
  }

  #step(trail: Trail, step: Step, option: PathOption): Trail {
    if (trail.subject !== "value" && step.kind === "subscript") return indexInnermost(trail, step);
    if (trail.subject !== "value") throw errorAt(step, "The path cannot go on from here.");
    switch (step.kind) {
      case "name":
        return this.#name(trail, step, option);
      case "fullName":
        return this.#fullName(this.elements(trail), step);
      case "subscript":
      case "match":
        return this.#bracket(trail, step, option);
      case "star":
        throw errorAt(step, "Expected one field, not *.");
    }
  }

  #name(from: Trail, step: Step & { kind: "name" }, option: PathOption): Trail {
    const trail = this.elements(from);
    const { message, repeated, source } = trail.site;
    const member = message && this.#memberNamed(message, step.name);
    const field = member?.kind === "field" ? member : undefined;
    const oneof = member?.kind === "oneof" ? member : undefined;
    const isRow = trail === this.#row?.trail;
    // After a cast or a singular field, a row is no longer the element itself.
    const list = isRow ? this.#rowLists.at(-1) : repeated && source && trail.site;
    const builtIn = [...((list || isRow) && isScalarLike(trail.site) ? ["value"] : []), ...(list ? ["_index"] : [])];
    if (!member && builtIn.includes(step.name)) {
      return list && step.name === "_index" ? { ...trail, site: list, subject: "index" } : trail;
    }
    if (field || oneof) {
      const { inside, scope } = this.#enter(trail, step);
      return oneof ? { ...inside, subject: { scope, oneof } } : this.#field(inside, scope, field as DescField);
    }
    const advice = adviseOnlyPath(this.#prefixes(trail, step.name), step, option);
    const ancestor = isRow && this.#ancestorWith(step.name);
    if (ancestor) {
      const reason = `"${step.name}" is a field of ${ancestor.typeName}, not of the row.`;
      throw errorAt(step, `${reason} Write its path from the record, starting with "/".`, advice);
    }
    throw this.#noSuchMember(this.#enter(trail, step).scope.message, step.name, step, builtIn, advice);
  }

  /** The steps to insert before `name` to reach a field of that name: from here, or for a row also from the record. */
  #prefixes(trail: Trail, name: string): string[] {
    const below = trail.site.message ? prefixesOf(modelOf(this.#tree.schema, trail.site.message), name) : [];
    const record = trail === this.#row?.trail && this.#row.ancestors[0];
    if (!record || (below.length > 0 && !this.#ancestorWith(name))) return below;
    return prefixesOf(modelOf(this.#tree.schema, record), name).map((prefix) => `/${prefix}`);
  }

  #memberNamed(message: DescMessage, name: string): DescField | DescOneof | undefined {
    const members =
      this.#membersByName.get(message) ??
      // A declared name replaces a JSON name that is spelt alike.
      new Map([
        ...message.fields.map((field) => [field.jsonName, field] as const),
        ...message.oneofs.map((oneof) => [oneof.localName, oneof] as const),
        ...[...message.fields, ...message.oneofs].map((each) => [each.name, each] as const),
      ]);
    this.#membersByName.set(message, members);
    return members.get(name);
  }

  #ancestorWith(name: string): DescMessage | undefined {
    return this.#row?.ancestors.findLast((message) => this.#memberNamed(message, name));
  }

  #fullName(trail: Trail, step: Step & { kind: "fullName" }): Trail {
    const { message, source, repeated } = trail.site;
    const isBytes = !message && source && fieldTypeOf(source.field) === "bytes";
    if (isBytes) {
      const type = this.castType(step);
      const site = repeated
        ? { ...trail.site, message: type }
        : this.#tree.cast(source.scope, source.field, null, type);
      return castTo(trail, site);
    }
    const { inside, scope } = this.#enter(trail, step);
    if (wellKnown(scope.message) === "any") {
      const [typeUrl, value] = scope.message.fields;
      return castTo({ ...inside, onElement: false }, this.#tree.cast(scope, value, typeUrl, this.castType(step)));
    }
    const name = `(${step.name})`;
    const extension = this.#tree.members(scope.message).find((field) => memberName(field) === name);
    if (extension) return this.#field(inside, scope, extension);
    throw this.#noSuchMember(scope.message, name, step);
  }

  #bracket(trail: Trail, step: Step & { kind: "subscript" | "match" }, option: PathOption): Trail {
    const { site } = trail;
    if (!isWholeList(trail)) return indexInnermost(trail, step);
    const lookup = (keyField: DescField): Trail => {
      const found = this.#tree.lookup(site as MessageSite, keyField, encodeKey(keyField, step.key, step));
      if (!this.lookups.has(found.readerSet)) this.lookups.set(found.readerSet, step.text);
      return { ...trail, site: found };
    };
    if (site.source?.field.fieldKind === "map") {
      const [key, value] = (site as MessageSite).message.fields;
      if (step.kind === "match" && step.field !== "key") throw errorAt(step, "A map is matched by its key alone.");
      if (step.kind === "match") return lookup(key);
      const { inside, scope } = this.#enter(lookup(key), step);
      return this.#field(inside, scope, value);
    }
    if (step.kind === "match") {
      if (!site.message) throw errorAt(step, "The elements of this list are not messages; use an index.");
      const field = this.#memberNamed(site.message, step.field);
      if (field?.kind !== "field") throw this.#noSuchMember(site.message, step.field, step);
      const match = { step, field, key: encodeKey(field, step.key, step), elements: this.elements(trail) };
      if (option === "rows") this.rowMatches.push(match);
      return option === "rows" || (this.isRowList(trail) && this.#isRowMatch(match)) ? match.elements : lookup(field);
    }
    const index = indexOf(step);
    if (index !== undefined) return this.elements(trail, index);
    throw errorAt(step, `A list takes an index from 0${site.message ? ", or [field=value]" : ""}.`);
  }

  #isRowMatch({ elements, field, key }: RowMatch): boolean {
    const { readerSet } = elements.site;
    return this.rowMatches.some(
      (own) => own.elements.site.readerSet === readerSet && own.field === field && own.key.join() === key.join(),
    );
  }

  #enter(from: Trail, token: Token): { inside: Trail; scope: Scope } {
    const trail = this.elements(from);
    const { message, source, repeated } = trail.site;
    if (trail.subject !== "value") throw errorAt(token, "The path cannot go on from here.");
    if (!message) {
      const field = source?.field as AnyField;
      const possible = repeated ? " Possible here: value, _index." : "";
      throw errorAt(token, `"${memberName(field)}" has type ${fieldTypeOf(field)}, which has no fields.${possible}`);
    }
    const { node, scope } = this.#tree.enter(trail.site as MessageSite);
    const presence = presenceAt(trail.site, node, trail.presence);
    return { scope, inside: { ...trail, presence, enclosing: [...trail.enclosing, message] } };
  }

  #field(inside: Trail, scope: Scope, field: AnyField): Trail {
    return { ...inside, site: this.#tree.site(scope, field), onElement: false };
  }

  castType(step: Step & { kind: "fullName" }): DescMessage {
    try {
      return this.#tree.schema.message(step.name);
    } catch (error) {
      throw error instanceof WirecolError ? errorAt(step, error.reason) : error;
    }
  }

  #noSuchMember(
    message: DescMessage,
    name: string,
    token: Token,
    builtIn: readonly string[] = [],
    advice: readonly Advice[] = [],
  ): WirecolError {
    const oneofs = message.oneofs.map((oneof) => oneof.name);
    const names = [...this.#tree.members(message).map(memberName), ...oneofs, ...builtIn];
    const listed = nearestNames(name, names, MAX_NAMES).join(", ") || "nothing";
    const more = names.length > MAX_NAMES ? ` and ${names.length - MAX_NAMES} more` : "";
    const ofMap = message.proto.options?.mapEntry ? ` For a key of the map, write [${JSON.stringify(name)}].` : "";
    const remedy = name === "length" ? " For the elements of a list, write length(x)." : ofMap;
    return errorAt(
      token,
      `${message.typeName} has no field "${name}". Possible here, nearest first: ${listed}${more}.${remedy}`,
      advice,
    );
  }
}

export function isWholeList({ site, onElement }: Trail): boolean {
  return site.repeated && !onElement;
}

/** A trail along the path of the rows, with the lists that it crossed counted as levels instead. */
function atOwnLevel(trail: Trail): Trail {
  return { ...trail, crossings: [], level: trail.crossings.length };
}

/** `items.price[0]` is the first of the prices, which is the price of the first item. */
function indexInnermost(trail: Trail, step: Step): Trail {
  const innermost = trail.crossings.findLastIndex((crossing) => crossing.index === null);
  const index = indexOf(step);
  if (innermost < 0 || index === undefined) throw errorAt(step, "Only a map or a repeated field takes [...].");
  return { ...trail, crossings: trail.crossings.with(innermost, { ...trail.crossings[innermost], index }) };
}

/** Whether the site's elements are single values, which go by the name `value`. */
export function isScalarLike({ message }: Site): boolean {
  return !message || (wellKnown(message) ?? "any") !== "any";
}

/** A cast asks for its type by name, so that type is expanded even where it encloses the cast. */
function castTo(trail: Trail, site: Site): Trail {
  return { ...trail, site, enclosing: trail.enclosing.filter((type) => type !== site.message) };
}

/** A list reader of a repeated site. All of them have the same offsets. */
export function listOfSite({ readerSet }: Site): ListNode | undefined {
  return readerSet.readers.find((reader) => reader.kind === "list");
}
