import type { WriteStream } from "node:tty";
import { styleText } from "node:util";
import { escapeLines } from "../node/escape.ts";
import type { Notice } from "../pipeline/notice.ts";
import { withFlags } from "./flags.ts";

export { escapeLines, escapeText } from "../node/escape.ts";

export type Style = Parameters<typeof styleText>[0];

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
export function printNotice(notice: Notice): void {
  (notice.level === "warning" ? warn : note)(withFlags(notice));
}
