export function newBitmap(length: number): Uint8Array {
  return new Uint8Array((length + 7) >>> 3);
}

/** A bitmap whose first `length` bits are set. */
export function fullBitmap(length: number): Uint8Array {
  const bitmap = newBitmap(length).fill(0xff);
  if (length & 7) bitmap[length >>> 3] = (1 << (length & 7)) - 1;
  return bitmap;
}

export function getBit(bitmap: Uint8Array, index: number): boolean {
  return (bitmap[index >>> 3] & (1 << (index & 7))) !== 0;
}

export function setBit(bitmap: Uint8Array, index: number): void {
  bitmap[index >>> 3] |= 1 << (index & 7);
}

/** Copies `count` bits from position `from` of `source` to position `to` of `target`, where they must be 0. */
export function copyBits(target: Uint8Array, to: number, source: Uint8Array, from: number, count: number): void {
  for (let done = 0; done < count; ) {
    const at = (from + done) >>> 3;
    const shift = (from + done) & 7;
    const place = (to + done) & 7;
    const step = Math.min(8 - place, count - done);
    const bits = shift + step > 8 ? source[at] | (source[at + 1] << 8) : source[at];
    target[(to + done) >>> 3] |= ((bits >>> shift) & ((1 << step) - 1)) << place;
    done += step;
  }
}

/** How many of the first `length` bits are 0. The bits after them must be 0 too. */
export function countNulls(validity: Uint8Array | null, length: number): number {
  if (!validity) return 0;
  let nulls = length;
  for (let at = 0; at < (length + 7) >>> 3; at++) {
    const pairs = validity[at] - ((validity[at] >> 1) & 0x55);
    const nibbles = (pairs & 0x33) + ((pairs >> 2) & 0x33);
    nulls -= (nibbles + (nibbles >> 4)) & 15;
  }
  return nulls;
}

/** Sets `target` to the bits that both have. */
export function andBits(target: Uint8Array, left: Uint8Array, right: Uint8Array): Uint8Array {
  for (let at = 0; at < target.length; at++) target[at] = left[at] & right[at];
  return target;
}

/** Sets the first `length` bits of `target` to the opposite of those of `source`, and the unused ones to 0. */
export function invertBits(target: Uint8Array, source: Uint8Array, length: number): Uint8Array {
  for (let at = 0; at < target.length; at++) target[at] = ~source[at];
  if (length & 7) target[length >>> 3] &= (1 << (length & 7)) - 1;
  return target;
}

/** Whether any bit from `start` up to `end` is set. */
export function hasSetBit(bitmap: Uint8Array, start: number, end: number): boolean {
  if (start === end) return false;
  const last = (end - 1) >>> 3;
  let at = start >>> 3;
  let bits = bitmap[at] & (0xff << (start & 7));
  while (at < last) {
    if (bits !== 0) return true;
    bits = bitmap[++at];
  }
  return (bits & (0xff >>> (-end & 7))) !== 0;
}

/** The position of the lowest bit that is set. */
export function lowestBit(bits: number): number {
  return 31 - Math.clz32(bits & -bits);
}
