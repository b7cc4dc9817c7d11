/** The type mapping, written again over the reference decoder's messages, in the form that `cellsOf` gives. */
import type { Member, MessageType } from "./model.ts";
import type { Item, Message } from "./reference.ts";

export type Way = readonly MessageType[];

export function wellKnownName({ name, isEntry }: MessageType): string {
  return !isEntry && name.startsWith("google.protobuf.") ? name.slice("google.protobuf.".length) : "";
}

/** An object with a value for each field. `way` holds the types from the row down to this one. */
export function expectedFields(message: Message, way: Way): Record<string, unknown> {
  return Object.fromEntries(message.type.members.map((member) => [member.name, expectedField(message, member, way)]));
}

export function expectedField(message: Message, member: Member, way: Way): unknown {
  if (!member.repeated) return expectedItem(message.get(member), way);
  return message.list(member).map((item) => expectedItem(item, way));
}

export function expectedItem(item: Item | null, way: Way): unknown {
  if (item === null || typeof item !== "object") return item;
  const { type } = item;
  if (type.isEntry) return expectedFields(item, way);
  const known = wellKnownName(type);
  if (known === "Struct" || known === "Value" || known === "ListValue") return { json: jsonOf(item) };
  if (known.endsWith("Value")) return item.get(type.members[0]);
  if (type.members.length === 0) return true;
  const isTime = known === "Timestamp" || known === "Duration";
  return way.includes(type) && !isTime ? item.bytes : expectedFields(item, [...way, type]);
}

function jsonOf(item: Item): unknown {
  if (typeof item === "string") return Buffer.from(item, "latin1").toString();
  if (typeof item === "number") return Number.isFinite(item) ? item : String(item);
  if (typeof item !== "object") return item;
  const [first] = item.type.members;
  if (item.type.isEntry) return item.type.members.map((member) => jsonOf(item.get(member) as Item));
  if (first.message?.isEntry) return Object.fromEntries(item.list(first).map(jsonOf) as [string, unknown][]);
  if (first.repeated) return item.list(first).map(jsonOf);
  const [[kind, value] = [first]] = item.values;
  return kind === first ? null : jsonOf(value as Item);
}
