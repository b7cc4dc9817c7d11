import type { DescField, DescMessage, DescOneof } from "@bufbuild/protobuf";
import { fieldTypeOf, isNumberType, type NumberType } from "../schema/field-types.ts";
import { type AnyField, mapEntryOf, memberName } from "../schema/fields.ts";
import { MESSAGE_SET_ITEM, modelOf } from "../schema/model.ts";
import type { Schema } from "../schema/schema.ts";
import { newFieldPlan } from "./field-plan.ts";
import { readItems } from "./message-set.ts";
import type {
  BytesNode,
  CaseNode,
  CastPlan,
  FieldPlan,
  ListNode,
  LookupNode,
  LookupTarget,
  MessagePlan,
  NumberNode,
  Presence,
  Reader,
  ReaderSet,
  SpanNode,
  StructNode,
  ValueNode,
} from "./plan.ts";

export type Mapping = "schema" | "wire";

/** A message in the reader tree. */
export interface Scope {
  readonly message: DescMessage;
  readonly node: StructNode;
  readonly isMapEntry: boolean;
}

/**
 * A place in the reader tree where values arrive, and their type. The end of the path decides which readers it gets.
 */
export interface Site {
  readonly readerSet: ReaderSet;
  /** The field that the values come from and the message that holds it; `null` for the records themselves. */
  readonly source: { readonly scope: Scope; readonly field: AnyField } | null;
  /** The type of the values, if they are messages. */
  readonly message: DescMessage | undefined;
  readonly repeated: boolean;
  readonly nullable: boolean;
  /** Set on a singular field that is read as a sparse list. */
  readonly sparse?: boolean;
  /** Set on a singular field that gives the rows. It is in every row, though its readers are nullable. */
  readonly isRow?: boolean;
}

/** A site whose values are known to be messages. */
export type MessageSite = Site & { readonly message: DescMessage };

/** The reader for a site's values, and for a repeated site the list around it. */
export interface Read<Node extends ValueNode> {
  readonly node: Node;
  readonly list: ListNode | null;
}

/** Grows the reader tree as paths ask for values, so that paths through the same field share its reader. */
export class ReaderTree {
  readonly schema: Schema;
  readonly mapping: Mapping;
  readonly checks = new Map<string, MessagePlan>();
  readonly #members = new Map<DescMessage, readonly AnyField[]>();
  readonly #positions = new Map<AnyField, number>();
  readonly #items = new Map<MessagePlan, Map<AnyField, FieldPlan>>();
  readonly #targets = new Map<LookupNode, Map<string, LookupTarget>>();

  constructor(schema: Schema, mapping: Mapping) {
    this.schema = schema;
    this.mapping = mapping;
  }

  /** The fields of a message as declared, then the extensions that the schema knows. */
  members(message: DescMessage): readonly AnyField[] {
    let members = this.#members.get(message);
    if (!members) {
      members = modelOf(this.schema, message).fields.map(({ desc }) => desc);
      this.#members.set(message, members);
      for (const [position, field] of members.entries()) this.#positions.set(field, position);
    }
    return members;
  }

  site(scope: Scope, field: AnyField): Site {
    const readerSet = this.#fieldPlan(scope, field);
    const hasPresence = this.mapping === "wire" || field.presence !== IMPLICIT_PRESENCE;
    // An omitted key or value of a map is the default, never null.
    const nullable = !readerSet.repeated && hasPresence && !scope.isMapEntry;
    return {
      readerSet,
      source: { scope, field },
      message: valueMessage(field),
      repeated: readerSet.repeated,
      nullable,
    };
  }

  readNumber(site: Site, type: NumberType): Read<NumberNode> {
    return this.#read(site, isKind("number"), () => ({ kind: "number", type, nullable: site.nullable }));
  }

  /** A reader of the site's values that keeps as little as it can, for when only their presence or number matters. */
  readLeast(site: Site): Read<ValueNode> {
    if (site.message || !site.source) return this.enter(site as MessageSite);
    const type = fieldTypeOf(site.source.field);
    return isNumberType(type) ? this.readNumber(site, type) : this.readBytes(site);
  }

