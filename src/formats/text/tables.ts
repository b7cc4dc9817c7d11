import { buildSpellingTables, storeEscapes, storeShortText } from "../../spelling/tables.ts";
import { mayLeadFormula } from "./cells.ts";
import { ESCAPES } from "./escapes.ts";
import { Address, ESCAPE_NAMES, escapeTable, SMALL_NUMBERS } from "./memory-map.ts";

/** The constant start of the writer's memory. */
export function buildTables(vectors: readonly (readonly number[])[]): Uint8Array {
  const bytes = new Uint8Array(Address.output);
  bytes.set(buildSpellingTables(vectors));

  for (let n = 0; n < SMALL_NUMBERS; n++) storeShortText(bytes, Address.smallNumbers + 8 * n, String(n));
  for (let byte = 0; byte < 256; byte++) bytes[Address.safeLeads + byte] = mayLeadFormula(byte) ? 0 : -1;

  for (const name of ESCAPE_NAMES) storeEscapes(bytes, escapeTable(name), ESCAPES[name]);
  return bytes;
}
