/** The paths that can be written under each choice of `rows`, and their values in the reference decoder's messages. */
import { wellKnownName } from "../../decoder/support/expected.ts";
import type { Member, MessageType } from "../../decoder/support/model.ts";
import { type Item, type Message, parse } from "../../decoder/support/reference.ts";
import { DEFAULTS, POINT, RECORD } from "./records.ts";
import { demand, protoJson, spell, toLatin1 } from "./scalars.ts";
import type { At, Expression, Level, Row, Type } from "./tree.ts";

export interface Scope {
  readonly rows: string | undefined;
  readonly paths: readonly Expression[];
  rowsOf(record: Message): Row[];
  /** Whether the record, or something on the way to the rows, has no row below it. */
  hasDeadEnd(record: Message): boolean;
}

/** Somewhere that a path leads. */
interface Place {
  readonly text: string;
  readonly levels: readonly Level[];
  readonly nullable: boolean;
  read(row: Row, at: At): Item | null;
}

const memberOf = (type: MessageType, name: string) => type.members.find((member) => member.name === name) as Member;
const fieldOf = (item: Item, name: string) => (item as Message).get(memberOf((item as Message).type, name));

/** A step of `rows` is a name, perhaps with `[tag="…"]`. */
export function scopeOf(rows?: string): Scope {
  const steps: { text: string; member: Member; tag?: string }[] = [];
  for (const text of rows?.split(".") ?? []) {
    const [name, tag] = text.split(/\[tag="|"\]/);
    steps.push({ text, member: memberOf(steps.at(-1)?.member.message ?? RECORD, name), tag });
  }

  const paths: Expression[] = [];
  for (let depth = 0; depth <= steps.length; depth++) {
    const isRow = depth === steps.length;
    const own = steps[depth - 1]?.member;
    const text = isRow
      ? ""
      : `/${steps
          .slice(0, depth)
          .map((step) => step.text)
          .join(".")}`;
    // A column's type allows for a singular message to be absent, even one that holds the row.
    const nullable = !isRow && own?.repeated === false;
    const place: Place = { text, levels: [], nullable, read: (row) => row[depth].item };
    if (own?.repeated)
      paths.push(path({ ...place, text: below(text, "_index"), read: (row) => row[depth].index }, INDEX));
    const type = own ? own.message : RECORD;
    if (type) paths.push(...pathsIn(place, type, steps[depth]?.member));
    else paths.push(...pathsAt({ ...place, text: "value" }, own));
    if (isRow && type && !type.isEntry) paths.push(path({ ...place, text: "*" }, { kind: "message", name: "*" }));
  }

  const extend = (row: Row, { member, tag }: (typeof steps)[number]): Row[] => {
    const parent = row[row.length - 1].item as Message;
    const items = member.repeated ? parent.list(member) : [parent.get(member)];
    const isTaken = (item: Item | null) => item !== null && (tag === undefined || fieldOf(item, "tag") === tag);
    return items.flatMap((item, index) => (isTaken(item) ? [[...row, { item: item as Item, index }]] : []));
  };
  const rowsOf = (record: Message) =>
    steps.reduce<Row[]>((found, step) => found.flatMap((row) => extend(row, step)), [[{ item: record, index: 0 }]]);
  const endsEarly = (row: Row): boolean => {
    if (row.length > steps.length) return false;
    const step = steps[row.length - 1];
    const next = extend(row, step);
    return next.length < Math.max(extend(row, { ...step, tag: undefined }).length, 1) || next.some(endsEarly);
  };
  return { rows, paths, rowsOf, hasDeadEnd: (record) => endsEarly([{ item: record, index: 0 }]) };
}

const INDEX: Type = { kind: "int32" };

const below = (text: string, name: string) => (text === "" || text === "/" ? text + name : `${text}.${name}`);

function typeOf({ type, message, enum: declared }: Member): Type {
  if (declared) {
    const names = new Map(declared.values.map(({ number, name }) => [number, name]));
    return { kind: "enum", name: declared.typeName, names };
  }
  if (message) {
    const known = { Timestamp: "timestamp", Duration: "duration", UInt64Value: "uint64" }[wellKnownName(message)];
    return known ? { kind: known } : { kind: "message", name: message.name };
  }
  return { kind: { float: "float32", double: "float64", sint64: "int64", fixed64: "uint64" }[type] ?? type };
}

/** An item as the evaluator holds it. */
function heldAs(item: Item | null, { kind }: Type): unknown {
  if (item === null) return null;
  if (kind === "timestamp" || kind === "duration")
    return { seconds: fieldOf(item, "seconds"), nanos: fieldOf(item, "nanos") };
  if (kind === "uint64" && typeof item === "object") return fieldOf(item, "value");
  return kind.endsWith("int32") ? BigInt(item as number) : item;
}

