/** Differs between runs, so that no input can be made to collide. */
const SEED = (Math.random() * 2 ** 32) | 0;

const START = 0;
const END = 1;
const VALUE = 2;
const SLOT_WORDS = 3;

/** A hash table whose keys are spans of one buffer, which spares a string for each. Its values are not 0. */
export class SpanTable {
  private slots = new Int32Array(0);
  private mask = 0;

  /** Empties the table, and makes room for so many keys. */
  reset(keys: number): void {
    const size = 4 << (31 - Math.clz32(keys));
    if (this.slots.length < size * SLOT_WORDS) this.slots = new Int32Array(size * SLOT_WORDS);
    else for (let slot = 0; slot < size; slot++) this.slots[slot * SLOT_WORDS + VALUE] = 0;
    this.mask = size - 1;
  }

  /** The value of an equal key. If there is none, this key is added with `value`. */
  intern(bytes: Uint8Array, start: number, end: number, value: number): number {
    const { slots, mask } = this;
    for (let index = hash(bytes, start, end); ; index++) {
      const slot = (index & mask) * SLOT_WORDS;
      if (slots[slot + VALUE] === 0) {
        slots[slot + START] = start;
        slots[slot + END] = end;
        slots[slot + VALUE] = value;
        return value;
      }
      const other = slots[slot + START];
      if (slots[slot + END] - other === end - start && isEqual(bytes, start, end, other)) return slots[slot + VALUE];
    }
  }
}

function hash(bytes: Uint8Array, start: number, end: number): number {
  let mixed = SEED;
  for (let at = start; at < end; at++) {
    mixed = Math.imul(mixed ^ bytes[at], 0x9e37_79b1);
    mixed ^= mixed >>> 15;
  }
  return mixed & 0x3fff_ffff;
}

function isEqual(bytes: Uint8Array, start: number, end: number, other: number): boolean {
  for (let at = start; at < end; at++) if (bytes[at] !== bytes[other + at - start]) return false;
  return true;
}
