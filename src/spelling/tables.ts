/** The constants that spelling needs at the start of a memory. */

/** The decimal exponents by which a double may need scaling. */
export const MIN_POWER = -292;
const MAX_POWER = 324;

/** floor(log2(10^k)) is `(k * LOG2_OF_TEN) >> LOG2_OF_TEN_SHIFT` for every exponent of a double. */
export const LOG2_OF_TEN = 1_741_647;
export const LOG2_OF_TEN_SHIFT = 19;

const VECTOR_COUNT = 32;
const SIGNIFICANDS = 16 + VECTOR_COUNT * 16;
const FOUR_DIGITS = SIGNIFICANDS + (MAX_POWER - MIN_POWER + 1) * 16;

export const TableAddress = {
  /** A stored text of no characters. */
  emptyText: 0,
  /** Vector constants, 16 bytes each. */
  vectors: 16,
  /** The leading 128 bits of each power of ten from `MIN_POWER`, rounded up, low half first. */
  significands: SIGNIFICANDS,
  /** The digits of 0000 to 9999, one a byte. */
  fourDigits: FOUR_DIGITS,
  end: FOUR_DIGITS + 10_000 * 4,
} as const;

export function buildSpellingTables(vectors: readonly (readonly number[])[]): Uint8Array {
  const bytes = new Uint8Array(TableAddress.end);
  const words = new BigUint64Array(bytes.buffer);
  bytes.set(vectors.flat(), TableAddress.vectors);
  const fourDigits = new Uint32Array(bytes.buffer, TableAddress.fourDigits, 10_000);
  for (let n = 1; n < 10_000; n++) fourDigits[n] = (fourDigits[Math.floor(n / 10)] >>> 8) | ((n % 10) << 24);

  const setSignificand = (k: number, significand: bigint): void => {
    const at = TableAddress.significands / 8 + 2 * (k - MIN_POWER);
    words[at] = significand;
    words[at + 1] = significand >> 64n;
  };
  const scale = (k: number): bigint => BigInt(127 - ((k * LOG2_OF_TEN) >> LOG2_OF_TEN_SHIFT));
  for (let k = 0, power = 1n; k <= MAX_POWER; k++, power *= 10n) {
    // A shift rounds down, so shifting the negated power rounds it up. No quotient is exact.
    setSignificand(k, -(-power << scale(k)));
    if (k > 0 && -k >= MIN_POWER) setSignificand(-k, (1n << scale(-k)) / power + 1n);
  }
  return bytes;
}