function path({ text, levels, nullable, read }: Place, type: Type): Expression {
  return { op: "path", args: [], text, type, levels, nullable, read: (row, at) => heldAs(read(row, at), type) };
}

/** A place that is found from the item at another, and is null where that is. */
function step(from: Place, text: string, nullable: boolean, find: (item: Message) => unknown): Place {
  const read = (row: Row, at: At) => {
    const item = from.read(row, at);
    return item === null ? null : ((find(item as Message) as Item | undefined) ?? null);
  };
  return { text, levels: from.levels, nullable: from.nullable || nullable, read };
}

function pathsIn(place: Place, type: MessageType, leftOut?: Member): Expression[] {
  const fields = type.members.flatMap((member) => {
    if (member === leftOut) return [];
    const text = below(place.text, member.name === "not" ? "`not`" : member.name);
    if (member.repeated) return pathsOfList(place, text, member);
    return pathsAt(
      step(place, text, member.hasPresence, (message) => message.get(member)),
      member,
    );
  });
  const oneofs = ["same", "mixed"].filter((name) => type.members.some(({ oneof }) => oneof === name));
  return [...fields, ...oneofs.map((name) => oneofPath(place, type, name))];
}

function pathsAt(place: Place, member: Member): Expression[] {
  const type = typeOf(member);
  const own = path(place, type);
  if (type.kind === "message") return [own, ...pathsIn(place, member.message as MessageType)];
  if (member.message) return [own];
  if (member.name === "payload") {
    const cast = step(place, `${place.text}.(t.Point)`, false, (bytes) => {
      const parsed = parse(POINT, Buffer.from(bytes as unknown as string, "latin1"));
      demand(parsed !== null);
      return parsed?.message;
    });
    return pathsIn(cast, POINT);
  }
  const zero = { bool: false, string: "", bytes: "", float32: 0, float64: 0 }[type.kind] ?? 0n;
  return [{ ...own, fallback: DEFAULTS[member.name] ?? member.enum?.values[0].number ?? zero }];
}

function pathsOfList(parent: Place, text: string, member: Member): Expression[] {
  const whole = step(parent, text, false, (message) => message.list(member));
  const listAt = (row: Row, at: At) => whole.read(row, at) as unknown as Item[] | null;
  const depth = parent.levels.length;
  const level: Level = { nullable: parent.nullable, size: (row, at) => listAt(row, at)?.length ?? null };
  const levels = [...parent.levels, level];
  const each: Place = { text, levels, nullable: false, read: (row, at) => (listAt(row, at) as Item[])[at[depth]] };
  const pick = (suffix: string, find: (items: Item[]) => unknown) => step(whole, text + suffix, true, find as never);

  if (member.message?.isEntry) {
    const [key, value] = member.message.members;
    const byKey = pick('["a"]', (items) => (items.find((item) => fieldOf(item, "key") === "a") as Message)?.get(value));
    const paths = [...pathsIn(each, member.message), ...pathsAt(byKey, value)];
    if (value.message) return paths;
    const entry = { key: typeOf(key), value: typeOf(value), nullable: false };
    const entryOf = (item: Item) => ({ key: fieldOf(item, "key"), value: heldAs(fieldOf(item, "value"), entry.value) });
    return [
      ...paths,
      path({ ...pick("", (items) => items.map(entryOf)), nullable: parent.nullable }, { kind: "map", entry }),
    ];
  }
  const index = path({ ...each, text: `${text}._index`, read: (_, at) => at[depth] }, INDEX);
  if (!member.message) return pathsAt(each, member);
  const match = pick('[tag="a"]', (items) => items.findLast((item) => fieldOf(item, "tag") === "a"));
  return [index, ...pathsAt(each, member), ...(member.name === "groups" ? pathsAt(match, member) : [])];
}

function oneofPath(parent: Place, type: MessageType, name: string): Expression {
  const members = type.members.filter(({ oneof }) => oneof === name);
  const setIn = (message: Message) => members.find((member) => message.values.has(member));
  const text = below(parent.text, name);
  const value = step(parent, text, true, (message) => {
    const member = setIn(message);
    if (!member) return null;
    const [item, type] = [message.get(member), typeOf(member)];
    if (name === "same") return item;
    if (type.kind === "message") return toLatin1(JSON.stringify(protoJson(item, type)));
    return type.kind === "bytes" ? btoa(item as string) : spell(item, type);
  });
  const names = new Map(members.map((member) => [member.number, member.name]));
  const own = path(
    step(parent, text, true, (message) => setIn(message)?.number),
    { kind: "oneof", name, names },
  );
  return { ...own, member: path(value, { kind: name === "same" ? "int64" : "string" }) };
}
