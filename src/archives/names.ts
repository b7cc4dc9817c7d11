/** The names of files, in a folder and in an archive alike. */

/** What Hadoop and Spark leave beside their output, and the folder in which macOS puts a zip's attributes. */
const MARKER = /^_(SUCCESS|temporary|started|committed|_MACOSX$)/;

export function isMarker(name: string): boolean {
  return MARKER.test(name);
}

/** Whether a file or subfolder of this name is read with the folder that holds it. */
export function isData(name: string): boolean {
  return !name.startsWith(".") && !name.endsWith(".proto") && !isMarker(name);
}

export function isDataPath(path: string): boolean {
  return path.split("/").every((name) => name === ".." || isData(name));
}

/** Leaves out the parts that name no folder, as in `./a` and `/a`. */
export function memberPath(stored: string): string {
  if (!/(^|\/)\.?(\/|$)/.test(stored)) return stored;
  return stored
    .split("/")
    .filter((name) => name !== "" && name !== ".")
    .join("/");
}

let utf8: TextDecoder | undefined;

function decode(bytes: Uint8Array): string | undefined {
  utf8 ??= new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
  try {
    return utf8.decode(bytes);
  } catch {
    return undefined;
  }
}

/** A name as text, with `\xNN` for each byte that is not UTF-8, and for a line feed, which would split a message. */
export function printable(bytes: Uint8Array): string {
  return withByteEscapes(bytes).replaceAll("\n", "\\x0a");
}

function withByteEscapes(bytes: Uint8Array): string {
  let text = decode(bytes);
  if (text !== undefined) return text;
  text = "";
  for (let at = 0; at < bytes.length; ) {
    const length = bytes[at] < 0xc0 ? 1 : Math.clz32(~bytes[at] << 24);
    const character = decode(bytes.subarray(at, at + length));
    text += character ?? `\\x${bytes[at].toString(16)}`;
    at += character ? length : 1;
  }
  return text;
}
