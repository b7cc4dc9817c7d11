import protobuf from "protobufjs";

/** Seeded, so that every run times the same bytes. */
export class Random {
  #state: number;

  constructor(seed: number) {
    this.#state = seed;
  }

  /** From 0 up to 1, by xorshift. */
  next(): number {
    this.#state ^= this.#state << 13;
    this.#state ^= this.#state >>> 17;
    this.#state ^= this.#state << 5;
    return (this.#state >>> 0) / 2 ** 32;
  }

  chance(probability: number): boolean {
    return this.next() < probability;
  }

  /** An integer from `low` to `high`, both included. */
  between(low: number, high: number): number {
    return low + Math.floor(this.next() * (high - low + 1));
  }

  /** An integer from 1 below `limit`, with every number of digits as likely as any other. */
  logUniform(limit: number): number {
    return Math.floor(limit ** this.next());
  }

  bits64(): { low: number; high: number; unsigned: true } {
    return { low: (this.next() * 2 ** 32) | 0, high: (this.next() * 2 ** 32) | 0, unsigned: true };
  }

  double(scale: number): number {
    return (this.next() + this.next() / 2 ** 32) * scale;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.between(0, choices.length - 1)];
  }

  /** By Zipf's law: the nth choice is about n times as rare as the first. */
  skewed<T>(choices: readonly T[]): T {
    return choices[this.logUniform(choices.length + 1) - 1];
  }

  text(low: number, high: number, alphabet: readonly string[] = LETTERS): string {
    return this.list(low, high, () => this.pick(alphabet)).join("");
  }

  bytes(low: number, high: number): Uint8Array {
    return new Uint8Array(this.between(low, high)).map(() => this.between(0, 255));
  }

  list<T>(low: number, high: number, item: (index: number) => T): T[] {
    return Array.from({ length: this.between(low, high) }, (_, index) => item(index));
  }

  shuffled<T>(items: readonly T[]): T[] {
    const keyed = items.map((item) => ({ item, key: this.next() }));
    return keyed.sort((a, b) => a.key - b.key).map(({ item }) => item);
  }

  /** Any message: one member of each oneof, and each other field with the given chance. */
  message(type: protobuf.Type, density: number, longestList: number): Record<string, unknown> {
    const chosen = type.oneofsArray.map((oneof) => this.skewed(oneof.fieldsArray));
    const fields = type.fieldsArray.filter((field) => (field.partOf ? chosen.includes(field) : this.chance(density)));
    const one = (field: protobuf.Field): unknown => {
      const inner = field.resolve().resolvedType;
      return inner instanceof protobuf.Type ? this.message(inner, density, longestList) : this.#scalar(field.type);
    };
    const value = (field: protobuf.Field): unknown =>
      field.repeated ? this.list(1, longestList, () => one(field)) : one(field);
    return Object.fromEntries(fields.map((field) => [field.name, value(field)]));
  }

  #scalar(type: string): unknown {
    if (type === "string") return this.text(3, 24);
    if (type === "bytes") return this.bytes(8, 16);
    if (type === "bool") return true;
    if (type === "double" || type === "float") return this.double(1000);
    return this.logUniform(type.endsWith("64") ? 2 ** 40 : 2 ** 16);
  }
}

const LETTERS = [..."abcdefghijklmnopqrstuvwxyz0123456789"];
