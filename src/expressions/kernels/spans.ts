/** Compares stretches of bytes four at a time. The last word may overlap the one before. */

export function equalBytes(left: DataView, from: number, right: DataView, rightFrom: number, size: number): boolean {
  if (size < 4) return compareBytes(left, from, right, rightFrom, size) === 0;
  for (let at = 0; at < size - 4; at += 4) {
    if (left.getInt32(from + at, true) !== right.getInt32(rightFrom + at, true)) return false;
  }
  return left.getInt32(from + size - 4, true) === right.getInt32(rightFrom + size - 4, true);
}

/** -1, 0 or 1, as the bytes on the left sort before, with or after those on the right. */
export function compareBytes(left: DataView, from: number, right: DataView, rightFrom: number, size: number): number {
  let at = 0;
  while (at + 4 <= size && left.getInt32(from + at, true) === right.getInt32(rightFrom + at, true)) at += 4;
  for (; at < size; at++) {
    const difference = left.getUint8(from + at) - right.getUint8(rightFrom + at);
    if (difference !== 0) return (difference >> 31) | 1;
  }
  return 0;
}
