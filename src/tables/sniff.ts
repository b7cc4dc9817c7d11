/** Tells text tables from the start of an input. It loads none of their readers. */

const SNIFFED_BYTES = 2 ** 16;
/** Those that no text has, though NULs may pad a cell. Binary records seldom go far without one. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is looked for
const CONTROL = /^.*\0|[\x01-\x08\x0b\x0c\x0e-\x19\x1b-\x1d\x1f]/;
const JSON_START =
  /^[ \t\r\n]*(?:\[[ \t\r\n]*)?\{[ \t\r\n]*(?:"(?:[^"\\\n]|\\.)*"[ \t\r\n]*:|\}[ \t\r]*(?:[\n,\]{]|$))/;
/** They are no JSON, but its reader then says so, where that of CSV would take one for a header. */
const COMMENTS = /^(?:(?:#|\/\/|```).*\r?\n)+/;
const EMPTY_ARRAY = /^\s*\[\s*\]\s*$/;
const NAME = /^[\s"]*[\p{L}_]/u;
const HEX_BYTES = /^[\s"']*(?:(?:0x)?[\da-f]{2}[\s,"']*)+$/i;
/** How many lines may come before the header. */
const TITLE_LINES = 20;

export const SEPARATORS = [",", ";", "\t", "|"] as const;

/** The encoding that a byte-order mark names, if it is UTF-16. */
export function utf16Of(start: Uint8Array): "utf-16le" | "utf-16be" | undefined {
  if (start[0] === 0xff && start[1] === 0xfe) return "utf-16le";
  return start[0] === 0xfe && start[1] === 0xff ? "utf-16be" : undefined;
}

/** Whether it starts as a JSON object, or an array of them. */
export function looksLikeJson(sample: Uint8Array): boolean {
  const text = textOf(sample).replace(COMMENTS, "");
  return JSON_START.test(text) || EMPTY_ARRAY.test(text);
}

/** Whether it has a line of two or more names, and most lines below have as many cells. One column does not count. */
export function looksLikeCsv(sample: Uint8Array): boolean {
  const text = textOf(sample);
  if (JSON_START.test(text.replace(COMMENTS, ""))) return false;
  if (/^"?sep=."?[\r\n]/i.test(text)) return true;
  const lines = text
    .replace(/"[^"]*"/g, (cell) => (NAME.test(cell) ? "name" : "0"))
    .split(/[\r\n]+/, 3 * TITLE_LINES)
    .filter((line) => line.trim() !== "");
  return SEPARATORS.some((separator) => {
    const rows = lines.map((line) => line.split(separator));
    return rows.slice(0, TITLE_LINES).some((header, index) => {
      const names = header.filter((cell) => cell.trim() !== "");
      if (header.length < 2 || names.length === 0 || !names.every(isName) || HEX_BYTES.test(names.join())) return false;
      const below = rows.slice(index + 1);
      // The sample may end inside the last line.
      const isCut = sample.length >= SNIFFED_BYTES && below.length > 0;
      const fitting = below.filter((row, at) => row.length >= header.length || (isCut && at === below.length - 1));
      return 2 * fitting.length > below.length && fitting.length >= index / 4;
    });
  });
}

/** A brace or a colon is a sign of the text format. */
function isName(cell: string): boolean {
  return cell.length <= 128 && !/[{}]|: /.test(cell) && !/^[\s\d.+-]*$/.test(cell);
}

/** Empty if it is no text. */
function textOf(sample: Uint8Array): string {
  const text = new TextDecoder(utf16Of(sample)).decode(sample.subarray(0, SNIFFED_BYTES), { stream: true });
  return CONTROL.test(text.slice(0, 1024)) ? "" : text;
}
