/** Random paths, each made together with a plain function that evaluates it over the reference decoder's messages. */

import { times } from "../../support/lists.ts";
import type { Random } from "../../support/random.ts";
import { expectedField, expectedItem, type Way, wellKnownName } from "./expected.ts";
import type { Member, MessageType } from "./model.ts";
import { COMMON_INTEGERS, COMMON_TEXTS } from "./random-message.ts";
import { type Item, type Message, parse, type Scalar } from "./reference.ts";

interface Path<From> {
  readonly text: string;
  readonly get: (from: From) => unknown;
}

/** A row: the message that holds each field of the rows' path, then the element and its place. */
interface Row {
  readonly holders: readonly Message[];
  readonly element: Item;
  readonly index: number;
}

export interface Selection {
  readonly fields: string[];
  readonly rows?: string;
  evaluate(record: Message): Record<string, unknown>[];
}

export class PathMaker {
  readonly #random: Random;
  readonly #payload: MessageType;

  constructor(random: Random, payload: MessageType) {
    this.#random = random;
    this.#payload = payload;
  }

  selection(root: MessageType): Selection {
    const random = this.#random;
    const steps = random.chance(0.6) ? this.#rowSteps(root) : [];
    const columns = times(1 + random.below(10), () => {
      if (steps.length === 0) return within(this.#member(root, []), (row: Row) => row.element as Message);
      return random.chance(0.4) ? this.#ancestor(root, steps) : this.#relative(steps[steps.length - 1]);
    });
    return {
      fields: columns.map(({ text }, index) => `${text} as c${index}`),
      rows: steps.map(({ name }) => name).join(".") || undefined,
      evaluate: (record) =>
        rowsBelow({ holders: [], element: record, index: 0 }, steps).map((row) =>
          Object.fromEntries(columns.map(({ get }, index) => [`c${index}`, get(row)])),
        ),
    };
  }

  #rowSteps(root: MessageType): Member[] {
    const steps: Member[] = [];
    for (let type: MessageType | undefined = root; type && steps.length < 5 && this.#random.chance(0.85); ) {
      const choices: Member[] = type.members.filter(({ message, repeated }) => message || repeated);
      const messages = choices.filter(({ message }) => message);
      if (choices.length === 0) break;
      steps.push(this.#random.pick(messages.length > 0 && this.#random.chance(0.7) ? messages : choices));
      type = steps[steps.length - 1].message;
    }
    return steps.slice(0, steps.findLastIndex(({ repeated }) => repeated) + 1);
  }

  #relative(list: Member): Path<Row> {
    if (this.#random.chance(0.15)) return { text: "_index", get: (row) => row.index };
    if (list.message?.members.length) return within(this.#member(list.message, []), (row) => row.element as Message);
    return list.message ? { text: "_index", get: (row) => row.index } : { text: "value", get: (row) => row.element };
  }

  /** Goes some way down the rows' path from the record, and then turns off. */
  #ancestor(root: MessageType, steps: readonly Member[]): Path<Row> {
    const count = this.#random.below(steps.length);
    const passed = steps.slice(0, count);
    const types = [root, ...passed.map(({ message }) => message as MessageType)];
    const { text, get } = this.#member(types[count], types.slice(0, -1), steps[count]);
    return { text: `/${passed.map(({ name }) => `${name}.`).join("")}${text}`, get: (row) => get(row.holders[count]) };
  }

  /** A path that starts with a field of `type`. It does not follow `taken` to the row. */
  #member(type: MessageType, outer: Way, taken?: Member): Path<Message> {
    const random = this.#random;
    const way = [...outer, type];
    const deep = type.members.filter(({ message, name }) => message || name.includes("cast"));
    const member = random.pick(deep.length > 0 && random.chance(0.6) ? deep : type.members);
    const { name, oneof } = member;
    if (oneof && random.chance(0.3)) {
      return { text: oneof, get: ({ values }) => [...values.keys()].find((set) => set.oneof === oneof)?.name ?? null };
    }
    const isTaken = member === taken;
    if (isTaken ? !member.repeated : random.chance(0.15)) {
      return { text: name, get: (message) => expectedField(message, member, way) };
    }
    if (!member.repeated) {
      const rest = this.#rest(member, way);
      return { text: name + rest.text, get: (message) => orNull(message.get(member), rest.get) };
    }
    const one = isTaken || random.chance(0.55) ? this.#one(member, way) : null;
    const { text, get } = one ?? this.#each(member, way);
    return { text: name + text, get: (message) => get(message.list(member)) };
  }

