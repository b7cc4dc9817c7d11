import type { WriteStream } from "node:tty";
import { styleText } from "node:util";

export type Style = Parameters<typeof styleText>[0];

/** Control characters, and the marks that reorder or break a line. */
const UNSAFE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;
const SHORT_ESCAPES: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** Spells out whatever a terminal would obey, so that text from a file or a schema stays one line of text. */
export function escapeText(text: string): string {
  return text.replace(
    UNSAFE,
    (char) => SHORT_ESCAPES[char] ?? `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** As {@link escapeText}, keeping the line breaks. */
export function escapeLines(text: string): string {
  return text.split(/\r?\n/).map(escapeText).join("\n");
}

/** Styles text for a stream that is a terminal, unless `NO_COLOR` or `TERM=dumb` says not to. */
export function paint(style: Style, text: string, stream: WriteStream = process.stdout): string {
  const plain = !stream.isTTY || process.env.NO_COLOR || process.env.TERM === "dumb";
  return plain ? text : styleText(style, text, { validateStream: false });
}

/** The terminal's width, else `COLUMNS`, else 80. */
export function terminalWidth(stream: WriteStream = process.stdout): number {
  return stream.columns || Number(process.env.COLUMNS) || 80;
}

/** Tells the user something on standard error, which keeps it out of the results. */
export function note(text: string): void {
  process.stderr.write(`${paint("dim", escapeLines(text), process.stderr)}\n`);
}

export function warn(text: string): void {
  process.stderr.write(`${paint("yellow", "warning:", process.stderr)} ${escapeLines(text)}\n`);
}

/** Prints a notice from the library, as its `onNotice`. */
export function printNotice({ level, message }: { level: "info" | "warning"; message: string }): void {
  (level === "warning" ? warn : note)(message);
}
