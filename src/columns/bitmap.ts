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