  readBytes(site: Site): Read<BytesNode> {
    const merges = site.message !== undefined && !site.repeated;
    if (site.message && this.mapping === "schema") this.#addCheck(site.readerSet, site.message);
    return this.#read(site, isKind("bytes"), () => ({ kind: "bytes", nullable: site.nullable, merges }));
  }

  /**
   * Keeps nothing of the site's values, but holds a record to the same rules as if they were read. Where another path
   * reads them it gives false, and the caller must expand them: only the first reader counts unknown fields.
   */
  checkIfUnread({ readerSet, message, source }: Site): boolean {
    if (readerSet.readers.length > 0) return false;
    if (message) {
      this.#addCheck(readerSet, message);
      this.#guardEntries({ source, message });
    } else readerSet.readers.push({ kind: "check", typeName: null });
    return true;
  }

  /** Expands the site's messages, so that their fields can be read. */
  enter(site: MessageSite): Read<StructNode> & { readonly scope: Scope } {
    const { message, nullable } = site;
    const read = this.#read(
      site,
      (node): node is StructNode => node.kind === "struct" && node.message.typeName === message.typeName,
      () => ({ kind: "struct", nullable, message: this.#messagePlan(message) }),
    );
    const isMapEntry = site.source?.field.fieldKind === "map";
    const scope = { message, node: read.node, isMapEntry };
    if (isMapEntry && read.list && !read.list.key) {
      const key = this.site(scope, message.fields[0]);
      const type = fieldTypeOf(message.fields[0]);
      read.list.key = (isNumberType(type) ? this.readNumber(key, type) : this.readBytes(key)).node;
      this.#guardEntries(site);
    }
    return { ...read, scope };
  }

  readCase(scope: Scope, oneof: DescOneof): CaseNode {
    const node = this.#fieldPlan(scope, oneof.fields[0]).oneof ?? { kind: "case", name: oneof.name, nullable: false };
    for (const member of oneof.fields) this.#fieldPlan(scope, member).oneof = node;
    return node;
  }

  /** The last of the site's elements whose `keyField` is `key`. */
  lookup(site: MessageSite, keyField: DescField, key: Uint8Array): Site {
    const isMap = site.source?.field.fieldKind === "map";
    const lookup = this.#reader(
      site,
      (reader): reader is LookupNode => reader.kind === "lookup" && reader.key.number === keyField.number,
      () => {
        const element = this.#messagePlan(site.message);
        const rivals = (keyField.oneof?.fields ?? []).filter((field) => field !== keyField).map(({ number }) => number);
        const defaultsKey = isMap || keyField.presence === IMPLICIT_PRESENCE;
        const key = element.fields[this.#position(site.message, keyField)];
        return { kind: "lookup", element, key, defaultsKey, rivals, targets: [] };
      },
    );
    if (isMap) this.#guardEntries(site);
    const targets = this.#targets.get(lookup) ?? new Map<string, LookupTarget>();
    this.#targets.set(lookup, targets);
    let readerSet = targets.get(key.join());
    if (!readerSet) {
      readerSet = { key, readers: [] };
      targets.set(key.join(), readerSet);
      lookup.targets.push(readerSet);
    }
    return { ...site, readerSet, repeated: false, nullable: true };
  }

  /** A singular `bytes` field of `scope` read as a message; with `typeUrl`, only where that field names the type. */
  cast(scope: Scope, value: AnyField, typeUrl: AnyField | null, message: DescMessage): Site {
    const spanOf = (field: AnyField): SpanNode =>
      this.#reader(this.site(scope, field), isKind("span"), () => ({ kind: "span" }));
    const cast: CastPlan = {
      kind: "cast",
      typeName: message.typeName,
      value: spanOf(value),
      typeUrl: typeUrl && spanOf(typeUrl),
      readers: [],
    };
    const { casts } = scope.node.message;
    const same = casts.find(
      (other) => other.typeName === cast.typeName && other.value === cast.value && other.typeUrl === cast.typeUrl,
    );
    if (!same) casts.push(cast);
    // Bytes without presence are empty when absent, and so hold an empty message.
    const nullable = typeUrl !== null || this.site(scope, value).nullable;
    return { readerSet: same ?? cast, source: { scope, field: value }, message, repeated: false, nullable };
  }

  #read<Node extends ValueNode>(site: Site, matches: (node: Reader) => node is Node, create: () => Node): Read<Node> {
    if (!site.repeated && !site.sparse) return { node: this.#reader(site, matches, create), list: null };
    const list = this.#reader(
      site,
      (reader): reader is ListNode => reader.kind === "list" && matches(reader.item),
      () => ({ kind: "list", item: create(), key: null, sparse: site.sparse ?? false }),
    );
    return { node: list.item as Node, list };
  }

