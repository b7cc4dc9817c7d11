import type { MessagePlan, Reader, Slot, StructNode } from "../plan/plan.ts";

/**
 * Numbers the parts of a plan so that two have the same number only if the same code serves both. Code reaches nodes
 * by their offset from a base address, so a type that is read alike in many places is compiled once.
 */
export class Shapes {
  /** One node of each shape of message met so far, by that shape's number. */
  readonly structs: StructNode[] = [];
  readonly #messageShapes = new Map<string, number>();
  readonly #lookupShapes = new Map<string, number>();
  readonly #known = new Map<MessagePlan, number>();

  ofStruct(node: StructNode): number {
    const { message } = node;
    let shape = this.#known.get(message);
    if (shape === undefined) {
      const fields = message.fields.map((field) => `${this.ofSlot(field)}${field.oneof ? +field.oneof.nullable : ""}`);
      const casts = message.casts.map((cast) => this.ofSlot(cast));
      shape = numberOf(this.#messageShapes, `${message.typeName}{${fields}}${casts}`);
      this.#known.set(message, shape);
      this.structs[shape] ??= node;
    }
    return shape;
  }

  ofSlot({ readers }: Slot): string {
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
        return `l${this.ofReader(reader.item)}`;
      case "span":
        return "p";
      case "check":
        return `c${reader.typeName}`;
      case "lookup": {
        const targets = reader.targets.map((target) => `${target.key}=${this.ofSlot(target)}`);
        return `k${numberOf(this.#lookupShapes, `${reader.element.typeName}.${reader.key.number}:${targets}`)}`;
      }
    }
  }
}

/** Numbers keys from 0, in the order in which they are first met. */
export function numberOf<Key>(numbers: Map<Key, number>, key: Key): number {
  if (!numbers.has(key)) numbers.set(key, numbers.size);
  return numbers.get(key) as number;
}
