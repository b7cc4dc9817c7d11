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