  #reader<R extends Reader>({ readerSet, source }: Site, matches: (reader: Reader) => reader is R, create: () => R): R {
    const existing = readerSet.readers.find(matches);
    if (existing) return existing;
    const oneof = source?.field.oneof;
    if (oneof && !this.#fieldPlan(source.scope, source.field).oneof) this.readCase(source.scope, oneof);
    const reader = create();
    readerSet.readers.push(reader);
    return reader;
  }

  /** Makes a map whose values are a closed enum check each entry before it reads it. */
  #guardEntries({ source, message }: Pick<MessageSite, "source" | "message">): void {
    if (!source || !this.#hasClosedValues(source.field)) return;
    this.#fieldPlan(source.scope, source.field).closedEntry = this.#planCheck(message);
  }

  #hasClosedValues(field: AnyField): boolean {
    return field.fieldKind === "map" && field.enum?.open === false;
  }

  #addCheck(readerSet: ReaderSet, message: DescMessage): void {
    const { typeName } = message;
    if (readerSet.readers.some((reader) => reader.kind === "check" && reader.typeName === typeName)) return;
    readerSet.readers.push({ kind: "check", typeName });
    this.#planCheck(message);
  }

  /** Plans the check of `message` and of all it can hold. A queue, as chains of types can be longer than the stack. */
  #planCheck(message: DescMessage): MessagePlan {
    const queue = [message];
    for (const type of queue) {
      if (this.checks.has(type.typeName)) continue;
      const plan = this.#messagePlan(type);
      this.checks.set(type.typeName, plan);
      if (modelOf(this.schema, type).isMessageSet) continue;
      this.members(type).forEach((field, position) => {
        const inner = valueMessage(field);
        plan.fields[position].readers.push({ kind: "check", typeName: inner?.typeName ?? null });
        if (inner && this.#hasClosedValues(field)) plan.fields[position].closedEntry = this.#planCheck(inner);
        else if (inner) queue.push(inner);
      });
    }
    return this.checks.get(message.typeName) as MessagePlan;
  }

  #position(message: DescMessage, field: AnyField): number {
    this.members(message);
    return this.#positions.get(field) as number;
  }

  #fieldPlan(scope: Scope, field: AnyField): FieldPlan {
    const { message } = scope.node;
    if (!modelOf(this.schema, scope.message).isMessageSet) return message.fields[this.#position(scope.message, field)];
    const items = this.#items.get(message) ?? new Map<AnyField, FieldPlan>();
    const item = items.get(field) ?? readItems(message, field.number, memberName(field));
    this.#items.set(message, items.set(field, item));
    return item;
  }

  #messagePlan(message: DescMessage): MessagePlan {
    const { typeName, isMessageSet, fields } = modelOf(this.schema, message);
    return { typeName, fields: (isMessageSet ? [MESSAGE_SET_ITEM] : fields).map(newFieldPlan), casts: [] };
  }
}

/** Whose validity the values that `node` reads at a site take: its own, or that of what encloses it. */
export function presenceAt({ isRow }: Site, node: ValueNode, inherited: Presence): Presence {
  return node.nullable && !isRow ? node : inherited;
}

const IMPLICIT_PRESENCE = 2;

/** The type of a field's values if they are messages. A map's values are its entries. */
export function valueMessage(field: AnyField): DescMessage | undefined {
  return field.fieldKind === "map" ? mapEntryOf(field) : field.message;
}

function isKind<Kind extends Reader["kind"]>(kind: Kind): (reader: Reader) => reader is Reader & { kind: Kind } {
  return (reader): reader is Reader & { kind: Kind } => reader.kind === kind;
}
