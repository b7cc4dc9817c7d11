/** The constants that spelling needs at the start of a memory. */

/** The decimal exponents by which a double may need scaling. */
export const MIN_POWER = -292;
const MAX_POWER = 324;

/** floor(log2(10^k)) is `(k * LOG2_OF_TEN) >> LOG2_OF_TEN_SHIFT` for every exponent of a double. */
export const LOG2_OF_TEN = 1_741_647;
export const LOG2_OF_TEN_SHIFT = 19;

/** The binary exponent of the smallest power of two that JavaScript writes without an exponent. */
export const MIN_PLAIN_EXPONENT = -19;
/** There is a scale for each number of binary places that a double can have from there on. */
const SCALE_COUNT = 52 - MIN_PLAIN_EXPONENT;
/** `halfGap` is half a unit in the last binary place times ten to the `places`, as a fraction of 64 bits. */
export const ScaleField = { halfGap: 0, places: 8 } as const;
export const SCALE_BYTES = 16;

/** Code points below this have an entry in each escape table: those whose UTF-8 is one byte or starts with 0xC2. */
const ESCAPE_ENTRIES = 0xc0;
export const ESCAPE_TABLE_BYTES = ESCAPE_ENTRIES * 8;

const VECTOR_COUNT = 32;
const SIGNIFICANDS = 16 + VECTOR_COUNT * 16;
const FOUR_DIGITS = SIGNIFICANDS + (MAX_POWER - MIN_POWER + 1) * 16;
const SCALES = FOUR_DIGITS + 10_000 * 4;
const LANES = SCALES + SCALE_COUNT * SCALE_BYTES;

export const TableAddress = {
  /** A stored text of no characters. */
  emptyText: 0,
  /** Vector constants, 16 bytes each. */
  vectors: 16,
  /** The leading 128 bits of each power of ten from `MIN_POWER`, rounded up, low half first. */
  significands: SIGNIFICANDS,
  /** The digits of 0000 to 9999, one a byte. */
  fourDigits: FOUR_DIGITS,
  scales: SCALES,
  /** The bytes from -16 to 47, of which sixteen in a row shift a vector's lanes. This is the address of the 0. */
  laneZero: LANES + 16,
  end: LANES + 64,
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

  for (let index = 0; index < SCALE_COUNT; index++) {
    const [entry, units] = [TableAddress.scales + index * SCALE_BYTES, 2n << BigInt(index)];
    const places = String(units).length - 1;
    words[(entry + ScaleField.halfGap) / 8] = ((10n ** BigInt(places)) << 63n) / units;
    bytes[entry + ScaleField.places] = places;
  }
  for (let lane = -16; lane < 48; lane++) bytes[TableAddress.laneZero + lane] = lane;
  return bytes;
}

/** A short text takes eight bytes: up to seven characters of one byte each, and their count in the last. */
export function storeShortText(bytes: Uint8Array, address: number, text: string): void {
  for (let at = 0; at < text.length; at++) bytes[address + at] = text.charCodeAt(at);
  bytes[address + 7] = text.length;
}

/** Fills a table for the routine that escapes text, with what `replace` makes of each character. */
export function storeEscapes(bytes: Uint8Array, address: number, replace: (character: string) => string): void {
  for (let code = 0; code < ESCAPE_ENTRIES; code++) {
    const text = replace(String.fromCharCode(code));
    storeShortText(bytes, address + 8 * code, text.charCodeAt(0) < 0x80 ? text : `\xc2${text}`);
  }
}
