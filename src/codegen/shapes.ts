import type { MessagePlan, Reader, Slot } from "../plan/plan.ts";

/**
 * Numbers the parts of a plan so that two have the same number only if the same code serves both. Code reaches nodes
 * by their offset from a base address, so a type that is read alike in many places is compiled once.
 */
export class Shapes {
  /** One message of each shape met so far. */
  readonly messages: MessagePlan[] = [];
  readonly #numbers = new Map<string, number>();
  readonly #messages = new Map<MessagePlan, number>();

  ofMessage(message: MessagePlan): number {
    let shape = this.#messages.get(message);
    if (shape === undefined) {
      const fields = message.fields.map((field) => `${this.ofSlot(field)}${field.oneof ? +field.oneof.nullable : ""}`);
      const casts = message.casts.map((cast) => this.ofSlot(cast));
      const known = this.#numbers.size;
      shape = this.#number(`${message.typeName}{${fields}}${casts}`);
      this.#messages.set(message, shape);
      if (shape === known) this.messages.push(message);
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
        return `s${+reader.nullable}.${this.ofMessage(reader.message)}`;
      case "list":
        return `l${this.ofReader(reader.item)}`;
      case "span":
        return "p";
      case "check":
        return `c${reader.typeName}`;
      case "lookup": {
        const targets = reader.targets.map((target) => `${target.key}=${this.ofSlot(target)}`);
        return `k${this.#number(`${reader.element.typeName}.${reader.key.number}:${targets}`)}`;
      }
    }
  }

  #number(description: string): number {
    if (!this.#numbers.has(description)) this.#numbers.set(description, this.#numbers.size);
    return this.#numbers.get(description) as number;
  }
}
