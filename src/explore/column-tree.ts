import type { DescMessage } from "@bufbuild/protobuf";
import type { DataType, Field } from "../columns/types.ts";
import { CastDecoder } from "../decoder/cast-decoder.ts";
import { planQuery, type SelectionOptions } from "../expressions/selection.ts";
import type { AnyField } from "../schema/fields.ts";
import { memberName } from "../schema/fields.ts";
import { modelOf } from "../schema/model.ts";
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
export function columnTree(schema: Schema, message: DescMessage, selection: SelectionOptions): ColumnNode[] {
  const { outputs, row } = planQuery(schema, message, selection, new CastDecoder(schema));

  function parts(prefix: string, fields: readonly Field[], parent: DescMessage | undefined, way: Way): ColumnNode[] {
    const members = new Map(parent && modelOf(schema, parent).fields.map(({ desc }) => [memberName(desc), desc]));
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

  const fields = outputs.map(({ field }) => field);
  if (!selection.fields) return parts("", fields, row.site.message, []);
  return outputs.map(({ field, path }) => {
    if (!path) return { path: field.name, type: typeText(field.type), nullable: field.nullable, children: [] };
    const { site, enclosing: way } = path.trail;
    const type = site.source?.field.fieldKind === "map" && site.repeated ? site.source.field.message : site.message;
    return describe(path.text, field, type, way);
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
