import type { MessagePlan, Reader, ReaderSet, StructNode } from "../plan/plan.ts";

/**
 * A pattern is a message type with the readers of its fields. Code reaches nodes by their offset from a base address,
 * so one routine serves every place in the plan that has the same pattern. This class numbers the patterns.
 */
export class Patterns {
  /** The first node that had each pattern, by the pattern's number. */
  readonly structs: StructNode[] = [];
  readonly #messagePatterns = new Map<string, number>();
  readonly #lookupPatterns = new Map<string, number>();
  readonly #known = new Map<MessagePlan, number>();

  ofStruct(node: StructNode): number {
    const { message } = node;
    let pattern = this.#known.get(message);
    if (pattern === undefined) {
      const fields = message.fields.map(
        (field) => `${this.ofReaders(field)}${field.oneof ? +field.oneof.nullable : ""}`,
      );
      const casts = message.casts.map((cast) => this.ofReaders(cast));
      pattern = numberOf(this.#messagePatterns, `${message.typeName}{${fields}}${casts}`);
      this.#known.set(message, pattern);
      this.structs[pattern] ??= node;
    }
    return pattern;
  }

  ofReaders({ readers }: ReaderSet): string {
    return `[${readers.map((reader) => this.ofReader(reader))}]`;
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
