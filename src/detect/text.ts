/** What can be told of an input that is text. */
import { countInvalidBytes } from "../utf8.ts";
import { AMPLE_BYTES, FIRST_SAMPLE_BYTES } from "./thresholds.ts";

const FIRST_FIELD = /^(?:\s|#[^\n\r]*[\n\r])*(?:[A-Za-z_]\w*|\[[\w./ -]+\])(?:\s|#[^\n\r]*[\n\r])*[:{<[]/;
const COLON_HEX = /^(?:\s|#[^\n\r]*[\n\r])*(?:[\da-f]{2}:)+[\da-f]{2}\s/i;
const WRAPPED_BASE64 = /^(?:[\w+/-]{64}|[\w+/-]{76})\r?\n[\w+/-]/;
/** What is left of a character that the end of a sample cuts. */
const CUT_CHARACTER_BYTES = 3;

/** Whether it starts with no control characters but white space, and is UTF-8 or nearly so. */
export function startsAsText(data: Uint8Array): boolean {
  const start = data.subarray(0, FIRST_SAMPLE_BYTES);
  if (start.some((byte) => byte < 9 || (byte > 13 && byte < 26))) return false;
  return countInvalidBytes(start, 0, start.length) <= CUT_CHARACTER_BYTES + start.length / 16;
}

export function startsAsTextFormat(data: Uint8Array): boolean {
  const text = new TextDecoder().decode(data.subarray(0, AMPLE_BYTES));
  return FIRST_FIELD.test(text) && !COLON_HEX.test(text);
}

/** Whether the first line has the length at which `base64` and PEM wrap. */
export function isWrappedBase64(data: Uint8Array): boolean {
  return WRAPPED_BASE64.test(new TextDecoder().decode(data.subarray(0, 80)));
}
