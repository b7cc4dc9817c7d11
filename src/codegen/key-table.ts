import type { LookupNode, LookupTarget } from "../plan/plan.ts";
import { type Image, nodesOf } from "./image.ts";
import type { Patterns } from "./patterns.ts";

/** Byte offsets in a slot of the table. An empty slot has `key` 0. */
export const KEY_SLOT = { key: 0, length: 4, target: 8, variant: 12 } as const;
export const KEY_SLOT_BYTES = 16;

/** The keys that a lookup wants, as an open-addressing hash table in the image. */
export interface KeyTable {
  readonly address: number;
  readonly mask: number;
  /** One target for each pattern. Targets of the same pattern share code, so 200 keys need no more of it than 2. */
  readonly variants: readonly LookupTarget[];
}

/** The table is at most an eighth full, so that the first probe nearly always decides. */
export function buildKeyTable(
  lookup: LookupNode,
  image: Image,
  patterns: Patterns,
  hash: (key: Uint8Array) => number,
): KeyTable {
  const mask = 2 ** Math.ceil(Math.log2(lookup.targets.length * 8)) - 1;
  const slots = new Int32Array(((mask + 1) * KEY_SLOT_BYTES) / 4);
  const word = (index: number, name: keyof typeof KEY_SLOT): number => (index * KEY_SLOT_BYTES + KEY_SLOT[name]) / 4;
  const variants: LookupTarget[] = [];
  const variantOfPattern = new Map<string, number>();
  for (const target of lookup.targets) {
    const pattern = patterns.ofReaders(target);
    const variant = variantOfPattern.get(pattern) ?? variants.push(target) - 1;
    variantOfPattern.set(pattern, variant);
    let index = hash(target.key) & mask;
    while (slots[word(index, "key")] !== 0) index = (index + 1) & mask;
    slots[word(index, "key")] = image.data(target.key);
    slots[word(index, "length")] = target.key.length;
    slots[word(index, "target")] = image.address(nodesOf(target)[0]) - image.address(lookup);
    slots[word(index, "variant")] = variant;
  }
  return { address: image.data(slots), mask, variants };
}
