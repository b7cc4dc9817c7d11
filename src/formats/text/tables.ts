import { buildSpellingTables } from "../../spelling/tables.ts";
import { mayLeadFormula } from "./cells.ts";
import { ESCAPES, storeShortText } from "./escapes.ts";
import {
  Address,
  ESCAPE_ENTRIES,
  ESCAPE_NAMES,
  escapeTable,
  SCALE_BYTES,
  SCALE_COUNT,
  ScaleField,
  SMALL_NUMBERS,
} from "./memory-map.ts";

/** The constant start of the writer's memory. */
export function buildTables(vectors: readonly (readonly number[])[]): Uint8Array {
  const bytes = new Uint8Array(Address.output);
  const words = new BigUint64Array(bytes.buffer);
  bytes.set(buildSpellingTables(vectors));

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
