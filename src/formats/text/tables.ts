import { mayLeadFormula } from "./cells.ts";
import { ESCAPES, storeShortText } from "./escapes.ts";
import {
  Address,
  ESCAPE_ENTRIES,
  ESCAPE_NAMES,
  escapeTable,
  MAX_POWER,
  MIN_POWER,
  SCALE_BYTES,
  SCALE_COUNT,
  ScaleField,
  SMALL_NUMBERS,
} from "./memory-map.ts";

/** floor(log2(10^k)) is `(k * LOG2_OF_TEN) >> LOG2_OF_TEN_SHIFT` for every exponent of a double. */
export const LOG2_OF_TEN = 1_741_647;
export const LOG2_OF_TEN_SHIFT = 19;

/** The constant start of the writer's memory. */
export function buildTables(vectors: readonly (readonly number[])[]): Uint8Array {
  const bytes = new Uint8Array(Address.output);
  const words = new BigUint64Array(bytes.buffer);
  bytes.set(vectors.flat(), Address.vectors);
  const fourDigits = new Uint32Array(bytes.buffer, Address.fourDigits, 10_000);
  for (let n = 1; n < 10_000; n++) fourDigits[n] = (fourDigits[Math.floor(n / 10)] >>> 8) | ((n % 10) << 24);

  const setSignificand = (k: number, significand: bigint): void => {
    const at = Address.significands / 8 + 2 * (k - MIN_POWER);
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
    const [entry, units] = [Address.scales + index * SCALE_BYTES, 2n << BigInt(index)];
    const places = String(units).length - 1;
    words[(entry + ScaleField.halfGap) / 8] = ((10n ** BigInt(places)) << 63n) / units;
    bytes[entry + ScaleField.places] = places;
  }
  for (let n = 0; n < SMALL_NUMBERS; n++) storeShortText(bytes, Address.smallNumbers + 8 * n, String(n));
  for (let lane = -16; lane < 48; lane++) bytes[Address.laneZero + lane] = lane;
  for (let byte = 0; byte < 256; byte++) bytes[Address.safeLeads + byte] = mayLeadFormula(byte) ? 0 : -1;

  for (const name of ESCAPE_NAMES) {
    for (let code = 0; code < ESCAPE_ENTRIES; code++) {
      const text = ESCAPES[name](String.fromCharCode(code));
      storeShortText(bytes, escapeTable(name) + 8 * code, text.charCodeAt(0) < 0x80 ? text : `\xc2${text}`);
    }
  }
  return bytes;
}
