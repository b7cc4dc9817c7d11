const LETTERS: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };
const ESCAPE =
  /\\(?:([0-7]{1,3})|[xX]([\da-fA-F]{1,2})|((?:u[dD][89abAB][\da-fA-F]{2}\\(?=u[dD][c-fC-F][\da-fA-F]{2}))?u[\da-fA-F]{4})|U(00(?:0[\da-fA-F]|10)[\da-fA-F]{4})|([abfnrtv\\?'"]))|\\|[^\\]+/g;

const encoder = new TextEncoder();

/**
 * The bytes that the inside of a string literal stands for, or undefined when it has an invalid escape. A .proto file
 * may escape surrogates, and the text format may not.
 */
export function unescapeBytes(text: string, surrogates: "allow" | "refuse" = "allow"): Uint8Array | undefined {
  // No character or escape stands for more than three bytes for each of its UTF-16 units.
  const bytes = new Uint8Array(text.length * 3);
  let length = 0;
  for (const [match, octal, hex, units, point, letter] of text.matchAll(ESCAPE)) {
    if (match === "\\") return undefined;
    if (octal || hex) {
      bytes[length++] = octal ? Number.parseInt(octal, 8) : Number.parseInt(hex, 16);
      continue;
    }
    let plain = match;
    if (letter) plain = LETTERS[letter] ?? letter;
    else if (point) plain = String.fromCodePoint(Number.parseInt(point, 16));
    else if (units) plain = JSON.parse(`"\\${units}"`);
    const isHalf = Boolean(units || point) && /\p{Surrogate}/u.test(plain);
    if (surrogates === "refuse" && (isHalf || (units && /[\ud800-\udfff]/.test(plain)))) return undefined;
    if (isHalf) {
      // protoc encodes it like any other code point, where TextEncoder would write U+FFFD.
      const unit = plain.charCodeAt(0);
      bytes.set([0xed, 0x80 | ((unit >> 6) & 0x3f), 0x80 | (unit & 0x3f)], length);
      length += 3;
    } else length += encoder.encodeInto(plain, bytes.subarray(length)).written;
  }
  return bytes.slice(0, length);
}

const SHORT_ESCAPES: Record<number, string> = { 9: "\\t", 10: "\\n", 13: "\\r", 34: '\\"', 39: "\\'", 92: "\\\\" };

/** Bytes as a descriptor spells them in `default_value`. */
export function escapeBytes(bytes: Uint8Array): string {
  const spell = (byte: number): string =>
    SHORT_ESCAPES[byte] ??
    (byte < 32 || byte > 126 ? `\\${byte.toString(8).padStart(3, "0")}` : String.fromCharCode(byte));
  return Array.from(bytes, spell).join("");
}
