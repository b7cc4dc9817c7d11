import type { DescMessage } from "@bufbuild/protobuf";
import type { DataType, Field } from "../columns/types.ts";
import { buildPlan, type PlanOptions } from "../plan/build.ts";
import { parsePath } from "../plan/path.ts";
import { PathResolver, type Trail } from "../plan/resolve.ts";
import { ReaderTree } from "../plan/tree.ts";
import type { AnyField } from "../schema/fields.ts";
import { memberName } from "../schema/fields.ts";
import type { Schema } from "../schema/schema.ts";

/** A column or a part of one, under the path that selects it. */
export interface ColumnNode {
  readonly path: string;
  readonly type: string;
  readonly nullable: boolean;
  readonly number?: number;
  readonly default?: string;
  /** The oneof that it is a member of. */
  readonly oneof?: string;
  /** The type of a message that stays as bytes, though a path may go into it. */
  readonly unexpanded?: string;
  /** Whether that is because the type is already on the way here. */
  readonly recursive?: boolean;
  /** The names that an enum or a oneof can take. */
  readonly names?: readonly string[];
  readonly children: readonly ColumnNode[];
}

export interface TypeSummary {
  readonly name: string;
  readonly fields: number;
  /** Whether no other type holds it, as is usual for the type of a record. */
  readonly topLevel: boolean;
}

/** A column's type in a word or two. */
export function typeText(type: DataType): string {
  if (type.kind === "list") return `${typeText(type.item.type)}[]`;
  if (type.kind === "map") return `map<${typeText(type.key.type)}, ${typeText(type.value.type)}>`;
  return type.kind === "message" ? "bytes" : type.kind;
}

/** The message types of a schema by name, without the well-known ones unless there are no others. */
export function listTypes(schema: Schema): TypeSummary[] {
  const all = schema.messages();
  const own = all.filter(({ file }) => !file.proto.name.startsWith("google/protobuf/"));
  const membersOf = (message: DescMessage): AnyField[] => [...message.fields, ...schema.extensionsOf(message)];
  const held = new Set(
    all.flatMap((message) => membersOf(message).flatMap((field) => (field.message === message ? [] : [field.message]))),
  );
  return (own.length > 0 ? own : all)
    .map((message) => ({ name: message.typeName, fields: membersOf(message).length, topLevel: !held.has(message) }))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** The columns of a selection with all that paths can reach in them: parts, map values and oneofs. */
export function columnTree(schema: Schema, message: DescMessage, selection: PlanOptions): ColumnNode[] {
  const fields = buildPlan(schema, message, selection).columns.map(({ field }) => field);
  const tree = new ReaderTree(schema, "schema");
  const resolver = new PathResolver(tree);
  const site = { readerSet: { readers: [] }, source: null, message, repeated: true, nullable: false };
  const record: Trail = {
    site,
    onElement: true,
    subject: "value",
    presence: null,
    crossings: [],
    enclosing: [],
    level: 0,
  };
  const row = selection.rows ? resolver.elements(resolver.follow(record, parsePath(selection.rows).steps)) : record;

  function parts(prefix: string, fields: readonly Field[], parent: DescMessage | undefined, way: Way): ColumnNode[] {
    const members = new Map(parent && tree.members(parent).map((member) => [memberName(member), member]));
    return fields.flatMap((field) => {
      const member = members.get(field.name);
      const node = describe(prefix + field.name, field, member?.message, [...way, parent]);
      const oneof = member?.oneof;
      if (!oneof) return [node];
      const names = oneof.fields.map(({ name }) => name);
      const choice = { path: prefix + oneof.name, type: "oneof", nullable: true, names, children: [] };
      return [...(member === oneof.fields[0] ? [choice] : []), { ...node, oneof: oneof.name }];
    });
  }

  function describe(path: string, field: Field, type: DescMessage | undefined, way: Way): ColumnNode {
    const { nullable, metadata } = field;
    let inner = field.type;
    while (inner.kind === "list") inner = inner.item.type;
    const number = metadata?.["protobuf.field_number"];
    let children: ColumnNode[] = [];
    if (inner.kind === "struct") children = parts(`${path}.`, inner.fields, type, way);
    if (inner.kind === "map") children = [describe(`${path}[${sampleKey(inner.key.type)}]`, inner.value, type, way)];
    const unexpanded = inner.kind === "message" ? inner.typeName : undefined;
    return {
      path,
      type: typeText(field.type),
      nullable: nullable || path.endsWith("]"),
      number: number === undefined ? undefined : Number(number),
      default: metadata?.["protobuf.default"],
      unexpanded,
      recursive: unexpanded === undefined ? undefined : way.some((above) => above?.typeName === unexpanded),
      names: "names" in inner ? [...inner.names].sort(([a], [b]) => a - b).map(([, name]) => name) : undefined,
      children,
    };
  }

  if (!selection.fields) return parts("", fields, row.site.message, []);
  const aliased = new Map(selection.fields.map(parsePath).map(({ alias, text }) => [alias, text]));
  return fields.map((field) => {
    const { text, steps, absolute } = parsePath(aliased.get(field.name) ?? field.name);
    const { site, enclosing: way } = resolver.follow(absolute ? record : row, steps);
    const type = site.source?.field.fieldKind === "map" && site.repeated ? site.source.field.message : site.message;
    return describe(text, field, type, way);
  });
}

/** The nodes whose path contains `text` in any case, in reading order and without their children. */
export function findPaths(nodes: readonly ColumnNode[], text: string, depth: number = Infinity): ColumnNode[] {
  if (depth < 1) return [];
  return nodes.flatMap((node) => [
    ...(contains(node.path, text) ? [{ ...node, children: [] }] : []),
    ...findPaths(node.children, text, depth - 1),
  ]);
}

/** The types whose name contains `text` in any case. */
export function findTypes(types: readonly TypeSummary[], text: string): TypeSummary[] {
  return types.filter(({ name }) => contains(name, text));
}

function contains(name: string, text: string): boolean {
  return name.toLowerCase().includes(text.toLowerCase());
}

type Way = readonly (DescMessage | undefined)[];

function sampleKey({ kind }: DataType): string {
  if (kind === "string") return '"key"';
  return kind === "bool" ? "true" : "0";
}
