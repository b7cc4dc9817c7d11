/**
 * A plain decoder with upb's rules, which shares no code with the engine. It is itself compared with protobuf-es in
 * reference.test.ts, and with upb in checks/fuzz.
 */
import { isUtf8 } from "node:buffer";
import { isPackable, type Member, type MessageType, wireTypeOf } from "./model.ts";

/** Strings and bytes are held as Latin-1 text, a character for each byte. */
export type Scalar = number | bigint | boolean | string;
export type Item = Scalar | Message;

export class Message {
  readonly values = new Map<Member, Item | Item[]>();
  /** All its occurrences on the wire, joined. */
  bytes = "";
  readonly type: MessageType;

  constructor(type: MessageType) {
    this.type = type;
  }

  /** A singular field's value, which is null or zero when absent. */
  get(member: Member): Item | null {
    return (this.values.get(member) as Item | undefined) ?? (member.hasPresence ? null : zeroOf(member));
  }

  list(member: Member): Item[] {
    return (this.values.get(member) as Item[] | undefined) ?? [];
  }
}

function zeroOf({ type, message }: Member): Item {
  if (message) return new Message(message);
  if (type === "string" || type === "bytes") return "";
  return type === "bool" ? false : type.endsWith("64") ? 0n : 0;
}

export interface Parsed {
  readonly message: Message;
  /** The least and the most: undeclared enum numbers are counted only where they are read. */
  readonly unknownBytes: readonly [number, number];
  /** Each as its type's name and its number, such as "t.M0 7". */
  readonly unknownFields: ReadonlySet<string>;
  /** Whether a declared field had a wire type that it cannot have. */
  readonly hasWrongWireType: boolean;
}

/**
 * Where upb departs from the other implementations, and wirecol does not follow it: it drops a map entry that holds an
 * unknown field, it takes a length-delimited value of a repeated group for the start of a group, and an undeclared
 * number in an extension of a closed enum makes that extension present, as 0.
 */
export type Quirk = "entries" | "groups" | "extensions";

/** `null` for a bad record. */
export function parse(type: MessageType, bytes: Uint8Array, quirks: readonly Quirk[] = []): Parsed | null {
  const reader = new Reader(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), quirks);
  const message = new Message(type);
  try {
    reader.fields(message, bytes.length, 0, 0);
  } catch (error) {
    if (error === BAD) return null;
    throw error;
  }
  const { unknownBytes, undeclaredBytes, unknownFields, hasWrongWireType } = reader;
  return { message, unknownBytes: [unknownBytes, unknownBytes + undeclaredBytes], unknownFields, hasWrongWireType };
}

const BAD = new Error("bad record");

function demand(condition: boolean): void {
  if (!condition) throw BAD;
}

class Reader {
  unknownBytes = 0;
  undeclaredBytes = 0;
  hasWrongWireType = false;
  readonly unknownFields = new Set<string>();
  readonly #bytes: Buffer;
  readonly #quirks: readonly Quirk[];
  #at = 0;

  constructor(bytes: Buffer, quirks: readonly Quirk[]) {
    this.#quirks = quirks;
    this.#bytes = bytes;
  }

