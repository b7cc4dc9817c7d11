/** How many bytes are part of no well-formed UTF-8 sequence. */
export function countInvalidBytes(bytes: Uint8Array, start: number, end: number): number {
  let at = start;
  // Most text is ASCII, which is passed over four bytes at a time.
  while (at + 4 <= end && (bytes[at] | bytes[at + 1] | bytes[at + 2] | bytes[at + 3]) < 0x80) at += 4;
  let count = 0;
  for (; at < end; at++) {
    if (bytes[at] < 0x80) continue;
    const length = sequenceLength(bytes, at, end);
    if (length === 0) count++;
    else at += length - 1;
  }
  return count;
}

/** The length of the well-formed UTF-8 sequence at `at` (table 3-7 of the Unicode Standard), or 0. */
export function sequenceLength(bytes: Uint8Array, at: number, end: number): number {
  const lead = bytes[at];
  if (lead < 0x80) return 1;
  const length = Math.clz32(~lead << 24);
  if (lead < 0xc2 || lead > 0xf4 || at + length > end) return 0;
  for (let next = 1; next < length; next++) if ((bytes[at + next] & 0xc0) !== 0x80) return 0;
  const second = bytes[at + 1];
  const overlong = (lead === 0xe0 && second < 0xa0) || (lead === 0xf0 && second < 0x90);
  const notScalar = (lead === 0xed && second > 0x9f) || (lead === 0xf4 && second > 0x8f);
  return overlong || notScalar ? 0 : length;
}
