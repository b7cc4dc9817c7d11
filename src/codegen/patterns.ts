import type { CaseNode, FieldPlan, LevelMask, MessagePlan, Reader, ReaderSet, StructNode } from "../plan/plan.ts";

/**
 * A pattern is the wire form of a message's fields, with their readers. Code reaches nodes by their offset from a base
 * address, and names are only data, so one routine serves every place in the plan that has the same pattern, whatever
 * its type is called. This class numbers the patterns.
 */
export class Patterns {
  /** The first node that had each pattern, by the pattern's number. */
  readonly structs: StructNode[] = [];
  readonly #messagePatterns = new Map<string, number>();
  readonly #lookupPatterns = new Map<string, number>();
  readonly #closedEnums = new Map<unknown, number>();
  readonly #known = new Map<MessagePlan, number>();
  readonly #maskedLevels: ReadonlyMap<ReaderSet, number>;

  constructor(masks: readonly LevelMask[]) {
    this.#maskedLevels = new Map(masks.map(({ field, level }) => [field, level]));
  }

  ofStruct(node: StructNode): number {
    const { message } = node;
    let pattern = this.#known.get(message);
    if (pattern === undefined) {
      let oneofs: Map<CaseNode, number> | undefined;
      let key = "";
      for (const field of message.fields) {
        key += field.number + this.ofForm(field) + this.ofReaders(field);
        if (!field.oneof) continue;
        oneofs ??= new Map();
        key += `o${numberOf(oneofs, field.oneof)}${field.oneof.nullable ? "?" : "!"}`;
      }
      for (const cast of message.casts) key += `c${this.ofReaders(cast)}`;
      pattern = numberOf(this.#messagePatterns, key);
      this.#known.set(message, pattern);
      this.structs[pattern] ??= node;
    }
    return pattern;
  }

  /** All that decides how a field's values are parsed, but for its number. */
  ofForm({ type, repeated, packed, validatesUtf8, closedEnum, closedEntry }: FieldPlan): string {
    const plain = `${type}.${+repeated + 2 * +packed + 4 * +validatesUtf8}`;
    const closed = closedEnum ?? closedEntry;
    return closed ? `${plain}.${numberOf(this.#closedEnums, closed)}` : plain;
  }

  /** A masked field is like no other, and so is every message on the way to it. */
  ofReaders(readerSet: ReaderSet): string {
    const { readers } = readerSet;
    const each = readers.length === 1 ? this.ofReader(readers[0]) : readers.map((reader) => this.ofReader(reader));
    const level = this.#maskedLevels.get(readerSet);
    return level === undefined ? `[${each}]` : `[${each}]m${level};`;
  }

  ofReader(reader: Reader): string {
    switch (reader.kind) {
      case "number":
        return `n${+reader.nullable}`;
      case "bytes":
        return `b${+reader.nullable}${+reader.merges}`;
      case "struct":
        return `s${+reader.nullable}.${this.ofStruct(reader)}`;
      case "list":
        return `l${+reader.sparse}${this.ofReader(reader.item)}`;
      case "span":
        return "p";
      case "check":
        return `c${reader.typeName}`;
      case "lookup": {
        const targets = reader.targets.map((target) => `${target.key}=${this.ofReaders(target)}`);
        return `k${numberOf(this.#lookupPatterns, `${reader.element.typeName}.${reader.key.number}:${targets}`)}`;
      }
    }
  }
}

/** Numbers keys from 0, in the order in which they are first met. */
export function numberOf<Key>(numbers: Map<Key, number>, key: Key): number {
  if (!numbers.has(key)) numbers.set(key, numbers.size);
  return numbers.get(key) as number;
}