  /** Reads to `end`, or to the end tag of `group`. Gives whether, as a map entry, it is to be dropped. */
  fields(message: Message | null, end: number, depth: number, group: number): boolean {
    demand(depth <= 100);
    const first = this.#at;
    let dropped = false;
    for (;;) {
      const start = this.#at;
      const tag = start === end && group === 0 ? 4 : Number(this.#varint(end, 5));
      if (tag === group * 8 + 4 && (group > 0 || start === end)) {
        if (message) message.bytes += this.#bytes.toString("latin1", first, start);
        return dropped;
      }
      demand(tag >= 8 && tag < 2 ** 32);
      const [number, wireType] = [tag >>> 3, tag & 7];
      const member = message?.type.byNumber.get(number);
      const before = this.unknownBytes;
      if (message && member && wireType === wireTypeOf(member)) {
        if (this.#value(message, member, end, depth)) continue;
        dropped = true;
        if (!message.type.isEntry) this.unknownFields.add(`${message.type.name} ${number}`);
        this.undeclaredBytes += this.#at - start - (this.unknownBytes - before);
      } else if (message && member && wireType === 2 && isPackable(member)) {
        for (const stop = this.#stop(end); this.#at < stop; ) {
          // Written again, a number takes up to ten bytes.
          if (this.#value(message, member, stop, depth)) continue;
          this.undeclaredBytes += 10;
          this.unknownFields.add(`${message.type.name} ${number}`);
        }
      } else if (
        message &&
        member?.type === "group" &&
        member.repeated &&
        wireType === 2 &&
        this.#quirks.includes("groups")
      ) {
        this.#stop(end);
        this.#value(message, member, end, depth);
      } else {
        dropped ||= this.#quirks.includes("entries");
        this.hasWrongWireType ||= member !== undefined;
        if (message) this.unknownFields.add(`${message.type.name} ${number}`);
        this.#skip(number, wireType, end, depth);
        this.unknownBytes = before + this.#at - start;
      }
    }
  }

  /** Stores a value, unless it counts as an unknown field. */
  #value(message: Message, member: Member, end: number, depth: number): boolean {
    let item: Item;
    if (member.message) {
      item = (!member.repeated && (message.values.get(member) as Message)) || new Message(member.message);
      const isGroup = member.type === "group";
      const dropped = this.fields(item, isGroup ? end : this.#stop(end), depth + 1, isGroup ? member.number : 0);
      if (dropped && member.message.isEntry) return false;
    } else {
      item = this.#scalar(member, end);
      if (member.enum?.open === false && !member.enum.values.some(({ number }) => number === item)) {
        const isUnsetExtension = member.name[0] === "(" && !member.repeated && !message.values.has(member);
        if (isUnsetExtension && this.#quirks.includes("extensions")) store(message, member, 0);
        return false;
      }
    }
    store(message, member, item);
    return true;
  }

  #scalar({ type, validated }: Member, end: number): Scalar {
    const bytes = this.#bytes;
    switch (type) {
      case "string":
      case "bytes": {
        const stop = this.#stop(end);
        const start = this.#take(stop - this.#at, end);
        demand(type === "bytes" || !validated || isUtf8(bytes.subarray(start, stop)));
        return bytes.toString("latin1", start, stop);
      }
      case "double":
        return bytes.readDoubleLE(this.#take(8, end));
      case "float":
        return bytes.readFloatLE(this.#take(4, end));
      case "fixed64":
        return bytes.readBigUInt64LE(this.#take(8, end));
      case "sfixed64":
        return bytes.readBigInt64LE(this.#take(8, end));
      case "fixed32":
        return bytes.readUInt32LE(this.#take(4, end));
      case "sfixed32":
        return bytes.readInt32LE(this.#take(4, end));
    }
    const whole = this.#varint(end, 10);
    if (type === "bool") return whole !== 0n;
    const width = type.endsWith("64") ? 64 : 32;
    const raw = BigInt.asUintN(width, whole);
    const value = type[0] === "u" ? raw : type[0] === "s" ? (raw >> 1n) ^ -(raw & 1n) : BigInt.asIntN(width, raw);
    return width === 64 ? value : Number(value);
  }

  #skip(number: number, wireType: number, end: number, depth: number): void {
    demand(wireType < 4 || wireType === 5);
    if (wireType === 0) this.#varint(end, 10);
    else if (wireType === 2) this.#at = this.#stop(end);
    else if (wireType === 3) this.fields(null, end, depth + 1, number);
    else this.#take(wireType === 1 ? 8 : 4, end);
  }

  /** Reads a length, and gives where its payload stops. */
  #stop(end: number): number {
    const length = Number(this.#varint(end, 10));
    demand(length <= end - this.#at);
    return this.#at + length;
  }

  #take(count: number, end: number): number {
    demand(this.#at + count <= end);
    this.#at += count;
    return this.#at - count;
  }

  #varint(end: number, maxBytes: number): bigint {
    let value = 0n;
    for (let index = 0; index < maxBytes; index++) {
      const byte = this.#bytes[this.#take(1, end)];
      value |= BigInt(byte & 127) << BigInt(7 * index);
      if (byte < 128) return BigInt.asUintN(64, value);
    }
    throw BAD;
  }
}

function store(message: Message, member: Member, item: Item): void {
  const { values } = message;
  if (!member.repeated) {
    if (member.oneof) for (const other of values.keys()) if (other.oneof === member.oneof) values.delete(other);
    values.set(member, item);
    return;
  }
  let list = message.list(member);
  if (member.message?.isEntry) {
    const [key] = member.message.members;
    const own = (item as Message).get(key);
    list = list.filter((entry) => (entry as Message).get(key) !== own);
  }
  list.push(item);
  values.set(member, list);
}

/** A message without what writing it again does not keep: the order of a map, and zeros that have no presence. */
export function meaningOf(item: Item | null | undefined): unknown {
  if (!(item instanceof Message)) return item;
  // A Value of no kind is null in JSON, which is how protobuf-es holds a Struct.
  if (item.type.name === "google.protobuf.Value" && item.values.size === 0) return new Map([[1, 0]]);
  const meaning = new Map<number, unknown>();
  for (const member of item.type.isEntry ? item.type.members : item.values.keys()) {
    const items = member.repeated ? item.list(member).map(meaningOf) : [meaningOf(item.get(member))];
    const isZero = !member.repeated && !member.hasPresence && Object.is(items[0], zeroOf(member));
    if (items.length === 0 || isZero) continue;
    meaning.set(
      member.number,
      member.message?.isEntry ? new Map(items.map(keyed)) : member.repeated ? items : items[0],
    );
  }
  return meaning;
}

function keyed(entry: unknown): [unknown, unknown] {
  return [(entry as Map<number, unknown>).get(1), entry];
}
