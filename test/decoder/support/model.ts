/** What the tests need to know of a schema, taken from protobuf-es descriptors and from nothing of the engine. */
import { type DescEnum, type DescExtension, type DescField, type DescMessage, ScalarType } from "@bufbuild/protobuf";
import type { Schema } from "../../../src/schema/schema.ts";

export interface MessageType {
  readonly name: string;
  readonly members: Member[];
  readonly byNumber: Map<number, Member>;
  readonly isEntry: boolean;
}

export interface Member {
  /** As in a path. */
  readonly name: string;
  readonly number: number;
  /** As in a .proto file, or `enum`, `message` or `group`. A map is a list of messages. */
  readonly type: string;
  readonly repeated: boolean;
  readonly packed: boolean;
  readonly hasPresence: boolean;
  readonly validated: boolean;
  readonly oneof?: string;
  readonly enum?: DescEnum;
  readonly message?: MessageType;
}

const IMPLICIT = 2;

export function modelOf(schema: Schema, ...names: string[]): MessageType[] {
  const types = new Map<DescMessage, MessageType>();
  const typeOf = (desc: DescMessage): MessageType => {
    const known = types.get(desc);
    if (known) return known;
    const type = newType(desc.typeName, false);
    types.set(desc, type);
    return add(type, [...desc.fields, ...schema.extensionsOf(desc)].map(memberOf));
  };
  const memberOf = (field: DescField | DescExtension): Member => {
    const value: Member = {
      name: field.kind === "extension" ? `(${field.typeName})` : field.name,
      number: field.number,
      type: field.message ? "message" : field.enum ? "enum" : scalarName(field.scalar),
      repeated: field.fieldKind === "list",
      packed: field.fieldKind === "list" && field.packed,
      hasPresence: field.fieldKind !== "list" && field.presence !== IMPLICIT,
      validated: field.utf8Validation,
      oneof: field.oneof?.name,
      enum: field.enum,
      message: field.message && typeOf(field.message),
    };
    if (field.fieldKind !== "map")
      return field.message && field.delimitedEncoding ? { ...value, type: "group" } : value;
    const part = { ...value, hasPresence: false };
    const entry = add(newType(field.proto.typeName.slice(1), true), [
      { ...part, name: "key", number: 1, type: scalarName(field.mapKey), enum: undefined, message: undefined },
      { ...part, name: "value", number: 2 },
    ]);
    return { ...part, type: "message", repeated: true, enum: undefined, message: entry };
  };
  return names.map((name) => typeOf(schema.message(name)));
}

function scalarName(type: ScalarType): string {
  return ScalarType[type].toLowerCase();
}

function newType(name: string, isEntry: boolean): MessageType {
  return { name, members: [], byNumber: new Map(), isEntry };
}

function add(type: MessageType, members: Member[]): MessageType {
  type.members.push(...members);
  for (const member of members) type.byNumber.set(member.number, member);
  return type;
}

export function wireTypeOf({ type }: Member): number {
  if (type === "group") return 3;
  if (type === "string" || type === "bytes" || type === "message") return 2;
  if (type === "double" || type.endsWith("fixed64")) return 1;
  return type === "float" || type.endsWith("fixed32") ? 5 : 0;
}

export function isPackable(member: Member): boolean {
  return member.repeated && wireTypeOf(member) !== 2 && wireTypeOf(member) !== 3;
}