  #each(member: Member, way: Way): Path<Item[]> {
    if (this.#random.chance(0.1)) return { text: "._index", get: (items) => items.map((_, index) => index) };
    const { text, get } = this.#rest(member, way);
    return { text, get: (items) => items.map(get) };
  }

  /** An index, a key or a match. */
  #one(member: Member, way: Way): Path<Item[]> {
    const random = this.#random;
    const { message } = member;
    const isMap = message?.isEntry === true;
    const keys = message?.members.filter(
      ({ message, repeated, type, name }) => !message && !repeated && !/float|double/.test(type) && name[0] !== "(",
    );
    if (!message || !keys?.length || (!isMap && random.chance(0.3))) {
      const index = random.below(4);
      const { text, get } = this.#rest(member, way);
      return { text: `[${index}]${text}`, get: (items) => orNull(items[index] ?? null, get) };
    }
    const key = isMap ? keys[0] : random.pick(keys);
    const { literal, value } = this.#literal(key);
    const find = (items: Item[]) => (items as Message[]).findLast((item) => item.get(key) === value) ?? null;
    if (isMap && random.chance(0.8)) {
      const { text, get } = this.#rest(message.members[1], way);
      const ofEntry = (entry: Item) => get((entry as Message).get(message.members[1]) as Item);
      return { text: `[${literal}]${text}`, get: (items) => orNull(find(items), ofEntry) };
    }
    const { text, get } = this.#rest(member, way);
    return { text: `[${key.name}=${literal}]${text}`, get: (items) => orNull(find(items), get) };
  }

  #literal({ type, enum: enumType }: Member): { literal: string; value: Scalar } {
    const random = this.#random;
    if (enumType) {
      const { name, number } = random.pick(enumType.values);
      return { literal: random.chance(0.5) ? name : String(number), value: number };
    }
    if (type === "string" || type === "bytes") {
      const text = random.pick(COMMON_TEXTS);
      return { literal: JSON.stringify(text), value: Buffer.from(text).toString("latin1") };
    }
    if (type === "bool") return random.pick([true, false].map((value) => ({ literal: String(value), value })));
    const width = type.endsWith("64") ? 64 : 32;
    const integer = (/^(u|f)/.test(type) ? BigInt.asUintN : BigInt.asIntN)(width, random.pick(COMMON_INTEGERS));
    return { literal: String(integer), value: width === 64 ? integer : Number(integer) };
  }

  /** What may follow one value of a field: nothing, a field of it, or a cast. */
  #rest({ message, name }: Member, way: Way): Path<Item> {
    const random = this.#random;
    if (message && wellKnownName(message) === "Any" && random.chance(0.7)) {
      const [typeUrl, value] = message.members;
      return this.#cast(way, (any) => {
        const holdsPayload = /(^|\/)t\.Payload$/.test((any as Message).get(typeUrl) as string);
        return holdsPayload ? (any as Message).get(value) : null;
      });
    }
    if (name.includes("cast") && !message && random.chance(0.8)) return this.#cast(way, (bytes) => bytes);
    if (!message?.members.length || way.length > 6 || random.chance(0.2)) {
      return { text: "", get: (item) => expectedItem(item, way) };
    }
    const { text, get } = this.#member(message, way);
    return { text: `.${text}`, get: (item) => get(item as Message) };
  }

  #cast(outer: Way, bytesOf: (item: Item) => Item | null): Path<Item> {
    const payload = this.#payload;
    const way = outer.filter((type) => type !== payload);
    const { text, get } = this.#rest({ message: payload, name: "" } as Member, way);
    const read = (bytes: Item) => get(parse(payload, Buffer.from(bytes as string, "latin1"))?.message as Message);
    return { text: `.(t.Payload)${text}`, get: (item) => orNull(bytesOf(item), read) };
  }
}

function orNull(item: Item | null, get: (item: Item) => unknown): unknown {
  return item === null ? null : get(item);
}

function within<From>({ text, get }: Path<Message>, messageOf: (from: From) => Message): Path<From> {
  return { text, get: (from) => get(messageOf(from)) };
}

function rowsBelow(row: Row, [step, ...rest]: readonly Member[]): Row[] {
  if (!step) return [row];
  const holder = row.element as Message;
  const elements = step.repeated ? holder.list(step) : [holder.get(step)];
  const holders = [...row.holders, holder];
  return elements.flatMap((element, index) => (element === null ? [] : rowsBelow({ holders, element, index }, rest)));
}
