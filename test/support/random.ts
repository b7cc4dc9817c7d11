import { times } from "./lists.ts";

/** A small seeded generator (mulberry32), so that a failure can be replayed from its seed. */
export class Random {
  #state: number;

  constructor(seed: number) {
    this.#state = Math.imul(seed + 1, 0x9e3779b1);
  }

  /** From 0 up to `bound`, which is left out. */
  below(bound: number): number {
    this.#state = (this.#state + 0x6d2b79f5) | 0;
    let x = Math.imul(this.#state ^ (this.#state >>> 15), this.#state | 1);
    x ^= x + Math.imul(x ^ (x >>> 7), x | 61);
    return Math.floor((((x ^ (x >>> 14)) >>> 0) / 2 ** 32) * bound);
  }

  chance(probability: number): boolean {
    return this.below(1e6) < probability * 1e6;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)];
  }

  /** A number of up to `count` bits. */
  bits(count: number): bigint {
    return BigInt.asUintN(count, (BigInt(this.below(2 ** 32)) << 32n) | BigInt(this.below(2 ** 32)));
  }

  shuffle<T>(items: T[]): T[] {
    for (let i = items.length - 1; i > 0; i--) {
      const j = this.below(i + 1);
      [items[i], items[j]] = [items[j], items[i]];
    }
    return items;
  }
}

/** A generator's `below` alone. */
export function random(seed: number): (bound: number) => number {
  const source = new Random(seed);
  return (bound) => source.below(bound);
}

/** The seeds of a property test. WIRECOL_SEEDS=500 tries more, and WIRECOL_SEED=17 starts from another. */
export function seeds(count: number): number[] {
  return times(Number(process.env.WIRECOL_SEEDS ?? count), (index) => Number(process.env.WIRECOL_SEED ?? 0) + index);
}

/** Deletes, replaces, inserts, copies or cuts off, once or a few times. */
export function mutate<T>(original: readonly T[], below: (bound: number) => number, invent: (old: T) => T): T[] {
  const items = [...original];
  for (let edits = below(4) === 0 ? 2 + below(4) : 1; edits > 0 && items.length > 0; edits--) {
    const at = below(items.length);
    const from = below(items.length);
    const edit = below(20);
    if (edit < 3) items.splice(at, 1 + below(3));
    else if (edit < 14) items[at] = invent(items[at]);
    else if (edit < 16) items.splice(at, 0, invent(items[from]));
    else if (edit < 19) items.splice(at, 0, ...items.slice(from, from + below(30)));
    else items.length = at;
  }
  return items;
}
